/*
 * describe.c
 *	  Features in words, and evidence by occlusion.
 *
 * Some readings are replaced by their sensor's mean, and the network runs again.  What the answer
 * loses is their contribution.  Each stretch of each sensor is tried or, if there are many
 * sensors, of those that matter most as a whole.  A run resumes where its stretch begins.
 */
#include "methods/grucm/predictor.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "methods/grucm/frames.h"
#include "methods/grucm/loss.h"

#define MAX_STRETCHES 5

typedef struct Occluder
{
	const Predictor *predictor;
	int32_t output;
	Sample frames;
	float *values; /* those of frames */
	float *saved;  /* one sensor's */
	void *scratch;
	const float *first_bias;
	int32_t n_stretches;
	void *memories[MAX_STRETCHES]; /* before each stretch, with nothing replaced */
	void *memory;                  /* of the current run */
	double intact;                 /* the score with nothing replaced */
} Occluder;

FeatureNote
grucm_describe_feature(const Extractor *self, int32_t feature)
{
	const Predictor *predictor = self->state;
	const NetworkShape *shape = &predictor->network.shape;
	const bool is_mean = shape->readout != READ_LAST && feature < shape->hidden;

	return (FeatureNote){format_text("GRU unit %d, %s", feature % shape->hidden + 1,
	                                 is_mean ? "mean over time" : "at the last step")};
}

static int32_t
stretch_start(const Occluder *occluder, int32_t stretch)
{
	return gru_frame_start(occluder->frames.length, occluder->n_stretches, stretch);
}

static void
run_stretch(const Occluder *occluder, int32_t stretch)
{
	gru_advance(occluder->predictor, &occluder->frames, stretch_start(occluder, stretch),
	            stretch_start(occluder, stretch + 1), occluder->first_bias, occluder->scratch,
	            occluder->memory);
}

/* The value, or the log-odds of the label, at the end of a run. */
static double
score(const Occluder *occluder)
{
	const int32_t n_outputs = occluder->predictor->network.shape.n_outputs;
	float features[2 * GRU_MAX_HIDDEN];
	double outputs[MAX_LABELS];

	gru_memory_features(occluder->predictor, occluder->memory, occluder->frames.length, features);
	gru_decide(occluder->predictor, features, outputs);

	const double own = outputs[occluder->output];

	if (n_outputs == 1)
		return own;
	outputs[occluder->output] = outputs[n_outputs - 1];
	return own - log_sum_exp(outputs, n_outputs - 1);
}

/* The contribution of stretches first to end - 1 of the sensor of that rank among those present. */
static double
contribution(const Occluder *occluder, int64_t rank, int32_t first, int32_t end)
{
	const int64_t frame_size = gru_frame_size(occluder->predictor->network.shape.stride);
	const int64_t length = occluder->frames.length;
	const int32_t from = stretch_start(occluder, first);
	float *values = occluder->values + rank * frame_size * length;

	memcpy(occluder->saved, values, frame_size * length * sizeof(float));
	for (int64_t part = 0; part < frame_size; part++)
		memset(values + part * length + from, 0,
		       (stretch_start(occluder, end) - from) * sizeof(float));
	memcpy(occluder->memory, occluder->memories[first], gru_memory_size(occluder->predictor));
	for (int32_t stretch = first; stretch < occluder->n_stretches; stretch++)
		run_stretch(occluder, stretch);
	memcpy(values, occluder->saved, frame_size * length * sizeof(float));
	return occluder->intact - score(occluder);
}

