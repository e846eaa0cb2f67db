/*
 * cross_fit.c
 *	  Scores the training rows by cross-validation of the features and the head together.
 *
 * A head holds rows out of its own fit only.  If the features were fitted to the answers of those
 * rows, their scores look far better than new rows will get: a projection of many values can
 * separate a few rows by any labels at all.
 */
#include "heads/cross_fit.h"

#include "base/memory.h"
#include "heads/head.h"
#include "base/numbers.h"

#define N_FOLDS 3

/* On more rows the features learn little from any one of them, and the further fits cost much. */
#define MAX_ROWS 1000

static void
score_fold(const Fit *whole, const Method *method, PartFitter fit_part, const void *arg,
           const bool *trained, double *scores)
{
	MemoryScope *scope = scope_enter();
	const TrainingSet *set = whole->set;
	const TrainingSet rows = training_set_subset(set, trained);
	const HeadType *head_type = head_named(option_value(whole->options, "head")->text);
	Writer method_bytes = writer_start();
	Writer head_bytes = writer_start();
	Fit part = fit_within(whole, &rows, whole->options, &method_bytes);

	fit_part(&part, arg);

	Reader in = reader_of(&method_bytes);
	const Extractor extractor = extractor_load(whole->table, method, set->schema, &in);

	head_type->fit(&part, &extractor, &head_bytes);
	in = reader_of(&head_bytes);

	const void *head = head_type->load(&extractor, &in);
	float *features = NEW_SCRATCH(extractor.n_features, float);

	for (int64_t i = 0; i < set->n_rows; i++)
		if (!trained[i])
		{
			MemoryScope *row_scope = scope_enter();

			extractor_transform_rows(&extractor, &set->rows[i], 1, features);
			head_type->decide(head, features, scores + i * schema_n_outputs(set->schema));
			scope_leave(row_scope);
		}
	scope_leave(scope);
}

HeldOut
cross_fit(const Fit *whole, const Method *method, PartFitter fit_part, const void *arg)
{
	const TrainingSet *set = whole->set;

	ASSERT(method->head == NULL && !method->drops_blocks);
	if (set->n_rows > MAX_ROWS || training_set_count_groups(set) < N_FOLDS)
		return (HeldOut){0};

	const int32_t *folds = training_set_folds(set, N_FOLDS, whole->seed);
	double *scores = NEW_ARRAY((size_t) set->n_rows * schema_n_outputs(set->schema), double);
	bool *trained = NEW_ARRAY(set->n_rows, bool);

	for (int32_t fold = 0; fold < N_FOLDS; fold++)
	{
		for (int32_t i = 0; i < set->n_rows; i++)
			trained[i] = folds[i] != fold;
		score_fold(whole, method, fit_part, arg, trained, scores);
	}
	return (HeldOut){set->n_rows, indexes_below(set->n_rows), scores, *set};
}
