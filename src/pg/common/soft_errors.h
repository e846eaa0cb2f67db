/*
 * soft_errors.h
 *	  Lets an input function report bad input as pg_input_is_valid() and COPY's ON_ERROR expect.
 */
#ifndef MTS_SOFT_ERRORS_H
#define MTS_SOFT_ERRORS_H

#include "fmgr.h"

/*
 * Calls a parser on the first argument of an input function.  The parser must hold nothing but
 * memory when it refuses its input, since no transaction is rolled back to clean up after it.
 */
extern Datum parse_with_soft_errors(FunctionCallInfo fcinfo, Datum (*parse)(char *text));

#endif
