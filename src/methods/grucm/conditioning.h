/*
 * conditioning.h
 *	  Turns a set of sensors into the bias of the first layer's gates.
 */
#ifndef MTS_GRUCM_CONDITIONING_H
#define MTS_GRUCM_CONDITIONING_H

#include "methods/grucm/network.h"

typedef struct SensorSet
{
	int32_t count;    /* at least one */
	int32_t *sensors; /* every sensor: the count in the set, then the others */
} SensorSet;

/* What the graph network needs of each sensor, whichever set it is in. */
typedef struct SensorTerms
{
	/* Three parts each: its terms in its own edges, in others' edges to it, and in its node. */
	float *terms;
	float *all_edges; /* the sum of its edges to every sensor and itself; or NULL */
} SensorTerms;

/* The conditioning vector, and the sensor that gave each element. */
typedef struct GruContext
{
	float values[GRU_MAX_EMBEDDING];
	int32_t argmax[GRU_MAX_EMBEDDING];
} GruContext;

/* The sensors whose flag is set, or all if flags is NULL, listed in the given room. */
extern SensorSet gru_sensor_set(const bool *flags, int32_t n_sensors, int32_t *room);

/* The floats in SensorTerms.terms, and in its gradient. */
extern int64_t gru_terms_size(const Network *network);

/* all_edges makes a set quicker if it lacks few sensors. */
extern SensorTerms gru_allocate_terms(const Network *network, bool all_edges);
extern void gru_compute_terms(const Network *network, const SensorTerms *terms);

extern void gru_condition(const Network *network, const SensorTerms *terms, SensorSet set,
                          GruContext *context, float *bias);

/* Given the gradient of that bias, adds to those of the parameters and the terms. */
extern void gru_condition_backward(const Network *network, const SensorTerms *terms, SensorSet set,
                                   const GruContext *context, const float *d_bias, float *gradient,
                                   float *d_terms);

/* Passes the gradient of the terms on to the parameters. */
extern void gru_terms_backward(const Network *network, const float *d_terms, float *gradient);

#endif
