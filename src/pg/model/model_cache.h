/*
 * model_cache.h
 *	  Finds the loaded form of a model that is passed to a function.
 */
#ifndef MTS_MODEL_CACHE_H
#define MTS_MODEL_CACHE_H

#include "fmgr.h"

#include "model/model.h"

/* It may be evicted by the next lookup, so a function uses one at a time and keeps none. */
typedef struct CachedModel
{
	uint64 id; /* never reused in this backend, and never 0 */
	const bytea *bytes;
	const Model *model;
} CachedModel;

/* What one call site remembers between rows.  It starts as zeros. */
typedef struct ModelSlot
{
	Oid type;           /* that the function declares for the argument */
	uint64 constant_id; /* of the model, if the argument is a constant */
} ModelSlot;

/* The model in a function's argument, which is not NULL: a bytea, or text that names one. */
extern const CachedModel *model_argument(FunctionCallInfo fcinfo, int argument, ModelSlot *slot);

/* The same for the first argument, with the slot kept in fn_extra. */
extern const Model *model_of_call(FunctionCallInfo fcinfo);

/*
 * The model in a bytea that is no argument.  It lasts as long as the current memory context, so the
 * caller may run users' functions meanwhile, which may load other models.
 */
extern const Model *model_of_value(Datum value);

#endif
