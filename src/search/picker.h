/*
 * picker.h
 *	  Picks the windows with the least or greatest distances in turn, so that none overlap.
 */
#ifndef MTS_PICKER_H
#define MTS_PICKER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Picker
{
	double *distances;
	int64_t count;
	int64_t length;
	double sign; /* -1 if the greatest come first */
	int64_t n_leaves;
	double *tree; /* node i holds the least of 2i and 2i + 1; a leaf, of some signed distances */
} Picker;

/* The picker overwrites the distances of the windows that it rules out.  It never picks NaN. */
extern Picker picker_start(double *distances, int64_t count, int64_t length, bool greatest);

/* The best window that is left, the earliest among equals; or -1. */
extern int64_t picker_best(const Picker *picker);

/* Takes note that the caller has changed the distance of a window. */
extern void picker_update(Picker *picker, int64_t window);

/* Rules out a window and all that overlap it. */
extern void picker_exclude(Picker *picker, int64_t window);

#endif
