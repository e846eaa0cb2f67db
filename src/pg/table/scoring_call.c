/*
 * scoring_call.c
 *	  What mts_apply and mts_episodes share: a model, and the windows of a table or of a series.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/timestamp.h"

#include "base/numbers.h"
#include "pg/common/call.h"
#include "pg/common/scalars.h"
#include "pg/model/model_cache.h"
#include "pg/readings/reader.h"
#include "pg/table/part_scoring.h"
#include "pg/type/series_datum.h"
#include "readings/joiner.h"

/* A time of any type, converted as a comparison with the source's column would. */
static Timestamp
time_from_datum(Datum datum, Oid type, AxisKind kind)
{
	const bool zoned = kind == AXIS_TIMESTAMPTZ;

	if (is_text_type(type))
		datum = DirectFunctionCall3(zoned ? timestamptz_in : timestamp_in,
		                            CStringGetDatum(text_from_datum(datum, type)),
		                            ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
	else if (type == DATEOID)
		datum = DirectFunctionCall1(zoned ? date_timestamptz : date_timestamp, datum);
	else if (zoned != (type == TIMESTAMPTZOID))
		datum = DirectFunctionCall1(zoned ? timestamp_timestamptz : timestamptz_timestamp, datum);
	return DatumGetTimestamp(datum);
}

/* Reads since or until.  Returns 0 if it is finite, its sign if not, and open_end if it is NULL. */
static int
bound_argument(const ScoringCall *call, int argument, const char *what, int open_end, Place *place)
{
	FunctionCallInfo fcinfo = call->fcinfo;
	const AxisKind kind = call->recipe.axis_kind;

	if (PG_ARGISNULL(argument))
		return open_end;

	const Datum datum = PG_GETARG_DATUM(argument);
	const Oid type = argument_type(fcinfo, argument);

	if (!is_text_type(type) && !(axis_is_time(kind) ? is_time_type(type) : is_number_type(type)))
		ereport(
		    ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
		    errmsg("%s cannot be of type %s", what, format_type_be(type)),
		    errhint("The model's readings are ordered by \"%s\", so give %s.",
		            call->recipe.order_by,
		            axis_is_time(kind) ? "a time, such as now() - interval '1 hour'" : "a number"));
	if (axis_is_time(kind))
	{
		place->time = time_from_datum(datum, type, kind);
		return TIMESTAMP_IS_NOEND(place->time) - TIMESTAMP_IS_NOBEGIN(place->time);
	}
	place->at = is_text_type(type) ? DatumGetFloat8(DirectFunctionCall1(
	                                     float8in, CStringGetDatum(text_from_datum(datum, type))))
	                               : number_from_datum(datum, type);
	if (isnan(place->at))
		raise_error(ERROR_PARAMETER, "Give a number, or NULL for no bound.", "%s cannot be NaN",
		            what);
	return (place->at == INFINITY) - (place->at == -INFINITY);
}

static bool
start_on_table(ScoringCall *call)
{
	FunctionCallInfo fcinfo = call->fcinfo;
	const text *name = PG_GETARG_TEXT_PP(MODEL_ARGUMENT);
	StoredVersion *live = require_live_version(fcinfo, name);
	const CachedModel *cached = model_of_version(live);

	call->version = live->version;
	call->bytes = cached->bytes;
	call->model = cached->model;
	if (call->model->recipe == NULL)
		raise_error(ERROR_PARAMETER,
		            "Train it with the argument \"length\" of mts_train, or pass a series in place "
		            "of the source.",
		            "version %d of model \"%s\" was not trained on a table of readings",
		            call->version, text_to_cstring(name));
	call->recipe = *call->model->recipe;

	const int since = bound_argument(call, SINCE_ARGUMENT, "since", -1, &call->range.since);
	const int until = bound_argument(call, UNTIL_ARGUMENT, "until", 1, &call->range.until);

	call->range.has_since = since == 0;
	call->range.has_until = until == 0;
	return since <= 0 && until >= 0;
}

bool
scoring_start(FunctionCallInfo fcinfo, bool on_table, ScoringCall *call)
{
	*call = (ScoringCall){
	    .fcinfo = fcinfo, .on_table = on_table, .now = GetCurrentStatementStartTimestamp()};
	start_result_rows(fcinfo);
	if (PG_ARGISNULL(MODEL_ARGUMENT) || PG_ARGISNULL(SOURCE_ARGUMENT))
		return false;
	if (on_table)
		return start_on_table(call);
	call->series = PG_GETARG_SERIES(SOURCE_ARGUMENT);
	call->model = model_of_call(fcinfo);
	call->recipe = verdict_recipe(call->model, &call->series);
	return call->series.length > 0;
}

void
scoring_set_stride(ScoringCall *call, int argument)
{
	FunctionCallInfo fcinfo = call->fcinfo;
	TableRecipe *recipe = &call->recipe;

	if (PG_ARGISNULL(argument))
		return;

	const Series like = {.length = 1, .axis.kind = recipe->axis_kind};
	const WindowExtent stride =
	    extent_of_window(extent_argument(fcinfo, argument, "stride"), &like, "stride");

	recipe->stride = stride.elapsed ? stride.amount : stride.amount * recipe->step;
}

void
scoring_report_bad_rows(const ReadingCounts *counts)
{
	if (counts->rows == 0 && counts->rows_of_other_sensors > 0)
		ereport(NOTICE,
		        errmsg("none of the %lld rows has one of the model's sensors",
		               (long long) counts->rows_of_other_sensors),
		        errhint("mts_describe lists them as its channels."));
	if (counts->rows_without_time + counts->infinite_values + counts->repeated_rows > 0)
		ereport(NOTICE,
		        errmsg("in %lld rows, %lld had no usable time and were left out, %lld repeated a "
		               "time and were averaged, and %lld infinite values were taken as missing",
		               (long long) counts->rows, (long long) counts->rows_without_time,
		               (long long) counts->repeated_rows, (long long) counts->infinite_values));
}

/* A moved time is kept within the range of finite timestamps. */
static Place
moved_bound(AxisKind kind, Place bound, double distance)
{
	if (!axis_is_time(kind))
		return (Place){.at = bound.at + distance};

	const int64 shift = (int64) CLAMP(distance, -0x1p57, 0x1p57);

	return (Place){
	    .time = CLAMP(bound.time, MIN_TIMESTAMP + Max(-shift, 0), END_OF_TIME - 1 - Max(shift, 0)) +
	            shift};
}

WindowRange
scoring_reader_range(const ScoringCall *call)
{
	const TableRecipe *recipe = &call->recipe;
	const int32 reach = model_reach(call->model);
	const double context = reach > 0 ? (reach + 1) * recipe->step + recipe->length : 0;
	WindowRange range = call->range;

	/* The reader goes by a window's edge, which is up to a step after its end. */
	range.since = moved_bound(recipe->axis_kind, range.since, -context);
	range.until = moved_bound(
	    recipe->axis_kind, range.until,
	    context + recipe->step +
	        2 * position_rounding(recipe, position_of_place(recipe->axis_kind, range.until)));
	return range;
}

static void
read_source(ScoringCall *call, WindowVisitor visit, void *arg)
{
	const TableRecipe *recipe = &call->recipe;

	if (!call->on_table)
	{
		cut_series(recipe, &call->series, visit, arg);
		return;
	}

	if (call->part != NULL)
	{
		call->counts = read_windows(call->part, recipe, scoring_reader_range(call), visit, arg);
		return;
	}
	SPI_connect();

	const SourceRelation relation = relation_argument(call->fcinfo, SOURCE_ARGUMENT);
	const ReadingCounts counts =
	    read_windows(&relation, recipe, scoring_reader_range(call), visit, arg);

	SPI_finish();
	scoring_report_bad_rows(&counts);
}

void
scoring_read(ScoringCall *call, WindowVisitor visit, void *arg)
{
	const TableRecipe *recipe = &call->recipe;

	if (recipe_fault(recipe) != NULL)
		raise_error(ERROR_PARAMETER, "mts_describe shows the model's windows.", "%s",
		            recipe_fault(recipe));
	if (model_reach(call->model) == 0)
	{
		read_source(call, visit, arg);
		return;
	}

	Joiner *joiner = joiner_start(recipe, model_reach(call->model), visit, arg);

	read_source(call, joiner_add, joiner);
	joiner_finish(joiner);
}

/* When the last step of a window is due. */
static Place
due_place(const TableRecipe *recipe, const CutWindow *window)
{
	return axis_is_time(recipe->axis_kind)
	           ? (Place){.time = window->end.time - (int64) recipe->step}
	           : (Place){.at = window->end.at - recipe->step};
}

/*
 * A window ends with its last reading, but not before that is due.  So one that was still filling
 * at a job's until belongs to the next job, whatever becomes of it.  Readings need not fall on the
 * grid's ticks: those that are lacking are due at whole steps after the last that came.
 */
bool
scoring_ends_after(const ScoringCall *call, const CutWindow *window, Place bound)
{
	const AxisKind kind = call->recipe.axis_kind;
	const double step = call->recipe.step, last = position_of_place(kind, window->last_place);
	const double n_lacking =
	    floor((position_of_place(kind, window->end) - last) / step - JITTER_AT_EDGE);

	if (kind == AXIS_NUMBER)
		bound.at += position_rounding(&call->recipe, bound.at);
	return last + fmax(n_lacking, 0) * step > position_of_place(kind, bound) ||
	       place_compare(kind, due_place(&call->recipe, window), bound) > 0;
}

bool
scoring_in_range(const ScoringCall *call, const CutWindow *window)
{
	return (!call->range.has_since || scoring_ends_after(call, window, call->range.since)) &&
	       (!call->range.has_until || !scoring_ends_after(call, window, call->range.until));
}

/* Within a range, the readings may seem to start or end only because of an outage. */
bool
scoring_is_overhang(const ScoringCall *call, const CutWindow *window)
{
	return (window->fault == WINDOW_EARLY && window->first_step == 0 && !call->range.has_since) ||
	       (window->fault == WINDOW_UNFINISHED && !call->range.has_until);
}

NullableDatum
text_column(const char *text)
{
	return (NullableDatum){text != NULL ? CStringGetTextDatum(text) : 0, text == NULL};
}

NullableDatum
number_column(double number)
{
	return (NullableDatum){Float8GetDatum(number), isnan(number)};
}

void
scoring_put_row(const ScoringCall *call, const char *key, const CutWindow *span,
                NullableDatum *columns, int n_columns)
{
	/* The few readings of a faulty window would not tell it from its neighbours. */
	const bool is_sound = span->fault == WINDOW_SOUND;
	const Place ends[] = {is_sound ? span->first_place : span->start,
	                      is_sound ? span->last_place : due_place(&call->recipe, span)};
	const AxisKind kind = call->on_table ? call->recipe.axis_kind : call->series.axis.kind;
	Datum values[MAX_SCORING_COLUMNS];
	bool nulls[MAX_SCORING_COLUMNS];

	Assert(n_columns <= MAX_SCORING_COLUMNS);
	columns[0] = text_column(key);
	for (int c = 0; c < n_columns; c++)
	{
		values[c] = columns[c].value;
		nulls[c] = columns[c].isnull;
	}
	span_columns(&(Series){.length = 2, .axis = {kind, ends}}, 0, 1, values + 1, nulls + 1);

	/* The readings before since are not read, and so cannot be counted. */
	values[1] = Int64GetDatum(span->first_step + 1);
	values[2] = Int64GetDatum(span->last_step + 1);
	nulls[1] = nulls[2] = call->range.has_since;
	if (call->part != NULL)
		part_write_row(call, values, nulls, n_columns);
	else
		put_result_row(call->fcinfo, values + !call->on_table, nulls + !call->on_table);
}
