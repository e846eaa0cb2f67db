/*
 * format.h
 *	  Writes a model; model_load() reads it back.
 */
#ifndef MTS_FORMAT_H
#define MTS_FORMAT_H

#include "model/model.h"

static inline bool
model_needs_head(const Method *method, Task task)
{
	return task != TASK_FEATURES && method->decide == NULL;
}

extern void model_write(const Model *model, const Writer *method_bytes, const Writer *head_bytes,
                        Writer *out);

#endif
