/*
 * table.c
 *	  The one place that names every method.
 */
#include "model/table.h"

const Method *const method_table[] = {
    NULL,
};
