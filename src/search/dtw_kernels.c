/*
 * dtw_kernels.c
 *	  Fills the band of dynamic time warping, several cells at a time.
 *
 * A cell needs its left neighbour, so a row cannot be a vector.  One pair of series goes by
 * antidiagonals, whose cells are independent.  A search gives each lane a window of its own.  It
 * tries Keogh's lower bound first, both ways round, and abandons a bound or the recurrence as soon
 * as every lane is past the limit.
 */
#include "search/dtw_kernels.h"

#include <math.h>

#include "base/error.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/vector.h"

/* The terms of a lower bound between two comparisons with the limit. */
#define BOUND_TERMS 4

/* A band of up to this many vectors is kept in registers. */
#define NARROW_VECTORS INT64_C(4)

/* The last lane of before, and then all but the last of v. */
VECTOR_INLINE VDouble
shift_in(VDouble before, VDouble v)
{
#if defined(__AVX512F__)
	return (VDouble) _mm512_alignr_epi64((X86Integers) v, (X86Integers) before, DOUBLE_LANES - 1);
#elif defined(__AVX2__)
	return _mm256_shuffle_pd(_mm256_permute2f128_pd(before, v, 0x21), v, 5);
#else
	return (VDouble){before[1], v[0]};
#endif
}

/* All but the first lane of v, and then the first of after. */
VECTOR_INLINE VDouble
shift_out(VDouble v, VDouble after)
{
#if defined(__AVX512F__)
	return (VDouble) _mm512_alignr_epi64((X86Integers) after, (X86Integers) v, 1);
#elif defined(__AVX2__)
	return _mm256_shuffle_pd(v, _mm256_permute2f128_pd(v, after, 0x21), 5);
#else
	return (VDouble){v[1], after[0]};
#endif
}

/* The costs of the cells from (i, diagonal - i) on, down the antidiagonal. */
VECTOR_INLINE VDouble
diagonal_costs(const DtwPair *pair, int32_t n_channels, int64_t diagonal, int64_t i)
{
	const double *a = pair->longer + i;
	const double *b = pair->reversed + (pair->band.shorter - 1 - diagonal + i);
	VDouble difference = vd_load(a) - vd_load(b);
	VDouble costs = difference * difference;

	for (int32_t c = 1; c < n_channels; c++)
	{
		difference = vd_load(a + c * pair->band.longer) - vd_load(b + c * pair->band.shorter);
		costs += difference * difference;
	}
	return costs;
}

/* The cells of one antidiagonal that lie in the band, by their steps in the longer series. */
typedef struct Antidiagonal
{
	int64_t number; /* the sum of a cell's two steps */
	int64_t first;
	int64_t end;
	bool moved; /* first is one more than on the antidiagonal before */
} Antidiagonal;

/* Whether step + dtw_band_centre(step) < number, without the division. */
VECTOR_INLINE bool
is_centred_before(const DtwBand *band, int64_t step, int64_t number)
{
	return 2 * step * (band->longer + band->shorter - 2) < (2 * number - 1) * (band->longer - 1);
}

VECTOR_INLINE void
next_antidiagonal(const DtwBand *band, Antidiagonal *line)
{
	const int64_t number = ++line->number;

	line->moved = number - line->first >= band->shorter ||
	              is_centred_before(band, line->first, number - band->radius);
	if (line->moved)
		line->first++;
	if (line->end < band->longer && is_centred_before(band, line->end, number + band->radius + 1))
		line->end++;
}

/*
 * Replaces the cells of the antidiagonal before by those of this one.  Both count from their own
 * first cell, and are infinite past their last.  So one of a cell's two neighbours is in its own
 * lane, and the other in a lane beside it.  One of the two is also the diagonal neighbour of the
 * next cell in that lane, and is kept in corners.
 */
VECTOR_INLINE void
fill_antidiagonal(const DtwPair *pair, int32_t n_channels, int64_t n_vectors,
                  const Antidiagonal *line, bool moved, bool next_moves, VDouble *cells,
                  VDouble *corners)
{
	const VDouble infinity = vd_splat(INFINITY);
	VDouble before = infinity;
	VLong lanes = vl_iota();

#pragma GCC unroll 4
	for (int64_t v = 0; v < n_vectors; v++, lanes += DOUBLE_LANES)
	{
		const VDouble old = cells[v];
		const VDouble upper = moved ? old : shift_in(before, old);
		const VDouble left = moved ? shift_out(old, cells[v + 1]) : old;
		const VDouble costs = vd_select(
		    lanes < line->end - line->first,
		    diagonal_costs(pair, n_channels, line->number, line->first + v * DOUBLE_LANES),
		    infinity);

		cells[v] = costs + vd_min(vd_min(corners[v], old), moved ? left : upper);
		corners[v] = next_moves ? left : upper;
		before = old;
	}
}

