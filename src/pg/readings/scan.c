/*
 * scan.c
 *	  Takes the rows of a plain SELECT as the executor makes them, and packs them for the sort.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/lsyscache.h"

#include "base/memory.h"
#include "dataset/row_store.h"
#include "pg/common/scalars.h"
#include "pg/common/temp_file.h"
#include "pg/readings/coder.h"
#include "pg/readings/scan.h"

/* The sort takes work_mem, within these bounds.  More would only miss the cache more often. */
#define MIN_SORT_BYTES ((size_t) 16 << 20)
#define MAX_SORT_BYTES ((size_t) 256 << 20)

/* A column of the query that goes to a cell of the row. */
typedef struct NumberColumn
{
	Oid type;
	RowCell cell;
} NumberColumn;

/* The query selects the time, the numbers, the keys, and then any sensor and label. */
typedef struct RowPacker
{
	ReadingScan *scan;
	const ScanColumns *columns;
	Oid time_type;
	int n_numbers; /* the values, and then any target */
	NumberColumn *numbers;
	Coder *keys;
	Coder *sensors;
	Coder *labels;
	int32 null_key; /* the rows without a key get a number when first met; -1 until then */
} RowPacker;

static void
write_spill(void *arg, int64_t offset, const void *data, size_t size)
{
	ReadingScan *scan = arg;

	if (scan->file < 0)
		scan->file = temp_file_open();
	temp_file_write(scan->file, offset, data, size);
}

static void
read_spill(void *arg, int64_t offset, void *data, size_t size)
{
	temp_file_read(((const ReadingScan *) arg)->file, offset, data, size);
}

void
scan_start_sort(ReadingScan *scan)
{
	scan->table.rows = row_sort_start(
	    scan->table.layout.size, Min(Max((size_t) work_mem * 1024, MIN_SORT_BYTES), MAX_SORT_BYTES),
	    (SpillFile){write_spill, read_spill, scan});
}

void
scan_close(ReadingScan *scan)
{
	if (scan->file >= 0)
		FileClose(scan->file);
	scan->file = -1;
}

AxisKind
scan_axis_kind(Form_pg_attribute time)
{
	const Oid type = getBaseType(time->atttypid);

	if (!is_time_type(type) && !is_number_type(type))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
		        errmsg("the column \"%s\" of order_by is of type %s", NameStr(time->attname),
		               format_type_be(type)),
		        errhint("Order by a timestamp, a date or a number."));
	return axis_kind_of_type(type);
}

/* As number_from_datum(), but a numeric beyond float8 is infinite, and no error. */
static inline double
number_of_column(Datum datum, Oid type)
{
	double value;

	if (type == FLOAT8OID)
		return DatumGetFloat8(datum);
	if (type == FLOAT4OID)
		return DatumGetFloat4(datum);
	if (type != NUMERICOID)
		return number_from_datum(datum, type);
	return short_numeric_to_double(datum, &value)
	           ? value
	           : DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, datum));
}

/* NaN if the time is of no use with any step. */
static inline double
position_of_column(Datum datum, Oid type)
{
	double position;

	if (type == TIMESTAMPTZOID || type == TIMESTAMPOID)
		position = position_of_place(AXIS_TIMESTAMP, (Place){.time = DatumGetTimestamp(datum)});
	else if (type == DATEOID)
		position = (double) DatumGetDateADT(datum) * USECS_PER_DAY - (double) UNIX_EPOCH;
	else
		return isfinite(position = number_of_column(datum, type)) ? position + 0.0 : NAN;
	return position_is_usable(AXIS_TIMESTAMP, position, 1) ? position : NAN;
}

static int32
key_of_row(RowPacker *packer, const TupleTableSlot *row)
{
	const int32 number = packer->keys != NULL ? coder_number(packer->keys, row) : -1;
	SortedTable *table = &packer->scan->table;

	if (number < 0 && packer->null_key < 0)
		packer->null_key = table->n_keys;

	const int32 key = number < 0 ? packer->null_key
	                             : number + (packer->null_key >= 0 && number >= packer->null_key);

	if (key == table->n_keys && ++table->n_keys > MAX_KEYS)
		raise_error(ERROR_LIMIT, "Check that group_by names a device, or read them in parts.",
		            "%s has more than %d keys", packer->scan->relation->short_name, MAX_KEYS);
	return key;
}

