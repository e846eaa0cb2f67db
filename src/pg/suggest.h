/*
 * suggest.h
 *	  Finds what a user probably meant to type.
 */
#ifndef MTS_SUGGEST_H
#define MTS_SUGGEST_H

#include "nodes/pg_list.h"

/* The candidate, from a list of C strings, that is nearest to word; NULL if there are none. */
extern const char *nearest_word(const char *word, const List *candidates);

#endif
