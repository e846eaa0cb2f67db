/*
 * stlfda_test.c
 *	  STLFDA against pairwise LFDA, the elastic net's optimality conditions and plain sums.
 */
#include "support.h"

#include "base/linalg.h"
#include "methods/stlfda/elastic_net.h"
#include "methods/stlfda/stlfda.h"
#include "methods/stlfda/sweep.h"

#define N_CLASSES 3

static Channels
shaped(int32_t rank, const int32_t *shape)
{
	Channels channels = {(int32_t) size_product(shape, 0, rank), rank};

	memcpy(channels.shape, shape, rank * sizeof(int32_t));
	return channels;
}

/* Noise, plus a pattern for each class in steps first to end - 1.  The first class has one row. */
static TrainingSet
noisy_classes(Channels channels, int32_t length, int32_t n_rows, int32_t first, int32_t end)
{
	Schema *schema = NEW(Schema);
	Sample *rows = NEW_ARRAY(n_rows, Sample);
	int32_t *classes = NEW_ARRAY(n_rows, int32_t);
	Random noise = random_start(1, length);

	*schema = (Schema){SUPERVISION_LABEL, channels, N_CLASSES, .scaling = SCALE_SHARED};
	for (int32_t i = 0; i < n_rows; i++)
	{
		float *values = NEW_ARRAY((size_t) channels.count * length, float);

		classes[i] = (i > 0) + (i > n_rows / 3);

		Random pattern = random_start(2, classes[i]);

		for (int32_t at = 0; at < channels.count * length; at++)
			values[at] = (float) (random_normal(&noise) + (at % length >= first && at % length < end
			                                                   ? 3 * random_normal(&pattern)
			                                                   : 0));
		rows[i] = (Sample){values, length};
	}
	return (TrainingSet){schema, n_rows, rows, N_CLASSES, classes};
}

static ProjectionPlan
plan_of(const TrainingSet *set, bool flattened, int32_t dims, int32_t sparsity)
{
	ProjectionPlan plan = {tensor_format(&set->schema->channels, set->rows[0].length, flattened),
	                       .regularization = 0.1, .sweeps = 2, .local_scaling = true,
	                       .weighted = true};

	for (int32_t mode = 0; mode < plan.format.order; mode++)
	{
		plan.dims[mode] = LESSER(dims, plan.format.sizes[mode]);
		plan.sparsity[mode] = sparsity;
	}
	return plan;
}

static Projection
fit_plan(const TrainingSet *set, const ProjectionPlan *plan)
{
	linalg_load();

	const FitInputs inputs = fit_inputs_of(set, plan);

	return fit_projection(&inputs, plan, 0);
}

/* The first n_modes projected by plain sums, and the others left whole. */
static double *
project_plainly(const Projection *projection, const Sample *sample, int32_t n_modes)
{
	const TensorFormat *format = &projection->format;
	const int64_t rest = size_product(format->sizes, n_modes, format->order);
	const int64_t count = projected_size(projection, 0, n_modes);
	double *result = NEW_ZEROS(count * rest, double);

	for (int64_t feature = 0; feature < count; feature++)
		for (int64_t at = 0; at < tensor_size(format); at++)
		{
			double term = sample->values[at];
			int64_t columns = feature;
			int64_t positions = at / rest;

			for (int32_t mode = n_modes - 1; mode >= 0; mode--)
			{
				const ModeFactor *factor = &projection->factors[mode];

				term *=
				    factor
				        ->columns[columns % factor->dims * factor->size + positions % factor->size];
				columns /= factor->dims;
				positions /= factor->size;
			}
			result[feature * rest + at % rest] += term;
		}
	return result;
}

static double
squared_distance(const TrainingSet *set, int32_t i, int32_t j)
{
	double sum = 0;

	for (int32_t at = 0; at < set->schema->channels.count * set->rows[i].length; at++)
		sum += pow(set->rows[i].values[at] - set->rows[j].values[at], 2);
	return sum;
}

