/*
 * problem.h
 *	  Why a series cannot be scored or learned from.
 *
 * Bad data cost only their own row.  A mistake in the program, such as the wrong channels, would
 * spoil every row, and is an error.
 */
#ifndef MTS_PROBLEM_H
#define MTS_PROBLEM_H

#include "base/error.h"
#include "dataset/schema.h"

/* All zeros is no problem. */
typedef struct Problem
{
	ErrorCode code;
	const char *message;
	const char *hint;
	bool is_bad_data;
} Problem;

extern void raise_if_problem(Problem problem);
extern void raise_if_mistake(Problem problem);

/* The problems that training rows can have too. */
extern Problem problem_absent_channel(const char *channel, bool wholly_missing);
extern Problem problem_no_values(void);
extern Problem problem_huge_value(const double *values, int64_t length);
extern Problem problem_far_value(const Schema *schema, int32_t channel);
extern Problem problem_channel_count(int32_t count, int32_t expected);
extern Problem problem_shape(const Channels *channels, const Channels *expected);

#endif
