/*
 * series_partials.c
 *	  Ships and combines the partial states of the aggregates that build a series.
 *
 * Only another process of the same server reads a shipped state, so rows are in its own layout and
 * names in its own encoding.  They are checked all the same, since a fault would crash a backend.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "base/memory.h"
#include "pg/agg/series_state.h"
#include "pg/common/aggregate.h"

static void
require(bool sound)
{
	if (unlikely(!sound))
		raise_error(ERROR_BAD_BYTES, "Set max_parallel_workers_per_gather to 0 for this statement.",
		            "the partial state of a series is damaged");
}

/* The state's number for each sensor of another. */
static int32_t *
adopt_sensors(SeriesState *state, const Dictionary *sensors)
{
	int32_t *numbers = NEW_ARRAY(sensors->count, int32_t);

	for (int32_t s = 0; s < sensors->count; s++)
		numbers[s] = series_state_sensor(state, sensors->words[s], strlen(sensors->words[s]));
	return numbers;
}

static void
check_row(const SeriesState *state, const Cell *row)
{
	require(place_is_valid(state->assembly.kind, row->place));
	for (int32_t cell = 1; cell < state->readings.width; cell++)
		require(!isinf(row[cell].value));
	if (state->sensors != NULL)
		require(row[NARROW_CHANNEL].value >= 0 &&
		        row[NARROW_CHANNEL].value < state->sensors->count);
}

typedef struct Merge
{
	FunctionCallInfo fcinfo;
	SeriesState *state;
	const SeriesState *other;
	const int32_t *sensor_numbers; /* NULL unless it is a pivot */
} Merge;

static void
merge_rows(void *arg, const void *rows, int64_t first, int64_t count)
{
	const Merge *merge = arg;
	const size_t row_size = merge->state->readings.width * sizeof(Cell);

	for (int64_t r = 0; r < count; r++)
	{
		Cell *row = memcpy(series_state_add_row(merge->fcinfo, merge->state),
		                   (const char *) rows + r * row_size, row_size);

		CHECK_FOR_INTERRUPTS();
		check_row(merge->other, row);
		if (merge->sensor_numbers != NULL)
			row[NARROW_CHANNEL].value = merge->sensor_numbers[(int32_t) row[NARROW_CHANNEL].value];
	}
}

static void
check_alike(const SeriesState *state, const Assembly *other)
{
	const char *const *names = other->channels.names;

	require(state->assembly.kind == other->kind && state->assembly.binned == other->binned &&
	        (state->assembly.channels.names == NULL) == (names == NULL));
	series_state_check_step(state, other->step);
	series_state_check_shape(state, &other->channels);
	for (int32_t c = 0; names != NULL && c < other->channels.count; c++)
		series_state_check_name(state, c, names[c], strlen(names[c]));
}

PG_FUNCTION_INFO_V1(mts_agg_combine);
Datum
mts_agg_combine(PG_FUNCTION_ARGS)
{
	SeriesState *state = series_state_argument(fcinfo, 0);
	const SeriesState *other = series_state_argument(fcinfo, 1);

	if (other == NULL)
	{
		fcinfo->isnull = state == NULL;
		PG_RETURN_POINTER(state);
	}
	if (state == NULL)
	{
		state = series_state_create(state_context(fcinfo), &other->assembly);
		if (other->assembly.channels.names != NULL)
			series_state_copy_names(state, other->assembly.channels.names);
	}
	check_alike(state, &other->assembly);

	Merge merge = {fcinfo, state, other,
	               other->sensors != NULL ? adopt_sensors(state, other->sensors) : NULL};

	series_state_visit(other, merge_rows, &merge);
	PG_RETURN_POINTER(state);
}

static void
write_names(Writer *out, const char *const *names, int32_t count)
{
	write_int(out, count);
	for (int32_t n = 0; n < count; n++)
	{
		write_int(out, (int32_t) strlen(names[n]));
		write_bytes(out, names[n], strlen(names[n]));
	}
}

