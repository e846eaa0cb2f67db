/*
 * dictionary.h
 *	  Numbers distinct strings from 0, in the order in which they are first seen.
 */
#ifndef MTS_DICTIONARY_H
#define MTS_DICTIONARY_H

#include <stddef.h>
#include <stdint.h>

/* All zeros is an empty dictionary. */
typedef struct Dictionary
{
	int32_t count;
	const char **words;
	int32_t n_slots; /* a power of two, at least twice count */
	int32_t *slots;  /* a word's number plus one, or 0 */
} Dictionary;

/* The number of a word, which is copied into the current scope if it is new. */
extern int32_t dictionary_add(Dictionary *dictionary, const char *word);

/* The number of a word, or -1. */
extern int32_t dictionary_find(const Dictionary *dictionary, const char *word);

/* The same for a word that need not be terminated. */
extern int32_t dictionary_find_bytes(const Dictionary *dictionary, const char *word, size_t length);

/* Adds a word that the dictionary lacks, without copying it, and returns its number. */
extern int32_t dictionary_append(Dictionary *dictionary, const char *word);

/* The first word that equals an earlier one, or NULL. */
extern const char *first_repeated_word(const char *const *words, int32_t count);

/* The same words, numbered in byte order. */
extern Dictionary dictionary_sorted(const Dictionary *dictionary);

#endif
