/*
 * find_regimes.c
 *	  Finds the tight modes into which single readings fall, by k-means on a sample of them.
 *
 * Only channels with a gap in their histogram can tell such modes apart, and most data have none,
 * which ends the search at once.  Otherwise centres are added one at a time, and the answer is the
 * largest clustering in which every two clusters lie far apart in at least two channels.  One
 * channel is not enough, since the levels of any coarsely rounded sensor would pass for modes.
 */
#include "dataset/regimes.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"

/* The first so many readings are clustered, and all of them give the centres and spreads. */
#define N_CLUSTERED 1024
#define N_READINGS 16384

/* A gap is two nearly empty bins, with a fair share of the readings on either side. */
#define BINS_PER_DEVIATION 8
#define N_BINS (2 * (int32_t) MAX_REGIME_CENTER * BINS_PER_DEVIATION + 1)
#define GAP_SHARE 0.005
#define SIDE_SHARE 0.05

#define MAX_MARKERS 32
#define MIN_TELLING_MARKERS 2
#define N_CANDIDATES 8
#define N_ITERATIONS 4

/* A regime has this share of the readings, and is this many times its spread from any other. */
#define MIN_SHARE 0.02
#define SEPARATION 6

/* Values farther from the median than this multiple of the 80% quantile of that are strays. */
#define STRAY_RATIO 6

/* A channel's spread in one regime is at least this share of its spread over all of them. */
#define LEAST_SPREAD_SHARE 0.25

/* A channel weighs by the inverse of its spread plus this, so that no flat one decides alone. */
#define WEIGHT_SOFTENING 0.05

typedef struct DrawnReading
{
	const Sample *row;
	int32_t step;
} DrawnReading;

/* The channels with a gap are the markers.  A value is NaN where its channel is absent. */
typedef struct MarkerClusters
{
	int32_t n_markers;
	int32_t channels[MAX_MARKERS];
	float values[N_CLUSTERED][MAX_MARKERS];
	int32_t count;
	float centers[MAX_REGIMES][MAX_MARKERS];
	int32_t assigned[N_CLUSTERED];
	float distances[N_CLUSTERED];
} MarkerClusters;

typedef struct ModeMoments
{
	int32_t count; /* 0 if the channel was never read in the mode */
	float center;
	float spread;
} ModeMoments;

static void
draw_readings(const TrainingSet *set, Random *random, int32_t count, DrawnReading *readings)
{
	for (int32_t i = 0; i < count; i++)
	{
		readings[i].row = &set->rows[random_below(random, set->n_rows)];
		readings[i].step = (int32_t) random_below(random, readings[i].row->length);
	}
}

static void
read_channel(const DrawnReading *readings, int32_t count, int32_t channel, float *values)
{
	for (int32_t i = 0; i < count; i++)
	{
		const float *x = sample_channel(readings[i].row, channel);

		values[i] = x != NULL ? x[readings[i].step] : NAN;
	}
	check_cancel();
}

static bool
has_gap(const float *values)
{
	int32_t bins[N_BINS] = {0};
	int32_t count = 0;

	for (int32_t i = 0; i < N_CLUSTERED; i++)
		if (fabsf(values[i]) < MAX_REGIME_CENTER)
		{
			bins[(int32_t) ((values[i] + MAX_REGIME_CENTER) * BINS_PER_DEVIATION)]++;
			count++;
		}
	for (int32_t bin = 0, below = 0; bin + 1 < N_BINS; below += bins[bin++])
	{
		const int32_t within = bins[bin] + bins[bin + 1];

		if (within <= GAP_SHARE * count &&
		    LESSER(below, count - below - within) > SIDE_SHARE * count)
			return true;
	}
	return false;
}

static void
find_markers(const DrawnReading *readings, int32_t n_channels, MarkerClusters *clusters)
{
	float values[N_CLUSTERED];

	for (int32_t c = 0; c < n_channels && clusters->n_markers < MAX_MARKERS; c++)
	{
		read_channel(readings, N_CLUSTERED, c, values);
		if (!has_gap(values))
			continue;
		for (int32_t i = 0; i < N_CLUSTERED; i++)
			clusters->values[i][clusters->n_markers] = values[i];
		clusters->channels[clusters->n_markers++] = c;
	}
}

