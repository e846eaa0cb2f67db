/*
 * split.c
 *	  Divides examples into those to train on and those to measure by.
 *
 * Examples are first gathered into units, which are never divided: a group, the rows of one moment,
 * or the copies of one series.  Moments are cut into consecutive blocks.  Other units are ranked by
 * their hash, so that more data tomorrow moves few of them to the other side, and are drawn label
 * by label, so that runs which each have one label leave every label on both sides.
 */
#include "validate/split.h"

#include <strings.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "validate/coverage.h"

#define HELD_OUT_PART 5

/* The label of a unit that has several. */
#define MIXED_LABELS (-1)

typedef struct Units
{
	SplitKind kind;
	int32_t count;
	int32_t *unit_of; /* for each example */
	int32_t *starts;  /* for each unit and one more, the examples in the units before it */

	/* For each unit, an example that has only its label. */
	Examples summaries;
} Units;

static int
by_order(const Example *a, const Example *b)
{
	return COMPARE(a->order, b->order);
}

static int
by_group(const Example *a, const Example *b)
{
	return COMPARE(a->group, b->group);
}

static int
by_end(const Example *a, const Example *b)
{
	return COMPARE(a->last, b->last);
}

static int
by_content(const Example *a, const Example *b)
{
	return COMPARE(a->content, b->content);
}

static int
by_label(const Example *a, const Example *b)
{
	return COMPARE(a->label, b->label);
}

static const struct
{
	const char *name;
	ExampleOrder compare;
	bool consecutive;
	const char *units;
	const char *hint;
} kinds[] = {
    [SPLIT_BY_ORDER] = {"order", by_order, true, "different values of order_by",
                        "Order by a finer column."},
    [SPLIT_BY_GROUP] = {"group", by_group, false, "groups",
                        "Group by a finer column, or pass order_by to hold out the newest rows."},
    [SPLIT_BY_AXIS] = {"axis", by_end, true, "series that end at different places",
                       "Pass group_by to say which series are independent of each other."},
    [SPLIT_BY_CONTENT] = {"content", by_content, false, "different series", "Add more rows."},
};

const char *
split_kind_name(SplitKind kind)
{
	return kinds[kind].name;
}

SplitRule
split_rule_from_name(const char *name)
{
	if (strcasecmp(name, "group") == 0)
		return SPLIT_RULE_GROUP;
	if (strcasecmp(name, "time") == 0)
		return SPLIT_RULE_TIME;
	raise_error(ERROR_PARAMETER, "It takes 'group' or 'time'.", "split cannot be \"%s\"", name);
}

static bool
has_many_groups(const Examples *examples)
{
	uint64_t groups[HELD_OUT_PART];
	int32_t count = 0;

	for (int32_t i = 0; i < examples->count && count < HELD_OUT_PART; i++)
	{
		int32_t at = 0;

		check_cancel_at(i);
		groups[count] = examples->items[i].group;
		while (groups[at] != groups[count])
			at++;
		count += at == count;
	}
	return examples->grouping != 0 && count == HELD_OUT_PART;
}

static SplitKind
choose_kind(const Examples *examples)
{
	const SplitRule rule = examples->split_rule;

	if (rule == SPLIT_RULE_GROUP && examples->grouping == 0)
		raise_error(ERROR_PARAMETER, "Name the column that tells devices or runs apart.",
		            "a split by group needs group_by");
	if (rule == SPLIT_RULE_GROUP || (rule == SPLIT_RULE_GROUP_IF_MANY && has_many_groups(examples)))
		return SPLIT_BY_GROUP;
	if (examples->ordered)
		return SPLIT_BY_ORDER;
	if (rule == SPLIT_RULE_DEFAULT && examples->grouping != 0)
		return SPLIT_BY_GROUP;
	if (examples_have_axis(examples))
		return SPLIT_BY_AXIS;
	if (rule == SPLIT_RULE_TIME)
		raise_error(ERROR_PARAMETER, "Name a column that grows with time in order_by.",
		            "a split by time needs order_by, or series that lie on a common axis");
	return examples->grouping != 0 ? SPLIT_BY_GROUP : SPLIT_BY_CONTENT;
}

static Units
find_units(const Examples *examples, int32_t needed)
{
	const SplitKind kind = choose_kind(examples);
	const int32_t *order = examples_sorted(examples, kinds[kind].compare);
	Example *summaries = NEW_ARRAY(examples->count, Example);
	Units units = {kind, 0, NEW_ARRAY(examples->count, int32_t),
	               NEW_ARRAY(examples->count + 1, int32_t)};

	for (int32_t i = 0; i < examples->count; i++)
	{
		const Example *example = &examples->items[order[i]];

		check_cancel_at(i);
		if (i == 0 || kinds[kind].compare(&examples->items[order[i - 1]], example) != 0)
		{
			summaries[units.count] = (Example){.label = example->label};
			units.starts[units.count++] = i;
		}
		else if (summaries[units.count - 1].label != example->label)
			summaries[units.count - 1].label = MIXED_LABELS;
		units.unit_of[order[i]] = units.count - 1;
	}
	if (units.count < needed)
		raise_error(ERROR_DATA,
		            format_text("%s%s", kinds[kind].hint,
		                        units.count > 1 ? " Or ask for fewer folds." : ""),
		            "validation needs at least %d %s, but the source has %d", needed,
		            kinds[kind].units, units.count);
	units.starts[units.count] = examples->count;
	units.summaries = (Examples){units.count, summaries};
	return units;
}

