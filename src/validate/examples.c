/*
 * examples.c
 *	  What validation knows of each labelled row.
 */
#include "validate/examples.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "series/order.h"

static double
place_number(const Series *series, int64_t step)
{
	if (series->axis.kind == AXIS_NONE || series->length == 0)
		return NAN;

	const Place place = axis_place(&series->axis, step);

	return series->axis.kind == AXIS_NUMBER ? place.at : (double) place.time;
}

static bool
has_reading(const Series *series)
{
	for (int32_t c = 0; c < series->channels.count; c++)
		for (int64_t step = 0; step < series->length; step++)
		{
			check_cancel_at(step);
			if (!isnan(series_value(series, c, step)))
				return true;
		}
	return false;
}

Example
example_of(const Series *series)
{
	Series values = *series;

	values.axis = (Axis){AXIS_NONE};
	values.channels.names = NULL;
	return (Example){.content = series_hash(&values, 0),
	                 .first = place_number(series, 0),
	                 .last = place_number(series, series->length - 1),
	                 .length = has_reading(series) ? (int32_t) series->length : 0};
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
	return !examples->spans_are_inferred;
}

bool
examples_have_groups(const Examples *examples, const bool *chosen, int32_t at_least)
{
	uint64_t *groups = NEW_ARRAY(at_least, uint64_t);
	int32_t count = 0;

	for (int32_t i = 0; i < examples->count && count < at_least; i++)
	{
		check_cancel_at(i);
		if (chosen == NULL || chosen[i])
			count = add_if_new(groups, count, examples->items[i].group);
	}
	mem_free(groups);
	return examples->grouping != 0 && count == at_least;
}

/* Without labels, all examples count for label 0. */
int32_t *
examples_count_labels(const Examples *examples, const bool *chosen)
{
	int32_t *counts = NEW_ZEROS(examples->labels.count + 1, int32_t);

	for (int32_t i = 0; i < examples->count; i++)
	{
		check_cancel_at(i);
		counts[examples->items[i].label] += chosen == NULL || chosen[i];
	}
	return counts;
}

int32_t
examples_count_conflicts(const Examples *examples)
{
	int32_t *order = examples_sorted(examples, examples_by_content);
	int32_t count = 0;

	for (int32_t start = 0, end = 0; start < examples->count; start = end)
	{
		const Example *first = &examples->items[order[start]];
		bool differ = false;

		for (; end < examples->count && examples->items[order[end]].content == first->content;
		     end++)
		{
			check_cancel_at(end);
			differ |= examples->items[order[end]].label != first->label;
		}
		count += differ && first->length > 0 ? end - start : 0;
	}
	mem_free(order);
	return count;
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

int
examples_by_content(const Example *a, const Example *b)
{
	return COMPARE(a->content, b->content);
}

static int
by_group_and_time(const Example *a, const Example *b)
{
	if (a->group != b->group)
		return COMPARE(a->group, b->group);
	if (compare_values(a->first, b->first) != 0)
		return compare_values(a->first, b->first);
	if (a->order != b->order)
		return COMPARE(a->order, b->order);
	if (a->content != b->content)
		return COMPARE(a->content, b->content);
	return a->label != b->label ? COMPARE(a->label, b->label) : COMPARE(a->target, b->target);
}

Timeline
examples_timeline(const Examples *examples, const bool *chosen)
{
	int32_t *order = examples_sorted(examples, by_group_and_time);
	int32_t count = 0;

	for (int32_t i = 0; i < examples->count; i++)
		if (chosen[order[i]])
			order[count++] = order[i];
	return (Timeline){count, order};
}
