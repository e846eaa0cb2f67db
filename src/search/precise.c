/*
 * precise.c
 *	  Measures a block of windows that are nearly equal to the query, in about linear time.
 *
 * Such a distance is the small difference of large sums, so the sums need more digits than a double
 * has.  Each value is therefore split into a high part, which is a small whole multiple of a power
 * of two, and a low part, which is the rest.  Sums of products of high parts are exact, even by FFT
 * once they are rounded to whole multiples.  The other sums are small, and so are their errors.
 */
#include "search/precise.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* High parts have a norm of about 2^22 quanta, so an FFT's error is far below half a quantum. */
#define HIGH_BITS 21

/* The error of a squared distance, relative to the squared sum of the norms of its two sides. */
#define PRECISE_ERROR 0x1p-61

typedef struct Split
{
	double *high;
	double *low;
	double quantum; /* the power of two of which the high parts are multiples */
} Split;

/* The sums of some split values and of their squares.  The first two are exact. */
typedef struct SplitSums
{
	double high;
	double high_squares;
	long double low;
	long double low_squares;
} SplitSums;

struct Precise
{
	const Correlator *correlator;
	Split values;
	Split pattern;
	double *spectra;
	double *high_high; /* the products of the high values with the high pattern */
	double *high_low;
	double *low_whole;
};

Precise *
precise_create(const Correlator *correlator)
{
	const int64_t length = correlator->length;
	const int64_t size = correlator->size;
	Precise *precise = NEW(Precise);

	*precise = (Precise){
	    .correlator = correlator,
	    .values = {NEW_SCRATCH(length + 2 * size, double), NEW_SCRATCH(length + 2 * size, double)},
	    .pattern = {NEW_SCRATCH(length, double), NEW_SCRATCH(length, double)},
	    .spectra = correlator_new_spectra(correlator),
	    .high_high = NEW_SCRATCH(size, double),
	    .high_low = NEW_SCRATCH(size, double),
	    .low_whole = NEW_SCRATCH(size, double)};
	return precise;
}

/* Rounds to a multiple of a power of two, by adding a number whose last bit has that worth. */
static inline double
round_to(double value, double quantum)
{
	return (value + 0x1.8p52 * quantum) - 0x1.8p52 * quantum;
}

/* The values may be the split's own low parts. */
static Split
split_values(Split split, const double *values, int64_t count, double norm)
{
	split.quantum = norm > 0 ? ldexp(1, ilogb(norm) - HIGH_BITS) : 1;
	check_cancel();
	for (int64_t i = 0; i < count; i++)
	{
		split.high[i] = round_to(values[i], split.quantum);
		split.low[i] = values[i] - split.high[i];
	}
	return split;
}

/* Adds the value at a step to the sums if sign is 1, and takes it away if -1. */
static inline void
update_sums(SplitSums *sums, const Split *split, int64_t step, double sign)
{
	const double high = split->high[step];
	const double low = split->low[step];

	sums->high += sign * high;
	sums->high_squares += sign * high * high;
	sums->low += sign * low;
	sums->low_squares += sign * low * (2 * high + low);
}

static SplitSums
first_sums(const Split *split, int64_t count)
{
	SplitSums sums = {0};

	check_cancel();
	for (int64_t i = 0; i < count; i++)
		update_sums(&sums, split, i, 1);
	return sums;
}

void
precise_measure(const Precise *precise, const SearchBlock *block, const QueryChannel *query,
                bool znorm, bool add)
{
	const Correlator *correlator = precise->correlator;
	const int64_t length = block->length;
	const int64_t n_values = block->count + length - 1;
	const double norm = search_kernels()->centre(block->values, n_values, precise->values.low);
	const double query_norm = sqrt(query->energy);
	const Split x = split_values(precise->values, precise->values.low, n_values, norm);
	const Split y = split_values(precise->pattern, query->pattern, length, query_norm);

	correlator_transform(correlator, y.high, precise->spectra);
	correlator_products(correlator, precise->spectra, x.high, block->count, precise->high_high);
	correlator_transform(correlator, y.low, precise->spectra);
	correlator_products(correlator, precise->spectra, x.high, block->count, precise->high_low);
	correlator_products(correlator, query->spectra, x.low, block->count, precise->low_whole);

	const long double share = 1.0L / length;
	const SplitSums y_sums = first_sums(&y, length);
	const long double y_sum = y_sums.high + y_sums.low;
	const long double y_energy = y_sums.high_squares + y_sums.low_squares - y_sum * y_sum * share;
	SplitSums sums = first_sums(&x, length - 1);

	for (int64_t i = 0; i < block->count; i++)
	{
		update_sums(&sums, &x, i + length - 1, 1);

		const long double sum = sums.high + sums.low;
		const long double energy = sums.high_squares + sums.low_squares - sum * sum * share;
		const long double product =
		    (long double) round_to(precise->high_high[i], x.quantum * y.quantum) +
		    (precise->high_low[i] + precise->low_whole[i]) - sum * y_sum * share;
		double square;
		double error = 0;

		if (!znorm)
		{
			const double shift =
			    (block->values[i] - query->values[0]) + (block->offsets[i] - query->offset);

			square = (double) (energy + y_energy - 2 * product) + (double) length * shift * shift;
			error = PRECISE_ERROR * (norm + query_norm) * (norm + query_norm);
		}
		else if (block->energies[i] == 0 || query_norm == 0)
			square = block->energies[i] == 0 && query_norm == 0 ? 0 : (double) length;
		else
		{
			/* The energy of a quiet window in a loud block may be lost; its error then says so. */
			square =
			    energy > 0 ? (double) (2 * length * (1 - product / sqrtl(energy * y_energy))) : 0;
			error = PRECISE_ERROR * 4 * (double) length * (norm * norm / block->energies[i]);
		}
		block->squares[i] = add ? block->squares[i] + square : square;
		block->errors[i] = add ? block->errors[i] + error : error;
		update_sums(&sums, &x, i, -1);
	}
}
