/*
 * axis.c
 *	  Checks an axis, and finds the start and the step of one that is even.
 */
#include "series/axis.h"

#include <math.h>

#include "base/parallel.h"

/* A short decimal has at most nine places, and digits that float8 holds with room to spare. */
#define MAX_DIVISOR 1000000000
#define MAX_DIGITS 0x1p51

int64_t
first_step_where(int64_t low, int64_t high, StepTest reached, const void *arg)
{
	while (low < high)
	{
		const int64_t middle = low + (high - low) / 2;

		if (reached(arg, middle))
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

typedef struct SoughtStep
{
	const int64_t *steps;
	int64_t step;
} SoughtStep;

static bool
lies_after(const void *arg, int64_t position)
{
	const SoughtStep *sought = arg;

	return sought->steps[position] > sought->step;
}

int64_t
count_steps_up_to(const int64_t *steps, int64_t count, int64_t step)
{
	return first_step_where(0, count, lies_after, &(SoughtStep){steps, step});
}

bool
place_is_valid(AxisKind kind, Place place)
{
	return kind == AXIS_NUMBER ? isfinite(place.at)
	                           : place.time >= FIRST_TIME && place.time < END_OF_TIME;
}

/* Whether axis_place() can reach the last of evenly spaced times without overflow. */
static bool
even_times_fit(const Axis *axis, int64_t length)
{
	int64_t reach;

	return !__builtin_mul_overflow(axis->offset + length - 1, axis->step.time, &reach) &&
	       !__builtin_add_overflow(axis->start.time, reach, &reach);
}

bool
axis_is_valid(const Axis *axis, int64_t length)
{
	if (axis->kind == AXIS_NONE || length == 0)
		return true;
	if (axis->places == NULL && axis_is_time(axis->kind))
		return axis->step.time > 0 && even_times_fit(axis, length) &&
		       place_is_valid(axis->kind, axis_place(axis, 0)) &&
		       place_is_valid(axis->kind, axis_place(axis, length - 1));
	for (int64_t step = 0; step < length; step++)
	{
		const Place place = axis_place(axis, step);

		check_cancel_at(step);
		if (!place_is_valid(axis->kind, place) ||
		    (step > 0 && place_compare(axis->kind, axis_place(axis, step - 1), place) >= 0))
			return false;
	}
	return true;
}

static bool
gives_places(const Axis *even, const Place *places, int64_t length)
{
	for (int64_t step = 0; step < length; step++)
	{
		check_cancel_at(step);
		if (place_compare(even->kind, axis_place(even, step), places[step]) != 0)
			return false;
	}
	return true;
}

static bool
is_decimal(double number, double divisor)
{
	return fabs(number * divisor) < MAX_DIGITS && rint(number * divisor) / divisor == number;
}

Axis
axis_of_numbers(double start, double step)
{
	for (int64_t divisor = 1; divisor <= MAX_DIVISOR; divisor *= 10)
		if (is_decimal(start, (double) divisor) && is_decimal(step, (double) divisor))
			return (Axis){.kind = AXIS_NUMBER,
			              .start.at = rint(start * (double) divisor),
			              .step.at = rint(step * (double) divisor),
			              .divisor = divisor > 1 ? (double) divisor : 0};
	return (Axis){.kind = AXIS_NUMBER, .start.at = start, .step.at = step};
}

/* The even axis through the first two places of a list, taken as decimals. */
static Axis
axis_through(const Place *places)
{
	Axis axis = axis_of_numbers(places[0].at, places[1].at);

	axis.step.at -= axis.start.at;
	return axis;
}

Axis
axis_compact(const Axis *axis, int64_t length)
{
	if (axis->kind == AXIS_NONE || length == 0)
		return (Axis){.kind = AXIS_NONE};

	Axis even = {.kind = axis->kind, .start = axis_place(axis, 0)};

	if (axis_is_time(axis->kind))
	{
		even.step.time = 1;
		if (length > 1 &&
		    (__builtin_sub_overflow(axis_place(axis, 1).time, even.start.time, &even.step.time) ||
		     !even_times_fit(&even, length)))
			return *axis;
		if (axis->places == NULL)
			return even;
	}
	else if (axis->places == NULL)
		return *axis; /* another start would round differently */
	else if (length > 1)
	{
		const Axis decimal = axis_through(axis->places);

		if (gives_places(&decimal, axis->places, length))
			return decimal;
		even.step.at = axis->places[1].at - axis->places[0].at;
	}
	else
		even.step.at = 1;
	return gives_places(&even, axis->places, length) ? even : *axis;
}
