/*
 * rhythm.h
 *	  How often a series is read, and where it has gaps.  Nothing else decides what a gap is.
 *
 * A silence is a gap if it lasts more than ten times the spacing of the same channel's readings
 * nearby.  A change of rate, the pauses between packets and sensors that take turns are therefore
 * no gaps.  All of it takes linear time, and lengths are in the unit of the axis.
 */
#ifndef MTS_RHYTHM_H
#define MTS_RHYTHM_H

#include "series/series.h"

/* What the caller knows beyond the series.  Zeros mean nothing. */
typedef struct RhythmHints
{
	double max_gap; /* the user's own rule: every longer silence is a gap, and no other */
	double step;    /* of a model, say: up to ten of these are no gap, and two packets are enough */
	bool exact_times; /* the readings were not stamped in packets, however they look */
} RhythmHints;

/* The most readings in a packet. */
#define MAX_PACKET_SIZE 128

/* So many steps around a place are enough to judge the rhythm there. */
#define RHYTHM_CONTEXT (INT64_C(3) * MAX_PACKET_SIZE)

#define NO_HINTS ((RhythmHints){0})

/* The rhythm of a whole series.  Its gaps cut it into n_gaps + 1 stretches. */
typedef struct Rhythm
{
	/*
	 * The time from one reading to the next of the channel that has most, unmoved by jitter,
	 * packets and lost rows.  If the rate changes, it is the fastest that is kept up for a quarter
	 * of the time.  It is 0 without an axis, and on a listed axis with fewer than two steps.
	 */
	double step;
	double covered;      /* the length of all stretches, each with one step for its last reading */
	int64_t readings;    /* of the channel that has most; on an even axis, the length */
	int64_t n_gaps;      /* an even axis has none, unless max_gap is less than its step */
	const int64_t *gaps; /* the first step after each, ascending */
	bool steady;         /* no gap, no lost row, no packets, and a channel without a hole */
	RhythmHints hints;

	/* The rhythm of EVERY_STEP if a channel is read at them all and it was needed, or else NULL. */
	const struct ChannelRhythm *of_steps;
} Rhythm;

extern Rhythm rhythm_of(const Series *series, RhythmHints hints);

/* The first step of a stretch, and the step after its last. */
static inline int64_t
rhythm_stretch_first(const Rhythm *rhythm, int64_t stretch)
{
	return stretch > 0 ? rhythm->gaps[stretch - 1] : 0;
}

static inline int64_t
rhythm_stretch_end(const Rhythm *rhythm, int64_t stretch, int64_t length)
{
	return stretch < rhythm->n_gaps ? rhythm->gaps[stretch] : length;
}

/* The pace at the ends of a stretch, which is not the usual step if the rate changes. */
typedef struct StretchEnds
{
	double first_step;
	double last_step;
	double overhang; /* from the last stamp to when the next would have been due */
} StretchEnds;

/* The stretch is a slice of the series whose rhythm is given. */
extern StretchEnds rhythm_stretch_ends(const Series *stretch, const Rhythm *rhythm);

/* The readings of one channel, which are its values that are not missing, and their rhythm. */
typedef struct ChannelRhythm
{
	int64_t count;
	int64_t *steps;  /* the step of each in the series; NULL if none is missing */
	double *at;      /* when each was taken, as by rhythm_position(); packets are spread out */
	bool in_packets; /* some were */
	double step;     /* as in Rhythm */
	int64_t n_gaps;
	int64_t *gaps; /* the first reading after each gap, ascending */
} ChannelRhythm;

/* For rhythm_of_channel(): every step counts as a reading, whatever its values. */
#define EVERY_STEP (-1)

/* The series must have an axis.  All channels without a missing value have the same rhythm. */
extern ChannelRhythm rhythm_of_channel(const Series *series, int32_t channel, RhythmHints hints);
extern void rhythm_free_channel(ChannelRhythm *rhythm);

/* How many values of a channel are not missing. */
extern int64_t rhythm_count_readings(const Series *series, int32_t channel);

/* Times are counted from the middle step, so that float8 holds them exactly. */
static inline Place
rhythm_origin(const Series *series)
{
	return axis_is_time(series->axis.kind) && series->length > 0
	           ? axis_place(&series->axis, series->length / 2)
	           : (Place){0};
}

static inline double
rhythm_position(AxisKind kind, Place origin, Place place)
{
	if (kind == AXIS_NUMBER)
		return place.at;
	return place.time >= origin.time ? place_distance(kind, origin, place)
	                                 : -place_distance(kind, place, origin);
}

#endif
