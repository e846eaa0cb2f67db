/*
 * part_survey.c
 *	  Takes a census of all parts, and then fetches the first rows of the keys that a survey reads.
 */
#include "postgres.h"

#include "base/memory.h"
#include "pg/readings/part_survey.h"

typedef struct Census
{
	DistributedTable *table;
	MemoryContext context;
	Dictionary sensors; /* that have rows */
} Census;

/* The first rows of some keys, as a table of their own. */
typedef struct FirstRows
{
	ReadingScan scan;
	MemoryContext context;
	const char *keys[SURVEYED_KEYS];
} FirstRows;

static void
write_column(Writer *out, const FormData_pg_attribute *column)
{
	write_optional_text(out, column != NULL ? NameStr(column->attname) : NULL);
}

static void
write_column_list(Writer *out, const List *columns)
{
	write_words(out, column_names(columns), list_length(columns));
}

static Writer
arguments_of_columns(const ScanColumns *columns)
{
	Writer out = writer_start();
	const Channels sensors = columns->sensors != NULL ? *columns->sensors : (Channels){0};

	write_text(&out, NameStr(columns->time->attname));
	write_column_list(&out, columns->keys);
	write_column(&out, columns->sensor);
	write_column_list(&out, columns->values);
	write_column(&out, columns->label);
	write_column(&out, columns->target);
	write_words(&out, sensors.names, sensors.count);
	return out;
}

static Form_pg_attribute
read_column(const SourceRelation *part, Reader *in)
{
	const char *name = read_optional_text(in);

	return name != NULL ? relation_column(part, name, NULL) : NULL;
}

static List *
read_column_list(const SourceRelation *part, Reader *in, int32 most)
{
	List *columns = NIL;

	for (int32 left = read_int(in, 1, most); left > 0; left--)
		columns = lappend(columns, relation_column(part, read_text(in), NULL));
	return columns;
}

static const Channels *
channels_of_words(Dictionary words)
{
	const Channels channels = channels_of_names(words.words, words.count);

	return mem_copy(&channels, 1, sizeof(channels));
}

/* Reads the columns that arguments_of_columns() names. */
static ReadingScan *
scan_part(const SourceRelation *part, Reader *in)
{
	ScanColumns columns = {relation_column(part, read_text(in), NULL)};
	Dictionary sensors = {0};

	columns.keys = read_column_list(part, in, MAX_KEY_COLUMNS);
	columns.sensor = read_column(part, in);
	columns.values = read_column_list(part, in, columns.sensor != NULL ? 1 : part->columns->natts);
	columns.label = read_column(part, in);
	columns.target = read_column(part, in);
	read_words(in, &sensors, CurrentMemoryContext);
	if (columns.sensor != NULL && sensors.count > 0)
		columns.sensors = channels_of_words(sensors);
	return scan_readings(part, &columns, -INFINITY, INFINITY);
}

void
part_census(const SourceRelation *part, Reader *arguments, Writer *reply)
{
	ReadingScan *scan = scan_part(part, arguments);
	const RowLayout *layout = &scan->table.layout;
	Dictionary sensors = {0};

	for (int32 c = 0; layout_is_narrow(layout) && c < layout->channels.count; c++)
		if (scan->sensor_has_rows == NULL || scan->sensor_has_rows[c])
			dictionary_append(&sensors, layout->channels.names[c]);
	write_counts(reply, &scan->counts);
	write_words(reply, scan->labels.words, scan->labels.count);
	write_words(reply, sensors.words, sensors.count);
	for (int32 key = 0; key < scan->table.n_keys; key++)
	{
		const uint64 hash = key_hash(scan->table.keys[key]);

		WRITE_FIELD(reply, hash);
	}
	scan_close(scan);
}

static void
add_census(void *arg, Reader *reply)
{
	Census *census = arg;
	DistributedTable *table = census->table;
	ReadingScan *scan = table->scan;

	read_counts(reply, &scan->counts);
	read_words(reply, &scan->labels, census->context);
	read_words(reply, &census->sensors, census->context);
	scan_check_sensors(scan, census->sensors.count);
	scan_check_labels(scan, &scan->labels);
	while (reply->at < reply->size)
	{
		uint64 hash;

		READ_FIELD(reply, hash);
		surveyed_keys_offer(&table->surveyed, hash, 0);
	}

	const bool has_rows = scan->counts.rows != scan->counts.rows_without_time;

	if (has_rows != (table->surveyed.count > 0) ||
	    (table->columns.sensor != NULL ? has_rows && census->sensors.count == 0
	                                   : census->sensors.count > 0) ||
	    (table->columns.label == NULL && scan->labels.count > 0))
		reader_fail(reply, "a census contradicts itself");
}

/* Checks the types of the columns and lays out their rows, without reading any. */
static ReadingScan *
scan_nothing(const SourceRelation *relation, const ScanColumns *columns)
{
	SourceRelation empty = *relation;

	empty.from = psprintf("%s LIMIT 0", relation->from);

	ReadingScan *scan = scan_readings(&empty, columns, -INFINITY, INFINITY);

	scan->relation = relation;
	return scan;
}

