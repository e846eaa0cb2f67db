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

/* A pivot without a step is refused if it has more values than this, and over 95% are missing. */
#define SMALL_PIVOT_VALUES 10000000
#define MAX_VALUES_PER_READING 20

#define DAYLIGHT_SAVING_HINT                                                                       \
	"If clocks went back then for daylight saving, these are two different hours: restore the "    \
	"time zone, as the manual's page on loading shows. "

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

int64_t
series_state_row_count(const SeriesState *state)
{
	return state->n_shipped + overflow_row_count(state->overflow) + state->readings.n_rows;
}

void
series_state_visit(const SeriesState *state, RowVisitor visit, void *arg)
{
	ASSERT(state->n_shipped == 0 || series_state_row_count(state) == state->n_shipped);
	if (state->n_shipped > 0)
		visit(arg, state->shipped, 0, state->n_shipped);
	overflow_visit(state->overflow, visit, arg);
	readings_visit(&state->readings, overflow_row_count(state->overflow), visit, arg);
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
	            format_text("%sIs a key such as the device missing from GROUP BY? If the clock is "
	                        "coarser than the readings, order by a row number instead. To average "
	                        "readings of one moment, %s: a tiny step moves no time, so "
	                        "mts_inspect() can then tell more.",
	                        assembly->kind == AXIS_TIMESTAMP ? DAYLIGHT_SAVING_HINT : "",
	                        assembly->positions != NULL ? "give mts_pivot() a step to bin by"
	                                                    : "use mts_agg_binned()"),
	            "channel %s has two values at %s: %s and %s",
	            channel_label(&assembly->channels, conflict->channel), place,
	            double_to_shortest_decimal(conflict->values[0]),
	            double_to_shortest_decimal(conflict->values[1]));
}

/* Where each sensor has times of its own, a pivot takes a whole step for every reading. */
static void
check_pivot_density(const Columns *columns, const Assembly *assembly)
{
	const int64_t length = columns_count_places(columns, assembly->kind);
	const int64_t n_values = length * assembly->channels.count;

	if (n_values > Max(SMALL_PIVOT_VALUES, MAX_VALUES_PER_READING * columns->n_rows))
		raise_error(ERROR_LIMIT,
		            "The sensors seldom share a time. Give a step to bin by, as in "
		            "mts_pivot(t, sensor, value, '1 s').",
		            "%lld readings of %d sensors would become %lld values, nearly all missing",
		            (long long) columns->n_rows, assembly->channels.count, (long long) n_values);
}

/*
 * The state is left as it is, since a window or a rescan will use it again.  The rows are copied
 * once, into the block in which wide rows are then sorted, merged and packed.
 */
PG_FUNCTION_INFO_V1(mts_agg_finish);
Datum
mts_agg_finish(PG_FUNCTION_ARGS)
{
	const SeriesState *state = series_state_argument(fcinfo, 0);
	Assembly assembly = state->assembly;
	Columns columns = {.n_rows = series_state_row_count(state), .width = state->readings.width};
	const size_t headroom = packed_headroom(&assembly.channels);
	char *block = mem_alloc(headroom + columns.n_rows * columns.width * sizeof(Cell), 1);
	Series series;
	Conflict conflict;

	columns.cells = (Cell *) (block + headroom);
	series_state_visit(state, columns_fill, &columns);
	columns_sort(&columns, assembly.kind);
	if (state->sensors != NULL)
		place_sensors(state->sensors, &assembly);
	if (state->sensors != NULL && !assembly.binned)
		check_pivot_density(&columns, &assembly);
	if (!columns_assemble(&columns, &assembly, &series, &conflict))
		refuse_conflict(&assembly, &conflict);

	PackedHeader *packed = series_pack_over(&series, state->sensors != NULL ? NULL : block);

	check_dumpable(packed);
	PG_RETURN_DATUM(packed_to_datum(packed));
}
