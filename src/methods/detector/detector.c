/*
 * detector.c
 *	  detector: learns normal behaviour from healthy series, and scores how far others depart from
 * it.
 *
 * The algorithm is in anomaly/, since it also runs without a model.  stored.c has the bytes.  The
 * one feature of a series is the highest score of its steps.
 */
#include "methods/detector/detector.h"

#include "base/memory.h"
#include "base/parallel.h"

static const OptionSpec options[] = {
    {"false_alarms", OPTION_REAL, NUMBER_VALUE(0.001),
     "The share of healthy steps that may score above 1.", 1e-9, 0.2},
    {NULL},
};

static void
fit_detector(Fit *fit)
{
	const TrainingSet *set = fit->set;
	MemoryScope *scope = scope_enter();
	const Recording healthy =
	    recording_of_rows(set->rows, set->n_rows, set->schema->channels.count);

	write_detector(fit->out,
	               detector_fit(&healthy, option_real(fit->options, "false_alarms"), fit->seed));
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

static double
highest_score(const Extractor *self, const Sample *sample)
{
	MemoryScope *scope = scope_enter();
	const Inspection inspection = detector_inspection(self, sample);
	const float *scores = detector_profile(inspection.detector, &inspection.recording);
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

/* Output 0 is the label "anomaly".  Nothing in particular speaks for "normal". */
static int32_t
explain_by_anomalies(const Extractor *self, const Sample *sample, int32_t output,
                     Evidence *evidence)
{
	if (output != 0)
		return 0;

	const Inspection inspection = detector_inspection(self, sample);
	const Anomalies anomalies = anomalies_find(&inspection, MAX_EVIDENCE);

	for (int32_t i = 0; i < anomalies.count; i++)
	{
		const Anomaly *anomaly = &anomalies.items[i];

		evidence[i] = (Evidence){anomaly->description, anomaly->score, -1, (int32_t) anomaly->first,
		                         (int32_t) anomaly->last};
		evidence_add_channel(&evidence[i], anomaly->channel);
	}
	return anomalies.count;
}

const Method detector_method = {
    .name = "detector",
    .task = "detection",
    .input = {.accepts_absent_channels = true, .as_read = true},
    .options = options,
    .fit = fit_detector,
    .load = load_detector,
    .anomaly = highest_score,
    .describe_feature = describe_score,
    .explain = explain_by_anomalies,
};
