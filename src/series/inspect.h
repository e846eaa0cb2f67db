/*
 * inspect.h
 *	  A first look at a channel: its rhythm, its range, and what seems odd about it.
 *
 * The notes are guesses.  They are advice to a person, and no result may depend on them.
 */
#ifndef MTS_INSPECT_H
#define MTS_INSPECT_H

#include "series/series.h"

#define MAX_NOTES 12

typedef struct ChannelReport
{
	int64_t readings;
	double step; /* in the unit of the axis; 0 if there is none */
	int64_t n_gaps;
	double coverage; /* the share of the series' span that is outside the channel's gaps */
	double min;      /* NaN without readings */
	double max;
	int32_t n_notes;
	const char *notes[MAX_NOTES];
} ChannelReport;

/* Writes a place of an axis as the user would. */
typedef const char *(*PlaceName)(AxisKind kind, Place place);

extern ChannelReport inspect_channel(const Series *series, int32_t channel, PlaceName place_name);

#endif
