/*
 * packed_text.h
 *	  A packed series as ASCII text, for series whose JSON would be too long for a dump.
 */
#ifndef MTS_PACKED_TEXT_H
#define MTS_PACKED_TEXT_H

#include "series/packing.h"

#define PACKED_TEXT_PREFIX "packed:"

/* PostgreSQL's limit for one line of COPY, less room for the rest of the row. */
#define MAX_TEXT_SIZE 1070000000

/* The length of the text, which may be over the limit. */
extern size_t packed_text_size(const PackedHeader *packed);

/* Whether it is within the limit.  This is quicker than finding the length. */
extern bool packed_text_fits(const PackedHeader *packed);

extern char *packed_text_write(const PackedHeader *packed);

/* A view of what untrusted text holds after the prefix.  Names are in the writer's encoding. */
extern Series packed_text_read(const char *text);

#endif
