/*
 * explain.c
 *	  Why a model gives an answer, and what its features weigh.
 */
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "model/predict.h"

#define LABELS_IN_HINT 10

/* The most features that are looked for in the series, for one kind of evidence. */
#define MAX_LOCATED (10 * MAX_EVIDENCE)

/* Log-odds, or the unit of the target; but differences of distances are no log-odds. */
static double
contribution_unit(const Model *model)
{
	return model->head_type->additive || model->task->value != NULL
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

/* For a label only what speaks for it counts; for a value, what moves it either way. */
static double
strength_of(const Model *model, double contribution)
{
	return model->task->value != NULL ? fabs(contribution) : contribution;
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
 * The strongest evidence of the first kind that there is: readable and with a place in the series,
 * then readable, then any.
 */
static int32_t
pick_evidence(const Model *model, const Sample *sample, const float *features,
              const double *contributions, Evidence *evidence)
{
	static const EvidenceKind kinds[] = {{false, false}, {false, true}, {true, true}};
	const Extractor *extractor = &model->extractor;
	int32_t strongest[MAX_LOCATED];
	int32_t count = 0;

	for (const EvidenceKind *kind = kinds; kind < kinds + COUNT_OF(kinds) && count == 0; kind++)
	{
		const int32_t n_ranked = rank_features(model, contributions, kind->opaque, strongest);

		for (int32_t i = 0; i < n_ranked && count < MAX_EVIDENCE; i++)
		{
			const int32_t j = strongest[i];

			evidence[count] = (Evidence){
			    .feature = j,
			    .first = -1,
			    .last = -1,
			    .contribution = contributions[j],
			    .below_usual = features[j] < model->head_type->weigh(model->head, j).mean};
			extractor->method->locate(extractor, sample, &evidence[count]);
			count += kind->unplaced || evidence[count].first >= 0;
		}
	}
	return count;
}

Explanation
model_explain(const Model *model, const Answer *answer, const char *label)
{
	const Schema *schema = &model->schema;
	const Extractor *extractor = &model->extractor;
	Explanation explanation = {0};
	int32_t output = 0;
	int32_t rival = -1;

	if (label != NULL || model->task->value == NULL)
	{
		model_require_labels(model);

		double *others = mem_copy(answer->scores, schema->n_labels, sizeof(double));

		output = label != NULL ? find_label(schema, label) : answer_label(model, answer);
		others[output] = -INFINITY;
		rival = index_of_max(others, schema->n_labels);
		explanation.label = schema->labels[output];
	}
	if (extractor->method->explain != NULL)
		explanation.count =
		    extractor->method->explain(extractor, &answer->sample, output, explanation.evidence);
	else
	{
		double *contributions = NEW_ARRAY(model->extractor.n_features, double);

		model->head_type->attribute(model->head, answer->features, output, rival, contributions);
		explanation.count = pick_evidence(model, &answer->sample, answer->features, contributions,
		                                  explanation.evidence);
	}
	for (Evidence *item = explanation.evidence; item < explanation.evidence + explanation.count;
	     item++)
	{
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
