/*
 * novelty.c
 *	  Says how unlike the training rows a series is, whatever the method.
 *
 * Each channel of a series is a point of three statistics: its level, the logarithm of its spread,
 * and its roughness, which is the mean size of its steps against that spread.  Wrong units, a dead
 * sensor and noise each move that point far.  A channel scores the distance to the nearest of some
 * training rows, in units of a limit that few rows of other groups exceed, and the series scores
 * as its worst channel.
 *
 * The rows that are kept are chosen by farthest-point traversal (Gonzalez, 1985), which covers a
 * rare state as well as a common one.
 *
 * Where the rows differ widely so do the limits, and two failures could hide within them.  Those
 * are tested for by themselves: a flat channel that never was flat, and white noise louder than any
 * in training.  Whiteness is judged as in Box and Pierce's test, at lags 1 and 2.
 */
#include "dataset/novelty.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "dataset/novelty_kernels.h"

#define SAMPLED_ROWS 2048

/* A channel keeps between these numbers of points, by its share of the total. */
#define MIN_POINTS 16
#define MAX_POINTS 256
#define TOTAL_POINTS 8192

/* Of more channels, so many are watched, at even intervals. */
#define MAX_WATCHED 1024

/* Spreads below this share of a channel's own over all rows are equally flat. */
#define FLAT_SPREAD 1e-4

/* Roughness runs only from 0 to 1.13 for white noise, so it is stretched to count as much. */
#define ROUGHNESS_WEIGHT 4

/* A channel's limit starts from this quantile of its distances, and is never below the least. */
#define CHANNEL_QUANTILE 0.9
#define MIN_LIMIT 0.5

/* All limits are then raised until this quantile of the rows scores one over the margin. */
#define ROW_QUANTILE 0.98
#define MARGIN 1.5

/*
 * Rows without groups may have been measured against those of their own device, and the more
 * channels a new device has, the likelier it is to differ in one.  The margin then grows by this,
 * times the logarithm of their number.
 */
#define MARGIN_PER_LOG_CHANNELS 0.2

/* For white noise n (r1^2 + r2^2) is chi-squared: this is its mean, and its 99th percentile. */
#define WHITE_MEAN 2
#define WHITE_PERCENTILE 9.21

/* A training row of less structure is noise, and noise is new at this many times its spread. */
#define NEARLY_WHITE 1.5
#define LOUDER 2

/* The score of a flat channel, or of noise, where training had none. */
#define FAILURE_SCORE 3

/* What the watched channels of a series show together. */
typedef struct Texture
{
	double structure; /* below 1 for 99% of white noise */
	double spread;    /* the root of their mean variance */
} Texture;

typedef struct WatchedChannel
{
	float limit;
	bool was_flat;
	StatisticPoints points; /* none if no sampled row had the channel */
} WatchedChannel;

struct Novelty
{
	int32_t n_channels;
	int32_t n_watched;
	WatchedChannel *watched;
	double loudest_noise; /* the greatest spread of a nearly white row, or 0 */
};

/* The autocorrelation at a lag, from the sum of the squared changes over it. */
static double
autocorrelation(double squared_changes, int32_t n_changes, double variance)
{
	return 1 - squared_changes / (2 * variance * n_changes);
}

/* Writes one channel's point, and adds it to the sums of the texture if it varies. */
static bool
measure_channel(const float *x, int32_t length, float *point, int64_t stride, Texture *texture)
{
	const double step = length > 1 ? x[1] - x[0] : 0;
	double sums[N_SUMS] = {step, step * step, fabs(step), step * step};

	for (int32_t first = 2; first < length; first += CANCEL_PERIOD)
	{
		novelty_kernels()->add_sums(x, first, first + LESSER(CANCEL_PERIOD, length - first), sums);
		check_cancel();
	}

	const double shift = sums[SUM_OFFSETS] / length;
	const double variance = GREATER(sums[SUM_SQUARED_OFFSETS] / length - shift * shift, 0);
	const float spread = (float) (sqrt(variance) + FLAT_SPREAD);

	point[0] = (float) (x[0] + shift);
	point[stride] = logf(spread);
	point[2 * stride] = ROUGHNESS_WEIGHT * (float) (sums[SUM_STEP_SIZES] / length) / spread;
	if (variance == 0 || length < 3)
		return false;

	const double r1 = autocorrelation(sums[SUM_SQUARED_STEPS], length - 1, variance);
	const double r2 = autocorrelation(sums[SUM_SQUARED_DOUBLE_STEPS], length - 2, variance);

	texture->structure += length * (r1 * r1 + r2 * r2);
	texture->spread += variance;
	return true;
}

