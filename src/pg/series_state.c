/*
 * series_state.c
 *	  Keeps, combines, ships and finishes the state of the aggregates that build a series.
 */
#include "postgres.h"

#include "common/shortest_dec.h"
#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/dictionary.h"
#include "base/memory.h"
#include "base/text.h"
#include "learn/schema.h"
#include "pg/aggregate.h"
#include "pg/scalars.h"
#include "pg/series_datum.h"
#include "pg/series_state.h"

SeriesState *
series_state_create(MemoryContext context, const Assembly *assembly)
{
	SeriesState *state = MemoryContextAllocZero(context, sizeof(SeriesState));
	const bool is_pivot = assembly->channels.count == 0;

	state->assembly = *assembly;
	state->readings.width = is_pivot ? NARROW_WIDTH : 1 + assembly->channels.count;
	if (is_pivot)
		state->sensors = MemoryContextAllocZero(context, sizeof(Dictionary));
	return state;
}

static MemoryContext
enter_state(SeriesState *state)
{
	return MemoryContextSwitchTo(GetMemoryChunkContext(state));
}

void
series_state_copy_names(SeriesState *state, const char *const *names)
{
	MemoryContext before = enter_state(state);
	Channels *channels = &state->assembly.channels;
	const char **copies = NEW_ARRAY(const char *, channels->count);

	for (int32_t c = 0; c < channels->count; c++)
		copies[c] = pstrdup(names[c]);
	channels->names = copies;
	MemoryContextSwitchTo(before);
}

void
series_state_make_room(FunctionCallInfo fcinfo, SeriesState *state)
{
	MemoryContext before = enter_state(state);

	if (!overflow_take(fcinfo, &state->overflow, &state->readings))
		readings_grow(&state->readings);
	MemoryContextSwitchTo(before);
}

int32_t
series_state_sensor(SeriesState *state, const char *name, size_t length)
{
	int32_t sensor = dictionary_find_bytes(state->sensors, name, length);

	if (unlikely(sensor < 0))
	{
		if (state->sensors->count == MAX_CHANNELS)
			raise_error(ERROR_LIMIT, "The arguments are the time, the sensor and then the value.",
			            "a series may have at most %d sensors", MAX_CHANNELS);

		MemoryContext before = enter_state(state);

		sensor = dictionary_append(state->sensors, pnstrdup(name, length));
		MemoryContextSwitchTo(before);
	}
	return sensor;
}

void
series_state_check_step(const SeriesState *state, Place step)
{
	if (place_compare(state->assembly.kind, state->assembly.step, step) != 0)
		raise_error(ERROR_PARAMETER, "Use one step for all rows of a group.",
		            "the step changes between the rows of one series");
}

void
series_state_check_shape(const SeriesState *state, const Channels *channels)
{
	const Channels *held = &state->assembly.channels;

	if (!same_shape(held, channels))
		raise_error(ERROR_DATA, "Pad short arrays with NULL, or group the rows by their shape.",
		            "one row of the series has %s values, but another has %s", shape_text(held),
		            shape_text(channels));
}

void
series_state_check_name(const SeriesState *state, int32_t channel, const char *name, size_t length)
{
	const char *held = state->assembly.channels.names[channel];

	if (strncmp(held, name, length) != 0 || held[length] != '\0')
		raise_error(ERROR_DATA,
		            "For rows that each name their sensor, use mts_pivot(t, sensor, value).",
		            "the name of channel %d changes between rows, from \"%s\" to \"%s\"",
		            channel + 1, held, pnstrdup(name, length));
}

static void
check_channels(const SeriesState *state, const Channels *channels)
{
	series_state_check_shape(state, channels);
	for (int32_t c = 0; channels->names != NULL && c < channels->count; c++)
		series_state_check_name(state, c, channels->names[c], strlen(channels->names[c]));
}

/* The state's number for each sensor of another. */
static int32_t *
adopt_sensors(SeriesState *state, const Dictionary *sensors)
{
	int32_t *numbers = NEW_ARRAY(int32_t, sensors->count);

	for (int32_t s = 0; s < sensors->count; s++)
		numbers[s] = series_state_sensor(state, sensors->words[s], strlen(sensors->words[s]));
	return numbers;
}

static void
add_rows(FunctionCallInfo fcinfo, SeriesState *state, const SeriesState *other)
{
	const Readings readings = overflow_restore(other->overflow, &other->readings);
	const int32_t *numbers = other->sensors != NULL ? adopt_sensors(state, other->sensors) : NULL;

	for (const Chunk *chunk = readings.first; chunk != NULL; chunk = chunk->next)
		for (const Cell *row = chunk->cells; row < chunk_rows_end(&readings, chunk);
		     row += readings.width)
		{
			Cell *copy =
			    memcpy(series_state_add_row(fcinfo, state), row, readings.width * sizeof(Cell));

			CHECK_FOR_INTERRUPTS();
			if (numbers != NULL)
				copy[NARROW_CHANNEL].value = numbers[(int32_t) row[NARROW_CHANNEL].value];
		}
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
	series_state_check_step(state, other->assembly.step);
	check_channels(state, &other->assembly.channels);
	add_rows(fcinfo, state, other);
	PG_RETURN_POINTER(state);
}

