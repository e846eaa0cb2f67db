/*
 * detector.c
 *	  detector: learns normal behaviour from healthy series, and scores departures from it.
 *
 * The algorithm is in anomaly/, since it also runs without a model.  stored.c has the bytes.  The
 * one feature of a series is the highest score of its steps.
 */
#include "methods/detector/detector.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "dataset/overlap.h"

#define RATE_OPTION "false_alarms"

static const OptionSpec options[] = {
    {RATE_OPTION, OPTION_REAL, NUMBER_VALUE(0.001),
     "The share of healthy steps that may score above 1.", 1e-9, 0.2},
    {NULL},
};

static void
fit_detector(Fit *fit)
{
	const TrainingSet *set = fit->set;
	MemoryScope *scope = scope_enter();
	int32_t n_rows;

	/* Steps that are held out to set the threshold must not also be among those learned from. */
	const Sample *rows = overlap_join(set, &n_rows);
	const Recording healthy = recording_of_rows(rows, n_rows, set->schema->channels.count);

	write_detector(fit->out,
	               detector_fit(&healthy, option_real(fit->options, RATE_OPTION), fit->seed));
	write_setting(fit->facts, "steps", (SettingValue) NUMBER_VALUE((double) healthy.length));
	scope_leave(scope);
}

static void
load_detector(Extractor *self, Reader *in)
{
	self->state = read_detector(in, self->schema->channels.count);
	self->n_features = 1;
}

Inspection
detector_inspection(const Extractor *self, const Sample *sample)
{
	return (Inspection){self->state, self->schema,
	                    recording_of_sample(sample, self->schema->channels.count)};
}

static const float *
score_steps(const Extractor *self, const Sample *sample)
{
	const Inspection inspection = detector_inspection(self, sample);

	return detector_profile(inspection.detector, &inspection.recording);
}

static int32_t
reach_of_scores(const Extractor *self)
{
	return detector_reach(self->state);
}

static double
highest_score(const Extractor *self, const Sample *sample)
{
	MemoryScope *scope = scope_enter();
	const float *scores = score_steps(self, sample);
	float highest = 0;

	for (int32_t step = 0; step < sample->length; step++)
	{
		highest = scores[step] > highest ? scores[step] : highest;
		check_cancel_at(step);
	}
	scope_leave(scope);
	return highest;
}

static FeatureNote
describe_score(const Extractor *self, int32_t feature)
{
	return (FeatureNote){"the highest anomaly score of any step"};
}

static const Evidence *
find_anomalies(const Extractor *self, const Sample *sample, int32_t max_count, int32_t *count)
{
	const Inspection inspection = detector_inspection(self, sample);
	const Anomalies anomalies = anomalies_find(&inspection, max_count);
	Evidence *evidence = NEW_ARRAY(anomalies.count, Evidence);

	for (int32_t i = 0; i < anomalies.count; i++)
	{
		const Anomaly *anomaly = &anomalies.items[i];

		evidence[i] = (Evidence){anomaly->description, anomaly->score, -1, (int32_t) anomaly->first,
		                         (int32_t) anomaly->last};
		evidence_add_channel(&evidence[i], anomaly->channel);
	}
	*count = anomalies.count;
	return evidence;
}

/* Output 0 is the label "anomaly".  Nothing in particular speaks for "normal". */
static int32_t
explain_by_anomalies(const Extractor *self, const Sample *sample, int32_t output,
                     Evidence *evidence)
{
	if (output != 0)
		return 0;

	int32_t count;
	const Evidence *found = find_anomalies(self, sample, MAX_EVIDENCE, &count);

	mem_copy_to(evidence, found, count * sizeof(Evidence));
	return count;
}

static const StepScorer step_scorer = {score_steps, find_anomalies, reach_of_scores, RATE_OPTION};

const Method detector_method = {
    .name = "detector",
    .task = "detection",
    .input = {.accepts_absent_channels = true, .as_read = true},
    .options = options,
    .fit = fit_detector,
    .load = load_detector,
    .anomaly = highest_score,
    .steps = &step_scorer,
    .describe_feature = describe_score,
    .explain = explain_by_anomalies,
};
