/*
 * json_tokens.h
 *	  The tokens of JSON text or of a jsonb value, without commas and colons.
 *
 * The server's own parser and its conversions between text and jsonb cannot be cancelled, and a
 * series may have millions of values.  So only its lexer and its iterator are used.
 */
#ifndef MTS_JSON_TOKENS_H
#define MTS_JSON_TOKENS_H

#include "common/jsonapi.h"
#include "utils/jsonb.h"

typedef struct JsonTokens
{
	JsonTokenType type;  /* of the current token */
	JsonLexContext *lex; /* NULL for jsonb */
	JsonbIterator *iterator;
	JsonbValue value;
} JsonTokens;

/* Both stand before the first token. */
extern JsonTokens json_tokens_of_text(char *json);
extern JsonTokens json_tokens_of_jsonb(Jsonb *json);

/*
 * Moves on, past the separator if one is due: JSON_TOKEN_COLON after a key, else JSON_TOKEN_COMMA.
 * Gives JSON_TOKEN_INVALID if that is lacking.  The caller checks the brackets.
 */
extern JsonTokenType json_next(JsonTokens *tokens, JsonTokenType separator);

/* The current number, which is infinite if it is too large. */
extern double json_number(const JsonTokens *tokens);

/* The current string without its escapes, or any other token as it is written. */
extern char *json_token_text(const JsonTokens *tokens);

#endif
