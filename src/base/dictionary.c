/*
 * dictionary.c
 *	  A hash table of strings, with linear probing.
 */
#include "base/dictionary.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/random.h"

#define MIN_SLOTS 8

/* The slot that holds the word, or the empty one where it belongs. */
static int32_t *
find_slot(const Dictionary *dictionary, const char *word)
{
	uint64_t hash = 0;

	for (const char *c = word; *c != '\0'; c++)
		hash = (hash ^ (uint8_t) *c) * UINT64_C(0x100000001B3);
	for (hash = mix_bits(hash);; hash++)
	{
		int32_t *slot = &dictionary->slots[hash & (dictionary->n_slots - 1)];

		if (*slot == 0 || strcmp(dictionary->words[*slot - 1], word) == 0)
			return slot;
	}
}

static void
grow(Dictionary *dictionary)
{
	const int32_t n_slots = GREATER(MIN_SLOTS, 2 * dictionary->n_slots);
	Dictionary larger = {dictionary->count, NEW_ARRAY(const char *, n_slots / 2), n_slots,
	                     NEW_ZEROS(int32_t, n_slots)};

	for (int32_t i = 0; i < dictionary->count; i++)
	{
		larger.words[i] = dictionary->words[i];
		*find_slot(&larger, larger.words[i]) = i + 1;
	}
	mem_free(dictionary->words);
	mem_free(dictionary->slots);
	*dictionary = larger;
}

int32_t
dictionary_find(const Dictionary *dictionary, const char *word)
{
	return dictionary->count == 0 ? -1 : *find_slot(dictionary, word) - 1;
}

int32_t
dictionary_add(Dictionary *dictionary, const char *word)
{
	if (2 * dictionary->count == dictionary->n_slots)
		grow(dictionary);

	int32_t *slot = find_slot(dictionary, word);

	if (*slot == 0)
	{
		dictionary->words[dictionary->count] = mem_copy(word, strlen(word) + 1, 1);
		*slot = ++dictionary->count;
	}
	return *slot - 1;
}

static int
compare_words(const void *a, const void *b)
{
	return strcmp(*(const char *const *) a, *(const char *const *) b);
}

Dictionary
dictionary_sorted(const Dictionary *dictionary)
{
	const char **words = mem_copy(dictionary->words, dictionary->count, sizeof(char *));
	Dictionary sorted = {0};

	qsort(words, dictionary->count, sizeof(char *), compare_words);
	for (int32_t i = 0; i < dictionary->count; i++)
		dictionary_add(&sorted, words[i]);
	mem_free(words);
	return sorted;
}
