/*
 * part_scoring.c
 *	  Sends a call to the parts, and makes rows of their replies.
 *
 * The request holds the model itself.  So all parts answer with one version, even if another is
 * deployed meanwhile, and their nodes need no copy of mts_models.
 */
#include "postgres.h"

#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "base/memory.h"
#include "pg/common/call.h"
#include "pg/common/compat.h"
#include "pg/model/model_cache.h"
#include "pg/readings/parts.h"
#include "pg/table/part_scoring.h"

/* A row is a bit for each column that is not NULL, and then those columns. */
void
part_write_row(const ScoringCall *call, const Datum *values, const bool *nulls, int n_columns)
{
	uint16 present = 0;

	for (int c = 0; c < n_columns; c++)
		present |= !nulls[c] << c;
	WRITE_FIELD(call->part_rows, present);
	for (int c = 0; c < n_columns; c++)
		if (!nulls[c] && (c == 0 || call->text_columns >> c & 1))
			write_text(call->part_rows, TextDatumGetCString(values[c]));
		else if (!nulls[c])
			WRITE_FIELD(call->part_rows, values[c]);
	parts_check_reply_size(call->part_rows->size);
}

static void
put_rows(void *arg, Reader *reply)
{
	ScoringCall *call = arg;
	TupleDesc columns = ((ReturnSetInfo *) call->fcinfo->resultinfo)->setDesc;

	read_counts(reply, &call->counts);
	call->n_windows += read_tally(reply);
	call->n_problems += read_tally(reply);
	while (reply->at < reply->size)
	{
		MemoryScope *scope = scope_enter();
		Datum values[MAX_SCORING_COLUMNS] = {0};
		bool nulls[MAX_SCORING_COLUMNS];
		uint16 present;

		READ_FIELD(reply, present);
		for (int c = 0; c < columns->natts; c++)
		{
			nulls[c] = !(present >> c & 1);
			if (!nulls[c] && TupleDescAttr(columns, c)->attbyval)
				READ_FIELD(reply, values[c]);
			else if (!nulls[c])
				values[c] = CStringGetTextDatum(read_text(reply));
		}
		put_result_row(call->fcinfo, values, nulls);
		scope_leave(scope);
	}
}

static void
write_bound(Writer *out, bool has_bound, Place place)
{
	write_int(out, has_bound);
	if (has_bound)
		WRITE_FIELD(out, place);
}

static bool
read_bound(Reader *in, AxisKind kind, Place *place)
{
	if (!read_int(in, 0, 1))
		return false;
	READ_FIELD(in, *place);
	if (axis_is_time(kind) ? !IS_VALID_TIMESTAMP(place->time) : !isfinite(place->at))
		reader_fail(in, "a bound is out of range");
	return true;
}

static Writer
scoring_arguments(const ScoringCall *call, ScoringOutput output)
{
	Writer out = writer_start();

	write_int(&out, output);
	write_int(&out, (int32) VARSIZE_ANY_EXHDR(call->bytes));
	write_bytes(&out, VARDATA_ANY(call->bytes), VARSIZE_ANY_EXHDR(call->bytes));
	write_int(&out, call->version);
	write_double(&out, call->recipe.stride);
	write_bound(&out, call->range.has_since, call->range.since);
	write_bound(&out, call->range.has_until, call->range.until);
	write_bound(&out, true, (Place){.time = call->now});
	return out;
}

bool
parts_score(ScoringCall *call, ScoringOutput output)
{
	if (!call->on_table || !parts_may_ship())
		return false;

	const WindowRange range = scoring_reader_range(call);

	SPI_connect();

	const SourceRelation relation = relation_argument(call->fcinfo, SOURCE_ARGUMENT);
	const ScanColumns columns = columns_of_recipe(&relation, &call->recipe);
	const PartQuery *query =
	    parts_plan(&relation, &columns, range_first_needed(&call->recipe, range),
	               range_last_needed(&call->recipe, range));

	if (query != NULL)
	{
		const Writer arguments = scoring_arguments(call, output);

		parts_run(query, PART_SCORE, &arguments, put_rows, call);
		scoring_report_bad_rows(&call->counts);
	}
	SPI_finish();
	return query != NULL;
}

void
part_score(const SourceRelation *part, Reader *arguments, Writer *reply)
{
	const ScoringOutput output = (ScoringOutput) read_int(arguments, 0, N_SCORING_OUTPUTS - 1);
	const int32 size = read_count(arguments, 0, PG_INT32_MAX, 1);
	const bytea *bytes = cstring_to_text_with_len((const char *) read_bytes(arguments, size), size);
	Writer rows = writer_start();
	ScoringCall call = {.model = model_of_value(PointerGetDatum(bytes)),
	                    .on_table = true,
	                    .part = part,
	                    .part_rows = &rows};
	Place now = {0};

	if (call.model->recipe == NULL)
		reader_fail(arguments, "it has no recipe");
	call.recipe = *call.model->recipe;
	call.version = read_int(arguments, 1, PG_INT32_MAX);
	call.recipe.stride = read_double(arguments);
	call.range.has_since = read_bound(arguments, call.recipe.axis_kind, &call.range.since);
	call.range.has_until = read_bound(arguments, call.recipe.axis_kind, &call.range.until);
	read_bound(arguments, AXIS_TIMESTAMPTZ, &now);
	call.now = now.time;
	if (output == SCORING_EPISODES)
		scoring_put_episodes(&call);
	else
		scoring_put_windows(&call, output);
	write_counts(reply, &call.counts);
	write_tally(reply, call.n_windows);
	write_tally(reply, call.n_problems);
	write_bytes(reply, rows.data, rows.size);
}
