/*
 * precise.h
 *	  The squared distances of a block of windows, in extended precision.
 */
#ifndef MTS_PRECISE_H
#define MTS_PRECISE_H

#include "search/correlator.h"
#include "search/search_kernels.h"

/* A work area. */
typedef struct Precise Precise;

extern Precise *precise_create(const Correlator *correlator, int32_t n_channels);

/*
 * Does the job of SearchKernels.measure() for the query's channel c, with errors some thousands of
 * times smaller, at several times the cost.  The block must have its values, offsets and energies.
 */
extern void precise_measure(const Precise *precise, const SearchBlock *block,
                            const QueryChannel *query, int32_t c, bool znorm);

#endif
