/*
 * plan.c
 *	  Chooses the columns from the catalog, and then the channels, the step and the stride from
 *	  the rows.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "catalog/pg_constraint.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "base/memory.h"
#include "dataset/schema.h"
#include "pg/common/scalars.h"
#include "pg/readings/plan.h"
#include "pg/type/kinds_argument.h"
#include "readings/survey.h"

/* Without a stride, training windows overlap until there are about so many. */
#define ENOUGH_WINDOWS 4000

/*
 * A target changes with every reading, so each further window teaches something.  A label lasts, so
 * windows that overlap by more than this would only repeat each other.
 */
#define MAX_STRIDES_PER_LABELLED_WINDOW 4

/* Held channels are logged only on change.  If all are, a window gets at least so many steps. */
#define LEAST_HELD_STEPS 16

static bool
is_named_like_key(const char *name)
{
	const size_t length = strlen(name);

	return pg_strcasecmp(name, "id") == 0 ||
	       (length > strlen("_id") && pg_strcasecmp(name + length - strlen("_id"), "_id") == 0);
}

/* The numeric and boolean columns that have no other part to play. */
static List *
default_channels(const SourceRelation *relation, const ScanColumns *columns, ReadingPlan *plan)
{
	Oid constraint;
	const Bitmapset *primary_key =
	    OidIsValid(relation->id) ? get_primary_key_attnos(relation->id, true, &constraint) : NULL;
	List *channels = NIL;

	for (int i = 0; i < relation->columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(relation->columns, i);

		if (column->attisdropped || !is_value_type(getBaseType(column->atttypid)) ||
		    column == columns->time || column == columns->label || column == columns->target ||
		    list_member_ptr(columns->keys, column))
			continue;
		if (is_named_like_key(NameStr(column->attname)) ||
		    bms_is_member(column->attnum - FirstLowInvalidHeapAttributeNumber, primary_key))
			plan->ignored[plan->n_ignored++] = NameStr(column->attname);
		else
			channels = lappend(channels, column);
	}
	return channels;
}

/* Sensors are values and not identifiers, so their case is kept. */
static const Channels *
listed_sensors(const char *typed)
{
	Channels *sensors = NEW(Channels);
	Dictionary names = {0};
	List *listed;
	ListCell *cell;

	if (!SplitGUCList(pstrdup(typed), ',', &listed) || listed == NIL)
		raise_error(ERROR_PARAMETER, "Separate them by commas, as in 'flow, pressure'.",
		            "channels is not a list of sensors: \"%s\"", typed);
	foreach (cell, listed)
		dictionary_add(&names, lfirst(cell));
	*sensors = channels_of_names(names.words, names.count);
	return sensors;
}

static void
choose_values(const SourceRelation *relation, const ReadingArguments *given, ScanColumns *columns,
              ReadingPlan *plan)
{
	if ((given->sensor == NULL) != (given->value == NULL))
		raise_error(ERROR_PARAMETER, "Name both for a narrow table, and neither for a wide one.",
		            "sensor and value go together");
	if (given->sensor != NULL)
	{
		columns->sensor = relation_column(relation, given->sensor, "sensor");
		columns->values = list_make1(relation_column(relation, given->value, "value"));
		columns->sensors = given->channels != NULL ? listed_sensors(given->channels) : NULL;
	}
	else if (given->channels != NULL)
		columns->values =
		    list_concat_unique_ptr(NIL, relation_columns(relation, given->channels, "channels"));
	else
		columns->values = default_channels(relation, columns, plan);
}

static _Noreturn void
refuse_no_channels(const SourceRelation *relation)
{
	raise_error(ERROR_DATA, "Name them with channels =>, and cast any text to numbers in a query.",
	            "%s has no numeric column that could be a channel", relation->short_name);
}

/* Such a model would score perfectly and be of no use. */
static void
check_answer_is_no_channel(const ScanColumns *columns)
{
	Form_pg_attribute answer = columns->label != NULL ? columns->label : columns->target;

	if (list_member_ptr(columns->values, answer))
		raise_error(ERROR_PARAMETER,
		            "The answer is read at a window's last reading. To predict a later value, "
		            "make a column of it with lead() in a query.",
		            "the column \"%s\" is both the %s and a channel", NameStr(answer->attname),
		            answer == columns->label ? "label" : "target");
}

