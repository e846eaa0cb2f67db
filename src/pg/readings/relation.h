/*
 * relation.h
 *	  The argument "source", which is a table, a view or the text of a query, and its columns.
 */
#ifndef MTS_RELATION_H
#define MTS_RELATION_H

#include "access/tupdesc.h"
#include "fmgr.h"
#include "nodes/params.h"
#include "nodes/pg_list.h"
#include "tcop/dest.h"

#include "base/bytes.h"

typedef struct SourceRelation
{
	const char *name;       /* for messages and records: qualified and quoted, or the query */
	const char *from;       /* what follows FROM */
	const char *short_name; /* in double quotes, or "the query" */
	Oid id;                 /* InvalidOid for a query */
	TupleDesc columns;
	bool read_only; /* the function is not volatile, so its queries keep the caller's snapshot */
	Oid extension_schema;

	/* Only the rows of one key have this.  Their repeated times are noted here, and not judged. */
	Writer *part_repeats;
} SourceRelation;

/* Reads an argument of type regclass or text.  Needs a connection to SPI. */
extern SourceRelation relation_argument(FunctionCallInfo fcinfo, int argument);

/*
 * typed is one column's bare name, or a list of names as in SQL.  The result lists their
 * Form_pg_attribute.  argument is named in errors; it is NULL if the name comes from a model.
 */
extern List *relation_columns(const SourceRelation *relation, const char *typed,
                              const char *argument);

/* The same for exactly one. */
extern Form_pg_attribute relation_column(const SourceRelation *relation, const char *typed,
                                         const char *argument);

/* Sends the rows of a query of the relation to a receiver.  parameters may be NULL. */
extern void relation_run(const SourceRelation *relation, const char *query,
                         ParamListInfo parameters, DestReceiver *receiver);

/* The column of that name, else the only one that differs from it just in case, else NULL. */
extern Form_pg_attribute relation_find_column(const SourceRelation *relation, const char *name);

#endif
