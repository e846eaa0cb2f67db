/*
 * model_lookup.c
 *	  Finds a stored version by name, reading the table once per statement.
 *
 * Answers are remembered for as long as a query would give the same ones.  fn_extra cannot tell
 * that, since in PL/pgSQL it outlives statements, and neither can the statement's start time, which
 * all statements of a function share.  So they are remembered with the view that gave them.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "base/dictionary.h"
#include "pg/common/compat.h"
#include "pg/registry/model_lookup.h"

/*
 * What decides which rows a query sees, within one transaction.  The transactions running below one
 * xmax can only become fewer, so their number tells two snapshots apart.  Rolling back to a
 * savepoint changes only the subtransaction.  Each client statement checks privileges afresh.
 */
typedef struct View
{
	TimestampTz statement;
	TransactionId xmax;
	uint32 n_running;
	CommandId command;
	SubTransactionId subtransaction;
	Oid user;
} View;

typedef struct Answers
{
	MemoryContext context; /* which ends with the transaction at the latest */
	MemoryContextCallback on_delete;
	View view;
	Dictionary keys;
	List *versions; /* for each key, a StoredVersion or NULL */
} Answers;

static Answers *answers;

static View
current_view(void)
{
	if (!ActiveSnapshotSet())
		elog(ERROR, "cannot look up a model without a snapshot");

	const SnapshotData *snapshot = GetActiveSnapshot();

	return (View){GetCurrentStatementStartTimestamp(), snapshot->xmax,
	              snapshot->xcnt + snapshot->subxcnt,  snapshot->curcid,
	              GetCurrentSubTransactionId(),        GetUserId()};
}

static bool
have_answers(const View *view)
{
	return answers != NULL && answers->view.statement == view->statement &&
	       answers->view.xmax == view->xmax && answers->view.n_running == view->n_running &&
	       answers->view.command == view->command &&
	       answers->view.subtransaction == view->subtransaction && answers->view.user == view->user;
}

static void
forget_answers(void *arg)
{
	answers = NULL;
}

static void
start_answers(const View *view)
{
	if (answers != NULL)
		MemoryContextDelete(answers->context);

	MemoryContext context =
	    AllocSetContextCreate(TopTransactionContext, "mtsmine names", ALLOCSET_DEFAULT_SIZES);

	answers = MemoryContextAlloc(context, sizeof(Answers));
	*answers = (Answers){context, {.func = forget_answers}, *view};
	MemoryContextRegisterResetCallback(context, &answers->on_delete);
}

static StoredVersion *
copy_first_row(void)
{
	StoredVersion *stored = palloc(sizeof(StoredVersion));

	*stored = (StoredVersion){.version = DatumGetInt32(first_row_column(STORED_VERSION).value),
	                          .model = datumCopy(first_row_column(STORED_MODEL).value, false, -1)};
	memcpy(stored->sha256, VARDATA_ANY(DatumGetByteaPP(first_row_column(STORED_SHA256).value)),
	       sizeof(stored->sha256));
	return stored;
}

static StoredVersion *
query_version(FunctionCallInfo fcinfo, const View *view, const char *key, const char *name,
              int32 version)
{
	const NamedModel named = named_model(fcinfo, name);

	SPI_connect();

	const bool found = read_version(&named, version);

	if (!found && version != LIVE_VERSION)
		refuse_missing_version(&named, version);
	if (!found)
		check_name_exists(&named);
	if (!have_answers(view))
		start_answers(view);
	MemoryContextSwitchTo(answers->context);

	StoredVersion *stored = found ? copy_first_row() : NULL;

	answers->versions = lappend(answers->versions, stored);
	dictionary_add(&answers->keys, key);
	SPI_finish();
	return stored;
}

static StoredVersion *
find_version(FunctionCallInfo fcinfo, const text *name, int32 version)
{
	const View view = current_view();
	const char *typed = text_to_cstring(name);

	/* The usual key is the bare name.  All others begin with a backslash, so none can collide. */
	const char *key =
	    version == LIVE_VERSION && typed[0] != '\\' ? typed : psprintf("\\%d %s", version, typed);
	const int32 number = have_answers(&view) ? dictionary_find(&answers->keys, key) : -1;

	return number >= 0 ? list_nth(answers->versions, number)
	                   : query_version(fcinfo, &view, key, typed, version);
}

StoredVersion *
find_live_version(FunctionCallInfo fcinfo, const text *name)
{
	return find_version(fcinfo, name, LIVE_VERSION);
}

StoredVersion *
require_live_version(FunctionCallInfo fcinfo, const text *name)
{
	StoredVersion *stored = find_live_version(fcinfo, name);

	if (stored == NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		        errmsg("model \"%s\" has no live version", text_to_cstring(name)),
		        errhint("The column \"reason\" of mts_models says why. mts_deploy makes a version "
		                "live."));
	return stored;
}

StoredVersion *
require_version(FunctionCallInfo fcinfo, const text *name, int32 version)
{
	if (version == LIVE_VERSION)
	{
		const NamedModel named = named_model(fcinfo, text_to_cstring(name));

		SPI_connect();
		refuse_missing_version(&named, version);
	}
	return find_version(fcinfo, name, version);
}