/* Fills count antidiagonals: n_vectors of each, or if that is 0, as many as it needs. */
VECTOR_INLINE void
fill_antidiagonals(const DtwPair *pair, int32_t n_channels, int64_t n_vectors, int64_t count,
                   Antidiagonal *next, VDouble *cells, VDouble *corners)
{
	for (; count > 0; count--)
	{
		const Antidiagonal line = *next;

		/* One cell more is the neighbour of a cell that the next antidiagonal may gain. */
		const int64_t n_filled =
		    n_vectors > 0 ? n_vectors : (line.end - line.first) / DOUBLE_LANES + 1;

		ASSERT(line.end - line.first <= pair->width);
		next_antidiagonal(&pair->band, next);
		if (line.moved)
			fill_antidiagonal(pair, n_channels, n_filled, &line, true, next->moved, cells, corners);
		else
			fill_antidiagonal(pair, n_channels, n_filled, &line, false, next->moved, cells,
			                  corners);
	}
}

/* The same in registers, which spares each antidiagonal the wait for the stores of the last. */
VECTOR_INLINE void
fill_narrow_antidiagonals(const DtwPair *pair, int64_t n_vectors, int64_t count, Antidiagonal *next)
{
	VDouble cells[NARROW_VECTORS + 1], corners[NARROW_VECTORS];

	UNROLLED for (int64_t v = 0; v < n_vectors; v++)
	{
		cells[v] = vd_load(pair->cells + v * DOUBLE_LANES);
		corners[v] = vd_load(pair->corners + v * DOUBLE_LANES);
	}
	cells[n_vectors] = vd_splat(INFINITY);
	fill_antidiagonals(pair, 1, n_vectors, count, next, cells, corners);
	UNROLLED for (int64_t v = 0; v < n_vectors; v++)
	{
		vd_store(pair->cells + v * DOUBLE_LANES, cells[v]);
		vd_store(pair->corners + v * DOUBLE_LANES, corners[v]);
	}
}

static double
warp_pair(const DtwPair *given)
{
	const DtwPair pair = *given; /* which no store can be taken to change */
	const int64_t period = ceil_div(CANCEL_PERIOD, pair.width * pair.n_channels);
	VDouble *cells = (VDouble *) pair.cells, *corners = (VDouble *) pair.corners;
	Antidiagonal next = {0, 0, 1};

	for (int64_t v = 0; v < dtw_pair_room(&pair) / DOUBLE_LANES; v++)
		cells[v] = corners[v] = vd_splat(INFINITY);
	corners[0] = vd_select(vl_iota() == 0, vd_splat(0), corners[0]);
	for (int64_t left = pair.band.longer + pair.band.shorter - 1; left > 0; left -= period)
	{
		const int64_t count = LESSER(left, period);

		if (pair.n_channels > 1)
			fill_antidiagonals(&pair, pair.n_channels, 0, count, &next, cells, corners);
		else if (pair.width <= NARROW_VECTORS / 2 * DOUBLE_LANES)
			fill_narrow_antidiagonals(&pair, NARROW_VECTORS / 2, count, &next);
		else if (pair.width <= NARROW_VECTORS * DOUBLE_LANES)
			fill_narrow_antidiagonals(&pair, NARROW_VECTORS, count, &next);
		else
			fill_antidiagonals(&pair, 1, 0, count, &next, cells, corners);
		check_cancel();
	}
	return cells[0][0];
}

/* Runs double in length.  A missing value spoils only windows that have no distance anyway. */
static void
bound_runs(const DtwBlock *block)
{
	const int64_t count = block->n_channels * block->stride;

	for (int64_t i = 0; i < count; i++)
	{
		block->lows[i] = isnan(block->values[i]) ? INFINITY : block->values[i];
		block->highs[i] = isnan(block->values[i]) ? -INFINITY : block->values[i];
	}
	for (int64_t covered = 1; covered < block->run_length; covered *= 2)
	{
		const int64_t shift = LESSER(covered, block->run_length - covered);

		for (int64_t i = 0; i + shift + DOUBLE_LANES <= count; i += DOUBLE_LANES)
		{
			vd_store(block->lows + i,
			         vd_min(vd_load(block->lows + i), vd_load(block->lows + i + shift)));
			vd_store(block->highs + i,
			         vd_max(vd_load(block->highs + i), vd_load(block->highs + i + shift)));
		}
	}
}

/* Turns a vector of windows' energies into scales.  Gives NaN for those without a distance, or 0.
 */
