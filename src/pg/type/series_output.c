/*
 * series_output.c
 *	  Writes a series as JSON, as packed text or as jsonb.
 */
#include "postgres.h"

#include "common/shortest_dec.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/json.h"

#include "base/error.h"
#include "pg/common/json_tokens.h"
#include "pg/common/scalars.h"
#include "pg/type/series_datum.h"
#include "series/text/packed_text.h"

/*
 * Longer JSON gives way to packed text, if that is shorter.  Escaping can double the length, and a
 * dump made with --inserts restores only literals of under 512 MB.
 */
#define LONG_JSON_SIZE 250000000

/* The server's last step in building a jsonb value cannot be cancelled. */
#define MAX_JSONB_ITEMS 2000000

/* The functions that take a limit leave out further items once the text is longer than that. */
static void
write_channel(StringInfo out, int limit, const Series *series, int32_t channel)
{
	for (int64_t step = 0; step < series->length && out->len <= limit; step++)
	{
		const double value = series_value(series, channel, step);
		char digits[DOUBLE_SHORTEST_DECIMAL_LEN];

		CHECK_FOR_INTERRUPTS();
		if (step > 0)
			appendStringInfoCharMacro(out, ',');
		if (isnan(value))
			appendStringInfoString(out, "null");
		else
			appendBinaryStringInfo(out, digits, double_to_shortest_decimal_bufn(value, digits));
	}
}

/* Writes the array at a dimension of the channels; index counts the arrays at that depth. */
static void
write_values(StringInfo out, int limit, const Series *series, int32_t dimension, int32_t index)
{
	appendStringInfoChar(out, '[');
	if (dimension == series->channels.rank)
		write_channel(out, limit, series, index);
	else
		for (int32_t i = 0, size = series->channels.shape[dimension]; i < size && out->len <= limit;
		     i++)
		{
			if (i > 0)
				appendStringInfoChar(out, ',');
			write_values(out, limit, series, dimension + 1, index * size + i);
		}
	appendStringInfoChar(out, ']');
}

static void
write_names(StringInfo out, int limit, const Channels *channels)
{
	for (int32_t c = 0; c < channels->count && out->len <= limit; c++)
	{
		appendStringInfoString(out, c == 0 ? "\"channels\":[" : ",");
		escape_json(out, channels->names[c]);
	}
	appendStringInfoString(out, "],");
}

static void
write_places(StringInfo out, int limit, const Axis *axis, int64_t length)
{
	const char *quote = axis_is_time(axis->kind) ? "\"" : "";
	char text[PLACE_TEXT_SIZE];

	for (int64_t step = 0; step < length && out->len <= limit; step++)
	{
		CHECK_FOR_INTERRUPTS();
		appendStringInfo(out, "%s%s%s%s", step == 0 ? "\"time\":[" : ",", quote,
		                 place_to_text(axis->kind, axis_place(axis, step), text), quote);
	}
	appendStringInfoString(out, "],");
}

static void
write_series(StringInfo out, int limit, const Series *series)
{
	const Channels *channels = &series->channels;

	if (channels->names == NULL && series->axis.kind == AXIS_NONE)
	{
		/* A lone channel needs no array around it. */
		write_values(out, limit, series, channels->rank == 1 && channels->count == 1 ? 1 : 0, 0);
		return;
	}
	appendStringInfoChar(out, '{');
	if (channels->names != NULL)
		write_names(out, limit, channels);
	if (series->axis.kind != AXIS_NONE)
		write_places(out, limit, &series->axis, series->length);
	appendStringInfoString(out, "\"values\":");
	write_values(out, limit, series, 0, 0);
	appendStringInfoChar(out, '}');
}

/* The series' JSON after so many spaces, or an error if it is too long for one value. */
static StringInfo
series_to_json(const Series *series, int n_spaces)
{
	StringInfo out = makeStringInfo();

	appendStringInfoSpaces(out, n_spaces);
	write_series(out, MAX_TEXT_SIZE, series);
	if (out->len > MAX_TEXT_SIZE)
		raise_error(ERROR_LIMIT, "Take a part with mts_slice(), or get its rows with mts_unnest().",
		            "the JSON of a series may take at most %d bytes", MAX_TEXT_SIZE);
	return out;
}

