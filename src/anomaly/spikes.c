/*
 * spikes.c
 *	  Finds single readings that do not fit their neighbours, which windows would only blur.
 */
#include "anomaly/spikes.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

#define SPAN (2 * SPIKE_REACH + 1)

/* The usual limit is a high quantile, but ignores at least a few readings. */
#define USUAL_SHARE 0.99
#define IGNORED_READINGS 4

/* In case spikes are common in training, it is at most so many times a typical deviation. */
#define TYPICAL_SHARE 0.6
#define MAX_TIMES_TYPICAL 8

/* It is never less than this share of the channel's spread. */
#define MIN_LIMIT 0.4
#define MAX_SPIKE 100.0F

/* The interpolation is refitted so often, each time with less weight on large errors. */
#define REWEIGHTINGS 3

/* Filled-in neighbours are no evidence, but the farther ones matter little. */
static inline bool
is_judged(const Track *track, int32_t step)
{
	return !isnan(track->read[step - 1] + track->read[step] + track->read[step + 1]);
}

/* The reading and the means of its farther neighbours, each less the mean of the nearest two. */
static inline void
interpolation_terms(const float *x, float *terms)
{
	const float middle = (x[-1] + x[1]) / 2;

	terms[0] = x[0] - middle;
	terms[1] = (x[-2] + x[2]) / 2 - middle;
	terms[2] = (x[-3] + x[3]) / 2 - middle;
}

static inline float
interpolation_error(const SpikeModel *model, const float *terms)
{
	return fabsf(terms[0] - model->weights[0] * terms[1] - model->weights[1] * terms[2]);
}

static inline void
measure(const SpikeModel *model, const float *x, float *deviations)
{
	const float before = fabsf(x[0] - x[-1]);
	const float after = fabsf(x[0] - x[1]);
	float terms[SPIKE_REACH];
	float sorted[SPAN];

	interpolation_terms(x, terms);
	for (int32_t i = 0; i < SPAN; i++)
		insert_ascending(sorted, i, x[i - SPIKE_REACH]);
	deviations[SPIKE_INTERPOLATION] = interpolation_error(model, terms);
	deviations[SPIKE_JUMP] = LESSER(before, after);
	deviations[SPIKE_MEDIAN] = fabsf(x[0] - sorted[SPIKE_REACH]);
}

/* Least absolute errors, roughly, by iteratively reweighted least squares. */
static void
fit_interpolation(SpikeModel *model, const float **readings, int64_t count)
{
	double mean_error = INFINITY;

	for (int32_t round = 0; round < REWEIGHTINGS; round++)
	{
		double sums[SPIKE_REACH][SPIKE_REACH] = {0};
		double errors = 0;

		for (int64_t i = 0; i < count; i++)
		{
			float terms[SPIKE_REACH];

			interpolation_terms(readings[i], terms);

			const double error = interpolation_error(model, terms);
			const double weight = error > mean_error ? mean_error / error : 1;

			errors += error;
			for (int32_t a = 1; a < SPIKE_REACH; a++)
				for (int32_t b = 0; b <= a; b++)
					sums[a][b] += weight * terms[a] * terms[b];
		}
		check_cancel();

		/* A little ridge keeps the two equations solvable for a perfectly smooth signal. */
		const double ridge = 1e-4 * (sums[1][1] + sums[2][2]) + 1e-12;
		const double near = sums[1][1] + ridge;
		const double far = sums[2][2] + ridge;
		const double determinant = near * far - sums[2][1] * sums[2][1];

		model->weights[0] = (float) ((sums[1][0] * far - sums[2][0] * sums[2][1]) / determinant);
		model->weights[1] = (float) ((sums[2][0] * near - sums[1][0] * sums[2][1]) / determinant);
		mean_error = errors / (double) GREATER(count, 1);
	}
}

SpikeModel
spikes_fit(const Recording *recording, int32_t channel)
{
	MemoryScope *scope = scope_enter();
	const float **readings = NEW_ARRAY(recording->length, const float *);
	float *all = NEW_ARRAY(N_SPIKE_MEASURES * recording->length, float);
	SpikeModel model = {0};
	int64_t count = 0;

	for (int32_t i = 0; i < recording->n_stretches; i++)
	{
		const Stretch *stretch = &recording->stretches[i];
		const Track *track = &stretch->tracks[channel];

		for (int32_t t = SPIKE_REACH; track->read != NULL && t < stretch->length - SPIKE_REACH; t++)
			if (is_judged(track, t))
				readings[count++] = track->filled + t;
	}
	fit_interpolation(&model, readings, count);
	for (int64_t i = 0; i < count; i++)
	{
		float deviations[N_SPIKE_MEASURES];

		measure(&model, readings[i], deviations);
		for (SpikeMeasure m = 0; m < N_SPIKE_MEASURES; m++)
			all[m * count + i] = deviations[m];
		check_cancel_at(i);
	}
	for (SpikeMeasure m = 0; m < N_SPIKE_MEASURES && count >= INT64_C(10) * IGNORED_READINGS; m++)
	{
		const double share = CLAMP(1 - (IGNORED_READINGS + 1.0) / (double) count, 0.9, USUAL_SHARE);
		const double bulk = MAX_TIMES_TYPICAL * quantile_of(all + m * count, count, TYPICAL_SHARE);
		const double limit =
		    fmin(quantile_of(all + m * count, count, share), bulk > 0 ? bulk : INFINITY);

		model.gains[m] = (float) (1 / GREATER(limit, MIN_LIMIT));
	}
	scope_leave(scope);
	return model;
}

float *
spikes_curve(const SpikeModel *model, const Track *track, int32_t length)
{
	float *curve = NEW_ZEROS(length, float);

	for (int32_t step = SPIKE_REACH; step < length - SPIKE_REACH; step++)
	{
		float deviations[N_SPIKE_MEASURES];
		float excess = 0;

		measure(model, track->filled + step, deviations);
		for (SpikeMeasure m = 0; m < N_SPIKE_MEASURES; m++)
			excess = GREATER(excess, deviations[m] * model->gains[m] - 1);
		curve[step] = is_judged(track, step) ? LESSER(excess, MAX_SPIKE) : 0;
		check_cancel_at(step);
	}
	return curve;
}
