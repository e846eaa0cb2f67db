/*
 * evidence.h
 *	  Keeps filled-in values from making a window look unusual.
 *
 * A window with such values is also compared at its readings alone, and that distance is scaled up
 * to the whole length.  Its distance from another window is the lesser of the two.
 */
#ifndef MTS_EVIDENCE_H
#define MTS_EVIDENCE_H

#include "search/join.h"

typedef struct FillDiscount FillDiscount;

/*
 * Lowers the distances of a join's profile where its rows have filled-in values, trying only the
 * likeliest neighbours.  Returns NULL if the grid, which is that of the rows, has no such value.
 */
extern FillDiscount *evidence_discount(const EvenGrid *grid, const JoinSide *rows,
                                       const JoinSide *columns, const MatrixProfile *profile);

/* Goes on through all neighbours until one lowers a row's distance.  Returns false if none does. */
extern bool evidence_find_nearer(FillDiscount *evidence, int64_t row);

#endif
