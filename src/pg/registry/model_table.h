/*
 * model_table.h
 *	  Reads and changes the table mts_models, with the caller's privileges.
 */
#ifndef MTS_MODEL_TABLE_H
#define MTS_MODEL_TABLE_H

#include "executor/spi.h"
#include "utils/jsonb.h"

/* Statements must not depend on search_path. */
#define EQUALS " OPERATOR(pg_catalog.=) "
#define OF_NAME " name" EQUALS "$1 "
#define OF_VERSION " version" EQUALS "$2 "

/* In place of a version's number. */
#define LIVE_VERSION 0

/* The versions of one name, which need not exist. */
typedef struct NamedModel
{
	const char *name;
	Oid schema;        /* the extension's */
	const char *table; /* qualified and quoted */
} NamedModel;

/* A version to store.  All but the model may be NULL. */
typedef struct NewVersion
{
	const bytea *model;
	const Jsonb *metrics;
	const Jsonb *training;
	const bytea *seen;
	const char *reason;
} NewVersion;

/* Raises an error if the name could not be stored.  fcinfo is a call of one of our functions. */
extern NamedModel named_model(FunctionCallInfo fcinfo, const char *name);

/* Raises now the errors that storing would raise after a long fit. */
extern void check_can_store(const NamedModel *named, const char *function);

/* All that follow need a connection to SPI. */

/*
 * The statement that reads one version, or the live one, under the active snapshot.  Its plan is
 * kept.  Returns whether SPI_tuptable has a row.
 */
enum
{
	STORED_VERSION = 1,
	STORED_SHA256,
	STORED_MODEL
};
extern bool read_version(const NamedModel *named, int32 version);

/* Raises an error if the name has no versions under the active snapshot. */
extern void check_name_exists(const NamedModel *named);
extern _Noreturn void refuse_missing_version(const NamedModel *named, int32 version);

/* Waits for other transactions that change this name, and keeps later ones waiting. */
extern void lock_name(const NamedModel *named);

/*
 * Runs a statement on a locked name, which sees every change committed before it.  In it, %1$s is
 * the table, $1 the name and $2 the number.  Returns how many rows it gave or changed.
 */
extern uint64 run_on_name(const NamedModel *named, const char *statement, int32 number);

/* A column, from 1, of the first row that the last statement gave. */
extern NullableDatum first_row_column(int column);

/* These need the lock too.  The first returns the version's number. */
extern int32 insert_version(const NamedModel *named, const NewVersion *version);
extern void deploy_version(const NamedModel *named, int32 version);

#endif
