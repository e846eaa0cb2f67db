/*
 * heads_test.c
 *	  The heads, against their definitions.  The features here are simply a sample's values.
 */
#include "support.h"

#include "base/linalg.h"
#include "heads/calibrate.h"
#include "heads/head.h"
#include "heads/linear/ridge_forms.h"
#include "heads/linear/rounded.h"
#include "methods/features/statistics.h"

static size_t
no_scratch(const Extractor *self, int32_t length)
{
	return 0;
}

static void
copy_values(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	memcpy(features, sample->values, sample->length * sizeof(float));
}

typedef struct Table
{
	Schema schema;
	TrainingSet set;
	Extractor extractor;
	Settings facts;
	const void *head;
} Table;

/* Uniform features.  The first two shift with the class, and the target follows the first. */
static Table *
make_table(int32_t n, int32_t p, int32_t n_labels)
{
	static const Method identity = {.scratch_size = no_scratch, .transform = copy_values};
	Table *table = NEW(Table);
	Sample *rows = NEW_ARRAY(n, Sample);
	int32_t *classes = NEW_ARRAY(n, int32_t);
	double *targets = NEW_ARRAY(n, double);
	Random random = random_start(n, p);

	for (int32_t i = 0; i < n; i++)
	{
		float *values = NEW_ARRAY(p, float);

		classes[i] = i * n_labels / n;
		for (int32_t j = 0; j < p; j++)
			values[j] = (float) (random_uniform(&random) + 0.7 * (j + 1 == classes[i]));
		targets[i] = 3 * values[0] + 0.3 * random_normal(&random);
		rows[i] = (Sample){values, p};
	}
	table->schema = (Schema){.supervision = n_labels > 0 ? SUPERVISION_LABEL : SUPERVISION_TARGET,
	                         .n_labels = n_labels};
	table->set = (TrainingSet){&table->schema,       n,       rows,
	                           GREATER(n_labels, 1), classes, n_labels > 0 ? NULL : targets};
	table->extractor =
	    (Extractor){&identity, NULL, &table->schema, NULL, p, 1, {{"all", p, .comparable = true}}};
	return table;
}

static void
fit_head(Table *table, const HeadType *type, int32_t n_neighbors)
{
	Settings options = {0};
	Writer out = writer_start();
	Writer facts = writer_start();

	settings_put(&options, "neighbors", (SettingValue) NUMBER_VALUE(n_neighbors));
	type->fit(&(Fit){.options = &options, .facts = &facts, .head_rows = table->set},
	          &table->extractor, &out);

	Reader in = reader_of(&out);
	Reader facts_in = reader_of(&facts);

	table->head = type->load(&table->extractor, &in);
	table->facts = read_settings(&facts_in);
}

static double
feature_mean(const Table *table, int32_t j)
{
	double sum = 0;

	for (int32_t i = 0; i < table->set.n_rows; i++)
		sum += table->set.rows[i].values[j];
	return sum / table->set.n_rows;
}

/* At the minimum the residuals r sum to 0, and X'r = alpha * total variance * w. */
static void
check_ridge_optimality(int32_t n, int32_t p, double rounding)
{
	Table *table = make_table(n, p, 0);
	double *residuals = NEW_ARRAY(n, double);
	double *deviations = NEW_ZEROS(p, double);
	double residual_sum = 0;
	double variance = 0;

	fit_head(table, &ridge_head, 1);
	for (int32_t i = 0; i < n; i++)
	{
		ridge_head.decide(table->head, table->set.rows[i].values, &residuals[i]);
		residual_sum += residuals[i] = table->set.targets[i] - residuals[i];
	}
	assert_close(residual_sum / n, 0, 1e-5);
	for (int32_t j = 0; j < p; j++)
	{
		const double mean = feature_mean(table, j);

		for (int32_t i = 0; i < n; i++)
			deviations[j] += pow(table->set.rows[i].values[j] - mean, 2) / n;
		variance += deviations[j];
	}
	for (int32_t j = 0; j < p; j += 1 + p / 20)
	{
		const double weight = ridge_head.weigh(table->head, j).weight / sqrt(deviations[j]);
		double gradient = 0;

		for (int32_t i = 0; i < n; i++)
			gradient += table->set.rows[i].values[j] * residuals[i];
		assert_close(gradient, option_real(&table->facts, "ridge_penalty") * variance * weight,
		             2e-6 * n + 1e-4 * fabs(gradient) + rounding * sqrt(n));
	}
}

