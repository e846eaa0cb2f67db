/*
 * linear.c
 *	  A fitted linear head: column k is intercept k + sum over j of weight kj * clip(x j - mean j).
 *
 * The stored weights include the standardisation.
 */
#include "heads/linear/linear.h"

#include <string.h>

#include "base/array_kernels.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

typedef struct Linear
{
	const Schema *schema;
	int32_t n_features;
	int32_t n_columns;
	const float *means;
	const float *deviations;
	const float *limits;
	const float *weights;
	const double *intercepts;
} Linear;

/* n_checked by the number of outputs. */
static double *
checked_outputs(const Design *design, const LinearFit *fit)
{
	const int64_t n_outputs = schema_n_outputs(design->set->schema);
	double *outputs = NEW_ARRAY(fit->n_checked * n_outputs, double);

	for (int64_t i = 0; i < fit->n_checked; i++)
		columns_to_outputs(design->set->schema, fit->scores + i * design->n_columns,
		                   outputs + i * n_outputs);
	return outputs;
}

double
linear_error_rate(const Design *design, const LinearFit *fit)
{
	const int32_t n_labels = design->set->schema->n_labels;
	double *outputs = checked_outputs(design, fit);
	int32_t wrong = 0;

	for (int64_t i = 0; i < fit->n_checked; i++)
		wrong +=
		    index_of_max(outputs + i * n_labels, n_labels) != design->set->classes[fit->checked[i]];
	mem_free(outputs);
	return (double) wrong / GREATER(fit->n_checked, 1);
}

double
linear_squared_error(const Design *design, const LinearFit *fit)
{
	const int64_t count = (int64_t) fit->n_checked * design->n_columns;
	double *targets = NEW_ARRAY(count, double);
	double squares = 0;

	design_read_targets(design, fit->checked, fit->n_checked, targets);
	for (int64_t i = 0; i < count; i++)
		squares += (fit->scores[i] - targets[i]) * (fit->scores[i] - targets[i]);
	mem_free(targets);
	return squares / GREATER(fit->n_checked, 1);
}

double
linear_balanced_error(const Design *design, const LinearFit *fit)
{
	double squares[MAX_LABELS] = {0};
	int32_t counts[MAX_LABELS] = {0};
	double targets[MAX_LABELS];
	int32_t n_present = 0;
	double sum = 0;

	for (int64_t i = 0; i < fit->n_checked; i++)
	{
		const int32_t label = design->set->classes[fit->checked[i]];
		const double *scores = fit->scores + i * design->n_columns;

		design_read_targets(design, fit->checked + i, 1, targets);
		for (int32_t k = 0; k < design->n_columns; k++)
			squares[label] += (scores[k] - targets[k]) * (scores[k] - targets[k]);
		n_present += counts[label]++ == 0;
	}
	for (int32_t label = 0; label < design->set->n_classes; label++)
		sum += squares[label] / GREATER(counts[label], 1);
	return sum / GREATER(n_present, 1);
}

/* The fields: means, deviations, the weights of each column, intercepts. */
HeldOut
linear_write(const Design *design, const LinearFit *fit, Writer *out)
{
	const int64_t p = design->n_features;
	float *weights = NEW_ARRAY(p, float);

	writer_reserve(out, (design->n_columns + 2) * (p + 2) * sizeof(float));
	write_floats(out, design->means, p);
	write_floats(out, design->deviations, p);
	for (int32_t k = 0; k < design->n_columns; k++)
	{
		for (int64_t j = 0; j < p; j++)
			weights[j] = (float) (fit->weights[k * p + j] * design->gains[j]);
		write_floats(out, weights, p);
		check_cancel();
	}
	write_doubles(out, fit->intercepts, design->n_columns);
	return (HeldOut){fit->n_checked, fit->checked, checked_outputs(design, fit), *design->set};
}

const void *
linear_load(const Extractor *extractor, Reader *in)
{
	Linear *head = NEW(Linear);

	head->schema = extractor->schema;
	head->n_features = extractor->n_features;
	head->n_columns = design_n_columns(extractor->schema);
	head->means = read_floats(in, head->n_features);
	head->deviations = read_floats(in, head->n_features);
	head->limits = feature_limits(extractor, head->deviations);
	head->weights = read_floats(in, (int64_t) head->n_columns * head->n_features);
	head->intercepts = read_doubles(in, head->n_columns);
	return head;
}

static const float *
feature_offsets(const Linear *head, const float *features)
{
	float *offsets = NEW_SCRATCH(head->n_features, float);

	array_kernels()->deviate(features, head->means, head->limits, head->n_features, offsets);
	return offsets;
}

void
linear_decide(const void *state, const float *features, double *outputs)
{
	const Linear *head = state;
	float sums[MAX_LABELS];
	double columns[MAX_LABELS];

	array_kernels()->dots(head->weights, head->n_columns, feature_offsets(head, features),
	                      head->n_features, sums);
	for (int32_t k = 0; k < head->n_columns; k++)
		columns[k] = head->intercepts[k] + sums[k];
	columns_to_outputs(head->schema, columns, outputs);
}

/* Two labels share one column, with opposite signs. */
static const float *
output_weights(const Linear *head, int64_t output)
{
	return head->weights + (head->n_columns == 1 ? 0 : output * head->n_features);
}

static double
output_sign(const Linear *head, int32_t output)
{
	return head->schema->n_labels == 2 && output == 0 ? -1 : 1;
}

static double
output_weight(const Linear *head, int32_t output, int32_t feature)
{
	return output_sign(head, output) * output_weights(head, output)[feature];
}

void
linear_slopes(const void *state, const float *features, int32_t output, int32_t rival,
              float *slopes)
{
	const Linear *head = state;

	memset(slopes, 0, head->n_features * sizeof(float));
	array_kernels()->add_multiple((float) output_sign(head, output), output_weights(head, output),
	                              head->n_features, slopes);
	if (rival >= 0)
		array_kernels()->add_multiple((float) -output_sign(head, rival),
		                              output_weights(head, rival), head->n_features, slopes);
}

void
linear_attribute(const void *state, const float *features, int32_t output, int32_t rival,
                 double *contributions)
{
	const Linear *head = state;
	const float *offsets = feature_offsets(head, features);
	float *slopes = NEW_SCRATCH(head->n_features, float);

	linear_slopes(head, features, output, rival, slopes);
	for (int32_t j = 0; j < head->n_features; j++)
		contributions[j] = (double) offsets[j] * slopes[j];
}

FeatureWeight
linear_weigh(const void *state, int32_t feature)
{
	const Linear *head = state;
	int32_t best = 0;

	for (int32_t k = 1; k < head->schema->n_labels; k++)
		if (output_weight(head, k, feature) > output_weight(head, best, feature))
			best = k;
	return (FeatureWeight){best, output_weight(head, best, feature) * head->deviations[feature],
	                       head->means[feature]};
}
