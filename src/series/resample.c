/*
 * resample.c
 *	  Resamples a series: chooses the bins, and brings each kind of channel to a mean over them.
 */
#include "series/resample.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "series/bin_means.h"
#include "series/bins.h"
#include "series/curve.h"

/* A first or last reading that is early by this share of a step belongs to the next bin. */
#define JITTER_AT_END 0.1

/* A gap is left out if it has this many bins, and this many times as many as all stretches. */
#define LEAST_BINS_LEFT_OUT 65536
#define VAST_GAP_RATIO 10

/* On an axis of numbers, rounding moves a place by less than this share of a step. */
#define ROUNDING_OF_PHASE 1e-3

/* A walk checks for a cancel by its count of bins, so it takes only so many channels along. */
#define LINES_IN_WALK 32

#define RADIANS_IN_DEGREE (M_PI / 180)

/* A mean direction is rounded to a billionth of a degree, so that a lone 354 stays 354. */
#define PARTS_OF_DEGREE 1e9

/* Steps whose bins follow each other without a break. */
typedef struct BinnedPart
{
	Series series;
	Axis axis; /* of the bins */
	int64_t n_bins;
} BinnedPart;

static double
width_of(AxisKind kind, Place step)
{
	return kind == AXIS_NUMBER ? step.at : (double) step.time;
}

/* The bin of the first or the last step. */
static int64_t
bin_of_end(const Series *series, Place width, bool last)
{
	const Axis *axis = &series->axis;
	const int64_t step = last ? series->length - 1 : 0;
	const Place place = axis_place(axis, step);
	const int64_t bin = bin_of(axis->kind, width, place);

	if (axis->places == NULL || series->length < 2)
		return bin;

	const double spacing =
	    place_distance(axis->kind, axis->places[step - last], axis->places[step + !last]);
	const double whole = width_of(axis->kind, width);

	return bin + ((1 - bin_share(axis->kind, width, place)) * whole <
	              JITTER_AT_END * fmin(spacing, whole));
}

static BinnedPart
part_of(const Series *series, int64_t first, int64_t end, Place width)
{
	BinnedPart part = {series_slice(series, first, end - first)};
	const int64_t first_bin = bin_of_end(&part.series, width, false);
	const int64_t last_bin = GREATER(bin_of_end(&part.series, width, true), first_bin);

	part.axis = bin_axis(series->axis.kind, width, first_bin);
	if (__builtin_sub_overflow(last_bin, first_bin - 1, &part.n_bins))
		part.n_bins = INT64_MAX;
	check_series_size(series->channels.count, part.n_bins);
	if (!axis_is_valid(&part.axis, part.n_bins))
		raise_error(ERROR_OUT_OF_RANGE, "Resample a slice of the series.",
		            "the series spans too much for an even axis");
	return part;
}

static ChannelKind
kind_of(const Resampling *how, int32_t channel)
{
	return how->kinds != NULL ? how->kinds[channel] : KIND_LINEAR;
}

/* Cuts a series at its vast gaps.  Nearly always it has none, and is the only part. */
static BinnedPart *
cut_into_parts(const Series *series, const Resampling *how, int64_t *n_parts, double *left_out)
{
	const Axis *axis = &series->axis;
	const double width = width_of(axis->kind, how->step);
	const double span =
	    place_distance(axis->kind, axis_place(axis, 0), axis_place(axis, series->length - 1));
	bool may_cut = span / width > LEAST_BINS_LEFT_OUT;

	for (int32_t c = 0; c < series->channels.count; c++)
		may_cut &= kind_of(how, c) != KIND_HELD;

	const Rhythm rhythm =
	    may_cut ? rhythm_of(series, (RhythmHints){.max_gap = how->max_gap}) : (Rhythm){0};
	const double vast = fmax(LEAST_BINS_LEFT_OUT * width, VAST_GAP_RATIO * rhythm.covered);
	BinnedPart *parts = NEW_ARRAY(rhythm.n_gaps + 1, BinnedPart);
	int64_t first = 0;

	*n_parts = 0;
	for (int64_t gap = 0; gap < rhythm.n_gaps; gap++)
	{
		const int64_t after = rhythm.gaps[gap];
		const double silence =
		    place_distance(axis->kind, axis_place(axis, after - 1), axis_place(axis, after));

		if (silence <= vast)
			continue;
		parts[(*n_parts)++] = part_of(series, first, after, how->step);
		*left_out += floor(silence / width) - 1;
		first = after;
	}
	parts[(*n_parts)++] = part_of(series, first, series->length, how->step);
	return parts;
}

