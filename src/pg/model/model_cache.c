/*
 * model_cache.c
 *	  One bounded cache of loaded models per backend.
 *
 * A model is known by its bytes.  Fetching and comparing them for every row would cost more than
 * most predictions, so there are two shortcuts: a constant argument cannot change, and a TOAST
 * pointer names the same bytes for as long as the statement and its transaction last.  Neither the
 * address of a value nor the checksum in its header proves anything, so neither is used.  A named
 * model is known across statements by the SHA-256 that its table generates.
 *
 * While a function uses one model, a source's query or a user's cast may load any number of others.
 * So each lookup holds its entry until the caller's memory context is reset, even if it is evicted.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/xact.h"
#include "catalog/pg_type.h"
#include "lib/ilist.h"
#include "nodes/pg_list.h"
#include "nodes/primnodes.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "base/memory.h"
#include "pg/common/call.h"
#include "pg/common/compat.h"
#include "pg/model/model_cache.h"
#include "pg/model/model_datum.h"

/* The newest model is kept whatever its size. */
#define MAX_CACHED_MODELS 1024
#define MAX_CACHED_BYTES ((Size) 256 * 1024 * 1024)

/* Where a stored value lies, and when that was seen. */
typedef struct ToastKey
{
	Oid relation;
	Oid value;
	TimestampTz statement;
	TimestampTz transaction;
} ToastKey;

typedef struct CacheEntry
{
	dlist_node link;
	ToastKey toast_key;
	uint8 sha256[PG_SHA256_DIGEST_LENGTH]; /* zeros until it is asked for by name */
	CachedModel cached;
	MemoryContext context;
	Size size;
	int64 n_holders; /* the cache itself, and the lookups */
} CacheEntry;

/* The most recently used comes first. */
static dlist_head entries = DLIST_STATIC_INIT(entries);
static int n_entries;
static Size cached_bytes;
static uint64 last_id;

typedef bool (*EntryTest)(const CacheEntry *entry, const void *key);

static bool
has_id(const CacheEntry *entry, const void *id)
{
	return entry->cached.id == *(const uint64 *) id;
}

static bool
has_toast_key(const CacheEntry *entry, const void *toast_key)
{
	return memcmp(&entry->toast_key, toast_key, sizeof(ToastKey)) == 0;
}

static bool
has_sha256(const CacheEntry *entry, const void *sha256)
{
	return memcmp(entry->sha256, sha256, sizeof(entry->sha256)) == 0;
}

static bool
has_bytes(const CacheEntry *entry, const void *bytes)
{
	return VARSIZE(entry->cached.bytes) == VARSIZE(bytes) &&
	       memcmp(entry->cached.bytes, bytes, VARSIZE(bytes)) == 0;
}

static inline CacheEntry *
find_entry(EntryTest test, const void *key)
{
	dlist_iter iter;

	dlist_foreach (iter, &entries)
	{
		CacheEntry *entry = dlist_container(CacheEntry, link, iter.cur);

		if (test(entry, key))
		{
			dlist_move_head(&entries, &entry->link);
			return entry;
		}
	}
	return NULL;
}

static void
release_entry(void *arg)
{
	CacheEntry *entry = arg;

	if (--entry->n_holders == 0)
		MemoryContextDelete(entry->context);
}

static const CachedModel *
hold_entry(CacheEntry *entry)
{
	MemoryContextCallback *release = palloc(sizeof(MemoryContextCallback));

	*release = (MemoryContextCallback){release_entry, entry};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, release);
	entry->n_holders++;
	return &entry->cached;
}

static void
evict_oldest(void)
{
	CacheEntry *entry = dlist_tail_element(CacheEntry, link, &entries);

	dlist_delete(&entry->link);
	n_entries--;
	cached_bytes -= entry->size;
	release_entry(entry);
}

