/*
 * call.h
 *	  What a SQL function learns from its call, and how it returns rows.
 */
#ifndef MTS_CALL_H
#define MTS_CALL_H

#include "fmgr.h"

/* The base type, if the argument is of a domain. */
extern Oid argument_type(FunctionCallInfo fcinfo, int argument);

/* These raise an error that names the argument if it is NULL. */
extern Datum required_argument(FunctionCallInfo fcinfo, int argument, const char *what);
extern char *required_text(FunctionCallInfo fcinfo, int argument, const char *what);

/* The bigint argument k: the most rows to return. */
extern int64_t count_argument(FunctionCallInfo fcinfo, int argument);

/* Zeroed memory that lasts as long as the call site. */
extern void *call_site_cache(FunctionCallInfo fcinfo, Size size);

/* An object in the schema of the called function, qualified and quoted. */
extern const char *extension_object(FunctionCallInfo fcinfo, const char *name);

/* A function that returns a set all at once calls the first, and then the second for each row. */
extern void start_result_rows(FunctionCallInfo fcinfo);
extern void put_result_row(FunctionCallInfo fcinfo, Datum *values, bool *nulls);

#endif