VECTOR_INLINE VDouble
scale_windows(const DtwBlock *block, int32_t n_channels, int64_t length, int64_t window)
{
	VDouble missing = {0};

	for (int32_t c = 0; c < n_channels; c++)
	{
		double *scales = block->scales + c * block->stride + window;
		const VDouble energies = vd_load(scales);

		missing += energies * 0;
		vd_store(scales, vd_select(energies > 0, vd_sqrt((double) length / energies), vd_splat(0)));
	}
	return missing;
}

/* Puts values of one channel on the scales of a vector of windows. */
VECTOR_INLINE VDouble
normalised(const DtwBlock *block, int64_t at, VDouble values)
{
	if (!block->znorm)
		return values;
	return (values - vd_load(block->values + at) - vd_load(block->offsets + at)) *
	       vd_load(block->scales + at);
}

VECTOR_INLINE VDouble
window_values(const DtwBlock *block, int32_t channel, int64_t window, int64_t step)
{
	const int64_t at = channel * block->stride + window;

	return normalised(block, at, vd_load(block->values + at + step));
}

VECTOR_INLINE VDouble
squared_excess(VDouble values, VDouble lower, VDouble upper)
{
	const VDouble excess = values - vd_min(vd_max(values, lower), upper);

	return excess * excess;
}

/* Whether any window is below its limit by the least that each of its values can cost. */
VECTOR_INLINE bool
passes_row_bound(const DtwBlock *block, int32_t n_channels, const DtwEnvelope *envelope,
                 int64_t window, VDouble limits)
{
	const EnvelopePoint *points = envelope->points;
	const int64_t n_points = envelope->length * n_channels;
	VDouble *terms = (VDouble *) block->row_bounds;
	VDouble bounds = {0};

	for (int64_t p = 0; p < n_points && vd_above(limits, bounds);)
		UNROLLED for (int term = 0; term < BOUND_TERMS && p < n_points; term++, p++)
		{
			const EnvelopePoint point = points[p];
			const int32_t c = n_channels == 1 ? 0 : point.channel;

			bounds += terms[point.step * n_channels + c] =
			    squared_excess(window_values(block, c, window, point.step), vd_splat(point.lower),
			                   vd_splat(point.upper));
		}
	return vd_above(limits, bounds);
}

/* The same by the values of the query.  What its ends cost is known from the rows. */
VECTOR_INLINE bool
passes_column_bound(const DtwBlock *block, int32_t n_channels, const DtwEnvelope *envelope,
                    int64_t window, VDouble limits)
{
	const QueryPoint *points = envelope->query_points;
	const int64_t n_points = (block->query_length - 2) * n_channels;
	const VDouble *rows = (const VDouble *) block->row_bounds;
	VDouble *terms = (VDouble *) block->column_bounds;
	VDouble bounds = {0};

	for (int32_t c = 0; c < n_channels; c++)
	{
		terms[n_points + n_channels + c] = rows[(envelope->length - 1) * n_channels + c];
		bounds += rows[c] + terms[n_points + n_channels + c];
	}
	for (int64_t p = 0; p < n_points && vd_above(limits, bounds);)
		UNROLLED for (int term = 0; term < BOUND_TERMS && p < n_points; term++, p++)
		{
			const QueryPoint point = points[p];
			const int32_t c = n_channels == 1 ? 0 : point.channel;
			const int64_t at = c * block->stride + window;
			const VDouble low = vd_min(vd_load(block->lows + at + point.runs[0]),
			                           vd_load(block->lows + at + point.runs[1]));
			const VDouble high = vd_max(vd_load(block->highs + at + point.runs[0]),
			                            vd_load(block->highs + at + point.runs[1]));

			bounds += terms[point.step * n_channels + c] = squared_excess(
			    vd_splat(point.value), normalised(block, at, low), normalised(block, at, high));
		}
	return vd_above(limits, bounds);
}

/* Replaces the first term of each step by how much of the limits the later steps leave. */
VECTOR_INLINE const VDouble *
find_rooms(double *bounds, int32_t n_channels, int64_t length, VDouble limits)
{
	VDouble *terms = (VDouble *) bounds;

	for (int64_t step = length - 1; step > 0; step--)
	{
		const VDouble room = limits;

		for (int32_t c = 0; c < n_channels; c++)
			limits -= terms[step * n_channels + c];
		terms[step * n_channels] = room;
	}
	terms[0] = limits;
	return terms;
}

