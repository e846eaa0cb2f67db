/*
 * table.h
 *	  The methods.
 */
#ifndef MTS_TABLE_H
#define MTS_TABLE_H

#include "learn/method.h"

/* Ends with NULL. */
extern const Method *const method_table[];

#endif
