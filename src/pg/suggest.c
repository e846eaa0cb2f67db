/*
 * suggest.c
 *	  Finds what a user probably meant to type.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/varlena.h"

#include "pg/suggest.h"

/* Edit distance takes quadratic time. */
#define MAX_COMPARED_BYTES 200

static int
compared_length(const char *word)
{
	return pg_mbcliplen(word, (int) strlen(word), MAX_COMPARED_BYTES);
}

const char *
nearest_word(const char *word, const List *candidates)
{
	const char *nearest = NULL;
	int least = 0;
	ListCell *cell;

	foreach (cell, candidates)
	{
		const char *candidate = lfirst(cell);

		/* A substitution costs two, so that a shortened word still finds its whole. */
		const int distance = varstr_levenshtein(word, compared_length(word), candidate,
		                                        compared_length(candidate), 1, 1, 2, true);

		if (nearest == NULL || distance < least)
		{
			nearest = candidate;
			least = distance;
		}
	}
	return nearest;
}
