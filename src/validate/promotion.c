/*
 * promotion.c
 *	  Decides whether a new version deserves to replace the live one.
 *
 * It must qualify by its task's criterion, keep every label of the live version, and not be worse
 * than that on the held-out rows that are new to both.
 */
#include "validate/promotion.h"

#include <strings.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "learn/options.h"

/*
 * A model that has learned nothing passes at most this often: if rows are independent, and if each
 * run is a single guess.  The second is the worst case, and a day of a log has only a few runs.
 */
#define MAX_CHANCE_BY_ROW 0.01
#define MAX_CHANCE_BY_RUN 0.02

#define MAX_NAMED_LABELS 5

Predictions
predictions_start(int32_t count)
{
	return (Predictions){NEW_ZEROS(count, bool), 0, NEW_ZEROS(count, const char *),
	                     NEW_ZEROS(count, double)};
}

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

Promotion
promotion_against_baseline(const Candidate *candidate, const Baseline *baseline)
{
	const double score = option_real(&candidate->scores, baseline->metric->name);
	const bool better = is_better(baseline->metric, score, baseline->score);
	const bool enough_rows = better && baseline->chance_by_row <= MAX_CHANCE_BY_ROW;
	const bool deserved = enough_rows && baseline->chance_by_run <= MAX_CHANCE_BY_RUN;

	return (Promotion){
	    deserved,
	    format_text("%s %.4g on %d held-out rows %s the baseline of %.4g%s%s",
	                baseline->metric->words, score, candidate->predictions.count,
	                deserved ? "beats"
	                : better ? "is within luck of"
	                         : "does not beat",
	                baseline->score, baseline->words,
	                enough_rows && !deserved
	                    ? format_text(", since they come from only %d runs", baseline->n_runs)
	                    : "")};
}

/* Names the first few of some labels, or returns NULL if there are none. */
static const char *
name_labels(const Settings *labels)
{
	const char *names = NULL;

	for (int32_t k = 0; k < LESSER(labels->count, MAX_NAMED_LABELS); k++)
		names = join_text(names, ", ", format_text("\"%s\"", labels->items[k].name));
	if (labels->count > MAX_NAMED_LABELS)
		names = format_text("%s and %d more", names, labels->count - MAX_NAMED_LABELS);
	return names == NULL ? NULL
	                     : format_text("the label%s %s", labels->count > 1 ? "s" : "", names);
}

/* Names those of some labels that the candidate cannot give, as name_labels() does. */
static const char *
name_unknown_labels(const Candidate *candidate, const Dictionary *labels)
{
	Settings unknown = {0};

	for (int32_t k = 0; k < labels->count; k++)
		if (dictionary_find(&candidate->predictions.known_labels, labels->words[k]) < 0)
			settings_put_number(&unknown, labels->words[k], 0);
	return name_labels(&unknown);
}

/* What the user should know of the source, whatever the verdict. */
static const char *
add_remarks(const char *reason, const Candidate *candidate)
{
	const char *unvalidated = name_labels(&candidate->unvalidated_labels);
	const char *unlearned = name_unknown_labels(candidate, &candidate->examples->labels);

	if (unvalidated != NULL)
		reason = format_text("%s; %s could not be validated", reason, unvalidated);
	if (unlearned != NULL)
		reason = format_text("%s; every row with %s has bad data", reason, unlearned);
	if (candidate->n_conflicting > 0)
		reason = format_text("%s; %d rows have equal series but different labels", reason,
		                     candidate->n_conflicting);
	return reason;
}

/* Compares the two versions by the metric, on the rows that the live one has answered. */
static Promotion
compare_with_live(const Criterion *criterion, const Candidate *candidate, const Incumbent *live)
{
	const Examples *examples = candidate->examples;
	const Predictions *old = &live->predictions;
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

	/* Labels that a model makes up for itself, as those of clusters, may come and go. */
	const char *lost =
	    examples->labels.count > 0 ? name_unknown_labels(candidate, &old->known_labels) : NULL;

	if (lost != NULL)
		return (Promotion){
		    false, format_text("it lacks %s, which version %d knows", lost, live->version),
		    old->count > 0 ? criterion->score(examples, old->made, old) : (Settings){0}};
	if (old->count == 0 && old->problem.message != NULL)
		return (Promotion){true, format_text("version %d cannot score the held-out rows: %s",
		                                     live->version, old->problem.message)};
	if (old->count == 0)
		return (Promotion){
		    true, format_text("version %d was trained on all held-out rows, so it was not compared",
		                      live->version)};
	if (criterion->consult_live != NULL)
		return criterion->consult_live(candidate, live);
	return compare_with_live(criterion, candidate, live);
}

Promotion
promotion_judge(const Criterion *criterion, const Candidate *candidate, const Incumbent *live)
{
	const Promotion first = criterion->qualify(candidate);
	const Promotion second = judge_against_live(criterion, candidate, live);

	return (Promotion){first.deserved && second.deserved,
	                   add_remarks(format_text("%s; %s", first.reason, second.reason), candidate),
	                   second.live_scores};
}