static Occluder
start_occluder(const Predictor *predictor, const Sample *sample, int32_t n_present, int32_t output)
{
	const NetworkShape *shape = &predictor->network.shape;
	const size_t per_sensor =
	    (size_t) gru_frame_size(shape->stride) * gru_frame_count(sample->length, shape->stride);
	Occluder occluder = {predictor, output};

	occluder.values = NEW_ARRAY(n_present * per_sensor, float);
	occluder.saved = NEW_ARRAY(per_sensor, float);
	occluder.frames = gru_frames(sample, shape->n_sensors, shape->stride, occluder.values);
	if (occluder.frames.values != occluder.values)
		occluder.frames.values =
		    memcpy(occluder.values, sample->values, n_present * per_sensor * sizeof(float));
	occluder.scratch = NEW_SCRATCH(gru_predictor_scratch(predictor), char);
	occluder.first_bias = gru_first_bias(predictor, sample->present, occluder.scratch);
	occluder.n_stretches = LESSER(occluder.frames.length, MAX_STRETCHES);
	occluder.memory = NEW_ALIGNED(gru_memory_size(predictor), char);
	for (int32_t stretch = 0; stretch < occluder.n_stretches; stretch++)
	{
		occluder.memories[stretch] = mem_copy(occluder.memory, gru_memory_size(predictor), 1);
		run_stretch(&occluder, stretch);
	}
	occluder.intact = score(&occluder);
	return occluder;
}

/* Puts what a stretch of scaled readings looks like into words. */
static const char *
describe_stretch(const Schema *schema, const char *sensor, const float *readings, int32_t count)
{
	const char *where = schema->regimes != NULL ? " within its regime" : "";
	double mean = 0;
	double squares = 0;

	for (int32_t i = 0; i < count; i++)
		mean += (double) readings[i] / count;
	for (int32_t i = 0; i < count; i++)
		squares += (readings[i] - mean) * (readings[i] - mean) / count;
	if (sqrt(squares) > fabs(mean))
		return format_text("%s varies by %.1f standard deviations%s", sensor, sqrt(squares), where);
	return format_text("%s is %.1f standard deviations %s its mean%s", sensor, fabs(mean),
	                   mean < 0 ? "below" : "above", where);
}

int32_t
grucm_explain(const Extractor *self, const Sample *sample, int32_t output, Evidence *evidence)
{
	const int32_t n_sensors = self->schema->channels.count;
	const SensorSet set = gru_sensor_set(sample->present, n_sensors, NEW_ARRAY(n_sensors, int32_t));
	const Occluder occluder = start_occluder(self->state, sample, set.count, output);
	const int32_t n_frames = occluder.frames.length;
	const int32_t n_stretches = occluder.n_stretches;
	const int32_t n_candidates = LESSER(set.count, MAX_EVIDENCE) * n_stretches;
	double *effects = NEW_ZEROS(set.count, double);
	double *strengths = NEW_ARRAY(n_candidates, double);
	Evidence *candidates = NEW_ARRAY(n_candidates, Evidence);

	for (int32_t rank = 0; rank < set.count && set.count > MAX_EVIDENCE; rank++)
		effects[rank] = fabs(contribution(&occluder, rank, 0, n_stretches));

	const int32_t *ranks = order_descending(effects, set.count);

	for (int32_t i = 0; i < n_candidates; i++)
	{
		const int64_t rank = ranks[i / n_stretches];
		const int32_t stretch = i % n_stretches;
		const int32_t first = stretch_start(&occluder, stretch);
		const int32_t end = stretch_start(&occluder, stretch + 1);
		const int32_t first_step = gru_frame_start(sample->length, n_frames, first);
		const int32_t n_steps = gru_frame_start(sample->length, n_frames, end) - first_step;
		const char *sensor = channel_label(&self->schema->channels, set.sensors[rank]);
		const char *name =
		    self->schema->channels.names != NULL ? sensor : format_text("channel %s", sensor);

		candidates[i] = (Evidence){
		    .feature = -1,
		    .description = describe_stretch(
		        self->schema, name, sample->values + rank * sample->length + first_step, n_steps),
		    .n_channels = 1,
		    .channels = {set.sensors[rank]},
		    .first = first_step,
		    .last = first_step + n_steps - 1,
		    .contribution = contribution(&occluder, rank, stretch, stretch + 1)};
		strengths[i] = candidates[i].contribution;
		if (self->schema->supervision == SUPERVISION_TARGET)
			strengths[i] = fabs(strengths[i]);
	}

	const int32_t *order = order_descending(strengths, n_candidates);
	const int32_t count = LESSER(n_candidates, MAX_EVIDENCE);

	for (int32_t i = 0; i < count; i++)
		evidence[i] = candidates[order[i]];
	return count;
}
