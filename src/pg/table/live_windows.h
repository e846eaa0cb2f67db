/*
 * live_windows.h
 *	  Cuts a source's readings again, by the recipe of another model.
 */
#ifndef MTS_LIVE_WINDOWS_H
#define MTS_LIVE_WINDOWS_H

#include "pg/table/source.h"

/* Whether a recipe, which may be NULL, would cut other labelled windows from the same rows. */
extern bool source_has_other_windows(const Source *source, const TableRecipe *recipe);

/*
 * As source_visit(), but each series is the recipe's window that ends with the example.  An example
 * is left out if that has a fault.  It reads the relation again.
 */
extern void source_visit_other_windows(const Source *source, const TableRecipe *recipe,
                                       const bool *chosen, SeriesVisitor visit, void *arg);

#endif
