/*
 * stem_kernels.c
 *	  STEM's vector kernels.
 */
#include "methods/stem/stem_kernels.h"

#include <math.h>

#include "base/vector.h"

typedef uint8_t EventBytes __attribute__((vector_size(DOUBLE_LANES)));

static void
events(const double *sums, int64_t stride, int32_t n_channels, int32_t scale, const double *limits,
       int32_t count, uint8_t *events)
{
	for (int32_t step = 0; step < count; step += DOUBLE_LANES)
	{
		VLong event = {0};

		for (int32_t c = 0; c < n_channels; c++)
		{
			const double *at = sums + c * stride + step;
			const VDouble middle = vd_load(at + scale);
			const VDouble move = (vd_load(at + scale + scale) - middle) - (middle - vd_load(at));

			event = event + event + event + 1 - (move > limits[c]) + (move < -limits[c]);
		}

		const EventBytes bytes = __builtin_convertvector(event, EventBytes);

		memcpy(events + step, &bytes, sizeof(bytes));
	}
}

static void
normalize(const int32_t *counts, int32_t count, bool take_roots, float length,
          float *restrict features)
{
	uint64_t squares = 0;

	for (int32_t j = 0; j < count; j++)
		squares += (uint64_t) (uint32_t) counts[j] * (take_roots ? 1U : (uint32_t) counts[j]);

	const float gain = squares > 0 ? length / sqrtf((float) squares) : 0;

	for (int32_t j = 0; j < count; j++)
		features[j] = gain * (take_roots ? sqrtf((float) counts[j]) : (float) counts[j]);
}

DEFINE_KERNELS(StemKernels, stem_kernels) = {events, normalize};
