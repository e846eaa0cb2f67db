/*
 * events.h
 *	  Spatially changing events: whether each channel rose, fell or stayed at each step.
 */
#ifndef MTS_EVENTS_H
#define MTS_EVENTS_H

#include <stdint.h>

/* The room that event_symbol() needs for so many channels. */
#define EVENT_SYMBOL_SIZE(n_channels) ((n_channels) + 1)

/*
 * Writes the symbol of one event, given -1, 0 or 1 for each channel, and returns its length.  It is
 * not terminated.  One channel gives U, D or S; two give L or R for the first, then D or U for the
 * second, or S; more give one of + - 0 each.
 */
extern int32_t event_symbol(const int8_t *signs, int32_t n_channels, char *symbol);

#endif
