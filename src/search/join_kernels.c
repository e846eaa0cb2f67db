/*
 * join_kernels.c
 *	  Sweeps a band of diagonals, whose running sums stay in registers.
 *
 * If normalised, a sum is a covariance, and a cell's cost is half its squared distance divided by
 * the length: the two half energies, less the correlation in each channel.
 * If raw, a sum is one of squared differences, and the cost is the total over the channels.
 */
#include "search/join_kernels.h"

#include <float.h>
#include <math.h>

#include "base/numbers.h"
#include "base/vector.h"

#define BAND_VECTORS 4
#define BAND_WIDTH ((int64_t) BAND_VECTORS * DOUBLE_LANES)
#define EACH_VECTOR(v) UNROLLED for (int64_t v = 0; (v) < BAND_VECTORS; (v)++)

/* A normalised cost below this is rounding error, so that exact repeats tie. */
#define LEAST_UNIT_COST 0x1p-47

/*
 * Each step rounds a raw sum in its last bit, and adds this share of it to its floor.  So a sum
 * above its floor has at least 24 good bits, and more as the roundings cancel.
 */
#define FLOOR_SHARE 0x1p-28

_Static_assert(BAND_WIDTH <= MAX_BAND, "the padding must cover a band");

/* The key of a cell that has no distance is NaN, which vd_min() passes over. */
VECTOR_INLINE void
record_keys(const VDouble *keys, double *row_key, double *column_keys)
{
	VDouble least = vd_splat(INFINITY);

	EACH_VECTOR(v)
	{
		double *columns = column_keys + v * DOUBLE_LANES;

		vd_store(columns, vd_min(keys[v], vd_load(columns)));
		least = vd_min((VDouble) ((VLong) keys[v] | 1), least);
	}
	if (vd_above(vd_splat(*row_key), least) != 0)
	{
		double key = *row_key;

		UNROLLED for (int lane = 0; lane < DOUBLE_LANES; lane++) key = LESSER(least[lane], key);
		*row_key = key;
	}
}

VECTOR_INLINE int64_t
sweep_as(const Band *shared, const Sweep *sweep, bool znorm, bool first_channel, bool last_channel)
{
	const Band band = *shared;
	const JoinTerms rows = *sweep->rows;
	const JoinTerms columns = *sweep->columns;
	const double *energies = band.column_energies + band.diagonal;
	double *column_keys = band.column_keys + band.diagonal;
	const VDouble least_cost = vd_splat(znorm ? LEAST_UNIT_COST : DBL_MIN);
	const int64_t end_row = sweep->end_row;
	double *costs = sweep->costs;
	int64_t i = sweep->first_row;
	uint32_t fallen = 0;
	VDouble sums[BAND_VECTORS];
	VDouble floors[BAND_VECTORS];
	VLong tags[BAND_VECTORS];

	EACH_VECTOR(v)
	{
		sums[v] = vd_load(sweep->sums + v * DOUBLE_LANES);
		floors[v] = vd_load(sweep->floors + v * DOUBLE_LANES);
		tags[v] = band.tag + 2 * (vl_iota() + v * DOUBLE_LANES);
	}
	for (; i < end_row && fallen == 0; i++)
	{
		VDouble keys[BAND_VECTORS];
		uint32_t nearer = 0;

		EACH_VECTOR(v)
		{
			const int64_t j = i + v * DOUBLE_LANES;
			const int64_t column = j + band.diagonal;
			VDouble cost = first_channel ? band.row_energies[i] + vd_load(energies + j)
			                             : vd_load(costs + v * DOUBLE_LANES);

			if (znorm)
			{
				cost -= sums[v] * vd_load(columns.inverse_norm + column) * rows.inverse_norm[i];
				sums[v] += rows.df[i] * vd_load(columns.dg + column);
				sums[v] += rows.dg[i] * vd_load(columns.df + column);
			}
			else
			{
				const VDouble leaving = rows.values[i] - vd_load(columns.values + column);
				const VDouble entering =
				    rows.values[i + band.length] - vd_load(columns.values + column + band.length);

				cost += sums[v];
				floors[v] += FLOOR_SHARE * sums[v];
				sums[v] -= leaving * leaving;
				sums[v] += entering * entering;
				fallen |= vd_above(floors[v], sums[v]);
			}
			if (last_channel)
			{
				const VDouble bar = vd_max(vd_load(column_keys + j), vd_splat(band.row_keys[i]));

				keys[v] = (VDouble) (((VLong) vd_max(cost, least_cost) & ~band.tag_mask) | tags[v]);
				nearer |= vd_above(bar, keys[v]);
			}
			else
				vd_store(costs + v * DOUBLE_LANES, cost);
		}
		if (last_channel && __builtin_expect(nearer != 0, 0))
			record_keys(keys, band.row_keys + i, column_keys + i);
		if (!first_channel || !last_channel)
			costs += BAND_WIDTH;
	}
	EACH_VECTOR(v)
	{
		vd_store(sweep->sums + v * DOUBLE_LANES, sums[v]);
		if (!znorm)
			vd_store(sweep->floors + v * DOUBLE_LANES, floors[v]);
	}
	return i;
}

VECTOR_INLINE int64_t
sweep_channel(const Band *band, const Sweep *sweep, bool znorm)
{
	if (sweep->first_channel && sweep->last_channel)
		return sweep_as(band, sweep, znorm, true, true);
	if (sweep->first_channel)
		return sweep_as(band, sweep, znorm, true, false);
	if (sweep->last_channel)
		return sweep_as(band, sweep, znorm, false, true);
	return sweep_as(band, sweep, znorm, false, false);
}

static int64_t
sweep_rows(const Band *band, const Sweep *sweep)
{
	return band->znorm ? sweep_channel(band, sweep, true) : sweep_channel(band, sweep, false);
}

DEFINE_KERNELS(JoinKernels, join_kernels) = {BAND_WIDTH, sweep_rows};
