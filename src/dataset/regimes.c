/*
 * regimes.c
 *	  Scales each reading within its operating regime.
 *
 * A change of load or altitude moves a machine's sensors far more than wear does.  What is left
 * after taking away the regime's own level is the machine's condition.  find_regimes.c learns the
 * regimes.
 *
 * A reading belongs to the nearest centre by the sum of absolute differences, in which one wild
 * sensor cannot outvote the others.  A reading that fits no regime thus comes out many deviations
 * from the nearest.  It is compressed as a glitch is, and stays visible as something unusual.
 */
#include "dataset/regimes.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "dataset/sample.h"

#define STEPS_AT_ONCE 256

/* A channel that is constant in each regime must come out flat, whatever floats make of it. */
#define ROUNDING 2e-6

/* A value this many deviations out is checked for having been filled in. */
#define SUSPECT_DEVIATIONS 4

void
regimes_assign(const Regimes *regimes, const Sample *sample, int32_t first, int32_t count,
               int32_t *assigned)
{
	for (int32_t done = 0; done < count; done += STEPS_AT_ONCE)
	{
		const int32_t n = LESSER(STEPS_AT_ONCE, count - done);
		float least[STEPS_AT_ONCE];

		for (int32_t r = 0; r < regimes->count; r++)
		{
			const float *x = sample->values + first + done;
			float distances[STEPS_AT_ONCE];

			for (int32_t i = 0; i < n; i++)
				distances[i] = 0;
			for (int32_t c = 0; c < regimes->n_channels; c++)
			{
				const float center = regimes->centers[r * regimes->n_channels + c];
				const float weight = regimes->weights[c];

				if (!sample_has_channel(sample, c))
					continue;

				/* Clipping keeps a huge value from rounding the other terms away. */
				for (int32_t i = 0; i < n; i++)
					distances[i] +=
					    weight * fabsf(CLAMP(x[i], -MAX_REGIME_CENTER, MAX_REGIME_CENTER) - center);
				x += sample->length;
			}
			for (int32_t i = 0; i < n; i++)
				if (r == 0 || distances[i] < least[i])
				{
					least[i] = distances[i];
					assigned[done + i] = r;
				}
		}
		check_cancel();
	}
}

/*
 * Missing values were filled in before their regime was known, on a straight line or, at either
 * end, with the nearest value.  Between readings of other regimes that is far from any true value.
 */
static bool
looks_filled_in(const float *x, int32_t length, int32_t step)
{
	const float before = x[step > 0 ? step - 1 : step];
	const float after = x[step + 1 < length ? step + 1 : step];

	return fabsf(before + after - 2 * x[step]) < FLAT_IN_REGIME;
}

/* Values that were filled in across a change of regime are filled in again, from the new scale. */
static void
scale_channel(const Regimes *regimes, int32_t channel, const int32_t *assigned, const float *x,
              int32_t length, double *deviations)
{
	bool regime_changes = false;
	int32_t n_refilled = 0;

	for (int32_t step = 1; step < length; step++)
		regime_changes |= assigned[step] != assigned[0];
	for (int32_t step = 0; step < length; step++)
	{
		const int32_t at = assigned[step] * regimes->n_channels + channel;
		const double offset = (double) x[step] - regimes->centers[at];

		deviations[step] = fabs(offset) > ROUNDING ? offset / regimes->spreads[at] : 0;
		if (fabs(deviations[step]) > SUSPECT_DEVIATIONS && regime_changes &&
		    looks_filled_in(x, length, step))
			n_refilled++;
		check_cancel_at(step);
	}

	/* A sensor that is stuck also lies on a straight line, and must stay far out. */
	if (n_refilled == 0 || 2 * n_refilled > length)
		return;
	for (int32_t step = 0; step < length; step++)
	{
		if (fabs(deviations[step]) > SUSPECT_DEVIATIONS && looks_filled_in(x, length, step))
			deviations[step] = NAN;
		check_cancel_at(step);
	}
	interpolate_missing(deviations, length);
}

void
regimes_scale(const Regimes *regimes, const Sample *sample, float *scaled)
{
	int32_t *assigned = NEW_ARRAY(sample->length, int32_t);
	double *deviations = NEW_ARRAY(sample->length, double);
	const float *x = sample->values;

	regimes_assign(regimes, sample, 0, sample->length, assigned);
	for (int32_t c = 0; c < regimes->n_channels; c++)
	{
		if (!sample_has_channel(sample, c))
			continue;
		scale_channel(regimes, c, assigned, x, sample->length, deviations);
		for (int32_t step = 0; step < sample->length; step++)
			scaled[step] = compress_outlier(deviations[step]);
		x += sample->length;
		scaled += sample->length;
		check_cancel();
	}
	mem_free(deviations);
	mem_free(assigned);
}

double
regime_level(const Schema *schema, int32_t regime, int32_t channel)
{
	const Regimes *regimes = schema->regimes;
	Schema plain = *schema;

	plain.regimes = NULL;
	return unscaled_value(&plain, channel,
	                      regimes->centers[regime * regimes->n_channels + channel]);
}

void
regimes_write(const Regimes *regimes, Writer *out)
{
	write_int(out, regimes->count);
	write_floats(out, regimes->shares, regimes->count);
	write_floats(out, regimes->centers, (int64_t) regimes->count * regimes->n_channels);
	write_floats(out, regimes->spreads, (int64_t) regimes->count * regimes->n_channels);
	write_floats(out, regimes->weights, regimes->n_channels);
}

const Regimes *
regimes_load(const Schema *schema, Reader *in)
{
	Regimes *regimes = NEW(Regimes);

	regimes->n_channels = schema->channels.count;
	regimes->count = read_int(in, 2, MAX_REGIMES);
	if (regimes->n_channels > MAX_REGIME_CHANNELS)
		reader_fail(in, "it has too many channels for regimes");

	const int32_t size = regimes->count * regimes->n_channels;

	regimes->shares = read_floats(in, regimes->count);
	regimes->centers = read_floats(in, size);
	regimes->spreads = read_floats(in, size);
	regimes->weights = read_floats(in, regimes->n_channels);
	for (int32_t at = 0; at < size; at++)
		if (regimes->spreads[at] <= 0)
			reader_fail(in, "a regime has no spread");
	return regimes;
}