static BinRow
row_of_bins(const BinnedPart *part, Place step)
{
	const Series *series = &part->series;
	const AxisKind kind = series->axis.kind;
	const Place origin = rhythm_origin(series);

	return (BinRow){rhythm_position(kind, origin, axis_place(&part->axis, 0)), width_of(kind, step),
	                part->n_bins, rhythm_position(kind, origin, axis_place(&series->axis, 0)),
	                rhythm_position(kind, origin, axis_place(&series->axis, series->length - 1))};
}

/* Bins that hold a whole number of even steps start with a reading, to give its plain mean. */
static BinRow
bins_for_means(BinRow bins, const Axis *axis)
{
	const double step = axis->places == NULL ? axis_step(axis) : INFINITY;
	const double steps = rint(bins.width / step);

	if (!(steps >= 1 && steps < 0x1p53 &&
	      fabs(steps * step - bins.width) <= 4 * DBL_EPSILON * bins.width))
		return bins;

	const double phase = (bins.first_step - bins.start) / step,
	             lacking = floor(phase + ROUNDING_OF_PHASE);

	/* A lone reading is not moved to the start of its bin. */
	if (steps == 1 && phase > ROUNDING_OF_PHASE)
		return bins;
	bins.start = bins.first_step - lacking * step;
	bins.steps_in_bin = (int64_t) steps;
	bins.steps_lacking = (int64_t) lacking;
	return bins;
}

/* The mean of angles is the direction of the mean of their unit vectors. */
static int64_t
bin_angles(const BinRow *bins, const ChannelRhythm *rhythm, const double *degrees, double *means)
{
	double *sines = NEW_ARRAY(rhythm->count, double), *cosines = NEW_ARRAY(rhythm->count, double);
	double *mean_cosines = NEW_ARRAY(bins->count, double);
	int64_t balance = 0;

	for (int64_t reading = 0; reading < rhythm->count; reading++)
	{
		const double radians = fmod(degrees[reading], 360) * RADIANS_IN_DEGREE;

		check_cancel_at(reading);
		sines[reading] = sin(radians);
		cosines[reading] = cos(radians);
		balance += (degrees[reading] < 0) - (degrees[reading] > 180);
	}

	/* The means run from -180 if more readings need that range than need the one up to 360. */
	const bool is_signed = balance > 0;
	const int64_t lost = bin_means(
	    bins, rhythm,
	    &(BinnedLines){2, (const double *[]){sines, cosines}, (double *[]){means, mean_cosines}});

	for (int64_t bin = 0; bin < bins->count; bin++)
	{
		const double angle = atan2(means[bin], mean_cosines[bin]) / RADIANS_IN_DEGREE;
		const double parts = rint(angle * PARTS_OF_DEGREE) + 0.0; /* which turns -0 into 0 */

		/* Opposite directions cancel, and have no mean. */
		check_cancel_at(bin);
		if (fabs(means[bin]) + fabs(mean_cosines[bin]) < 1 / PARTS_OF_DEGREE)
			means[bin] = NAN;
		else
			means[bin] =
			    (parts + (parts < 0 && !is_signed ? 360 * PARTS_OF_DEGREE : 0)) / PARTS_OF_DEGREE;
	}
	mem_free(sines);
	mem_free(cosines);
	mem_free(mean_cosines);
	return lost;
}

/* What a counter would show if it had started at 0 and were never reset. */
static double *
running_total(const double *counts, int64_t count)
{
	double *totals = NEW_ARRAY(count, double);
	double before_reset = count > 0 ? -counts[0] : 0, highest = -before_reset;

	for (int64_t reading = 0; reading < count; reading++)
	{
		check_cancel_at(reading);
		if (counter_was_reset(highest, counts[reading]))
		{
			before_reset += highest - fmin(counts[reading], 0);
			highest = counts[reading];
		}
		highest = GREATER(highest, counts[reading]);
		totals[reading] = before_reset + highest;
		if (!isfinite(totals[reading]))
			refuse_infinity();
	}
	return totals;
}

/*
 * The rise of the total over each bin.  It is known even across a gap, if that is not most of it.
 */
static int64_t
bin_increases(const BinRow *bins, const ChannelRhythm *rhythm, const double *counts,
              double *increases)
{
	double *totals = running_total(counts, rhythm->count);
	const Curve curve = {rhythm->at, totals, rhythm->count};
	const int64_t lost = bin_means(bins, rhythm, &(BinnedLines){1, &counts, &increases});

	for (int64_t bin = 0, reading = 0; bin < bins->count; bin++)
	{
		const double start = bins->start + (double) bin * bins->width, end = start + bins->width;

		check_cancel_at(bin);
		if (isnan(increases[bin]))
			continue;
		reading = curve_seek(&curve, reading, start);
		if (reading + 1 == curve.count)
			increases[bin] = NAN;
		else
			increases[bin] = curve_value(&curve, curve_seek(&curve, reading, end), end) -
			                 curve_value(&curve, reading, start);
	}
	mem_free(totals);
	return lost;
}

