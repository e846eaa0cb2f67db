/*
 * split.c
 *	  Divides examples into those to train on and those to measure by.
 *
 * Examples are first gathered into units, which are never divided: a group, the rows of one
 * moment, or the copies of one series.  Moments are cut into consecutive blocks.  Other units are
 * ranked by their hash, so that more data tomorrow moves few of them to the other side, and are
 * drawn label by label, each with the rarest label that it has, so that every label reaches both
 * sides if it can.
 */
#include "validate/split.h"

#include <strings.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "dataset/schema.h"
#include "validate/coverage.h"

/*
 * Testing all groups costs a fit for each fold.  With at least this many groups, three fifths of
 * them teach nearly as much as four, so the later fifths are held out in pairs.
 */
#define GROUPS_FOR_PAIRED_FIFTHS 10

typedef struct Units
{
	SplitKind kind;
	int32_t count;
	int32_t *unit_of; /* for each example */
	int32_t *starts;  /* for each unit and one more, the examples in the units before it */

	/* For each unit, an example that has only the rarest of its labels. */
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
    [SPLIT_BY_CONTENT] = {"content", examples_by_content, false, "different series",
                          "Add more rows."},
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

static SplitKind
choose_kind(const Examples *examples)
{
	const SplitRule rule = examples->split_rule;

	if (rule == SPLIT_RULE_GROUP && examples->grouping == 0)
		raise_error(ERROR_PARAMETER, "Name the column that tells devices or runs apart.",
		            "a split by group needs group_by");
	if (rule == SPLIT_RULE_GROUP ||
	    (rule == SPLIT_RULE_GROUP_IF_MANY && examples_have_groups(examples, NULL, HELD_OUT_PART)))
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

/* A label is the rarer, the fewer units have it.  order has the examples unit by unit. */
static Examples
summarize_units(const Examples *examples, const int32_t *order, const Units *units)
{
	Example *summaries = NEW_ZEROS(units->count, Example);
	int32_t *n_units = NEW_ZEROS(MAX_LABELS, int32_t);
	int32_t *counted_until = NEW_ZEROS(MAX_LABELS, int32_t);

	for (int32_t i = 0; i < examples->count; i++)
	{
		const int32_t label = examples->items[order[i]].label;

		check_cancel_at(i);
		n_units[label] += counted_until[label] <= units->unit_of[order[i]];
		counted_until[label] = units->unit_of[order[i]] + 1;
	}
	for (int32_t i = 0; i < examples->count; i++)
	{
		const int32_t label = examples->items[order[i]].label;
		const int32_t unit = units->unit_of[order[i]];
		int32_t *rarest = &summaries[unit].label;

		check_cancel_at(i);
		if (i == units->starts[unit] || n_units[label] < n_units[*rarest] ||
		    (n_units[label] == n_units[*rarest] && label < *rarest))
			*rarest = label;
	}
	return (Examples){units->count, summaries};
}

static Units
find_units(const Examples *examples, int32_t needed)
{
	const SplitKind kind = choose_kind(examples);
	const int32_t *order = examples_sorted(examples, kinds[kind].compare);
	Units units = {kind, 0, NEW_ARRAY(examples->count, int32_t),
	               NEW_ARRAY(examples->count + 1, int32_t)};

	for (int32_t i = 0; i < examples->count; i++)
	{
		const Example *example = &examples->items[order[i]];

		check_cancel_at(i);
		if (i == 0 || kinds[kind].compare(&examples->items[order[i - 1]], example) != 0)
			units.starts[units.count++] = i;
		units.unit_of[order[i]] = units.count - 1;
	}
	if (units.count < needed)
		raise_error(ERROR_DATA,
		            format_text("%s%s", kinds[kind].hint,
		                        units.count > 1 ? " Or ask for fewer folds." : ""),
		            "validation needs at least %d %s, but the source has %d", needed,
		            kinds[kind].units, units.count);
	units.starts[units.count] = examples->count;
	units.summaries = summarize_units(examples, order, &units);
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

/* Fold 0 has the newest units, and each further fold the fifth before the last one. */
static void
cut_back_from_newest(const Units *units, int32_t *folds)
{
	for (int32_t fold = 0, end = units->count; end > 0; fold++)
	{
		const double wanted = units->starts[units->count] * (1 - (fold + 1.0) / HELD_OUT_PART);
		const int32_t start = nearest_cut(units, fold == 0 ? 1 : 0, end - 1, wanted);

		while (end > start)
			folds[--end] = fold;
	}
}

/*
 * Fold 0 has a fifth of each label's units, and the others are dealt to the remaining folds.  A
 * label's only unit stays out of fold 0, unless nothing else could be held out.
 */
static void
draw_by_label(const Units *units, int32_t *folds)
{
	const Example *summaries = units->summaries.items;
	const int32_t *order = examples_sorted(&units->summaries, by_label);
	const bool paired = units->kind == SPLIT_BY_GROUP && units->count >= GROUPS_FOR_PAIRED_FIFTHS;
	const int32_t n_others = (HELD_OUT_PART - 1) / (paired ? 2 : 1);
	int32_t n_dealt = 0;

	for (int32_t start = 0, end = 0; start < units->count; start = end)
	{
		while (end < units->count && summaries[order[end]].label == summaries[order[start]].label)
			check_cancel_at(end++);

		const int32_t n_first =
		    GREATER(end - start > 1, (end - start + HELD_OUT_PART / 2) / HELD_OUT_PART);

		for (int32_t i = start; i < end; i++)
			folds[order[i]] = i < start + n_first ? 0 : 1 + n_dealt++ % n_others;
	}
	if (n_dealt == units->count)
		folds[order[units->count - 1]] = 0;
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

/* With n_folds of 0, the folds are those of split_into_fifths(). */
int32_t *
split_assign_folds(const Examples *examples, int32_t n_folds)
{
	int32_t *folds = NEW_ARRAY(examples->count, int32_t);
	MemoryScope *scope = scope_enter();
	const Units units = find_units(examples, GREATER(n_folds, 2));
	int32_t *unit_folds = NEW_ZEROS(units.count, int32_t);

	if (kinds[units.kind].consecutive && n_folds == 0)
		cut_back_from_newest(&units, unit_folds);
	else if (kinds[units.kind].consecutive)
		cut_into_blocks(&units, n_folds, unit_folds);
	else if (n_folds == 0)
		draw_by_label(&units, unit_folds);
	else
		deal_by_label(&units, n_folds, unit_folds);
	for (int32_t i = 0; i < examples->count; i++)
		folds[i] = unit_folds[units.unit_of[i]];
	scope_leave(scope);
	return folds;
}

int32_t *
split_into_fifths(const Examples *examples)
{
	return split_assign_folds(examples, 0);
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
	return split;
}

void
split_require_training_rows(const Examples *examples, const Split *split)
{
	if (split->n_trained == 0)
		raise_error(
		    ERROR_DATA,
		    "If the series come from different devices or runs, name the column that tells "
		    "them apart in group_by. Otherwise use shorter windows or a longer log.",
		    "nothing is left to train on: all %d other rows overlap the %d that are held out",
		    examples->count - split->n_held_out, split->n_held_out);
}