static void
ridge_is_optimal_on_each_of_its_paths(void **state)
{
	test_host.threads = 2;
	check_ridge_optimality(20, 600, 0);
	check_ridge_optimality(150, 600, 0);
	check_ridge_optimality(2500, 7, 0);
	check_ridge_optimality(MAX_EIGEN_ORDER + 1, MAX_EIGEN_ORDER + 20, 0);
	check_ridge_optimality(MAX_EIGEN_ORDER + 20, MAX_EIGEN_ORDER + 1, 0);
}

static void
ridge_is_optimal_on_rounded_features(void **state)
{
	test_host.threads = 2;
	check_ridge_optimality(10500, 40, 1e-3);
	if (simd_level == simd_best_level())
		check_ridge_optimality(MAX_ROUNDED_ROWS + 3, MAX_ROUNDED_ROWS + 6, 1e-3);
}

/* Columns of any size: zeros, a constant, a lone spike, and noise from 1e-20 to 1e20. */
static void
check_rounded_gram(Transpose op, int64_t n_rows, int64_t width)
{
	float *values = NEW_ARRAY(n_rows * width, float);
	double *read = NEW_ARRAY(n_rows * width, double);
	double *gram = NEW_ZEROS(width * width, double);
	Random random = random_start(n_rows, width);
	Rounded matrix = rounded_create((int32_t) width);

	for (int64_t j = 0; j < width; j++)
		for (int64_t i = 0; i < n_rows; i++)
			values[op == AS_IS ? i * width + j : j * n_rows + i] =
			    (float) (j < 2    ? -0.99999 * (double) j
			             : j == 2 ? 0.99999 * (i == 0)
			                      : random_normal(&random) * pow(10, (double) (j % 41 - 20)));
	rounded_fill(&matrix, op, values, op == AS_IS ? width : n_rows, (int32_t) n_rows);
	rounded_read_transposed(&matrix, 0, (int32_t) n_rows, read);
	rounded_add_gram(&matrix, gram);
	for (int64_t j = 0; j < width; j++)
	{
		for (int64_t i = 0; i < n_rows; i++)
			assert_close(read[j * n_rows + i], values[op == AS_IS ? i * width + j : j * n_rows + i],
			             sqrt(gram[j * width + j]) / 32000);
		for (int64_t k = 0; k < width; k++)
		{
			double product = 0;

			for (int64_t i = 0; i < n_rows && k <= j; i++)
				product += read[j * n_rows + i] * read[k * n_rows + i];
			assert_close(gram[j * width + k], product, 0);
		}
	}
}

static void
a_rounded_matrix_is_close_and_its_gram_exact(void **state)
{
	test_host.threads = 2;
	check_rounded_gram(AS_IS, MAX_ROUNDED_ROWS, 33);
	check_rounded_gram(AS_IS, 1, 64);
	check_rounded_gram(TRANSPOSED, 131, 165);
}

/* G = D + u u', whose inverse Sherman and Morrison's formula gives. */
static void
neighbouring_penalties_share_a_factor(void **state)
{
	const int32_t m = MAX_EIGEN_ORDER + 1;
	double *gram = NEW_ARRAY((size_t) m * m, double);
	double *u = NEW_ARRAY(m, double);
	double *d = NEW_ARRAY(m, double);
	double *b = NEW_ARRAY(m, double);
	Random random = random_start(0, 0);

	for (int64_t i = 0; i < m; i++)
	{
		u[i] = random_normal(&random);
		b[i] = random_normal(&random);
		d[i] = pow(10, 8 * random_uniform(&random) - 5);
		for (int64_t j = 0; j <= i; j++)
			gram[i * m + j] = u[i] * u[j] + (i == j ? d[i] : 0);
	}

	const RidgeSystem system = {m, 1, gram, m, NULL, b};
	const double alphas[] = {0.1, 0.01, 1};
	RidgeSolver solver = ridge_solver_create(&system);

	linalg_load();
	for (int32_t a = 0; a < COUNT_OF(alphas); a++)
	{
		const double *x = ridge_solve_approximately(&solver, alphas[a]);
		double ub = 0;
		double uu = 1;

		assert_close(solver.alpha, alphas[0], 0);
		for (int32_t i = 0; i < m; i++)
		{
			ub += u[i] * b[i] / (d[i] + alphas[a]);
			uu += u[i] * u[i] / (d[i] + alphas[a]);
		}
		for (int32_t i = 0; i < m; i++)
			assert_close(x[i], (b[i] - u[i] * ub / uu) / (d[i] + alphas[a]),
			             0.012 / LESSER(alphas[a], alphas[0]));
	}
}

