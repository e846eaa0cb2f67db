/*
 * trial.h
 *	  Fits a model to some rows of a source, and measures models on others.
 */
#ifndef MTS_TRIAL_H
#define MTS_TRIAL_H

#include "model/model.h"
#include "pg/registry/model_table.h"
#include "pg/table/source.h"

extern bytea *trial_fit(const Source *source, const bool *chosen, const FitRequest *request);

/* The model's task is that of the source.  The result points into the model. */
extern Predictions trial_predict(const Source *source, const bool *chosen, const Model *model);

/* The live version of a locked name, tried on the held-out rows; NULL if there is none. */
extern const Incumbent *trial_of_live_version(const Source *source, const bool *held_out,
                                              const NamedModel *named);

#endif
