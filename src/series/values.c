/*
 * values.c
 *	  Chooses the form of a series' values, and converts them to and from it.
 *
 * Most readings are counts, pixels, or decimals of a few places such as 21.37.  No float holds the
 * last, but a small integer and a power of ten do, in a half or a quarter of the pages.
 */
#include "series/values.h"

#include <string.h>

#include "base/numbers.h"
#include "base/parallel.h"

/* The most values that go to a kernel at once. */
#define RUN_LENGTH 4096

/* Values that lie together in memory. */
typedef struct ValueRun
{
	int64_t first; /* counting channel after channel */
	int32_t count;
	const void *values;
} ValueRun;

/* Moves on to the next run, from zeros at first, or returns false after the last. */
static bool
next_run(const Series *series, ValueRun *run)
{
	const int64_t n_values = series->channels.count * series->length;
	const int64_t first = run->first + run->count;

	if (first == n_values)
		return false;

	const int64_t stretch = series->stride == series->length ? n_values : series->length;
	const int64_t at = first / stretch * series->stride + first % stretch;

	if (first % CANCEL_PERIOD < run->count)
		check_cancel();
	*run = (ValueRun){first, (int32_t) LESSER(stretch - first % stretch, RUN_LENGTH),
	                  (const char *) series->values + at * value_size(series->narrow)};
	return true;
}

/* Most computed values fail this one test, which saves trying each number of decimals in turn. */
static bool
has_too_many_decimals(double value)
{
	_Static_assert(MAX_DECIMALS == 9, "the scale below is 10^MAX_DECIMALS");
	return fabs(value) < 1e6 && rint(value * 1e9) / 1e9 != value;
}

/*
 * The smallest form of integers, or doubles if there is none.  Values that are exact with some
 * number of decimals stay exact with more, so earlier runs need not be tested again.
 */
static ValueForm
integer_form(const Series *series)
{
	int32_t decimals = 0;
	int64_t least = 0;
	int64_t greatest = 0;
	bool any_missing = false;

	if (series->length > 0 && has_too_many_decimals(series_value(series, 0, series->length / 2)))
		return (ValueForm){VALUES_DOUBLE};
	for (ValueRun run = {0}; next_run(series, &run);)
	{
		IntegerRange range;

		while (!(range = packing_kernels()->integer_range(run.values, series->narrow, run.count,
		                                                  decimals))
		            .exact)
		{
			if (++decimals > MAX_DECIMALS)
				return (ValueForm){VALUES_DOUBLE};
			least *= 10;
			greatest *= 10;
		}
		least = LESSER(least, range.least);
		greatest = GREATER(greatest, range.greatest);
		any_missing |= range.any_missing;
	}
	if (least >= 0 && greatest <= UINT8_MAX && !any_missing)
		return (ValueForm){VALUES_UINT8, decimals};
	if (least > INT16_MIN && greatest <= INT16_MAX)
		return (ValueForm){VALUES_INT16, decimals};
	if (least > -INT32_MAX && greatest < INT32_MAX)
		return (ValueForm){VALUES_INT32, decimals};
	return (ValueForm){VALUES_DOUBLE};
}

static bool
fits_floats(const Series *series)
{
	for (ValueRun run = {0}; !series->narrow && next_run(series, &run);)
		if (!packing_kernels()->fit_floats(run.values, run.count))
			return false;
	return true;
}

/* Floats come before integers of their size, since they can be read where they lie. */
ValueForm
smallest_value_form(const Series *series)
{
	const ValueForm form = integer_form(series);

	return form.type > VALUES_INT16 && fits_floats(series) ? (ValueForm){VALUES_FLOAT} : form;
}

void
pack_values(const Series *series, ValueForm form, void *packed)
{
	const int64_t size = packed_value_size(form.type);
	double buffer[RUN_LENGTH];

	for (ValueRun run = {0}; next_run(series, &run);)
	{
		char *target = (char *) packed + run.first * size;
		const bool overlaps = (uintptr_t) run.values - (uintptr_t) target < sizeof(buffer);

		packing_kernels()->pack(run.values, series->narrow, run.count, form,
		                        overlaps ? (char *) buffer : target);
		if (overlaps)
			memcpy(target, buffer, run.count * size);
	}
}

void
unpack_values(const void *packed, ValueForm form, int64_t count, void *values)
{
	for (int64_t done = 0; done < count; done += RUN_LENGTH)
	{
		check_cancel();
		packing_kernels()->unpack((const char *) packed + done * packed_value_size(form.type), form,
		                          (int32_t) LESSER(count - done, RUN_LENGTH),
		                          (char *) values + done * value_size(unpacks_narrow(form)));
	}
}
