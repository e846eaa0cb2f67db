/*
 * part_fields.h
 *	  The fields of the requests and replies that travel between nodes.
 */
#ifndef MTS_PART_FIELDS_H
#define MTS_PART_FIELDS_H

#include "base/dictionary.h"
#include "pg/readings/reader.h"

/* A variable, as it lies in memory. */
#define WRITE_FIELD(out, field) write_bytes(out, &(field), sizeof(field))
#define READ_FIELD(in, field) memcpy(&(field), read_bytes(in, sizeof(field)), sizeof(field))

/* The text may be NULL. */
extern void write_optional_text(Writer *out, const char *text);
extern const char *read_optional_text(Reader *in);

extern void write_words(Writer *out, const char *const *words, int32 count);

/* Adds the words to a dictionary, which grows in that context. */
extern void read_words(Reader *in, Dictionary *words, MemoryContext context);

/* A number of rows, times or windows. */
extern void write_tally(Writer *out, int64 tally);
extern int64 read_tally(Reader *in);

/* The counts of rows, without those of windows.  Reading adds to them. */
extern void write_counts(Writer *out, const ReadingCounts *counts);
extern void read_counts(Reader *in, ReadingCounts *counts);

#endif
