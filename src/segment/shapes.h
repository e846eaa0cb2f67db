/*
 * shapes.h
 *	  Changes in the shape of a pattern.
 */
#ifndef MTS_SHAPES_H
#define MTS_SHAPES_H

#include "segment/changes.h"
#include "segment/track.h"

typedef struct Shapes
{
	const SegmentTrack *track;
	int64_t window;
} Shapes;

/* A window that is just long enough to be typical of the track. */
extern int64_t shapes_window(const SegmentTrack *track);

/* Tests a change at one step, on the steps from first to before end. */
extern Change shapes_test(const Shapes *shapes, int64_t first, int64_t step, int64_t end);

/* The best change among those steps; NO_CHANGE if they are too few. */
extern Change shapes_best(const Shapes *shapes, int64_t first, int64_t end);

/* Adds the changes that hold within the segments between the given ones. */
extern void shapes_find(const Shapes *shapes, Changes *changes);

#endif
