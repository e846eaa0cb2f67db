/*
 * window_kernels.c
 *	  Describes windows, and finds their nearest references.
 */
#include "anomaly/window_kernels.h"

#include <math.h>

#include "base/numbers.h"
#include "base/vector.h"

/* Added to every key, so that it is the bit pattern of a positive, normal float. */
#define KEY_OFFSET (1 << 28)

static void
statistics(const float *x, int32_t length, float *out)
{
	const VFloat origin = vf_splat(x[0]);
	VFloat sum = {0}, squares = {0}, least = {0}, greatest = {0};
	VFloat change_sum = {0}, change_squares = {0}, change_max = {0};

	for (int32_t step = 1; step < length; step += FLOAT_LANES)
	{
		VFloat value = {0};
		VFloat change = {0};

		if (step + FLOAT_LANES <= length)
		{
			value = vf_load(x + step) - origin;
			change = vf_load(x + step) - vf_load(x + step - 1);
		}
		else if (length > FLOAT_LANES)
		{
			/* The last vector overlaps the one before, whose lanes are left at zero. */
			const int32_t from = length - FLOAT_LANES;
			const VInt is_new = vi_iota() >= step - from;

			value = vf_select(is_new, vf_load(x + from) - origin, value);
			change = vf_select(is_new, vf_load(x + from) - vf_load(x + from - 1), change);
		}
		else
			for (int32_t i = 1; i < length; i++)
			{
				value[i] = x[i] - x[0];
				change[i] = x[i] - x[i - 1];
			}
		sum += value;
		squares += value * value;
		least = vf_min(least, value);
		greatest = vf_max(greatest, value);
		change_sum += vf_abs(change);
		change_squares += change * change;
		change_max = vf_max(change_max, vf_abs(change));
	}

	const float mean = vf_sum(sum) / (float) length;
	const float variance = vf_sum(squares) / (float) length - mean * mean;
	float low = 0, high = 0, largest = 0;

	UNROLLED for (int i = 0; i < FLOAT_LANES; i++)
	{
		low = LESSER(low, least[i]);
		high = GREATER(high, greatest[i]);
		largest = GREATER(largest, change_max[i]);
	}
	out[STATISTIC_MEAN] = x[0] + mean;
	out[STATISTIC_LEAST] = x[0] + low;
	out[STATISTIC_GREATEST] = x[0] + high;
	out[STATISTIC_DEVIATION] = sqrtf(GREATER(variance, 0));
	out[STATISTIC_RANGE] = high - low;
	out[STATISTIC_RMS_CHANGE] = sqrtf(vf_sum(change_squares) / (float) (length - 1));
	out[STATISTIC_MEAN_CHANGE] = vf_sum(change_sum) / (float) (length - 1);
	out[STATISTIC_LARGEST_CHANGE] = largest;
}

static void
average_down(const float *x, int32_t length, float origin, int32_t n_points, float *points)
{
	const float part = (float) length / (float) n_points;

	if (length == n_points)
	{
		for (int32_t i = 0; i < length; i++)
			points[i] = x[i] - origin;
		return;
	}
	for (int32_t i = 0, step = 0; i < n_points; i++)
	{
		const int32_t end = i + 1 < n_points ? (int32_t) ((float) (i + 1) * part) : length;
		const int32_t count = end - step;
		float sum = 0;

		if (count >= FLOAT_LANES)
		{
			VFloat sums = {0};

			for (; step + FLOAT_LANES <= end; step += FLOAT_LANES)
				sums += vf_load(x + step) - origin;
			sum = vf_sum(sums);
		}
		for (; step < end; step++)
			sum += x[step] - origin;
		points[i] = sum / (float) count;
	}
}

/*
 * The least key of a block for the query in each lane.  The key of a reference r is r'r / 2 - q'r,
 * which orders them as the distance does.  Positive floats are ordered as their bits are, so keys
 * are compared as floats, for which every CPU has a minimum.
 */
VECTOR_INLINE VFloat
least_key(const References *references, int32_t block, const VShort *negated, int32_t n_pairs)
{
	const int16_t *values = references->values + (int64_t) block * REFERENCE_BLOCK * 2 * n_pairs;
	VInt keys[REFERENCE_BLOCK];

	UNROLLED for (int r = 0; r < REFERENCE_BLOCK; r++) keys[r] =
	    vi_splat(references->half_squares[block * REFERENCE_BLOCK + r]) + KEY_OFFSET;
	for (int32_t p = 0; p < n_pairs; p++)
		UNROLLED for (int r = 0; r < REFERENCE_BLOCK; r++)
		{
			int32_t pair;

			memcpy(&pair, values + (int64_t) 2 * (r * n_pairs + p), sizeof(pair));
			keys[r] = vi_add_pair_products(keys[r], negated[p], (VShort) vi_splat(pair));
		}

	VFloat least = (VFloat) keys[0];

	UNROLLED for (int r = 1; r < REFERENCE_BLOCK; r++) least = vf_min(least, (VFloat) keys[r]);
	return least;
}

VECTOR_INLINE void
nearest_of_lanes(const References *references, const Queries *queries, int32_t lane,
                 int32_t n_pairs, float *distances)
{
	const VInt skip_first = vi_load(queries->skip_first + lane);
	const VInt skip_end = vi_load(queries->skip_end + lane);
	const VFloat none = vf_splat(INFINITY);
	VShort negated[SHAPE_POINTS / 2];
	VFloat best[N_NEAREST];
	VInt squares = {0};
	VFloat sum = {0};

	for (int32_t p = 0; p < n_pairs; p++)
	{
		memcpy(&negated[p], queries->pairs[p][lane], sizeof(VShort));
		negated[p] = -negated[p];
		squares = vi_add_pair_products(squares, negated[p], negated[p]);
	}
	UNROLLED for (int k = 0; k < N_NEAREST; k++) best[k] = none;
	for (int32_t block = 0; block < references->n_blocks; block++)
	{
		VFloat key = vf_select((skip_first <= block) & (skip_end > block), none,
		                       least_key(references, block, negated, n_pairs));

		UNROLLED for (int k = 0; k < N_NEAREST; k++)
		{
			const VFloat held = best[k];

			best[k] = vf_min(held, key);
			key = vf_max(held, key);
		}
	}
	for (int k = 0; k < N_NEAREST; k++)
	{
		const VInt keys = ((VInt) best[k] - KEY_OFFSET) & (best[k] < none);

		/* The 1 makes up for the halves that were rounded down. */
		sum += vf_sqrt(2 * __builtin_convertvector(keys + squares / 2 + 1, VFloat));
	}
	vf_store(distances + lane,
	         vf_select(best[N_NEAREST - 1] < none, sum / (float) N_NEAREST, vf_splat(NAN)));
}

static void
nearest(const References *references, const Queries *queries, int32_t count, float *distances)
{
	/* The usual widths are spelled out, so that their loops are unrolled. */
	for (int32_t lane = 0; lane < count; lane += FLOAT_LANES)
		if (references->width == N_STATISTICS)
			nearest_of_lanes(references, queries, lane, N_STATISTICS / 2, distances);
		else if (references->width == SHAPE_POINTS)
			nearest_of_lanes(references, queries, lane, SHAPE_POINTS / 2, distances);
		else
			nearest_of_lanes(references, queries, lane, references->width / 2, distances);
}

DEFINE_KERNELS(WindowKernels, window_kernels) = {statistics, average_down, nearest};
