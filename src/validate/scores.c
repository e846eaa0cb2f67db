/*
 * scores.c
 *	  How good predictions are: a confusion matrix for labels, and residuals for values.
 */
#include "validate/scores.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "dataset/schema.h"

/* True and predicted labels need not be the same ones. */
#define MAX_SCORED_LABELS (2 * MAX_LABELS)

void
confusion_add(Confusion *confusion, const char *label, const char *predicted, double count)
{
	const int32_t row = dictionary_add(&confusion->labels, label);
	const int32_t column = dictionary_add(&confusion->labels, predicted);

	if (confusion->labels.count > MAX_SCORED_LABELS)
		raise_error(ERROR_LIMIT, "Use mts_score_values for numbers.",
		            "there are more than %d different labels to score", MAX_SCORED_LABELS);
	if (confusion->labels.count > confusion->capacity)
	{
		const int64_t capacity = GREATER(4, 2 * confusion->capacity);
		double *counts = NEW_ZEROS(capacity * capacity, double);

		for (int64_t i = 0; i < confusion->capacity; i++)
			memcpy(counts + i * capacity, confusion->counts + i * confusion->capacity,
			       confusion->capacity * sizeof(double));
		mem_free(confusion->counts);
		confusion->counts = counts;
		confusion->capacity = capacity;
	}
	confusion->counts[row * confusion->capacity + column] += count;
}

/* How often one true label got each prediction. */
static Settings
confusion_row(const Confusion *confusion, int64_t label)
{
	const double *counts = confusion->counts + label * confusion->capacity;
	Settings row = {0};

	for (int32_t k = 0; k < confusion->labels.count; k++)
		row.count += counts[k] > 0;
	row.items = NEW_ARRAY(row.count, Setting);
	for (int32_t k = 0, i = 0; k < confusion->labels.count; k++)
		if (counts[k] > 0)
			row.items[i++] = (Setting){confusion->labels.words[k], NUMBER_VALUE(counts[k])};
	return row;
}

/* Balanced accuracy averages over the true labels, and macro F1 over true and predicted ones. */
Settings
confusion_scores(const Confusion *confusion)
{
	const Dictionary sorted = dictionary_sorted(&confusion->labels);
	const Settings labels = {sorted.count, NEW_ARRAY(sorted.count, Setting)};
	const Settings matrix = {sorted.count, NEW_ARRAY(sorted.count, Setting)};
	Settings scores = {0};
	double rows = 0;
	double right = 0;
	double majority = 0;
	double recalls = 0;
	double f1s = 0;
	int32_t n_true_labels = 0;

	for (int32_t i = 0; i < sorted.count; i++)
	{
		const int64_t k = dictionary_find(&confusion->labels, sorted.words[i]);
		const double hits = confusion->counts[k * confusion->capacity + k];
		Settings own = {0};
		double actual = 0;
		double predicted = 0;

		check_cancel();
		for (int64_t other = 0; other < sorted.count; other++)
		{
			actual += confusion->counts[k * confusion->capacity + other];
			predicted += confusion->counts[other * confusion->capacity + k];
		}
		rows += actual;
		right += hits;
		majority = GREATER(majority, actual);
		recalls += hits / GREATER(actual, 1);
		n_true_labels += actual > 0;
		f1s += 2 * hits / (actual + predicted);

		settings_put_number(&own, "rows", actual);
		settings_put_number(&own, "precision", predicted > 0 ? hits / predicted : NAN);
		settings_put_number(&own, "recall", actual > 0 ? hits / actual : NAN);
		settings_put_number(&own, "f1", 2 * hits / (actual + predicted));
		labels.items[i] = (Setting){sorted.words[i], OBJECT_VALUE(own)};
		matrix.items[i] = (Setting){sorted.words[i], OBJECT_VALUE(confusion_row(confusion, k))};
	}
	settings_put_number(&scores, "rows", rows);
	settings_put_number(&scores, "accuracy", right / rows);
	settings_put_number(&scores, "balanced_accuracy", recalls / n_true_labels);
	settings_put_number(&scores, "macro_f1", f1s / sorted.count);
	settings_put_number(&scores, "baseline", majority / rows);
	settings_put(&scores, "labels", (SettingValue) OBJECT_VALUE(labels));
	settings_put(&scores, "confusion", (SettingValue) OBJECT_VALUE(matrix));
	return scores;
}

void
residuals_add(Residuals *total, double target, double predicted)
{
	const double error = predicted - target;

	residuals_merge(total, &(Residuals){1, target, 0, error * error, fabs(error)});
}

/* Pools the targets' squares by Chan's formula, which no offset can cancel. */
void
residuals_merge(Residuals *total, const Residuals *more)
{
	const double shift = more->mean - total->mean;
	const double share = more->count / (total->count + more->count);

	total->squares_about_mean += more->squares_about_mean + total->count * share * shift * shift;
	total->mean += shift * share;
	total->count += more->count;
	total->squared_errors += more->squared_errors;
	total->absolute_errors += more->absolute_errors;
	if (!isfinite(total->squares_about_mean + total->squared_errors))
		raise_error(ERROR_OUT_OF_RANGE, "Filter out infinite values, or scale the targets down.",
		            "the squares of the targets or of their errors overflow");
}

Settings
residuals_scores(const Residuals *residuals)
{
	const double variation = residuals->squares_about_mean;
	Settings scores = {0};

	settings_put_number(&scores, "rows", residuals->count);
	settings_put_number(&scores, "rmse", sqrt(residuals->squared_errors / residuals->count));
	settings_put_number(&scores, "mae", residuals->absolute_errors / residuals->count);
	settings_put_number(&scores, "r2",
	                    variation > 0 ? 1 - residuals->squared_errors / variation : NAN);
	settings_put_number(&scores, "baseline", sqrt(variation / residuals->count));
	return scores;
}
