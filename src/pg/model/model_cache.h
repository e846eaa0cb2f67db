/*
 * model_cache.h
 *	  Finds the loaded form of a model that is passed to a function.
 */
#ifndef MTS_MODEL_CACHE_H
#define MTS_MODEL_CACHE_H

#include "fmgr.h"

#include "model/model.h"
#include "pg/registry/model_lookup.h"

/* It lasts at least until the memory context in which it was looked up is reset. */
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

/* The models of a stored version, and of a bytea that is not an argument. */
extern const CachedModel *model_of_version(StoredVersion *stored);
extern const Model *model_of_value(Datum value);

#endif
