/*
 * series_agg.c
 *	  Adds one row to mts_agg, mts_agg_binned or mts_pivot.
 *
 * The arguments are of any type, so their meaning is worked out once for each call in a statement,
 * as a RowPlan.  After that a row of plain values costs a few loads and stores.
 */
#include "postgres.h"

#include "common/shortest_dec.h"
#include "nodes/primnodes.h"
#include "utils/builtins.h"

#include "base/memory.h"
#include "pg/agg/series_state.h"
#include "pg/common/aggregate.h"
#include "pg/common/call.h"
#include "pg/common/label.h"
#include "pg/common/scalars.h"
#include "pg/type/span.h"
#include "base/decimal.h"

#define FORMS_HINT                                                                                 \
	"After the time come values (x, y), names with values ('x', x, 'y', y), or one array."

/* The positions of the arguments, counting the state as 0. */
typedef struct Signature
{
	int time;
	int step; /* 0 if there are no bins */
	bool is_pivot;
} Signature;

typedef struct RowPlan
{
	Assembly assembly; /* as far as it is the same for every row */
	Oid time_type;
	bool step_varies;
	bool names_vary;
	int first_value;     /* its argument */
	int value_spacing;   /* 2 if a name comes before each value */
	ElementType element; /* of the array of values, if there is one */
	LabelReader sensor;
	Oid types[FLEXIBLE_ARRAY_MEMBER]; /* of each argument */
} RowPlan;

/* A window function does not show its expressions, but only a literal is of unknown type. */
static bool
is_constant(FunctionCallInfo fcinfo, const RowPlan *plan, int argument)
{
	const Aggref *call = AggGetAggref(fcinfo);

	return plan->types[argument] == UNKNOWNOID ||
	       (call != NULL && IsA(list_nth_node(TargetEntry, call->args, argument - 1)->expr, Const));
}

/* For bins, a real counts as it prints: 0.7 is held as 0.69999999, but must start a bin. */
static double
real_as_decimal(Datum datum)
{
	char digits[FLOAT_SHORTEST_DECIMAL_LEN];
	double value = 0;

	float_to_shortest_decimal_buf(DatumGetFloat4(datum), digits);
	scan_double(digits, &value);
	return value;
}

static Place
read_step(FunctionCallInfo fcinfo, const RowPlan *plan, int argument)
{
	if (PG_ARGISNULL(argument))
		raise_error(ERROR_PARAMETER, "Use an interval such as '1 min', or a number.",
		            "step cannot be NULL");

	const Oid type = plan->types[argument];
	const Datum step = PG_GETARG_DATUM(argument);

	return extent_spacing(
	    type == FLOAT4OID
	        ? extent_from_datum(Float8GetDatum(real_as_decimal(step)), FLOAT8OID, "step")
	        : extent_from_datum(step, type, "step"),
	    plan->assembly.kind, "step");
}

static char *
read_name(FunctionCallInfo fcinfo, const RowPlan *plan, int32_t channel)
{
	const int argument = plan->first_value - 1 + 2 * channel;

	if (PG_ARGISNULL(argument))
		raise_error(ERROR_PARAMETER, FORMS_HINT, "the name of channel %d is NULL", channel + 1);
	return text_from_datum(PG_GETARG_DATUM(argument), plan->types[argument]);
}

static void
read_names(FunctionCallInfo fcinfo, const RowPlan *plan, Channels *channels)
{
	const char **names = NEW_ARRAY(channels->count, const char *);

	for (int32_t c = 0; c < channels->count; c++)
		names[c] = read_name(fcinfo, plan, c);
	channels_set_names(channels, names, channels->count);
}

static _Noreturn void
refuse_argument(const RowPlan *plan, int argument, const char *expected, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
	        errmsg("argument %d must be %s, not of type %s", argument, expected,
	               format_type_be(plan->types[argument])),
	        errhint("%s", hint));
	pg_unreachable();
}

