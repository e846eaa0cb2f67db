/*
 * table.c
 *	  The one place that names every method and every task.
 */
#include "model/table.h"

#include <string.h>

#include "base/numbers.h"
#include "methods/auto/auto.h"
#include "methods/clusters/clusters.h"
#include "methods/detector/detector.h"
#include "methods/grucm/grucm.h"
#include "methods/rocket/rocket.h"
#include "methods/sjs/sjs.h"
#include "methods/stem/stem.h"
#include "methods/stlfda/stlfda.h"

#define FEATURE_METHODS                                                                            \
	&auto_method, &stem_method, &sjs_method, &stlfda_method, &grucm_method, &rocket_method

const Method *const method_table[] = {FEATURE_METHODS, NULL};
const Method *const all_methods[] = {FEATURE_METHODS, &detector_method, &clusters_method, NULL};

const Task *
task_named(const char *name)
{
	static const Task *const tasks[] = {&classification_task, &regression_task, &features_task,
	                                    &detection_task, &clustering_task};

	for (int32_t i = 0; i < COUNT_OF(tasks); i++)
		if (strcmp(tasks[i]->name, name) == 0)
			return tasks[i];
	return NULL;
}
