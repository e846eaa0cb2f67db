/*
 * sjs_test.c
 *	  Checks the joins and the transform against float8 brute force, and what a refit reuses.
 */
#include "fleet.h"

#include "base/text.h"
#include "dataset/assemble.h"
#include "methods/sjs/shapelets.h"
#include "methods/sjs/scan_kernels.h"
#include "methods/sjs/search.h"
#include "methods/sjs/sjs.h"

#define MAX_TEST_TAPS 256
#define SQUARE_TOLERANCE 1e-4

static double
value_at(const Sample *sample, int32_t channel, int32_t step)
{
	return sample->values[channel * sample->length + LESSER(step, sample->length - 1)];
}

/* A window as view.h defines it. */
static void
plain_window(const ShapeletView *view, const Sample *sample, int32_t position, double *taps)
{
	double variance = 0;

	for (int32_t c = 0; c < view->n_channels; c++)
	{
		double *part = taps + (size_t) c * view->length;
		double mean = 0;

		for (int32_t i = 0, step = position * view->stride; i < view->length;
		     i++, step += view->dilation)
		{
			part[i] = value_at(sample, view->channels[c], step);
			if (view->differenced)
				part[i] = value_at(sample, view->channels[c], step + 1) - part[i];
			mean += part[i];
		}
		for (int32_t i = 0; view->normalised && i < view->length; i++)
		{
			part[i] -= mean / view->length;
			variance += part[i] * part[i] / view_taps(view);
		}
	}
	for (int32_t k = 0; view->normalised && k < view_taps(view); k++)
		taps[k] /= sqrt(variance + FLAT_VARIANCE);
}

static double
plain_square(const ShapeletView *view, const Sample *a, int32_t in_a, const Sample *b, int32_t in_b)
{
	double x[MAX_TEST_TAPS] = {0};
	double y[MAX_TEST_TAPS] = {0};
	double sum = 0;

	plain_window(view, a, in_a, x);
	plain_window(view, b, in_b, y);
	for (int32_t k = 0; k < view_taps(view); k++)
		sum += (x[k] - y[k]) * (x[k] - y[k]);
	return GREATER(sum / view_taps(view), SQUARE_RESOLUTION);
}

/* One element of P_AB, or of P_AA if a is b. */
static double
plain_join(const ShapeletView *view, const Sample *a, int32_t in_a, const Sample *b)
{
	double least = INFINITY;

	for (int32_t in_b = 0; in_b < view_positions(view, b->length); in_b++)
		if (a != b || fabs((double) in_a - in_b) > ceil(view_span(view) / 4.0))
			least = fmin(least, plain_square(view, a, in_a, b, in_b));
	return sqrt(least);
}

/* Three channels of noise, each with a spike and then a flat stretch if it is long enough. */
static Sample
rough_sample(Random *random, int32_t length, float spike)
{
	float *values = NEW_ARRAY((size_t) 3 * length, float);

	for (int32_t i = 0; i < 3 * length; i++)
	{
		const int32_t step = i % length;

		values[i] = step == 20 ? spike : step > 20 && step < 40 ? 0.1f : random_normal(random);
	}
	return (Sample){values, length};
}

static void
check_scans(const ShapeletView *view, const Sample *source, const Sample *sample)
{
	const ScanKernels *kernels = scan_kernels();
	const ScanWorkspace space = workspace_new(view_size_with((ViewSize){0}, view), sample->length);
	const ViewBank bank = bank_over(space.bank, view_taps(view), BANK_SIZE);
	const int32_t n = view_positions(view, sample->length);
	float limits[BANK_SIZE];
	float distances[BANK_SIZE];
	BankMatches matches;

	for (int32_t lane = 0; lane < BANK_SIZE; lane++)
	{
		view_excerpt(view, source, lane, space.excerpt);
		bank_set(&bank, lane, view, space.excerpt);
		limits[lane] = 0.45f + 0.1f * lane;
	}
	kernels->nearest(view, sample, &bank, ALL_WINDOWS, space.scan, distances);
	kernels->match(view, sample, &bank, limits, space.scan, &matches);
	for (int32_t lane = 0; lane < BANK_SIZE; lane++)
	{
		const int32_t place = (int32_t) lroundf(matches.positions[lane] * (n - 1));
		double least = INFINITY;
		int32_t n_inside = 0;
		int32_t n_on_edge = 0;

		view_excerpt(view, source, lane, space.excerpt);
		workspace_profile(&space, view, space.excerpt, sample, ALL_WINDOWS);
		for (int32_t i = 0; i < n; i++)
		{
			const double square = plain_square(view, source, lane, sample, i);

			assert_close(space.squares[i], square, SQUARE_TOLERANCE * GREATER(1, square));
			least = fmin(least, square);
			n_inside += square < limits[lane] - SQUARE_TOLERANCE;
			n_on_edge += fabs(square - limits[lane]) <= SQUARE_TOLERANCE;
		}
		assert_close(pow(distances[lane], 2), least, SQUARE_TOLERANCE);
		assert_close(pow(matches.distances[lane], 2), least, SQUARE_TOLERANCE);
		assert_close(plain_square(view, source, lane, sample, place), least, SQUARE_TOLERANCE);
		assert_in_range(lroundf(matches.shares[lane] * n), n_inside, n_inside + n_on_edge);
	}
}

