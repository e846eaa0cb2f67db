/*
 * model_lookup.c
 *	  Finds a stored version by name, reading the table once per statement.
 *
 * Results are cached for as long as a query would give the same ones.  fn_extra cannot tell that,
 * since in PL/pgSQL it outlives statements, and neither can the statement's start time, which all
 * statements of a function share.  So the cache records the snapshot that filled it.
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
 * What decides which rows a query sees, within one transaction.  Rolling back to a savepoint
 * changes only the subtransaction.  Each client statement checks privileges afresh.
 */
typedef struct Visibility
{
	TimestampTz statement;
	TransactionId xmax;
	const TransactionId *running;
	size_t running_bytes;
	CommandId command;
	SubTransactionId subtransaction;
	Oid user;
} Visibility;

typedef struct NameCache
{
	MemoryContext context; /* which ends with the transaction at the latest */
	MemoryContextCallback on_delete;
	Visibility visibility;
	Dictionary keys;
	List *versions; /* for each key, a StoredVersion or NULL */
} NameCache;

static NameCache *cache;

/*
 * A subtransaction's rows appear only when its parent commits, so the top-level transactions are
 * enough.  A standby cannot tell the two apart, and lists them all in subxip.
 */
static Visibility
current_visibility(void)
{
	if (!ActiveSnapshotSet())
		elog(ERROR, "cannot look up a model without a snapshot");

	const SnapshotData *snapshot = GetActiveSnapshot();
	const bool standby = snapshot->takenDuringRecovery;

	return (Visibility){
	    .statement = GetCurrentStatementStartTimestamp(),
	    .xmax = snapshot->xmax,
	    .running = standby ? snapshot->subxip : snapshot->xip,
	    .running_bytes = (standby ? snapshot->subxcnt : snapshot->xcnt) * sizeof(TransactionId),
	    .command = snapshot->curcid,
	    .subtransaction = GetCurrentSubTransactionId(),
	    .user = GetUserId(),
	};
}

static bool
cache_is_valid(const Visibility *now)
{
	if (cache == NULL)
		return false;

	const Visibility *then = &cache->visibility;

	return then->statement == now->statement && then->xmax == now->xmax &&
	       then->command == now->command && then->subtransaction == now->subtransaction &&
	       then->user == now->user && then->running_bytes == now->running_bytes &&
	       (now->running_bytes == 0 ||
	        memcmp(then->running, now->running, now->running_bytes) == 0);
}

static void
forget_cache(void *arg)
{
	cache = NULL;
}

static void
reset_cache(const Visibility *visibility)
{
	if (cache != NULL)
		MemoryContextDelete(cache->context);

	MemoryContext context =
	    AllocSetContextCreate(TopTransactionContext, "mtsmine names", ALLOCSET_DEFAULT_SIZES);
	TransactionId *running = MemoryContextAlloc(context, visibility->running_bytes);

	if (visibility->running_bytes > 0)
		memcpy(running, visibility->running, visibility->running_bytes);
	cache = MemoryContextAlloc(context, sizeof(NameCache));
	*cache = (NameCache){context, {.func = forget_cache}, *visibility};
	cache->visibility.running = running;
	MemoryContextRegisterResetCallback(context, &cache->on_delete);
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
query_version(FunctionCallInfo fcinfo, const Visibility *visibility, const char *key,
              const char *name, int32 version)
{
	const NamedModel named = named_model(fcinfo, name);

	SPI_connect();

	const bool found = read_version(&named, version);

	if (!found && version != LIVE_VERSION)
		refuse_missing_version(&named, version);
	if (!found)
		check_name_exists(&named);
	if (!cache_is_valid(visibility))
		reset_cache(visibility);
	MemoryContextSwitchTo(cache->context);

	StoredVersion *stored = found ? copy_first_row() : NULL;

	cache->versions = lappend(cache->versions, stored);
	dictionary_add(&cache->keys, key);
	Assert(cache->keys.count == list_length(cache->versions));
	SPI_finish();
	return stored;
}

static StoredVersion *
find_version(FunctionCallInfo fcinfo, const text *name, int32 version)
{
	const Visibility visibility = current_visibility();
	const char *typed = text_to_cstring(name);

	/* The usual key is the bare name.  All others begin with a backslash, so none can collide. */
	const char *key =
	    version == LIVE_VERSION && typed[0] != '\\' ? typed : psprintf("\\%d %s", version, typed);
	const int32 number = cache_is_valid(&visibility) ? dictionary_find(&cache->keys, key) : -1;

	return number >= 0 ? list_nth(cache->versions, number)
	                   : query_version(fcinfo, &visibility, key, typed, version);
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
