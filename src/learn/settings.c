/*
 * settings.c
 *	  Named values, and their bytes.
 */
#include "learn/settings.h"

#include <string.h>

#include "base/memory.h"

/* Far above what any method writes; it bounds the time that a forged model can take. */
#define MAX_SETTINGS 1000

static int32_t
position_of(const Settings *settings, const char *name)
{
	int32_t i = 0;

	while (i < settings->count && strcmp(settings->items[i].name, name) != 0)
		i++;
	return i;
}

const SettingValue *
settings_find(const Settings *settings, const char *name)
{
	const int32_t i = position_of(settings, name);

	return i < settings->count ? &settings->items[i].value : NULL;
}

/* The items are copied first, so a copy of a Settings can be changed without the original. */
void
settings_put(Settings *settings, const char *name, SettingValue value)
{
	const int32_t i = position_of(settings, name);
	Setting *items = NEW_ARRAY(settings->count + 1, Setting);

	if (settings->count > 0)
		memcpy(items, settings->items, settings->count * sizeof(Setting));
	items[i] = (Setting){name, value};
	settings->items = items;
	settings->count += i == settings->count;
}

void
settings_put_number(Settings *settings, const char *name, double number)
{
	settings_put(settings, name, (SettingValue) NUMBER_VALUE(number));
}

void
write_setting(Writer *out, const char *name, SettingValue value)
{
	write_text(out, name);
	write_int(out, value.kind);
	if (value.kind == VALUE_BOOLEAN || value.kind == VALUE_NUMBER)
		write_double(out, value.number);
	else if (value.kind == VALUE_TEXT)
		write_text(out, value.text);
	else if (value.kind == VALUE_LIST)
	{
		write_int(out, value.count);
		write_doubles(out, value.list, value.count);
	}
	else if (value.kind == VALUE_OBJECT)
	{
		Writer members = writer_start();

		write_settings(&members, &value.members);
		write_section(out, &members);
	}
}

void
write_setting_number(Writer *out, const char *name, double number)
{
	write_setting(out, name, (SettingValue) NUMBER_VALUE(number));
}

void
write_settings(Writer *out, const Settings *settings)
{
	for (int32_t i = 0; i < settings->count; i++)
		write_setting(out, settings->items[i].name, settings->items[i].value);
}

/* An object holds no further object, so that a forged model cannot exhaust the stack. */
static Settings
read_members(Reader *in, ValueKind last_kind)
{
	Settings settings = {0};

	for (int32_t n_read = 0; in->at < in->size; n_read++)
	{
		const char *name = read_text(in);
		SettingValue value = {.kind = read_int(in, VALUE_AUTO, last_kind)};

		if (n_read == MAX_SETTINGS)
			reader_fail(in, "it has too many settings");
		if (value.kind == VALUE_BOOLEAN || value.kind == VALUE_NUMBER)
			value.number = read_double(in);
		else if (value.kind == VALUE_TEXT)
			value.text = read_text(in);
		else if (value.kind == VALUE_LIST)
		{
			value.count = read_int(in, 0, INT32_MAX);
			value.list = read_doubles(in, value.count);
		}
		else if (value.kind == VALUE_OBJECT)
		{
			Reader members = read_section(in);

			value.members = read_members(&members, VALUE_LIST);
		}
		settings_put(&settings, name, value);
	}
	return settings;
}

Settings
read_settings(Reader *in)
{
	return read_members(in, VALUE_OBJECT);
}
