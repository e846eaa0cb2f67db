/*
 * suggest.h
 *	  Finds what a user probably meant to type.
 */
#ifndef MTS_SUGGEST_H
#define MTS_SUGGEST_H

#include "nodes/pg_list.h"

/* Whether one could be a slip for the other, or its short form. */
extern bool words_are_alike(const char *a, const char *b);

/* The candidate, from a list of C strings, that is nearest to word; NULL if there are none. */
extern const char *nearest_word(const char *word, const List *candidates);

#endif
