/*
 * version_functions.c
 *	  The life cycle of a named model: save, load, deploy, roll back, drop and prune.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/datum.h"

#include "pg/common/call.h"
#include "pg/common/compat.h"
#include "pg/model/model_cache.h"
#include "pg/registry/model_lookup.h"

/* Connects to SPI and locks the name in the first argument. */
static NamedModel
begin_change(FunctionCallInfo fcinfo)
{
	const NamedModel named = named_model(fcinfo, required_text(fcinfo, 0, "name"));

	SPI_connect();
	lock_name(&named);
	return named;
}

static Datum
end_change(uint64 result)
{
	SPI_finish();
	PG_RETURN_INT32((int32) result);
}

/* Lest a dropped version's number, which predictions may be stamped with, be given again. */
static void
remember_last_version(const NamedModel *named)
{
	run_on_name(named,
	            "UPDATE %1$s SET last_version = "
	            "(SELECT pg_catalog.max(GREATEST(version, last_version)) FROM %1$s WHERE" OF_NAME
	            ") WHERE" OF_NAME,
	            0);
}

PG_FUNCTION_INFO_V1(mts_save);
Datum
mts_save(PG_FUNCTION_ARGS)
{
	const bytea *model = DatumGetByteaP(required_argument(fcinfo, 1, "model"));

	/* What cannot be loaded must not go live. */
	model_of_value(PointerGetDatum(model));

	const NamedModel named = begin_change(fcinfo);
	const int32 version =
	    insert_version(&named, &(NewVersion){model, .reason = "deployed by mts_save, unvalidated"});

	deploy_version(&named, version);
	return end_change(version);
}

PG_FUNCTION_INFO_V1(mts_load);
Datum
mts_load(PG_FUNCTION_ARGS)
{
	const text *name = PG_GETARG_TEXT_PP(0);
	const StoredVersion *stored = PG_NARGS() > 1 ? require_version(fcinfo, name, PG_GETARG_INT32(1))
	                                             : require_live_version(fcinfo, name);

	PG_RETURN_DATUM(datumCopy(stored->model, false, -1));
}

PG_FUNCTION_INFO_V1(mts_version);
Datum
mts_version(PG_FUNCTION_ARGS)
{
	const StoredVersion *stored = find_live_version(fcinfo, PG_GETARG_TEXT_PP(0));

	if (stored == NULL)
		PG_RETURN_NULL();
	PG_RETURN_INT32(stored->version);
}

/* The row may have been inserted or edited by hand, and what cannot be loaded must not go live. */
static Datum
end_by_deploying(const NamedModel *named, int32 version)
{
	if (run_on_name(named, "SELECT model FROM %s WHERE" OF_NAME "AND" OF_VERSION, version) > 0)
		model_of_value(first_row_column(1).value);
	deploy_version(named, version);
	return end_change(version);
}

PG_FUNCTION_INFO_V1(mts_deploy);
Datum
mts_deploy(PG_FUNCTION_ARGS)
{
	const int32 version = DatumGetInt32(required_argument(fcinfo, 1, "version"));
	const NamedModel named = begin_change(fcinfo);

	return end_by_deploying(&named, version);
}

/* The version that is left forgets that it was deployed, so that another rollback goes further. */
PG_FUNCTION_INFO_V1(mts_rollback);
Datum
mts_rollback(PG_FUNCTION_ARGS)
{
	const NamedModel named = begin_change(fcinfo);

	run_on_name(&named, "UPDATE %s SET deployed_at = NULL WHERE" OF_NAME "AND live", 0);
	if (run_on_name(&named,
	                "SELECT version FROM %s WHERE" OF_NAME "AND deployed_at IS NOT NULL "
	                "ORDER BY deployed_at DESC LIMIT 1",
	                0) == 0)
	{
		check_name_exists(&named);
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		        errmsg("model \"%s\" has no version that was live earlier", named.name),
		        errhint("mts_deploy makes any stored version live."));
	}

	return end_by_deploying(&named, DatumGetInt32(first_row_column(1).value));
}

PG_FUNCTION_INFO_V1(mts_drop);
Datum
mts_drop(PG_FUNCTION_ARGS)
{
	const NamedModel named = begin_change(fcinfo);
	const uint64 count = run_on_name(&named, "DELETE FROM %s WHERE" OF_NAME, 0);

	if (count == 0)
		check_name_exists(&named);
	return end_change(count);
}

PG_FUNCTION_INFO_V1(mts_drop_version);
Datum
mts_drop_version(PG_FUNCTION_ARGS)
{
	const int32 version = DatumGetInt32(required_argument(fcinfo, 1, "version"));
	const NamedModel named = begin_change(fcinfo);

	remember_last_version(&named);
	if (run_on_name(&named, "DELETE FROM %s WHERE" OF_NAME "AND" OF_VERSION "RETURNING live",
	                version) == 0)
		refuse_missing_version(&named, version);
	if (DatumGetBool(first_row_column(1).value))
		ereport(ERROR, errcode(ERRCODE_OBJECT_IN_USE),
		        errmsg("version %d of model \"%s\" is live, so it cannot be dropped", version,
		               named.name),
		        errhint("Deploy another version first, or drop the model without a number."));
	return end_change(1);
}

PG_FUNCTION_INFO_V1(mts_prune);
Datum
mts_prune(PG_FUNCTION_ARGS)
{
	const int32 keep = DatumGetInt32(required_argument(fcinfo, 1, "keep"));

	if (keep < 0)
		raise_error(ERROR_PARAMETER, "With 0, only the live version is kept.",
		            "cannot keep %d versions", keep);

	const NamedModel named = begin_change(fcinfo);

	if (keep == 0)
		remember_last_version(&named);

	const uint64 count = run_on_name(
	    &named,
	    "DELETE FROM %1$s WHERE" OF_NAME "AND NOT live AND version" EQUALS
	    "ANY (SELECT version FROM %1$s WHERE" OF_NAME "ORDER BY version DESC OFFSET $2)",
	    keep);

	if (count == 0 && run_on_name(&named, "SELECT FROM %s WHERE" OF_NAME "LIMIT 1", 0) == 0)
		check_name_exists(&named);
	return end_change(count);
}
