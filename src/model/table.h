/*
 * table.h
 *	  The methods and the tasks.
 */
#ifndef MTS_TABLE_H
#define MTS_TABLE_H

#include "tasks/task.h"

/* Ends with NULL. */
extern const Method *const method_table[];

/* The task of that name, or NULL. */
extern const Task *task_named(const char *name);

#endif