DistributedTable *
distributed_table_open(const SourceRelation *relation, const ScanColumns *columns)
{
	const PartQuery *query = parts_plan(relation, columns, -INFINITY, INFINITY);

	if (query == NULL)
		return NULL;

	DistributedTable *table = NEW(DistributedTable);
	Census census = {table, CurrentMemoryContext};
	const Writer arguments = arguments_of_columns(columns);

	*table = (DistributedTable){query, *columns, scan_nothing(relation, columns)};
	parts_run(query, PART_CENSUS, &arguments, add_census, &census);

	const ReadingCounts counts = table->scan->counts;
	const Dictionary labels = table->scan->labels;

	/* From here on, every part must give a sensor the same number. */
	if (columns->sensors == NULL && census.sensors.count > 0)
	{
		table->columns.sensors = channels_of_words(dictionary_sorted(&census.sensors));
		table->scan = scan_nothing(relation, &table->columns);
	}
	for (int32 s = 0; table->columns.sensors != NULL && s < table->columns.sensors->count; s++)
		table->scan->sensor_has_rows[s] =
		    dictionary_find(&census.sensors, table->columns.sensors->names[s]) >= 0;
	table->scan->counts = counts;
	table->scan->labels = labels;
	table->scan->table.n_rows = counts.rows - counts.rows_without_time;
	return table;
}

void
part_first_rows(const SourceRelation *part, Reader *arguments, Writer *reply)
{
	ReadingScan *scan = scan_part(part, arguments);
	const SortedTable *table = &scan->table;
	const int32 wanted = read_int(arguments, 1, PG_INT32_MAX);
	const int64 room = Min(wanted, table->n_rows);
	uint64 greatest_hash;

	READ_FIELD(arguments, greatest_hash);
	for (int32 key = 0; key < table->n_keys; key++)
		if (key_hash(table->keys[key]) <= greatest_hash)
		{
			void *rows = mem_alloc(room, table->layout.size);

			row_sort_seek(table->rows, key);

			const int64 count = row_sort_read(table->rows, key, rows, room);

			write_optional_text(reply, table->keys[key]);
			write_int(reply, (int32) count);
			write_bytes(reply, rows, count * table->layout.size);
			parts_check_reply_size(reply->size);
			mem_free(rows);
		}
	scan_close(scan);
}

/* Whether scan_readings() could have made a row. */
static bool
row_is_sound(const RowLayout *layout, const ReadingRow *row)
{
	const bool narrow = layout_is_narrow(layout);
	const double sensor = narrow ? cell_value(row, layout->sensor) : 0;

	for (int32 c = 0; c < (narrow ? 1 : layout->channels.count); c++)
		if (isinf(cell_value(row, layout->cells[c])))
			return false;
	if (axis_is_time(layout->axis_kind) &&
	    (!position_is_usable(layout->axis_kind, row->position, 1) ||
	     row->position != rint(row->position)))
		return false;
	return isfinite(row->position) && sensor >= 0 && sensor < layout->channels.count;
}

/* Keys that have come since the census may be too many. */
static void
add_first_rows(void *arg, Reader *reply)
{
	FirstRows *first = arg;
	SortedTable *table = &first->scan.table;
	const size_t size = table->layout.size;

	while (reply->at < reply->size)
	{
		const char *key = read_optional_text(reply);
		const int32 count = read_count(reply, 1, PG_INT32_MAX, size);
		const uint8 *rows = read_bytes(reply, count * size);

		if (table->n_keys == SURVEYED_KEYS)
			continue;

		MemoryContext caller = MemoryContextSwitchTo(first->context);

		for (int32 i = 0; i < count; i++)
		{
			ReadingRow *row = memcpy(row_sort_add(table->rows), rows + i * size, size);

			if (!row_is_sound(&table->layout, row))
				reader_fail(reply, "a reading is out of range");
			row->key = table->n_keys;
		}
		first->keys[table->n_keys++] = key != NULL ? pstrdup(key) : NULL;
		table->n_rows += count;
		MemoryContextSwitchTo(caller);
	}
}

ChannelSurvey *
distributed_table_survey(const DistributedTable *table, RepeatCounts *repeats)
{
	const RowLayout *layout = &table->scan->table.layout;
	FirstRows *first = NEW(FirstRows);
	Writer arguments = arguments_of_columns(&table->columns);

	*first = (FirstRows){{table->scan->relation, {*layout, .keys = first->keys}, .file = -1},
	                     CurrentMemoryContext};
	write_int(&arguments, (int32) survey_rows_of_key(layout, table->surveyed.count));
	WRITE_FIELD(&arguments, table->surveyed.hashes[table->surveyed.count - 1]);
	scan_start_sort(&first->scan);
	parts_run(table->query, PART_FIRST_ROWS, &arguments, add_first_rows, first);
	row_sort_finish(first->scan.table.rows);

	ChannelSurvey *survey = survey_table(&first->scan.table, repeats);

	scan_close(&first->scan);
	table->scan->table.keys = first->keys; /* which the repeats refer to */
	return survey;
}