/* The unit from low to high before which the number of examples is nearest to wanted. */
static int32_t
nearest_cut(const Units *units, int32_t low, int32_t high, double wanted)
{
	while (low < high && units->starts[low] + units->starts[low + 1] < 2 * wanted)
		low++;
	return low;
}

static void
hold_out_newest(const Units *units, int32_t *folds)
{
	const double wanted = units->starts[units->count] * (1 - 1.0 / HELD_OUT_PART);

	for (int32_t u = nearest_cut(units, 1, units->count - 1, wanted); u < units->count; u++)
		folds[u] = 1;
}

/* A label's only unit is kept for training, unless nothing else could be held out. */
static void
hold_out_by_label(const Units *units, int32_t *folds)
{
	const Example *summaries = units->summaries.items;
	const int32_t *order = examples_sorted(&units->summaries, by_label);
	bool any = false;

	for (int32_t start = 0, end = 0; start < units->count; start = end)
	{
		while (end < units->count && summaries[order[end]].label == summaries[order[start]].label)
			check_cancel_at(end++);
		if (end - start < 2)
			continue;
		for (int32_t i = 0; i < GREATER(1, (end - start + HELD_OUT_PART / 2) / HELD_OUT_PART); i++)
			folds[order[start + i]] = 1;
		any = true;
	}
	if (!any)
		folds[order[units->count - 1]] = 1;
}

static void
cut_into_blocks(const Units *units, int32_t n_folds, int32_t *folds)
{
	for (int32_t fold = 0, u = 0; fold < n_folds; fold++)
	{
		const int32_t end =
		    nearest_cut(units, u + 1, units->count - (n_folds - 1 - fold),
		                (double) units->starts[units->count] * (fold + 1) / n_folds);

		while (u < end)
			folds[u++] = fold;
	}
}

static void
deal_by_label(const Units *units, int32_t n_folds, int32_t *folds)
{
	const int32_t *order = examples_sorted(&units->summaries, by_label);

	for (int32_t i = 0; i < units->count; i++)
		folds[order[i]] = i % n_folds;
}

/* With n_folds of 0, fold 1 is the held-out fifth and fold 0 the rest. */
int32_t *
split_assign_folds(const Examples *examples, int32_t n_folds)
{
	int32_t *folds = NEW_ARRAY(examples->count, int32_t);
	MemoryScope *scope = scope_enter();
	const Units units = find_units(examples, GREATER(n_folds, 2));
	int32_t *unit_folds = NEW_ZEROS(units.count, int32_t);

	if (kinds[units.kind].consecutive && n_folds == 0)
		hold_out_newest(&units, unit_folds);
	else if (kinds[units.kind].consecutive)
		cut_into_blocks(&units, n_folds, unit_folds);
	else if (n_folds == 0)
		hold_out_by_label(&units, unit_folds);
	else
		deal_by_label(&units, n_folds, unit_folds);
	for (int32_t i = 0; i < examples->count; i++)
		folds[i] = unit_folds[units.unit_of[i]];
	scope_leave(scope);
	return folds;
}

Split
split_hold_out(const Examples *examples)
{
	return split_for_fold(examples, split_assign_folds(examples, 0), 1);
}

Split
split_for_fold(const Examples *examples, const int32_t *folds, int32_t fold)
{
	Split split = {choose_kind(examples), NEW_ARRAY(examples->count, bool),
	               NEW_ARRAY(examples->count, bool)};

	for (int32_t i = 0; i < examples->count; i++)
	{
		split.held_out[i] = folds[i] == fold;
		split.n_held_out += split.held_out[i];
	}

	const Coverage held_out = coverage_of(examples, split.held_out, true);

	for (int32_t i = 0; i < examples->count; i++)
	{
		const Example *example = &examples->items[i];

		check_cancel_at(i);
		split.trained[i] =
		    !split.held_out[i] && !coverage_meets(&held_out, example->group, example);
		split.n_trained += split.trained[i];
	}
	mem_free(held_out.stretches);
	if (split.n_trained == 0)
		raise_error(
		    ERROR_DATA,
		    "If the series come from different devices or runs, name the column that tells "
		    "them apart in group_by. Otherwise use shorter windows or a longer log.",
		    "nothing is left to train on: all %d other rows overlap the %d that are held out",
		    examples->count - split.n_held_out, split.n_held_out);
	return split;
}