static void
scans_agree_with_brute_force(void **state)
{
	static const int32_t lengths[] = {1, 2, 8, 12, 13, 16, 17, 24, 25, 72, 73, 150};
	static const ShapeletView views[] = {
	    {9, 1, 1, true, false, 1, {1}},    {9, 1, 1, false, false, 1, {2}},
	    {3, 5, 1, true, true, 2, {0, 2}},  {4, 2, 1, false, true, 3, {0, 1, 2}},
	    {7, 3, 1, true, false, 2, {1, 2}}, {1, 1, 1, false, false, 1, {0}},
	    {3, 6, 3, true, true, 2, {0, 1}},  {4, 4, 2, false, false, 1, {2}},
	};
	Random random = random_start(1, 0);
	const Sample source = rough_sample(&random, 50, 1);

	for (int32_t i = 0; i < COUNT_OF(lengths); i++)
	{
		const Sample sample = rough_sample(&random, lengths[i], 1e8f);

		for (int32_t v = 0; v < COUNT_OF(views); v++)
			check_scans(&views[v], &source, &sample);
	}

	const Sample two_stretches = rough_sample(&random, 3 * STRETCH_WINDOWS + 70, 1);

	check_scans(&views[6], &source, &two_stretches);
}

static void
a_limited_scan_reads_evenly_spread_stretches(void **state)
{
	const ShapeletView view = {3, 4, 2, false, true, 1, {1}};
	const int32_t n_scanned = 3 * STRETCH_WINDOWS;
	Random random = random_start(2, 0);
	const Sample sample = rough_sample(&random, 2 * 3 * 1500 + view_span(&view) - 1, 1);
	const ScanWorkspace space = workspace_new(view_size_with((ViewSize){0}, &view), sample.length);

	view_excerpt(&view, &sample, 0, space.excerpt);
	assert_int_equal(workspace_profile(&space, &view, space.excerpt, &sample, n_scanned),
	                 n_scanned);
	for (int32_t i = 0; i < n_scanned; i++)
	{
		const int32_t position = i / STRETCH_WINDOWS * 1500 + i % STRETCH_WINDOWS;

		assert_close(space.squares[i], plain_square(&view, &sample, 0, &sample, position),
		             SQUARE_TOLERANCE);
	}
}

/* Along a slow ramp, no window is nearer than the one before it by as much as the resolution. */
static void
the_best_match_is_found_down_a_gentle_slope(void **state)
{
	const int32_t length = 100000;
	const int32_t origin = 80000;
	float *values = NEW_ARRAY(length, float);
	const Sample ramp = {values, length};
	ShapeletGroup group = group_start(&(ShapeletView){9, 1, 1, false, false, 1}, 1);
	Shapelets shapelets = {N_FEATURE_KINDS, 1, &group};
	Evidence evidence = {0};
	float features[N_FEATURE_KINDS];

	for (int32_t step = 0; step < length; step++)
		values[step] = (float) step / length;
	view_excerpt(&group.view, &ramp, origin, group.excerpts);
	shapelets_prepare(&shapelets);

	const ScanWorkspace space = workspace_new(shapelets.size, length);
	const double tied_steps = length * sqrt(2.2 * SQUARE_RESOLUTION);

	shapelets_transform(&shapelets, &ramp, &space, features);
	shapelets_locate(&shapelets, &(Schema){0}, &ramp, &evidence);
	assert_close(features[FEATURE_POSITION] * length, origin, tied_steps);
	assert_close(evidence.first, origin, tied_steps);
}