static void
resample_channel(const BinnedPart *part, const Resampling *how, int32_t channel, double *buffer,
                 double *means, Resampled *result)
{
	const ChannelKind kind = kind_of(how, channel);
	const bool held = kind == KIND_HELD;
	const RhythmHints hints = {.max_gap = held && how->max_gap == 0 ? INFINITY : how->max_gap,
	                           .exact_times = held};
	ChannelRhythm rhythm = rhythm_of_channel(&part->series, channel, hints);
	const double *values = curve_values(&part->series, channel, &rhythm, buffer);
	const BinRow edges = row_of_bins(part, how->step);
	const BinRow bins = held ? edges : bins_for_means(edges, &part->series.axis);

	result->readings += rhythm.count;
	if (kind == KIND_COUNTER)
		result->readings_lost += bin_increases(&edges, &rhythm, values, means);
	else if (kind == KIND_ANGLE)
		result->readings_lost += bin_angles(&bins, &rhythm, values, means);
	else
		result->readings_lost +=
		    bin_means(&bins, &rhythm, &(BinnedLines){1, &values, &means, held});
	rhythm_free_channel(&rhythm);
}

/* Linear channels without a missing value share their rhythm, and so their walks along it. */
static void
resample_part(const BinnedPart *part, const Resampling *how, double *means, Resampled *result)
{
	const Series *series = &part->series;
	const int32_t n_channels = series->channels.count;
	BinnedLines lines = {0, NEW_ARRAY(n_channels, const double *), NEW_ARRAY(n_channels, double *)};
	double *buffer = NEW_ARRAY(series->length, double);

	for (int32_t c = 0; c < n_channels; c++)
	{
		double *row = means + c * result->series.stride;

		if (kind_of(how, c) != KIND_LINEAR || rhythm_count_readings(series, c) < series->length)
		{
			resample_channel(part, how, c, buffer, row, result);
			continue;
		}
		lines.values[lines.count] =
		    curve_values(series, c, &(ChannelRhythm){.count = series->length},
		                 series->narrow ? NEW_ARRAY(series->length, double) : NULL);
		lines.means[lines.count++] = row;
	}
	mem_free(buffer);
	if (lines.count == 0)
		return;

	ChannelRhythm rhythm =
	    rhythm_of_channel(series, EVERY_STEP, (RhythmHints){.max_gap = how->max_gap});
	const BinRow bins = bins_for_means(row_of_bins(part, how->step), &series->axis);

	result->readings += lines.count * rhythm.count;
	for (int32_t first = 0; first < lines.count; first += LINES_IN_WALK)
	{
		const BinnedLines some = {LESSER(lines.count - first, LINES_IN_WALK), lines.values + first,
		                          lines.means + first};

		check_cancel();
		result->readings_lost += some.count * bin_means(&bins, &rhythm, &some);
	}
	rhythm_free_channel(&rhythm);
}

static Axis
list_bins(const BinnedPart *parts, int64_t n_parts, int64_t length)
{
	Place *places = NEW_ARRAY(length, Place);

	for (int64_t p = 0, done = 0; p < n_parts; done += parts[p++].n_bins)
		for (int64_t bin = 0; bin < parts[p].n_bins; bin++)
		{
			check_cancel_at(done + bin);
			places[done + bin] = axis_place(&parts[p].axis, bin);
		}
	return (Axis){.kind = parts[0].axis.kind, .places = places};
}

Resampled
series_resample(const Series *series, Resampling how)
{
	Resampled result = {0};
	int64_t n_parts, length = 0;

	ASSERT(series->axis.kind != AXIS_NONE && series->length > 0);

	const BinnedPart *parts = cut_into_parts(series, &how, &n_parts, &result.bins_left_out);

	for (int64_t p = 0; p < n_parts; p++)
		check_series_size(series->channels.count, length += parts[p].n_bins);

	double *means = NEW_ARRAY(series->channels.count * length, double);

	result.series =
	    (Series){.channels = series->channels,
	             .length = length,
	             .values = means,
	             .stride = length,
	             .axis = n_parts == 1 ? parts[0].axis : list_bins(parts, n_parts, length)};
	for (int64_t p = 0, done = 0; p < n_parts; done += parts[p++].n_bins)
		resample_part(&parts[p], &how, means + done, &result);
	return result;
}
