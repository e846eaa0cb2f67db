/*
 * outdated.h
 *	  Stands in for a function that the last release's catalog would call wrongly.
 *
 * Only the file that sql/update/generate.awk writes includes this.
 */
#ifndef MTS_OUTDATED_H
#define MTS_OUTDATED_H

#include "postgres.h"

#include "utils/lsyscache.h"

#include "pg/common/compat.h"

#define OUTDATED_FUNCTION(name)                                                                    \
	PG_FUNCTION_INFO_V1(name);                                                                     \
	Datum name(PG_FUNCTION_ARGS)                                                                   \
	{                                                                                              \
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),                          \
		        errmsg("this database's definition of %s is older than the mtsmine library",       \
		               get_func_name(fcinfo->flinfo->fn_oid)),                                     \
		        errhint("Run ALTER EXTENSION mtsmine UPDATE."));                                   \
	}                                                                                              \
	extern int no_such_variable

#endif
