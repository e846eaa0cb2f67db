/*
 * axis.h
 *	  Where the steps of a series lie: in time, or along a number such as cycles or metres.
 *
 * Lengths along an axis are in its own unit, which for times is the microsecond.
 */
#ifndef MTS_AXIS_H
#define MTS_AXIS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

/* Places rise strictly.  Without a list of them, step i lies at start + (offset + i) * step. */
typedef struct Axis
{
	AxisKind kind;
	const Place *places;
	Place start;
	Place step;
	int64_t offset;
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
	if (axis->kind == AXIS_NUMBER)
		return (Place){.at = axis->start.at + (double) (axis->offset + step) * axis->step.at};
	return (Place){.time = axis->start.time + (axis->offset + step) * axis->step.time};
}

/* The median distance between neighbouring steps; 0 without an axis or with fewer than 2 steps. */
extern double axis_median_step(const Axis *axis, int64_t length);

/*
 * The steps, ascending, that lie more than max_gap after the one before; a max_gap of 0 means ten
 * median steps.  Returns their number.
 */
extern int64_t axis_find_gaps(const Axis *axis, int64_t length, double max_gap, int64_t **steps);

#endif
