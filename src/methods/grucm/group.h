/*
 * group.h
 *	  The examples that go through the network together, and their activations.
 */
#ifndef MTS_GRUCM_GROUP_H
#define MTS_GRUCM_GROUP_H

#include "base/memory.h"
#include "methods/grucm/backprop.h"
#include "methods/grucm/cell_kernels.h"

typedef struct LayerTrace
{
	float *inputs;
	int64_t input_stride;
	float *dropout; /* a factor for each input of each example; not in the first layer */
	float *gates;
	float *states; /* from the zeros before the first step */
} LayerTrace;

typedef struct GruGroup
{
	const Backprop *backprop;
	const Network *network;
	const GruNoise *noise;
	int32_t count;
	int32_t n_steps;
	GruExample examples[GROUP_ROWS];
	SensorSet sets[GROUP_ROWS];
	GruContext contexts[GROUP_ROWS];

	bool *visible;  /* of one example's sensors */
	int64_t *ranks; /* the place of each among those that its row has */
	float *shifts;
	float *first_biases;
	LayerTrace layers[GRU_MAX_LAYERS];
	float *from_state;
	float *d_outputs; /* of the layer that the backward pass is in, at every step */
	float *carry;
	float *totals; /* the gates' gradients, summed over time */
	float *d_terms;
} GruGroup;

extern void gru_lay_out_group(GruGroup *group, const Network *network, int32_t max_length,
                              Arena *arena);

/* Takes the next examples in, with their noise.  Rows that are left over run on zeros. */
extern void gru_fill_group(GruGroup *group, const GruExample *examples, int32_t available);

/* Zero for the given share of the factors, and for the others what keeps the mean at 1. */
extern void gru_draw_dropout(double share, Random *random, int32_t count, float *factors);

#endif
