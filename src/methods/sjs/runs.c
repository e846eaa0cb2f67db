/*
 * runs.c
 *	  Finds shapelets as the paper does.
 *
 * For a key series A and each later class, a row of the candidate matrix is the mean of
 * |P_AB - P_AA| over that class's key series B.  The windows above a threshold are kept, and each
 * chain of them that overlap is merged into one shapelet.  The length of the windows and the
 * threshold, which here is a quantile of the row, are those with which a ridge best predicts unseen
 * rows.
 */
#include "methods/sjs/search.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/random.h"
#include "heads/linear/ridge.h"

/* Limits on the work.  A longer window is dilated, and of more channels a seeded few are read. */
#define MAX_WINDOW_TAPS 256
#define MAX_SEARCHED_CHANNELS 64
#define MAX_VALIDATION_ROWS 400

/* Past this many cells in one join, candidates are spread out, down to one bank of them. */
#define MAX_JOIN_CELLS (MAX_CANDIDATES * MAX_CANDIDATES)

/* Values of a row, and losses, that differ by less than these are equal. */
#define ROW_RESOLUTION 1e-3
#define LOSS_RESOLUTION 1e-6

static const double length_shares[] = {0.05, 0.1, 0.15, 0.25};

/* The earlier one wins a tie, and higher ones give shorter shapelets. */
static const double thresholds[] = {0.9, 0.7, 0.3};

typedef struct WindowRun
{
	const MatrixBlock *block;
	int32_t first; /* the positions of its first and last windows */
	int32_t last;
} WindowRun;

typedef struct WindowRuns
{
	int32_t count;
	int32_t capacity;
	WindowRun *items;
} WindowRuns;

typedef struct ValidationJob
{
	const Shapelets *shapelets;
	const Sample *rows;
	const ScanWorkspace *spaces;
	float *features;
} ValidationJob;

/* The earlier block for that key and channel, if the earlier matrix was planned as this one is. */
static const MatrixBlock *
earlier_block(const CandidateMatrix *earlier, const KeySeries *key, int32_t n_channels,
              int32_t channel)
{
	for (int32_t i = 0; earlier != NULL && i + channel < earlier->n_blocks; i += n_channels)
		if (earlier->fingerprints[earlier->blocks[i + channel].source] == key->fingerprint)
			return &earlier->blocks[i + channel];
	return NULL;
}

static int32_t
count_keys(const KeySet *keys, int32_t class)
{
	return keys->starts[class + 1] - keys->starts[class];
}

/* The last class gives no shapelets, so it is the one with the fewest keys.  A refit keeps it. */
static int32_t
choose_last_class(const ShapeletSearch *search)
{
	const KeySet *keys = search->keys;
	const int32_t n_classes = keys->set->n_classes;
	int32_t last = keys->items[0].class;

	if (search->earlier != NULL)
		return (search->earlier->first_class + n_classes - 1) % n_classes;
	for (int32_t k = 0; k < n_classes; k++)
		if (count_keys(keys, k) > 0 && count_keys(keys, k) <= count_keys(keys, last))
			last = k;
	return last;
}

/* A block for each channel of each key outside the last class; or of one key, if there are none. */
static CandidateMatrix
join_at_length(ShapeletSearch *search, int32_t length)
{
	const KeySet *keys = search->keys;
	const int32_t last_class = choose_last_class(search);
	const int32_t n_sources = GREATER(1, keys->count - count_keys(keys, last_class));
	const int32_t n_channels = LESSER(keys->set->schema->channels.count, MAX_SEARCHED_CHANNELS);
	const int32_t dilation = (int32_t) ceil_div(length, MAX_WINDOW_TAPS);
	Random random = random_start(search->seed, STREAM_VIEWS);
	const int32_t *channels = random_permutation(&random, keys->set->schema->channels.count);
	CandidateMatrix matrix =
	    matrix_start(EXTRACT_RUNS, keys, search->typical_length, n_sources * n_channels);

	matrix.first_class = (last_class + 1) % matrix.n_classes;
	for (int32_t i = 0; i < matrix.n_blocks; i++)
	{
		const int32_t source = (keys->starts[matrix.first_class] + i / n_channels) % keys->count;
		const KeySeries *key = &keys->items[source];
		MatrixBlock *block = &matrix.blocks[i];

		check_cancel();
		block->view = (ShapeletView){.length = length / dilation,
		                             .dilation = dilation,
		                             .stride = 1,
		                             .normalised = true,
		                             .n_channels = 1,
		                             .channels = {channels[i % n_channels]}};
		block->source = source;
		block->n_candidates = view_positions(&block->view, key->sample->length);
		block->n_candidates =
		    LESSER(block->n_candidates, GREATER(BANK_SIZE, MAX_JOIN_CELLS / block->n_candidates));
		block->earlier = earlier_block(search->earlier, key, n_channels, i % n_channels);
	}
	matrix_join(&matrix, keys, search->earlier, &search->joins);
	return matrix;
}

static void
add_run(WindowRuns *runs, WindowRun run)
{
	if (runs->count == runs->capacity)
	{
		runs->capacity *= 2;
		runs->items = mem_resize(runs->items, runs->capacity, sizeof(WindowRun));
	}
	runs->items[runs->count++] = run;
}

/* A window joins a run if it overlaps the run's last window, and the result still fits a view. */
static bool
extends_run(const WindowRun *run, int32_t position)
{
	const ShapeletView *view = &run->block->view;
	const int32_t length = view->length + (position - run->first) / view->dilation;

	return position - run->last < view_span(view) &&
	       length <= LESSER(MAX_VIEW_LENGTH, MAX_VIEW_SPAN / view->dilation);
}

