/*
 * part_fields.c
 *	  The fields of the requests and replies that travel between nodes.
 */
#include "postgres.h"

#include "pg/readings/part_fields.h"

/* No key has so many rows or windows, and the tallies of all keys can be added. */
#define MAX_TALLY 0x1p40

void
write_optional_text(Writer *out, const char *text)
{
	write_int(out, text != NULL);
	if (text != NULL)
		write_text(out, text);
}

const char *
read_optional_text(Reader *in)
{
	return read_int(in, 0, 1) ? read_text(in) : NULL;
}

void
write_words(Writer *out, const char *const *words, int32 count)
{
	write_int(out, count);
	for (int32 i = 0; i < count; i++)
		write_text(out, words[i]);
}

void
read_words(Reader *in, Dictionary *words, MemoryContext context)
{
	for (int32 left = read_count(in, 0, PG_INT32_MAX, sizeof(int32)); left > 0; left--)
	{
		const char *word = read_text(in);
		MemoryContext caller = MemoryContextSwitchTo(context);

		dictionary_add(words, word);
		MemoryContextSwitchTo(caller);
	}
}

void
write_tally(Writer *out, int64 tally)
{
	write_double(out, (double) tally);
}

int64
read_tally(Reader *in)
{
	const double tally = read_double(in);

	if (tally < 0 || tally > MAX_TALLY)
		reader_fail(in, "a count is out of range");
	return (int64) tally;
}

void
write_counts(Writer *out, const ReadingCounts *counts)
{
	write_tally(out, counts->rows);
	write_tally(out, counts->keys);
	write_tally(out, counts->rows_of_other_sensors);
	write_tally(out, counts->rows_without_time);
	write_tally(out, counts->infinite_values);
	write_tally(out, counts->repeated_rows);
}

void
read_counts(Reader *in, ReadingCounts *counts)
{
	counts->rows += read_tally(in);
	counts->keys += read_tally(in);
	counts->rows_of_other_sensors += read_tally(in);
	counts->rows_without_time += read_tally(in);
	counts->infinite_values += read_tally(in);
	counts->repeated_rows += read_tally(in);
}
