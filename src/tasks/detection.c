/*
 * detection.c
 *	  The task of telling anomalies from normal behaviour, learned without labels.
 *
 * Its method scores a series itself, on a scale where 1 is the threshold, so there is no head. With
 * no faults to learn from, a probability can only restate that score: its odds are a power of it.
 */
#include "base/numbers.h"
#include "tasks/task.h"

#include <math.h>

/* Twice the threshold gives odds of 16 to 1. */
#define ODDS_POWER 4

enum
{
	LABEL_ANOMALY,
	LABEL_NORMAL
};

static const char *const labels[] = {[LABEL_ANOMALY] = "anomaly", [LABEL_NORMAL] = "normal"};

static double
score_unit(const void *calibration)
{
	return 1;
}

/* The scores are the anomaly score, and the threshold that it competes with. */
static void
decide(double anomaly, double *scores)
{
	scores[LABEL_ANOMALY] = anomaly;
	scores[LABEL_NORMAL] = 1;
}

static int32_t
label(const void *calibration, const double *scores)
{
	return scores[LABEL_ANOMALY] > scores[LABEL_NORMAL] ? LABEL_ANOMALY : LABEL_NORMAL;
}

static void
probabilities(const void *calibration, const double *scores, double anomaly, double *shares)
{
	shares[LABEL_NORMAL] = 1 / (1 + pow(scores[LABEL_ANOMALY], ODDS_POWER));
	shares[LABEL_ANOMALY] = 1 - shares[LABEL_NORMAL];
}

const Task detection_task = {
    .name = "detection",
    .noun = "a detector",
    .hint = "Use mts_anomaly, mts_anomalies or mts_predict.",
    .supervision = SUPERVISION_NONE,
    .n_labels = COUNT_OF(labels),
    .labels = labels,
    .decide = decide,
    .score_unit = score_unit,
    .label = label,
    .probabilities = probabilities,
    .criterion = &alarm_criterion,
};
