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

#endif
