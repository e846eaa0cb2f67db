/*
 * series_state.h
 *	  The state that mts_agg, mts_agg_binned and mts_pivot share.
 */
#ifndef MTS_SERIES_STATE_H
#define MTS_SERIES_STATE_H

#include "fmgr.h"

#include "base/dictionary.h"
#include "pg/agg/series_overflow.h"
#include "pg/common/compat.h"
#include "series/assembly.h"

/* A state has at least one row, and allocates in the context that it lies in. */
typedef struct SeriesState
{
	Readings readings;
	Assembly assembly;    /* without positions, and for a pivot without channels */
	Dictionary *sensors;  /* of a pivot, in the order of arrival; else NULL */
	Overflow *overflow;   /* the rows before those in memory, or NULL */
	const uint8 *shipped; /* the rows of a worker's state, left in the bytes that they came in */
	int64_t n_shipped;
} SeriesState;

static inline SeriesState *
series_state_argument(FunctionCallInfo fcinfo, int argument)
{
	return PG_ARGISNULL(argument) ? NULL : (SeriesState *) PG_GETARG_POINTER(argument);
}

/* An assembly without channels makes the state of a pivot.  Names are not copied. */
extern SeriesState *series_state_create(MemoryContext context, const Assembly *assembly);

/* Gives the state's channels copies of these names. */
extern void series_state_copy_names(SeriesState *state, const char *const *names);

extern void series_state_make_room(FunctionCallInfo fcinfo, SeriesState *state);

/* A row for the caller to fill. */
static inline Cell *
series_state_add_row(FunctionCallInfo fcinfo, SeriesState *state)
{
	if (unlikely(readings_are_full(&state->readings)))
		series_state_make_room(fcinfo, state);
	return readings_add(&state->readings);
}

extern int64_t series_state_row_count(const SeriesState *state);

/* Shows all rows to a visitor, wherever they are held. */
extern void series_state_visit(const SeriesState *state, RowVisitor visit, void *arg);

/* The number of a pivot's sensor, which is added if it is new. */
extern int32_t series_state_sensor(SeriesState *state, const char *name, size_t length);

/* These raise an error unless a further row has what the state has. */
extern void series_state_check_step(const SeriesState *state, Place step);
extern void series_state_check_shape(const SeriesState *state, const Channels *channels);
extern void series_state_check_name(const SeriesState *state, int32_t channel, const char *name,
                                    size_t length);

#endif