/* The mean and deviation of the values that are assigned to a mode, without its strays. */
static ModeMoments
measure_mode(const float *values, int32_t stride, const int32_t *assigned, int32_t count,
             int32_t mode, float *work)
{
	float *own = work;
	float *distances = work + count;
	int32_t n_own = 0;

	for (int64_t i = 0; i < count; i++)
		if (assigned[i] == mode && !isnan(values[i * stride]))
			own[n_own++] = values[i * stride];
	if (n_own == 0)
		return (ModeMoments){0};

	const float median = select_float(own, n_own, n_own / 2);

	for (int32_t i = 0; i < n_own; i++)
		distances[i] = fabsf(own[i] - median);

	const float reach = STRAY_RATIO * select_float(distances, n_own, 4 * n_own / 5);
	int32_t n_kept = 0;
	double sum = 0;
	double squares = 0;

	for (int32_t i = 0; i < n_own; i++)
	{
		const float offset = own[i] - median;

		if (fabsf(offset) > reach)
			continue;
		n_kept++;
		sum += offset;
		squares += (double) offset * offset;
	}
	return (ModeMoments){n_own, (float) (median + sum / n_kept),
	                     (float) sqrt(GREATER(squares - sum * sum / n_kept, 0) / n_kept)};
}

static float
marker_distance(const float *values, const float *center, int32_t n_markers)
{
	float distance = 0;

	for (int32_t m = 0; m < n_markers; m++)
		distance += isnan(values[m]) ? 0 : fabsf(values[m] - center[m]);
	return distance;
}

/* One round of Lloyd's algorithm. */
static void
move_centers(MarkerClusters *clusters)
{
	double sums[MAX_REGIMES][MAX_MARKERS] = {0};
	int32_t counts[MAX_REGIMES][MAX_MARKERS] = {0};

	for (int32_t i = 0; i < N_CLUSTERED; i++)
	{
		const float *values = clusters->values[i];

		clusters->distances[i] = INFINITY;
		for (int32_t r = 0; r < clusters->count; r++)
		{
			const float distance =
			    marker_distance(values, clusters->centers[r], clusters->n_markers);

			if (distance < clusters->distances[i])
			{
				clusters->distances[i] = distance;
				clusters->assigned[i] = r;
			}
		}
		for (int32_t m = 0; m < clusters->n_markers; m++)
			if (fabsf(values[m]) < MAX_REGIME_CENTER)
			{
				sums[clusters->assigned[i]][m] += values[m];
				counts[clusters->assigned[i]][m]++;
			}
	}
	for (int32_t r = 0; r < clusters->count; r++)
		for (int32_t m = 0; m < clusters->n_markers; m++)
			if (counts[r][m] > 0)
				clusters->centers[r][m] = (float) (sums[r][m] / counts[r][m]);
	check_cancel();
}

/* A reading, with a chance in proportion to its distance from its centre. */
static int32_t
draw_far_reading(const MarkerClusters *clusters, Random *random)
{
	double total = 0;
	int32_t drawn = 0;

	for (int32_t i = 0; i < N_CLUSTERED; i++)
	{
		total += clusters->distances[i];
		if (random_uniform(random) * total < clusters->distances[i])
			drawn = i;
	}
	return drawn;
}

/* Greedy k-means++: of a few far readings, the one that brings the others nearest. */
static void
add_center(MarkerClusters *clusters, Random *random)
{
	double best = -1;

	for (int32_t tries = 0; tries < N_CANDIDATES; tries++)
	{
		const int32_t drawn = draw_far_reading(clusters, random);
		float center[MAX_MARKERS] = {0};
		double gain = 0;

		for (int32_t m = 0; m < clusters->n_markers; m++)
			center[m] = fabsf(clusters->values[drawn][m]) < MAX_REGIME_CENTER
			                ? clusters->values[drawn][m]
			                : clusters->centers[clusters->assigned[drawn]][m];
		for (int32_t i = 0; i < N_CLUSTERED; i++)
			gain += fdimf(clusters->distances[i],
			              marker_distance(clusters->values[i], center, clusters->n_markers));
		if (gain > best)
		{
			best = gain;
			memcpy(clusters->centers[clusters->count], center, sizeof(center));
		}
	}
	clusters->count++;
}

static bool
lie_apart(const ModeMoments *one, const ModeMoments *other, int32_t n_markers)
{
	int32_t n_telling = 0;

	for (int32_t m = 0; m < n_markers; m++)
		n_telling += one[m].count > 0 && other[m].count > 0 &&
		             fabsf(one[m].center - other[m].center) >
		                 SEPARATION * (one[m].spread + other[m].spread + FLAT_IN_REGIME) / 2;
	return n_telling >= MIN_TELLING_MARKERS;
}

