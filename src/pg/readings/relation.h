/*
 * relation.h
 *	  The argument "source", which is a table, a view or the text of a query, and its columns.
 */
#ifndef MTS_RELATION_H
#define MTS_RELATION_H

#include "access/tupdesc.h"
#include "executor/tuptable.h"
#include "fmgr.h"
#include "nodes/params.h"
#include "nodes/pg_list.h"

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

/* Takes a query's rows as they are made, so that no batch of them is ever in memory. */
typedef struct RowConsumer
{
	/* Runs first, in the memory context of relation_run()'s caller.  It may be NULL. */
	void (*start)(void *arg, TupleDesc columns);

	/* Gets each row deformed, in a memory context that is reset afterwards. */
	void (*consume)(void *arg, const TupleTableSlot *row);
	void *arg;
} RowConsumer;

/* Runs a query of the relation.  parameters may be NULL. */
extern void relation_run(const SourceRelation *relation, const char *query,
                         ParamListInfo parameters, RowConsumer consumer);

/* The names of a list of columns, as an array, and quoted with commas between them. */
extern const char **column_names(const List *columns);
extern char *column_list_sql(const List *columns);

/* The column of that name, else the only one that differs from it just in case, else NULL. */
extern Form_pg_attribute relation_find_column(const SourceRelation *relation, const char *name);

#endif
