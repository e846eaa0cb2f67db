/*
 * features.c
 *	  The task of an unsupervised transform, whose features are its only answer.
 */
#include "tasks/task.h"

const Task features_task = {
    .name = "features",
    .noun = "an unsupervised transform",
    .hint = "Use mts_transform, or fit with labels.",
    .supervision = SUPERVISION_NONE,
};
