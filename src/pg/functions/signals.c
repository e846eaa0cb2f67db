/*
 * signals.c
 *	  Statistics, spectra, filters and arithmetic.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/common/call.h"
#include "pg/common/notice.h"
#include "pg/type/series_datum.h"
#include "pg/type/span.h"
#include "signal/arithmetic.h"
#include "signal/butterworth.h"
#include "signal/envelope.h"
#include "signal/merge.h"
#include "signal/moving.h"
#include "signal/stats.h"

/* NULL gives 0. */
static double
frequency_argument(FunctionCallInfo fcinfo, int argument, const char *what, bool may_be_zero)
{
	if (PG_ARGISNULL(argument))
		return 0;

	const double frequency = PG_GETARG_FLOAT8(argument);

	if (!isfinite(frequency) || frequency < 0 || (frequency == 0 && !may_be_zero))
		raise_error(ERROR_PARAMETER, "Give a frequency, or leave the argument out.",
		            "%s must be a positive number, not %g", what, frequency);
	return frequency;
}

PG_FUNCTION_INFO_V1(mts_stats);
Datum
mts_stats(PG_FUNCTION_ARGS)
{
	start_result_rows(fcinfo);
	if (PG_ARGISNULL(0))
		return (Datum) 0;

	const Series series = PG_GETARG_SERIES(0);
	const Signal signal = signal_of(&series, frequency_argument(fcinfo, 1, "rate", false));

	for (int32_t c = 0; c < series.channels.count; c++)
	{
		MemoryScope *scope = scope_enter();
		double statistics[N_SIGNAL_STATISTICS];
		Datum values[2 + N_SIGNAL_STATISTICS] = {
		    CStringGetTextDatum(channel_label(&series.channels, c)),
		    Int64GetDatum(signal_statistics(&signal, c, statistics))};
		bool nulls[2 + N_SIGNAL_STATISTICS] = {0};

		for (int32_t s = 0; s < N_SIGNAL_STATISTICS; s++)
		{
			values[2 + s] = Float8GetDatum(statistics[s]);
			nulls[2 + s] = !isfinite(statistics[s]);
		}
		put_result_row(fcinfo, values, nulls);
		scope_leave(scope);
	}
	return (Datum) 0;
}

/* An interval is counted at the rate that the user gave, if any. */
static int64_t
segment_argument(FunctionCallInfo fcinfo, const Series *series, double rate)
{
	if (PG_ARGISNULL(1))
		return 0;

	const Extent segment = extent_argument(fcinfo, 1, "segment");

	if (segment.is_interval && rate > 0)
		return (int64_t) CLAMP(round((double) segment.microseconds / 1e6 * rate), 1, 0x1p62);
	return extent_steps(segment, series, "segment");
}

PG_FUNCTION_INFO_V1(mts_spectrum);
Datum
mts_spectrum(PG_FUNCTION_ARGS)
{
	static TimestampTz last_said;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();

	const Series series = PG_GETARG_SERIES(0);
	const double rate = frequency_argument(fcinfo, 2, "rate", false);
	const Signal signal = signal_of(&series, rate);
	const Spectrum spectrum = signal_spectrum(&signal, segment_argument(fcinfo, &series, rate));

	if (is_much_of_input(spectrum.n_left_out, spectrum.n_values) &&
	    is_first_in_statement(&last_said))
		ereport(
		    NOTICE,
		    errmsg("the spectrum leaves out %lld of %lld values, which lie in stretches shorter "
		           "than a segment of %lld steps",
		           (long long) spectrum.n_left_out, (long long) spectrum.n_values,
		           (long long) spectrum.segment),
		    errhint("Give a shorter segment."));
	if (spectrum.series.length == 0)
		PG_RETURN_NULL();
	PG_RETURN_SERIES(&spectrum.series);
}

PG_FUNCTION_INFO_V1(mts_filter);
Datum
mts_filter(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();

	const Series series = PG_GETARG_SERIES(0);
	const double low = frequency_argument(fcinfo, 1, "low", true);
	const double high = frequency_argument(fcinfo, 2, "high", false);
	const Signal signal = signal_of(&series, frequency_argument(fcinfo, 3, "rate", false));
	const Series filtered = signal_filter(&signal, low, high);

	PG_RETURN_SERIES(&filtered);
}

