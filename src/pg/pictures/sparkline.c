/*
 * sparkline.c
 *	  Draws a series for the terminal, one line of block characters to a channel.
 */
#include "postgres.h"

#include <math.h>

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#include "base/error.h"
#include "draw/columns.h"
#include "pg/pictures/caption.h"
#include "pg/type/series_datum.h"

#define MAX_WIDTH 10000
#define MAX_LINES 64
#define MAX_NAME_WIDTH 24
#define N_LEVELS 8

static void
append_line(StringInfo out, const ColumnGrid *grid, int32 channel)
{
	static const char *const blocks[N_LEVELS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
	static const char *const marks[N_LEVELS] = {"_", ".", ":", "-", "=", "+", "*", "#"};
	const char *const *levels = GetDatabaseEncoding() == PG_UTF8 ? blocks : marks;
	const double *heights = trace_heights(grid, channel);

	for (int32 i = 0; i < grid->count; i++)
		appendStringInfoString(out, isnan(heights[i])
		                                ? " "
		                                : levels[Min((int) (heights[i] * N_LEVELS), N_LEVELS - 1)]);
}

PG_FUNCTION_INFO_V1(mts_sparkline);
Datum
mts_sparkline(PG_FUNCTION_ARGS)
{
	const int32 width = PG_GETARG_INT32(1);

	if (width < 1 || width > MAX_WIDTH)
		raise_error(ERROR_PARAMETER, "The width is the most characters that a channel may take.",
		            "the width must be from 1 to %d, not %d", MAX_WIDTH, width);

	const Series series = PG_GETARG_SERIES(0);

	if (series.length == 0)
		PG_RETURN_TEXT_P(cstring_to_text(""));

	const Series drawn = without_far_ends(&series);
	const ColumnGrid grid = column_grid(&drawn, width);
	const int32 n_lines = Min(series.channels.count, MAX_LINES);
	Caption names[MAX_LINES];
	int name_width = 0;
	StringInfoData out;

	for (int32 c = 0; c < n_lines; c++)
	{
		names[c] = caption_of(channel_label(&series.channels, c), MAX_NAME_WIDTH);
		name_width = Max(name_width, names[c].width);
	}
	initStringInfo(&out);
	for (int32 c = 0; c < n_lines; c++)
	{
		if (n_lines > 1)
			appendStringInfo(&out, "%s%s%*s ", c > 0 ? "\n" : "", names[c].text,
			                 name_width - names[c].width, "");
		append_line(&out, &grid, c);
	}
	if (series.channels.count > n_lines)
		appendStringInfo(&out, "\n(%d of %d channels)", n_lines, series.channels.count);
	if (drawn.length < series.length)
		appendStringInfo(&out, "\n(%lld far off, not drawn)",
		                 (long long) (series.length - drawn.length));
	PG_RETURN_TEXT_P(cstring_to_text_with_len(out.data, out.len));
}
