/*
 * kinds_argument.c
 *	  Reads the argument that says of what kind each channel is.
 */
#include "postgres.h"

#include "base/memory.h"
#include "pg/type/channel_choice.h"
#include "pg/type/kinds_argument.h"

static _Noreturn void
refuse_kinds(void)
{
	raise_error(ERROR_PARAMETER, "Write it as in '{\"wind\": \"angle\", \"*\": \"held\"}'.",
	            "kinds must be a JSON object from channels to the names of kinds");
}

ChannelKind *
kinds_from_jsonb(Jsonb *kinds, const Channels *channels)
{
	if (!JB_ROOT_IS_OBJECT(kinds))
		refuse_kinds();

	const char **keys = NEW_ARRAY(JB_ROOT_COUNT(kinds), const char *);
	ChannelKind *named = NEW_ARRAY(JB_ROOT_COUNT(kinds), ChannelKind);
	ChannelKind *all = NEW_ARRAY(channels->count, ChannelKind), others = KIND_LINEAR;
	JsonbIterator *iterator = JsonbIteratorInit(&kinds->root);
	JsonbValue key, value;
	int count = 0;

	JsonbIteratorNext(&iterator, &key, true);
	while (JsonbIteratorNext(&iterator, &key, true) == WJB_KEY)
	{
		JsonbIteratorNext(&iterator, &value, true);
		if (value.type != jbvString)
			refuse_kinds();
		keys[count] = pnstrdup(key.val.string.val, key.val.string.len);
		named[count] = channel_kind_named(pnstrdup(value.val.string.val, value.val.string.len));
		if (strcmp(keys[count], "*") == 0)
			others = named[count];
		else
			count++;
	}
	for (int32_t c = 0; c < channels->count; c++)
		all[c] = others;
	if (count > 0)
	{
		const ChannelChoice choice = channel_choice_of_names(channels, keys, count);

		for (int k = 0; k < count; k++)
			all[choice.positions[k]] = named[k];
	}
	return all;
}
