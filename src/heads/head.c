/*
 * head.c
 *	  The table of heads.
 */
#include "heads/head.h"

#include <string.h>

#include "base/numbers.h"

const HeadType *
head_named(const char *name)
{
	static const HeadType *const heads[] = {&ridge_head, &svm_head, &knn_head, &trees_head,
	                                        &blend_head};

	for (int32_t i = 0; i < COUNT_OF(heads); i++)
		if (strcmp(heads[i]->name, name) == 0)
			return heads[i];
	return NULL;
}