/* With one feature, a fit without row i is a ratio of sums. */
static void
leave_one_out_scores_equal_refits(void **state)
{
	const double x[] = {-3, -1, 0, 1.5, 2.5};
	const double y[] = {-2, -1.5, 1, 0.5, 2};
	double gram[25];
	double xx = 0;
	double xy = 0;

	for (int32_t i = 0; i < 5; i++)
	{
		xx += x[i] * x[i];
		xy += x[i] * y[i];
		for (int32_t j = 0; j < 5; j++)
			gram[i * 5 + j] = x[i] * x[j];
	}

	const RidgeSystem systems[] = {{1, 1, &xx, 1, NULL, &xy, 5, x, 1, y},
	                               {5, 1, gram, 5, NULL, y, 5, NULL, 0, y}};

	linalg_load();
	for (int32_t s = 0; s < COUNT_OF(systems); s++)
	{
		const RidgeChoice choice = ridge_choose_by_leave_one_out(&systems[s], 5);

		for (int32_t i = 0; i < 5; i++)
		{
			const double slope =
			    (xy - 1.25 * x[i] * y[i]) / (xx - 1.25 * x[i] * x[i] + choice.alpha);

			assert_close(choice.scores[i], -y[i] / 4 + slope * 1.25 * x[i], 1e-8);
		}
	}
}

/* Solves the normal equations of a ridge by Gauss-Jordan elimination.  z has a last column of
 * targets. */
static const double *
solve_normal_equations(const double *z, const bool *kept, int64_t n, int64_t p, double alpha)
{
	double *a = NEW_ZEROS(p * (p + 1), double);
	double *w = NEW_ARRAY(p, double);

	for (int64_t j = 0; j < p; j++)
	{
		a[j * (p + 1) + j] = alpha;
		for (int64_t i = 0; i < n; i++)
			for (int64_t k = 0; k <= p && kept[i]; k++)
				a[j * (p + 1) + k] += z[i * (p + 1) + j] * z[i * (p + 1) + k];
	}
	for (int64_t pivot = 0; pivot < p; pivot++)
		for (int64_t j = 0; j < p; j++)
		{
			const double factor = a[j * (p + 1) + pivot] / a[pivot * (p + 1) + pivot];

			for (int64_t k = 0; k <= p && j != pivot; k++)
				a[j * (p + 1) + k] -= factor * a[pivot * (p + 1) + k];
		}
	for (int64_t j = 0; j < p; j++)
		w[j] = a[j * (p + 1) + p] / a[j * (p + 1) + j];
	return w;
}

/* Every extra fold gets the scores of a ridge that is fitted to the other rows alone. */
static void
check_extra_folds(int32_t n, int32_t p)
{
	const Table *table = make_table(n, p, 0);
	const Design design = design_create(&table->set, &table->extractor,
	                                    design_extract(&table->set, &table->extractor));
	const int32_t size = n / RIDGE_FOLDS;
	const RowOrder order = {n, size, random_permutation(&(Random){1}, n), 2, {0, size, 2 * size}};
	double *z = NEW_ARRAY((size_t) n * (p + 1), double);
	bool *kept = NEW_ARRAY(n, bool);
	double mean = 0;
	LinearFit fit;

	linalg_load();

	const double alpha = n > p ? ridge_fit_primal(&design, &order, &fit)
	                           : ridge_fit_dual(&design, &order, NULL, &fit);

	design_read(&design, order.rows, n, 0, p, (Tile){p + 1, .doubles = z});
	for (int64_t i = 0; i < n; i++)
	{
		kept[i] = i / size != 1;
		mean += (z[i * (p + 1) + p] = table->set.targets[order.rows[i]]) / n;
	}

	/* The primal centres by the rows that it keeps, and the dual by all of them. */
	for (int64_t j = 0; j <= p; j++)
	{
		double centre = 0;

		for (int64_t i = 0; i < n; i++)
			centre += n > p ? kept[i] * z[i * (p + 1) + j] / (n - size) : z[i * (p + 1) + j] / n;
		for (int64_t i = 0; i < n; i++)
			z[i * (p + 1) + j] -= centre;
	}

	const double *w = solve_normal_equations(z, kept, n, p, alpha);

	assert_int_equal(fit.n_checked, 3 * size);
	for (int64_t i = size; i < size + size; i++)
	{
		double score = mean;

		for (int64_t j = 0; j < p; j++)
			score += w[j] * z[i * (p + 1) + j];
		assert_int_equal(fit.checked[size + i], order.rows[i]);
		assert_close(fit.scores[size + i], score, 1e-6);
	}
}

