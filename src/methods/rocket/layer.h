/*
 * layer.h
 *	  All the banks of a model, and the transform that turns a series into their features.
 */
#ifndef MTS_ROCKET_LAYER_H
#define MTS_ROCKET_LAYER_H

#include "learn/method.h"
#include "methods/rocket/bank.h"

typedef struct RocketLayer
{
	int32_t n_banks;
	KernelBank *banks; /* those of the values, then those of the differences */

	/* read_layer() sets these. */
	BankKind *kinds;
	const KernelBank **by_input; /* the banks, with those that read the same taps together */
	int32_t *first_features;     /* of each bank, and then their number */
	int32_t max_dilation;
} RocketLayer;

extern size_t rocket_scratch_size(const Extractor *self, int32_t length);
extern void rocket_transform(const Extractor *self, const Sample *sample, void *scratch,
                             float *features);

/* Writes the zeros around a signal into scratch, and returns where the signal goes. */
extern float *rocket_pad_signal(const RocketLayer *layer, int32_t length, void *scratch);

extern void write_layer(Writer *out, const RocketLayer *layer);
extern void rocket_keep_blocks(const Extractor *self, const bool *kept, Writer *bytes);
extern RocketLayer read_layer(Reader *in, const Schema *schema);

/* In draw.c. */
extern RocketLayer draw_layer(const Fit *fit);

/* In describe.c. */
extern FeatureNote rocket_describe_feature(const Extractor *self, int32_t feature);
extern void rocket_locate(const Extractor *self, const Sample *sample, Evidence *evidence);

#endif
