/*
 * model_table.c
 *	  Reads and changes the table mts_models, with the caller's privileges.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "pg/common/call.h"
#include "pg/common/compat.h"
#include "pg/common/suggest.h"
#include "pg/registry/model_table.h"

#define TABLE_NAME "mts_models"
#define MAX_NAME_BYTES 1000
#define NESTED_READS "citus.allow_nested_distributed_execution"

/* Names share so many locks, so that one transaction cannot fill the server's lock table. */
#define N_NAME_LOCKS 4096

/* Every statement takes the name and a number; the one that inserts takes more. */
static Oid parameter_types[] = {TEXTOID, INT4OID, BYTEAOID, JSONBOID, JSONBOID, BYTEAOID, TEXTOID};
#define N_COMMON_PARAMETERS 2

NamedModel
named_model(FunctionCallInfo fcinfo, const char *name)
{
	if (strncmp(name, "\\x", 2) == 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_NAME),
		        errmsg("the name of a model must not begin with \"\\x\""),
		        errhint("To pass a model as a value, cast it with ::bytea."));
	if (name[0] == '\0' || strlen(name) > MAX_NAME_BYTES)
		ereport(ERROR, errcode(ERRCODE_INVALID_NAME),
		        errmsg("the name of a model must have 1 to %d bytes, not %zu", MAX_NAME_BYTES,
		               strlen(name)),
		        errhint("Choose a name such as 'activity'."));
	return (NamedModel){name, get_func_namespace(fcinfo->flinfo->fn_oid),
	                    extension_object(fcinfo, TABLE_NAME)};
}

void
check_can_store(const NamedModel *named, const char *function)
{
	const AclResult result =
	    pg_class_aclcheck(get_relname_relid(TABLE_NAME, named->schema), GetUserId(), ACL_INSERT);

	PreventCommandIfReadOnly(function);
	if (result != ACLCHECK_OK)
		aclcheck_error(result, OBJECT_TABLE, TABLE_NAME);
}

static SPIPlanPtr
prepare_typed(const NamedModel *named, const char *statement, int n_parameters, Oid *types)
{
	SPIPlanPtr plan = SPI_prepare_cursor(psprintf(statement, named->table), n_parameters, types,
	                                     CURSOR_OPT_GENERIC_PLAN);

	if (plan == NULL)
		elog(ERROR, "SPI_prepare_cursor failed: %s", SPI_result_code_string(SPI_result));
	return plan;
}

static SPIPlanPtr
prepare(const NamedModel *named, const char *statement, int n_parameters)
{
	return prepare_typed(named, statement, n_parameters, parameter_types);
}

static uint64
rows_processed(int result)
{
	if (result < 0)
		elog(ERROR, "a statement on " TABLE_NAME " failed: %s", SPI_result_code_string(result));
	return SPI_processed;
}

/*
 * Citus forbids a function that runs on a shard to query its tables, since it might see only a part
 * of one.  A reference table is whole on every node, and so Citus has a setting for such a read.
 */
static uint64
read_rows(const NamedModel *named, SPIPlanPtr plan, int32 number)
{
	Datum values[] = {CStringGetTextDatum(named->name), Int32GetDatum(number)};
	const int level = NewGUCNestLevel();

	if (GetConfigOption(NESTED_READS, true, false) != NULL)
		set_config_option(NESTED_READS, "on", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
		                  false);

	const int result = SPI_execute_plan(plan, values, NULL, true, 0);

	AtEOXact_GUC(true, level);
	return rows_processed(result);
}

/*
 * A repeatable-read transaction that deploys after another has done so sees two live versions until
 * it ends, of which its own is the later.
 */
bool
read_version(const NamedModel *named, int32 version)
{
	static const char *const statements[] = {
	    "SELECT version, sha256, model FROM %s WHERE" OF_NAME "AND" OF_VERSION,
	    "SELECT version, sha256, model FROM %s WHERE" OF_NAME "AND live "
	    "ORDER BY deployed_at DESC LIMIT 1",
	};
	static struct
	{
		SPIPlanPtr plan;
		char table[4 * NAMEDATALEN];
	} kept[lengthof(statements)];
	const int which = version == LIVE_VERSION;

	/* The extension's schema can be renamed. */
	if (strcmp(kept[which].table, named->table) != 0)
	{
		SPIPlanPtr plan = prepare(named, statements[which], N_COMMON_PARAMETERS);

		SPI_keepplan(plan);
		if (kept[which].plan != NULL)
			SPI_freeplan(kept[which].plan);
		kept[which].plan = plan;
		strlcpy(kept[which].table, named->table, sizeof(kept[which].table));
	}
	return read_rows(named, kept[which].plan, version) > 0;
}