static int32
sensor_of_row(RowPacker *packer, const TupleTableSlot *row)
{
	const int32 sensor = coder_number(packer->sensors, row);

	if (sensor >= MAX_SENSORS)
		scan_check_sensors(packer->scan, sensor + 1);
	return sensor;
}

static int32
label_of_row(RowPacker *packer, const TupleTableSlot *row)
{
	const int32 label = coder_number(packer->labels, row);

	if (label >= MAX_LABELS)
		scan_check_labels(packer->scan, coder_words(packer->labels));
	return label;
}

static void
pack_row(void *arg, const TupleTableSlot *row)
{
	RowPacker *packer = arg;
	ReadingScan *scan = packer->scan;
	const double position =
	    row->tts_isnull[0] ? NAN : position_of_column(row->tts_values[0], packer->time_type);
	const int32 sensor = packer->sensors != NULL ? sensor_of_row(packer, row) : 0;

	if (sensor < 0)
	{
		scan->counts.rows_of_other_sensors++;
		return;
	}
	if (scan->sensor_has_rows != NULL)
		scan->sensor_has_rows[sensor] = true;
	scan->counts.rows++;
	if (isnan(position))
	{
		scan->counts.rows_without_time++;
		return;
	}

	ReadingRow *packed = row_sort_add(scan->table.rows);

	/* A row may be sent as it is, so its padding must not show what the memory held before. */
	memset((char *) packed + scan->table.layout.size - sizeof(float), 0, sizeof(float));
	scan->table.n_rows++;
	*packed = (ReadingRow){position, key_of_row(packer, row),
	                       packer->labels != NULL ? label_of_row(packer, row) : NO_LABEL};
	if (packer->sensors != NULL)
		cell_store(packed, scan->table.layout.sensor, sensor);
	for (int n = 0; n < packer->n_numbers; n++)
	{
		const NumberColumn *number = &packer->numbers[n];
		double value =
		    row->tts_isnull[1 + n] ? NAN : number_of_column(row->tts_values[1 + n], number->type);

		if (unlikely(isinf(value)))
		{
			scan->counts.infinite_values++;
			value = NAN;
		}
		cell_store(packed, number->cell, value);
	}
}

static void
start_coders(void *arg, TupleDesc selected)
{
	RowPacker *packer = arg;
	const ScanColumns *columns = packer->columns;
	int next = 1 + packer->n_numbers;

	if (columns->keys != NIL)
		packer->keys = coder_start(selected, next, list_length(columns->keys));
	next += list_length(columns->keys);
	if (columns->sensor != NULL)
		packer->sensors = coder_start(selected, next++, 1);
	if (columns->sensors != NULL)
		coder_close(packer->sensors, columns->sensors->names, columns->sensors->count);
	if (columns->label != NULL)
		packer->labels = coder_start(selected, next, 1);
}

static Oid
number_type(Form_pg_attribute column)
{
	const Oid type = getBaseType(column->atttypid);

	if (!is_value_type(type))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
		        errmsg("the column \"%s\" is of type %s, and not a number",
		               NameStr(column->attname), format_type_be(type)),
		        errhint("Cast it in a query, as in %s::float8.",
		                quote_identifier(NameStr(column->attname))));
	return type;
}

static CellType
cell_type_of(Oid type)
{
	if (type == FLOAT4OID || type == INT2OID || type == BOOLOID)
		return CELL_FLOAT;
	return type == INT4OID ? CELL_INT32 : CELL_DOUBLE;
}

