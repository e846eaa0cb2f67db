/*
 * predictor.h
 *	  Runs a trained network on one series at a time.
 */
#ifndef MTS_GRUCM_PREDICTOR_H
#define MTS_GRUCM_PREDICTOR_H

#include "learn/method.h"
#include "methods/grucm/conditioning.h"
#include "methods/grucm/matrix_kernels.h"

typedef struct Predictor
{
	Network network;
	double calibration; /* the factor from the network's outputs to logits */
	SensorTerms terms;
	float *full_bias;                  /* the first layer's, when every sensor is present */
	IntegerMap inputs[GRU_MAX_LAYERS]; /* from the second layer on */
	IntegerMap recurrents[GRU_MAX_LAYERS];
} Predictor;

extern const Predictor *gru_predictor(const Network *network, double calibration);

extern size_t gru_predictor_scratch(const Predictor *predictor);

/* The first layer's bias for the sensors that are present.  It may lie in scratch. */
extern const float *gru_first_bias(const Predictor *predictor, const bool *present, void *scratch);

/* A series' memory is all that the network keeps of the frames so far.  It starts as zeros. */
extern size_t gru_memory_size(const Predictor *predictor);

/* Takes frames first to end - 1 (see frames.h) into a memory.  A bias in scratch is kept. */
extern void gru_advance(const Predictor *predictor, const Sample *frames, int32_t first,
                        int32_t end, const float *first_bias, void *scratch, void *memory);

/* The read-out of a memory that has taken this many frames. */
extern void gru_memory_features(const Predictor *predictor, void *memory, int32_t n_frames,
                                float *features);

/* The read-out of all frames. */
extern void gru_read_out(const Predictor *predictor, const Sample *frames, const float *first_bias,
                         void *scratch, float *features) __attribute__((nonnull));

/* Calibrated logits, or the scaled value. */
extern void gru_decide(const Predictor *predictor, const float *features, double *outputs);

/* In describe.c.  The extractor's state is a Predictor. */
extern FeatureNote grucm_describe_feature(const Extractor *self, int32_t feature);
extern int32_t grucm_explain(const Extractor *self, const Sample *sample, int32_t output,
                             Evidence *evidence);

#endif