/* What a shipped state starts with.  The names follow, each terminated, and then the rows. */
typedef struct ShippedState
{
	Assembly assembly;
	int32_t n_names;
} ShippedState;

/* Only another process of the same server reads these bytes, so they are in its own layout. */
PG_FUNCTION_INFO_V1(mts_agg_serialize);
Datum
mts_agg_serialize(PG_FUNCTION_ARGS)
{
	const SeriesState *state = series_state_argument(fcinfo, 0);
	const Readings readings = overflow_restore(state->overflow, &state->readings);
	const Channels *channels = &state->assembly.channels;
	const char *const *names = state->sensors != NULL ? state->sensors->words : channels->names;
	ShippedState shipped = {state->assembly};
	StringInfoData out;

	if (names != NULL)
		shipped.n_names = state->sensors != NULL ? state->sensors->count : channels->count;
	shipped.assembly.channels.names = NULL;
	pq_begintypsend(&out);
	appendBinaryStringInfo(&out, (const char *) &shipped, sizeof(shipped));
	for (int32_t n = 0; n < shipped.n_names; n++)
		appendBinaryStringInfo(&out, names[n], (int) strlen(names[n]) + 1);
	enlargeStringInfo(&out, (int) readings_size(&readings));
	for (const Chunk *chunk = readings.first; chunk != NULL; chunk = chunk->next)
	{
		CHECK_FOR_INTERRUPTS();
		appendBinaryStringInfo(
		    &out, (const char *) chunk->cells,
		    (int) ((chunk_rows_end(&readings, chunk) - chunk->cells) * sizeof(Cell)));
	}
	PG_RETURN_BYTEA_P(pq_endtypsend(&out));
}

PG_FUNCTION_INFO_V1(mts_agg_deserialize);
Datum
mts_agg_deserialize(PG_FUNCTION_ARGS)
{
	const bytea *bytes = PG_GETARG_BYTEA_PP(0);
	const char *at = VARDATA_ANY(bytes) + sizeof(ShippedState);
	ShippedState shipped;

	state_context(fcinfo);
	memcpy(&shipped, VARDATA_ANY(bytes), sizeof(shipped));

	SeriesState *state = series_state_create(CurrentMemoryContext, &shipped.assembly);
	const char **names = NEW_ARRAY(const char *, shipped.n_names);

	for (int32_t n = 0; n < shipped.n_names; n++, at += strlen(at) + 1)
	{
		names[n] = at;
		if (state->sensors != NULL)
			dictionary_append(state->sensors, at);
	}
	if (state->sensors == NULL && shipped.n_names > 0)
		state->assembly.channels.names = names;
	readings_append(&state->readings, at, VARDATA_ANY(bytes) + VARSIZE_ANY_EXHDR(bytes));
	PG_RETURN_POINTER(state);
}

static int
compare_names(const void *a, const void *b, void *unused)
{
	return strcmp(*(const char *const *) a, *(const char *const *) b);
}

/* Makes a channel of each sensor, in byte order. */
static void
place_sensors(const Dictionary *sensors, Assembly *assembly)
{
	const char **names = mem_copy(sensors->words, sensors->count, sizeof(char *));
	int32_t *positions = NEW_ARRAY(int32_t, sensors->count);

	qsort_interruptible(names, sensors->count, sizeof(char *), compare_names, NULL);
	for (int32_t c = 0; c < sensors->count; c++)
		positions[dictionary_find(sensors, names[c])] = c;
	assembly->channels = channels_of_shape(&sensors->count, 1);
	assembly->channels.names = names;
	assembly->positions = positions;
}

static _Noreturn void
refuse_conflict(const Assembly *assembly, const Conflict *conflict)
{
	char place[PLACE_TEXT_SIZE];

	/* With the space that psql shows, so that a search for the time finds it. */
	place_to_text(assembly->kind, conflict->place, place);
	if (axis_is_time(assembly->kind))
		*strchr(place, 'T') = ' ';
	raise_error(ERROR_DATA,
	            format_text("Is a key such as the device missing from GROUP BY? To average the "
	                        "readings instead, %s.",
	                        assembly->positions != NULL ? "give mts_pivot() a step to bin by"
	                                                    : "use mts_agg_binned()"),
	            "channel %s has two values at %s: %s and %s",
	            channel_label(&assembly->channels, conflict->channel), place,
	            double_to_shortest_decimal(conflict->values[0]),
	            double_to_shortest_decimal(conflict->values[1]));
}

/* It leaves the state as it is, so that a window can go on adding to it. */
PG_FUNCTION_INFO_V1(mts_agg_finish);
Datum
mts_agg_finish(PG_FUNCTION_ARGS)
{
	const SeriesState *state = series_state_argument(fcinfo, 0);
	const Readings readings = overflow_restore(state->overflow, &state->readings);
	Assembly assembly = state->assembly;
	Series series;
	Conflict conflict;

	if (state->sensors != NULL)
		place_sensors(state->sensors, &assembly);
	if (!readings_assemble(&readings, &assembly, &series, &conflict))
		refuse_conflict(&assembly, &conflict);
	PG_RETURN_SERIES(&series);
}