/* The cast is always JSON.  It is written in place, since a copy could not be cancelled. */
PG_FUNCTION_INFO_V1(mts_to_text);
Datum
mts_to_text(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(0);
	StringInfo out = series_to_json(&series, VARHDRSZ);

	SET_VARSIZE(out->data, out->len);
	PG_RETURN_TEXT_P(out->data);
}

/* Dumps hold this text, so it must fit into a line of COPY. */
PG_FUNCTION_INFO_V1(mts_out);
Datum
mts_out(PG_FUNCTION_ARGS)
{
	const PackedHeader *stored = (const PackedHeader *) PG_DETOAST_DATUM(PG_GETARG_DATUM(0));
	const size_t packed_size = packed_text_size(stored);
	const int limit = (int) Min(Max(packed_size, LONG_JSON_SIZE), MAX_TEXT_SIZE);
	Series series = series_unpack(stored);
	StringInfo json = makeStringInfo();

	write_series(json, limit, &series);
	if (json->len <= limit)
		PG_RETURN_CSTRING(json->data);
	pfree(json->data);
	convert_names(&series.channels, pg_server_to_any, PACKED_TEXT_ENCODING);

	PackedHeader *packed = series_pack(&series);

	check_dumpable(packed);

	char *text = packed_text_write(packed);

	pfree(packed);
	PG_RETURN_CSTRING(text);
}

static JsonbValue
scalar_of_token(const JsonTokens *tokens)
{
	if (tokens->type == JSON_TOKEN_NULL)
		return (JsonbValue){.type = jbvNull};

	char *text = json_token_text(tokens);

	if (tokens->type == JSON_TOKEN_STRING)
		return (JsonbValue){.type = jbvString, .val.string = {(int) strlen(text), text}};

	const Datum number = DirectFunctionCall3(numeric_in, CStringGetDatum(text),
	                                         ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));

	pfree(text);
	return (JsonbValue){.type = jbvNumeric, .val.numeric = DatumGetNumeric(number)};
}

/* As jsonb_in(), but only for a series: any scalar directly within its object is a key. */
static Jsonb *
jsonb_from_text(char *json)
{
	static const JsonbIteratorToken brackets[JSON_TOKEN_END] = {
	    [JSON_TOKEN_ARRAY_START] = WJB_BEGIN_ARRAY,
	    [JSON_TOKEN_ARRAY_END] = WJB_END_ARRAY,
	    [JSON_TOKEN_OBJECT_START] = WJB_BEGIN_OBJECT,
	    [JSON_TOKEN_OBJECT_END] = WJB_END_OBJECT,
	};
	JsonTokens tokens = json_tokens_of_text(json);
	JsonbParseState *state = NULL;
	JsonbValue *result = NULL;
	bool is_key = false;

	while (json_next(&tokens, is_key ? JSON_TOKEN_COLON : JSON_TOKEN_COMMA) != JSON_TOKEN_END)
	{
		is_key = false;
		if (brackets[tokens.type] != WJB_DONE)
			result = pushJsonbValue(&state, brackets[tokens.type], NULL);
		else
		{
			JsonbValue scalar = scalar_of_token(&tokens);

			is_key = state != NULL && state->contVal.type == jbvObject;
			pushJsonbValue(&state, is_key ? WJB_KEY : WJB_ELEM, &scalar);
		}
	}
	return JsonbValueToJsonb(result);
}

PG_FUNCTION_INFO_V1(mts_to_jsonb);
Datum
mts_to_jsonb(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(0);
	const int64 n_items = series.length * (series.channels.count + (series.axis.kind != AXIS_NONE));

	if (n_items > MAX_JSONB_ITEMS)
		raise_error(ERROR_LIMIT, "Cast it to text, which is JSON too.",
		            "a series cast to jsonb may have at most %d values and times, not %lld",
		            MAX_JSONB_ITEMS, (long long) n_items);
	PG_RETURN_JSONB_P(jsonb_from_text(series_to_json(&series, 0)->data));
}