/* Statistic s of watched channel w goes to (3 w + s) stride.  An absent one's level is NaN. */
static Texture
measure(int32_t n_channels, const Sample *sample, float *statistics, int64_t stride)
{
	const int32_t n_watched = LESSER(n_channels, MAX_WATCHED);
	const float *x = sample->values;
	Texture sums = {0};
	int32_t n_varying = 0;

	for (int64_t c = 0, w = 0; w < n_watched; c++)
	{
		const bool present = sample_has_channel(sample, (int32_t) c);

		if (n_watched == n_channels || c == w * n_channels / n_watched)
		{
			float *point = statistics + N_STATISTICS * w++ * stride;

			point[0] = NAN;
			n_varying += present && measure_channel(x, sample->length, point, stride, &sums);
		}
		x += present ? sample->length : 0;
	}
	if (n_varying == 0)
		return (Texture){INFINITY, 0};

	/* A sum over channels strays from its mean by the root of their number. */
	const double white = WHITE_MEAN * n_varying + (WHITE_PERCENTILE - WHITE_MEAN) * sqrt(n_varying);

	return (Texture){sums.structure / white, sqrt(sums.spread / n_varying)};
}

/* Only a flat channel has a roughness of 0. */
static bool
is_flat(const float *point, int64_t stride)
{
	return !isnan(point[0]) && point[2 * stride] == 0;
}

/*
 * Chooses one channel's points among the rows that have it and the prior's.  statistics has room
 * for those after the rows, and its first line becomes each row's distance from the other groups'
 * points.
 */
static StatisticPoints
choose_points(const TrainingSet *set, const StatisticPoints *prior, int32_t max_points,
              float *statistics, int64_t stride)
{
	float *chosen = NEW_ARRAY((size_t) N_STATISTICS * max_points, float);
	MemoryScope *scope = scope_enter();
	int32_t *rows = NEW_ARRAY(stride, int32_t);
	int32_t *groups = NEW_ARRAY(stride, int32_t);
	float *nearest = NEW_ARRAY(stride, float);
	float *nearest_other = NEW_ARRAY(stride, float);
	StatisticPoints all = {statistics, stride};
	StatisticPoints result = {chosen, max_points};

	for (int32_t i = 0; i < set->n_rows + prior->count; i++)
	{
		const bool own = i < set->n_rows;

		if (own && isnan(statistics[i]))
			continue;
		for (int32_t s = 0; s < N_STATISTICS; s++)
			statistics[s * stride + all.count] =
			    own ? statistics[s * stride + i]
			        : prior->coordinates[s * prior->stride + i - set->n_rows];
		groups[all.count] = own ? training_set_group(set, i) : -1;
		nearest[all.count] = nearest_other[all.count] = INFINITY;
		rows[all.count++] = i;
	}
	for (int32_t next = 0; result.count < LESSER(all.count, max_points) && nearest[next] > 0;
	     result.count++)
	{
		for (int32_t s = 0; s < N_STATISTICS; s++)
			chosen[s * max_points + result.count] = statistics[s * stride + next];
		next = novelty_kernels()->approach(&all, groups, next, nearest, nearest_other);
	}

	/* A row with no point of another group to measure by proves nothing. */
	for (int32_t i = 0; i < stride; i++)
		statistics[i] = NAN;
	for (int32_t i = 0; i < all.count; i++)
		statistics[rows[i]] = isinf(nearest_other[i]) ? 0 : sqrtf(nearest_other[i]);
	check_cancel();
	scope_leave(scope);
	return result;
}

/* The quantile of the values that are not NaN, or 0. */
static float
quantile(const float *values, int32_t count, double share)
{
	float *kept = NEW_ARRAY(count, float);
	int32_t n = 0;

	for (int32_t i = 0; i < count; i++)
		if (!isnan(values[i]))
			kept[n++] = values[i];

	const float result = n > 0 ? select_float(kept, n, (int64_t) (share * (n - 1))) : 0;

	mem_free(kept);
	return result;
}

/*
 * Stored: the loudest noise; and for each watched channel its limit, whether it was flat, the
 * number of its points, and each statistic of all.
 */
