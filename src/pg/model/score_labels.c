/*
 * score_labels.c
 *	  mts_score: how often predicted labels are right.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "base/memory.h"
#include "dataset/schema.h"
#include "pg/common/aggregate.h"
#include "pg/common/call.h"
#include "pg/common/compat.h"
#include "pg/common/json_builder.h"
#include "pg/common/label.h"
#include "series/decimal.h"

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
		double *counts = NEW_ZEROS(capacity * capacity, double);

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
		const double count = read_double(in);

		if (count < 1 || count > (double) MAX_EXACT_INTEGER)
			reader_fail(in, "a count is out of range");
		add_to_state(fcinfo, &confusion, label, predicted, count);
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

		CHECK_FOR_INTERRUPTS();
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

		CHECK_FOR_INTERRUPTS();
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
