/*
 * bytes.h
 *	  Writes and reads the little-endian fields of a model.
 *
 * A model is untrusted input even when its checksum is right.  So every read names the range that
 * it accepts, is checked against the bytes that are left before it allocates, and raises
 * ERROR_BAD_BYTES otherwise.  What is read is copied into the current scope.
 */
#ifndef MTS_BYTES_H
#define MTS_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Writer
{
	uint8_t *data;
	size_t size;
	size_t capacity;
} Writer;

/* The words for damage to some kind of bytes. */
typedef struct DamageWords
{
	const char *subject;
	const char *hint;
} DamageWords;

typedef struct Reader
{
	const uint8_t *data;
	size_t size;
	size_t at;
	const DamageWords *words; /* NULL for a model */
} Reader;

/* The bytes stay in the scope that is current here, wherever they are written. */
extern Writer writer_start(void);

/* Makes room for size more bytes at once, which saves doubling past them. */
extern void writer_reserve(Writer *out, size_t size);

extern void write_bytes(Writer *out, const void *data, size_t size);
extern void write_int(Writer *out, int32_t value);
extern void write_double(Writer *out, double value);
extern void write_text(Writer *out, const char *text);
extern void write_ints(Writer *out, const int32_t *values, int64_t count);
extern void write_floats(Writer *out, const float *values, int64_t count);
extern void write_doubles(Writer *out, const double *values, int64_t count);

/* Nests what another writer holds, with its size. */
extern void write_section(Writer *out, const Writer *section);

static inline Reader
reader_of(const Writer *written)
{
	return (Reader){written->data, written->size, 0};
}

/* The next size bytes, in place and unaligned. */
extern const uint8_t *read_bytes(Reader *in, size_t size);
extern int32_t read_int(Reader *in, int32_t min, int32_t max);

/* A number of items that follow, each of at least item_size bytes. */
extern int32_t read_count(Reader *in, int32_t min, int32_t max, size_t item_size);
extern char *read_text(Reader *in);
extern int32_t *read_ints(Reader *in, int64_t count, int32_t min, int32_t max);

/* Floating-point values are finite.  Floats come aligned, with MAX_LANES zeros after the last. */
extern double read_double(Reader *in);
extern float *read_floats(Reader *in, int64_t count);
extern double *read_doubles(Reader *in, int64_t count);

extern Reader read_section(Reader *in);

/* Checks that nothing is left. */
extern void read_end(const Reader *in);

/* Reports damage; what completes "the model is damaged: ". */
extern _Noreturn void reader_fail(const Reader *in, const char *what);

#endif