static void
extra_folds_equal_refits(void **state)
{
	check_extra_folds(60, 5);
	check_extra_folds(15, 16);
}

static void
a_sample_keeps_a_rare_class(void **state)
{
	Table *table = make_table(1000, 1, 2);
	int32_t count = 1000;

	for (int32_t i = 0; i < count; i++)
		((int32_t *) table->set.classes)[i] = i >= 990;

	const TrainingSet sample = training_set_sample(&table->set, 100, 0);
	const int32_t *rows = training_set_spaced_rows(&table->set, NULL, &count, 100);

	assert_int_equal(sample.n_rows - training_set_class_starts(&sample)[1], 10);
	assert_int_equal(count, 109);
	assert_int_equal(rows[99], 990);
}

/* The target is a product, of which a linear head can explain nothing. */
static Table *
make_saddle(int32_t n, int32_t n_labels)
{
	Table *table = make_table(n, 5, n_labels);

	for (int32_t i = 0; i < n; i++)
	{
		float *x = (float *) table->set.rows[i].values;

		if (n_labels == 0)
			((double *) table->set.targets)[i] = 12 * (x[3] - 0.5) * (x[4] - 0.5);
	}
	return table;
}

static void
trees_bend_where_a_ridge_cannot(void **state)
{
	Table *table = make_saddle(600, 0);
	const Table *unseen = make_saddle(200, 0);
	double squares = 0;

	fit_head(table, &blend_head, 1);
	assert_true(option_real(&table->facts, "share_of_trees") > 0.9);
	for (int32_t i = 0; i < unseen->set.n_rows; i++)
	{
		double value;

		blend_head.decide(table->head, unseen->set.rows[i].values, &value);
		squares += pow(value - unseen->set.targets[i], 2) / unseen->set.n_rows;
	}
	assert_true(squares < 0.05);

	Table *linear = make_table(600, 5, 0);

	fit_head(linear, &blend_head, 1);
	assert_true(option_real(&linear->facts, "share_of_trees") < 0.5);
}

/* Also a little beyond the training range of 0 to 1, which steps alone cannot do. */
static void
trees_follow_a_smooth_function_of_one_feature(void **state)
{
	Table *table = make_table(600, 5, 0);
	double mean = 0;

	for (int32_t i = 0; i < table->set.n_rows; i++)
	{
		const double x = table->set.rows[i].values[3];

		((double *) table->set.targets)[i] = 3 * x + 0.1 * x * x;
		mean += table->set.targets[i] / table->set.n_rows;
	}
	fit_head(table, &trees_head, 1);
	for (int32_t step = 0; step <= 22; step++)
	{
		const float x = 0.05F * (float) step;
		const float features[5] = {0.5F, 0.5F, 0.5F, x, 0.5F};
		double contributions[5];
		double value;

		trees_head.decide(table->head, features, &value);
		trees_head.attribute(table->head, features, 0, -1, contributions);
		assert_true(fabs(value - (3 * x + 0.1 * x * x)) < 0.01);
		assert_true(fabs(contributions[3] - (value - mean)) < 0.01);
	}
}

/* Contributions and a constant, the expected margin, add up to the margin. */
static void
the_contributions_of_trees_add_up(void **state)
{
	for (int32_t n_labels = 0; n_labels <= 3; n_labels += 1 + (n_labels == 0))
	{
		Table *table = make_saddle(90, n_labels);
		const int32_t rival = n_labels - 1;
		double constant = 0;

		fit_head(table, &trees_head, 1);
		for (int32_t i = 0; i < table->set.n_rows; i += 7)
		{
			double outputs[3];
			double contributions[5];

			trees_head.decide(table->head, table->set.rows[i].values, outputs);
			trees_head.attribute(table->head, table->set.rows[i].values, 0, rival, contributions);

			double rest = outputs[0] - (rival < 0 ? 0 : outputs[rival]);

			for (int32_t j = 0; j < 5; j++)
				rest -= contributions[j];
			constant = i == 0 ? rest : constant;
			assert_close(rest, constant, 1e-5);
		}
	}
}

