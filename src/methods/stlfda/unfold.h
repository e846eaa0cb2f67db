/*
 * unfold.h
 *	  The fibres of one mode, which are made only if they are needed.
 */
#ifndef MTS_STLFDA_UNFOLD_H
#define MTS_STLFDA_UNFOLD_H

#include "methods/stlfda/projection.h"
#include "methods/stlfda/scatter.h"

typedef struct Unfolding
{
	Fibres fibres; /* its values are NULL at first */
	const Sample *rows;
	const Projection *projection;
	int32_t mode;
} Unfolding;

extern Unfolding unfolding_start(const TrainingSet *set, const Projection *projection,
                                 int32_t mode);

/* The first call allocates the values in the current scope. */
extern const Fibres *unfolded_fibres(Unfolding *unfolding);

#endif
