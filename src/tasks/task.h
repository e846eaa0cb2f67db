/*
 * task.h
 *	  What a task is: the kind of question that a model answers.
 *
 * A task says what comes with its training rows, calibrates the head's scores on held-out rows,
 * turns them into answers, and says how those are judged.  Code outside this folder asks what a
 * task can do, and never which task it is.
 */
#ifndef MTS_TASK_H
#define MTS_TASK_H

#include <string.h>

#include "learn/method.h"
#include "validate/promotion.h"

/* Both ends are NaN if the model has no held-out errors to go by. */
typedef struct ValueRange
{
	double low;
	double high;
} ValueRange;

typedef struct Task
{
	const char *name; /* as stored, and in mts_describe */
	const char *noun; /* completes "the model is" */
	const char *hint; /* for someone who asked it the wrong question */
	Supervision supervision;

	/* For a task with no head: its own labels, in byte order, and their scores by the method's. */
	int32_t n_labels;
	const char *const *labels;
	void (*decide)(double anomaly, double *scores);

	/*
	 * For a task whose method finds the classes, in fit->held_out: a label for each.  prior is the
	 * calibration of the model that this one replaces, or NULL.  prior_scores has that model's
	 * scores for the same rows, NaN where it has none.  The bytes come before those of calibrate().
	 */
	const char *const *(*invent_labels)(const Fit *fit, const void *prior,
	                                    const double *prior_scores, Writer *out);

	/*
	 * The calibration stage, from fit->held_out.  Both are NULL if the task has no head.  prior is
	 * the calibration of the model that is being fine-tuned, or NULL.
	 */
	void (*calibrate)(const Fit *fit, const void *prior, Writer *out);
	const void *(*load)(const Schema *schema, Reader *in);

	/* What one unit of a head's score is worth: in log-odds, or in the unit of the target. */
	double (*score_unit)(const void *calibration);

	/*
	 * The answers to a head's scores.  Each is NULL if the task gives no such answer.  anomaly is
	 * how unfamiliar the series is, and above 1 makes an answer less sure.
	 */
	int32_t (*label)(const void *calibration, const double *scores);
	void (*probabilities)(const void *calibration, const double *scores, double anomaly,
	                      double *probabilities);
	double (*value)(const void *calibration, const double *scores);
	ValueRange (*interval)(const void *calibration, const double *scores, double anomaly,
	                       double coverage);

	/* An anomaly score from the head's scores, which counts beside the model's own; or NULL. */
	double (*remoteness)(const void *calibration, const double *scores);

	/* How clear an answer is, for a criterion that has no true answers to go by; or NULL. */
	double (*clarity)(const void *calibration, const double *scores);

	const Criterion *criterion; /* NULL if mts_train cannot judge such models */
} Task;

static inline bool
method_suits_task(const Method *method, const Task *task)
{
	if (method->task != NULL || task->decide != NULL)
		return method->task != NULL && strcmp(method->task, task->name) == 0;
	return task->supervision != SUPERVISION_NONE || method->unsupervised;
}

extern const Task classification_task;
extern const Task regression_task;
extern const Task features_task;
extern const Task detection_task;
extern const Task clustering_task;

#endif
