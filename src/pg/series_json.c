/*
 * series_json.c
 *	  The text form of mts, which is JSON, and the casts to and from jsonb.
 */
#include "postgres.h"

#include "common/jsonapi.h"
#include "common/shortest_dec.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/json.h"

#include "base/memory.h"
#include "pg/compat.h"
#include "pg/scalars.h"
#include "pg/series_datum.h"
#include "series/decimal.h"

#define FORM_HINT                                                                                  \
	"A series looks like [1,2,3], [[1,2],[3,null]] or "                                            \
	"{\"channels\":[\"x\"],\"time\":[10,20],\"values\":[[1,2]]}."

/* The most bytes of a token that an error quotes. */
#define QUOTED_SIZE 60

/* The dimensions of the channels, and time. */
#define MAX_DEPTH (MAX_CHANNEL_RANK + 1)

/* What has been read so far.  The buffers serve as growing arrays. */
typedef struct SeriesParser
{
	JsonLexContext *lex;
	StringInfoData values; /* of double */
	StringInfoData places; /* of Place */
	StringInfoData names;  /* of char * */
	AxisKind kind;
	int depth;                /* of the numbers; 0 until the first is met */
	int32_t sizes[MAX_DEPTH]; /* of the arrays at each depth; -1 until one has ended */
} SeriesParser;

static _Noreturn void
refuse_token(const SeriesParser *parser, const char *expected)
{
	const JsonLexContext *lex = parser->lex;
	const int size =
	    pg_mbcliplen(lex->token_start, lex->token_terminator - lex->token_start, QUOTED_SIZE);

	raise_error(ERROR_BAD_TEXT, FORM_HINT, "invalid series: expected %s, but found %s", expected,
	            pnstrdup(lex->token_start, size));
}

/* The text is known to be JSON, so commas and colons say nothing. */
static JsonTokenType
next_token(const SeriesParser *parser)
{
	JsonLexContext *lex = parser->lex;

	CHECK_FOR_INTERRUPTS();
	do
	{
		const JsonParseErrorType result = json_lex(lex);

		if (result != JSON_SUCCESS)
			raise_error(ERROR_BAD_TEXT, FORM_HINT, "invalid series: %s",
			            json_errdetail(result, lex));
	} while (lex->token_type == JSON_TOKEN_COMMA || lex->token_type == JSON_TOKEN_COLON);
	return lex->token_type;
}

static void
read_value(SeriesParser *parser)
{
	double value = NAN;

	if (parser->lex->token_type == JSON_TOKEN_NUMBER)
		scan_double(parser->lex->token_start, &value);
	else if (parser->lex->token_type != JSON_TOKEN_NULL)
		refuse_token(parser, "a number or null");
	if (isinf(value))
		refuse_infinity();
	appendBinaryStringInfoNT(&parser->values, (const char *) &value, sizeof(value));
}

/* Reads the array that starts at the current token, and is nested depth deep, from 1. */
static void
read_values(SeriesParser *parser, int depth)
{
	int32_t *size = &parser->sizes[depth - 1];
	int32_t count = 0;

	if (parser->lex->token_type != JSON_TOKEN_ARRAY_START)
		refuse_token(parser, "an array");
	if (next_token(parser) != JSON_TOKEN_ARRAY_START && parser->depth == 0)
		parser->depth = depth;
	if (parser->depth == 0 && depth == MAX_DEPTH)
		raise_error(ERROR_LIMIT, "Merge some of the dimensions.",
		            "the arrays of a series may be nested at most %d deep", MAX_DEPTH);
	for (; parser->lex->token_type != JSON_TOKEN_ARRAY_END; next_token(parser), count++)
		if (depth == parser->depth)
			read_value(parser);
		else
			read_values(parser, depth + 1);
	if (*size >= 0 && *size != count)
		raise_error(ERROR_BAD_TEXT, "Pad short channels with null.",
		            "invalid series: arrays at one depth have %d and %d elements", *size, count);
	*size = count;
}

static void
read_names(SeriesParser *parser)
{
	while (next_token(parser) != JSON_TOKEN_ARRAY_END)
	{
		if (parser->lex->token_type != JSON_TOKEN_STRING)
			refuse_token(parser, "the name of a channel");

		const char *name = pstrdup(parser->lex->strval->data);

		appendBinaryStringInfoNT(&parser->names, (const char *) &name, sizeof(name));
	}
}

static void
read_places(SeriesParser *parser)
{
	const JsonLexContext *lex = parser->lex;
	Place before = {0};

	while (next_token(parser) != JSON_TOKEN_ARRAY_END)
	{
		if (lex->token_type != JSON_TOKEN_STRING && lex->token_type != JSON_TOKEN_NUMBER)
			refuse_token(parser, "a time or a number");

		char *text = lex->token_type == JSON_TOKEN_STRING
		                 ? pstrdup(lex->strval->data)
		                 : pnstrdup(lex->token_start, lex->token_terminator - lex->token_start);
		Place place;
		const AxisKind kind = place_from_text(text, &place);

		if (parser->kind != AXIS_NONE && kind != parser->kind)
			refuse_token(parser, "all numbers, all times with a zone, or all times without one");
		if (parser->kind != AXIS_NONE && place_compare(kind, before, place) >= 0)
			refuse_token(parser, "each time to be later than the one before");
		appendBinaryStringInfoNT(&parser->places, (const char *) &place, sizeof(place));
		parser->kind = kind;
		before = place;
		pfree(text);
	}
}