static void
plan_wide_values(FunctionCallInfo fcinfo, RowPlan *plan, int first)
{
	const int count = PG_NARGS() - first;
	const bool named = is_text_type(plan->types[first]);

	plan->first_value = first + named;
	plan->value_spacing = 1 + named;
	if (count == 1 && is_value_type((plan->element = element_type_of(plan->types[first])).type))
		return;
	for (int argument = first; argument < PG_NARGS(); argument++)
	{
		const bool is_name = named && (argument - first) % 2 == 0;

		/* A bare NULL holds the place of a sensor that this table lacks. */
		if (!is_name && plan->types[argument] == UNKNOWNOID && PG_ARGISNULL(argument))
			continue;
		if (is_name ? !is_text_type(plan->types[argument]) : !is_value_type(plan->types[argument]))
			refuse_argument(plan, argument, is_name ? "a name" : "a number or a boolean",
			                FORMS_HINT);
		plan->names_vary |= is_name && !is_constant(fcinfo, plan, argument);
	}
	if (count % plan->value_spacing != 0)
		ereport(
		    ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
		    errmsg("argument %d is text, and so a name, but no value follows it", PG_NARGS() - 1),
		    errhint(FORMS_HINT " Cast numbers that are stored as text to float8."));
	plan->assembly.channels = channels_of_shape(&(int32_t){count / plan->value_spacing}, 1);
	if (named && !plan->names_vary)
		read_names(fcinfo, plan, &plan->assembly.channels);
}

static void
plan_narrow_values(RowPlan *plan, int sensor)
{
	plan->first_value = sensor + 1;
	if (!is_value_type(plan->types[plan->first_value]))
		refuse_argument(plan, plan->first_value, "a number or a boolean",
		                "The arguments are the time, the sensor and then the value.");
}

static pg_noinline RowPlan *
make_plan(FunctionCallInfo fcinfo, Signature signature)
{
	MemoryContext before = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	RowPlan *plan = palloc0(offsetof(RowPlan, types) + PG_NARGS() * sizeof(Oid));

	for (int argument = 1; argument < PG_NARGS(); argument++)
		plan->types[argument] = argument_type(fcinfo, argument);
	plan->time_type = plan->types[signature.time];
	plan->assembly.kind = axis_kind_of_type(plan->time_type);
	if (signature.step > 0)
	{
		plan->assembly.binned = true;
		plan->assembly.step = read_step(fcinfo, plan, signature.step);
		plan->step_varies = !is_constant(fcinfo, plan, signature.step);
	}
	if (signature.is_pivot)
		plan_narrow_values(plan, signature.time + 1);
	else
		plan_wide_values(fcinfo, plan, signature.time + 1);
	MemoryContextSwitchTo(before);
	fcinfo->flinfo->fn_extra = plan;
	return plan;
}

static Channels
array_channels(const ArrayType *array)
{
	if (ARR_NDIM(array) == 0)
		raise_error(ERROR_DATA, "A row without values can be left out, or be NULL.",
		            "the array of values is empty");
	return channels_of_shape(ARR_DIMS(array), ARR_NDIM(array));
}

/* The state for a group whose first row this is.  array is NULL unless the values are in one. */
static pg_noinline SeriesState *
start_group(FunctionCallInfo fcinfo, Signature signature, const RowPlan *plan,
            const ArrayType *array)
{
	Assembly assembly = plan->assembly;

	if (plan->step_varies)
		assembly.step = read_step(fcinfo, plan, signature.step);
	if (array != NULL)
		assembly.channels = array_channels(array);
	if (plan->names_vary)
		read_names(fcinfo, plan, &assembly.channels);

	SeriesState *state = series_state_create(state_context(fcinfo), &assembly);

	if (plan->names_vary)
		series_state_copy_names(state, assembly.channels.names);
	return state;
}

