/*
 * series_state.c
 *	  Keeps and finishes the state of the aggregates that build a series.
 */
#include "postgres.h"

#include "common/shortest_dec.h"
#include "utils/memutils.h"

#include "base/dictionary.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"
#include "dataset/schema.h"
#include "pg/agg/series_state.h"
#include "pg/common/scalars.h"
#include "pg/type/series_datum.h"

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
	const char **copies = NEW_ARRAY(channels->count, const char *);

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

/* Makes a channel of each sensor, in byte order. */
static void
place_sensors(const Dictionary *sensors, Assembly *assembly)
{
	const Dictionary sorted = dictionary_sorted(sensors);
	int32_t *positions = NEW_ARRAY(sensors->count, int32_t);

	for (int32_t c = 0; c < sensors->count; c++)
	{
		check_cancel();
		positions[dictionary_find(sensors, sorted.words[c])] = c;
	}
	assembly->channels = channels_of_shape(&sensors->count, 1);
	assembly->channels.names = sorted.words;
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
