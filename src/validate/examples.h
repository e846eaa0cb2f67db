/*
 * examples.h
 *	  What validation knows of each labelled row: enough to place it, but not its values.
 */
#ifndef MTS_EXAMPLES_H
#define MTS_EXAMPLES_H

#include <math.h>

#include "base/dictionary.h"
#include "series/series.h"

typedef struct Example
{
	uint64_t content; /* a hash of the series' values */
	uint64_t group;   /* a hash of the grouping columns; 0 if there are none */
	double first;     /* where the series starts and ends on its axis; NaN without one */
	double last;
	double order; /* the value of the ordering column */
	double target;
	int32_t label;  /* a number for each label; 0 in regression */
	int32_t length; /* in steps; 0 if it has no reading */
} Example;

/* What the caller wants held out. */
typedef enum SplitRule
{
	SPLIT_RULE_DEFAULT, /* time if there is an ordering column, and else groups if there are any */
	SPLIT_RULE_GROUP,
	SPLIT_RULE_TIME,
	SPLIT_RULE_GROUP_IF_MANY /* groups from five up, and else time */
} SplitRule;

typedef struct Examples
{
	int32_t count;
	Example *items;
	uint64_t grouping; /* a hash of the grouping columns' names; 0 if there are none */
	bool ordered;      /* there is an ordering column */
	Dictionary labels; /* in byte order; empty if the rows have none */
	SplitRule split_rule;
	bool spans_are_inferred; /* they tell which rows overlap, but not which are the newest */
} Examples;

/* What a visitor allocates lasts only until it returns. */
typedef void (*SeriesVisitor)(int32_t example, const Series *series, void *arg);

/* Where the examples' series are kept, for the few questions that need their values. */
typedef struct SeriesStore
{
	void (*visit)(const void *owner, const bool *chosen, SeriesVisitor visitor, void *arg);
	const void *owner;
} SeriesStore;

/* The positions of some examples, by group and then by time.  Row order plays no part. */
typedef struct Timeline
{
	int32_t count;
	const int32_t *order;
} Timeline;

/* Appends a hash to a short list unless the list has it, and returns the new count. */
static inline int32_t
add_if_new(uint64_t *hashes, int32_t count, uint64_t hash)
{
	for (int32_t i = 0; i < count; i++)
		if (hashes[i] == hash)
			return count;
	hashes[count] = hash;
	return count + 1;
}

static inline bool
example_has_span(const Example *example)
{
	return !isnan(example->first);
}

/* An example's label, or NULL if there are no labels. */
static inline const char *
examples_label(const Examples *examples, int32_t example)
{
	return examples->labels.count > 0 ? examples->labels.words[examples->items[example].label]
	                                  : NULL;
}

/* The one label of all chosen examples, or NULL if they have several or none. */
extern const char *examples_sole_label(const Examples *examples, const bool *chosen);

/* Whether all examples have a place on a common axis. */
extern bool examples_have_axis(const Examples *examples);

/* In these two, a chosen of NULL stands for all examples. */
extern bool examples_have_groups(const Examples *examples, const bool *chosen, int32_t at_least);
extern int32_t *examples_count_labels(const Examples *examples, const bool *chosen);

/* The examples whose series has readings, and also occurs with another label. */
extern int32_t examples_count_conflicts(const Examples *examples);

/* An example with the content and the span of a series. */
extern Example example_of(const Series *series);

/*
 * If all series start at one place, their axes count from the start of each recording and say
 * nothing about overlap, so the spans are forgotten.
 */
extern void examples_forget_relative_spans(Examples *examples);

/* The positions of the examples in ascending order.  Unlike qsort(), it can be cancelled. */
typedef int (*ExampleOrder)(const Example *a, const Example *b);
extern int32_t *examples_sorted(const Examples *examples, ExampleOrder compare);
extern int examples_by_content(const Example *a, const Example *b);

extern Timeline examples_timeline(const Examples *examples, const bool *chosen);

#endif
