/*
 * explain.c
 *	  Why a model gives an answer, and what its features weigh.
 */
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "model/predict.h"
#include "model/witnesses.h"
#include "model/wording.h"

#define LABELS_IN_HINT 10

/* The most features that are looked for in the series, for one kind of evidence. */
#define MAX_LOCATED (10 * MAX_EVIDENCE)

/* Log-odds, or the unit of the target; but differences of distances are no log-odds. */
static double
contribution_unit(const Model *model)
{
	return model->head_type == NULL || model->head_type->additive || model->task->value != NULL
	           ? model->task->score_unit(model->calibration)
	           : 1;
}

bool
model_weigh(const Model *model, int32_t feature, FeatureWeight *weight)
{
	if (model->head_type == NULL || model->head_type->weigh == NULL)
		return false;
	*weight = model->head_type->weigh(model->head, feature);
	weight->weight *= contribution_unit(model);
	return true;
}

static int32_t
find_label(const Schema *schema, const char *label)
{
	const int32_t output = schema_label_index(schema, label);
	const char *known = NULL;

	if (output >= 0)
		return output;
	for (int32_t k = 0; k < LESSER(schema->n_labels, LABELS_IN_HINT); k++)
		known = join_text(known, ", ", format_text("\"%s\"", schema->labels[k]));
	raise_error(ERROR_PARAMETER,
	            format_text("Its labels %s %s.",
	                        schema->n_labels > LABELS_IN_HINT ? "include" : "are", known),
	            "the model has no label \"%s\"", label);
}

/* One kind of evidence: opaque features are admitted or not, and so are those with no place. */
typedef struct EvidenceKind
{
	bool opaque;
	bool unplaced;
} EvidenceKind;

static double
strength_of(const Model *model, double contribution)
{
	return evidence_strength(contribution, model->task->value != NULL);
}

/* Fills strongest with up to MAX_LOCATED features, in falling order, and returns their number. */
static int32_t
rank_features(const Model *model, const double *contributions, bool opaque, int32_t *strongest)
{
	const Extractor *extractor = &model->extractor;
	int32_t *features = NEW_ARRAY(extractor->n_features, int32_t);
	double *strengths = NEW_ARRAY(extractor->n_features, double);
	int32_t count = 0;

	for (int32_t b = 0, first = 0; b < extractor->n_blocks; first += extractor->blocks[b++].count)
	{
		if (extractor->blocks[b].opaque && !opaque)
			continue;
		for (int32_t j = first; j < first + extractor->blocks[b].count; j++)
		{
			features[count] = j;
			strengths[count] = strength_of(model, require_finite(contributions[j]));
			count += strengths[count] > 0;
		}
	}
	if (count > MAX_LOCATED)
	{
		const int32_t n_positive = count;
		const double least =
		    select_double(mem_copy(strengths, count, sizeof(double)), count, count - MAX_LOCATED);

		count = 0;
		for (int32_t i = 0; i < n_positive; i++)
			if (strengths[i] >= least)
			{
				features[count] = features[i];
				strengths[count++] = strengths[i];
			}
	}

	const int32_t *order = order_descending(strengths, count);

	count = LESSER(count, MAX_LOCATED);
	for (int32_t i = 0; i < count; i++)
		strongest[i] = features[order[i]];
	return count;
}

/*
 * The strongest features of the first kind that there is: readable and with a place in the series,
 * then readable, then any.  Returns the strength of all features.
 */
static double
list_features(const Model *model, const Answer *answer, const double *contributions,
              Explanation *out)
{
	static const EvidenceKind kinds[] = {{false, false}, {false, true}, {true, true}};
	int32_t strongest[MAX_LOCATED];
	double total = 0;

	for (int32_t k = 0; k < COUNT_OF(kinds) && out->count == 0; k++)
	{
		const int32_t n_ranked = rank_features(model, contributions, kinds[k].opaque, strongest);

		for (int32_t i = 0; i < n_ranked && out->count < MAX_EVIDENCE; i++)
		{
			const int32_t j = strongest[i];

			out->evidence[out->count] = locate_feature(
			    model, answer, (Evidence){.feature = j, .contribution = contributions[j]});
			out->count += kinds[k].unplaced || out->evidence[out->count].first >= 0;
		}
	}
	for (int32_t j = 0; j < model->extractor.n_features; j++)
		total += GREATER(strength_of(model, contributions[j]), 0);
	return total;
}

/* The readings themselves would show the changes of regime, which the model does not see. */
static const char *
deviations_in_words(const Model *model, const Sample *sample, const Evidence *reason)
{
	const float *scaled = sample->values + (int64_t) reason->channels[0] * sample->length;
	double *deviations = NEW_ARRAY(sample->length, double);
	const Series series = series_of(deviations, 1, sample->length);

	ASSERT(sample->present == NULL);
	for (int32_t step = 0; step < sample->length; step++)
		deviations[step] = unscaled_value(&model->schema, reason->channels[0], scaled[step]);

	const char *words = stretch_in_words(&series, 0, reason->first, reason->last);

	mem_free(deviations);
	return format_text("%s%s", words, schema_unit_text(&model->schema));
}

