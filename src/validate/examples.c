/*
 * examples.c
 *	  What validation knows of each labelled row.
 */
#include "validate/examples.h"

#include "base/numbers.h"
#include "series/order.h"

static double
place_number(const Series *series, int64_t step)
{
	if (series->axis.kind == AXIS_NONE || series->length == 0)
		return NAN;

	const Place place = axis_place(&series->axis, step);

	return series->axis.kind == AXIS_NUMBER ? place.at : (double) place.time;
}

Example
example_of(const Series *series)
{
	Series values = *series;

	values.axis = (Axis){AXIS_NONE};
	values.channels.names = NULL;
	return (Example){.content = series_hash(&values, 0),
	                 .first = place_number(series, 0),
	                 .last = place_number(series, series->length - 1)};
}

const char *
examples_sole_label(const Examples *examples, const bool *chosen)
{
	const char *sole = NULL;

	for (int32_t i = 0; i < examples->count; i++)
	{
		if (!chosen[i])
			continue;
		if (sole != NULL && sole != examples_label(examples, i))
			return NULL;
		sole = examples_label(examples, i);
	}
	return sole;
}

bool
examples_have_axis(const Examples *examples)
{
	for (int32_t i = 0; i < examples->count; i++)
		if (!example_has_span(&examples->items[i]))
			return false;
	return true;
}

void
examples_forget_relative_spans(Examples *examples)
{
	for (int32_t i = 0; i < examples->count; i++)
		if (examples->items[i].first != examples->items[0].first)
			return;
	for (int32_t i = 0; i < examples->count; i++)
		examples->items[i].first = examples->items[i].last = NAN;
}

typedef struct ExampleSort
{
	const Example *items;
	ExampleOrder compare;
} ExampleSort;

static int
compare_positions(const void *arg, int32_t a, int32_t b)
{
	const ExampleSort *sort = arg;

	return sort->compare(&sort->items[a], &sort->items[b]);
}

int32_t *
examples_sorted(const Examples *examples, ExampleOrder compare)
{
	return order_by(examples->count, compare_positions, &(ExampleSort){examples->items, compare});
}
