/*
 * cell_kernels.h
 *	  The gates of one GRU step; network.h has the formulas and the order of the parts.
 */
#ifndef MTS_GRUCM_CELL_KERNELS_H
#define MTS_GRUCM_CELL_KERNELS_H

#include <stdint.h>

#include "base/simd.h"

/* Training steps through this many series at once. */
#define GROUP_ROWS 8

/* A state of 1 as a 16-bit integer. */
#define STATE_UNIT 8192

/* A row of gates has four parts, and padding that keeps the rows out of each other's cache sets. */
static inline int64_t
gru_gate_stride(int32_t width)
{
	return 4 * width + MAX_LANES;
}

typedef struct GruCellKernels
{
	/* Steps one series' state, and gives it as integers too. */
	void (*step)(int32_t width, const float *from_input, const float *from_state, float *state,
	             int16_t *integers);

	/* Steps a group.  gates holds the parts from the input, and is left as (n, r, z, n_h). */
	void (*step_group)(int32_t width, float *gates, const float *from_state, const float *before,
	                   float *after);

	/*
	 * The gradient of the state after a step is d_output + carry.  This replaces the step's gates
	 * by the gradients of (n_x, r, z, n_h) before their activations, and adds those to totals.
	 * carry becomes what reaches the state before the step directly.
	 */
	void (*step_group_backward)(int32_t width, float *gates, const float *before,
	                            const float *d_output, float *carry, float *totals);
} GruCellKernels;

DECLARE_KERNELS(GruCellKernels, gru_cell_kernels);

#endif