/* Doubles come before the cells of four bytes, so that all are aligned. */
static void
lay_out_row(RowPacker *packer, const List *numbers)
{
	RowLayout *layout = &packer->scan->table.layout;
	RowCell *cells = palloc(list_length(numbers) * sizeof(RowCell));
	int32 size = sizeof(ReadingRow);

	packer->n_numbers = list_length(numbers);
	packer->numbers = palloc(packer->n_numbers * sizeof(NumberColumn));
	for (int small = 0; small < 2; small++)
		for (int n = 0; n < packer->n_numbers; n++)
		{
			const Oid type = number_type(list_nth(numbers, n));

			if (small != (cell_type_of(type) != CELL_DOUBLE))
				continue;
			cells[n] = (RowCell){size, cell_type_of(type)};
			packer->numbers[n] = (NumberColumn){type, cells[n]};
			size += small ? sizeof(float) : sizeof(double);
		}
	if (packer->columns->sensor != NULL)
	{
		layout->sensor = (RowCell){size, CELL_FLOAT};
		size += sizeof(float);
	}
	if (packer->columns->target != NULL)
		layout->target = cells[packer->n_numbers - 1];
	layout->cells = cells;
	layout->size = TYPEALIGN(sizeof(double), size);
}

static void
run_query(RowPacker *packer, const List *numbers, double from, double to)
{
	const SourceRelation *relation = packer->scan->relation;
	const ScanColumns *columns = packer->columns;
	List *selected = lcons(columns->time, list_concat_copy(numbers, columns->keys));
	ParamListInfo parameters = makeParamList(2);
	const char *where = scan_bounds_sql(parameters, columns->time, from, to);

	if (columns->sensor != NULL)
		selected = lappend(selected, columns->sensor);
	if (columns->label != NULL)
		selected = lappend(selected, columns->label);
	relation_run(relation,
	             psprintf("SELECT %s FROM %s%s", column_list_sql(selected), relation->from, where),
	             parameters, (RowConsumer){start_coders, pack_row, packer});
}

static void
name_channels(const RowPacker *packer)
{
	RowLayout *layout = &packer->scan->table.layout;
	const List *values = packer->columns->values;

	if (packer->sensors == NULL)
	{
		layout->channels = channels_of_names(column_names(values), list_length(values));
		return;
	}

	const Dictionary *met = coder_words(packer->sensors);
	const Dictionary names = packer->columns->sensors != NULL ? *met : dictionary_sorted(met);
	int32 *channels = NEW_ARRAY(met->count, int32);

	for (int32 s = 0; s < met->count; s++)
		channels[s] = dictionary_find(&names, met->words[s]);
	layout->sensor_channels = channels;
	layout->channels = channels_of_names(names.words, names.count);
}

static void
name_keys(const RowPacker *packer)
{
	SortedTable *table = &packer->scan->table;
	const char **keys = NEW_ARRAY(table->n_keys, const char *);

	for (int32 key = 0, word = 0; key < table->n_keys; key++)
		keys[key] = key == packer->null_key ? NULL : coder_words(packer->keys)->words[word++];
	table->keys = keys;
	packer->scan->counts.keys = table->n_keys;
}

ReadingScan *
scan_readings(const SourceRelation *relation, const ScanColumns *columns, double from, double to)
{
	ReadingScan *scan = palloc(sizeof(ReadingScan));
	const List *numbers = columns->target != NULL
	                          ? lappend(list_copy(columns->values), columns->target)
	                          : columns->values;
	RowPacker packer = {scan, columns, getBaseType(columns->time->atttypid), .null_key = -1};

	*scan = (ReadingScan){relation, {{.axis_kind = scan_axis_kind(columns->time)}}, .file = -1};
	if (columns->sensors != NULL)
		scan->sensor_has_rows = NEW_ZEROS(columns->sensors->count, bool);
	lay_out_row(&packer, numbers);
	scan_start_sort(scan);
	run_query(&packer, numbers, from, to);
	row_sort_finish(scan->table.rows);
	name_channels(&packer);
	name_keys(&packer);
	if (packer.labels != NULL)
		scan->labels = *coder_words(packer.labels);
	return scan;
}

void
scan_cut(ReadingScan *scan, const TableRecipe *recipe, WindowRange range, WindowVisitor visit,
         void *arg)
{
	Cutter cutter = cutter_start(recipe, range, visit, arg);
	const RepeatCounts repeats =
	    stream_windows(&scan->table, &cutter, PIECE_BYTES, &scan->counts.rows_without_time);

	scan_close(scan);
	scan_check_repeats(scan, &repeats);
	scan->counts.repeated_rows = repeats.repeated_rows;
	memcpy(scan->counts.windows, cutter.counts, sizeof(cutter.counts));
}
