/*
 * resample.c
 *	  mts_resample, and what it says about input that it leaves out.
 */
#include "postgres.h"

#include "base/error.h"
#include "pg/common/notice.h"
#include "pg/type/kinds_argument.h"
#include "pg/type/series_datum.h"
#include "pg/type/span.h"
#include "series/resample.h"

static void
report_losses(const Resampled *result)
{
	static TimestampTz last_notice;

	if (is_much_of_input(result->readings_lost, result->readings) &&
	    is_first_in_statement(&last_notice))
		ereport(NOTICE,
		        errmsg("%lld of %lld readings lie in bins that are mostly gap, and so are missing",
		               (long long) result->readings_lost, (long long) result->readings),
		        errhint("If values are logged only when they change, use kinds => '{\"*\": "
		                "\"held\"}'. To interpolate across gaps, give a longer max_gap."));
	else if (result->bins_left_out > 0 && is_first_in_statement(&last_notice))
		ereport(NOTICE,
		        errmsg("%.0f empty bins are left out, so the axis of the result is not even",
		               result->bins_left_out),
		        errdetail("They lie in a gap that is far longer than the rest of the series."),
		        errhint("mts_inspect() shows readings with a stray date."));
}

/* The arguments are series, step, max_gap and kinds. */
PG_FUNCTION_INFO_V1(mts_resample);
Datum
mts_resample(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		PG_RETURN_NULL();

	const Series series = PG_GETARG_SERIES(0);
	const Extent step = extent_argument(fcinfo, 1, "step");

	if (series.length == 0)
		PG_RETURN_SERIES(&series);
	if (series.axis.kind == AXIS_NONE)
		raise_error(ERROR_PARAMETER,
		            "Give it one with mts_set_time(), such as mts_set_time(s, 0, 1).",
		            "a series without an axis cannot be resampled");

	const Resampling how = {
	    extent_spacing(step, series.axis.kind, "step"), gap_argument(fcinfo, 2, &series),
	    PG_ARGISNULL(3) ? NULL : kinds_from_jsonb(PG_GETARG_JSONB_P(3), &series.channels)};
	const Resampled result = series_resample(&series, how);

	report_losses(&result);
	PG_RETURN_SERIES(&result.series);
}
