/*
 * promotion.h
 *	  Decides whether a new version deserves to replace the live one.
 */
#ifndef MTS_PROMOTION_H
#define MTS_PROMOTION_H

#include "dataset/problem.h"
#include "learn/settings.h"
#include "validate/examples.h"

/* A model's answers.  Each array has an element for each example. */
typedef struct Predictions
{
	bool *made; /* the example was chosen, and the model could score it */
	int32_t count;
	const char **labels;
	double *values;  /* from a method that scores steps, the share of them that are alarms */
	Problem problem; /* with one of the chosen examples that could not be scored */
	int32_t n_unscored;
	const Channels *channels; /* that the model reads */
	Dictionary known_labels;  /* all that the model can give */
	double false_alarms; /* the share of healthy steps at which it may alarm, if it scores steps */
} Predictions;

/* Room for the answers to count examples, with none made. */
extern Predictions predictions_start(int32_t count);

/* One of the scores, by which versions can be compared. */
typedef struct Metric
{
	const char *name; /* its key among the scores */
	const char *words;
	bool is_error; /* lower is better, and it has no upper bound; other metrics end at 1 */
} Metric;

/* A new version, as measured on the held-out rows. */
typedef struct Candidate
{
	const Examples *examples;
	const SeriesStore *store;
	Predictions predictions;
	Settings scores;
	const Metric *metric;        /* by which it is compared with the live version */
	Settings unvalidated_labels; /* with their numbers of rows */
	int32_t n_conflicting;       /* see examples_count_conflicts() */
} Candidate;

typedef struct Promotion
{
	bool deserved;
	const char *reason;
	Settings live_scores; /* empty if there was no comparison */
} Promotion;

/* What a model that had learned nothing would score. */
typedef struct Baseline
{
	const Metric *metric;
	double score;
	const char *words; /* follow its score in a reason */

	/* At most so often would it score as well as the candidate. */
	double chance_by_row;
	double chance_by_run; /* if each run is a single guess */
	int32_t n_runs;
} Baseline;

/* Whether the candidate beats a baseline by more than luck would. */
extern Promotion promotion_against_baseline(const Candidate *candidate, const Baseline *baseline);

/* The live version, with its answers on the held-out rows that are new to it. */
typedef struct Incumbent
{
	int32_t version;
	bool has_other_task; /* it then has no answers */
	bool has_record;     /* of its training rows; without one, all rows count as new */
	Predictions predictions;
} Incumbent;

/* How the models of one task are judged. */
typedef struct Criterion
{
	const Metric *metrics; /* the default first; the last has no name */

	/* All scores over the chosen examples, which are at least one and all predicted. */
	Settings (*score)(const Examples *examples, const bool *chosen, const Predictions *predictions);

	/* Whether the candidate would deserve to go live if no version were. */
	Promotion (*qualify)(const Candidate *candidate);

	/*
	 * Unless it is NULL, this takes the place of comparing the two versions by a metric.  The live
	 * one has then answered all rows that are new to it, held out or not, and at least one.
	 */
	Promotion (*consult_live)(const Candidate *candidate, const Incumbent *live);
} Criterion;

extern const Criterion alarm_criterion;
extern const Criterion label_criterion;
extern const Criterion value_criterion;

/* The metric of that name, or the default for NULL. */
extern const Metric *criterion_metric(const Criterion *criterion, const char *name);

/* live is NULL if no version is live. */
extern Promotion promotion_judge(const Criterion *criterion, const Candidate *candidate,
                                 const Incumbent *live);

#endif
