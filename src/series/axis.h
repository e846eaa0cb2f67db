/*
 * axis.h
 *	  Where the steps of a series lie: in time, or along a number such as cycles or metres.
 *
 * Lengths along an axis are in its own unit, which for times is the microsecond.
 */
#ifndef MTS_AXIS_H
#define MTS_AXIS_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Stored by number, so never reordered. */
typedef enum AxisKind
{
	AXIS_NONE,
	AXIS_TIMESTAMPTZ,
	AXIS_TIMESTAMP,
	AXIS_NUMBER
} AxisKind;

typedef union Place
{
	int64_t time; /* microseconds since 2000-01-01, as PostgreSQL counts */
	double at;
} Place;

/* The times that PostgreSQL can show: from 4714 BC up to, but without, 294277 AD. */
#define FIRST_TIME INT64_C(-211813488000000000)
#define END_OF_TIME INT64_C(9223371331200000000)

#define MICROSECONDS_IN_HOUR INT64_C(3600000000)

/*
 * Places rise strictly.  Without a list of them, step i lies at start + (offset + i) * step.  A
 * number is then divided by the divisor, unless that is 0: 3 / 10 is 0.3, but 3 * 0.1 is not.
 */
typedef struct Axis
{
	AxisKind kind;
	const Place *places;
	Place start;
	Place step;
	int64_t offset;
	double divisor;
} Axis;

static inline bool
axis_is_time(AxisKind kind)
{
	return kind == AXIS_TIMESTAMPTZ || kind == AXIS_TIMESTAMP;
}

static inline Place
axis_place(const Axis *axis, int64_t step)
{
	if (axis->places != NULL)
		return axis->places[step];
	if (axis->kind != AXIS_NUMBER)
		return (Place){.time = axis->start.time + (axis->offset + step) * axis->step.time};

	const double at = axis->start.at + (double) (axis->offset + step) * axis->step.at;

	return (Place){.at = axis->divisor > 0 ? at / axis->divisor : at};
}

/* The spacing of an axis without a list. */
static inline double
axis_step(const Axis *axis)
{
	return axis->kind == AXIS_NUMBER ? axis->step.at / fmax(axis->divisor, 1)
	                                 : (double) axis->step.time;
}

/* The axis of a slice that starts at a step. */
static inline Axis
axis_from_step(const Axis *axis, int64_t first)
{
	Axis rest = *axis;

	if (rest.places != NULL)
		rest.places += first;
	else
		rest.offset += first;
	return rest;
}

static inline int
place_compare(AxisKind kind, Place a, Place b)
{
	return kind == AXIS_NUMBER ? (a.at > b.at) - (a.at < b.at)
	                           : (a.time > b.time) - (a.time < b.time);
}

/* How far a place lies after another. */
static inline double
place_distance(AxisKind kind, Place from, Place to)
{
	return kind == AXIS_NUMBER ? to.at - from.at
	                           : (double) ((uint64_t) to.time - (uint64_t) from.time);
}

/* The first step from low up to high for which reached() holds, as it does from there on. */
typedef bool (*StepTest)(const void *arg, int64_t step);
extern int64_t first_step_where(int64_t low, int64_t high, StepTest reached, const void *arg);

/* How many of count ascending steps are at most the given one. */
extern int64_t count_steps_up_to(const int64_t *steps, int64_t count, int64_t step);

/* Whether it is finite, or a time that PostgreSQL can show. */
extern bool place_is_valid(AxisKind kind, Place place);

/* Whether the places are in range and rise strictly. */
extern bool axis_is_valid(const Axis *axis, int64_t length);

/* An even axis of numbers.  If start and step are short decimals, so are all its places. */
extern Axis axis_of_numbers(double start, double step);

/* The same places without a list, if a start and a step give every one of them exactly. */
extern Axis axis_compact(const Axis *axis, int64_t length);

#endif
