/*
 * label_runs.c
 *	  Gathers examples into runs, each of which is one piece of evidence however many rows it has.
 *
 * Windows of one stretch of a log resemble each other, so a model that guesses one of them rightly
 * tends to guess all.  A run is the consecutive rows of a group that have one label or target.
 * Targets may creep, so there a window also stays in the run whose first window it overlaps.  Rows
 * that have no place in time make a run only if their whole group has one answer.
 */
#include "validate/label_runs.h"

#include "base/memory.h"
#include "base/parallel.h"

static bool
same_answer(const Example *a, const Example *b)
{
	return a->label == b->label && a->target == b->target;
}

static bool
continues_run(const Example *first, const Example *previous, const Example *next, bool ordered)
{
	return (ordered || example_has_span(next)) &&
	       (same_answer(previous, next) ||
	        (next->label == first->label && next->first <= first->last));
}

LabelRuns
label_runs_of(const Examples *examples, const bool *chosen)
{
	LabelRuns runs = {.items = NEW_ARRAY(examples->count, LabelRun)};
	MemoryScope *scope = scope_enter();
	const Timeline timeline = examples_timeline(examples, chosen);
	const Example *rows = examples->items;
	const int32_t *order = timeline.order;
	const int32_t count = timeline.count;

	for (int32_t start = 0, end = 0; start < count; start = end)
	{
		const Example *first = &rows[order[start]];
		bool one_answer = examples->grouping != 0;

		for (; end < count && rows[order[end]].group == first->group; end++)
		{
			check_cancel_at(end);
			one_answer &= same_answer(first, &rows[order[end]]);
		}
		for (int32_t i = start; i < end; i++)
		{
			const Example *next = &rows[order[i]];

			check_cancel_at(i);
			if (i == start ||
			    !(one_answer || continues_run(first, &rows[order[i - 1]], next, examples->ordered)))
			{
				first = next;
				runs.items[runs.count++] = (LabelRun){next->label, 0};
			}
			runs.items[runs.count - 1].rows++;
		}
	}
	scope_leave(scope);
	return runs;
}
