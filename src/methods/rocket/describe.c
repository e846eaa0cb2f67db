/*
 * describe.c
 *	  Puts rocket's features into words, and finds them in a series.
 */
#include "methods/rocket/layer.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "methods/rocket/rocket_kernels.h"

#define MAX_LOCATED_OUTPUTS 4096

typedef struct KernelFeature
{
	const KernelBank *bank;
	int32_t kernel;
	float bias;
} KernelFeature;

static KernelFeature
feature_at(const RocketLayer *layer, int32_t index)
{
	int32_t low = 0;

	for (int32_t high = layer->n_banks; high - low > 1;)
	{
		const int32_t middle = (low + high) / 2;

		if (layer->first_features[middle] <= index)
			low = middle;
		else
			high = middle;
	}
	return (KernelFeature){&layer->banks[low], index % BANK_KERNELS,
	                       layer->banks[low].biases[index - layer->first_features[low]]};
}

/* Such as "kernel +--+----+ at dilation 3 above 0.52", and then the two parts of a remark. */
static const char *
feature_text(const RocketLayer *layer, const KernelFeature *feature, const char *link,
             const char *remark)
{
	const KernelBank *bank = feature->bank;
	char taps[N_TAPS + 1] = {0};

	for (int32_t tap = 0; tap < N_TAPS; tap++)
		taps[tap] = layer->kinds[bank->kind].weights[tap][feature->kernel] > 0 ? '+' : '-';
	return format_text("kernel %s%s at dilation %d above %.3g%s%s", taps,
	                   bank->differences ? " on differences" : "", bank->dilation, feature->bias,
	                   link, remark);
}

FeatureNote
rocket_describe_feature(const Extractor *self, int32_t feature)
{
	const RocketLayer *layer = self->state;
	const Channels *channels = &self->schema->channels;
	const KernelFeature found = feature_at(layer, feature);

	if (channels->count == 1)
		return (FeatureNote){feature_text(layer, &found, "", "")};
	return (FeatureNote){
	    feature_text(layer, &found, ", on ",
	                 channels_text(channels, found.bank->channels, found.bank->n_channels))};
}

/* The step at which the kernel's output, times sign, is highest. */
static int32_t
strongest_step(const Extractor *self, const KernelFeature *feature, const Sample *sample,
               OutputRange range, float sign)
{
	const RocketLayer *layer = self->state;
	MemoryScope *scope = scope_enter();
	float *signal = rocket_pad_signal(layer, sample->length,
	                                  NEW_SCRATCH(rocket_scratch_size(self, sample->length), char));
	float taps[N_TAPS];
	float strongest = -INFINITY;
	int32_t best = 0;

	rocket_kernels()->signal(feature->bank, sample, signal);
	for (int32_t tap = 0; tap < N_TAPS; tap++)
		taps[tap] = sign * layer->kinds[feature->bank->kind].weights[tap][feature->kernel];
	for (int32_t i = 0; i < range.count; i += 1 + range.count / MAX_LOCATED_OUTPUTS)
	{
		const float *x = signal + range.first + (int64_t) i * range.stride;
		float output = 0;

		for (int64_t tap = 0; tap < N_TAPS; tap++)
			output += taps[tap] * x[(tap - N_TAPS / 2) * range.dilation];
		best = output > strongest ? i : best;
		strongest = GREATER(output, strongest);
	}
	scope_leave(scope);
	return range.first + best * range.stride;
}

/*
 * A share of outputs has no single place.  The span is that of the highest output or, if the share
 * is lower than usual, of the lowest.
 */
void
rocket_locate(const Extractor *self, const Sample *sample, Evidence *evidence)
{
	const RocketLayer *layer = self->state;
	const KernelFeature feature = feature_at(layer, evidence->feature);
	const KernelBank *bank = feature.bank;
	const OutputRange range = bank_output_range(bank, sample);
	const int32_t margin = N_TAPS / 2 * range.dilation;
	const int32_t step =
	    strongest_step(self, &feature, sample, range, evidence->below_usual ? -1 : 1);

	evidence->first = GREATER(step - margin, 0);
	evidence->last = LESSER(step + margin + bank->differences, sample->length - 1);
	for (int32_t c = 0; c < bank->n_channels; c++)
		evidence_add_channel(evidence, bank->channels[c]);
	if (!evidence->place_only)
		evidence->description =
		    feature_text(layer, &feature, ", ", evidence->below_usual ? "seldom" : "often");
}
