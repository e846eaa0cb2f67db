/*
 * validate.c
 *	  Cross-validation of the nearest neighbour in the projected space.
 *
 * With a few rows a class, counting mistakes would be too coarse to rank plans.  So the loss is a
 * logistic function of the margin (d - e) / (d + e), where d and e are a row's squared distances to
 * the nearest of its own class and of any other.
 */
#include "methods/stlfda/validate.h"

#include <float.h>
#include <math.h>

#include "base/array_kernels.h"
#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* No further fold is used once this many rows have been held out. */
#define ENOUGH_HELD_OUT 200

/*
 * The logistic's slope is this times the root of the number of held-out rows, since more rows need
 * less smoothing.
 */
#define SHARPNESS 2.5

/* Squared distances come from float dot products; this share of a squared length is their error. */
#define DISTANCE_NOISE 1e-4

/* The features that one block of stored rows may hold. */
#define BLOCK_FEATURES 131072

typedef struct NeighborQueries
{
	const TrainingSet *queries;
	int32_t n_features;
	float *features;
	float *nearest_own; /* squared distances, less the query's squared length */
	float *nearest_other;
} NeighborQueries;

/* A row whose class is not among the fitted ones fails under every plan, so it is left out. */
static PlanFold
make_fold(const TrainingSet *set, const int32_t *folds, int32_t k)
{
	bool *chosen = NEW_ARRAY(set->n_rows, bool);
	bool *class_is_fitted = NEW_ZEROS(set->n_classes, bool);

	for (int32_t i = 0; i < set->n_rows; i++)
	{
		chosen[i] = folds[i] != k;
		class_is_fitted[set->classes[i]] |= chosen[i];
	}

	const TrainingSet fitted = training_set_subset(set, chosen);

	for (int32_t i = 0; i < set->n_rows; i++)
		chosen[i] = folds[i] == k && class_is_fitted[set->classes[i]];
	return (PlanFold){fitted, training_set_subset(set, chosen)};
}

PlanValidation
validation_start(const TrainingSet *set, uint64_t seed)
{
	const int32_t *folds = training_set_folds(set, MAX_VALIDATION_FOLDS, seed);
	PlanValidation validation = {seed};

	for (int32_t k = 0; k < MAX_VALIDATION_FOLDS && validation.n_held_out < ENOUGH_HELD_OUT; k++)
	{
		const PlanFold fold = make_fold(set, folds, k);

		if (fold.held_out.n_rows > 0)
			validation.folds[validation.n_folds++] = fold;
		validation.n_held_out += fold.held_out.n_rows;
	}
	return validation;
}

/* Gives each of count rows its features, followed by those of its shifted copies. */
static void
project_with_shifts(const Projection *projection, const Sample *rows, int32_t count,
                    const Shifts *shifts, float *features)
{
	MemoryScope *scope = scope_enter();
	const TensorFormat *format = &projection->format;
	const int32_t last = format->order - 1;
	const int64_t partial_size = projected_size(projection, 0, last) * format->sizes[last];
	float *work = NEW_SCRATCH(projection_work_size(projection), float);
	float *shifted = NEW_ARRAY(partial_size, float);

	for (int32_t i = 0; i < count; i++)
	{
		const float *partial = project_other_modes(projection, &rows[i], last, work);

		for (int32_t copy = 0; copy <= shifts->count; copy++)
		{
			if (copy > 0)
				shift_values(shifts, copy, partial, partial_size / format->length, format->length,
				             shifted);
			project_last_mode(projection, copy > 0 ? shifted : partial, work, features);
			features += projection_n_features(projection);
			check_cancel();
		}
	}
	scope_leave(scope);
}

static float
squared_length(const float *features, int32_t count)
{
	float squares;

	array_kernels()->dots(features, 1, features, count, &squares);
	return squares;
}

