/*
 * stats.h
 *	  Statistics of one channel.  Those that are not defined for it are NaN.
 */
#ifndef MTS_SIGNAL_STATS_H
#define MTS_SIGNAL_STATS_H

#include "signal/signal.h"

/* Of the values times gain: a power of two that keeps their fourth powers within range. */
typedef struct ScaledMoments
{
	double gain;
	double mean;
	double variance; /* of the population */
	double third;    /* central moments */
	double fourth;
	double min; /* these two are not scaled */
	double max;
} ScaledMoments;

extern ScaledMoments signal_moments(const Series *series, int32_t channel);

/* In the order of the columns of mts_stats(). */
typedef enum SignalStatistic
{
	STAT_MEAN,
	STAT_STD,
	STAT_RMS,
	STAT_MIN,
	STAT_MAX,
	STAT_MEDIAN,
	STAT_SKEWNESS,
	STAT_KURTOSIS,
	STAT_CREST,
	STAT_SLOPE,
	STAT_AUTOCORRELATION,
	STAT_PERIOD,
	STAT_PEAK_FREQUENCY,
	STAT_SPECTRAL_ENTROPY,
	N_SIGNAL_STATISTICS
} SignalStatistic;

/* Returns the number of readings. */
extern int64_t signal_statistics(const Signal *signal, int32_t channel,
                                 double statistics[N_SIGNAL_STATISTICS]);

#endif
