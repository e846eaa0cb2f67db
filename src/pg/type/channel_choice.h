/*
 * channel_choice.h
 *	  The argument that chooses channels, by name or by position.
 */
#ifndef MTS_CHANNEL_CHOICE_H
#define MTS_CHANNEL_CHOICE_H

#include "fmgr.h"

#include "series/series.h"

typedef struct ChannelChoice
{
	int32_t count;      /* at least one */
	int32_t *positions; /* from 0, in the order asked for */
} ChannelChoice;

/* Each of count texts is a name or a position. */
extern ChannelChoice channel_choice_of_names(const Channels *channels, const char *const *names,
                                             int count);

/* Reads an argument of type text, text[], bigint or bigint[], which is not NULL. */
extern ChannelChoice channel_choice_argument(FunctionCallInfo fcinfo, int argument,
                                             const Channels *channels);

#endif
