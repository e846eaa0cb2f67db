/*
 * alarm_criterion.c
 *	  How a detector is judged, with no fault to try it on.
 *
 * It must keep its rate of false alarms on held-out steps.  A lower rate is no merit, since a blind
 * detector would have the lowest, so versions are not compared by it.  The live version instead
 * vouches for the new data: a fault that develops slowly would otherwise be learned as normal.
 */
#include "validate/promotion.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"

/* The measured rate may be this multiple of the one that was asked for, and more by luck. */
#define RATE_TOLERANCE 2

/* False alarms come in bursts of about so many steps, and their number is taken to be Poisson's. */
#define BURST_STEPS 64
#define STANDARD_ERRORS 3

/* Alarms at this share of the steps, on top of the tolerated rate, are never put down to luck. */
#define MUCH_SHARE 0.05

static const Metric metrics[] = {{"false_alarms", "share of alarms", true}, {NULL}};

typedef struct AlarmCount
{
	double steps;
	double alarms;
	int32_t rows;
	int32_t rows_with_alarm;
} AlarmCount;

static void
count_example(AlarmCount *count, const Examples *examples, const Predictions *predictions,
              int32_t example)
{
	count->steps += examples->items[example].length;
	count->alarms += examples->items[example].length * predictions->values[example];
	count->rows++;
	count->rows_with_alarm += predictions->values[example] > 0;
}

static AlarmCount
count_alarms(const Examples *examples, const bool *chosen, const Predictions *predictions)
{
	AlarmCount count = {0};

	for (int32_t i = 0; i < examples->count; i++)
	{
		check_cancel_at(i);
		if (chosen[i])
			count_example(&count, examples, predictions, i);
	}
	return count;
}

static double
alarm_share(AlarmCount count)
{
	return count.alarms / fmax(count.steps, 1);
}

static Settings
score(const Examples *examples, const bool *chosen, const Predictions *predictions)
{
	const AlarmCount count = count_alarms(examples, chosen, predictions);
	Settings scores = {0};

	settings_put_number(&scores, "n", count.rows);
	settings_put_number(&scores, metrics[0].name, alarm_share(count));
	settings_put_number(&scores, "rows_with_alarm", count.rows_with_alarm);
	return scores;
}

static Promotion
qualify(const Candidate *candidate)
{
	const Predictions *predictions = &candidate->predictions;
	const AlarmCount count = count_alarms(candidate->examples, predictions->made, predictions);
	const double tolerated = RATE_TOLERANCE * predictions->false_alarms * count.steps;
	const double luck = BURST_STEPS + STANDARD_ERRORS * sqrt(tolerated * BURST_STEPS);
	const bool keeps_rate = count.alarms <= tolerated + fmin(luck, MUCH_SHARE * count.steps);
	const char *relation = count.alarms <= predictions->false_alarms * count.steps ? "within"
	                       : keeps_rate ? "within luck of"
	                                    : "far above";

	return (Promotion){
	    keeps_rate,
	    format_text("it alarms at %.3g%% of the steps of %d held-out rows, which is %s the %g%% of "
	                "its option false_alarms%s",
	                100 * alarm_share(count), count.rows, relation, 100 * predictions->false_alarms,
	                keeps_rate ? "" : ", so they have faults, or the history is too short")};
}

/* The group with the highest share of alarms, of those that have more than one burst of them. */
static AlarmCount
worst_group(const Examples *examples, const Predictions *predictions)
{
	const Timeline timeline = examples_timeline(examples, predictions->made);
	AlarmCount worst = {0};
	AlarmCount count = {0};

	for (int32_t i = 0; i < timeline.count; i++)
	{
		const int32_t example = timeline.order[i];

		check_cancel_at(i);
		count_example(&count, examples, predictions, example);
		if (i + 1 < timeline.count &&
		    examples->items[timeline.order[i + 1]].group == examples->items[example].group)
			continue;
		if (count.alarms > BURST_STEPS && alarm_share(count) > alarm_share(worst))
			worst = count;
		count = (AlarmCount){0};
	}
	return worst;
}

static Promotion
consult_live(const Candidate *candidate, const Incumbent *live)
{
	const Predictions *old = &live->predictions;
	const AlarmCount all = count_alarms(candidate->examples, old->made, old);
	const AlarmCount group = worst_group(candidate->examples, old);
	const double much = RATE_TOLERANCE * old->false_alarms + MUCH_SHARE;
	const bool blames_group = alarm_share(all) <= much && alarm_share(group) > much;
	const AlarmCount count = blames_group ? group : all;
	const bool is_normal = alarm_share(count) <= much;

	return (Promotion){
	    is_normal,
	    format_text(
	        "version %d finds %s%.3g%% of the steps anomalous in the %d rows%s that are new "
	        "to it%s",
	        live->version, is_normal ? "only " : "", 100 * alarm_share(count), count.rows,
	        blames_group ? " of one group" : "",
	        is_normal ? "" : ", so a fault may have been learned as normal"),
	    score(candidate->examples, old->made, old)};
}

const Criterion alarm_criterion = {metrics, score, qualify, consult_live};
