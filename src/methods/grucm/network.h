/*
 * network.h
 *	  The shape of a GRU-CM, and where each of its parameters lies.
 *
 * All parameters are in one array of floats, so a gradient or a moment is just another such array.
 * Every row of it is padded to whole vectors with zeros, which get no gradient and so stay zero.
 */
#ifndef MTS_GRUCM_NETWORK_H
#define MTS_GRUCM_NETWORK_H

#include "base/numbers.h"
#include "base/random.h"
#include "dataset/schema.h"

#define GRU_MAX_SENSORS 4096
#define GRU_MAX_LAYERS 8
#define GRU_MAX_HIDDEN 512
#define GRU_MAX_EMBEDDING 128
#define GRU_MAX_STRIDE MAX_SERIES_VALUES

/* No parameter is larger, so nothing overflows on the way from a sample to an answer. */
#define GRU_MAX_PARAMETER 1000.0f

static inline float
gru_bounded(double parameter)
{
	return (float) CLAMP(parameter, -GRU_MAX_PARAMETER, GRU_MAX_PARAMETER);
}

/* Stored by number, so never reordered. */
typedef enum Conditioning
{
	CONDITION_GNN,
	CONDITION_EMBEDDING,
	CONDITION_NONE
} Conditioning;

/* Which of the top layer's states the output network reads.  Stored by number too. */
typedef enum Readout
{
	READ_MEAN,
	READ_LAST,
	READ_BOTH
} Readout;

typedef struct NetworkShape
{
	int32_t n_sensors;
	int32_t n_outputs;
	int32_t stride; /* readings in a frame; see frames.h */
	int32_t n_layers;
	int32_t hidden;
	int32_t embedding; /* the length of a sensor's vector */
	Conditioning conditioning;
	Readout readout;
} NetworkShape;

/* The map y = x W + b.  W has a row for each input, and y has one or more padded parts. */
typedef struct Affine
{
	int32_t n_inputs;
	int32_t part_size; /* without its padding */
	int32_t width;     /* of y, with padding */
	int64_t weights;   /* where W and b start among the parameters */
	int64_t bias;
} Affine;

/*
 * With (n_x, r_x, z_x) from the input and (r_h, z_h, n_h) from the state h, a step is
 *
 *		r = sigmoid(r_x + r_h),  z = sigmoid(z_x + z_h),  n = tanh(n_x + r n_h),  h' = n + z (h - n)
 *
 * The parts are in those orders so that their gradients can overlap as (n_x, r, z, n_h).
 */
typedef struct GruLayer
{
	Affine input;
	Affine recurrent;
} GruLayer;

typedef struct Network
{
	NetworkShape shape;
	int32_t width;      /* of a state, with padding */
	int32_t n_features; /* in the read-out */

	/* What the conditioning does not use has no parameters. */
	Affine vectors; /* its weights are the sensors' vectors, and its bias is idle */
	Affine terms;   /* a sensor's vector to its terms; see conditioning.h */
	Affine node;    /* the sum of a sensor's edges to its node */
	Affine context; /* the conditioning vector to the first layer's gates */

	GruLayer layers[GRU_MAX_LAYERS];
	Affine dense; /* the output network: dense, ReLU, output */
	Affine output;

	int64_t n_parameters;
	float *parameters;
} Network;

/* Lays a network out, and leaves its parameters NULL. */
extern Network gru_network(NetworkShape shape);

/* Allocates the parameters and draws them.  Every output starts at zero. */
extern void gru_initialize(Network *network, Random *random);

/* Allocates the parameters and copies prior's; its output k, times factor, becomes places[k]. */
extern void gru_inherit(Network *network, const Network *prior, const int32_t *places,
                        double factor);

extern void gru_write_network(Writer *out, const Network *network);
extern Network gru_read_network(Reader *in, const Schema *schema);

/* y = x W + b */
extern void gru_apply(const Network *network, const Affine *map, const float *x, float *y);

/* Given the gradient dy of that, adds to the gradient of W and b, and sets dx. */
extern void gru_apply_backward(const Network *network, const Affine *map, const float *x,
                               const float *dy, float *gradient, float *dx);

/*
 * Runs the output network.  dense gets the inner activations, times the factors of dropout unless
 * that is NULL.  outputs is padded.
 */
extern void gru_answer(const Network *network, const float *features, const float *dropout,
                       float *dense, float *outputs);

#endif
