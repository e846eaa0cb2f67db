/*
 * json_builder.h
 *	  Builds a jsonb result.  key names a member of an object, and is NULL for an element of an
 *	  array.
 */
#ifndef MTS_JSON_BUILDER_H
#define MTS_JSON_BUILDER_H

#include "utils/jsonb.h"

#include "learn/settings.h"

/* It starts as zeros. */
typedef struct JsonBuilder
{
	JsonbParseState *state;
	JsonbValue *result;
} JsonBuilder;

extern void json_open_object(JsonBuilder *json, const char *key);
extern void json_close_object(JsonBuilder *json);
extern void json_open_array(JsonBuilder *json, const char *key);
extern void json_close_array(JsonBuilder *json);

/* A NULL text, and a number that is not finite, become null. */
extern void json_add_text(JsonBuilder *json, const char *key, const char *text);
extern void json_add_number(JsonBuilder *json, const char *key, double number);
extern void json_add_texts(JsonBuilder *json, const char *key, const char *const *texts,
                           int32 count);
extern void json_add_setting(JsonBuilder *json, const char *key, const SettingValue *value);
extern void json_add_settings(JsonBuilder *json, const char *key, const Settings *settings);

extern Jsonb *json_result(const JsonBuilder *json);
extern Jsonb *json_from_settings(const Settings *settings);

#endif