static TrainingSet
set_of(const Fleet *fleet)
{
	RowStore rows = fleet_rows(fleet, &classification_task);

	return assemble_training_set(&rows, &sjs_method.input, SUPERVISION_LABEL, SCALE_CHANNEL, NULL,
	                             false);
}

/* The sum of P_AB, or of |P_AB - P_AA|, over the keys B of one class. */
static double
plain_sum(const KeySet *keys, const MatrixBlock *block, int32_t candidate, int32_t class,
          bool less_own)
{
	const Sample *a = keys->items[block->source].sample;
	const int32_t position = candidate_position(block, keys, candidate);
	const double own = less_own ? plain_join(&block->view, a, position, a) : 0;
	double sum = 0;

	for (int32_t key = keys->starts[class]; key < keys->starts[class + 1]; key++)
		if (key != block->source)
			sum += fabs(plain_join(&block->view, a, position, keys->items[key].sample) - own);
	return sum;
}

static void
the_matrix_of_peaks_agrees_with_brute_force(void **state)
{
	const TrainingSet set = set_of(&(Fleet){9, 3, 2, 30});
	const KeySet keys = choose_keys(&set, 3, 0, 0);
	ShapeletSearch search = {&keys, 0, 30, 2 * BANK_SIZE, 2, .length = -1};

	search_peaks(&search);
	assert_int_equal(search.joins.made, search.matrix.n_blocks * 8);
	for (int32_t s = 0; s < search.matrix.n_blocks; s++)
	{
		const MatrixBlock *block = &search.matrix.blocks[s];
		const int32_t own = keys.items[block->source].class;

		for (int32_t i = 0; i < block->n_candidates; i++)
		{
			assert_close(block_row(block, ROW_OWN)[i], plain_sum(&keys, block, i, own, false),
			             1e-3);
			assert_close(block_row(block, ROW_RIVAL)[i],
			             plain_sum(&keys, block, i, (own + 1) % 3, false) +
			                 plain_sum(&keys, block, i, (own + 2) % 3, false),
			             1e-3);
		}
	}
}

static void
the_published_matrix_agrees_with_brute_force(void **state)
{
	const TrainingSet set = set_of(&(Fleet){6, 3, 1, 45});
	const KeySet keys = choose_keys(&set, 2, 0, 0);
	ShapeletSearch search = {&keys, 0, 45, 100, 1, .length = 6, .threshold = 0};

	search_runs(&search);
	assert_int_equal(search.matrix.n_blocks, 4);
	for (int32_t s = 0; s < 4; s++)
	{
		const MatrixBlock *block = &search.matrix.blocks[s];

		assert_int_equal(block->n_candidates, 40);
		assert_int_equal(block->n_rows, 3 - s / 2);
		for (int32_t row = 1; row < block->n_rows; row++)
			for (int32_t i = 0; i < block->n_candidates; i++)
				assert_close(block_row(block, row)[i],
				             plain_sum(&keys, block, i, s / 2 + row, true), 1e-3);
	}

	/* All 40 windows reach a threshold of 0, so each of the six rows merges into a whole series. */
	assert_int_equal(search.shapelets.n_groups, 6);
	for (int32_t g = 0; g < 6; g++)
		assert_int_equal(search.shapelets.groups[g].view.length, 45);

	/* Only the highest of each row reaches a threshold of 1. */
	search.threshold = 1;
	search_runs(&search);
	assert_int_equal(search.shapelets.n_groups, 6);
	for (int32_t g = 0; g < 6; g++)
		assert_int_equal(search.shapelets.groups[g].view.length, 6);
}