static pg_noinline void
check_row(FunctionCallInfo fcinfo, Signature signature, const RowPlan *plan,
          const SeriesState *state)
{
	if (plan->step_varies)
		series_state_check_step(state, read_step(fcinfo, plan, signature.step));
	for (int32_t c = 0; plan->names_vary && c < state->assembly.channels.count; c++)
	{
		const char *name = read_name(fcinfo, plan, c);

		series_state_check_name(state, c, name, strlen(name));
	}
}

static int32_t
read_sensor(FunctionCallInfo fcinfo, RowPlan *plan, SeriesState *state)
{
	const int argument = plan->first_value - 1;

	if (plan->types[argument] == TEXTOID || plan->types[argument] == VARCHAROID)
	{
		const text *name = PG_GETARG_TEXT_PP(argument);

		return series_state_sensor(state, VARDATA_ANY(name), VARSIZE_ANY_EXHDR(name));
	}

	const char *name = label_argument(fcinfo, argument, &plan->sensor);

	return series_state_sensor(state, name, strlen(name));
}

static inline double
read_value(FunctionCallInfo fcinfo, const RowPlan *plan, int argument)
{
	return value_from_datum(PG_GETARG_DATUM(argument), PG_ARGISNULL(argument),
	                        plan->types[argument]);
}

/* A row without a time, a sensor or its array is skipped, as aggregates skip NULL. */
static pg_attribute_always_inline Datum
add_row(FunctionCallInfo fcinfo, Signature signature)
{
	RowPlan *plan = fcinfo->flinfo->fn_extra;
	SeriesState *state = series_state_argument(fcinfo, 0);

	if (unlikely(plan == NULL))
		plan = make_plan(fcinfo, signature);

	const bool in_array = OidIsValid(plan->element.type);

	if (unlikely(PG_ARGISNULL(signature.time) ||
	             ((signature.is_pivot || in_array) && PG_ARGISNULL(signature.time + 1))))
	{
		fcinfo->isnull = state == NULL;
		PG_RETURN_POINTER(state);
	}

	ArrayType *array = in_array ? PG_GETARG_ARRAYTYPE_P(plan->first_value) : NULL;

	if (unlikely(state == NULL))
		state = start_group(fcinfo, signature, plan, array);
	else if (plan->step_varies || plan->names_vary)
		check_row(fcinfo, signature, plan, state);

	Cell *row = series_state_add_row(fcinfo, state);

	row->place = place_from_datum(PG_GETARG_DATUM(signature.time), plan->time_type);
	if (signature.step > 0 && plan->time_type == FLOAT4OID)
		row->place.at = real_as_decimal(PG_GETARG_DATUM(signature.time)) + 0.0;
	if (signature.is_pivot)
	{
		row[NARROW_CHANNEL].value = read_sensor(fcinfo, plan, state);
		row[NARROW_VALUE].value = read_value(fcinfo, plan, plan->first_value);
	}
	else if (in_array)
	{
		const Channels channels = array_channels(array);

		series_state_check_shape(state, &channels);
		values_from_array(array, &plan->element, &row[1].value);
	}
	else
		for (int argument = plan->first_value; argument < PG_NARGS();
		     argument += plan->value_spacing)
			(++row)->value = read_value(fcinfo, plan, argument);
	PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(mts_agg_add);
Datum
mts_agg_add(PG_FUNCTION_ARGS)
{
	return add_row(fcinfo, (Signature){.time = 1});
}

PG_FUNCTION_INFO_V1(mts_agg_binned_add);
Datum
mts_agg_binned_add(PG_FUNCTION_ARGS)
{
	return add_row(fcinfo, (Signature){.step = 1, .time = 2});
}

PG_FUNCTION_INFO_V1(mts_pivot_add);
Datum
mts_pivot_add(PG_FUNCTION_ARGS)
{
	return add_row(fcinfo,
	               (Signature){.time = 1, .step = PG_NARGS() > 4 ? 4 : 0, .is_pivot = true});
}