static const char *
feature_in_words(const Model *model, const Answer *answer, int32_t feature)
{
	return locate_feature(model, answer, (Evidence){.feature = feature, .telling = true})
	    .description;
}

/* What the main channel of a reason does in its stretch.  Failing that, its strongest feature. */
static const char *
reason_in_words(const Model *model, const Answer *answer, const Evidence *reason)
{
	if (reason->first < 0 || reason->n_channels == 0)
		return feature_in_words(model, answer, reason->feature);

	const Series *series = &answer->grid.series;
	const char *const *names = model->schema.channels.names;
	const int32_t channel = names != NULL && series->channels.names != NULL
	                            ? channel_named(&series->channels, names[reason->channels[0]])
	                            : reason->channels[0];
	const char *words =
	    model->schema.regimes != NULL ? deviations_in_words(model, &answer->sample, reason)
	    : channel >= 0 ? stretch_in_words(series, channel, reason->first, reason->last)
	                   : NULL;
	const Channels *named = names != NULL ? &model->schema.channels : &series->channels;

	if (reason->beyond_values)
		return format_text("%s on %s%s", feature_in_words(model, answer, reason->feature),
		                   named->names != NULL ? "" : "channel ",
		                   channel_label(named, reason->channels[0]));
	if (words == NULL)
		return feature_in_words(model, answer, reason->feature);
	return format_text("%s%s %s", named->names != NULL ? "" : "channel ",
	                   channel_label(named, reason->channels[0]), words);
}

/* The strongest places in the series.  Returns the strength of all places. */
static double
list_reasons(const Model *model, const Answer *answer, double *contributions, int32_t output,
             int32_t rival, Explanation *out)
{
	const Extractor *extractor = &model->extractor;
	Reasons reasons = {.either_way = model->task->value != NULL, .strongest = out->evidence};

	if (extractor->method->trace != NULL && model->head_type->slopes != NULL)
	{
		float *slopes = NEW_ARRAY(extractor->n_features, float);

		model->head_type->slopes(model->head, answer->features, output, rival, slopes);
		extractor->method->trace(extractor, &answer->sample,
		                         &(Attribution){answer->features, contributions, slopes}, &reasons);
	}
	else
	{
		int32_t n_witnesses;
		const Witness *witnesses = draw_witnesses(model, answer, contributions, &n_witnesses);

		merge_evidence(witnesses, n_witnesses, &reasons);
	}
	for (; out->count < reasons.count; out->count++)
		out->evidence[out->count].description =
		    reason_in_words(model, answer, &out->evidence[out->count]);
	return require_finite(reasons.total);
}

/* The reasons of a method that finds its own.  Returns their strength. */
static double
list_own_reasons(const Model *model, const Answer *answer, int32_t output, Explanation *out)
{
	const Extractor *extractor = &model->extractor;
	double total = 0;

	out->count = extractor->method->explain(extractor, &answer->sample, output, out->evidence);
	for (int32_t i = 0; i < out->count; i++)
		total += GREATER(strength_of(model, out->evidence[i].contribution), 0);
	return total;
}

/* Rare labels have a gain and a bias of their own, so scores need not rank as probabilities do. */
int32_t
answer_rival(const Model *model, const Answer *answer, int32_t label)
{
	double *ranks = mem_copy(answer->scores, model->schema.n_labels, sizeof(double));

	if (model->task->probabilities != NULL)
		model->task->probabilities(model->calibration, answer->scores, 0, ranks);
	ranks[label] = -INFINITY;
	return index_of_max(ranks, model->schema.n_labels);
}

Explanation
model_explain(const Model *model, const Answer *answer, const char *label, bool merged)
{
	const Schema *schema = &model->schema;
	Explanation explanation = {0};
	int32_t output = 0;
	int32_t rival = -1;
	double total;

	if (label != NULL || model->task->value == NULL)
	{
		model_require_labels(model);

		output = label != NULL ? find_label(schema, label) : answer_label(model, answer);
		rival = answer_rival(model, answer, output);
		explanation.label = schema->labels[output];
	}
	if (model->extractor.method->explain != NULL)
		total = list_own_reasons(model, answer, output, &explanation);
	else
	{
		double *contributions = NEW_ARRAY(model->extractor.n_features, double);

		model->head_type->attribute(model->head, answer->features, output, rival, contributions);
		total = merged ? list_reasons(model, answer, contributions, output, rival, &explanation)
		               : list_features(model, answer, contributions, &explanation);
	}
	for (int32_t i = 0; i < explanation.count; i++)
	{
		Evidence *item = &explanation.evidence[i];
		const double strength = strength_of(model, item->contribution);

		explanation.shares[i] = strength > 0 ? strength / total : 0;
		item->contribution *= contribution_unit(model);
		if (item->first < 0)
			continue;

		const StepRange steps = grid_source_steps(&answer->grid, item->first, item->last);

		item->first = (int32_t) steps.first;
		item->last = (int32_t) steps.last;
	}
	return explanation;
}

const char *
model_evidence_channels(const Model *model, const Series *series, const Evidence *evidence)
{
	const Channels *channels = &model->schema.channels;

	return channels_text(channels->names != NULL ? channels : &series->channels, evidence->channels,
	                     evidence->n_channels);
}
