/*
 * names.c
 *	  A hash table of names, with linear probing.
 */
#include "series/names.h"

#include <string.h>

#include "base/memory.h"
#include "series/pace.h"

#define FIRST_SLOTS 8

/* The slot that holds the name, or the empty one where it belongs.  The hash is FNV-1a. */
static int32_t *
slot_for(const NameTable *table, const char *name, size_t length)
{
	uint32_t hash = 2166136261U;

	for (size_t i = 0; i < length; i++)
		hash = (hash ^ (uint8_t) name[i]) * 16777619U;
	for (hash ^= hash >> 16;; hash++)
	{
		int32_t *slot = &table->slots[hash & (table->n_slots - 1)];

		if (*slot == 0)
			return slot;

		const char *held = table->names[*slot - 1];

		if (strncmp(held, name, length) == 0 && held[length] == '\0')
			return slot;
	}
}

static void
grow(NameTable *table)
{
	const char **old_names = table->names;

	mem_free(table->slots);
	table->n_slots = table->n_slots == 0 ? FIRST_SLOTS : 2 * table->n_slots;
	table->slots = NEW_ZEROS(int32_t, table->n_slots);
	table->names = NEW_ARRAY(const char *, table->n_slots / 2);
	for (int32_t n = 0; n < table->count; n++)
	{
		check_cancel_at(n);
		table->names[n] = old_names[n];
		*slot_for(table, old_names[n], strlen(old_names[n])) = n + 1;
	}
	mem_free(old_names);
}

int32_t
name_table_find(const NameTable *table, const char *name, size_t length)
{
	return table->count == 0 ? -1 : *slot_for(table, name, length) - 1;
}

int32_t
name_table_add(NameTable *table, const char *name)
{
	check_cancel_at(table->count);
	if (table->count == table->n_slots / 2)
		grow(table);
	table->names[table->count] = name;
	*slot_for(table, name, strlen(name)) = table->count + 1;
	return table->count++;
}

const char *
first_repeated_name(const char *const *names, int32_t count)
{
	NameTable seen = {0};

	for (int32_t n = 0; n < count; n++)
	{
		if (name_table_find(&seen, names[n], strlen(names[n])) >= 0)
			return names[n];
		name_table_add(&seen, names[n]);
	}
	mem_free(seen.slots);
	mem_free(seen.names);
	return NULL;
}
