/*
 * piece_grid.h
 *	  Puts part of a piece on a recipe's grid, whose bin b starts at the position b * step.
 */
#ifndef MTS_PIECE_GRID_H
#define MTS_PIECE_GRID_H

#include "readings/piece.h"
#include "readings/recipe.h"

/*
 * The bins from first_bin on, as mts_resample() would give them.  They are made from the piece's
 * tracks if it has them, which it must if a channel is held.
 */
extern Series piece_on_grid(const TableRecipe *recipe, const Piece *piece, int64_t first_bin,
                            int64_t n_bins);

/*
 * A copy of some of those bins, in which each slow channel keeps its newest value up to the
 * position last.  Heading for its next reading would show a window the future, which scoring does
 * not have.
 */
extern Series without_later_readings(const TableRecipe *recipe, const Series *tracks,
                                     const Series *window, double last);

/* The recipe's step as the spacing of an axis. */
static inline Place
recipe_step_place(const TableRecipe *recipe)
{
	return recipe->axis_kind == AXIS_NUMBER ? (Place){.at = recipe->step}
	                                        : (Place){.time = (int64_t) recipe->step};
}

#endif
