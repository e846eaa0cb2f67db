/*
 * problem.c
 *	  Why a series cannot be scored or learned from, in words.
 */
#include "dataset/problem.h"

#include <math.h>

#include "base/text.h"

void
raise_if_problem(Problem problem)
{
	if (problem.message != NULL)
		raise_error(problem.code, problem.hint, "%s", problem.message);
}

void
raise_if_mistake(Problem problem)
{
	if (!problem.is_bad_data)
		raise_if_problem(problem);
}

Problem
problem_absent_channel(const char *channel, bool wholly_missing)
{
	return (Problem){ERROR_DATA,
	                 format_text(wholly_missing ? "channel \"%s\" has only missing values"
	                                            : "the series has no channel \"%s\"",
	                             channel),
	                 "Leave the channel out of training with mts_select, or use the method grucm, "
	                 "which accepts absent sensors.",
	                 wholly_missing};
}

Problem
problem_no_values(void)
{
	return (Problem){ERROR_DATA, "the series has no values",
	                 "Filter out series that are empty or wholly missing.", true};
}

Problem
problem_huge_value(const double *values, int64_t length)
{
	for (int64_t step = 0; step < length; step++)
		if (fabs(values[step]) >= MAX_RAW_VALUE)
			return (Problem){ERROR_OUT_OF_RANGE,
			                 format_text("value %g is too large for a model, whose limit is %g",
			                             values[step], MAX_RAW_VALUE),
			                 "If it marks a missing reading, replace it by NULL.", true};
	return (Problem){0};
}

Problem
problem_far_value(const Schema *schema, int32_t channel)
{
	return (Problem){
	    ERROR_OUT_OF_RANGE,
	    format_text(
	        "channel \"%s\" has a value more than %g deviations from its training mean of %g",
	        channel_label(&schema->channels, channel), MAX_SCALED_VALUE, schema->centers[channel]),
	    "Check the channel's unit. If the value marks a missing reading, replace it by NULL.",
	    true};
}

Problem
problem_channel_count(int32_t count, int32_t expected)
{
	return (Problem){
	    ERROR_DATA,
	    format_text("the series has %d channel%s, but the training rows have %d", count,
	                count == 1 ? "" : "s", expected),
	    "Pick channels with mts_select, or name them so that they are matched by name."};
}

Problem
problem_shape(const Channels *channels, const Channels *expected)
{
	return (Problem){
	    ERROR_DATA,
	    format_text("the series has channels of shape %s, but the training rows have %s",
	                shape_text(channels), shape_text(expected)),
	    "Give all series one shape, with mts_reshape or mts_select."};
}
