/*
 * dtw.h
 *	  Dynamic time warping of two whole series.
 */
#ifndef MTS_DTW_H
#define MTS_DTW_H

#include "series/grid.h"

/* The cells of the band times the channels, which is some minutes' work. */
#define MAX_DTW_CELLS 5e11

/* Sakoe and Chiba's band, slanted so that it joins the corners whatever the two lengths are. */
typedef struct DtwBand
{
	int64_t longer;
	int64_t shorter;
	int64_t radius;
} DtwBand;

/* Raises an error unless warp is from 0 to 1. */
extern void dtw_check_warp(double warp);

extern DtwBand dtw_band(int64_t a_length, int64_t b_length, double warp);

/* A step of the longer series may pair with those of the shorter within the radius of this one. */
static inline int64_t
dtw_band_centre(const DtwBand *band, int64_t step)
{
	return band->longer == band->shorter
	           ? step
	           : (2 * step * (band->shorter - 1) + band->longer - 1) / (2 * band->longer - 2);
}

/*
 * The root of the least sum of squared differences along a path through the band.  It is NaN if a
 * series is empty or has a missing value.
 */
extern double dtw_distance(const Series *a, const Series *b, double warp, bool znorm);

#endif
