/*
 * dictionary.c
 *	  A hash table of strings, with linear probing.
 */
#include "base/dictionary.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"

#define MIN_SLOTS 8

/* The slot that holds the word, or the empty one where it belongs. */
static int32_t *
find_slot(const Dictionary *dictionary, const char *word, size_t length)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < length; i++)
		hash = (hash ^ (uint8_t) word[i]) * UINT64_C(0x100000001B3);
	for (hash = mix_bits(hash);; hash++)
	{
		int32_t *slot = &dictionary->slots[hash & (dictionary->n_slots - 1)];

		if (*slot == 0)
			return slot;

		const char *held = dictionary->words[*slot - 1];

		if (strncmp(held, word, length) == 0 && held[length] == '\0')
			return slot;
	}
}

static int32_t
place_word(Dictionary *dictionary, const char *word)
{
	ASSERT(2 * dictionary->count < dictionary->n_slots);
	check_cancel_at(dictionary->count);
	dictionary->words[dictionary->count] = word;
	*find_slot(dictionary, word, strlen(word)) = dictionary->count + 1;
	return dictionary->count++;
}

static void
grow(Dictionary *dictionary)
{
	const int32_t n_slots = GREATER(MIN_SLOTS, 2 * dictionary->n_slots);
	Dictionary larger = {0, NEW_ARRAY(n_slots / 2, const char *), n_slots,
	                     NEW_ZEROS(n_slots, int32_t)};

	for (int32_t i = 0; i < dictionary->count; i++)
		place_word(&larger, dictionary->words[i]);
	mem_free(dictionary->words);
	mem_free(dictionary->slots);
	*dictionary = larger;
}

int32_t
dictionary_find_bytes(const Dictionary *dictionary, const char *word, size_t length)
{
	return dictionary->count == 0 ? -1 : *find_slot(dictionary, word, length) - 1;
}

int32_t
dictionary_find(const Dictionary *dictionary, const char *word)
{
	return dictionary_find_bytes(dictionary, word, strlen(word));
}

int32_t
dictionary_append(Dictionary *dictionary, const char *word)
{
	if (2 * dictionary->count == dictionary->n_slots)
		grow(dictionary);
	return place_word(dictionary, word);
}

int32_t
dictionary_add(Dictionary *dictionary, const char *word)
{
	const int32_t number = dictionary_find(dictionary, word);

	return number >= 0 ? number
	                   : dictionary_append(dictionary, mem_copy(word, strlen(word) + 1, 1));
}

const char *
first_repeated_word(const char *const *words, int32_t count)
{
	Dictionary seen = {0};

	for (int32_t i = 0; i < count; i++)
	{
		if (dictionary_find(&seen, words[i]) >= 0)
			return words[i];
		dictionary_append(&seen, words[i]);
	}
	mem_free(seen.slots);
	mem_free(seen.words);
	return NULL;
}

static int
compare_words(const void *arg, int32_t a, int32_t b)
{
	const Dictionary *dictionary = arg;

	return strcmp(dictionary->words[a], dictionary->words[b]);
}

Dictionary
dictionary_sorted(const Dictionary *dictionary)
{
	int32_t *order = order_by(dictionary->count, compare_words, dictionary);
	Dictionary sorted = {0};

	for (int32_t i = 0; i < dictionary->count; i++)
		dictionary_add(&sorted, dictionary->words[order[i]]);
	mem_free(order);
	return sorted;
}
