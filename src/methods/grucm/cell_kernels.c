/*
 * cell_kernels.c
 *	  The gates of one GRU step.
 */
#include "methods/grucm/cell_kernels.h"

#include "methods/grucm/magnitude.h"

/* Arguments are clamped to this, just short of where the approximation below would pass 1. */
#define TANH_RANGE 6.25f

/* Adding this leaves a small number, rounded, in the low bits of the float. */
#define ROUNDER 0x1.8p23f

#define LEAST_STATE_GRADIENT 1e-12f

typedef int16_t VHalfShort __attribute__((vector_size(VECTOR_BYTES / 2)));

/* Nine terms of Lambert's continued fraction, which are within 7e-6 of tanh. */
VECTOR_INLINE VFloat
vf_tanh(VFloat v)
{
	const VFloat x = vf_bound(v, TANH_RANGE);
	const VFloat s = x * x;
	const VFloat above = (((s + 990.0f) * s + 135135.0f) * s + 4729725.0f) * s + 34459425.0f;
	const VFloat below =
	    (((45.0f * s + 13860.0f) * s + 945945.0f) * s + 16216200.0f) * s + 34459425.0f;

	return x * above / below;
}

VECTOR_INLINE VFloat
vf_sigmoid(VFloat v)
{
	return 0.5f + 0.5f * vf_tanh(0.5f * v);
}

typedef struct Gates
{
	VFloat candidate;
	VFloat reset;
	VFloat update;
	VFloat from_state; /* n_h */
	VFloat state;
} Gates;

VECTOR_INLINE Gates
compute_gates(int64_t width, const float *from_input, const float *from_state, const float *state)
{
	Gates g;

	g.reset = vf_sigmoid(vf_load(from_input + width) + vf_load(from_state));
	g.update = vf_sigmoid(vf_load(from_input + 2 * width) + vf_load(from_state + width));
	g.from_state = vf_load(from_state + 2 * width);
	g.candidate = vf_tanh(vf_load(from_input) + g.reset * g.from_state);
	g.state = g.candidate + g.update * (vf_load(state) - g.candidate);
	return g;
}

static void
step(int32_t width, const float *from_input, const float *from_state, float *state,
     int16_t *integers)
{
	for (int32_t i = 0; i < width; i += FLOAT_LANES)
	{
		const VFloat next = compute_gates(width, from_input + i, from_state + i, state + i).state;
		const VHalfShort rounded =
		    __builtin_convertvector((VInt) (next * (float) STATE_UNIT + ROUNDER), VHalfShort);

		vf_store(state + i, next);
		memcpy(integers + i, &rounded, sizeof(rounded));
	}
}

static void
step_group(int32_t width, float *gates, const float *from_state, const float *before, float *after)
{
	const int64_t part = width;

	for (int64_t row = 0; row < GROUP_ROWS; row++)
		for (int32_t i = 0; i < width; i += FLOAT_LANES)
		{
			float *kept = gates + row * gru_gate_stride(width) + i;
			const int64_t at = row * part + i;
			const Gates g = compute_gates(part, kept, from_state + 3 * row * part + i, before + at);

			vf_store(kept, g.candidate);
			vf_store(kept + part, g.reset);
			vf_store(kept + 2 * part, g.update);
			vf_store(kept + 3 * part, g.from_state);
			vf_store(after + at, g.state);
		}
}

static void
step_group_backward(int32_t width, float *gates, const float *before, const float *d_output,
                    float *carry, float *totals)
{
	const int64_t part = width;

	for (int64_t row = 0; row < GROUP_ROWS; row++)
		for (int32_t i = 0; i < width; i += FLOAT_LANES)
		{
			float *kept = gates + row * gru_gate_stride(width) + i;
			float *total = totals + row * gru_gate_stride(width) + i;
			const int64_t at = row * part + i;
			const VFloat n = vf_load(kept);
			const VFloat r = vf_load(kept + part);
			const VFloat z = vf_load(kept + 2 * part);
			const VFloat d_state =
			    vf_drop_tiny(vf_load(d_output + at) + vf_load(carry + at), LEAST_STATE_GRADIENT);
			const VFloat d_candidate = d_state * (1 - z) * (1 - n * n);
			const VFloat gradients[] = {
			    d_candidate, d_candidate * r * (1 - r) * vf_load(kept + 3 * part),
			    d_state * (1 - z) * z * (vf_load(before + at) - n), d_candidate * r};

			UNROLLED for (int k = 0; k < 4; k++)
			{
				vf_store(kept + k * part, gradients[k]);
				vf_store(total + k * part, vf_load(total + k * part) + gradients[k]);
			}
			vf_store(carry + at, d_state * z);
		}
}

DEFINE_KERNELS(GruCellKernels, gru_cell_kernels) = {step, step_group, step_group_backward};
