/*
 * joiner.h
 *	  Joins windows that touch into long stretches, for a method that judges a step by those around
 *	  it.
 */
#ifndef MTS_JOINER_H
#define MTS_JOINER_H

#include "readings/cutter.h"

typedef struct Joiner Joiner;

/* Raises an error if the recipe's windows leave out the steps between them. */
extern void joiner_check_recipe(const TableRecipe *recipe);

/*
 * The visitor gets every window once, in the order in which they were added.  A batch's stretch
 * goes on for reach steps beyond its windows, as far as other sound windows do.  The joiner lives
 * in the current scope, whichever is current when it is used.
 */
extern Joiner *joiner_start(const TableRecipe *recipe, int32_t reach, WindowVisitor visit,
                            void *arg);

/* A WindowVisitor, whose argument is the joiner. */
extern void joiner_add(void *arg, const WindowBatch *batch);

/* Shows the visitor the windows that are still held. */
extern void joiner_finish(Joiner *joiner);

#endif
