/*
 * mean_agg.c
 *	  mts_mean: the mean of many series, step by step, in memory that does not grow with the rows.
 */
#include "postgres.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "pg/common/aggregate.h"
#include "pg/type/series_datum.h"
#include "signal/arithmetic.h"
#include "signal/binned_sum.h"
#include "signal/merge.h"
#include "signal/signal.h"

/* The state then takes 400 MB. */
#define MAX_MEAN_VALUES 10000000

typedef struct MeanState
{
	int64_t n_rows;
	struct varlena *earliest; /* the row whose axis the result gets; NULL before the first */
	BinnedSum *sums;          /* channel after channel */
} MeanState;

static int64_t
count_values(const Series *series)
{
	return series->channels.count * series->length;
}

static MeanState *
state_argument(FunctionCallInfo fcinfo)
{
	return PG_ARGISNULL(0) ? MemoryContextAllocZero(state_context(fcinfo), sizeof(MeanState))
	                       : (MeanState *) PG_GETARG_POINTER(0);
}

/* Checks that n_rows like this one may be added, and makes room for them.  Returns the row. */
static Series
admit_rows(FunctionCallInfo fcinfo, MeanState *state, const struct varlena *packed, int64_t n_rows)
{
	const Series row = series_unpack((const PackedHeader *) packed);

	if (count_values(&row) > MAX_MEAN_VALUES)
		raise_error(ERROR_LIMIT, "Average shorter windows, or fewer channels at a time.",
		            "mts_mean takes series of at most %d values, not %lld", MAX_MEAN_VALUES,
		            (long long) count_values(&row));
	if ((state->n_rows += n_rows) > MAX_BINNED_TERMS)
		raise_error(ERROR_LIMIT, "Average them in groups.", "mts_mean takes at most %d rows",
		            MAX_BINNED_TERMS);
	if (state->earliest != NULL)
	{
		const Series earliest = series_unpack((const PackedHeader *) state->earliest);

		signal_require_alike(&earliest, &row);
		signal_require_same_steps(&earliest, &row);
		if (signal_compare_starts(&earliest, &row) <= 0)
			return row;
		pfree(state->earliest);
	}

	MemoryContext caller = MemoryContextSwitchTo(state_context(fcinfo));

	state->earliest = mem_copy(packed, VARSIZE(packed), 1);
	if (state->sums == NULL)
		state->sums = NEW_ZEROS(count_values(&row), BinnedSum);
	MemoryContextSwitchTo(caller);
	return row;
}

PG_FUNCTION_INFO_V1(mts_mean_add);
Datum
mts_mean_add(PG_FUNCTION_ARGS)
{
	MeanState *state = state_argument(fcinfo);

	if (PG_ARGISNULL(1))
		PG_RETURN_POINTER(state);

	const Series row = admit_rows(fcinfo, state, PG_DETOAST_DATUM(PG_GETARG_DATUM(1)), 1);

	for (int64_t c = 0, at = 0; c < row.channels.count; c++)
		for (int64_t step = 0; step < row.length; step++, at++)
		{
			const double value = series_value(&row, (int32_t) c, step);

			check_cancel_at(at);
			if (!isnan(value))
				binned_sum_add(&state->sums[at], value);
		}
	PG_RETURN_POINTER(state);
}

/* The fields: the number of rows and, if there are any, the earliest and the sums. */
PG_FUNCTION_INFO_V1(mts_mean_serialize);
Datum
mts_mean_serialize(PG_FUNCTION_ARGS)
{
	const MeanState *state = state_argument(fcinfo);
	Writer out = state_writer_start();

	write_int(&out, (int32_t) state->n_rows);
	if (state->n_rows > 0)
	{
		const Series outline = series_unpack_outline((const PackedHeader *) state->earliest);

		write_bytes(&out, state->earliest, VARSIZE(state->earliest));
		write_bytes(&out, state->sums, count_values(&outline) * sizeof(BinnedSum));
	}
	PG_RETURN_BYTEA_P(state_writer_finish(&out));
}

PG_FUNCTION_INFO_V1(mts_mean_combine);
Datum
mts_mean_combine(PG_FUNCTION_ARGS)
{
	MeanState *state = state_argument(fcinfo);
	Reader *in = PG_ARGISNULL(1) ? NULL : (Reader *) PG_GETARG_POINTER(1);
	const int32_t n_rows = in != NULL ? read_int(in, 0, MAX_BINNED_TERMS) : 0;

	if (n_rows == 0)
		PG_RETURN_POINTER(state);

	const Series row = admit_rows(fcinfo, state, read_series_value(in), n_rows);

	for (int64_t at = 0; at < count_values(&row); at++)
	{
		BinnedSum other;

		check_cancel_at(at);
		memcpy(&other, read_bytes(in, sizeof(other)), sizeof(other));
		if (!binned_sum_is_sound(&other, n_rows))
			reader_fail(in, "a sum is out of range");
		binned_sum_merge(&state->sums[at], &other);
	}
	PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(mts_mean_finish);
Datum
mts_mean_finish(PG_FUNCTION_ARGS)
{
	const MeanState *state = state_argument(fcinfo);

	if (state->n_rows == 0)
		PG_RETURN_NULL();

	const Series earliest = series_unpack((const PackedHeader *) state->earliest);
	double *values;
	const Series mean = signal_blank_series(&earliest, earliest.channels, &values);

	for (int64_t at = 0; at < count_values(&mean); at++)
	{
		check_cancel_at(at);
		values[at] = binned_sum_mean(&state->sums[at]);
	}
	PG_RETURN_SERIES(&mean);
}
