/*
 * kinds.h
 *	  What a channel does between its readings, which decides how it is resampled.
 */
#ifndef MTS_KINDS_H
#define MTS_KINDS_H

#include <stdbool.h>

/* May be stored by number, so never reordered. */
typedef enum ChannelKind
{
	KIND_LINEAR,  /* it moves in a straight line */
	KIND_HELD,    /* it is logged on change, and keeps its value until then */
	KIND_COUNTER, /* it only rises, except when it is reset; the increase is what matters */
	KIND_ANGLE,   /* degrees, where 359 is next to 0 */
	N_CHANNEL_KINDS
} ChannelKind;

extern const char *channel_kind_name(ChannelKind kind);

/* Raises an error if there is no such kind. */
extern ChannelKind channel_kind_named(const char *name);

/* A counter that falls to under half has started again from zero.  A lesser fall is noise. */
static inline bool
counter_was_reset(double before, double after)
{
	return after < before && after < before / 2;
}

#endif