PG_FUNCTION_INFO_V1(mts_envelope);
Datum
mts_envelope(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(0);
	const Signal signal = signal_of(&series, 1);
	const Series envelope = signal_envelope(&signal);

	PG_RETURN_SERIES(&envelope);
}

PG_FUNCTION_INFO_V1(mts_smooth);
Datum
mts_smooth(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(0);
	const WindowExtent length =
	    extent_of_window(extent_argument(fcinfo, 1, "length"), &series, "length");
	const char *how = TextDatumGetCString(PG_GETARG_DATUM(2));
	const bool by_mean = pg_strcasecmp(how, "mean") == 0;

	if (!by_mean && pg_strcasecmp(how, "median") != 0)
		raise_error(ERROR_PARAMETER, "Use 'mean' or 'median'.", "\"%s\" is no way to smooth", how);

	const Series smoothed = signal_smooth(&series, length, by_mean ? SMOOTH_MEAN : SMOOTH_MEDIAN);

	PG_RETURN_SERIES(&smoothed);
}

PG_FUNCTION_INFO_V1(mts_diff);
Datum
mts_diff(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(0);
	const Series changes = signal_diff(&series);

	PG_RETURN_SERIES(&changes);
}

PG_FUNCTION_INFO_V1(mts_scale);
Datum
mts_scale(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(0);
	const Series reference = PG_NARGS() > 1 ? PG_GETARG_SERIES(1) : series;
	const Series scaled = signal_scale(&series, &reference);

	PG_RETURN_SERIES(&scaled);
}

PG_FUNCTION_INFO_V1(mts_magnitude);
Datum
mts_magnitude(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(0);
	const Series magnitude = signal_magnitude(&series);

	PG_RETURN_SERIES(&magnitude);
}

PG_FUNCTION_INFO_V1(mts_stack);
Datum
mts_stack(PG_FUNCTION_ARGS)
{
	const Series a = PG_GETARG_SERIES(0), b = PG_GETARG_SERIES(1);
	const Series stacked = signal_stack(&a, &b);

	PG_RETURN_SERIES(&stacked);
}

static Datum
operate_on_series(FunctionCallInfo fcinfo, Operation operation)
{
	const Series a = PG_GETARG_SERIES(0), b = PG_GETARG_SERIES(1);
	const Series result = signal_combine(&a, operation, &b);

	PG_RETURN_SERIES(&result);
}

static Datum
operate_with_number(FunctionCallInfo fcinfo, Operation operation, bool number_first)
{
	const Series series = PG_GETARG_SERIES(number_first ? 1 : 0);
	const double number = PG_GETARG_FLOAT8(number_first ? 0 : 1);

	if (operation == OPERATION_DIVIDE && !number_first && number == 0)
		ereport(ERROR, errcode(ERRCODE_DIVISION_BY_ZERO), errmsg("division of a series by zero"),
		        errhint("Divide by nullif(divisor, 0) to get NULL instead."));

	const Series result = signal_combine_number(&series, operation, number, number_first);

	PG_RETURN_SERIES(&result);
}

/* The three forms of an operator: between series, with a number after one, and before one. */
#define DEFINE_OPERATOR(name, operation)                                                           \
	PG_FUNCTION_INFO_V1(mts_##name);                                                               \
	PG_FUNCTION_INFO_V1(mts_##name##_number);                                                      \
	PG_FUNCTION_INFO_V1(mts_number_##name);                                                        \
	Datum mts_##name(PG_FUNCTION_ARGS)                                                             \
	{                                                                                              \
		return operate_on_series(fcinfo, operation);                                               \
	}                                                                                              \
	Datum mts_##name##_number(PG_FUNCTION_ARGS)                                                    \
	{                                                                                              \
		return operate_with_number(fcinfo, operation, false);                                      \
	}                                                                                              \
	Datum mts_number_##name(PG_FUNCTION_ARGS)                                                      \
	{                                                                                              \
		return operate_with_number(fcinfo, operation, true);                                       \
	}

DEFINE_OPERATOR(add, OPERATION_ADD)
DEFINE_OPERATOR(subtract, OPERATION_SUBTRACT)
DEFINE_OPERATOR(multiply, OPERATION_MULTIPLY)
DEFINE_OPERATOR(divide, OPERATION_DIVIDE)
