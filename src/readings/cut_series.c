/*
 * cut_series.c
 *	  Cuts a series that is in memory into a recipe's windows, as if it were a table of one key.
 */
#include "base/dictionary.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "readings/cutter.h"
#include "readings/piece_grid.h"

/* The recipe with the channels of a series. */
static TableRecipe
recipe_for_series(const TableRecipe *recipe, const Series *series)
{
	const Channels *channels = &series->channels;
	ChannelKind *kinds = NEW_ARRAY(channels->count, ChannelKind);
	double *spacings = NEW_ARRAY(channels->count, double);
	TableRecipe adapted = *recipe;
	Dictionary names = {0};

	for (int32_t c = 0; recipe->channels.names != NULL && c < recipe->channels.count; c++)
		dictionary_append(&names, recipe->channels.names[c]);
	for (int32_t c = 0; c < channels->count; c++)
	{
		const int32_t own = channels->names != NULL && names.count > 0
		                        ? dictionary_find(&names, channels->names[c])
		                        : c;
		const bool known =
		    own >= 0 && own < recipe->channels.count && series->axis.kind != AXIS_NONE;

		check_cancel_at(c);
		kinds[c] = known ? recipe_kind(recipe, own) : KIND_LINEAR;
		spacings[c] = known ? recipe_spacing(recipe, own) : recipe->step;
	}
	adapted.channels = *channels;
	adapted.kinds = kinds;
	adapted.spacings = spacings;
	return adapted;
}

void
cut_series(const TableRecipe *recipe, const Series *series, WindowVisitor visit, void *arg)
{
	MemoryScope *scope = scope_enter();
	const TableRecipe adapted = recipe_for_series(recipe, series);
	Cutter cutter = cutter_start(&adapted, (WindowRange){0}, visit, arg);
	Series placed = *series;
	int64_t first = 0, end = series->length;

	if (placed.axis.kind == AXIS_NONE)
		placed.axis = (Axis){recipe->axis_kind, .start = place_of_position(recipe->axis_kind, 0),
		                     .step = recipe_step_place(recipe)};
	ASSERT(axis_is_time(placed.axis.kind) == axis_is_time(recipe->axis_kind));

	const double *at = piece_of_series(&placed).positions;

	while (first < end && !position_is_usable(recipe->axis_kind, at[first], recipe->step))
		first++;
	while (first < end && !position_is_usable(recipe->axis_kind, at[end - 1], recipe->step))
		end--;
	cutter_enter_key(&cutter, 0, NULL);
	cutter.steps_before = first;
	if (first < end)
		cutter_cut(&cutter, &(Piece){series_slice(&placed, first, end - first), at + first}, true);
	scope_leave(scope);
}
