/*
 * blend.c
 *	  A ridge, blended with boosted trees where held-out rows show that they add to it.
 *
 * With scores r from the ridge and t from the trees, the blend is r + w (t - r).  The share w has
 * the least squared error on the rows that both held out.  Few independent rows say little about
 * it, so it is drawn towards a half as far as its standard error calls for.
 */
#include "base/memory.h"
#include "base/numbers.h"
#include "heads/trees/trees.h"

/* The trees are kept if they are expected to lower the squared error by this share. */
#define MIN_GAIN 0.01

/* Before any rows are seen, the share is taken to be a half, with this deviation. */
#define PRIOR_DEVIATION 0.2

typedef struct Blend
{
	int32_t n_outputs;
	int32_t n_features;
	const void *ridge;
	double share;
	const void *trees; /* NULL if their share is 0 */
} Blend;

/* Sums over outputs, of the ridge's error e and of the difference d that the trees make. */
typedef struct ErrorSums
{
	double errors;      /* e e */
	double products;    /* e d */
	double differences; /* d d */
} ErrorSums;

static void
add_row(const HeldOut *ridge, const HeldOut *trees, int64_t i, ErrorSums *sums)
{
	const TrainingSet *set = &ridge->set;
	const int64_t n_outputs = schema_n_outputs(set->schema);
	const int32_t row = ridge->rows[i];

	for (int64_t k = 0; k < n_outputs; k++)
	{
		const double target =
		    set->targets != NULL ? set->targets[row] : (set->classes[row] == k) - 0.5;
		const double error = target - ridge->scores[i * n_outputs + k];
		const double difference =
		    trees->scores[i * n_outputs + k] - ridge->scores[i * n_outputs + k];

		sums->errors += error * error;
		sums->products += error * difference;
		sums->differences += difference * difference;
	}
}

/*
 * The variance of the least-squares share.  It is large if the rows come from few groups, or if a
 * few extreme rows decide the share, which the sandwich estimate shows (White, 1980).
 */
static double
share_variance(const HeldOut *ridge, const HeldOut *trees, const ErrorSums *all, double share)
{
	const double n_independent =
	    (double) ridge->count * training_set_count_groups(&ridge->set) / ridge->set.n_rows;
	const double unexplained = GREATER(all->errors - share * all->products, 0);
	double sandwich = 0;

	for (int64_t i = 0; i < ridge->count; i++)
	{
		ErrorSums own = {0};

		add_row(ridge, trees, i, &own);

		const double influence = (own.products - share * own.differences) / all->differences;

		sandwich += influence * influence;
	}
	return GREATER(unexplained / all->differences / n_independent, sandwich);
}

static double
share_of_trees(const HeldOut *ridge, const HeldOut *trees)
{
	ErrorSums all = {0};

	for (int64_t i = 0; i < ridge->count; i++)
		add_row(ridge, trees, i, &all);
	if (all.differences == 0)
		return 0;

	const double fitted = all.products / all.differences;
	const double variance = share_variance(ridge, trees, &all, fitted);
	const double shrinkage = variance / (variance + PRIOR_DEVIATION * PRIOR_DEVIATION);
	const double share = CLAMP(fitted + shrinkage * (0.5 - fitted), 0, 1);
	const double expected_gain = share * share * all.differences;

	return expected_gain > MIN_GAIN * all.errors ? share : 0;
}

/* Trees cannot show a gain in answers where the ridge gets every held-out label right. */
static bool
leaves_room_for_trees(const HeldOut *ridge)
{
	const int32_t n_labels = ridge->set.schema->n_labels;

	for (int64_t i = 0; i < ridge->count && n_labels > 0; i++)
		if (index_of_max(ridge->scores + i * n_labels, n_labels) !=
		    ridge->set.classes[ridge->rows[i]])
			return true;
	return n_labels == 0;
}

static void
mix(double *values, const double *others, int64_t count, double share)
{
	for (int64_t i = 0; i < count; i++)
		values[i] += share * (others[i] - values[i]);
}

/* Stored: the ridge, the share of the trees, and unless that is 0 the trees. */
static void
blend_fit(Fit *fit, const Extractor *extractor, Writer *out)
{
	const TrainingSet *set = &fit->head_rows;

	ridge_head.fit(fit, extractor, out);
	if (!trees_have_enough_rows(set) || !leaves_room_for_trees(&fit->held_out))
	{
		write_double(out, 0);
		return;
	}

	TreeProblem problem = trees_pose(set, extractor, fit->seed);
	const HeldOut held_out = trees_validate(&problem, fit->held_out.rows, fit->held_out.count);
	const double share = share_of_trees(&fit->held_out, &held_out);

	write_double(out, share);
	write_setting_number(fit->facts, "share_of_trees", share);
	if (share == 0)
		return;
	mix(fit->held_out.scores, held_out.scores,
	    (int64_t) held_out.count * schema_n_outputs(set->schema), share);
	trees_write(&problem, out, fit->facts);
}

static const void *
blend_load(const Extractor *extractor, Reader *in)
{
	Blend *blend = NEW(Blend);

	blend->n_outputs = schema_n_outputs(extractor->schema);
	blend->n_features = extractor->n_features;
	blend->ridge = ridge_head.load(extractor, in);
	blend->share = read_double(in);
	if (blend->share < 0 || blend->share > 1)
		reader_fail(in, "the share of its trees is out of range");
	if (blend->share > 0)
		blend->trees = trees_head.load(extractor, in);
	return blend;
}

static void
blend_decide(const void *state, const float *features, double *outputs)
{
	const Blend *blend = state;
	double others[MAX_LABELS];

	ridge_head.decide(blend->ridge, features, outputs);
	if (blend->trees == NULL)
		return;
	trees_head.decide(blend->trees, features, others);
	mix(outputs, others, blend->n_outputs, blend->share);
}

static void
blend_attribute(const void *state, const float *features, int32_t output, int32_t rival,
                double *contributions)
{
	const Blend *blend = state;

	ridge_head.attribute(blend->ridge, features, output, rival, contributions);
	if (blend->trees == NULL)
		return;

	double *others = NEW_ARRAY(blend->n_features, double);

	trees_head.attribute(blend->trees, features, output, rival, others);
	mix(contributions, others, blend->n_features, blend->share);
}

/* The trees speak for the features that they were given. */
static FeatureWeight
blend_weigh(const void *state, int32_t feature)
{
	const Blend *blend = state;
	const FeatureWeight of_trees =
	    blend->trees != NULL ? trees_head.weigh(blend->trees, feature) : (FeatureWeight){0};
	FeatureWeight result =
	    of_trees.weight != 0 ? of_trees : ridge_head.weigh(blend->ridge, feature);

	result.weight *= of_trees.weight != 0 ? blend->share : 1 - blend->share;
	return result;
}

const HeadType blend_head = {
    .name = "blend",
    .fit = blend_fit,
    .load = blend_load,
    .decide = blend_decide,
    .attribute = blend_attribute,
    .weigh = blend_weigh,
    .additive = true,
};