/* Against the definitions, on lengths that end within a vector and span several pieces. */
static void
statistics_equal_their_formulas(void **state)
{
	const Schema schema = {.channels = {2}};
	const float weights[] = {0.6F, -0.8F};
	Writer plan = writer_start();

	write_ints(&plan, (const int32_t[]){2, true, 1}, 3);
	write_floats(&plan, weights, 2);

	Reader in = reader_of(&plan);
	const Extractor extractor = extractor_load(NULL, &statistics_method, &schema, &in);

	for (int32_t n = 1; n < 20000; n = 7 * n + 2)
	{
		const float *x = make_table(1, 2 * n, 0)->set.rows[0].values;
		double sums[12] = {0};
		double means[2] = {0};
		double greatest = x[0];
		float features[2 * 26 + 5];

		statistics_method.transform(&extractor, &(Sample){x, n}, NULL, features);
		for (int32_t i = 0; i < 2 * n; i++)
			means[i / n] += (double) x[i] / n;
		for (int32_t i = 0; i < n; i++)
		{
			const double d = x[i] - means[0];
			const double t = (2 * i - (n - 1.0)) / GREATER(n - 1, 1);

			greatest = GREATER(greatest, x[i]);
			sums[0] += d * d / n;
			sums[1] += d * d * d / n;
			sums[2] += d * t;
			sums[3] += t * t;
			sums[4] += d * (x[n + i] - means[1]) / n;
			sums[5] += pow(x[n + i] - means[1], 2) / n;
			sums[6] += i >= 4 ? fabsf(x[i] - x[i - 4]) / (n - 4.0) : 0;
			sums[7] += pow(d, 4) / n;
			sums[8] += i >= 1 ? fabsf(x[i] - x[i - 1]) / (n - 1.0) : 0;
			sums[9] += i >= 2 ? pow(x[i] - x[i - 1], 2) / (n - 2.0) : 0;
			sums[10] += i >= 2 ? pow(x[i] - x[i - 1], 3) / (n - 2.0) : 0;
			sums[11] += i >= 2 ? fabsf(x[i] - 2 * x[i - 1] + x[i - 2]) / (n - 2.0) : 0;
		}

		const double spread = sqrt(sums[0]) + 1e-4;

		assert_close(features[0], means[0], 1e-6);
		assert_close(features[5], sqrt(sums[0]), 1e-5);
		assert_close(features[7], greatest, 0);
		assert_close(features[1], n > 1 ? sums[2] / sums[3] : 0, 1e-5);
		assert_close(features[8], sums[1] / pow(spread, 3), 1e-4);
		assert_close(features[10], sums[4] / spread / (sqrt(sums[5]) + 1e-4), 1e-4);
		assert_close(features[19], sums[6] / spread, 1e-4);
		assert_close(features[9], sums[7] / pow(spread, 4), 1e-4);
		assert_close(features[11], sums[8], 1e-4);
		assert_close(features[12], sums[8] / (sqrt(sums[9]) + 1e-4), 1e-4);
		assert_close(features[13], sums[10] / pow(sqrt(sums[9]) + 1e-4, 3), 1e-4);
		assert_close(features[14], sums[11] / (sums[8] + 1e-4), 1e-4);
		assert_close(features[52], weights[0] * means[0] + weights[1] * means[1], 1e-5);
	}
}

static void
a_useless_block_gets_little_weight(void **state)
{
	Table *table = make_table(60, 40, 0);

	table->extractor.n_blocks = 2;
	table->extractor.blocks[0] = (FeatureBlock){"signal", 2};
	table->extractor.blocks[1] = (FeatureBlock){"noise", 38};
	fit_head(table, &ridge_head, 1);
	assert_true(option_real(&table->facts, "weight_of_signal") > 0.9);
}