static void
overlapping_windows_merge_in_chains(void **state)
{
	const TrainingSet set = set_of(&(Fleet){2, 2, 1, 60});
	const KeySet keys = choose_keys(&set, 1, 0, 0);
	ShapeletSearch search = {&keys, 0, 60, 100, 1, .length = 4, .threshold = 0.75};

	search_runs(&search);

	/* A step is covered if a window above the threshold goes on from it to the next step. */
	const float *row = block_row(&search.matrix.blocks[0], 1);
	const float least = select_float(mem_copy(row, 57, sizeof(float)), 57, 42) - 1e-3f;
	bool covered[60] = {0};
	int32_t n_chains = 0;

	for (int32_t first = 0; first < 57; first++)
		for (int32_t step = first; step < first + 3; step++)
			covered[step] |= row[first] >= least;
	for (int32_t step = 0, length = 1; step < 60; step++)
	{
		if (!covered[step] && length > 1)
			assert_int_equal(search.shapelets.groups[n_chains++].view.length, length);
		length = covered[step] ? length + 1 : 1;
	}
	assert_int_equal(search.shapelets.n_groups, n_chains);
	assert_true(n_chains > 1);
}

static void
a_chain_ends_at_the_longest_view(void **state)
{
	const TrainingSet set = set_of(&(Fleet){2, 2, 1, 1030});
	const KeySet keys = choose_keys(&set, 1, 0, 0);
	ShapeletSearch search = {&keys, 0, 1030, 100, 1, .length = 10, .threshold = 0};

	search_runs(&search);
	assert_int_equal(search.shapelets.n_groups, 2);
	assert_int_equal(search.shapelets.groups[0].view.length, MAX_VIEW_LENGTH);
	assert_int_equal(search.shapelets.groups[1].view.length, 1030 - (MAX_VIEW_LENGTH - 9));
}

static void
runs_come_from_all_but_the_smallest_class(void **state)
{
	const TrainingSet whole = set_of(&(Fleet){6, 3, 1, 20});
	const TrainingSet set = training_set_subset(&whole, (bool[]){1, 1, 1, 0, 1, 1});
	const KeySet keys = choose_keys(&set, 2, 0, 0);
	ShapeletSearch search = {&keys, 0, 20, 100, 1, .length = 5, .threshold = 0.5};

	search_runs(&search);
	assert_int_equal(search.matrix.n_blocks, 4);
	for (int32_t s = 0; s < 4; s++)
	{
		const MatrixBlock *block = &search.matrix.blocks[s];

		assert_int_equal(keys.items[block->source].class, s < 2 ? 2 : 0);
		assert_close(block_row(block, block->n_rows - 1)[3], plain_sum(&keys, block, 3, 1, true),
		             1e-3);
	}
}

static void
runs_are_joined_with_a_bounded_number_of_classes(void **state)
{
	const int32_t n_classes = 70;
	const Fleet fleet = {0, n_classes, 1, 8};
	RowStore rows = {0};

	for (int32_t row = 0; row < n_classes; row++)
	{
		const Series series = fleet_series(&fleet, row);

		row_store_add(&rows, training_row_of(&series), (RowTags){format_text("c%02d", row), 0});
	}

	const TrainingSet set = assemble_training_set(&rows, &sjs_method.input, SUPERVISION_LABEL,
	                                              SCALE_CHANNEL, NULL, false);
	const KeySet keys = choose_keys(&set, 1, 0, 0);
	ShapeletSearch search = {&keys, 0, 8, 10, 1, .length = 3, .threshold = 0.5};

	search_runs(&search);
	assert_int_equal(search.matrix.blocks[0].n_rows, 64);
	assert_close(block_row(&search.matrix.blocks[0], 63)[1],
	             plain_sum(&keys, &search.matrix.blocks[0], 1, 63, true), 1e-3);
}

static void
key_series_are_capped_and_apart(void **state)
{
	const TrainingSet set = set_of(&(Fleet){40, 2, 1, 16});

	assert_int_equal(choose_keys(&set, 100, 0, 0).count, 40);
	assert_int_equal(choose_keys(&set, 7, 0, 0).count, 14);
	assert_int_equal(choose_keys(&set, 7, 100, 0).count, 2);
}

static Settings
options_with(const char *extraction)
{
	Settings options = {0};

	settings_put(&options, "extraction", (SettingValue) TEXT_VALUE(extraction));
	settings_put(&options, "shapelets", (SettingValue) NUMBER_VALUE(100));
	return options;
}

