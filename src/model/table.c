/*
 * table.c
 *	  The one place that names every method.
 */
#include "model/table.h"

#include "methods/auto/auto.h"
#include "methods/grucm/grucm.h"
#include "methods/rocket/rocket.h"
#include "methods/sjs/sjs.h"
#include "methods/stem/stem.h"
#include "methods/stlfda/stlfda.h"

const Method *const method_table[] = {
    &auto_method, &stem_method, &sjs_method, &stlfda_method, &grucm_method, &rocket_method, NULL,
};
