/*
 * ts_file.c
 *	  Reads the .ts format: lines of @tags up to @data, and then a series on each line.
 *
 *		1,2,3:4,?,6:label
 *		(2024-05-01 08:00:00,1.5),(2024-05-01 08:01:00,2.5):label
 *
 * Colons separate the channels and the label, and commas the values.  A row without a label may end
 * with a colon.  A channel that is shorter than the others is padded with missing values.
 */
#include "series/text/ts_file.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "series/assembly.h"
#include "base/decimal.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NO_BREAK_SPACE "\xC2\xA0"
#define BLANKS " \t"
#define LINE_ENDS "\r\n"

/* About so many bytes of the file are quoted in an error. */
#define EXCERPT_SIZE 40

#define ROW_HINT "A row looks like 1,2,3:4,?,6:label, with a colon after each channel."
#define TAG_HINT                                                                                   \
	"Check its spelling and that a space follows it, as in @classLabel true, or put # before it."
#define RECIPE_HINT "The manual's page on loading has a recipe for that format."
#define PAIR_HINT "With @timeStamps true, a channel looks like (time,value),(time,value)."

/* A stretch of the file. */
typedef struct FilePiece
{
	const char *start;
	const char *end;
} FilePiece;

#define refuse_line(file, hint, format, ...)                                                       \
	raise_error(ERROR_BAD_TEXT, hint, "line %lld of the .ts file " format,                         \
	            (long long) (file)->line, __VA_ARGS__)

static char *
piece_text(FilePiece piece)
{
	return format_text("%.*s", (int) (piece.end - piece.start), piece.start);
}

/* The start of a piece, cut before an ASCII byte so as not to split a character. */
static char *
excerpt(FilePiece piece)
{
	const char *cut = piece.start + LESSER(EXCERPT_SIZE, piece.end - piece.start);

	while (cut > piece.start && cut < piece.end && (unsigned char) *cut > 0x7F)
		cut--;
	return piece_text((FilePiece){piece.start, cut});
}

static bool
is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static const char *
skip_blanks(const char *at, const char *end)
{
	while (at < end && is_blank(*at))
		at++;
	return at;
}

static FilePiece
trim(FilePiece piece)
{
	piece.start = skip_blanks(piece.start, piece.end);
	while (piece.end > piece.start && is_blank(piece.end[-1]))
		piece.end--;
	return piece;
}

/* The first such byte, or the end. */
static const char *
find(FilePiece piece, char byte)
{
	const char *found = memchr(piece.start, byte, piece.end - piece.start);

	return found != NULL ? found : piece.end;
}

static int64_t
count_byte(FilePiece piece, char byte)
{
	int64_t count = 0;

	for (const char *at = piece.start; at < piece.end; at++)
	{
		check_cancel_at(at - piece.start);
		count += *at == byte;
	}
	return count;
}

static bool
is_word(FilePiece piece, const char *word)
{
	const size_t length = strlen(word);

	return (size_t) (piece.end - piece.start) == length &&
	       strncasecmp(piece.start, word, length) == 0;
}

/* The line with spaces for its no-break spaces, in a copy if it may have any. */
static FilePiece
with_plain_spaces(FilePiece line)
{
	if (find(line, NO_BREAK_SPACE[0]) == line.end)
		return line;

	char *copy = NEW_ARRAY(line.end - line.start + 1, char);
	int64_t size = 0;

	for (const char *at = line.start; at < line.end; at++, size++)
	{
		check_cancel_at(size);
		copy[size] = *at;
		if (at[0] == NO_BREAK_SPACE[0] && at[1] == NO_BREAK_SPACE[1])
		{
			copy[size] = ' ';
			at++;
		}
	}
	copy[size] = '\0';
	return (FilePiece){copy, copy + size};
}

/* The next line that is neither empty nor a comment. */
static bool
next_line(TsFile *file, FilePiece *line)
{
	while (*file->rest != '\0')
	{
		const char *end = file->rest + strcspn(file->rest, LINE_ENDS);

		check_cancel();
		*line = trim(with_plain_spaces((FilePiece){file->rest, end}));
		file->line++;
		file->rest = end + (*end == '\r');
		file->rest += *file->rest == '\n';
		if (line->start < line->end && *line->start != '#' && *line->start != '%')
			return true;
	}
	return false;
}

static FilePiece
next_word(FilePiece *line)
{
	const FilePiece word = {line->start, line->start + strcspn(line->start, BLANKS LINE_ENDS)};

	line->start = skip_blanks(LESSER(word.end, line->end), line->end);
	return (FilePiece){word.start, LESSER(word.end, line->end)};
}

static bool
read_flag(const TsFile *file, FilePiece tag, FilePiece word)
{
	if (!is_word(word, "true") && !is_word(word, "false"))
		refuse_line(file, "Write true or false after it.", "has \"%s\" after %s", excerpt(word),
		            excerpt(tag));
	return is_word(word, "true");
}

