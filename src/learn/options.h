/*
 * options.h
 *	  The options that a method accepts, and their values in one fit.
 */
#ifndef MTS_OPTIONS_H
#define MTS_OPTIONS_H

#include "learn/settings.h"

typedef enum OptionType
{
	OPTION_BOOLEAN,
	OPTION_INTEGER,
	OPTION_REAL,
	OPTION_CHOICE,
	OPTION_INTEGERS, /* a list; one bare integer is a list of one */
	OPTION_WEIGHTS   /* one of the choices, or an object whose members are numbers */
} OptionType;

/* An option whose default is AUTO_VALUE accepts "auto".  A table ends with a nameless entry. */
typedef struct OptionSpec
{
	const char *name;
	OptionType type;
	SettingValue default_value;
	const char *description;
	double min; /* of a number, or of each in a list */
	double max;
	const char *const *choices; /* ends with NULL */
} OptionSpec;

/* Checks a user's value against its option, and returns it in the option's own form. */
extern SettingValue option_checked(const OptionSpec *spec, SettingValue value);

extern const char *option_type_name(const OptionSpec *spec);
extern const char *option_accepted_values(const OptionSpec *spec);

/* These read the resolved options of a fit, in which every option of its method has a value. */
extern bool option_is_auto(const Settings *options, const char *name);
extern bool option_bool(const Settings *options, const char *name);
extern int32_t option_int(const Settings *options, const char *name);
extern double option_real(const Settings *options, const char *name);
extern double option_real_or(const Settings *options, const char *name, double if_auto);
extern bool option_equals(const Settings *options, const char *name, const char *choice);
extern const SettingValue *option_value(const Settings *options, const char *name);

#endif
