/*
 * examples.c
 *	  What validation knows of each labelled row.
 */
#include "learn/examples.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "series/order.h"
#include "series/pace.h"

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

void
examples_forget_relative_spans(Examples *examples)
{
	for (int32_t i = 0; i < examples->count; i++)
		if (examples->items[i].first != examples->items[0].first)
			return;
	for (int32_t i = 0; i < examples->count; i++)
		examples->items[i].first = examples->items[i].last = NAN;
}

int32_t *
examples_sorted(const Examples *examples, ExampleOrder compare)
{
	const Example *items = examples->items;
	const int32_t count = examples->count;
	int32_t *from = NEW_ARRAY(int32_t, count);
	int32_t *to = NEW_ARRAY(int32_t, count);

	for (int32_t i = 0; i < count; i++)
		from[i] = i;
	for (int32_t width = 1; width < count; width *= 2)
	{
		int32_t *merged = to;

		for (int32_t start = 0; start < count; start += 2 * width)
		{
			const int32_t middle = LESSER(start + width, count);
			const int32_t end = LESSER(middle + width, count);

			for (int32_t at = start, a = start, b = middle; at < end; at++)
			{
				const bool take_a =
				    b == end || (a < middle && compare(&items[from[a]], &items[from[b]]) <= 0);

				check_cancel_at(at);
				merged[at] = from[take_a ? a++ : b++];
			}
		}
		to = from;
		from = merged;
	}
	mem_free(to);
	return from;
}