static void
find_runs_in_row(const KeySet *keys, const MatrixBlock *block, int32_t row, double threshold,
                 WindowRuns *runs)
{
	const int32_t first_run = runs->count;
	const float *sums = block_row(block, row);
	float ranked[MAX_CANDIDATES];

	ASSERT(block->n_candidates <= MAX_CANDIDATES);
	memcpy(ranked, sums, block->n_candidates * sizeof(float));

	const int64_t rank = (int64_t) (threshold * (block->n_candidates - 1));
	const double cutoff =
	    select_float(ranked, block->n_candidates, rank) - ROW_RESOLUTION * block->counts[row];

	for (int32_t i = 0; i < block->n_candidates; i++)
	{
		const int32_t position = candidate_position(block, keys, i);
		const int32_t open = runs->count - 1;

		if (sums[i] < cutoff)
			continue;
		if (open >= first_run && extends_run(&runs->items[open], position))
			runs->items[open].last = position;
		else
			add_run(runs, (WindowRun){block, position, position});
	}
}

static ShapeletGroup
cut_run(const KeySet *keys, const WindowRun *run)
{
	const KeySeries *source = &keys->items[run->block->source];
	ShapeletView view = run->block->view;

	view.length += (run->last - run->first) / view.dilation;

	const ShapeletGroup group = group_start(&view, 1);

	group.classes[0] = source->class;
	view_excerpt(&view, source->sample, run->first, group.excerpts);
	return group;
}

/*
 * If there are too many runs, a seeded sample is kept, since the highest tend to be copies of one
 * shape.  A key series with no later class to compare with gives the runs of its P_AA instead.
 */
static Shapelets
extract(const ShapeletSearch *search, const CandidateMatrix *matrix, double threshold)
{
	WindowRuns runs = {0, 1, NEW(WindowRun)};

	for (int32_t i = 0; i < matrix->n_blocks; i++)
	{
		const MatrixBlock *block = &matrix->blocks[i];
		const int32_t n_before = runs.count;

		check_cancel();
		for (int32_t row = 1; row < block->n_rows; row++)
			if (block->counts[row] > 0)
				find_runs_in_row(search->keys, block, row, threshold, &runs);
		if (runs.count == n_before)
			find_runs_in_row(search->keys, block, 0, threshold, &runs);
	}

	Random random = random_start(search->seed, STREAM_RUNS);
	const int32_t wanted = LESSER(runs.count, search->max_shapelets);
	Shapelets shapelets = {1, 0, NEW_ARRAY(wanted, ShapeletGroup)};

	for (int32_t i = 0; i < runs.count; i++)
		if (random_below(&random, runs.count - i) < wanted - shapelets.n_groups)
			shapelets.groups[shapelets.n_groups++] = cut_run(search->keys, &runs.items[i]);
	return shapelets;
}

static void
transform_row(void *arg, int64_t row, int32_t worker)
{
	const ValidationJob *job = arg;

	shapelets_transform(job->shapelets, &job->rows[row], &job->spaces[worker],
	                    job->features + row * job->shapelets->count);
}

static double
validation_loss(const ShapeletSearch *search, const CandidateMatrix *matrix, double threshold)
{
	MemoryScope *scope = scope_enter();
	const TrainingSet set =
	    training_set_sample(search->keys->set, MAX_VALIDATION_ROWS, search->seed);
	Shapelets shapelets = extract(search, matrix, threshold);
	ValidationJob job = {.shapelets = &shapelets, .rows = set.rows};

	shapelets_prepare(&shapelets);
	job.spaces = workspaces_for(shapelets.size, &set, set.n_rows);
	job.features = NEW_ARRAY((size_t) set.n_rows * shapelets.count, float);
	parallel_for("validating shapelets", set.n_rows, transform_row, &job);

	const double loss = ridge_validation_loss(&set, job.features, shapelets.count, false);

	scope_leave(scope);
	return loss;
}

void
search_runs(ShapeletSearch *search)
{
	const bool automatic = search->length < 0;

	/* A refit can reuse joins only at their own length. */
	const int32_t given_length =
	    automatic && search->earlier != NULL ? search->earlier->window : search->length;
	const double given_threshold = search->threshold;
	const int32_t n_lengths = given_length > 0 ? 1 : COUNT_OF(length_shares);
	const int32_t n_thresholds = given_threshold >= 0 ? 1 : COUNT_OF(thresholds);
	double least_loss = INFINITY;

	for (int32_t l = 0, previous = 0; l < n_lengths; l++)
	{
		const int32_t wanted = given_length > 0
		                           ? given_length
		                           : (int32_t) lround(length_shares[l] * search->typical_length);
		const int32_t length =
		    LESSER(CLAMP(wanted, MIN_LENGTH, MAX_WINDOW_SPAN), search->typical_length);

		if (length == previous)
			continue;
		previous = length;

		const CandidateMatrix matrix = join_at_length(search, length);

		for (int32_t t = 0; t < n_thresholds; t++)
		{
			const double threshold = given_threshold >= 0 ? given_threshold : thresholds[t];
			const double loss =
			    n_lengths * n_thresholds == 1 ? 0 : validation_loss(search, &matrix, threshold);

			if (l + t == 0 || loss < least_loss - LOSS_RESOLUTION)
			{
				least_loss = loss;
				search->matrix = matrix;
				search->length = length;
				search->threshold = threshold;
			}
		}
	}
	search->matrix.window = automatic ? search->length : 0;
	search->shapelets = extract(search, &search->matrix, search->threshold);
}
