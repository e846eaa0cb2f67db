/*
 * predict.h
 *	  The steps of a prediction, which an explanation retraces.
 */
#ifndef MTS_PREDICT_H
#define MTS_PREDICT_H

#include <math.h>

#include "model/model.h"

extern void model_require_task(const Model *model, Task task);
extern Sample model_prepare(const Model *model, const Series *series);
extern const float *model_features(const Model *model, const Sample *sample);

/* Logits, or a scaled value. */
extern double *model_outputs(const Model *model, const float *features);

extern _Noreturn void refuse_overflow(void);

static inline double
require_finite(double value)
{
	if (!isfinite(value))
		refuse_overflow();
	return value;
}

#endif