/* The buffer for the key at the current token. */
static StringInfo
field_for_key(SeriesParser *parser)
{
	const char *key = parser->lex->strval->data;
	StringInfo field = strcmp(key, "values") == 0     ? &parser->values
	                   : strcmp(key, "time") == 0     ? &parser->places
	                   : strcmp(key, "channels") == 0 ? &parser->names
	                                                  : NULL;

	if (field == NULL || field->data != NULL)
		refuse_token(parser, "each of \"channels\", \"time\" and \"values\" at most once");
	return field;
}

static void
read_object(SeriesParser *parser)
{
	while (next_token(parser) != JSON_TOKEN_OBJECT_END)
	{
		StringInfo field = field_for_key(parser);

		if (next_token(parser) == JSON_TOKEN_NULL)
			continue;
		if (parser->lex->token_type != JSON_TOKEN_ARRAY_START)
			refuse_token(parser, "an array");
		initStringInfo(field);
		if (field == &parser->values)
			read_values(parser, 1);
		else if (field == &parser->places)
			read_places(parser);
		else
			read_names(parser);
	}
	if (parser->values.data == NULL)
		refuse_token(parser, "\"values\"");
}

static Datum
series_from_json(char *json)
{
	SeriesParser parser = {.lex = json_lexer_for(json)};

	if (json[strspn(json, " \t\r\n")] == '{' && strchr(json, '"') == NULL)
		raise_error(ERROR_BAD_TEXT, "Write [1,2,3], or cast an array: '{1,2,3}'::float8[]::mts.",
		            "invalid series: its values go in square brackets, not in braces");
	pfree(DatumGetPointer(DirectFunctionCall1(json_in, CStringGetDatum(json))));
	memset(parser.sizes, -1, sizeof(parser.sizes));
	if (next_token(&parser) == JSON_TOKEN_OBJECT_START)
		read_object(&parser);
	else
	{
		initStringInfo(&parser.values);
		read_values(&parser, 1);
	}

	const int32_t length = parser.sizes[parser.depth - 1];
	const int32_t n_places = parser.places.len / (int) sizeof(Place);
	Series series = {.channels = channels_of_shape(parser.sizes, parser.depth - 1),
	                 .length = length,
	                 .values = parser.values.data,
	                 .stride = length,
	                 .axis = {.kind = parser.kind, .places = (const Place *) parser.places.data}};

	if (parser.places.data != NULL && n_places != length)
		raise_error(ERROR_BAD_TEXT, "Give one time for each step.",
		            "invalid series: it has %d times for %d steps", n_places, length);
	if (parser.names.data != NULL)
		channels_set_names(&series.channels, (const char *const *) parser.names.data,
		                   parser.names.len / (int) sizeof(char *));
	return series_to_datum(&series);
}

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

static char *
series_to_json(Datum datum)
{
	const Series series = series_from_datum(datum);
	const Channels *channels = &series.channels;
	StringInfoData out;

	initStringInfo(&out);
	if (channels->names == NULL && series.axis.kind == AXIS_NONE)
	{
		/* A lone channel needs no array around it. */
		write_values(&out, &series, channels->rank == 1 && channels->count == 1 ? 1 : 0, 0);
		return out.data;
	}
	appendStringInfoChar(&out, '{');
	if (channels->names != NULL)
		write_names(&out, channels);
	if (series.axis.kind != AXIS_NONE)
		write_places(&out, &series.axis, series.length);
	appendStringInfoString(&out, "\"values\":");
	write_values(&out, &series, 0, 0);
	appendStringInfoChar(&out, '}');
	return out.data;
}

PG_FUNCTION_INFO_V1(mts_in);
Datum
mts_in(PG_FUNCTION_ARGS)
{
	return series_from_json(PG_GETARG_CSTRING(0));
}

PG_FUNCTION_INFO_V1(mts_out);
Datum
mts_out(PG_FUNCTION_ARGS)
{
	PG_RETURN_CSTRING(series_to_json(PG_GETARG_DATUM(0)));
}

PG_FUNCTION_INFO_V1(mts_from_jsonb);
Datum
mts_from_jsonb(PG_FUNCTION_ARGS)
{
	return series_from_json(DatumGetCString(DirectFunctionCall1(jsonb_out, PG_GETARG_DATUM(0))));
}

PG_FUNCTION_INFO_V1(mts_to_jsonb);
Datum
mts_to_jsonb(PG_FUNCTION_ARGS)
{
	return DirectFunctionCall1(jsonb_in, CStringGetDatum(series_to_json(PG_GETARG_DATUM(0))));
}