static ScanColumns
choose_columns(const SourceRelation *relation, const ReadingArguments *given, ReadingPlan *plan)
{
	if (given->order_by == NULL)
		raise_error(ERROR_PARAMETER, "Name the column of times, as in order_by => 'ts'.",
		            "windows of a length need order_by");

	ScanColumns columns = {relation_column(relation, given->order_by, "order_by")};

	if (given->group_by != NULL)
		columns.keys = relation_columns(relation, given->group_by, "group_by");
	if (list_length(columns.keys) > MAX_KEY_COLUMNS)
		raise_error(ERROR_LIMIT, "Combine some in a query.",
		            "group_by takes at most %d columns, not %d", MAX_KEY_COLUMNS,
		            list_length(columns.keys));
	if (given->label != NULL)
		columns.label = relation_column(relation, given->label, "label");
	if (given->target != NULL)
		columns.target = relation_column(relation, given->target, "target");
	choose_values(relation, given, &columns, plan);
	if (columns.values == NIL)
		refuse_no_channels(relation);
	check_answer_is_no_channel(&columns);
	return columns;
}

/* Takes the keys and row counters out of the layout and kinds.  Returns whether there were any. */
static bool
drop_keys_and_counters(ReadingPlan *plan, const ChannelSurvey *survey, ChannelKind *kinds)
{
	RowLayout *layout = &plan->scan->table.layout;
	const int32 count = layout->channels.count;
	const char **names = NEW_ARRAY(count, const char *);
	RowCell *cells = NEW_ARRAY(count, RowCell);
	int32 kept = 0;

	for (int32 c = 0; c < count; c++)
		if (kinds[c] == KIND_LINEAR && (survey[c].counts_rows || survey[c].names_key))
			plan->ignored[plan->n_ignored++] = layout->channels.names[c];
		else
		{
			names[kept] = layout->channels.names[c];
			cells[kept] = layout->cells[c];
			kinds[kept++] = kinds[c];
		}
	if (kept == 0)
		refuse_no_channels(plan->scan->relation);
	layout->channels = channels_of_names(names, kept);
	layout->cells = cells;
	return kept < count;
}

/* Times are whole microseconds. */
static double
whole_length(AxisKind kind, double length)
{
	return axis_is_time(kind) ? Max(rint(length), 1) : length;
}

static WindowExtent
window_extent(const Extent *extent, AxisKind kind, const char *what)
{
	if (extent->is_interval && kind == AXIS_NUMBER)
		raise_error(ERROR_PARAMETER, "Give a number of steps, or order by a timestamp.",
		            "%s is an interval, but the column of order_by has numbers", what);
	return extent_of_window(*extent, &(Series){.axis.kind = kind}, what);
}

static double
elapsed_length(WindowExtent extent, double step)
{
	return extent.elapsed ? extent.amount : extent.amount * step;
}

/* The step of the fastest channel.  Held ones count only if all are. */
static double
step_of_survey(const ReadingPlan *plan, const ChannelSurvey *survey, WindowExtent length)
{
	const TableRecipe *recipe = &plan->recipe;
	const bool all_held = recipe_count_kind(recipe, KIND_HELD) == recipe->channels.count;
	double step = all_held && length.elapsed ? length.amount / LEAST_HELD_STEPS : INFINITY;

	for (int32 c = 0; c < recipe->channels.count; c++)
		if (survey[c].step > 0 && (all_held || recipe_kind(recipe, c) != KIND_HELD))
			step = Min(step, survey[c].step);
	if (isinf(step))
		raise_error(ERROR_DATA, "Check that group_by names a device, and order_by its times.",
		            "the keys of %s have too few readings to find their step",
		            plan->scan->relation->short_name);
	return whole_length(recipe->axis_kind, step);
}

/* The length, or else the longest whole part of it that gives enough windows. */
static double
default_stride(const TableRecipe *recipe, const SortedTable *table, bool has_labels)
{
	const int64 n_steps = recipe_window_steps(recipe);
	const int64 most_parts = has_labels ? Min(n_steps, MAX_STRIDES_PER_LABELLED_WINDOW) : n_steps;
	double rate = 0; /* rows for each unit of the axis */
	int64 parts = 1;

	for (int32 c = 0; c < recipe->channels.count; c++)
		rate = recipe->sensor != NULL ? rate + 1 / recipe_spacing(recipe, c)
		                              : Max(rate, 1 / recipe_spacing(recipe, c));

	const double n_windows = (double) table->n_rows / rate / recipe->length;

	while (parts < most_parts && n_windows * (double) parts < ENOUGH_WINDOWS)
		parts++;

	/* A stride that divides the length keeps windows on round times, if one is near. */
	for (int64 divisor = parts; divisor <= Min(2 * parts, n_steps); divisor++)
		if (n_steps % divisor == 0)
			return whole_length(recipe->axis_kind, recipe->length / (double) divisor);
	return recipe->step * floor((double) n_steps / (double) parts);
}

static void
require_sound(const TableRecipe *recipe)
{
	if (recipe_fault(recipe) != NULL)
		raise_error(ERROR_PARAMETER, "Change length, stride or step. A bare number counts steps.",
		            "%s", recipe_fault(recipe));
}

