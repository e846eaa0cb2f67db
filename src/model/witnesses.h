/*
 * witnesses.h
 *	  Chooses and locates the features that stand for all the evidence of an answer.
 */
#ifndef MTS_WITNESSES_H
#define MTS_WITNESSES_H

#include "model/merge_evidence.h"
#include "model/model.h"

/* request has the feature, its contribution, and what is asked of the method's locate(). */
extern Evidence locate_feature(const Model *model, const Answer *answer, Evidence request);

/* Uses up the contributions, of which there is one for each feature. */
extern const Witness *draw_witnesses(const Model *model, const Answer *answer,
                                     double *contributions, int32_t *count);

#endif
