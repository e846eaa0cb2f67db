/*
 * channel_choice.c
 *	  Reads the argument that chooses channels.
 */
#include "postgres.h"

#include <ctype.h>

#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "base/dictionary.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"
#include "pg/common/call.h"
#include "pg/common/scalars.h"
#include "pg/type/channel_choice.h"

/* The most names that a hint lists. */
#define HINTED_NAMES 12

static _Noreturn void
refuse_channel(const Channels *channels, const char *wanted)
{
	const char *list = NULL;

	for (int32_t c = 0; channels->names != NULL && c < Min(channels->count, HINTED_NAMES); c++)
		list = join_text(list, ", ", channels->names[c]);
	raise_error(ERROR_PARAMETER,
	            list == NULL ? format_text("Its channels have no names, and count from 1 to %d.",
	                                       channels->count)
	                         : format_text("Its channels are %s%s.", list,
	                                       channels->count > HINTED_NAMES ? " and more" : ""),
	            "the series has no channel %s", wanted);
}

static ChannelChoice
choice_of(int32_t *positions, int32_t count)
{
	if (count == 0)
		raise_error(ERROR_PARAMETER, "Select at least one.", "no channels were selected");
	return (ChannelChoice){count, positions};
}

static ChannelChoice
choose_positions(const Channels *channels, const Datum *positions, int count)
{
	int32_t *chosen = NEW_ARRAY(count, int32_t);

	for (int c = 0; c < count; c++)
	{
		const int64 position = DatumGetInt64(positions[c]);

		if (position < 1 || position > channels->count)
			refuse_channel(channels, format_text("%lld", (long long) position));
		chosen[c] = (int32_t) position - 1;
	}
	return choice_of(chosen, count);
}

/*
 * Text may hold a position, as in the literal '{1,3}'.  Not so where channels are named by numbers:
 * sensor 2 being absent must not select the second sensor.
 */
ChannelChoice
channel_choice_of_names(const Channels *channels, const char *const *names, int count)
{
	int32_t *chosen = NEW_ARRAY(count, int32_t);
	Dictionary table = {0};
	bool named_by_numbers = false;

	for (int32_t c = 0; channels->names != NULL && c < channels->count; c++)
	{
		check_cancel_at(c);
		dictionary_append(&table, channels->names[c]);
		named_by_numbers |= isdigit((unsigned char) channels->names[c][0]) != 0;
	}
	for (int c = 0; c < count; c++)
	{
		check_cancel_at(c);
		chosen[c] = dictionary_find(&table, names[c]);
		if (chosen[c] >= 0)
			continue;

		char *end;
		const long position = strtol(names[c], &end, 10);

		if (*end != '\0' || position < 1 || position > channels->count || named_by_numbers)
			refuse_channel(channels, format_text("\"%s\"", names[c]));
		chosen[c] = (int32_t) position - 1;
	}
	return choice_of(chosen, count);
}

ChannelChoice
channel_choice_argument(FunctionCallInfo fcinfo, int argument, const Channels *channels)
{
	const Oid type = argument_type(fcinfo, argument);
	Datum wanted = PG_GETARG_DATUM(argument);
	int count;

	if (type == INT8OID)
		return choose_positions(channels, &wanted, 1);
	if (type == INT8ARRAYOID)
	{
		const Datum *positions = array_elements(DatumGetArrayTypeP(wanted), "channels", &count);

		return choose_positions(channels, positions, count);
	}
	if (is_text_type(type))
	{
		char *name = TextDatumGetCString(wanted);

		/* A bare '{x,y}' resolves as text. */
		if (name[0] != '{' || channel_named(channels, name) >= 0)
			return channel_choice_of_names(channels, (const char *const *) &name, 1);
		wanted = OidInputFunctionCall(F_ARRAY_IN, name, TEXTOID, -1);
	}

	const char **names = array_names(DatumGetArrayTypeP(wanted), &count);

	return channel_choice_of_names(channels, names, count);
}
