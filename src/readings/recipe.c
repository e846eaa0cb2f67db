/*
 * recipe.c
 *	  Checks, writes and reads a recipe; docs/formats.md lists its fields.
 */
#include "readings/recipe.h"

#include "base/memory.h"
#include "base/text.h"
#include "dataset/schema.h"
#include "series/rhythm.h"
#include "series/usual_step.h"

/* A little more than the silence that makes a gap, so that one is seen from both of its sides. */
#define CONTEXT_SPACINGS 12

/* Sums of a few such lengths and a place stay within the range of their type. */
#define MAX_TIME_LENGTH 0x1p52
#define MAX_NUMBER_LENGTH 1e200
#define MIN_NUMBER_LENGTH 1e-200

int32_t
recipe_count_kind(const TableRecipe *recipe, ChannelKind kind)
{
	int32_t count = 0;

	for (int32_t c = 0; c < recipe->channels.count; c++)
		count += recipe_kind(recipe, c) == kind;
	return count;
}

bool
recipe_is_slow(const TableRecipe *recipe, int32_t channel)
{
	return recipe_kind(recipe, channel) != KIND_HELD &&
	       recipe_spacing(recipe, channel) > LONGEST_STEP * recipe->step;
}

double
recipe_reach(const TableRecipe *recipe, int32_t channel)
{
	return CONTEXT_SPACINGS * recipe_spacing(recipe, channel);
}

double
recipe_context(const TableRecipe *recipe)
{
	double context = fmax(fmin(recipe->length, RHYTHM_CONTEXT * recipe->step), 2 * recipe->step);

	for (int32_t c = 0; c < recipe->channels.count; c++)
		if (recipe_kind(recipe, c) != KIND_HELD)
			context = fmax(context, recipe_reach(recipe, c));
	return context;
}

static bool
is_length(AxisKind kind, double length)
{
	return axis_is_time(kind) ? length >= 1 && length <= MAX_TIME_LENGTH && length == rint(length)
	                          : length >= MIN_NUMBER_LENGTH && length <= MAX_NUMBER_LENGTH;
}

const char *
recipe_fault(const TableRecipe *recipe)
{
	const AxisKind kind = recipe->axis_kind;
	bool in_range = is_length(kind, recipe->step) && is_length(kind, recipe->length) &&
	                is_length(kind, recipe->stride);
	double n_values = 0;

	for (int32_t c = 0; c < recipe->channels.count; c++)
	{
		in_range &= is_length(kind, recipe_spacing(recipe, c));
		n_values += recipe->length / fmin(recipe_spacing(recipe, c), recipe->step);
	}
	if (!in_range)
		return "the length, the stride or the step is out of range";
	if (2 * fmin(recipe->length, recipe->stride) < recipe->step)
		return format_text("the %s of %s is shorter than the step of %s",
		                   recipe->length <= recipe->stride ? "length" : "stride",
		                   step_text(kind, fmin(recipe->length, recipe->stride)),
		                   step_text(kind, recipe->step));
	if (n_values > MAX_WINDOW_VALUES)
		return format_text("a window of %s would have %.0f values, above the limit of %d",
		                   step_text(kind, recipe->length), n_values, MAX_WINDOW_VALUES);
	if (recipe_context(recipe) / recipe->step > CONTEXT_SPACINGS * MAX_WINDOW_VALUES)
		return format_text("a channel is read less than once in %d steps", MAX_WINDOW_VALUES);
	return NULL;
}

void
recipe_write(Writer *out, const TableRecipe *recipe)
{
	write_text(out, recipe->order_by);
	write_int(out, recipe->n_keys);
	for (int32_t k = 0; k < recipe->n_keys; k++)
		write_text(out, recipe->keys[k]);
	write_int(out, recipe->sensor != NULL);
	if (recipe->sensor != NULL)
	{
		write_text(out, recipe->sensor);
		write_text(out, recipe->value);
	}
	write_int(out, recipe->channels.count);
	for (int32_t c = 0; c < recipe->channels.count; c++)
	{
		write_text(out, recipe->channels.names[c]);
		write_int(out, recipe_kind(recipe, c));
		write_double(out, recipe_spacing(recipe, c));
	}
	write_int(out, recipe->axis_kind);
	write_double(out, recipe->step);
	write_double(out, recipe->length);
	write_double(out, recipe->stride);
}

static void
read_channels(Reader *in, TableRecipe *recipe)
{
	const int32_t count = read_count(in, 1, MAX_CHANNELS, 2 * sizeof(int32_t) + sizeof(double));
	const char **names = NEW_ARRAY(count, const char *);
	ChannelKind *kinds = NEW_ARRAY(count, ChannelKind);
	double *spacings = NEW_ARRAY(count, double);

	for (int32_t c = 0; c < count; c++)
	{
		names[c] = read_text(in);
		kinds[c] = (ChannelKind) read_int(in, 0, N_CHANNEL_KINDS - 1);
		spacings[c] = read_double(in);
	}
	if (first_repeated_word(names, count) != NULL)
		reader_fail(in, "its recipe names a channel twice");
	recipe->channels = channels_of_names(names, count);
	recipe->kinds = kinds;
	recipe->spacings = spacings;
}

const TableRecipe *
recipe_read(Reader *in)
{
	TableRecipe *recipe = NEW(TableRecipe);

	recipe->order_by = read_text(in);
	recipe->n_keys = read_count(in, 0, MAX_KEY_COLUMNS, sizeof(int32_t));

	const char **keys = NEW_ARRAY(recipe->n_keys, const char *);

	for (int32_t k = 0; k < recipe->n_keys; k++)
		keys[k] = read_text(in);
	recipe->keys = keys;
	if (read_int(in, 0, 1))
	{
		recipe->sensor = read_text(in);
		recipe->value = read_text(in);
	}
	read_channels(in, recipe);
	recipe->axis_kind = (AxisKind) read_int(in, AXIS_TIMESTAMPTZ, AXIS_NUMBER);
	recipe->step = read_double(in);
	recipe->length = read_double(in);
	recipe->stride = read_double(in);
	if (recipe_fault(recipe) != NULL)
		reader_fail(in, format_text("in its recipe, %s", recipe_fault(recipe)));
	return recipe;
}
