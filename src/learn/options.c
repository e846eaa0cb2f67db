/*
 * options.c
 *	  Checks options against their specifications, and reads them.
 */
#include "learn/options.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

#define MAX_LIST_LENGTH 64

const char *
option_type_name(const OptionSpec *spec)
{
	static const char *const names[] = {
	    [OPTION_BOOLEAN] = "boolean",    [OPTION_INTEGER] = "integer",
	    [OPTION_REAL] = "number",        [OPTION_CHOICE] = "text",
	    [OPTION_INTEGERS] = "integer[]", [OPTION_WEIGHTS] = "text or object",
	};

	return names[spec->type];
}

const char *
option_accepted_values(const OptionSpec *spec)
{
	const char *accepted = NULL;

	if (spec->type == OPTION_BOOLEAN)
		accepted = "true or false";
	else if (spec->choices != NULL)
		for (const char *const *choice = spec->choices; *choice != NULL; choice++)
			accepted = join_text(accepted, choice[1] == NULL ? " or " : ", ",
			                     format_text("\"%s\"", *choice));
	else
		accepted = format_text("%s from %.10g to %.10g",
		                       spec->type == OPTION_REAL ? "a number"
		                       : spec->type == OPTION_INTEGER
		                           ? "an integer"
		                           : format_text("a list of up to %d integers", MAX_LIST_LENGTH),
		                       spec->min, spec->max);
	if (spec->type == OPTION_WEIGHTS)
		accepted = format_text("%s, an object that gives labels weights from %g to %g", accepted,
		                       spec->min, spec->max);
	return spec->default_value.kind == VALUE_AUTO ? format_text("%s, or \"auto\"", accepted)
	                                              : accepted;
}

static const char *
value_text(SettingValue value)
{
	const char *items = NULL;

	switch (value.kind)
	{
		case VALUE_AUTO:
			return "\"auto\"";
		case VALUE_BOOLEAN:
			return value.number != 0 ? "true" : "false";
		case VALUE_NUMBER:
			return format_text("%.15g", value.number);
		case VALUE_TEXT:
			return format_text("\"%s\"", value.text);
		case VALUE_OBJECT:
			return "that object";
		case VALUE_LIST:
			break;
	}
	if (value.count == 0 || value.count > MAX_LIST_LENGTH)
		return format_text("a list of %d", value.count);
	for (int32_t i = 0; i < value.count; i++)
		items = join_text(items, ", ", format_text("%.15g", value.list[i]));
	return format_text("[%s]", items);
}

static bool
number_suits(const OptionSpec *spec, double number)
{
	return number >= spec->min && number <= spec->max &&
	       (spec->type == OPTION_REAL || spec->type == OPTION_WEIGHTS || number == floor(number));
}

static bool
list_suits(const OptionSpec *spec, SettingValue value)
{
	for (int32_t i = 0; i < value.count; i++)
		if (!number_suits(spec, value.list[i]))
			return false;
	return value.count > 0 && value.count <= MAX_LIST_LENGTH;
}

static bool
members_suit(const OptionSpec *spec, const Settings *members)
{
	for (int32_t i = 0; i < members->count; i++)
	{
		const SettingValue *value = &members->items[i].value;

		if (value->kind != VALUE_NUMBER || !number_suits(spec, value->number))
			return false;
	}
	return true;
}

SettingValue
option_checked(const OptionSpec *spec, SettingValue value)
{
	const bool is_text = value.kind == VALUE_TEXT;

	if (spec->default_value.kind == VALUE_AUTO &&
	    (value.kind == VALUE_AUTO || (is_text && strcasecmp(value.text, "auto") == 0)))
		return spec->default_value;

	switch (spec->type)
	{
		case OPTION_BOOLEAN:
			if (value.kind == VALUE_BOOLEAN)
				return value;
			break;
		case OPTION_INTEGER:
		case OPTION_REAL:
			if (value.kind == VALUE_NUMBER && number_suits(spec, value.number))
				return value;
			break;
		case OPTION_WEIGHTS:
		case OPTION_CHOICE:
			if (spec->type == OPTION_WEIGHTS && value.kind == VALUE_OBJECT &&
			    members_suit(spec, &value.members))
				return value;
			for (const char *const *choice = spec->choices; is_text && *choice != NULL; choice++)
				if (strcasecmp(*choice, value.text) == 0)
					return (SettingValue) TEXT_VALUE(*choice);
			break;
		case OPTION_INTEGERS:
			if (value.kind == VALUE_NUMBER && number_suits(spec, value.number))
				return (SettingValue) LIST_VALUE(mem_copy(&value.number, 1, sizeof(double)), 1);
			if (value.kind == VALUE_LIST && list_suits(spec, value))
				return value;
			break;
	}
	raise_error(ERROR_PARAMETER, format_text("It takes %s.", option_accepted_values(spec)),
	            "option \"%s\" cannot be %s", spec->name, value_text(value));
}

const SettingValue *
option_value(const Settings *options, const char *name)
{
	const SettingValue *value = settings_find(options, name);

	if (value == NULL)
		raise_error(ERROR_UNSUPPORTED, "mts_options() lists the options.",
		            "this method has no option \"%s\"", name);
	return value;
}

bool
option_is_auto(const Settings *options, const char *name)
{
	return option_value(options, name)->kind == VALUE_AUTO;
}

bool
option_bool(const Settings *options, const char *name)
{
	return option_value(options, name)->number != 0;
}

int32_t
option_int(const Settings *options, const char *name)
{
	return (int32_t) option_value(options, name)->number;
}

double
option_real(const Settings *options, const char *name)
{
	return option_value(options, name)->number;
}

double
option_real_or(const Settings *options, const char *name, double if_auto)
{
	return option_is_auto(options, name) ? if_auto : option_real(options, name);
}

bool
option_equals(const Settings *options, const char *name, const char *choice)
{
	const SettingValue *value = option_value(options, name);

	return value->kind == VALUE_TEXT && strcmp(value->text, choice) == 0;
}
