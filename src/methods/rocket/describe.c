/*
 * describe.c
 *	  Puts rocket's features into words, and finds them in a series.
 */
#include "methods/rocket/describe.h"

#include <math.h>

#include "base/numbers.h"
#include "base/text.h"

#define MAX_LOCATED_OUTPUTS 4096

typedef struct Feature
{
	const Bank *bank;
	int32_t kernel;
	float bias;
} Feature;

static Feature
feature_at(const Layer *layer, int32_t index)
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
	return (Feature){&layer->banks[low], index % BANK_KERNELS,
	                 layer->banks[low].biases[index - layer->first_features[low]]};
}

/* Such as "kernel +--+----+ at dilation 3 above 0.52", and then the two parts of a remark. */
static const char *
feature_text(const Layer *layer, const Feature *feature, const char *link, const char *remark)
{
	const Bank *bank = feature->bank;
	char taps[N_TAPS + 1] = {0};

	for (int32_t tap = 0; tap < N_TAPS; tap++)
		taps[tap] = layer->weights[bank->kind][tap][feature->kernel] > 0 ? '+' : '-';
	return format_text("kernel %s%s at dilation %d above %.3g%s%s", taps,
	                   bank->differences ? " on differences" : "", bank->dilation, feature->bias,
	                   link, remark);
}

FeatureNote
rocket_describe_feature(const Extractor *self, int32_t feature)
{
	const Layer *layer = self->state;
	const Channels *channels = &self->schema->channels;
	const Feature found = feature_at(layer, feature);

	if (channels->count == 1)
		return (FeatureNote){feature_text(layer, &found, "", "")};
	return (FeatureNote){
	    feature_text(layer, &found, ", on ",
	                 channels_text(channels, found.bank->channels, found.bank->n_channels))};
}

/* A share has no one place; the span is where the output goes farthest the way that counted. */
void
rocket_locate(const Extractor *self, const Sample *sample, Evidence *evidence)
{
	const Layer *layer = self->state;
	const Feature feature = feature_at(layer, evidence->feature);
	const Bank *bank = feature.bank;
	const Reach reach = bank_reach(bank, sample);
	const int32_t margin = N_TAPS / 2 * reach.dilation;
	double strongest = -INFINITY;

	for (int32_t i = 0; i < reach.count; i += 1 + reach.count / MAX_LOCATED_OUTPUTS)
	{
		const int32_t step = reach.first + i * reach.stride;
		double level;
		const double output =
		    bank_output(bank, layer->weights[bank->kind], feature.kernel, sample, step, &level);
		const double strength = evidence->below_usual ? -output : output;

		if (strength > strongest)
		{
			strongest = strength;
			evidence->first = GREATER(step - margin, 0);
			evidence->last = LESSER(step + margin + bank->differences, sample->length - 1);
		}
	}
	for (int32_t c = 0; c < bank->n_channels; c++)
		evidence_add_channel(evidence, bank->channels[c]);
	evidence->description =
	    feature_text(layer, &feature, ", ", evidence->below_usual ? "seldom" : "often");
}
