/*
 * suggest.c
 *	  Finds what a user probably meant to type.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/varlena.h"

#include "pg/common/suggest.h"

/* Edit distance takes quadratic time. */
#define MAX_COMPARED_BYTES 200

static int
compared_length(const char *word)
{
	return pg_mbcliplen(word, (int) strlen(word), MAX_COMPARED_BYTES);
}

/* A substitution costs two, so that a shortened word still finds its whole. */
static int
edit_distance(const char *a, const char *b)
{
	return varstr_levenshtein(a, compared_length(a), b, compared_length(b), 1, 1, 2, true);
}

bool
words_are_alike(const char *a, const char *b)
{
	return edit_distance(a, b) <= Max(2, (compared_length(a) + compared_length(b)) / 3);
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
		const int distance = edit_distance(word, candidate);

		if (nearest == NULL || distance < least)
		{
			nearest = candidate;
			least = distance;
		}
	}
	return nearest;
}
