/*
 * caption.c
 *	  Users' text made fit for a picture: on one line, of bounded width, and inert in XML.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "base/host.h"
#include "pg/pictures/caption.h"

#define ELLIPSIS "..."
#define ELLIPSIS_WIDTH 3
#define REPLACEMENT_CHARACTER 0xFFFD

/* Combining marks have no width, so width alone would not bound a caption. */
#define MAX_BYTES_PER_CELL 16

/* Text in SQL_ASCII is read as UTF-8 wherever it can be. */
static int
character_encoding(const char *at, int length)
{
	if (GetDatabaseEncoding() == PG_SQL_ASCII && pg_encoding_verifymbchar(PG_UTF8, at, length) > 0)
		return PG_UTF8;
	return GetDatabaseEncoding();
}

Caption
caption_of(const char *text, int max_width)
{
	const int max_bytes = max_width * MAX_BYTES_PER_CELL;
	StringInfoData out;
	int width = 0;
	int kept_bytes = 0;
	int kept_width = 0;

	initStringInfo(&out);
	while (*text != '\0')
	{
		const int encoding = character_encoding(text, (int) strnlen(text, MAX_MULTIBYTE_CHAR_LEN));
		const int n_bytes = pg_encoding_mblen_bounded(encoding, text);
		const int cells = pg_encoding_dsplen(encoding, text);

		if (cells < 0)
			appendStringInfoChar(&out, ' ');
		else
			appendBinaryStringInfo(&out, text, n_bytes);
		text += n_bytes;
		width += abs(cells);
		if (width > max_width || out.len > max_bytes)
			return (Caption){psprintf("%.*s" ELLIPSIS, kept_bytes, out.data),
			                 kept_width + ELLIPSIS_WIDTH};
		if (width + ELLIPSIS_WIDTH <= max_width)
		{
			kept_bytes = out.len;
			kept_width = width;
		}
	}
	return (Caption){out.data, width};
}

const char *
xml_caption(const char *text, int max_width)
{
	const char *at = host_text_to_utf8(caption_of(text, max_width).text);
	const char *end = at + strlen(at);
	StringInfoData out;

	initStringInfo(&out);
	while (at < end)
	{
		const int n_bytes = pg_encoding_verifymbchar(PG_UTF8, at, (int) (end - at));
		pg_wchar code =
		    n_bytes > 0 ? utf8_to_unicode((const unsigned char *) at) : REPLACEMENT_CHARACTER;

		/* XML forbids these two even as references. */
		if (code == 0xFFFE || code == 0xFFFF)
			code = REPLACEMENT_CHARACTER;

		/* COPY would double a backslash. */
		if (code > '~' || strchr("<>&\\", (int) code) != NULL)
			appendStringInfo(&out, "&#%u;", code);
		else
			appendStringInfoChar(&out, (char) code);
		at += Max(n_bytes, 1);
	}
	return out.data;
}
