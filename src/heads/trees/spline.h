/*
 * spline.h
 *	  A piecewise linear function of one feature, from which boosting can start.
 */
#ifndef MTS_SPLINE_H
#define MTS_SPLINE_H

#include <stdbool.h>
#include <stdint.h>

#define MAX_SPLINE_PIECES 32

/*
 * Pieces of equal width span the feature's range in training.  The outer ones run on for one more
 * width, and beyond that the spline is flat.
 */
typedef struct Spline
{
	int32_t n_pieces; /* 0 for a spline that is 0 everywhere */
	int32_t feature;
	float least;
	float greatest;
	float heights[MAX_SPLINE_PIECES + 1];
} Spline;

/*
 * Fits the targets by the feature that correlates most with them.  The features come one after
 * another, with n_rows values each.  Rows flagged in held_out, which may be NULL, are passed over;
 * the targets of the others must have a mean of 0.
 */
extern Spline spline_fit(const float *features, int32_t n_features, const float *targets,
                         int32_t n_rows, const bool *held_out);

extern double spline_at(const Spline *spline, float value);

#endif