void
novelty_fit(const TrainingSet *whole, const Novelty *prior, uint64_t seed, Writer *out)
{
	MemoryScope *scope = scope_enter();
	const TrainingSet set = training_set_sample(whole, SAMPLED_ROWS, seed);
	const int32_t n_channels = set.schema->channels.count;
	const int32_t n_watched = LESSER(n_channels, MAX_WATCHED);
	const int32_t max_points = CLAMP(TOTAL_POINTS / n_watched, MIN_POINTS, MAX_POINTS);
	const int64_t stride = set.n_rows + (prior != NULL ? MAX_POINTS : 0);
	float *statistics = NEW_ARRAY(N_STATISTICS * stride * n_watched, float);
	float *scores = NEW_ZEROS(set.n_rows, float);
	WatchedChannel *watched = NEW_ARRAY(n_watched, WatchedChannel);
	double loudest_noise = prior != NULL ? prior->loudest_noise : 0;

	for (int32_t i = 0; i < set.n_rows; i++)
	{
		const Texture texture = measure(n_channels, &set.rows[i], statistics + i, stride);

		if (texture.structure < NEARLY_WHITE)
			loudest_noise = fmax(loudest_noise, texture.spread);
	}
	for (int32_t w = 0; w < n_watched; w++)
	{
		float *distances = statistics + N_STATISTICS * stride * w;

		watched[w].was_flat = prior != NULL && prior->watched[w].was_flat;
		for (int32_t i = 0; i < set.n_rows; i++)
			watched[w].was_flat |= is_flat(distances + i, stride);
		watched[w].points =
		    choose_points(&set, prior != NULL ? &prior->watched[w].points : &(StatisticPoints){0},
		                  max_points, distances, stride);
		watched[w].limit =
		    fmaxf(quantile(distances, set.n_rows, CHANNEL_QUANTILE), MIN_LIMIT / MARGIN / 2);
		for (int32_t i = 0; i < set.n_rows; i++)
			scores[i] = fmaxf(scores[i], distances[i] / watched[w].limit);
	}

	const double margin =
	    MARGIN + (whole->groups_given ? 0 : MARGIN_PER_LOG_CHANNELS * log(n_watched));
	const float factor = (float) margin * quantile(scores, set.n_rows, ROW_QUANTILE);

	write_double(out, loudest_noise);
	for (int32_t w = 0; w < n_watched; w++)
	{
		const StatisticPoints *points = &watched[w].points;

		/* The rows of a fine-tuning are too few, and too alike, to set limits. */
		write_double(out, prior != NULL ? prior->watched[w].limit
		                                : fmaxf(factor * watched[w].limit, MIN_LIMIT));
		write_int(out, watched[w].was_flat);
		write_int(out, points->count);
		for (int32_t s = 0; s < N_STATISTICS; s++)
			write_floats(out, points->coordinates + s * points->stride, points->count);
	}
	scope_leave(scope);
}

const Novelty *
novelty_load(const Schema *schema, Reader *in)
{
	Novelty *novelty = NEW(Novelty);

	novelty->n_channels = schema->channels.count;
	novelty->n_watched = LESSER(novelty->n_channels, MAX_WATCHED);
	novelty->watched = NEW_ARRAY(novelty->n_watched, WatchedChannel);
	novelty->loudest_noise = read_double(in);
	for (int32_t w = 0; w < novelty->n_watched; w++)
	{
		const double limit = read_double(in);
		const bool was_flat = read_int(in, 0, 1);
		const int32_t count = read_int(in, 0, MAX_POINTS);

		if (limit < FLT_MIN || limit > FLT_MAX)
			reader_fail(in, "a limit of novelty is out of range");
		novelty->watched[w] =
		    (WatchedChannel){(float) limit,
		                     was_flat,
		                     {read_floats(in, (int64_t) N_STATISTICS * count), count, count}};
	}
	return novelty;
}

double
novelty_score(const Novelty *novelty, const Sample *sample, double least)
{
	float *statistics = NEW_ARRAY((size_t) N_STATISTICS * novelty->n_watched, float);
	const Texture texture = measure(novelty->n_channels, sample, statistics, 1);
	const float *point = statistics;
	double worst = least;

	if (texture.structure < 1 && texture.spread > LOUDER * novelty->loudest_noise)
		worst = GREATER(worst, texture.spread / fmax(LOUDER * novelty->loudest_noise,
		                                             texture.spread / FAILURE_SCORE));
	for (int32_t w = 0; w < novelty->n_watched; w++, point += N_STATISTICS)
	{
		const WatchedChannel *channel = &novelty->watched[w];

		if (isnan(point[0]) || channel->points.count == 0)
			continue;
		if (is_flat(point, 1) && !channel->was_flat)
			worst = GREATER(worst, FAILURE_SCORE);

		/* A point that lies within this reach shows that the channel is not the worst. */
		const double reach = worst * channel->limit;
		const float enough = (float) LESSER(reach * reach, FLT_MAX);
		const float squared = novelty_kernels()->least_distance(&channel->points, point, enough);

		if (squared > enough)
			worst = sqrtf(LESSER(squared, FLT_MAX)) / channel->limit;
	}
	return worst;
}