NullableDatum
first_row_column(int column)
{
	NullableDatum result;

	result.value =
	    SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, column, &result.isnull);
	return result;
}

void
check_name_exists(const NamedModel *named)
{
	List *names = NIL;

	if (read_rows(named, prepare(named, "SELECT FROM %s WHERE" OF_NAME "LIMIT 1", 1), 0) > 0)
		return;

	const uint64 count = read_rows(named, prepare(named, "SELECT DISTINCT name FROM %s", 0), 0);

	for (uint64 i = 0; i < count; i++)
		names = lappend(names, SPI_getvalue(SPI_tuptable->vals[i], SPI_tuptable->tupdesc, 1));

	const char *nearest = nearest_word(named->name, names);

	ereport(
	    ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
	    errmsg("there is no model named \"%s\"", named->name),
	    nearest != NULL && words_are_alike(named->name, nearest)
	        ? errhint("Perhaps you meant \"%s\". The table mts_models lists them all.", nearest)
	        : errhint(
	              "Store one with mts_train or mts_save. The table mts_models lists them all."));
}

void
refuse_missing_version(const NamedModel *named, int32 version)
{
	check_name_exists(named);
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
	        errmsg("model \"%s\" has no version %d", named->name, version),
	        errhint("The table mts_models lists its versions."));
	pg_unreachable();
}

void
lock_name(const NamedModel *named)
{
	const uint32 hash = hash_bytes((const unsigned char *) named->name, (int) strlen(named->name));

	LockDatabaseObject(RelationRelationId, get_relname_relid(TABLE_NAME, named->schema),
	                   1 + hash % N_NAME_LOCKS, ExclusiveLock);
}

/*
 * Under REPEATABLE READ the transaction's snapshot may predate the lock, so the latest is used, as
 * for a foreign key.  That would break SERIALIZABLE's promise, so there a conflict is an error.
 */
static uint64
run_locked(SPIPlanPtr plan, Datum *values, const char *nulls)
{
	Snapshot snapshot =
	    XactIsoLevel == XACT_REPEATABLE_READ ? GetLatestSnapshot() : InvalidSnapshot;

	return rows_processed(
	    SPI_execute_snapshot(plan, values, nulls, snapshot, InvalidSnapshot, false, true, 0));
}

uint64
run_on_name(const NamedModel *named, const char *statement, int32 number)
{
	Datum values[] = {CStringGetTextDatum(named->name), Int32GetDatum(number)};

	return run_locked(prepare(named, statement, N_COMMON_PARAMETERS), values, NULL);
}

int32
insert_version(const NamedModel *named, const NewVersion *version)
{
	run_on_name(named,
	            "SELECT COALESCE(pg_catalog.max(GREATEST(version, last_version)), 0) "
	            "OPERATOR(pg_catalog.+) 1 FROM %s WHERE" OF_NAME,
	            0);

	Datum values[] = {CStringGetTextDatum(named->name),
	                  first_row_column(1).value,
	                  PointerGetDatum(version->model),
	                  PointerGetDatum(version->metrics),
	                  PointerGetDatum(version->training),
	                  PointerGetDatum(version->seen),
	                  version->reason != NULL ? CStringGetTextDatum(version->reason) : (Datum) 0};
	char nulls[lengthof(values)];

	for (size_t i = 0; i < lengthof(values); i++)
		nulls[i] = values[i] == (Datum) 0 ? 'n' : ' ';

	/* ON CONFLICT makes a row that a serializable snapshot misses a serialization failure. */
	SPIPlanPtr insert =
	    prepare(named,
	            "INSERT INTO %s (name, version, model, metrics, training, seen, reason) "
	            "VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
	            lengthof(values));

	if (run_locked(insert, values, nulls) == 0)
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
		        errmsg("version %d of model \"%s\" was inserted by another transaction",
		               DatumGetInt32(values[1]), named->name),
		        errhint("Try again."));
	return DatumGetInt32(values[1]);
}

void
deploy_version(const NamedModel *named, int32 version)
{
	/* The time is a parameter, so that all copies of a replicated table get the same. */
	Oid types[] = {TEXTOID, INT4OID, TIMESTAMPTZOID};
	Datum values[] = {CStringGetTextDatum(named->name), Int32GetDatum(version),
	                  TimestampTzGetDatum(GetCurrentTimestamp())};

	run_on_name(named, "UPDATE %s SET live = false WHERE" OF_NAME "AND live", 0);
	if (run_locked(prepare_typed(named,
	                             "UPDATE %s SET live = true, deployed_at = $3 WHERE" OF_NAME
	                             "AND" OF_VERSION,
	                             lengthof(types), types),
	               values, NULL) == 0)
		refuse_missing_version(named, version);
}
