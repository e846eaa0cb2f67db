/*
 * model.h
 *	  A fitted model: how one is made, and what can be asked of it.
 */
#ifndef MTS_MODEL_H
#define MTS_MODEL_H

#include "dataset/novelty.h"
#include "dataset/row_store.h"
#include "dataset/sample.h"
#include "heads/head.h"
#include "readings/recipe.h"
#include "tasks/task.h"
#include "validate/durations.h"

/* A loaded model never changes. */
typedef struct Model
{
	const Method *requested; /* which may have handed the rows to extractor.method */
	const Task *task;
	int32_t n_rows;
	Schema schema;
	Settings given;   /* the options that the user set */
	Settings options; /* all of them, as resolved */
	Settings facts;
	Extractor extractor;
	const HeadType *head_type; /* NULL if the task has no head */
	const void *head;
	const void *calibration;
	const Novelty *novelty;    /* NULL if the model does not know its training rows */
	const TableRecipe *recipe; /* NULL unless it was trained on a table of readings */
	const double *durations;   /* of each label, as in Durations; or NULL */
} Model;

typedef struct FitRequest
{
	const Method *method;
	const Task *task;
	Settings given;
	const Model *prior; /* for a refit */
	bool quiet;         /* an earlier fit of the same call has given the notices */
	bool caller_reports_skipped;
	const TableRecipe *recipe;  /* by which the rows were cut, or NULL */
	const Durations *durations; /* of the labels in the rows, or NULL */
} FitRequest;

/* A request to refit a model, with the given options over its own. */
extern FitRequest model_refit_request(const Model *prior, const Settings *given);

/* Raises the errors that do not depend on the rows, so that none comes only after reading them. */
extern void model_check_request(const FitRequest *request);

/* Fits the rows, and uses them up. */
extern void model_fit(const FitRequest *request, RowStore *rows, Writer *out);

/* Gives a notice if the rows that were left out for bad data are more than a few. */
extern void model_notice_skipped(int32_t n_skipped, int32_t n_given, const char *because);

/* Checks every field, and copies what it needs into the current scope. */
extern const Model *model_load(Reader *in);

/* Rewrites the fields of a model of format 1 as model_load() reads them. */
extern Writer model_from_format_1(Reader *in);

/* These allocate their results and their work areas in the current scope. */

/* A series on its way through a model.  If there is a problem, the rest is not set. */
typedef struct Answer
{
	Problem problem;
	EvenGrid grid; /* whose steps the sample has */
	Sample sample;
	const float *features;
	const double *scores; /* of the head, if there is one */
} Answer;

/* The first takes the series only as far as its sample, which is enough for its anomaly. */
extern Answer model_prepare(const Model *model, const Series *series);
extern Answer model_answer(const Model *model, const Series *series);

/* The answer of a method that scores anomalies, and so needs no head.  It has no sample. */
extern Answer answer_of_anomaly(const Model *model, double anomaly);

/* These raise an error unless the model's task gives labels, or values. */
extern void model_require_labels(const Model *model);
extern void model_require_values(const Model *model);

/* Each needs an answer without a problem, from a task that gives such a result. */
extern int32_t answer_label(const Model *model, const Answer *answer);
extern const double *answer_probabilities(const Model *model, const Answer *answer);
extern double answer_value(const Model *model, const Answer *answer);
extern ValueRange answer_interval(const Model *model, const Answer *answer, double coverage);

/*
 * How unlike the training rows the series is, with an alarm above 1; NaN if the model cannot say.
 */
extern double answer_anomaly(const Model *model, const Answer *answer);

/* Returns false if the model has no weights.  A regressor's are in the unit of its target. */
extern bool model_weigh(const Model *model, int32_t feature, FeatureWeight *weight);

typedef struct Explanation
{
	const char *label; /* NULL for a regressor */
	int32_t count;
	Evidence evidence[MAX_EVIDENCE];
	double shares[MAX_EVIDENCE]; /* of all the evidence, listed or not */
} Explanation;

/*
 * The evidence for label, or for the model's own answer if that is NULL: by place, or by feature.
 */
extern Explanation model_explain(const Model *model, const Answer *answer, const char *label,
                                 bool merged);

/* Names the channels of some evidence as the model does, or failing that as the series does. */
extern const char *model_evidence_channels(const Model *model, const Series *series,
                                           const Evidence *evidence);

#endif
