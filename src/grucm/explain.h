/*
 * explain.h
 *	  Finds the sensors and stretches of time that drove an answer.
 */
#ifndef MTS_GRUCM_EXPLAIN_H
#define MTS_GRUCM_EXPLAIN_H

#include "learn/method.h"

/* The method's explain(); the extractor's state is a Predictor. */
extern int32_t gru_explain(const Extractor *self, const Sample *sample, int32_t output,
                           Evidence *evidence);

#endif
