/*
 * json_tokens.c
 *	  The tokens of JSON text or of a jsonb value.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "base/error.h"
#include "pg/common/compat.h"
#include "pg/common/json_tokens.h"
#include "pg/common/scalars.h"
#include "base/decimal.h"

JsonTokens
json_tokens_of_text(char *json)
{
	return (JsonTokens){.type = JSON_TOKEN_ARRAY_START, .lex = json_lexer_for(json)};
}

JsonTokens
json_tokens_of_jsonb(Jsonb *json)
{
	JsonTokens tokens = {.iterator = JsonbIteratorInit(&json->root)};

	/* A lone scalar is stored as an array of one. */
	if (JB_ROOT_IS_SCALAR(json))
		JsonbIteratorNext(&tokens.iterator, &tokens.value, false);
	return tokens;
}

static JsonTokenType
lex_token(JsonLexContext *lex)
{
	const JsonParseErrorType result = json_lex(lex);

	/* Python writes a missing value as NaN, although JSON has no such word. */
	if (result == JSON_INVALID_TOKEN && lex->token_terminator - lex->token_start == 3 &&
	    strncmp(lex->token_start, "NaN", 3) == 0)
		lex->token_type = JSON_TOKEN_NULL;
	else if (result != JSON_SUCCESS)
		raise_error(ERROR_BAD_TEXT,
		            "Write it as JSON, with null for a missing value and a digit before a point.",
		            "invalid series: %s", json_errdetail(result, lex));
	return lex->token_type;
}

static bool
is_closing(JsonTokenType type)
{
	return type == JSON_TOKEN_ARRAY_END || type == JSON_TOKEN_OBJECT_END || type == JSON_TOKEN_END;
}

static JsonTokenType
next_in_text(const JsonTokens *tokens, JsonTokenType separator)
{
	const JsonTokenType type = lex_token(tokens->lex);

	if (tokens->type == JSON_TOKEN_ARRAY_START || tokens->type == JSON_TOKEN_OBJECT_START ||
	    is_closing(type))
		return type;
	if (type != separator || is_closing(lex_token(tokens->lex)))
		return JSON_TOKEN_INVALID;
	return tokens->lex->token_type;
}

static JsonTokenType
next_in_jsonb(JsonTokens *tokens)
{
	const JsonbValue *value = &tokens->value;

	switch (JsonbIteratorNext(&tokens->iterator, &tokens->value, false))
	{
		case WJB_DONE:
			return JSON_TOKEN_END;
		case WJB_BEGIN_ARRAY:
			return JSON_TOKEN_ARRAY_START;
		case WJB_END_ARRAY:
			return JSON_TOKEN_ARRAY_END;
		case WJB_BEGIN_OBJECT:
			return JSON_TOKEN_OBJECT_START;
		case WJB_END_OBJECT:
			return JSON_TOKEN_OBJECT_END;
		default:
			return value->type == jbvNumeric  ? JSON_TOKEN_NUMBER
			       : value->type == jbvString ? JSON_TOKEN_STRING
			       : value->type == jbvNull   ? JSON_TOKEN_NULL
			       : value->val.boolean       ? JSON_TOKEN_TRUE
			                                  : JSON_TOKEN_FALSE;
	}
}

JsonTokenType
json_next(JsonTokens *tokens, JsonTokenType separator)
{
	CHECK_FOR_INTERRUPTS();
	tokens->type = tokens->lex != NULL ? next_in_text(tokens, separator) : next_in_jsonb(tokens);
	return tokens->type;
}

double
json_number(const JsonTokens *tokens)
{
	double number;

	if (tokens->lex != NULL)
		scan_double(tokens->lex->token_start, &number);
	else if (!short_numeric_to_double(NumericGetDatum(tokens->value.val.numeric), &number))
	{
		char *text = json_token_text(tokens);

		scan_double(text, &number);
		pfree(text);
	}
	return number;
}

char *
json_token_text(const JsonTokens *tokens)
{
	static const char *const spellings[] = {
	    [JSON_TOKEN_ARRAY_START] = "[",  [JSON_TOKEN_ARRAY_END] = "]",
	    [JSON_TOKEN_OBJECT_START] = "{", [JSON_TOKEN_OBJECT_END] = "}",
	    [JSON_TOKEN_TRUE] = "true",      [JSON_TOKEN_FALSE] = "false",
	    [JSON_TOKEN_NULL] = "null",      [JSON_TOKEN_END] = "",
	};
	const JsonLexContext *lex = tokens->lex;
	const JsonbValue *value = &tokens->value;

	if (lex != NULL && lex->token_type == JSON_TOKEN_STRING)
		return pstrdup(lex->strval->data);
	if (lex != NULL && lex->token_type != JSON_TOKEN_END)
		return pnstrdup(lex->token_start, lex->token_terminator - lex->token_start);
	if (lex == NULL && tokens->type == JSON_TOKEN_STRING)
		return pnstrdup(value->val.string.val, value->val.string.len);
	if (lex == NULL && tokens->type == JSON_TOKEN_NUMBER)
		return DatumGetCString(
		    DirectFunctionCall1(numeric_out, NumericGetDatum(value->val.numeric)));
	return pstrdup(spellings[lex != NULL ? JSON_TOKEN_END : tokens->type]);
}
