/*
 * table.c
 *	  The one place that names every method.
 */
#include "model/table.h"

#include "auto/auto.h"
#include "grucm/grucm.h"
#include "rocket/rocket.h"
#include "sjs/sjs.h"
#include "stem/stem.h"
#include "stlfda/stlfda.h"

const Method *const method_table[] = {
    &auto_method, &stem_method, &sjs_method, &stlfda_method, &grucm_method, &rocket_method, NULL,
};
