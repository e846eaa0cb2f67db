/*
 * score_aggregates.c
 *	  mts_score and mts_score_values: how good predictions are.
 */
#include "postgres.h"

#include <math.h>

#include "base/memory.h"
#include "learn/schema.h"
#include "pg/aggregate.h"
#include "pg/compat.h"
#include "pg/json_builder.h"
#include "pg/label.h"

/* True and predicted labels need not be the same ones. */
#define MAX_SCORED_LABELS (2 * MAX_LABELS)

typedef struct Confusion
{
	Dictionary labels;
	int64 capacity;
	double *counts; /* capacity by capacity: true label, then predicted */
} Confusion;

static void
count_pair(Confusion *confusion, const char *label, const char *predicted, double count)
{
	const int32 row = dictionary_add(&confusion->labels, label);
	const int32 column = dictionary_add(&confusion->labels, predicted);

	if (confusion->labels.count > MAX_SCORED_LABELS)
		raise_error(ERROR_LIMIT, "Use mts_score_values for numbers.",
		            "there are more than %d different labels to score", MAX_SCORED_LABELS);
	if (confusion->labels.count > confusion->capacity)
	{
		const int64 capacity = Max(4, 2 * confusion->capacity);
		double *counts = NEW_ZEROS(double, capacity *capacity);

		for (int64 i = 0; i < confusion->capacity; i++)
			memcpy(counts + i * capacity, confusion->counts + i * confusion->capacity,
			       confusion->capacity * sizeof(double));
		mem_free(confusion->counts);
		confusion->counts = counts;
		confusion->capacity = capacity;
	}
	confusion->counts[row * confusion->capacity + column] += count;
}

/* Counts a pair in the aggregate's state, which it creates if need be. */
static void
add_to_state(FunctionCallInfo fcinfo, Confusion **confusion, const char *label,
             const char *predicted, double count)
{
	MemoryContext caller = MemoryContextSwitchTo(state_context(fcinfo));

	if (*confusion == NULL)
		*confusion = NEW(Confusion);
	count_pair(*confusion, label, predicted, count);
	MemoryContextSwitchTo(caller);
}

PG_FUNCTION_INFO_V1(mts_score_transition);
Datum
mts_score_transition(PG_FUNCTION_ARGS)
{
	Confusion *confusion = PG_ARGISNULL(0) ? NULL : (Confusion *) PG_GETARG_POINTER(0);
	LabelReader *readers = call_site_cache(fcinfo, 2 * sizeof(LabelReader));

	if (!PG_ARGISNULL(1) && !PG_ARGISNULL(2))
		add_to_state(fcinfo, &confusion, label_argument(fcinfo, 1, &readers[0]),
		             label_argument(fcinfo, 2, &readers[1]), 1);
	fcinfo->isnull = confusion == NULL;
	PG_RETURN_POINTER(confusion);
}

PG_FUNCTION_INFO_V1(mts_score_serialize);
Datum
mts_score_serialize(PG_FUNCTION_ARGS)
{
	const Confusion *confusion = (const Confusion *) PG_GETARG_POINTER(0);
	Writer out = state_writer_start();

	for (int64 at = 0; at < confusion->capacity * confusion->capacity; at++)
		if (confusion->counts[at] > 0)
		{
			write_text(&out, confusion->labels.words[at / confusion->capacity]);
			write_text(&out, confusion->labels.words[at % confusion->capacity]);
			write_double(&out, confusion->counts[at]);
		}
	PG_RETURN_BYTEA_P(state_writer_finish(&out));
}

PG_FUNCTION_INFO_V1(mts_score_combine);
Datum
mts_score_combine(PG_FUNCTION_ARGS)
{
	Confusion *confusion = PG_ARGISNULL(0) ? NULL : (Confusion *) PG_GETARG_POINTER(0);
	Reader *in = PG_ARGISNULL(1) ? NULL : (Reader *) PG_GETARG_POINTER(1);

	while (in != NULL && in->at < in->size)
	{
		const char *label = read_text(in);
		const char *predicted = read_text(in);

		add_to_state(fcinfo, &confusion, label, predicted, read_double(in));
	}
	fcinfo->isnull = confusion == NULL;
	PG_RETURN_POINTER(confusion);
}

static void
add_confusion_matrix(JsonBuilder *json, const Confusion *confusion)
{
	json_open_object(json, "confusion");
	for (int32 row = 0; row < confusion->labels.count; row++)
	{
		const double *counts = confusion->counts + row * confusion->capacity;

		json_open_object(json, confusion->labels.words[row]);
		for (int32 column = 0; column < confusion->labels.count; column++)
			if (counts[column] > 0)
				json_add_number(json, confusion->labels.words[column], counts[column]);
		json_close_object(json);
	}
	json_close_object(json);
}