/* The costs in column j of a row, given its values in the first channel and the others' costs. */
VECTOR_INLINE VDouble
cell_costs(const DtwBlock *block, int32_t n_channels, VDouble values, int64_t j)
{
	const VDouble difference = values - block->query[j];

	return n_channels > 1 ? difference * difference + ((const VDouble *) block->costs)[j]
	                      : difference * difference;
}

/* Whether any lane can still end below its limit, going through this cell. */
VECTOR_INLINE bool
is_live(VDouble cell, VDouble row_room, VDouble column_room)
{
	return vd_above(vd_min(row_room, column_room), cell);
}

/*
 * The squared distances of a vector of windows; any that is not below its limit may be too high.
 * Each row covers only what the live cells of the row before can lead to.
 */
VECTOR_INLINE VDouble
warp_lanes(const DtwBlock *block, int32_t n_channels, const DtwEnvelope *envelope, int64_t window,
           VDouble limits)
{
	const VDouble infinity = vd_splat(INFINITY);
	const VDouble *row_rooms = find_rooms(block->row_bounds, n_channels, envelope->length, limits);
	const VDouble *column_rooms =
	    find_rooms(block->column_bounds, n_channels, block->query_length, limits);
	VDouble *row = (VDouble *) block->row + 1;
	VDouble *costs = (VDouble *) block->costs;
	int64_t first = -1; /* the live cells of the row before */
	int64_t last = -1;

	row[-1] = vd_splat(0);
	for (int64_t step = 0; step < envelope->length; step++)
	{
		const DtwReach reach = envelope->reaches[step];
		const int64_t start = GREATER(first, reach.first);
		const VDouble room = row_rooms[step * n_channels];
		const VDouble values = window_values(block, 0, window, step);
		VDouble corner = start > first ? row[start - 1] : infinity;
		VDouble left = infinity;
		int64_t j = start;

		check_cancel_every(step, CANCEL_PERIOD / 256);
		for (int32_t c = 1; c < n_channels; c++)
		{
			const VDouble others = window_values(block, c, window, step);

			for (int64_t i = start; i <= reach.last; i++)
			{
				const VDouble difference = others - block->query[c * block->query_length + i];

				costs[i] = c > 1 ? costs[i] + difference * difference : difference * difference;
			}
		}
		for (const int64_t end = LESSER(last, reach.last) + 1; j < end; j++)
		{
			const VDouble above = row[j];

			row[j] = left =
			    cell_costs(block, n_channels, values, j) + vd_min(vd_min(corner, above), left);
			corner = above;
		}
		for (; j <= reach.last &&
		       (j == last + 1 ||
		        (j > start && is_live(left, room, column_rooms[(j - 1) * n_channels])));
		     j++)
		{
			row[j] = left = cell_costs(block, n_channels, values, j) + vd_min(corner, left);
			corner = infinity;
		}
		for (last = j - 1;
		     last >= start && !is_live(row[last], room, column_rooms[last * n_channels]);)
			last--;
		if (last < start)
			return infinity;
		for (first = start; !is_live(row[first], room, column_rooms[first * n_channels]);)
			first++;
	}
	return last == block->query_length - 1 ? row[last] : infinity;
}

VECTOR_INLINE void
warp_block(const DtwBlock *block, int32_t n_channels, const DtwEnvelope *envelope, int64_t count,
           double limit, double *squares, int32_t *lengths)
{
	for (int64_t window = 0; window < count; window += DOUBLE_LANES)
	{
		/* No number is below NaN, which so rules out a lane. */
		const VDouble limits =
		    vd_select(vl_iota() < count - window,
		              vd_min(vd_load(squares + window), vd_splat(limit)), vd_splat(NAN)) +
		    scale_windows(block, n_channels, envelope->length, window);

		if (!passes_row_bound(block, n_channels, envelope, window, limits) ||
		    !passes_column_bound(block, n_channels, envelope, window, limits))
			continue;
		check_cancel();

		const VDouble found = warp_lanes(block, n_channels, envelope, window, limits);

		for (int lane = 0; lane < DOUBLE_LANES; lane++)
			if (found[lane] < limits[lane])
			{
				squares[window + lane] = found[lane];
				lengths[window + lane] = (int32_t) envelope->length;
			}
	}
}

static void
warp_windows(const DtwBlock *block, const DtwEnvelope *envelope, int64_t count, double limit,
             double *squares, int32_t *lengths)
{
	const DtwBlock local = *block; /* which no store can be taken to change */

	if (local.n_channels == 1)
		warp_block(&local, 1, envelope, count, limit, squares, lengths);
	else
		warp_block(&local, local.n_channels, envelope, count, limit, squares, lengths);
}

DEFINE_KERNELS(DtwKernels, dtw_kernels) = {warp_pair, bound_runs, warp_windows};
