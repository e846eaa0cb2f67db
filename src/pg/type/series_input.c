/*
 * series_input.c
 *	  Reads a series from JSON, from an array's text, from packed text or from jsonb.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/fmgroids.h"

#include "base/error.h"
#include "pg/common/json_tokens.h"
#include "pg/common/scalars.h"
#include "pg/common/soft_errors.h"
#include "pg/type/series_datum.h"
#include "series/text/packed_text.h"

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
	JsonTokens tokens;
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
	const char *found = json_token_text(&parser->tokens);
	const char *quote = parser->tokens.type == JSON_TOKEN_STRING ? "\"" : "";

	if (*found == '\0' && *quote == '\0')
		found = "the end";
	raise_error(ERROR_BAD_TEXT, FORM_HINT, "invalid series: expected %s, but found %s%.*s%s",
	            expected, quote, pg_mbcliplen(found, (int) strlen(found), QUOTED_SIZE), found,
	            quote);
}

static JsonTokenType
next_token(SeriesParser *parser)
{
	if (json_next(&parser->tokens, JSON_TOKEN_COMMA) == JSON_TOKEN_INVALID)
		refuse_token(parser, "one comma between each two items");
	return parser->tokens.type;
}

static void
read_value(SeriesParser *parser)
{
	double value = NAN;

	if (parser->tokens.type == JSON_TOKEN_NUMBER)
		value = json_number(&parser->tokens);
	else if (parser->tokens.type != JSON_TOKEN_NULL)
		refuse_token(parser, "a number or null");
	if (isinf(value))
		refuse_infinity();
	if (parser->values.len / sizeof(value) == MAX_SERIES_VALUES)
		check_series_size(1, MAX_SERIES_VALUES + 1);
	appendBinaryStringInfoNT(&parser->values, (const char *) &value, sizeof(value));
}

/* Reads the array that starts at the current token, and is nested depth deep, from 1. */
static void
read_values(SeriesParser *parser, int depth)
{
	int32_t *size = &parser->sizes[depth - 1];
	int32_t count = 0;

	if (parser->tokens.type != JSON_TOKEN_ARRAY_START)
		refuse_token(parser, "an array");
	if (next_token(parser) != JSON_TOKEN_ARRAY_START && parser->depth == 0)
		parser->depth = depth;
	if (parser->depth == 0 && depth == MAX_DEPTH)
		raise_error(ERROR_LIMIT, "Merge some of the dimensions.",
		            "the arrays of a series may be nested at most %d deep", MAX_DEPTH);
	for (; parser->tokens.type != JSON_TOKEN_ARRAY_END; next_token(parser), count++)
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
		if (parser->tokens.type != JSON_TOKEN_STRING)
			refuse_token(parser, "the name of a channel");

		const char *name = json_token_text(&parser->tokens);

		appendBinaryStringInfoNT(&parser->names, (const char *) &name, sizeof(name));
	}
}

static void
read_places(SeriesParser *parser)
{
	Place before = {0};

	while (next_token(parser) != JSON_TOKEN_ARRAY_END)
	{
		if (parser->tokens.type != JSON_TOKEN_STRING && parser->tokens.type != JSON_TOKEN_NUMBER)
			refuse_token(parser, "a time or a number");

		char *text = json_token_text(&parser->tokens);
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
	const char *key =
	    parser->tokens.type == JSON_TOKEN_STRING ? json_token_text(&parser->tokens) : "";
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

		if (json_next(&parser->tokens, JSON_TOKEN_COLON) == JSON_TOKEN_NULL)
			continue;
		if (parser->tokens.type != JSON_TOKEN_ARRAY_START)
			refuse_token(parser, parser->tokens.type == JSON_TOKEN_INVALID ? "a colon and a value"
			                                                               : "an array");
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
series_from_tokens(JsonTokens tokens)
{
	SeriesParser parser = {tokens};

	memset(parser.sizes, -1, sizeof(parser.sizes));
	if (next_token(&parser) == JSON_TOKEN_OBJECT_START)
		read_object(&parser);
	else
	{
		initStringInfo(&parser.values);
		read_values(&parser, 1);
	}
	if (json_next(&parser.tokens, JSON_TOKEN_COMMA) != JSON_TOKEN_END)
		raise_error(ERROR_BAD_TEXT, FORM_HINT,
		            "invalid series: something follows its last bracket");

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

static Datum
parse_series(char *json)
{
	if (strncmp(json, PACKED_TEXT_PREFIX, strlen(PACKED_TEXT_PREFIX)) == 0)
	{
		Series series = packed_text_read(json + strlen(PACKED_TEXT_PREFIX));

		convert_names(&series.channels, pg_any_to_server, PACKED_TEXT_ENCODING);
		return series_to_datum(&series);
	}

	/* Drivers write a list as an array, whose braces hold no key as those of JSON do. */
	if (json[strspn(json, " \t\r\n")] == '{' && strchr(json, '"') == NULL)
		return series_datum_of_array(
		    DatumGetArrayTypeP(OidInputFunctionCall(F_ARRAY_IN, json, FLOAT8OID, -1)));
	return series_from_tokens(json_tokens_of_text(json));
}

PG_FUNCTION_INFO_V1(mts_in);
Datum
mts_in(PG_FUNCTION_ARGS)
{
	return parse_with_soft_errors(fcinfo, parse_series);
}

PG_FUNCTION_INFO_V1(mts_from_jsonb);
Datum
mts_from_jsonb(PG_FUNCTION_ARGS)
{
	return series_from_tokens(json_tokens_of_jsonb(PG_GETARG_JSONB_P(0)));
}