static int32_t
read_size(const TsFile *file, FilePiece tag, FilePiece word, int32_t limit)
{
	double size = 0;

	if (scan_double(word.start, &size) != word.end || !(size >= 0 && size <= limit) ||
	    size != floor(size))
		refuse_line(file, format_text("Write a whole number up to %d after it.", limit),
		            "has \"%s\" after %s", excerpt(word), excerpt(tag));
	return (int32_t) size;
}

/* The UCR and UEA archives offer the same series in two more formats. */
static void
refuse_other_formats(FilePiece line)
{
	FilePiece rest = line;
	const FilePiece word = next_word(&rest);
	double label;

	if (is_word(word, "@relation") || is_word(word, "@attribute"))
		raise_error(ERROR_BAD_TEXT, RECIPE_HINT, "the file is in the .arff format, not in .ts");
	if (*word.end == '\t' && scan_double(word.start, &label) == word.end)
		raise_error(ERROR_BAD_TEXT, RECIPE_HINT, "the file is in the .tsv format, not in .ts");
}

/* An unknown tag is an error: after a misspelt @classLabel, labels would be read as a channel. */
TsFile
ts_file_open(const char *text, PlaceParser parse_place)
{
	TsFile file = {.rest = text, .parse_place = parse_place};
	bool equal_lengths = false;
	FilePiece line;

	if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		file.rest += strlen(BYTE_ORDER_MARK);
	while (next_line(&file, &line))
	{
		refuse_other_formats(line);
		if (*line.start != '@')
			refuse_line(&file, "Pass the contents of the file, whose header ends with @data.",
			            "comes before @data but is no @tag: \"%s\"", excerpt(line));

		const FilePiece tag = next_word(&line);
		const FilePiece word = next_word(&line);

		if (is_word(tag, "@data"))
		{
			if (word.start < word.end)
				refuse_line(&file, "Start the first row on a new line.", "has \"%s\" after @data",
				            excerpt(word));
			file.length = equal_lengths ? file.length : 0;
			return file;
		}
		if (is_word(tag, "@classLabel") || is_word(tag, "@class_label") ||
		    is_word(tag, "@targetLabel"))
		{
			file.labelled |= read_flag(&file, tag, word);
			file.has_label_tag = true;
		}
		else if (is_word(tag, "@timeStamps"))
			file.timestamped = read_flag(&file, tag, word);
		else if (is_word(tag, "@equalLength"))
			equal_lengths = read_flag(&file, tag, word);
		else if (is_word(tag, "@seriesLength"))
			file.length = read_size(&file, tag, word, MAX_SERIES_VALUES);
		else if (is_word(tag, "@dimensions") || is_word(tag, "@dimension"))
			file.n_channels = read_size(&file, tag, word, MAX_CHANNELS);
		else if (is_word(tag, "@univariate"))
			file.n_channels = GREATER(file.n_channels, (int32_t) read_flag(&file, tag, word));
		else if (!is_word(tag, "@problemName") && !is_word(tag, "@missing"))
			refuse_line(&file, TAG_HINT, "has the unknown tag \"%s\"", excerpt(tag));
	}
	raise_error(ERROR_BAD_TEXT, "Pass the contents of the file, whose header ends with @data.",
	            "the .ts file has no @data line");
}

/* Reads the value at the start of a list, and returns the comma after it or the list's end. */
static inline const char *
read_value(const TsFile *file, FilePiece list, double *value)
{
	const char *start = skip_blanks(list.start, list.end);
	const char *stop = start + 1;

	if (*start == '?')
		*value = NAN;
	else
		stop = scan_double(start, value);

	const char *next = skip_blanks(stop, list.end);

	if (stop == start || next > list.end || (next < list.end && *next != ',') || isinf(*value))
		refuse_line(file, ROW_HINT " Write ? for a missing value.",
		            "has \"%s\" where a finite number should be",
		            excerpt((FilePiece){start, find((FilePiece){start, list.end}, ',')}));
	return next;
}

/* The first colon that is not within a (time,value) pair, or the end. */
static const char *
field_end(const TsFile *file, FilePiece rest)
{
	bool within_pair = false;

	if (!file->timestamped)
		return find(rest, ':');
	for (; rest.start < rest.end && (within_pair || *rest.start != ':'); rest.start++)
		within_pair = *rest.start == '(' || (within_pair && *rest.start != ')');
	return rest.start;
}