/* The entry's context is adopted only once it has loaded, so a damaged model leaves nothing. */
static CacheEntry *
add_entry(const bytea *bytes)
{
	MemoryContext context =
	    AllocSetContextCreate(CurrentMemoryContext, "mtsmine model", ALLOCSET_START_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	CacheEntry *entry = palloc0(sizeof(CacheEntry));

	entry->cached =
	    (CachedModel){++last_id, mem_copy(bytes, VARSIZE(bytes), 1), model_from_bytea(bytes)};
	entry->context = context;
	entry->n_holders = 1;
	entry->size = MemoryContextMemAllocated(context, true);
	MemoryContextSwitchTo(caller);

	while (n_entries > 0 &&
	       (n_entries >= MAX_CACHED_MODELS || cached_bytes + entry->size > MAX_CACHED_BYTES))
		evict_oldest();
	MemoryContextSetParent(context, TopMemoryContext);
	dlist_push_head(&entries, &entry->link);
	n_entries++;
	cached_bytes += entry->size;
	return entry;
}

static CacheEntry *
entry_for_value(Datum datum)
{
	const struct varlena *value = (const struct varlena *) DatumGetPointer(datum);
	const bool stored = VARATT_IS_EXTERNAL_ONDISK(value);
	ToastKey toast_key;
	CacheEntry *entry;

	if (stored)
	{
		struct varatt_external pointer;

		VARATT_EXTERNAL_GET_POINTER(pointer, value);
		toast_key =
		    (ToastKey){pointer.va_toastrelid, pointer.va_valueid,
		               GetCurrentStatementStartTimestamp(), GetCurrentTransactionStartTimestamp()};
		entry = find_entry(has_toast_key, &toast_key);
		if (entry != NULL)
			return entry;
	}

	const bytea *bytes = DatumGetByteaP(datum);

	entry = find_entry(has_bytes, bytes);
	if (entry == NULL)
		entry = add_entry(bytes);
	if (stored)
		entry->toast_key = toast_key;
	return entry;
}

const CachedModel *
model_of_version(StoredVersion *stored)
{
	CacheEntry *entry = stored->cache_id != 0 ? find_entry(has_id, &stored->cache_id) : NULL;

	if (entry == NULL)
		entry = find_entry(has_sha256, stored->sha256);
	if (entry == NULL)
	{
		entry = entry_for_value(stored->model);
		memcpy(entry->sha256, stored->sha256, sizeof(entry->sha256));
	}
	stored->cache_id = entry->cached.id;
	return hold_entry(entry);
}

static Oid
declared_type(FunctionCallInfo fcinfo, int argument)
{
	Oid *types;
	int count;

	get_func_signature(fcinfo->flinfo->fn_oid, &types, &count);
	return types[argument];
}

/* Not get_fn_expr_arg_stable(), which also accepts a PL/pgSQL variable. */
static bool
argument_is_constant(FunctionCallInfo fcinfo, int argument)
{
	const Node *call = fcinfo->flinfo->fn_expr;

	return call != NULL && IsA(call, FuncExpr) &&
	       IsA(list_nth(((const FuncExpr *) call)->args, argument), Const);
}

const CachedModel *
model_argument(FunctionCallInfo fcinfo, int argument, ModelSlot *slot)
{
	if (!OidIsValid(slot->type))
		slot->type = declared_type(fcinfo, argument);
	if (slot->type == TEXTOID)
		return model_of_version(require_live_version(fcinfo, PG_GETARG_TEXT_PP(argument)));

	CacheEntry *entry = slot->constant_id != 0 ? find_entry(has_id, &slot->constant_id) : NULL;

	if (entry == NULL)
	{
		entry = entry_for_value(PG_GETARG_DATUM(argument));
		if (argument_is_constant(fcinfo, argument))
			slot->constant_id = entry->cached.id;
	}
	return hold_entry(entry);
}

const Model *
model_of_value(Datum value)
{
	return hold_entry(entry_for_value(value))->model;
}

const Model *
model_of_call(FunctionCallInfo fcinfo)
{
	return model_argument(fcinfo, 0, call_site_cache(fcinfo, sizeof(ModelSlot)))->model;
}