static Dictionary
read_names(Reader *in)
{
	const int32_t count = read_count(in, 0, MAX_CHANNELS, sizeof(int32_t));
	Dictionary names = {0};

	for (int32_t n = 0; n < count; n++)
	{
		const int32_t size = read_int(in, 0, PG_INT32_MAX);
		const char *name = (const char *) read_bytes(in, size);

		require(pg_verifymbstr(name, size, true) && dictionary_find_bytes(&names, name, size) < 0);
		dictionary_append(&names, pnstrdup(name, size));
	}
	return names;
}

typedef struct RowArray
{
	uint8 *rows;
	size_t row_size;
} RowArray;

static void
copy_rows(void *arg, const void *rows, int64_t first, int64_t count)
{
	const RowArray *array = arg;

	mem_copy_to(array->rows + first * array->row_size, rows, count * array->row_size);
}

/* The shape of a pivot has rank 0, and its names are those of its sensors. */
PG_FUNCTION_INFO_V1(mts_agg_serialize);
Datum
mts_agg_serialize(PG_FUNCTION_ARGS)
{
	const SeriesState *state = series_state_argument(fcinfo, 0);
	const size_t row_size = state->readings.width * sizeof(Cell);
	const size_t rows_size = series_state_row_count(state) * row_size;
	const Assembly *assembly = &state->assembly;
	const Channels *channels = &assembly->channels;
	Writer out = state_writer_start();

	write_int(&out, assembly->kind);
	write_int(&out, assembly->binned);
	write_bytes(&out, &assembly->step, sizeof(Place));
	write_int(&out, channels->rank);
	write_ints(&out, channels->shape, channels->rank);
	if (state->sensors != NULL)
		write_names(&out, state->sensors->words, state->sensors->count);
	else
		write_names(&out, channels->names, channels->names != NULL ? channels->count : 0);
	writer_reserve(&out, rows_size);
	series_state_visit(state, copy_rows, &(RowArray){out.data + out.size, row_size});
	out.size += rows_size;
	PG_RETURN_BYTEA_P(state_writer_finish(&out));
}

static Assembly
read_assembly(Reader *in)
{
	Assembly assembly = {.kind = read_int(in, AXIS_TIMESTAMPTZ, AXIS_NUMBER)};

	assembly.binned = read_int(in, 0, 1);
	memcpy(&assembly.step, read_bytes(in, sizeof(Place)), sizeof(Place));
	require(!assembly.binned ||
	        (assembly.kind == AXIS_NUMBER ? assembly.step.at > 0 && isfinite(assembly.step.at)
	                                      : assembly.step.time > 0));

	const int32_t rank = read_int(in, 0, MAX_CHANNEL_RANK);

	if (rank > 0)
		assembly.channels = channels_of_shape(read_ints(in, rank, 1, MAX_CHANNELS), rank);
	return assembly;
}

/* The rows are all that is left.  They are checked when the combine function copies them. */
static void
read_rows(Reader *in, SeriesState *state)
{
	const size_t row_size = state->readings.width * sizeof(Cell);
	const size_t size = in->size - in->at;

	require(size > 0 && size % row_size == 0);
	state->shipped = read_bytes(in, size);
	state->n_shipped = (int64_t) (size / row_size);
}

PG_FUNCTION_INFO_V1(mts_agg_deserialize);
Datum
mts_agg_deserialize(PG_FUNCTION_ARGS)
{
	Reader in = reader_of_message(PG_GETARG_BYTEA_PP(0));
	const Assembly assembly = read_assembly(&in);
	const Dictionary names = read_names(&in);
	SeriesState *state = series_state_create(CurrentMemoryContext, &assembly);

	if (state->sensors != NULL)
		*state->sensors = names;
	else if (names.count > 0)
	{
		require(names.count == assembly.channels.count);
		state->assembly.channels.names = names.words;
	}
	read_rows(&in, state);
	PG_RETURN_POINTER(state);
}
