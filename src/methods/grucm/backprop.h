/*
 * backprop.h
 *	  The loss of a network on some examples, and its gradient.
 */
#ifndef MTS_GRUCM_BACKPROP_H
#define MTS_GRUCM_BACKPROP_H

#include "methods/grucm/conditioning.h"
#include "methods/grucm/loss.h"

/* A stretch of a training row. */
typedef struct GruExample
{
	const Sample *frames;
	int32_t first; /* in frames */
	int32_t length;
	GruTarget truth;
	Random random; /* decides its noise */
	bool raw;      /* frames still holds the readings, which are summarized as they are used */
} GruExample;

/* The random changes that keep a network from overfitting.  Zeros switch them off. */
typedef struct GruNoise
{
	double hide;          /* an example loses a share of its sensors, from none up to this */
	double dropout;       /* the share of a layer's outputs that it loses */
	double smoothing;     /* the share of its label that is spread over all labels */
	const double *shifts; /* the deviation of a random shift of each sensor; or NULL */
} GruNoise;

/* A network, with what is derived from its parameters.  Threads may share it. */
typedef struct Backprop
{
	const Network *network;
	int32_t max_length; /* of an example */
	SensorTerms terms;
	float *transposed_inputs[GRU_MAX_LAYERS]; /* from the second layer on */
	float *transposed_recurrents[GRU_MAX_LAYERS];
} Backprop;

extern Backprop gru_backprop(const Network *network, int32_t max_length);

/* Call this whenever the parameters have changed. */
extern void gru_backprop_refresh(Backprop *backprop);

/* The same, in parts that can run side by side. */
#define REFRESH_PARTS 4
extern void gru_backprop_refresh_part(Backprop *backprop, int32_t part);

/* The size of the aligned work area of each of the next two. */
extern size_t gru_backprop_scratch(const Network *network, int32_t max_length);

/* Gives n_outputs numbers for each example. */
extern void gru_evaluate(const Backprop *backprop, const GruExample *examples, int32_t count,
                         void *scratch, double *outputs);

/* Returns the summed loss (cross-entropy or squared error), and sets its gradient. */
extern double gru_gradient(const Backprop *backprop, const GruNoise *noise,
                           const GruExample *examples, int32_t count, void *scratch,
                           float *gradient);

#endif
