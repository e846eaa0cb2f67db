/*
 * options.c
 *	  Reads a method's name and options, and lists them for mts_options.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "base/text.h"
#include "model/table.h"
#include "pg/common/call.h"
#include "pg/common/compat.h"
#include "pg/common/json_builder.h"
#include "pg/common/suggest.h"
#include "pg/model/options.h"

static const char *
suggestion(const char *name, const List *names)
{
	const char *nearest = nearest_word(name, names);

	return format_text("%s \"%s\".",
	                   words_are_alike(name, nearest) ? "Perhaps you meant" : "The nearest name is",
	                   nearest);
}

const Method *
method_from_name(const char *name)
{
	List *names = NIL;
	const char *all = NULL;

	for (const Method *const *method = all_methods; *method != NULL; method++)
	{
		if (pg_strcasecmp((*method)->name, name) == 0)
			return *method;
		names = lappend(names, unconstify(char *, (*method)->name));
		all = join_text(all, ", ", (*method)->name);
	}
	raise_error(ERROR_PARAMETER,
	            format_text("%s The methods are %s.", suggestion(name, names), all),
	            "unknown method \"%s\"", name);
}

static const OptionSpec *
find_option(const Method *method, const Method *requested, const char *name)
{
	const OptionSpec *const lists[] = {method_options(method),
	                                   requested != NULL ? method_options(requested) : NULL};
	List *names = NIL;

	for (size_t i = 0; i < lengthof(lists); i++)
		for (const OptionSpec *spec = lists[i]; spec != NULL && spec->name != NULL; spec++)
		{
			if (strcmp(spec->name, name) == 0)
				return spec;
			names = lappend(names, unconstify(char *, spec->name));
		}
	raise_error(
	    ERROR_PARAMETER,
	    format_text("%s mts_options('%s') lists them all.", suggestion(name, names), method->name),
	    "method \"%s\" has no option \"%s\"", method->name, name);
}

static double
number_from_json(const JsonbValue *value)
{
	return DatumGetFloat8(
	    DirectFunctionCall1(numeric_float8_no_overflow, NumericGetDatum(value->val.numeric)));
}

static bool
list_from_json(JsonbContainer *container, SettingValue *result)
{
	const int32 count = (int32) JsonContainerSize(container);

	if (!JsonContainerIsArray(container))
		return false;

	double *list = palloc(count * sizeof(double));

	for (int32 i = 0; i < count; i++)
	{
		const JsonbValue *item = getIthJsonbValueFromContainer(container, i);

		if (item->type != jbvNumeric)
			return false;
		list[i] = number_from_json(item);
	}
	*result = (SettingValue) LIST_VALUE(list, count);
	return true;
}

/* Takes only an object of numbers, and of no more than there can be labels. */
static bool
object_from_json(JsonbContainer *container, SettingValue *result)
{
	if (!JsonContainerIsObject(container) || JsonContainerSize(container) > MAX_LABELS)
		return false;

	JsonbIterator *iterator = JsonbIteratorInit(container);
	JsonbValue key;
	JsonbValue item;

	*result = (SettingValue){VALUE_OBJECT};
	JsonbIteratorNext(&iterator, &key, true);
	while (JsonbIteratorNext(&iterator, &key, true) == WJB_KEY)
	{
		JsonbIteratorNext(&iterator, &item, true);
		if (item.type != jbvNumeric)
			return false;
		settings_put_number(&result->members, pnstrdup(key.val.string.val, key.val.string.len),
		                    number_from_json(&item));
	}
	return true;
}

static SettingValue
value_from_json(const OptionSpec *spec, const JsonbValue *value)
{
	SettingValue nested;

	if (value->type == jbvBool)
		return (SettingValue) BOOLEAN_VALUE(value->val.boolean);
	if (value->type == jbvNumeric)
		return (SettingValue) NUMBER_VALUE(number_from_json(value));
	if (value->type == jbvString)
		return (SettingValue) TEXT_VALUE(pnstrdup(value->val.string.val, value->val.string.len));
	if (list_from_json(value->val.binary.data, &nested) ||
	    (spec->type == OPTION_WEIGHTS && object_from_json(value->val.binary.data, &nested)))
		return nested;
	raise_error(ERROR_PARAMETER, format_text("It takes %s.", option_accepted_values(spec)),
	            "option \"%s\" cannot be %s", spec->name,
	            JsonbToCString(NULL, value->val.binary.data, 0));
}

/* A null leaves its option at the default, as jsonb_build_object() makes easy to write. */
Settings
options_from_jsonb(const Method *method, const Method *requested, Jsonb *options)
{
	Settings given = {0};

	if (options == NULL)
		return given;
	if (!JB_ROOT_IS_OBJECT(options))
		raise_error(ERROR_PARAMETER, "Write them like '{\"seed\": 1}'.",
		            "options must be a JSON object, not %s",
		            JsonbToCString(NULL, &options->root, 0));

	JsonbIterator *iterator = JsonbIteratorInit(&options->root);
	JsonbIteratorToken token;
	JsonbValue item;

	while ((token = JsonbIteratorNext(&iterator, &item, true)) != WJB_DONE)
	{
		if (token != WJB_KEY)
			continue;

		const OptionSpec *spec =
		    find_option(method, requested, pnstrdup(item.val.string.val, item.val.string.len));

		JsonbIteratorNext(&iterator, &item, true);
		if (item.type != jbvNull)
			settings_put(&given, spec->name, option_checked(spec, value_from_json(spec, &item)));
	}
	return given;
}

static void
list_options(const Method *method, FunctionCallInfo fcinfo)
{
	for (const OptionSpec *spec = method_options(method); spec->name != NULL; spec++)
	{
		JsonBuilder json = {0};

		json_add_setting(&json, NULL, &spec->default_value);

		Datum values[] = {
		    CStringGetTextDatum(method->name),
		    CStringGetTextDatum(spec->name),
		    CStringGetTextDatum(option_type_name(spec)),
		    JsonbPGetDatum(json_result(&json)),
		    CStringGetTextDatum(
		        format_text("%s It takes %s.", spec->description, option_accepted_values(spec))),
		};
		bool nulls[lengthof(values)] = {0};

		put_result_row(fcinfo, values, nulls);
	}
}

PG_FUNCTION_INFO_V1(mts_options);
Datum
mts_options(PG_FUNCTION_ARGS)
{
	start_result_rows(fcinfo);
	if (!PG_ARGISNULL(0))
		list_options(method_from_name(text_to_cstring(PG_GETARG_TEXT_PP(0))), fcinfo);
	else
		for (const Method *const *method = all_methods; *method != NULL; method++)
			list_options(*method, fcinfo);
	return (Datum) 0;
}
