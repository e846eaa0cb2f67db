/*
 * model_lookup.h
 *	  Finds a stored version by name, reading the table once per statement.
 */
#ifndef MTS_MODEL_LOOKUP_H
#define MTS_MODEL_LOOKUP_H

#include "common/sha2.h"

#include "pg/registry/model_table.h"

/* It is good until the next lookup. */
typedef struct StoredVersion
{
	int32 version;
	uint8 sha256[PG_SHA256_DIGEST_LENGTH];
	Datum model;     /* not yet detoasted */
	uint64 cache_id; /* for the model cache to fill in; at first 0 */
} StoredVersion;

/* The live version, or NULL if the name has versions but none is live. */
extern StoredVersion *find_live_version(FunctionCallInfo fcinfo, const text *name);

/* These raise an error rather than return NULL. */
extern StoredVersion *require_live_version(FunctionCallInfo fcinfo, const text *name);
extern StoredVersion *require_version(FunctionCallInfo fcinfo, const text *name, int32 version);

#endif
