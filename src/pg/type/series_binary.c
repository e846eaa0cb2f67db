/*
 * series_binary.c
 *	  The binary form: a packed series less its length word, with names in the client's encoding.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "mb/pg_wchar.h"

#include "base/memory.h"
#include "pg/type/series_datum.h"

static void
convert_names(Channels *channels, char *(*convert)(const char *, int) )
{
	if (channels->names == NULL)
		return;

	const char **names = NEW_ARRAY(channels->count, const char *);

	for (int32_t c = 0; c < channels->count; c++)
		names[c] = convert(channels->names[c], (int) strlen(channels->names[c]));
	channels_set_names(channels, names, channels->count);
}

PG_FUNCTION_INFO_V1(mts_send);
Datum
mts_send(PG_FUNCTION_ARGS)
{
	Series series = PG_GETARG_SERIES(0);

	convert_names(&series.channels, pg_server_to_client);
	PG_RETURN_SERIES(&series);
}

PG_FUNCTION_INFO_V1(mts_recv);
Datum
mts_recv(PG_FUNCTION_ARGS)
{
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	const int size = message->len - message->cursor;
	char *aligned = mem_alloc(VARHDRSZ + (size_t) size, 1);

	mem_copy_to(aligned + VARHDRSZ, pq_getmsgbytes(message, size), size);

	Series series = series_unpack_checked((const PackedHeader *) aligned, VARHDRSZ + (size_t) size);

	convert_names(&series.channels, pg_client_to_server);
	PG_RETURN_SERIES(&series);
}
