/*
 * plan.c
 *	  From options to a plan, and back.
 */
#include "methods/stlfda/plan.h"

#include "base/numbers.h"
#include "base/text.h"
#include "methods/stlfda/projection.h"

#define FIRST_DIMS 8
#define FIRST_REGULARIZATION 0.3
#define MAX_AUTO_FEATURES 512
#define MAX_SEPARATE_SENSORS 64

static TensorFormat
checked_format(const TrainingSet *set, bool flattened)
{
	const Channels *channels = &set->schema->channels;
	const int32_t length = training_set_median_length(set);

	if (length > MAX_TENSOR_VALUES / channels->count)
		raise_error(ERROR_LIMIT, "Shorten the series with mts_resample or mts_windows.",
		            "a tensor of %d channels by %d steps is above the limit of %d values",
		            channels->count, length, MAX_TENSOR_VALUES);
	return tensor_format(channels, length, flattened);
}

static const char *
sizes_text(const int32_t *sizes, int32_t count)
{
	const char *text = NULL;

	for (int32_t i = 0; i < count; i++)
		text = join_text(text, "x", format_text("%d", sizes[i]));
	return text;
}

/* An option that has a number for each mode, or one for all. */
static void
read_per_mode(const Settings *options, const char *name, const TensorFormat *format,
              int32_t *numbers)
{
	const SettingValue *value = option_value(options, name);

	if (value->count != 1 && value->count != format->order)
		raise_error(ERROR_PARAMETER,
		            "Give one number for all modes, or one for each, with time last.",
		            "option \"%s\" has %d numbers, but tensors of shape %s have %d %s", name,
		            value->count, sizes_text(format->sizes, format->order), format->order,
		            format->order == 1 ? "mode" : "modes");
	for (int32_t mode = 0; mode < format->order; mode++)
		numbers[mode] = (int32_t) value->list[value->count == 1 ? 0 : mode];
}

static void
read_dims(const Settings *options, ProjectionPlan *plan)
{
	const TensorFormat *format = &plan->format;

	read_per_mode(options, "dims", format, plan->dims);
	for (int32_t mode = 0; mode < format->order; mode++)
		if (format->sizes[mode] == 1 && option_value(options, "dims")->count < format->order)
			plan->dims[mode] = 1;
	for (int32_t mode = 0; mode < format->order; mode++)
		if (plan->dims[mode] > format->sizes[mode])
			raise_error(
			    ERROR_PARAMETER,
			    "Keep at most the size of each mode, with time last, or set \"max_dims\" instead.",
			    "option \"dims\" asks for shape %s, but the tensors have shape %s",
			    sizes_text(plan->dims, format->order), sizes_text(format->sizes, format->order));
}

static void
check_dims_limits(const ProjectionPlan *plan)
{
	const int32_t order = plan->format.order;

	for (int32_t mode = 0; mode < order; mode++)
		if (plan->dims[mode] > MAX_DIMS || size_product(plan->dims, 0, order) > MAX_FEATURES)
			raise_error(ERROR_LIMIT, "Lower the option \"dims\".",
			            "a projection of shape %s is above the limit of %d in a mode or %d in all",
			            sizes_text(plan->dims, order), MAX_DIMS, MAX_FEATURES);
}

void
plan_limit_dims(ProjectionPlan *plan, int32_t first, int32_t end, int32_t dims)
{
	for (int32_t mode = first; mode < end; mode++)
		plan->dims[mode] = LESSER(dims, plan->format.sizes[mode]);
	while (size_product(plan->dims, 0, plan->format.order) > MAX_AUTO_FEATURES)
	{
		int32_t largest = first;

		for (int32_t mode = first; mode < end; mode++)
			if (plan->dims[mode] >= plan->dims[largest])
				largest = mode;
		plan->dims[largest]--;
	}
}

static void
choose_dims(const Settings *options, ProjectionPlan *plan)
{
	const int32_t order = plan->format.order;

	if (!option_is_auto(options, "dims"))
		read_dims(options, plan);
	else if (!option_is_auto(options, "max_dims"))
		for (int32_t mode = 0; mode < order; mode++)
			plan->dims[mode] = LESSER(option_int(options, "max_dims"), plan->format.sizes[mode]);
	else
	{
		plan_limit_dims(plan, 0, order, FIRST_DIMS);

		/* Neighbouring steps are alike, so the finer half of a short time mode is mostly noise. */
		plan->dims[order - 1] =
		    LESSER(plan->dims[order - 1], plan->format.sizes[order - 1] / 2 + 1);
	}
	check_dims_limits(plan);
}

bool
channels_have_own_units(const Schema *schema)
{
	return schema->channels.rank == 1 && schema->channels.count <= MAX_SEPARATE_SENSORS;
}

static bool
starts_balanced(const Schema *schema, const Settings *options)
{
	if (!option_is_auto(options, "balance"))
		return option_bool(options, "balance");
	return schema->scaling == SCALE_SHARED && schema->channels.count > 1 &&
	       channels_have_own_units(schema);
}

ProjectionPlan
plan_from_options(const TrainingSet *set, const Settings *options)
{
	ProjectionPlan plan = {
	    .format = checked_format(set, option_bool(options, "flatten")),
	    .regularization = option_real_or(options, "regularization", FIRST_REGULARIZATION),
	    .sweeps = option_int(options, "sweeps"),
	    .local_scaling = option_equals(options, "affinity", "local"),
	    .weighted = option_bool(options, "weighted"),
	    .normalized = !option_is_auto(options, "normalize") && option_bool(options, "normalize"),
	    .shifts = {(int32_t) option_real_or(options, "shifts", 0),
	               option_real_or(options, "shift_range", 1)},
	};

	choose_dims(options, &plan);
	if (!option_is_auto(options, "sparsity"))
		read_per_mode(options, "sparsity", &plan.format, plan.sparsity);
	if (starts_balanced(set->schema, options))
		plan.format.gains = balancing_gains(set);
	return plan;
}

void
write_chosen_options(Writer *chosen, const ProjectionPlan *plan, const Settings *options)
{
	const int32_t order = plan->format.order;
	double dims[MAX_TENSOR_ORDER];
	double sparsity[MAX_TENSOR_ORDER];
	const Setting values[] = {
	    {"dims", LIST_VALUE(dims, order)},
	    {"sparsity", LIST_VALUE(sparsity, order)},
	    {"regularization", NUMBER_VALUE(plan->regularization)},
	    {"shifts", NUMBER_VALUE(plan->shifts.count)},
	    {"shift_range", NUMBER_VALUE(plan->shifts.range)},
	    {"balance", BOOLEAN_VALUE(plan->format.gains != NULL)},
	    {"normalize", BOOLEAN_VALUE(plan->normalized)},
	};

	for (int32_t mode = 0; mode < order; mode++)
	{
		dims[mode] = plan->dims[mode];
		sparsity[mode] = plan->sparsity[mode];
	}
	for (int32_t i = 0; i < COUNT_OF(values); i++)
		if (option_is_auto(options, values[i].name))
			write_setting(chosen, values[i].name, values[i].value);
}
