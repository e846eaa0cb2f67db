/*
 * wording.c
 *	  Says in an operator's words what a channel does in one stretch of a series.
 *
 * It is a trend if a straight line accounts for most of the variance, a peak or a dip if one
 * extreme lies much farther from the mean of the whole series than the other, and otherwise a
 * swing.
 */
#include "model/wording.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"

#define TREND_SHARE 0.6
#define PEAK_RATIO 1.6

/* Enough digits to show a range to two, however large the values are. */
static int
digits_for(double low, double high)
{
	const double digits = 2 + floor(log10(fmax(fabs(low), fabs(high)))) - floor(log10(high - low));

	return (int) CLAMP(digits, 3, DBL_DIG);
}

static double
channel_mean(const Series *series, int32_t channel)
{
	double mean = 0;

	for (int64_t step = 0, count = 0; step < series->length; step++)
	{
		if (!isnan(series_value(series, channel, step)))
			mean += (series_value(series, channel, step) - mean) / (double) ++count;
		check_cancel_at(step);
	}
	return mean;
}

const char *
stretch_in_words(const Series *series, int32_t channel, int64_t first, int64_t last)
{
	double low = INFINITY;
	double high = -INFINITY;

	for (int64_t step = first; step <= last; step++)
	{
		low = fmin(low, series_value(series, channel, step));
		high = fmax(high, series_value(series, channel, step));
		check_cancel_at(step);
	}
	if (low >= high)
		return low > high ? NULL : format_text("is %.6g", low);

	/* Welford's updates, with the values y scaled to lie from 0 to 1. */
	double count = 0;
	double mean_x = 0;
	double mean_y = 0;
	double xx = 0;
	double xy = 0;
	double yy = 0;

	for (int64_t step = first; step <= last; step++)
	{
		const double y = (series_value(series, channel, step) - low) / (high - low);
		const double dx = (double) step - mean_x;
		const double dy = y - mean_y;

		check_cancel_at(step);
		if (isnan(y))
			continue;
		count++;
		mean_x += dx / count;
		mean_y += dy / count;
		xx += dx * ((double) step - mean_x);
		xy += dx * (y - mean_y);
		yy += dy * (y - mean_y);
	}

	const int digits = digits_for(low, high);
	const double usual = channel_mean(series, channel);

	if (xy * xy > TREND_SHARE * xx * yy)
		return xy > 0 ? format_text("rises from %.*g to %.*g", digits, low, digits, high)
		              : format_text("falls from %.*g to %.*g", digits, high, digits, low);
	if (high - usual > PEAK_RATIO * (usual - low))
		return format_text("peaks at %.*g", digits, high);
	if (usual - low > PEAK_RATIO * (high - usual))
		return format_text("dips to %.*g", digits, low);
	return format_text("swings between %.*g and %.*g", digits, low, digits, high);
}