/* Fits the rows from first to last - 1, afresh if there is no prior. */
static Writer
fit_range(const Fleet *fleet, int32_t first, int32_t last, Settings options, const Model *prior)
{
	const FitRequest request = {&sjs_method, &classification_task, options, prior};
	RowStore rows = {0};
	Writer bytes = writer_start();

	for (int32_t row = first; row < last; row++)
	{
		const Series series = fleet_series(fleet, row);

		row_store_add(&rows, training_row_of(&series),
		              (RowTags){(char[]){'a' + row % fleet->n_classes, 0}, 0});
	}
	model_fit(&request, &rows, &bytes);
	return bytes;
}

static const Model *
model_of_range(const Fleet *fleet, int32_t first, int32_t last, Settings options,
               const Model *prior)
{
	const Writer bytes = fit_range(fleet, first, last, options, prior);

	return load_written(&bytes);
}

static double
fact(const Model *model, const char *name)
{
	return settings_find(&model->facts, name)->number;
}

static double
largest_difference(const Model *a, const Series *for_a, const Model *b, const Series *for_b)
{
	const float *x = features_for(a, for_a);
	const float *y = features_for(b, for_b);
	double largest = 0;

	assert_int_equal(a->extractor.n_features, b->extractor.n_features);
	for (int32_t j = 0; j < a->extractor.n_features; j++)
		largest = fmax(largest, fabsf(x[j] - y[j]));
	return largest;
}

static const char *const extractions[] = {"peaks", "runs"};

static void
a_refit_makes_only_the_joins_that_it_lacks(void **state)
{
	const Fleet fleet = {0, 2, 1, 24};
	const Series series = fleet_series(&fleet, 999);

	for (int32_t e = 0; e < COUNT_OF(extractions); e++)
	{
		const Settings options = options_with(extractions[e]);
		const Model *first = model_of_range(&fleet, 0, 40, options, NULL);
		const Model *same = model_of_range(&fleet, 0, 40, options, first);
		const Model *grown = model_of_range(&fleet, 0, 44, options, first);
		const Model *moved = model_of_range(&fleet, 30, 70, options, first);

		assert_true(fact(first, "joins_made") > 0 && fact(first, "joins_reused") == 0);
		assert_true(fact(same, "joins_made") == 0);
		assert_true(largest_difference(first, &series, same, &series) == 0);
		assert_true(fact(grown, "joins_made") > 0);
		assert_true(3 * fact(grown, "joins_made") < fact(grown, "joins_reused"));
		assert_int_equal(label_for(grown, &series), 1);

		/* Most of the sums are of rows that are gone. */
		assert_true(fact(moved, "joins_reused") == 0);
	}
}

static void
resumed_sums_equal_fresh_ones(void **state)
{
	const TrainingSet set = set_of(&(Fleet){12, 2, 1, 20});
	const TrainingSet fewer =
	    training_set_subset(&set, (bool[]){1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 0, 1});
	const KeySet old_keys = choose_keys(&fewer, 6, 0, 0);
	const KeySet keys = choose_keys(&set, 6, 0, 0);
	ShapeletSearch old = {&old_keys, 0, 20, 2 * BANK_SIZE, 1, .length = -1};
	ShapeletSearch search = {&keys, 0, 20, 2 * BANK_SIZE, 1, &old.matrix, .length = -1};

	search_peaks(&old);
	search_peaks(&search);
	assert_true(search.joins.reused > search.joins.made);
	for (int32_t s = 0; s < search.matrix.n_blocks; s++)
	{
		const MatrixBlock *block = &search.matrix.blocks[s];
		const int32_t own = keys.items[block->source].class;

		assert_close(block_row(block, ROW_OWN)[0], plain_sum(&keys, block, 0, own, false), 1e-3);
		assert_close(block_row(block, ROW_RIVAL)[0], plain_sum(&keys, block, 0, 1 - own, false),
		             1e-3);
	}
}

/* Steps, ramps and repeats, in which many windows tie. */
static Series
tied_series(int32_t row, double unit, double offset)
{
	double *values = NEW_ARRAY(48, double);

	for (int32_t step = 0; step < 48; step++)
		values[step] = ((step + row) / (1 + row % 3) % (4 + row % 2 * 3) * 0.1) * unit + offset;
	return series_of(values, 1, 48);
}