/* The distance to the 7th nearest of the class, or the root of the mean square within classes. */
static double
affinity_width(const TrainingSet *set, int32_t row, bool local)
{
	double *distances = NEW_ARRAY((size_t) set->n_rows * set->n_rows, double);
	int32_t count = 0;
	double sum = 0;

	for (int32_t i = 0; i < set->n_rows; i++)
		for (int32_t j = 0; j < set->n_rows; j++)
			if (i != j && set->classes[i] == set->classes[j] && (!local || i == row))
				sum += distances[count++] = squared_distance(set, i, j);
	if (count == 0)
		return 1;
	return sqrt(local ? select_double(distances, count, LESSER(count, 7) - 1) : sum / count);
}

/* The last mode's scatter, pair by pair as in the paper. */
static Scatter
pairwise_scatter(const TrainingSet *set, const Projection *projection, const ProjectionPlan *plan)
{
	const int32_t last = plan->format.order - 1;
	const int64_t size = plan->format.sizes[last];
	const int32_t *starts = training_set_class_starts(set);
	const Scatter scatter = {(int32_t) size, NEW_ZEROS(size * size, double),
	                         NEW_ZEROS(size * size, double)};
	double **tensors = NEW_ARRAY(set->n_rows, double *);
	double *widths = NEW_ARRAY(set->n_rows, double);
	double trace = 0;

	for (int32_t i = 0; i < set->n_rows; i++)
	{
		const double in_class = starts[set->classes[i] + 1] - starts[set->classes[i]];

		tensors[i] = project_plainly(projection, &set->rows[i], last);
		widths[i] = affinity_width(set, i, plan->local_scaling);
		for (int32_t j = 0; j < i; j++)
		{
			const bool same = set->classes[i] == set->classes[j];
			const double affinity = exp(-squared_distance(set, i, j) / (widths[i] * widths[j]));
			const double within = same ? affinity / in_class : 0;
			const double between =
			    same ? affinity * (1.0 / set->n_rows - 1 / in_class) : 1.0 / set->n_rows;

			for (int64_t at = 0; at < projected_size(projection, 0, last) * size; at++)
				for (int64_t b = 0, fibre = at - at % size; b < size; b++)
				{
					const double product = (tensors[i][at] - tensors[j][at]) *
					                       (tensors[i][fibre + b] - tensors[j][fibre + b]);

					scatter.within[at % size * size + b] += within * product;
					scatter.between[at % size * size + b] += between * product;
				}
		}
	}
	for (int64_t a = 0; a < size; a++)
		trace += scatter.within[a * size + a];
	for (int64_t a = 0; a < size; a++)
		scatter.within[a * size + a] += plan->regularization * trace / (double) size;
	return scatter;
}

static double *
product_of(Transpose op, const double *a, const double *b, int32_t size)
{
	double *product = NEW_ARRAY((size_t) size * size, double);

	linalg_dgemm(AS_IS, op, size, size, size, 1, a, size, b, size, 0, product, size);
	return product;
}

/* Compares with the generalised eigenvectors, found by whitening with the eigenvectors of S_w. */
static void
check_against_pairwise_lfda(const TrainingSet *set, const ProjectionPlan *plan)
{
	const Projection projection = fit_plan(set, plan);
	const ModeFactor *factor = &projection.factors[plan->format.order - 1];
	const Scatter scatter = pairwise_scatter(set, &projection, plan);
	const int32_t size = scatter.size;
	double *whitener = scatter.within;
	double *values = NEW_ARRAY(size, double);
	double first_gain = 0;

	linalg_eigen(size, whitener, values);
	for (int32_t at = 0; at < size * size; at++)
		whitener[at] /= sqrt(values[at / size]);

	double *whitened =
	    product_of(TRANSPOSED, product_of(AS_IS, whitener, scatter.between, size), whitener, size);

	linalg_eigen(size, whitened, values);

	const double *vectors = product_of(AS_IS, whitened, whitener, size);

	for (int64_t j = 0; j < factor->dims; j++)
	{
		const double *expected = vectors + (size - 1 - j) * size;
		const float *actual = factor->columns + j * size;
		double product = 0;
		double expected_squares = 0;
		double squares = 0;

		for (int32_t i = 0; i < size; i++)
		{
			product += expected[i] * actual[i];
			expected_squares += expected[i] * expected[i];
			squares += (double) actual[i] * actual[i];
		}
		assert_close(fabs(product) / sqrt(squares * expected_squares), 1, 1e-5);

		const double gain =
		    sqrt(squares / (plan->weighted ? expected_squares * values[size - 1 - j] : 1));

		first_gain = j == 0 ? gain : first_gain;
		assert_close(gain / first_gain, 1, 1e-3);
	}
}

