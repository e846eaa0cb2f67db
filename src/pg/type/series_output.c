/*
 * series_output.c
 *	  Writes a series as JSON text, or as jsonb.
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

/* The server's last step in building a jsonb value cannot be cancelled. */
#define MAX_JSONB_ITEMS 2000000

static void
write_channel(StringInfo out, const Series *series, int32_t channel)
{
	for (int64_t step = 0; step < series->length; step++)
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
write_values(StringInfo out, const Series *series, int32_t dimension, int32_t index)
{
	appendStringInfoChar(out, '[');
	if (dimension == series->channels.rank)
		write_channel(out, series, index);
	else
		for (int32_t i = 0, size = series->channels.shape[dimension]; i < size; i++)
		{
			if (i > 0)
				appendStringInfoChar(out, ',');
			write_values(out, series, dimension + 1, index * size + i);
		}
	appendStringInfoChar(out, ']');
}

static void
write_names(StringInfo out, const Channels *channels)
{
	for (int32_t c = 0; c < channels->count; c++)
	{
		appendStringInfoString(out, c == 0 ? "\"channels\":[" : ",");
		escape_json(out, channels->names[c]);
	}
	appendStringInfoString(out, "],");
}

static void
write_places(StringInfo out, const Axis *axis, int64_t length)
{
	const char *quote = axis_is_time(axis->kind) ? "\"" : "";
	char text[PLACE_TEXT_SIZE];

	for (int64_t step = 0; step < length; step++)
	{
		CHECK_FOR_INTERRUPTS();
		appendStringInfo(out, "%s%s%s%s", step == 0 ? "\"time\":[" : ",", quote,
		                 place_to_text(axis->kind, axis_place(axis, step), text), quote);
	}
	appendStringInfoString(out, "],");
}

static void
write_series(StringInfo out, const Series *series)
{
	const Channels *channels = &series->channels;

	if (channels->names == NULL && series->axis.kind == AXIS_NONE)
	{
		/* A lone channel needs no array around it. */
		write_values(out, series, channels->rank == 1 && channels->count == 1 ? 1 : 0, 0);
		return;
	}
	appendStringInfoChar(out, '{');
	if (channels->names != NULL)
		write_names(out, channels);
	if (series->axis.kind != AXIS_NONE)
		write_places(out, &series->axis, series->length);
	appendStringInfoString(out, "\"values\":");
	write_values(out, series, 0, 0);
	appendStringInfoChar(out, '}');
}

static char *
series_to_json(const Series *series)
{
	StringInfo out = makeStringInfo();

	write_series(out, series);
	return out->data;
}

/* A cast through mts_out() would copy the whole text once more, and could not be cancelled then. */
PG_FUNCTION_INFO_V1(mts_to_text);
Datum
mts_to_text(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(0);
	StringInfo out = makeStringInfo();

	appendStringInfoSpaces(out, VARHDRSZ);
	write_series(out, &series);
	SET_VARSIZE(out->data, out->len);
	PG_RETURN_TEXT_P(out->data);
}

PG_FUNCTION_INFO_V1(mts_out);
Datum
mts_out(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(0);

	PG_RETURN_CSTRING(series_to_json(&series));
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

/* As jsonb_in() for the text of a series, in whose object each scalar is a key. */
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
	PG_RETURN_JSONB_P(jsonb_from_text(series_to_json(&series)));
}
