/*
 * promotion.c
 *	  Decides whether a new version deserves to replace the live one.
 *
 * It must beat the baseline by more than luck would, and must not be worse than the live version on
 * the held-out rows that are new to both.
 */
#include "validate/promotion.h"

#include <strings.h>

#include "base/text.h"
#include "learn/options.h"

/*
 * A model that has learned nothing passes at most this often: if rows are independent, and if each
 * run is a single guess.  The second is the worst case, and a day of a log has only a few runs.
 */
#define MAX_CHANCE_BY_ROW 0.01
#define MAX_CHANCE_BY_RUN 0.05

const Metric *
criterion_metric(const Criterion *criterion, const char *name)
{
	const char *names = NULL;

	for (const Metric *metric = criterion->metrics; metric->name != NULL; metric++)
	{
		if (name == NULL || strcasecmp(name, metric->name) == 0)
			return metric;
		names = join_text(names, ", ", format_text("'%s'", metric->name));
	}
	raise_error(ERROR_PARAMETER, format_text("For this kind of model it takes one of %s.", names),
	            "metric cannot be \"%s\"", name);
}

static bool
is_better(const Metric *metric, double score, double other)
{
	return metric->is_error ? score < other : score > other;
}

static Promotion
judge_against_baseline(const Criterion *criterion, const Candidate *candidate)
{
	const Metric *metric = criterion->baseline_metric;
	const double score = option_real(&candidate->scores, metric->name);
	const LabelRuns runs = label_runs_of(candidate->examples, candidate->predictions.made);
	const Baseline by_row = criterion->baseline(candidate, &(LabelRuns){0});

	if (by_row.obstacle != NULL)
		return (Promotion){false, by_row.obstacle};

	const bool better = is_better(metric, score, by_row.score);
	const bool enough_rows = better && by_row.chance <= MAX_CHANCE_BY_ROW;
	const bool deserved =
	    enough_rows && criterion->baseline(candidate, &runs).chance <= MAX_CHANCE_BY_RUN;

	return (Promotion){
	    deserved, format_text("%s %.4g on %d held-out rows %s the baseline of %.4g%s",
	                          metric->words, score, candidate->predictions.count,
	                          deserved ? "beats"
	                          : better ? "is within luck of"
	                                   : "does not beat",
	                          by_row.score,
	                          enough_rows && !deserved
	                              ? format_text(", since they come from only %d runs", runs.count)
	                              : "")};
}

static Promotion
judge_against_live(const Criterion *criterion, const Candidate *candidate, const Incumbent *live)
{
	if (live == NULL)
		return (Promotion){true, "no version was live"};
	if (live->has_other_task)
		return (Promotion){
		    false,
		    format_text("version %d has another task, so replacing it would break its callers",
		                live->version)};

	const Examples *examples = candidate->examples;
	const Predictions *old = &live->predictions;

	if (old->count == 0 && old->problem.message != NULL)
		return (Promotion){true, format_text("version %d cannot score the held-out rows: %s",
		                                     live->version, old->problem.message)};
	if (old->count == 0)
		return (Promotion){
		    true, format_text("version %d was trained on all held-out rows, so it was not compared",
		                      live->version)};

	const Settings live_scores = criterion->score(examples, old->made, old);
	int32_t n_lost = 0;

	for (int32_t i = 0; i < examples->count; i++)
		n_lost += old->made[i] && !candidate->predictions.made[i];
	if (n_lost > 0)
		return (Promotion){false,
		                   format_text("it cannot score %d held-out rows that version %d can: %s",
		                               n_lost, live->version,
		                               candidate->predictions.problem.message),
		                   live_scores};

	const Settings scores = criterion->score(examples, old->made, &candidate->predictions);
	const double live_score = option_real(&live_scores, candidate->metric->name);
	const double score = option_real(&scores, candidate->metric->name);
	const bool worse = is_better(candidate->metric, live_score, score);

	return (Promotion){!worse,
	                   format_text("it is %s than version %d (%s %.4g against %.4g on %d rows %s)",
	                               worse ? "worse" : "not worse", live->version,
	                               candidate->metric->words, score, live_score, old->count,
	                               live->has_record
	                                   ? "new to both"
	                                   : "that the saved version may have been trained on"),
	                   live_scores};
}

Promotion
promotion_judge(const Criterion *criterion, const Candidate *candidate, const Incumbent *live)
{
	const Promotion first = judge_against_baseline(criterion, candidate);
	const Promotion second = judge_against_live(criterion, candidate, live);

	return (Promotion){first.deserved && second.deserved,
	                   format_text("%s; %s", first.reason, second.reason), second.live_scores};
}