static void
dense_columns_are_those_of_pairwise_lfda(void **state)
{
	const TrainingSet small = noisy_classes(shaped(2, (int32_t[]){3, 2}), 5, 30, 0, 5);
	const TrainingSet wide = noisy_classes(shaped(1, (int32_t[]){2}), 70, 20, 0, 9);
	ProjectionPlan plan = plan_of(&small, false, 3, 0);

	check_against_pairwise_lfda(&small, &plan);
	plan = plan_of(&small, true, 4, 0);
	check_against_pairwise_lfda(&small, &plan);
	plan.local_scaling = plan.weighted = false;
	check_against_pairwise_lfda(&small, &plan);

	/* This one is solved in the span of the rows. */
	plan = plan_of(&wide, true, 3, 0);
	check_against_pairwise_lfda(&wide, &plan);
}

/* Few factors make the variables so correlated that paths drop some. */
static double *
correlated_gram(Random *random, int32_t size)
{
	const int32_t n_factors = size / 2 + 1;
	double *factors = NEW_ARRAY((size_t) size * n_factors, double);
	double *gram = NEW_ARRAY((size_t) size * size, double);

	for (int32_t at = 0; at < size * n_factors; at++)
		factors[at] = random_normal(random);
	linalg_dgemm(AS_IS, TRANSPOSED, size, size, n_factors, 1, factors, n_factors, factors,
	             n_factors, 0, gram, size);
	for (int32_t i = 0; i < size; i++)
		gram[i * size + i] += 0.01;
	return gram;
}

static void
elastic_net_meets_its_optimality_conditions(void **state)
{
	Random random = random_start(3, 0);

	linalg_load();
	for (int32_t size = 1; size <= 24; size++)
	{
		const double *gram = correlated_gram(&random, size);
		double *target = NEW_ARRAY(size, double);
		double *b = NEW_ARRAY(size, double);

		for (int32_t wanted = 1; wanted <= size; wanted++)
		{
			for (int32_t i = 0; i < size; i++)
				target[i] = random_normal(&random);

			const double penalty =
			    elastic_net_solve(elastic_net_create(gram, size, wanted), target, b);
			int32_t n_nonzeros = 0;

			for (int32_t i = 0; i < size; i++)
			{
				double residual = target[i];

				for (int32_t j = 0; j < size; j++)
					residual -= gram[i * size + j] * b[j];
				n_nonzeros += b[i] != 0;
				assert_close(
				    residual,
				    b[i] != 0 ? copysign(penalty, b[i]) : CLAMP(residual, -penalty, penalty), 1e-8);
			}
			assert_int_equal(n_nonzeros, wanted);
		}
	}
}

static void
check_sparsity(const Projection *projection, int32_t sparsity)
{
	for (const ModeFactor *factor = projection->factors;
	     factor < projection->factors + projection->format.order; factor++)
		for (int32_t j = 0; j < factor->dims; j++)
		{
			int32_t n_nonzeros = 0;

			for (int32_t i = 0; i < factor->size; i++)
				n_nonzeros += factor->columns[j * factor->size + i] != 0;
			assert_int_equal(n_nonzeros, LESSER(sparsity, factor->size));
		}
}

