/*
 * apply_functions.c
 *	  mts_apply: a model's answer for each window of a table of readings, or of a long series.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "base/host.h"
#include "pg/common/compat.h"
#include "pg/table/part_scoring.h"

#define SERIES_STRIDE_ARGUMENT 2
#define TABLE_STRIDE_ARGUMENT 4
#define LATEST_ARGUMENT 5

enum
{
	LABEL = PLACE_COLUMNS,
	PROBABILITY,
	VALUE,
	LOW,
	HIGH,
	ANOMALY,
	PROBLEM,
	VERSION,
	N_COLUMNS
};

/* The newest window so far of the key in hand. */
typedef struct Newest
{
	const ScoringCall *call;
	Place now;
	MemoryContext context; /* of the rest */
	int32 key_number;      /* -1 if there is none */
	const char *key;
	CutWindow window;
	NullableDatum columns[N_COLUMNS];
} Newest;

static void
verdict_columns(const ScoringCall *call, const Verdict *verdict, NullableDatum *columns)
{
	const bool has_label = verdict->label >= 0;

	columns[LABEL] = text_column(has_label ? call->model->schema.labels[verdict->label] : NULL);
	columns[PROBABILITY] = number_column(
	    has_label && verdict->probabilities != NULL ? verdict->probabilities[verdict->label] : NAN);
	columns[VALUE] = number_column(verdict->value);
	columns[LOW] = number_column(verdict->range.low);
	columns[HIGH] = number_column(verdict->range.high);
	columns[ANOMALY] = number_column(verdict->anomaly);
	columns[PROBLEM] = text_column(verdict->problem);
	columns[VERSION] = (NullableDatum){Int32GetDatum(call->version)};
}

static void
put_each_window(void *arg, const WindowBatch *batch)
{
	const ScoringCall *call = arg;
	const Judge judge = judge_start(call->model, batch, 0, batch->count);

	for (int32 i = 0; i < batch->count; i++)
	{
		const CutWindow *window = &batch->windows[i];

		if (!scoring_in_range(call, window) || scoring_is_overhang(call, window))
			continue;

		MemoryScope *scope = scope_enter();
		const Verdict verdict = judge_window(&judge, i);
		NullableDatum columns[N_COLUMNS] = {0};

		verdict_columns(call, &verdict, columns);
		scoring_put_row(call, batch->key, window, columns, N_COLUMNS);
		scope_leave(scope);
	}
}

/*
 * A key's latest window is the newest of those that are preferred most.  A window that sticks out
 * over an end of the readings counts only if there is no other.  One in the future comes last, or
 * a single wrong clock would hide all the rest.
 */
static int
preference_of(const Newest *newest, const CutWindow *window)
{
	const AxisKind kind = newest->call->recipe.axis_kind;

	if (axis_is_time(kind) && scoring_ends_after(newest->call, window, newest->now))
		return window->fault == WINDOW_SOUND;
	return scoring_is_overhang(newest->call, window) ? 2 : 3;
}

static void
put_newest(Newest *newest)
{
	if (newest->key_number >= 0)
		scoring_put_row(newest->call, newest->key, &newest->window, newest->columns, N_COLUMNS);
	newest->key_number = -1;
}

static void
keep_newest(void *arg, const WindowBatch *batch)
{
	Newest *newest = arg;
	int32 best = -1;

	if (batch->key_number != newest->key_number)
		put_newest(newest);

	int rank = newest->key_number >= 0 ? preference_of(newest, &newest->window) : 0;

	for (int32 i = 0; i < batch->count; i++)
		if (scoring_in_range(newest->call, &batch->windows[i]) &&
		    preference_of(newest, &batch->windows[i]) >= rank)
		{
			rank = preference_of(newest, &batch->windows[i]);
			best = i;
		}
	if (best < 0)
		return;

	const Judge judge = judge_start(newest->call->model, batch, best, 1);
	const Verdict verdict = judge_window(&judge, best);
	MemoryContext caller = MemoryContextSwitchTo(newest->context);

	MemoryContextReset(newest->context);
	newest->key_number = batch->key_number;
	newest->key = batch->key != NULL ? pstrdup(batch->key) : NULL;
	newest->window = batch->windows[best];
	verdict_columns(newest->call, &verdict, newest->columns);
	MemoryContextSwitchTo(caller);
}

static void
put_latest_windows(ScoringCall *call)
{
	const Datum now = TimestampTzGetDatum(call->now);
	Newest newest = {.call = call,
	                 .now.time =
	                     DatumGetTimestamp(call->recipe.axis_kind == AXIS_TIMESTAMP
	                                           ? DirectFunctionCall1(timestamptz_timestamp, now)
	                                           : now),
	                 .context = AllocSetContextCreate(CurrentMemoryContext, "mtsmine latest window",
	                                                  ALLOCSET_SMALL_SIZES),
	                 .key_number = -1};

	scoring_read(call, keep_newest, &newest);
	put_newest(&newest);
}

void
scoring_put_windows(ScoringCall *call, ScoringOutput output)
{
	call->text_columns = 1 << LABEL | 1 << PROBLEM;
	if (output == SCORING_LATEST_WINDOWS)
		put_latest_windows(call);
	else
		scoring_read(call, put_each_window, call);
}

PG_FUNCTION_INFO_V1(mts_apply_to_table);
Datum
mts_apply_to_table(PG_FUNCTION_ARGS)
{
	const ScoringOutput output = !PG_ARGISNULL(LATEST_ARGUMENT) && PG_GETARG_BOOL(LATEST_ARGUMENT)
	                                 ? SCORING_LATEST_WINDOWS
	                                 : SCORING_EACH_WINDOW;
	ScoringCall call;

	if (!scoring_start(fcinfo, true, &call))
		return (Datum) 0;
	scoring_set_stride(&call, TABLE_STRIDE_ARGUMENT);
	if (!parts_score(&call, output))
		scoring_put_windows(&call, output);
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(mts_apply_to_series);
Datum
mts_apply_to_series(PG_FUNCTION_ARGS)
{
	ScoringCall call;

	if (!scoring_start(fcinfo, false, &call))
		return (Datum) 0;
	scoring_set_stride(&call, SERIES_STRIDE_ARGUMENT);
	scoring_read(&call, put_each_window, &call);
	return (Datum) 0;
}
