/*
 * score_labels.c
 *	  mts_score: how often predicted labels are right.
 */
#include "postgres.h"

#include "base/memory.h"
#include "pg/common/aggregate.h"
#include "pg/common/call.h"
#include "pg/common/compat.h"
#include "pg/common/json_builder.h"
#include "pg/common/label.h"
#include "base/decimal.h"
#include "validate/scores.h"

/* Counts a pair in the aggregate's state, which it creates if need be. */
static void
add_to_state(FunctionCallInfo fcinfo, Confusion **confusion, const char *label,
             const char *predicted, double count)
{
	MemoryContext caller = MemoryContextSwitchTo(state_context(fcinfo));

	if (*confusion == NULL)
		*confusion = NEW(Confusion);
	confusion_add(*confusion, label, predicted, count);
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

PG_FUNCTION_INFO_V1(mts_score_final);
Datum
mts_score_final(PG_FUNCTION_ARGS)
{
	const Settings scores = confusion_scores((const Confusion *) PG_GETARG_POINTER(0));

	PG_RETURN_JSONB_P(json_from_settings(&scores));
}
