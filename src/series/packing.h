/*
 * packing.h
 *	  A series as one block of bytes, which is how it is stored and sent.
 *
 * The parts follow each other, and each starts at a multiple of 8 bytes:
 *
 *		PackedHeader
 *		even axis				start, step, offset and divisor; or for a listed axis,
 *		eight bytes				which are unused
 *		names					each ends with a zero byte, and zeros pad the last
 *		places					8 bytes a step, if the axis is listed
 *		values					channel after channel, 1, 2, 4 or 8 bytes each
 *
 * What describes a series comes first, so that it can be read without the rest.
 */
#ifndef MTS_PACKING_H
#define MTS_PACKING_H

#include <stddef.h>

#include "series/values.h"

#define PACKED_VERSION 1

/* PostgreSQL's limit for one value, less room for the row around it. */
#define MAX_PACKED_SIZE 1000000000

/* The flags. */
#define PACKED_VALUE_TYPE 0x07  /* a ValueType */
#define PACKED_LISTED 0x08      /* the axis has a place for each step */
#define PACKED_DECIMALS_SHIFT 4 /* to the decimals of integer values */

typedef struct PackedHeader
{
	uint32_t host_word; /* left to the host: PostgreSQL's length word */
	uint8_t version;
	uint8_t flags;
	uint8_t axis_kind;
	uint8_t rank;
	int32_t length;
	int32_t names_size; /* with the padding; 0 without names */
	int32_t shape[MAX_CHANNEL_RANK];
} PackedHeader;

/* Where the parts start, and where the last one ends. */
typedef struct PackedLayout
{
	size_t names;
	size_t places;
	size_t values;
	size_t size;
	ValueForm value_form;
} PackedLayout;

extern PackedLayout packed_layout(const PackedHeader *header);

/* The smallest form: see values.h; an even axis becomes a start and a step. */
extern PackedHeader *series_pack(const Series *series);

/*
 * The same, written over the series itself, which saves a copy of it.  The block, from mem_alloc(),
 * has packed_headroom() bytes, then room for a place for each step, and then the values.  It is
 * shrunk to fit.  NULL stands for a new block.
 */
extern PackedHeader *series_pack_over(const Series *series, void *block);
extern size_t packed_headroom(const Channels *channels);

/* A view of the block, which must be aligned for doubles.  Values held as integers are copied. */
extern Series series_unpack(const PackedHeader *header);

/* The same without listed places or values, from a block that need only reach past the names. */
extern Series series_unpack_outline(const PackedHeader *header);

/* A view of untrusted bytes, or ERROR_BAD_BYTES.  The encoding of names is left to the caller. */
extern Series series_unpack_checked(const PackedHeader *header, size_t size);

#endif