static FilePiece *
split_fields(TsFile *file, FilePiece line)
{
	int64_t n_fields = 1;
	FilePiece last = line;

	for (const char *colon; (colon = field_end(file, last)) < last.end; last.start = colon + 1)
		check_cancel_at(n_fields++);

	/* A final colon ends the last channel, unless the row is then one channel short. */
	if (!file->labelled && last.start == last.end && n_fields != file->n_channels)
		n_fields--;
	else if (!file->has_label_tag && file->n_channels == 0 && n_fields > 1 &&
	         find(last, ',') == last.end)
		refuse_line(file, "Write @classLabel true or @classLabel false before @data.",
		            "ends with \"%s\", which could be a label or a channel", excerpt(last));

	const int64_t n_channels = n_fields - file->labelled;

	if (n_channels == 0)
		refuse_line(file, ROW_HINT, "has no label: \"%s\"", excerpt(line));
	check_series_size(n_channels, 0);
	if (file->n_channels == 0)
		file->n_channels = (int32_t) n_channels;
	if (n_channels != file->n_channels)
		refuse_line(file, ROW_HINT " Check @dimensions and @classLabel.",
		            "has %lld channels%s, but should have %d", (long long) n_channels,
		            file->labelled ? " before its label" : "", file->n_channels);

	FilePiece *fields = NEW_ARRAY(n_fields, FilePiece);

	for (int64_t f = 0; f < n_fields; f++)
	{
		const char *end = field_end(file, line);

		fields[f] = trim((FilePiece){line.start, end});
		line.start = end + 1;
	}
	return fields;
}

static Series
read_plain(const TsFile *file, const FilePiece *fields)
{
	int64_t length = 0;

	for (int32_t c = 0; c < file->n_channels; c++)
		if (fields[c].start < fields[c].end)
		{
			const int64_t n_values = count_byte(fields[c], ',') + 1;

			if (file->length > 0 && n_values != file->length)
				refuse_line(file, "If lengths may differ, write @equalLength false.",
				            "has %lld values in channel %d, but @seriesLength is %lld",
				            (long long) n_values, c + 1, (long long) file->length);
			length = GREATER(length, n_values);
		}
	check_series_size(file->n_channels, length);

	double *values = mem_alloc(file->n_channels * length, sizeof(double));

	for (int32_t c = 0; c < file->n_channels; c++)
	{
		FilePiece list = fields[c];
		bool more = list.start < list.end;

		for (int64_t i = c * length; i < (c + 1) * length; i++)
		{
			check_cancel_at(i);
			values[i] = NAN;
			if (more)
			{
				const char *stop = read_value(file, list, &values[i]);

				more = stop < list.end;
				list.start = stop + more;
			}
		}
	}
	return series_of(values, file->n_channels, length);
}

/* Reads the (time,value) at the start of a list into a narrow row, and returns what follows it. */
static FilePiece
read_pair(const TsFile *file, FilePiece list, AxisKind *kind, Cell *row)
{
	const char *close = find(list, ')');
	const char *comma = find((FilePiece){list.start, close}, ',');

	if (*list.start != '(' || close == list.end || comma == close ||
	    read_value(file, (FilePiece){comma + 1, close}, &row[NARROW_VALUE].value) != close)
		refuse_line(file, PAIR_HINT, "has \"%s\" where a pair should be", excerpt(list));

	char *time = piece_text(trim((FilePiece){list.start + 1, comma}));
	const AxisKind found = file->parse_place(time, &row[NARROW_PLACE].place);

	if (*kind != AXIS_NONE && found != *kind)
		refuse_line(file, "Use numbers, times with a zone or times without one throughout a row.",
		            "mixes kinds of time at \"%s\"", time);
	*kind = found;
	mem_free(time);
	list.start = skip_blanks(close + 1, list.end);
	list.start += list.start < list.end && *list.start == ',';
	return trim(list);
}

static Series
read_timestamped(const TsFile *file, const FilePiece *fields)
{
	Assembly assembly = {.channels = channels_of_shape(&file->n_channels, 1),
	                     .positions = indexes_below(file->n_channels)};
	Readings readings = {.width = NARROW_WIDTH};
	Series series;
	Conflict conflict;

	for (int32_t c = 0; c < file->n_channels; c++)
		for (FilePiece list = fields[c]; list.start < list.end;)
		{
			Cell *row = readings_add(&readings);

			check_cancel_at(readings.n_rows);
			row[NARROW_CHANNEL].value = c;
			list = read_pair(file, list, &assembly.kind, row);
		}
	if (!readings_assemble(&readings, &assembly, &series, &conflict))
		refuse_line(file, "A channel has one value at each time.",
		            "has both %.15g and %.15g at one time in channel %d", conflict.values[0],
		            conflict.values[1], conflict.channel + 1);
	return series;
}

bool
ts_file_read(TsFile *file, Series *series, const char **label)
{
	FilePiece line;

	if (!next_line(file, &line))
		return false;

	const FilePiece *fields = split_fields(file, line);

	*label = NULL;
	if (file->labelled)
	{
		const FilePiece last = fields[file->n_channels];

		if (find(last, ',') < last.end)
			refuse_line(file, ROW_HINT, "ends with values, not with a label: \"%s\"",
			            excerpt(last));
		if (last.start < last.end && !is_word(last, "?"))
			*label = piece_text(last);
	}
	*series = file->timestamped ? read_timestamped(file, fields) : read_plain(file, fields);
	return true;
}
