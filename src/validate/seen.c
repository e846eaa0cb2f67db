/*
 * seen.c
 *	  A compact record of the rows that a model was trained on.
 *
 * A Bloom filter holds the rows' contents, and a coverage the stretches of the axis that they lay
 * on.  Groups mean nothing once the grouping columns change, so there is a second coverage that
 * ignores them.
 */
#include "validate/seen.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"
#include "validate/coverage.h"

#define RECORD_VERSION 1

/* With 5 probes, 4 bytes a row take 1 stranger in 16,000 for seen, and 1 byte a row takes 2%. */
#define N_PROBES 5
#define ROOMY_BYTES_PER_ROW 4
#define MAX_ROOMY_BYTES (256 * 1024)

#define MAX_STRETCHES 16384

static int64_t
probe(uint64_t content, int32_t number, int32_t filter_size)
{
	Random random = random_start(content, number);

	return random_below(&random, (int64_t) 8 * filter_size);
}

static void
write_filter(const Examples *examples, const bool *trained, Writer *out)
{
	const int32_t size =
	    GREATER(examples->count, LESSER(ROOMY_BYTES_PER_ROW * examples->count, MAX_ROOMY_BYTES));
	uint8_t *filter = NEW_ZEROS(size, uint8_t);

	for (int32_t i = 0; i < examples->count; i++)
	{
		check_cancel_at(i);
		for (int32_t p = 0; p < N_PROBES && trained[i]; p++)
		{
			const int64_t bit = probe(examples->items[i].content, p, size);

			filter[bit / 8] |= 1 << (bit % 8);
		}
	}
	write_int(out, size);
	write_bytes(out, filter, size);
	mem_free(filter);
}

static bool
filter_has(const uint8_t *filter, int32_t size, uint64_t content)
{
	for (int32_t p = 0; p < N_PROBES; p++)
	{
		const int64_t bit = probe(content, p, size);

		if ((filter[bit / 8] >> (bit % 8) & 1) == 0)
			return false;
	}
	return true;
}

static void
write_coverage(Coverage coverage, Writer *out)
{
	coverage_coarsen(&coverage, MAX_STRETCHES);
	write_int(out, coverage.count);
	write_bytes(out, coverage.stretches, coverage.count * sizeof(CoveredSpan));
	mem_free(coverage.stretches);
}

/* Stretches out of order would give wrong answers, but could not lead a search astray. */
static Coverage
read_coverage(Reader *in)
{
	const int32_t count = read_count(in, 0, INT32_MAX, sizeof(CoveredSpan));

	return (Coverage){
	    count, mem_copy(read_bytes(in, count * sizeof(CoveredSpan)), count, sizeof(CoveredSpan))};
}

void
seen_write(const Examples *examples, const bool *trained, Writer *out)
{
	write_int(out, RECORD_VERSION);
	write_bytes(out, &examples->grouping, sizeof(examples->grouping));
	write_filter(examples, trained, out);
	write_coverage(coverage_of(examples, trained, false), out);
	if (examples->grouping != 0)
		write_coverage(coverage_of(examples, trained, true), out);
}

bool *
seen_flags(Reader *record, const Examples *examples)
{
	uint64_t grouping;

	if (read_int(record, 1, INT32_MAX) != RECORD_VERSION)
		reader_fail(record, "its record of rows is of a later format");
	memcpy(&grouping, read_bytes(record, sizeof(grouping)), sizeof(grouping));

	const int32_t filter_size = read_count(record, 1, INT32_MAX, 1);
	const uint8_t *filter = read_bytes(record, filter_size);
	const Coverage together = read_coverage(record);
	const Coverage by_group = grouping != 0 ? read_coverage(record) : together;
	bool *seen = NEW_ARRAY(examples->count, bool);

	read_end(record);
	for (int32_t i = 0; i < examples->count; i++)
	{
		const Example *example = &examples->items[i];

		check_cancel_at(i);
		seen[i] =
		    filter_has(filter, filter_size, example->content) ||
		    (grouping == examples->grouping ? coverage_meets(&by_group, example->group, example)
		                                    : coverage_meets(&together, ANY_GROUP, example));
	}
	return seen;
}