/* A window that fits between two readings has nothing to learn from, and is costly to resample. */
static void
require_readings_in_window(const TableRecipe *recipe)
{
	double spacing = INFINITY;

	for (int32 c = 0; c < recipe->channels.count; c++)
		spacing = Min(spacing, recipe_is_slow(recipe, c) ? recipe_spacing(recipe, c) : 0);
	if (2 * recipe->length < spacing)
		raise_error(ERROR_PARAMETER, "Change length or step. A bare number counts steps.",
		            "a window of %s is shorter than the %s between readings",
		            step_text(recipe->axis_kind, recipe->length),
		            step_text(recipe->axis_kind, spacing));
}

static void
name_columns(TableRecipe *recipe, const ScanColumns *columns)
{
	recipe->n_keys = list_length(columns->keys);
	recipe->keys = column_names(columns->keys);
	recipe->order_by = NameStr(columns->time->attname);
	if (columns->sensor != NULL)
	{
		recipe->sensor = NameStr(columns->sensor->attname);
		recipe->value = column_names(columns->values)[0];
	}
}

/* Sorts the rows here, or counts them where they are.  There must be some of each listed sensor. */
static void
read_rows(ReadingPlan *plan, const SourceRelation *relation, const ScanColumns *columns)
{
	plan->distributed = distributed_table_open(relation, columns);
	plan->scan = plan->distributed != NULL ? plan->distributed->scan
	                                       : scan_readings(relation, columns, -INFINITY, INFINITY);
	for (int32 s = 0; columns->sensors != NULL && s < columns->sensors->count; s++)
		if (!plan->scan->sensor_has_rows[s])
			raise_error(ERROR_DATA, "Check its spelling and its case in channels.",
			            "%s has no row of the sensor \"%s\"", relation->short_name,
			            columns->sensors->names[s]);
	if (plan->scan->table.n_rows == 0)
		raise_error(ERROR_DATA, "Check its filters and its row security.",
		            "%s has no reading with a time", relation->short_name);
}

static const ChannelSurvey *
survey_rows(const ReadingPlan *plan, RepeatCounts *repeats)
{
	return plan->distributed != NULL ? distributed_table_survey(plan->distributed, repeats)
	                                 : survey_table(&plan->scan->table, repeats);
}

/* Settles the recipe's channels and their kinds. */
static const ChannelSurvey *
survey_channels(ReadingPlan *plan, const ReadingArguments *given)
{
	const SortedTable *table = &plan->scan->table;
	const Channels *channels = &table->layout.channels;
	ChannelKind *kinds = given->kinds != NULL ? kinds_from_jsonb(given->kinds, channels)
	                                          : NEW_ZEROS(channels->count, ChannelKind);
	RepeatCounts repeats = {0};
	const ChannelSurvey *survey = survey_rows(plan, &repeats);

	/* Rows that differed only in a row counter do not differ any more. */
	if (given->sensor == NULL && given->channels == NULL &&
	    drop_keys_and_counters(plan, survey, kinds))
	{
		repeats = (RepeatCounts){0};
		survey = survey_rows(plan, &repeats);
	}
	scan_check_repeats(plan->scan, &repeats);
	plan->recipe.channels = *channels;
	plan->recipe.kinds = kinds;
	return survey;
}

ReadingPlan
plan_readings(const SourceRelation *relation, const ReadingArguments *given)
{
	ReadingPlan plan = {.ignored = NEW_ARRAY(relation->columns->natts, const char *)};
	TableRecipe *recipe = &plan.recipe;
	const ScanColumns columns = choose_columns(relation, given, &plan);
	const AxisKind kind = recipe->axis_kind = scan_axis_kind(columns.time);
	const WindowExtent length = window_extent(given->length, kind, "length");
	const WindowExtent stride =
	    given->stride != NULL ? window_extent(given->stride, kind, "stride") : length;
	const Place step =
	    given->step != NULL ? extent_spacing(*given->step, kind, "step") : (Place){0};

	name_columns(recipe, &columns);
	read_rows(&plan, relation, &columns);

	const ChannelSurvey *survey = survey_channels(&plan, given);
	double *spacings = NEW_ARRAY(recipe->channels.count, double);

	recipe->step = given->step == NULL   ? step_of_survey(&plan, survey, length)
	               : kind == AXIS_NUMBER ? step.at
	                                     : (double) step.time;
	for (int32 c = 0; c < recipe->channels.count; c++)
		spacings[c] = survey[c].spacing > 0 ? whole_length(kind, survey[c].spacing) : recipe->step;
	recipe->spacings = spacings;
	recipe->length = elapsed_length(length, recipe->step);
	recipe->stride = elapsed_length(stride, recipe->step);
	require_sound(recipe);
	if (given->step != NULL)
		require_readings_in_window(recipe);
	plan.kept = *recipe;
	if (given->stride == NULL)
		recipe->stride = default_stride(recipe, &plan.scan->table, columns.label != NULL);
	return plan;
}
