/*
 * recipe.h
 *	  How a table of readings becomes windows.  A model keeps its recipe, so that scoring cannot
 *	  differ from training.
 */
#ifndef MTS_TABLE_RECIPE_H
#define MTS_TABLE_RECIPE_H

#include "base/bytes.h"
#include "series/kinds.h"
#include "series/series.h"

/* The most columns that a key may have. */
#define MAX_KEY_COLUMNS 32

/* The most values in a window, on its grid and as they were read. */
#define MAX_WINDOW_VALUES 1000000

/* Lengths are in the unit of the axis, and for times they are whole microseconds. */
typedef struct TableRecipe
{
	/* The names of the columns. */
	const char *order_by;
	int32_t n_keys;
	const char *const *keys;
	const char *sensor; /* NULL for a wide table, like value */
	const char *value;

	Channels channels;        /* named after the columns of a wide table, or the sensors */
	const ChannelKind *kinds; /* of each channel; NULL if all are linear */
	const double *spacings;   /* the usual time between each channel's readings; NULL for step */

	AxisKind axis_kind;
	double step; /* of the grid */
	double length;
	double stride;
} TableRecipe;

/* A flat list of channels with these names, which must differ. */
static inline Channels
channels_of_names(const char *const *names, int32_t count)
{
	return (Channels){count, 1, {count}, names};
}

/* The grid steps of a window, and so the length of the series that a model is given. */
static inline int64_t
recipe_window_steps(const TableRecipe *recipe)
{
	return (int64_t) fmax(rint(recipe->length / recipe->step), 1);
}

static inline ChannelKind
recipe_kind(const TableRecipe *recipe, int32_t channel)
{
	return recipe->kinds != NULL ? recipe->kinds[channel] : KIND_LINEAR;
}

static inline double
recipe_spacing(const TableRecipe *recipe, int32_t channel)
{
	return recipe->spacings != NULL ? recipe->spacings[channel] : recipe->step;
}

extern int32_t recipe_count_kind(const TableRecipe *recipe, ChannelKind kind);

/* Whether a channel is interpolated because it is read less often than once a step. */
extern bool recipe_is_slow(const TableRecipe *recipe, int32_t channel);

/* How far the readings of a channel bear on the grid, unless it is held. */
extern double recipe_reach(const TableRecipe *recipe, int32_t channel);

/* How far the readings that bear on a window reach beyond it, held channels aside. */
extern double recipe_context(const TableRecipe *recipe);

/* Why windows cannot be cut by these lengths, or NULL if they can. */
extern const char *recipe_fault(const TableRecipe *recipe);

extern void recipe_write(Writer *out, const TableRecipe *recipe);
extern const TableRecipe *recipe_read(Reader *in);

#endif
