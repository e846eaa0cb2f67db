/*
 * curves.h
 *	  All the evidence about one stretch, and the score that it adds up to.
 */
#ifndef MTS_CURVES_H
#define MTS_CURVES_H

#include "anomaly/detector.h"

typedef struct ChannelCurves
{
	WindowCurve windows[MAX_WINDOW_SIZES];
	float *spikes; /* NULL if the channel has no reading */
	float *residuals;
	float *runs; /* or NULL */
} ChannelCurves;

typedef struct Curves
{
	const Detector *detector;
	const Stretch *stretch;
	ChannelCurves *channels;
	int32_t max_size; /* longer windows count as usual */
} Curves;

extern Curves curves_of(const Detector *detector, const Stretch *stretch);

/* The factor by which healthy residuals alone raise the score at that share of the steps. */
extern double curves_residual_reach(int32_t n_channels, double share);

/* By how many deviations the distance of a cell is above the usual one; 0 if it is not. */
static inline float
window_excess(const WindowModel *model, const WindowCurve *curve, View view, int32_t cell)
{
	const float z = (curve->cells[view][cell] - model->usual[view]) / model->spreads[view];

	return z > 0 ? z : 0;
}

/*
 * Fills in the scores of the steps from first up to before end, and unless blamed is NULL, the
 * channel that has the highest.  Both arrays are as long as the stretch.
 */
extern void curves_score(const Curves *curves, int32_t first, int32_t end, float *scores,
                         int32_t *blamed);

#endif