static void
check_projection(const TrainingSet *set, const ProjectionPlan *plan)
{
	const Projection fitted = fit_plan(set, plan);
	Writer out = writer_start();

	write_projection(&out, &fitted);

	Reader in = reader_of(&out);
	const Extractor extractor = extractor_load(NULL, &stlfda_method, set->schema, &in);
	const double *expected = project_plainly(&fitted, &set->rows[0], plan->format.order);
	float *features = NEW_ARRAY(extractor.n_features, float);

	assert_int_equal(extractor.n_features, size_product(plan->dims, 0, plan->format.order));
	extractor_transform_rows(&extractor, set->rows, 1, features);
	for (int32_t j = 0; j < extractor.n_features; j++)
		assert_close(features[j], expected[j], 1e-4);
	check_sparsity(&fitted, plan->sparsity[0]);
}

static void
sparse_projection_equals_plain_sums_at_every_order(void **state)
{
	static const int32_t shape[] = {5, 1, 4, 3};
	static const int32_t lengths[] = {1, 3, 4, 5, 15, 16, 17, 49, 65};

	for (int32_t rank = 1; rank <= MAX_CHANNEL_RANK; rank++)
		for (int32_t i = 0; i < COUNT_OF(lengths) - rank + 1; i++)
		{
			const TrainingSet set =
			    noisy_classes(shaped(rank, shape), lengths[i], 12, 0, lengths[i]);
			const ProjectionPlan plan = plan_of(&set, rank == 2 && i % 2 == 0, 2, 3);

			check_projection(&set, &plan);
		}

	const TrainingSet set = noisy_classes(shaped(1, shape), 40, 30, 0, 40);
	const ProjectionPlan wider_than_a_vector = plan_of(&set, false, 19, 30);

	check_projection(&set, &wider_than_a_vector);

	const TrainingSet frames = noisy_classes(shaped(2, (int32_t[]){7, 6}), 9, 30, 0, 9);
	const ProjectionPlan dense = plan_of(&frames, false, 5, 100);

	check_projection(&frames, &dense);
}

static void
a_long_mode_keeps_the_steps_that_matter(void **state)
{
	const TrainingSet set = noisy_classes(shaped(1, (int32_t[]){3}), 3000, 60, 1234, 1254);
	const ProjectionPlan plan = plan_of(&set, false, 2, 6);
	const Projection projection = fit_plan(&set, &plan);

	check_sparsity(&projection, 6);
	for (int32_t step = 0; step < 3000; step++)
		assert_true(projection.factors[1].columns[step] == 0 || (step >= 1234 && step < 1254));
}

static void
sparsity_is_exact_in_a_large_mode(void **state)
{
	const TrainingSet set = noisy_classes(shaped(1, (int32_t[]){768}), 2, 12, 0, 2);

	for (int32_t sparsity = 100; sparsity <= 300; sparsity += 100)
	{
		const ProjectionPlan plan = plan_of(&set, false, 2, sparsity);
		const Projection projection = fit_plan(&set, &plan);

		check_sparsity(&projection, sparsity);
	}
}

/* The classes differ only in level, so every step ties with every other. */
static void
tied_steps_are_kept_from_the_first(void **state)
{
	static const float low[] = {1, 1, 1, 1, 1, 1};
	static const float high[] = {2, 2, 2, 2, 2, 2};
	const Schema schema = {SUPERVISION_LABEL, {1, 1, {1}}, 2};
	const TrainingSet set = {&schema, 4, (Sample[]){{low, 6}, {low, 6}, {high, 6}, {high, 6}}, 2,
	                         (int32_t[]){0, 0, 1, 1}};
	const ProjectionPlan plan = plan_of(&set, false, 2, 3);
	const Projection projection = fit_plan(&set, &plan);

	for (int32_t at = 0; at < 12; at++)
		assert_int_equal(projection.factors[1].columns[at] > 0, at < 3);
}

static void
other_lengths_are_stretched(void **state)
{
	const TensorFormat format = {2, 5, 2, {2, 5}, (float[]){1, 10}};
	const float expected[] = {0, 1, 2, 4, 6, 10, 10, 10, 0, -10};
	float tensor[10];

	tensor_of_sample(&format, &(Sample){(float[]){0, 2, 6, 1, 1, -1}, 3}, tensor);
	for (int32_t i = 0; i < COUNT_OF(expected); i++)
		assert_close(tensor[i], expected[i], 1e-6);
}

