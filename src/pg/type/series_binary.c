/*
 * series_binary.c
 *	  The binary form: a packed series less its length word, with names in the client's encoding.
 *
 * It holds any stored series, so neither direction asks whether the text would fit into a dump.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "mb/pg_wchar.h"

#include "base/memory.h"
#include "pg/type/series_datum.h"

PG_FUNCTION_INFO_V1(mts_send);
Datum
mts_send(PG_FUNCTION_ARGS)
{
	Series series = PG_GETARG_SERIES(0);

	convert_names(&series.channels, pg_server_to_any, pg_get_client_encoding());
	PG_RETURN_DATUM(packed_to_datum(series_pack(&series)));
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

	convert_names(&series.channels, pg_any_to_server, pg_get_client_encoding());
	PG_RETURN_DATUM(packed_to_datum(series_pack(&series)));
}
