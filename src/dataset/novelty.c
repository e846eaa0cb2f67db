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

typedef struct WatchedChannel
{
	float limit;
	StatisticPoints points; /* none if no sampled row had the channel */
} WatchedChannel;

struct Novelty
{
	int32_t n_channels;
	int32_t n_watched;
	WatchedChannel *watched;
};

/* Writes NaN for the watched channels that the sample lacks.  Statistic s of w is at (3 w + s)
 * stride. */
static void
measure(int32_t n_channels, const Sample *sample, float *statistics, int64_t stride)
{
	const int32_t n_watched = LESSER(n_channels, MAX_WATCHED);
	const int32_t length = sample->length;
	const float *x = sample->values;

	for (int64_t c = 0, w = 0; w < n_watched; c++)
	{
		const bool present = sample->present == NULL || sample->present[c];

		if (c == w * n_channels / n_watched)
		{
			float *point = statistics + N_STATISTICS * w++ * stride;
			double sums[3] = {0};

			for (int32_t first = 1; present && first < length; first += CANCEL_PERIOD)
			{
				novelty_kernels()->add_sums(x + first, LESSER(CANCEL_PERIOD, length - first), x[0],
				                            sums);
				check_cancel();
			}

			const double shift = sums[0] / length;
			const float spread =
			    (float) (sqrt(GREATER(sums[1] / length - shift * shift, 0)) + FLAT_SPREAD);
			const float steps = (float) (sums[2] / length);

			point[0] = present ? (float) (x[0] + shift) : NAN;
			point[stride] = logf(spread);
			point[2 * stride] = ROUGHNESS_WEIGHT * steps / spread;
		}
		x += present ? length : 0;
	}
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

/* Stored for each watched channel: its limit, the number of its points, and each statistic of all.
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

	for (int32_t i = 0; i < set.n_rows; i++)
		measure(n_channels, &set.rows[i], statistics + i, stride);
	for (int32_t w = 0; w < n_watched; w++)
	{
		float *distances = statistics + N_STATISTICS * stride * w;

		watched[w].points =
		    choose_points(&set, prior != NULL ? &prior->watched[w].points : &(StatisticPoints){0},
		                  max_points, distances, stride);
		watched[w].limit =
		    fmaxf(quantile(distances, set.n_rows, CHANNEL_QUANTILE), MIN_LIMIT / MARGIN / 2);
		for (int32_t i = 0; i < set.n_rows; i++)
			scores[i] = fmaxf(scores[i], distances[i] / watched[w].limit);
	}

	const float factor = MARGIN * quantile(scores, set.n_rows, ROW_QUANTILE);

	for (int32_t w = 0; w < n_watched; w++)
	{
		const StatisticPoints *points = &watched[w].points;

		/* The rows of a fine-tuning are too few, and too alike, to set limits. */
		write_double(out, prior != NULL ? prior->watched[w].limit
		                                : fmaxf(factor * watched[w].limit, MIN_LIMIT));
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
	for (int32_t w = 0; w < novelty->n_watched; w++)
	{
		const double limit = read_double(in);
		const int32_t count = read_int(in, 0, MAX_POINTS);

		if (limit < FLT_MIN || limit > FLT_MAX)
			reader_fail(in, "a limit of novelty is out of range");
		novelty->watched[w] = (WatchedChannel){
		    (float) limit, {read_floats(in, (int64_t) N_STATISTICS * count), count, count}};
	}
	return novelty;
}

double
novelty_score(const Novelty *novelty, const Sample *sample)
{
	float *statistics = NEW_ARRAY((size_t) N_STATISTICS * novelty->n_watched, float);
	const float *point = statistics;
	double worst = 0;

	measure(novelty->n_channels, sample, statistics, 1);
	for (int32_t w = 0; w < novelty->n_watched; w++, point += N_STATISTICS)
	{
		const WatchedChannel *channel = &novelty->watched[w];

		if (!isnan(point[0]) && channel->points.count > 0)
			worst = fmax(
			    worst,
			    sqrtf(fminf(novelty_kernels()->least_distance(&channel->points, point), FLT_MAX)) /
			        channel->limit);
	}
	return worst;
}
