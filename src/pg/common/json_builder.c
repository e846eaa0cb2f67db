/*
 * json_builder.c
 *	  Builds a jsonb result.
 */
#include "postgres.h"

#include <math.h>

#include "utils/fmgrprotos.h"
#include "utils/numeric.h"

#include "base/parallel.h"
#include "pg/common/json_builder.h"

static JsonbValue
string_value(const char *text)
{
	return (JsonbValue){.type = jbvString,
	                    .val.string = {(int) strlen(text), unconstify(char *, text)}};
}

static void
add_key(JsonBuilder *json, const char *key)
{
	if (key == NULL)
		return;

	JsonbValue value = string_value(key);

	pushJsonbValue(&json->state, WJB_KEY, &value);
}

/* A scalar outside any container is the whole result. */
static void
add_scalar(JsonBuilder *json, const char *key, JsonbValue value)
{
	add_key(json, key);
	if (json->state != NULL)
		pushJsonbValue(&json->state, key != NULL ? WJB_VALUE : WJB_ELEM, &value);
	else
		json->result = memcpy(palloc(sizeof(value)), &value, sizeof(value));
}

void
json_open_object(JsonBuilder *json, const char *key)
{
	add_key(json, key);
	pushJsonbValue(&json->state, WJB_BEGIN_OBJECT, NULL);
}

void
json_close_object(JsonBuilder *json)
{
	json->result = pushJsonbValue(&json->state, WJB_END_OBJECT, NULL);
}

void
json_open_array(JsonBuilder *json, const char *key)
{
	add_key(json, key);
	pushJsonbValue(&json->state, WJB_BEGIN_ARRAY, NULL);
}

void
json_close_array(JsonBuilder *json)
{
	json->result = pushJsonbValue(&json->state, WJB_END_ARRAY, NULL);
}

void
json_add_text(JsonBuilder *json, const char *key, const char *text)
{
	add_scalar(json, key, text == NULL ? (JsonbValue){.type = jbvNull} : string_value(text));
}

void
json_add_number(JsonBuilder *json, const char *key, double number)
{
	JsonbValue value = {.type = isfinite(number) ? jbvNumeric : jbvNull};

	if (isfinite(number))
		value.val.numeric =
		    DatumGetNumeric(DirectFunctionCall1(float8_numeric, Float8GetDatum(number)));
	add_scalar(json, key, value);
}

void
json_add_texts(JsonBuilder *json, const char *key, const char *const *texts, int32 count)
{
	if (texts == NULL)
	{
		json_add_text(json, key, NULL);
		return;
	}
	json_open_array(json, key);
	for (int32 i = 0; i < count; i++)
		json_add_text(json, NULL, texts[i]);
	json_close_array(json);
}

void
json_add_setting(JsonBuilder *json, const char *key, const SettingValue *value)
{
	switch (value->kind)
	{
		case VALUE_AUTO:
			json_add_text(json, key, "auto");
			break;
		case VALUE_BOOLEAN:
			add_scalar(json, key, (JsonbValue){.type = jbvBool, .val.boolean = value->number != 0});
			break;
		case VALUE_NUMBER:
			json_add_number(json, key, value->number);
			break;
		case VALUE_TEXT:
			json_add_text(json, key, value->text);
			break;
		case VALUE_LIST:
			json_open_array(json, key);
			for (int32 i = 0; i < value->count; i++)
				json_add_number(json, NULL, value->list[i]);
			json_close_array(json);
			break;
		case VALUE_OBJECT:
			json_add_settings(json, key, &value->members);
			break;
	}
}

void
json_add_settings(JsonBuilder *json, const char *key, const Settings *settings)
{
	check_cancel();
	json_open_object(json, key);
	for (int32 i = 0; i < settings->count; i++)
		json_add_setting(json, settings->items[i].name, &settings->items[i].value);
	json_close_object(json);
}

Jsonb *
json_from_settings(const Settings *settings)
{
	JsonBuilder json = {0};

	json_add_settings(&json, NULL, settings);
	return json_result(&json);
}

Jsonb *
json_result(const JsonBuilder *json)
{
	return JsonbValueToJsonb(json->result);
}