static void
shifts_alternate_around_the_row(void **state)
{
	const float values[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
	const float around_the_circle[] = {0, 8, 2, 6, 4};
	const float nearby[] = {0, 9, 1, 8, 2};
	float shifted[10];

	for (int32_t copy = 0; copy < 5; copy++)
	{
		shift_values(&(Shifts){4, 1}, copy, values, 1, 10, shifted);
		assert_close(shifted[0], around_the_circle[copy], 0);
		shift_values(&(Shifts){4, 0.5}, copy, values, 1, 10, shifted);
		for (int32_t step = 0; step < 10; step++)
			assert_close(shifted[step], fmod(nearby[copy] + step, 10), 0);
	}
}

static void
copies_stay_in_the_group_of_their_row(void **state)
{
	const int32_t groups[] = {4, 4, 0, 0, 2, 2};
	TrainingSet set = noisy_classes(shaped(1, (int32_t[]){2}), 10, COUNT_OF(groups), 0, 1);
	const TrainingSet separate = with_shifted_copies(&set, &(Shifts){2, 1}, 0);

	set.groups = groups;

	const TrainingSet related = with_shifted_copies(&set, &(Shifts){2, 1}, 0);

	assert_int_equal(related.n_rows, 3 * set.n_rows);
	for (int32_t i = 0; i < related.n_rows; i++)
	{
		assert_int_equal(separate.groups[i], i / 3);
		assert_int_equal(related.groups[i], groups[i / 3]);
	}
}

static void
threads_change_no_weight(void **state)
{
	const TrainingSet set = noisy_classes(shaped(2, (int32_t[]){20, 20}), 50, 60, 0, 1);
	ProjectionPlan plan = plan_of(&set, false, 2, 5);

	plan.sweeps = 1;

	const Projection serial = fit_plan(&set, &plan);

	test_host.threads = 3;

	const Projection parallel = fit_plan(&set, &plan);

	assert_memory_equal(serial.factors[2].columns, parallel.factors[2].columns,
	                    100 * sizeof(float));
}

/* The channels are solved directly, and the steps in a basis. */
static void
a_memo_changes_no_weight(void **state)
{
	const TrainingSet set = noisy_classes(shaped(1, (int32_t[]){12}), 140, 15, 20, 30);
	ProjectionPlan plans[6];

	for (int32_t i = 0; i < COUNT_OF(plans); i++)
		plans[i] = plan_of(&set, false, 10, 0);
	plans[1].dims[0] = 4;
	plans[2].dims[1] = 4;
	plans[3].regularization = 1;
	plans[4].sparsity[0] = plans[4].sparsity[1] = 3;
	linalg_load();

	FitInputs shared = fit_inputs_of(&set, &plans[0]);

	shared.memo = memo_start();
	for (const ProjectionPlan *plan = plans; plan < plans + COUNT_OF(plans); plan++)
	{
		const Projection fresh = fit_plan(&set, plan);
		const Projection recalled = fit_projection(&shared, plan, 0);

		for (int32_t mode = 0; mode < 2; mode++)
			assert_memory_equal(fresh.factors[mode].columns, recalled.factors[mode].columns,
			                    sizeof(float) * plan->dims[mode] * plan->format.sizes[mode]);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(dense_columns_are_those_of_pairwise_lfda),
	    cmocka_unit_test(elastic_net_meets_its_optimality_conditions),
	    cmocka_unit_test(sparse_projection_equals_plain_sums_at_every_order),
	    cmocka_unit_test(a_long_mode_keeps_the_steps_that_matter),
	    cmocka_unit_test(sparsity_is_exact_in_a_large_mode),
	    cmocka_unit_test(tied_steps_are_kept_from_the_first),
	    cmocka_unit_test(other_lengths_are_stretched),
	    cmocka_unit_test(shifts_alternate_around_the_row),
	    cmocka_unit_test(copies_stay_in_the_group_of_their_row),
	    cmocka_unit_test(threads_change_no_weight),
	    cmocka_unit_test(a_memo_changes_no_weight),
	};

	return RUN_TESTS(tests);
}
