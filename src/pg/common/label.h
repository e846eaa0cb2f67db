/*
 * label.h
 *	  Reads an argument of any type as a label or as a target.
 */
#ifndef MTS_LABEL_H
#define MTS_LABEL_H

#include "fmgr.h"

/* What one call site remembers between rows.  It starts as zeros. */
typedef struct LabelReader
{
	Oid type;
	bool by_cast; /* function is a cast to text, not the type's output function */
	FmgrInfo function;
} LabelReader;

/* For values that are no arguments.  The second gives the same text as value::text. */
extern void label_reader_prepare(LabelReader *reader, Oid type, MemoryContext context);
extern char *label_of_datum(LabelReader *reader, Datum value, Oid collation);

/* The same text as argument::text. */
extern char *label_argument(FunctionCallInfo fcinfo, int argument, LabelReader *reader);

/* The same number as argument::float8. */
extern double target_argument(FunctionCallInfo fcinfo, int argument, LabelReader *reader);

#endif