/* Compares every query with count rows, each of which has several versions. */
static void
search_block(const NeighborQueries *search, const float *stored, const int32_t *classes,
             int32_t count, int32_t versions)
{
	const int32_t n_queries = search->queries->n_rows;
	const int32_t n_features = search->n_features;
	float *products = NEW_ARRAY((size_t) count * versions * n_queries, float);

	linalg_sgemm(AS_IS, TRANSPOSED, count * versions, n_queries, n_features, -2, stored, n_features,
	             search->features, n_features, 0, products, n_queries);
	for (int64_t row = 0; row < (int64_t) count * versions; row++)
	{
		const float squares = squared_length(stored + row * n_features, n_features);
		const int32_t own_class = classes[row / versions];

		for (int32_t query = 0; query < n_queries; query++)
		{
			float *nearest = search->queries->classes[query] == own_class ? search->nearest_own
			                                                              : search->nearest_other;

			nearest[query] = LESSER(nearest[query], squares + products[row * n_queries + query]);
		}
	}
	mem_free(products);
	check_cancel();
}

static double
query_margin(const NeighborQueries *search, int64_t query)
{
	const double squares =
	    squared_length(search->features + query * search->n_features, search->n_features);
	const double own = fmax(squares + search->nearest_own[query], 0);
	const double other = fmax(squares + search->nearest_other[query], 0);

	return (own - other) / (own + other + DISTANCE_NOISE * squares + DBL_MIN);
}

static void
fold_margins(const PlanFold *fold, const Projection *projection, const Shifts *shifts,
             double *margins)
{
	const int32_t n_queries = fold->held_out.n_rows;
	const int32_t n_features = projection_n_features(projection);
	const int32_t versions = shifts->count + 1;
	const int32_t block = CLAMP(BLOCK_FEATURES / n_features / versions, 1, fold->fitted.n_rows);

	host_require((size_t) (n_queries + block * versions) * n_features * sizeof(float),
	             "validation");

	float *stored = NEW_ARRAY((size_t) block * versions * n_features, float);
	const NeighborQueries search = {&fold->held_out, n_features,
	                                NEW_ARRAY((size_t) n_queries * n_features, float),
	                                NEW_ARRAY(n_queries, float), NEW_ARRAY(n_queries, float)};

	project_with_shifts(projection, fold->held_out.rows, n_queries, &(Shifts){0, 1},
	                    search.features);
	for (int32_t query = 0; query < n_queries; query++)
		search.nearest_own[query] = search.nearest_other[query] = FLT_MAX;
	for (int32_t at = 0; at < fold->fitted.n_rows; at += block)
	{
		const int32_t count = LESSER(block, fold->fitted.n_rows - at);

		project_with_shifts(projection, fold->fitted.rows + at, count, shifts, stored);
		search_block(&search, stored, fold->fitted.classes + at, count, versions);
	}
	for (int32_t query = 0; query < n_queries; query++)
		margins[query] = query_margin(&search, query);
}

int32_t
validate_fold(PlanValidation *validation, int32_t k, const ProjectionPlan *plan, double *losses)
{
	PlanFold *fold = &validation->folds[k];
	FitInputs *inputs = &fold->inputs[plan->format.gains != NULL];
	ProjectionPlan quick = *plan;

	if (inputs->set == NULL)
	{
		*inputs = fit_inputs_of(&fold->fitted, plan);
		inputs->memo = memo_start();
	}

	/* Later sweeps change too little to change the ranking of plans. */
	quick.sweeps = 1;

	MemoryScope *scope = scope_enter();
	const Projection projection = fit_projection(inputs, &quick, validation->seed);

	fold_margins(fold, &projection, &plan->shifts, losses);
	scope_leave(scope);
	for (int32_t i = 0; i < fold->held_out.n_rows; i++)
		losses[i] = 1 / (1 + exp(-SHARPNESS * sqrt(validation->n_held_out) * losses[i]));
	return fold->held_out.n_rows;
}
