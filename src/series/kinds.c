/*
 * kinds.c
 *	  The names of the kinds of channel.
 */
#include "series/kinds.h"

#include <strings.h>

#include "base/error.h"

static const char *const kind_names[N_CHANNEL_KINDS] = {"linear", "held", "counter", "angle"};

const char *
channel_kind_name(ChannelKind kind)
{
	ASSERT(kind < N_CHANNEL_KINDS);
	return kind_names[kind];
}

ChannelKind
channel_kind_named(const char *name)
{
	for (ChannelKind kind = KIND_LINEAR; kind < N_CHANNEL_KINDS; kind++)
		if (strcasecmp(name, kind_names[kind]) == 0)
			return kind;
	raise_error(ERROR_PARAMETER, "The kinds are linear, held, counter and angle.",
	            "\"%s\" is no kind of channel", name);
}
