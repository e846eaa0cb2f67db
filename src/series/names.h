/*
 * names.h
 *	  Numbers distinct names in the order of their arrival, and finds them in constant time.
 */
#ifndef MTS_NAMES_H
#define MTS_NAMES_H

#include <stddef.h>
#include <stdint.h>

/* All zeros is an empty table. */
typedef struct NameTable
{
	int32_t count;
	int32_t n_slots; /* a power of two, at least twice count */
	int32_t *slots;  /* a name's number plus one, or 0 */
	const char **names;
} NameTable;

/* The number of the name, which need not be terminated, or -1. */
extern int32_t name_table_find(const NameTable *table, const char *name, size_t length);

/* Adds a name that the table lacks, without copying it, and returns its number. */
extern int32_t name_table_add(NameTable *table, const char *name);

/* The first name that equals an earlier one, or NULL. */
extern const char *first_repeated_name(const char *const *names, int32_t count);

#endif
