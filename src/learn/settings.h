/*
 * settings.h
 *	  Named values: the options of a fit, the facts that it reports, and scores.
 */
#ifndef MTS_SETTINGS_H
#define MTS_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/bytes.h"

/* Stored by number, so never reordered. */
typedef enum ValueKind
{
	VALUE_AUTO, /* to be chosen from the training rows */
	VALUE_BOOLEAN,
	VALUE_NUMBER,
	VALUE_TEXT,
	VALUE_LIST,
	VALUE_OBJECT
} ValueKind;

typedef struct Settings
{
	int32_t count;
	struct Setting *items;
} Settings;

typedef struct SettingValue
{
	ValueKind kind;
	double number; /* also a boolean */
	const char *text;
	int32_t count;
	const double *list;
	Settings members;
} SettingValue;

/* Initializers; in an expression, write (SettingValue) NUMBER_VALUE(x). */
/* clang-format off */
#define AUTO_VALUE {.kind = VALUE_AUTO}
#define BOOLEAN_VALUE(x) {.kind = VALUE_BOOLEAN, .number = (x)}
#define NUMBER_VALUE(x) {.kind = VALUE_NUMBER, .number = (x)}
#define TEXT_VALUE(x) {.kind = VALUE_TEXT, .text = (x)}
#define LIST_VALUE(items, n) {.kind = VALUE_LIST, .list = (items), .count = (n)}
#define OBJECT_VALUE(x) {.kind = VALUE_OBJECT, .members = (x)}
/* clang-format on */

/* A constant array of these ends with one that has no name. */
typedef struct Setting
{
	const char *name;
	SettingValue value;
} Setting;

/* The value of that name, or NULL. */
extern const SettingValue *settings_find(const Settings *settings, const char *name);

/* Adds or replaces a value.  Neither its text nor its list is copied. */
extern void settings_put(Settings *settings, const char *name, SettingValue value);

extern void settings_put_number(Settings *settings, const char *name, double number);

extern void write_setting(Writer *out, const char *name, SettingValue value);
extern void write_setting_number(Writer *out, const char *name, double number);
extern void write_settings(Writer *out, const Settings *settings);

/* Reads settings up to the end of in; of two with one name, the later stands. */
extern Settings read_settings(Reader *in);

#endif
