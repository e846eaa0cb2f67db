/*
 * predict.h
 *	  What a prediction and its explanation share.
 */
#ifndef MTS_PREDICT_H
#define MTS_PREDICT_H

#include <math.h>

#include "model/model.h"

extern _Noreturn void refuse_overflow(void);

static inline double
require_finite(double value)
{
	if (!isfinite(value))
		refuse_overflow();
	return value;
}

/* The likeliest label but one, against which an explanation weighs that one. */
extern int32_t answer_rival(const Model *model, const Answer *answer, int32_t label);

#endif
