/*
 * seen_target.c
 *	  Reads bytes as the record of the rows that a model has seen, and looks rows up in it.
 */
#include "target.h"

#include "validate/seen.h"

#define N_EXAMPLES 12
#define N_GROUPINGS 2

static Examples
some_examples(uint64_t grouping)
{
	Example *items = NEW_ARRAY(N_EXAMPLES, Example);

	for (int32_t i = 0; i < N_EXAMPLES; i++)
	{
		const double first = i % 5 == 4 ? NAN : 3.0 * i;

		items[i] = (Example){i, grouping * (i % 3), first, first + 4};
	}
	return (Examples){N_EXAMPLES, items, grouping};
}

static Writer
seen_seed(const char *name, int32_t number)
{
	const Examples examples = some_examples(number);
	const bool trained[N_EXAMPLES] = {true, true, false, false, true, false, true, true};
	Writer out = writer_start();

	seen_write(&examples, trained, &out);
	return out;
}

static void
use_seen(void *input)
{
	for (uint64_t grouping = 0; grouping < N_GROUPINGS; grouping++)
	{
		const Examples examples = some_examples(grouping);
		Reader record = reader_of(input);

		seen_flags(&record, &examples);
	}
}

const Target seen_target = {N_GROUPINGS, seen_seed, use_seen};
