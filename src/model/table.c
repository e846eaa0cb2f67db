/*
 * table.c
 *	  The one place that names every method.
 */
#include "model/table.h"

#include "stem/stem.h"

const Method *const method_table[] = {
    &stem_method,
    NULL,
};