static bool
are_regimes(const MarkerClusters *clusters, float *work)
{
	ModeMoments moments[MAX_REGIMES][MAX_MARKERS];

	for (int32_t r = 0; r < clusters->count; r++)
	{
		int32_t size = 0;

		for (int32_t m = 0; m < clusters->n_markers; m++)
		{
			moments[r][m] = measure_mode((const float *) clusters->values + m, MAX_MARKERS,
			                             clusters->assigned, N_CLUSTERED, r, work);
			size = GREATER(size, moments[r][m].count);
		}
		if (size < MIN_SHARE * N_CLUSTERED)
			return false;
		for (int32_t other = 0; other < r; other++)
			if (!lie_apart(moments[r], moments[other], clusters->n_markers))
				return false;
	}
	return true;
}

/* The regimes as far as the markers know them, which is enough to assign readings. */
static Regimes
marked_regimes(const MarkerClusters *clusters, int32_t n_channels)
{
	float *centers = NEW_ZEROS((size_t) clusters->count * n_channels, float);
	float *weights = NEW_ZEROS(n_channels, float);

	for (int32_t m = 0; m < clusters->n_markers; m++)
	{
		weights[clusters->channels[m]] = 1;
		for (int32_t r = 0; r < clusters->count; r++)
			centers[r * n_channels + clusters->channels[m]] = clusters->centers[r][m];
	}
	return (Regimes){clusters->count, n_channels, .centers = centers, .weights = weights};
}

/* Assigns the readings by rough regimes, and measures every channel in each. */
static Regimes
measure_regimes(const Regimes *rough, const DrawnReading *readings, float *work)
{
	const int32_t n_channels = rough->n_channels;
	int32_t *assigned = NEW_ARRAY(N_READINGS, int32_t);
	float *values = NEW_ARRAY(N_READINGS, float);
	float *shares = NEW_ZEROS(rough->count, float);
	float *centers = NEW_ARRAY((size_t) rough->count * n_channels, float);
	float *spreads = NEW_ARRAY((size_t) rough->count * n_channels, float);
	float *weights = NEW_ARRAY(n_channels, float);

	for (int32_t i = 0; i < N_READINGS; i++)
	{
		regimes_assign(rough, readings[i].row, readings[i].step, 1, &assigned[i]);
		shares[assigned[i]] += 1.0f / N_READINGS;
	}
	for (int32_t c = 0; c < n_channels; c++)
	{
		ModeMoments moments[MAX_REGIMES];
		double variance = 0;

		read_channel(readings, N_READINGS, c, values);
		for (int32_t r = 0; r < rough->count; r++)
		{
			moments[r] = measure_mode(values, 1, assigned, N_READINGS, r, work);
			variance += (double) shares[r] * moments[r].spread * moments[r].spread;
		}

		const double pooled = sqrt(variance);

		/* Where there is no spread to go by, the channel keeps the unit that it had. */
		for (int32_t r = 0; r < rough->count; r++)
		{
			centers[r * n_channels + c] = moments[r].center;
			spreads[r * n_channels + c] =
			    pooled < FLAT_IN_REGIME || moments[r].count == 0
			        ? 1
			        : (float) GREATER(moments[r].spread, LEAST_SPREAD_SHARE * pooled);
		}
		weights[c] = (float) (1 / (pooled + WEIGHT_SOFTENING));
	}
	return (Regimes){rough->count, n_channels, shares, centers, spreads, weights};
}

const Regimes *
regimes_find(const TrainingSet *set, uint64_t seed)
{
	const int32_t n_channels = set->schema->channels.count;

	if (n_channels < MIN_TELLING_MARKERS || n_channels > MAX_REGIME_CHANNELS)
		return NULL;

	Random random = random_start(seed, 0);
	DrawnReading *readings = NEW_ARRAY(N_READINGS, DrawnReading);
	MarkerClusters *clusters = NEW(MarkerClusters);

	draw_readings(set, &random, N_CLUSTERED, readings);
	find_markers(readings, n_channels, clusters);
	if (clusters->n_markers < MIN_TELLING_MARKERS)
		return NULL;

	float *work = NEW_ARRAY(2 * (size_t) N_READINGS, float);
	Regimes *regimes = NEW(Regimes);

	clusters->count = 1;
	move_centers(clusters);
	while (clusters->count < MAX_REGIMES)
	{
		add_center(clusters, &random);
		for (int32_t round = 0; round < N_ITERATIONS; round++)
			move_centers(clusters);
		if (are_regimes(clusters, work))
			*regimes = marked_regimes(clusters, n_channels);
	}
	if (regimes->count == 0)
		return NULL;
	draw_readings(set, &random, N_READINGS - N_CLUSTERED, readings + N_CLUSTERED);
	*regimes = measure_regimes(regimes, readings, work);
	return regimes;
}
