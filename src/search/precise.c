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

typedef struct HighLow
{
	double *high;
	double *low;
	double quantum; /* the power of two of which the high parts are multiples */
} HighLow;

/* The sums of some split values and of their squares.  The first two are exact. */
typedef struct SplitSums
{
	double high;
	double high_squares;
	double low;
	double low_squares;
} SplitSums;

/* One channel of the query. */
typedef struct SplitPattern
{
	double *high_spectra; /* NULL until it is needed */
	double *low_spectra;
	double quantum;
	long double sum;
	long double energy;
} SplitPattern;

struct Precise
{
	const Correlator *correlator;
	HighLow values;
	SplitPattern *patterns;
	double *high_high; /* the products of the high values with the high pattern */
	double *high_low;
	double *low_whole;
};

Precise *
precise_create(const Correlator *correlator, int32_t n_channels)
{
	const int64_t length = correlator->length;
	const int64_t size = correlator->size;
	Precise *precise = NEW(Precise);

	*precise = (Precise){
	    .correlator = correlator,
	    .values = {NEW_SCRATCH(length + 2 * size, double), NEW_SCRATCH(length + 2 * size, double)},
	    .patterns = NEW_ZEROS(n_channels, SplitPattern),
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
static HighLow
split_values(HighLow split, const double *values, int64_t count, double norm)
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
update_sums(SplitSums *sums, const HighLow *split, int64_t step, double sign)
{
	const double high = split->high[step];
	const double low = split->low[step];

	sums->high += sign * high;
	sums->high_squares += sign * high * high;
	sums->low += sign * low;
	sums->low_squares += sign * low * (2 * high + low);
}

static SplitSums
first_sums(const HighLow *split, int64_t count)
{
	SplitSums sums = {0};

	check_cancel();
	for (int64_t i = 0; i < count; i++)
		update_sums(&sums, split, i, 1);
	return sums;
}

static const SplitPattern *
split_pattern(const Precise *precise, const QueryChannel *query, int32_t c)
{
	const Correlator *correlator = precise->correlator;
	SplitPattern *pattern = &precise->patterns[c];

	if (pattern->high_spectra != NULL)
		return pattern;

	const HighLow split =
	    split_values(precise->values, query->pattern, correlator->length, sqrt(query->energy));
	const SplitSums sums = first_sums(&split, correlator->length);
	const long double sum = (long double) sums.high + sums.low;

	*pattern = (SplitPattern){.high_spectra = correlator_new_spectra(correlator),
	                          .low_spectra = correlator_new_spectra(correlator),
	                          .quantum = split.quantum,
	                          .sum = sum,
	                          .energy = (long double) sums.high_squares + sums.low_squares -
	                                    sum * sum / correlator->length};
	correlator_transform(correlator, split.high, pattern->high_spectra);
	correlator_transform(correlator, split.low, pattern->low_spectra);
	return pattern;
}

/* One less the correlation p / sqrt(e q), in a form where only the numerator can cancel. */
static inline double
correlation_distance(long double p, long double e, long double q)
{
	const double norms = sqrt((double) (e * q));

	return p > 0 ? (double) (e * q - p * p) / (norms * (norms + (double) p))
	             : 1 - (double) p / norms;
}

void
precise_measure(const Precise *precise, const SearchBlock *block, const QueryChannel *query,
                int32_t c, bool znorm)
{
	const Correlator *correlator = precise->correlator;
	const SplitPattern y = *split_pattern(precise, query, c);
	const int64_t length = block->length;
	const int64_t n_values = block->count + length - 1;
	const double norm = search_kernels()->centre(block->values, n_values, precise->values.low);
	const double query_norm = sqrt(query->energy);
	const HighLow x = split_values(precise->values, precise->values.low, n_values, norm);
	const long double share = 1.0L / length;
	SplitSums sums = first_sums(&x, length - 1);

	correlator_products(correlator, y.high_spectra, x.high, block->count, precise->high_high);
	correlator_products(correlator, y.low_spectra, x.high, block->count, precise->high_low);
	correlator_products(correlator, query->spectra, x.low, block->count, precise->low_whole);
	for (int64_t i = 0; i < block->count; i++)
	{
		update_sums(&sums, &x, i + length - 1, 1);

		const long double sum = (long double) sums.high + sums.low;
		const long double mean = sum * share;
		const long double energy = (long double) sums.high_squares + sums.low_squares - sum * mean;
		const long double product =
		    (long double) round_to(precise->high_high[i], x.quantum * y.quantum) +
		    (precise->high_low[i] + precise->low_whole[i]) - mean * y.sum;
		double square;
		double error = 0;

		if (!znorm)
		{
			const double shift =
			    (block->values[i] - query->values[0]) + (block->offsets[i] - query->offset);

			square = (double) (energy + y.energy - 2 * product) + (double) length * shift * shift;
			error = PRECISE_ERROR * (norm + query_norm) * (norm + query_norm);
		}
		else if (block->energies[i] == 0 || query_norm == 0)
			square = block->energies[i] == 0 && query_norm == 0 ? 0 : (double) length;
		else
		{
			/* The energy of a quiet window in a loud block may be lost; its error then says so. */
			square = energy > 0
			             ? 2 * (double) length * correlation_distance(product, energy, y.energy)
			             : 0;
			error = PRECISE_ERROR * 4 * (double) length * (norm * norm / block->energies[i]);
		}
		block->squares[i] = c > 0 ? block->squares[i] + square : square;
		block->errors[i] = c > 0 ? block->errors[i] + error : error;
		update_sums(&sums, &x, i, -1);
	}
}