/* Balanced accuracy averages over the true labels, and macro F1 over true and predicted ones. */
PG_FUNCTION_INFO_V1(mts_score_final);
Datum
mts_score_final(PG_FUNCTION_ARGS)
{
	const Confusion *confusion = (const Confusion *) PG_GETARG_POINTER(0);
	const Dictionary sorted = dictionary_sorted(&confusion->labels);
	double rows = 0;
	double right = 0;
	double majority = 0;
	double recalls = 0;
	double f1s = 0;
	int32 n_true_labels = 0;
	JsonBuilder json = {0};

	json_open_object(&json, NULL);
	json_open_object(&json, "labels");
	for (int32 i = 0; i < sorted.count; i++)
	{
		const int64 k = dictionary_find(&confusion->labels, sorted.words[i]);
		const double hits = confusion->counts[k * confusion->capacity + k];
		double actual = 0;
		double predicted = 0;

		for (int64 other = 0; other < sorted.count; other++)
		{
			actual += confusion->counts[k * confusion->capacity + other];
			predicted += confusion->counts[other * confusion->capacity + k];
		}
		rows += actual;
		right += hits;
		majority = Max(majority, actual);
		recalls += hits / Max(actual, 1);
		n_true_labels += actual > 0;
		f1s += 2 * hits / (actual + predicted);

		json_open_object(&json, sorted.words[i]);
		json_add_number(&json, "rows", actual);
		json_add_number(&json, "precision", predicted > 0 ? hits / predicted : NAN);
		json_add_number(&json, "recall", actual > 0 ? hits / actual : NAN);
		json_add_number(&json, "f1", 2 * hits / (actual + predicted));
		json_close_object(&json);
	}
	json_close_object(&json);
	json_add_number(&json, "rows", rows);
	json_add_number(&json, "accuracy", right / rows);
	json_add_number(&json, "balanced_accuracy", recalls / n_true_labels);
	json_add_number(&json, "macro_f1", f1s / sorted.count);
	json_add_number(&json, "baseline", majority / rows);
	add_confusion_matrix(&json, confusion);
	json_close_object(&json);
	PG_RETURN_JSONB_P(json_result(&json));
}

typedef struct Errors
{
	double count;
	double mean; /* of the targets */
	double squares_about_mean;
	double squared_errors;
	double absolute_errors;
} Errors;

/* Pools the targets' squares by Chan's formula, which no offset can cancel. */
static Datum
add_errors(FunctionCallInfo fcinfo, const Errors *more)
{
	Errors *total = PG_ARGISNULL(0) ? NULL : (Errors *) PG_GETARG_POINTER(0);

	if (more != NULL && total == NULL)
		total =
		    memcpy(MemoryContextAlloc(state_context(fcinfo), sizeof(Errors)), more, sizeof(Errors));
	else if (more != NULL)
	{
		const double shift = more->mean - total->mean;
		const double share = more->count / (total->count + more->count);

		total->squares_about_mean +=
		    more->squares_about_mean + shift * shift * total->count * share;
		total->mean += shift * share;
		total->count += more->count;
		total->squared_errors += more->squared_errors;
		total->absolute_errors += more->absolute_errors;
	}
	if (total != NULL && !isfinite(total->squares_about_mean + total->squared_errors))
		raise_error(ERROR_OUT_OF_RANGE, "Filter out infinite values, or scale the targets down.",
		            "the squares of the targets or of their errors overflow");
	fcinfo->isnull = total == NULL;
	PG_RETURN_POINTER(total);
}

PG_FUNCTION_INFO_V1(mts_score_values_transition);
Datum
mts_score_values_transition(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(1) || PG_ARGISNULL(2) || isnan(PG_GETARG_FLOAT8(1)) ||
	    isnan(PG_GETARG_FLOAT8(2)))
		return add_errors(fcinfo, NULL);

	const double error = PG_GETARG_FLOAT8(2) - PG_GETARG_FLOAT8(1);

	return add_errors(fcinfo, &(Errors){1, PG_GETARG_FLOAT8(1), 0, error * error, fabs(error)});
}

PG_FUNCTION_INFO_V1(mts_score_values_serialize);
Datum
mts_score_values_serialize(PG_FUNCTION_ARGS)
{
	Writer out = state_writer_start();

	write_bytes(&out, PG_GETARG_POINTER(0), sizeof(Errors));
	PG_RETURN_BYTEA_P(state_writer_finish(&out));
}

PG_FUNCTION_INFO_V1(mts_score_values_combine);
Datum
mts_score_values_combine(PG_FUNCTION_ARGS)
{
	Errors more;

	if (PG_ARGISNULL(1))
		return add_errors(fcinfo, NULL);
	memcpy(&more, read_bytes((Reader *) PG_GETARG_POINTER(1), sizeof(Errors)), sizeof(Errors));
	return add_errors(fcinfo, &more);
}

PG_FUNCTION_INFO_V1(mts_score_values_final);
Datum
mts_score_values_final(PG_FUNCTION_ARGS)
{
	const Errors *errors = (const Errors *) PG_GETARG_POINTER(0);
	JsonBuilder json = {0};

	json_open_object(&json, NULL);
	json_add_number(&json, "rows", errors->count);
	json_add_number(&json, "rmse", sqrt(errors->squared_errors / errors->count));
	json_add_number(&json, "mae", errors->absolute_errors / errors->count);
	json_add_number(&json, "r2",
	                errors->squares_about_mean > 0
	                    ? 1 - errors->squared_errors / errors->squares_about_mean
	                    : NAN);
	json_add_number(&json, "baseline", sqrt(errors->squares_about_mean / errors->count));
	json_close_object(&json);
	PG_RETURN_JSONB_P(json_result(&json));
}
