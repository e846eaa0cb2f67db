/*
 * trial.h
 *	  Fits a model to some rows of a source, and measures models on others.
 */
#ifndef MTS_TRIAL_H
#define MTS_TRIAL_H

#include "model/model.h"
#include "pg/registry/model_table.h"
#include "pg/table/source.h"

typedef struct Fitted
{
	bytea *bytes;
	const Model *model;
	double seconds;
	int32 n_skipped;             /* chosen rows that had bad data */
	const char *skipped_because; /* NULL if there were none */
} Fitted;

extern Fitted trial_fit(const Source *source, const bool *chosen, const FitRequest *request);

extern Dictionary trial_known_labels(const Model *model);

/*
 * The model's task is that of the source.  The result points into the model.  Its problem is a
 * mistake in the program if any row has one.
 */
extern Predictions trial_predict(const Source *source, const bool *chosen, const Model *model);

/*
 * The live version of a locked name, or NULL if there is none.  It is tried on the held-out rows
 * that are new to it, or on all new ones if the task's criterion consults it.
 */
extern const Incumbent *trial_of_live_version(const Source *source, const bool *held_out,
                                              const NamedModel *named);

/* The live version, if a new one of that task is to take its labels over; otherwise NULL. */
extern const Model *trial_predecessor(const Task *task, const NamedModel *named);

#endif
