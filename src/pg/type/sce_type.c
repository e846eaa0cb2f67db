/*
 * sce_type.c
 *	  The type sce.  It is stored as the text that it prints as, so that a cast to text is free.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "utils/builtins.h"

#include "base/error.h"
#include "pg/common/soft_errors.h"
#include "pg/type/series_datum.h"
#include "series/events.h"

static Datum
parse_events(char *symbols)
{
	return CStringGetTextDatum(events_parse(symbols));
}

PG_FUNCTION_INFO_V1(mts_sce_in);
Datum
mts_sce_in(PG_FUNCTION_ARGS)
{
	return parse_with_soft_errors(fcinfo, parse_events);
}

PG_FUNCTION_INFO_V1(mts_sce_recv);
Datum
mts_sce_recv(PG_FUNCTION_ARGS)
{
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	int size;
	const char *symbols = pq_getmsgtext(message, message->len - message->cursor, &size);

	PG_RETURN_TEXT_P(cstring_to_text(events_parse(symbols)));
}

PG_FUNCTION_INFO_V1(mts_sce);
Datum
mts_sce(PG_FUNCTION_ARGS)
{
	const Series series = PG_GETARG_SERIES(0);
	const double delta = PG_NARGS() > 1 ? PG_GETARG_FLOAT8(1) : DELTA_DEFAULT;

	if (PG_NARGS() > 1 && !(delta >= 0 && delta <= 1))
		raise_error(ERROR_PARAMETER, "It is a share of each channel's range, such as 0.02.",
		            "delta must be between 0 and 1, not %g", delta);

	text *events = palloc(VARHDRSZ + events_size(&series));

	SET_VARSIZE(events, VARHDRSZ + events_write(&series, delta, VARDATA(events)));
	PG_RETURN_TEXT_P(events);
}
