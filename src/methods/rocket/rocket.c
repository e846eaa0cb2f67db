/*
 * rocket.c
 *	  rocket, after MiniRocket (Dempster, Schmidt and Webb, 2021): convolves a series with small
 *	  fixed kernels at many dilations, and describes it by the share of outputs above each of many
 *	  biases.
 *
 * Kernels run in banks (bank.c).  A fit draws each bank's dilation, channels and biases (draw.c).
 * Together the banks are a layer, which turns a series into features (layer.c).  describe.c puts
 * those into words.
 */
#include "methods/rocket/rocket.h"

#include "base/memory.h"
#include "methods/rocket/layer.h"

#define MAX_DILATIONS 64

static const OptionSpec options[] = {
    {"features", OPTION_INTEGER, AUTO_VALUE,
     "Rounded down to a multiple of 84; by default 10,000, and fewer for very many rows.",
     N_KERNELS, MAX_FEATURES},
    {"differences", OPTION_BOOLEAN, BOOLEAN_VALUE(true),
     "Takes half of the features from the change between steps."},
    {"dilations", OPTION_INTEGER, NUMBER_VALUE(32),
     "The most dilations, over values and differences together.", 1, MAX_DILATIONS},
    {NULL},
};

static const Setting paper_preset[] = {{"differences", BOOLEAN_VALUE(false)}, {NULL}};

static void
rocket_fit(Fit *fit)
{
	const RocketLayer layer = draw_layer(fit);

	write_layer(fit->out, &layer);
}

static void
rocket_load(Extractor *self, Reader *in)
{
	RocketLayer *layer = NEW(RocketLayer);

	*layer = read_layer(in, self->schema);
	self->state = layer;
	self->n_features = layer->first_features[layer->n_banks];
	for (const KernelBank *bank = layer->banks; bank < layer->banks + layer->n_banks; bank++)
	{
		if (bank == layer->banks || bank->differences != bank[-1].differences)
			self->blocks[self->n_blocks++] = (FeatureBlock){
			    bank->differences ? "rocket_on_differences" : "rocket", .opaque = true};
		self->blocks[self->n_blocks - 1].count += bank_features(bank);
	}
}

const Method rocket_method = {
    .name = "rocket",
    .unsupervised = true,
    .options = options,
    .paper_preset = paper_preset,
    .fit = rocket_fit,
    .load = rocket_load,
    .keep_blocks = rocket_keep_blocks,
    .scratch_size = rocket_scratch_size,
    .transform = rocket_transform,
    .describe_feature = rocket_describe_feature,
    .locate = rocket_locate,
};
