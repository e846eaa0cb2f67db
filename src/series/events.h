/*
 * events.h
 *	  Spatially changing events: whether each channel rose, fell or stayed at each step.
 */
#ifndef MTS_EVENTS_H
#define MTS_EVENTS_H

#include <stddef.h>
#include <stdint.h>

#include "series/series.h"

/* The room that event_symbol() needs for so many channels. */
#define EVENT_SYMBOL_SIZE(n_channels) ((n_channels) + 1)

/*
 * Writes the symbol of one event, given -1, 0 or 1 for each channel, and returns its length.  It is
 * not terminated.  One channel gives U, D or S; two give L or R for the first, then D or U for the
 * second, or S; more give one of + - 0 each.
 */
extern int32_t event_symbol(const int8_t *signs, int32_t n_channels, char *symbol);

/* For events_write(): the default share of the range, or half the mean step if that is less. */
#define DELTA_DEFAULT (-1.0)

/* The room that events_write() needs. */
extern size_t events_size(const Series *series);

/*
 * Writes a symbol for each step of the even grid after the first, with spaces between, and returns
 * the length.  A channel moves when it changes by more than delta times its range.  Missing values
 * are interpolated, and nothing moves across a gap.
 */
extern size_t events_write(const Series *series, double delta, char *symbols);

/* Checks symbols as a person types them, and returns them as events_write() would give them. */
extern char *events_parse(const char *text);

#endif
