/*
 * trial.h
 *	  Fits a model to some rows of a source, and measures models on others.
 */
#ifndef MTS_TRIAL_H
#define MTS_TRIAL_H

#include "utils/jsonb.h"

#include "model/model.h"
#include "pg/table/source.h"

/* Each array has an element for each example of the source. */
typedef struct Predictions
{
	bool *made; /* the example was chosen, and the model could score it */
	int32 count;
	const char **labels;
	double *values;
	Problem problem; /* with one of the chosen examples that could not be scored */
} Predictions;

extern bytea *trial_fit(const Source *source, const bool *chosen, const FitRequest *request);

/* The model's task is that of the source.  The result points into the model. */
extern Predictions trial_predict(const Source *source, const bool *chosen, const Model *model);

/* The one label of all chosen examples, or NULL if they have several. */
extern const char *trial_sole_label(const Source *source, const bool *chosen);

/*
 * mts_score or mts_score_values over the chosen examples, which are at least one and all predicted.
 * Needs a connection to SPI.
 */
extern Jsonb *trial_score(FunctionCallInfo fcinfo, const Source *source, const bool *chosen,
                          const Predictions *predictions);

#endif