static const Model *
tied_model(const char *extraction, double unit, double offset)
{
	RowStore rows = {0};

	for (int32_t row = 0; row < 12; row++)
	{
		const Series series = tied_series(row, unit, offset);

		row_store_add(&rows, training_row_of(&series), (RowTags){row % 2 ? "b" : "a", 0});
	}

	const Writer bytes =
	    fit_rows(&sjs_method, &classification_task, options_with(extraction), rows);

	return load_written(&bytes);
}

static void
ties_do_not_hang_on_rounding(void **state)
{
	const Series plain = tied_series(13, 1, 0);
	const Series small = tied_series(13, 1e-9, 0);
	const Series shifted = tied_series(13, 1, 1e9);

	for (int32_t e = 0; e < COUNT_OF(extractions); e++)
	{
		const Model *model = tied_model(extractions[e], 1, 0);

		assert_close(largest_difference(model, &plain, tied_model(extractions[e], 1e-9, 0), &small),
		             0, 0.01);
		assert_close(
		    largest_difference(model, &plain, tied_model(extractions[e], 1, 1e9), &shifted), 0,
		    0.01);
	}
}

static void
runs_work_at_every_short_length(void **state)
{
	for (int32_t length = 1; length <= 18; length++)
	{
		const Fleet fleet = {0, 2, 1 + length % 2, length};
		const Model *model = model_of_range(&fleet, 0, 5, options_with("runs"), NULL);
		const Series shorter = fleet_series(&(Fleet){0, 2, fleet.n_channels, (length + 1) / 2}, 7);
		const Explanation explanation = explanation_for(model, &shorter);

		assert_true(isfinite(probabilities_for(model, &shorter)[0]));
		for (int32_t i = 0; i < explanation.count; i++)
			assert_in_range(explanation.evidence[i].last, 0, shorter.length - 1);
	}
}

static const Fleet tiny_fleet = {0, 2, 2, 8};

static void
refit_damaged(void *arg)
{
	const Model *prior = load_written(arg);
	const Series series = fleet_series(&tiny_fleet, 0);

	explanation_for(prior, &series);
	fit_range(&tiny_fleet, 0, 5, prior->given, prior);
}

/* Only a refit reads the matrix, so the tests of all methods do not reach it. */
static void
a_refit_from_a_damaged_model_is_refused_or_harmless(void **state)
{
	for (int32_t e = 0; e < COUNT_OF(extractions); e++)
	{
		Settings options = options_with(extractions[e]);

		settings_put(&options, "shapelets", (SettingValue) NUMBER_VALUE(2));

		Writer bytes = fit_range(&tiny_fleet, 0, 4, options, NULL);
		int32_t n_refused = 0;

		for (size_t at = 0; at < bytes.size; at += 3)
		{
			const uint8_t flip = 1 << (at / 3 % 8);

			bytes.data[at] ^= flip;
			n_refused += raises(refit_damaged, &bytes);
			bytes.data[at] ^= flip;
		}
		assert_true(n_refused > 20);
		assert_false(raises(refit_damaged, &bytes));
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(scans_agree_with_brute_force),
	    cmocka_unit_test(a_limited_scan_reads_evenly_spread_stretches),
	    cmocka_unit_test(the_best_match_is_found_down_a_gentle_slope),
	    cmocka_unit_test(the_matrix_of_peaks_agrees_with_brute_force),
	    cmocka_unit_test(the_published_matrix_agrees_with_brute_force),
	    cmocka_unit_test(overlapping_windows_merge_in_chains),
	    cmocka_unit_test(a_chain_ends_at_the_longest_view),
	    cmocka_unit_test(runs_come_from_all_but_the_smallest_class),
	    cmocka_unit_test(runs_are_joined_with_a_bounded_number_of_classes),
	    cmocka_unit_test(key_series_are_capped_and_apart),
	    cmocka_unit_test(a_refit_makes_only_the_joins_that_it_lacks),
	    cmocka_unit_test(resumed_sums_equal_fresh_ones),
	    cmocka_unit_test(ties_do_not_hang_on_rounding),
	    cmocka_unit_test(runs_work_at_every_short_length),
	    cmocka_unit_test(a_refit_from_a_damaged_model_is_refused_or_harmless),
	};

	return RUN_TESTS(tests);
}
