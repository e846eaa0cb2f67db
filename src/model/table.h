/*
 * table.h
 *	  The methods and the tasks.
 */
#ifndef MTS_TABLE_H
#define MTS_TABLE_H

#include "tasks/task.h"

/* The methods that give features to a head.  Ends with NULL. */
extern const Method *const method_table[];

/* Those, and the methods that serve a task of their own. */
extern const Method *const all_methods[];

/* The task of that name, or NULL. */
extern const Task *task_named(const char *name);

#endif