static void
check_svm(int32_t n, int32_t n_flat)
{
	Table *table = make_table(n, 1, 2);
	double *logits = NEW_ARRAY(n, double);
	double outputs[2];
	double variance = 0;

	for (Sample *row = (Sample *) table->set.rows; row < table->set.rows + n; row++)
		*row =
		    (Sample){memcpy(NEW_ZEROS(1 + n_flat, float), row->values, sizeof(float)), 1 + n_flat};
	table->extractor.n_features = table->extractor.blocks[0].count = 1 + n_flat;
	fit_head(table, &svm_head, 1);

	const double mean = feature_mean(table, 0);
	const double cost = option_real(&table->facts, "svm_cost");

	for (int32_t i = 0; i < n; i++)
	{
		svm_head.decide(table->head, table->set.rows[i].values, outputs);
		logits[i] = outputs[1];
		variance += pow(table->set.rows[i].values[0] - mean, 2) / n;
	}

	/* An independent solution, by gradient descent.  The head's is a calibrated multiple of it. */
	double w = 0;
	double b = 0;

	for (int32_t iteration = 0; iteration < 5000; iteration++)
	{
		double w_gradient = w;
		double b_gradient = b;

		for (int32_t i = 0; i < n; i++)
		{
			const double y = 2.0 * table->set.classes[i] - 1;
			const double z = (table->set.rows[i].values[0] - mean) / sqrt(variance);
			const double slack = GREATER(1 - y * (w * z + b), 0);

			w_gradient -= 2 * cost * y * z * slack;
			b_gradient -= 2 * cost * y * slack;
		}
		w -= w_gradient / (1 + 4 * cost * n);
		b -= b_gradient / (1 + 4 * cost * n);
	}

	const double factor = svm_head.weigh(table->head, 0).weight / w;

	assert_true(factor > 0);
	for (int32_t i = 0; i < n; i++)
		assert_close(logits[i] / factor,
		             w * (table->set.rows[i].values[0] - mean) / sqrt(variance) + b, 0.03);
}

/* On 800 rows the cost is too high to settle.  Flat features bring in the Gram matrix. */
static void
svm_agrees_with_gradient_descent(void **state)
{
	check_svm(80, 0);
	check_svm(800, 0);
	if (simd_level == simd_best_level())
		check_svm(702, 702);
}

static void
knn_gives_the_nearest_rows_class(void **state)
{
	for (int32_t p = 1; p < 150; p += 12)
	{
		Table *table = make_table(23, p, 3);
		const float *query = make_table(1, p, 1)->set.rows[0].values;
		double closeness[23] = {0};
		double outputs[3];

		for (int32_t i = 0; i < 23; i++)
			for (int32_t j = 0; j < p; j++)
				closeness[i] -= pow(query[j] - table->set.rows[i].values[j], 2);
		fit_head(table, &knn_head, 1);
		knn_head.decide(table->head, query, outputs);
		assert_int_equal(index_of_max(outputs, 3), table->set.classes[index_of_max(closeness, 23)]);
	}
}

static void
calibration_recovers_a_known_temperature(void **state)
{
	const int64_t n = 5000;
	double *scores = NEW_ZEROS(2 * n, double);
	int32_t *classes = NEW_ARRAY(n, int32_t);
	Random random = random_start(5, 0);

	for (int64_t i = 0; i < n; i++)
	{
		scores[2 * i + 1] = random_normal(&random);
		classes[i] = random_uniform(&random) < 1 / (1 + exp(-3 * scores[2 * i + 1]));
	}
	assert_close(calibration_factor(scores, classes, (int32_t) n, 2, NULL), 3, 0.2);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(ridge_is_optimal_on_each_of_its_paths),
	    cmocka_unit_test(ridge_is_optimal_on_rounded_features),
	    cmocka_unit_test(a_rounded_matrix_is_close_and_its_gram_exact),
	    cmocka_unit_test(neighbouring_penalties_share_a_factor),
	    cmocka_unit_test(leave_one_out_scores_equal_refits),
	    cmocka_unit_test(extra_folds_equal_refits),
	    cmocka_unit_test(a_sample_keeps_a_rare_class),
	    cmocka_unit_test(trees_bend_where_a_ridge_cannot),
	    cmocka_unit_test(trees_follow_a_smooth_function_of_one_feature),
	    cmocka_unit_test(the_contributions_of_trees_add_up),
	    cmocka_unit_test(statistics_equal_their_formulas),
	    cmocka_unit_test(a_useless_block_gets_little_weight),
	    cmocka_unit_test(svm_agrees_with_gradient_descent),
	    cmocka_unit_test(knn_gives_the_nearest_rows_class),
	    cmocka_unit_test(calibration_recovers_a_known_temperature),
	};

	return RUN_TESTS(tests);
}
