/*
 * rocket.c
 *	  rocket, after MiniRocket (Dempster, Schmidt and Webb, 2021): convolves a series with small
 *	  fixed kernels at many dilations, and describes it by the share of outputs above each of many
 *	  biases.
 */
#include "rocket/rocket.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "rocket/draw.h"
#include "rocket/rocket_kernels.h"

#define MAX_DILATIONS 64
#define MAX_LOCATED_STEPS 4096

typedef struct Rocket
{
	BankWeights weights[N_BANK_KINDS];
	int32_t n_banks;
	Bank *banks; /* those of the values, then those of the differences */
	int32_t max_dilation;
} Rocket;

static void
rocket_load(Extractor *self, Reader *in)
{
	Rocket *rocket = NEW_ALIGNED(Rocket, 1);

	bank_weights(rocket->weights);
	rocket->n_banks = read_count(in, 1, MAX_FEATURES / BANK_KERNELS, BANK_KERNELS * sizeof(float));
	rocket->banks = NEW_ARRAY(Bank, rocket->n_banks);
	for (int32_t i = 0; i < rocket->n_banks; i++)
	{
		const Bank bank = rocket->banks[i] = bank_read(in, self->schema->channels.count);

		if (i > 0 && bank.differences < rocket->banks[i - 1].differences)
			reader_fail(in, "its kernels are out of order");
		if (i == 0 || bank.differences != rocket->banks[i - 1].differences)
			self->blocks[self->n_blocks++] = (FeatureBlock){
			    bank.differences ? "rocket_on_differences" : "rocket", .opaque = true};
		self->blocks[self->n_blocks - 1].count += bank.n_biases * BANK_KERNELS;
		self->n_features += bank.n_biases * BANK_KERNELS;
		if (self->n_features > MAX_FEATURES)
			reader_fail(in, "it has too many features");
		rocket->max_dilation = GREATER(rocket->max_dilation, bank.dilation);
	}
	self->state = rocket;
}

/* The zeros on each side of a signal. */
static int64_t
padding(const Rocket *rocket, int32_t length)
{
	return (int64_t) (N_TAPS / 2) * LESSER(rocket->max_dilation, length);
}

static size_t
rocket_scratch_size(const Extractor *self, int32_t length)
{
	return (length + 2 * padding(self->state, length)) * sizeof(float);
}

static bool
same_signal(const Bank *a, const Bank *b)
{
	return a->differences == b->differences && a->n_channels == b->n_channels &&
	       memcmp(a->channels, b->channels, sizeof(a->channels)) == 0;
}

static void
rocket_transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	const Rocket *rocket = self->state;
	const RocketKernels *kernels = KERNELS(rocket_kernels);
	float *signal = (float *) memset(scratch, 0, rocket_scratch_size(self, sample->length)) +
	                padding(rocket, sample->length);

	for (const Bank *bank = rocket->banks; bank < rocket->banks + rocket->n_banks; bank++)
	{
		if (bank == rocket->banks || !same_signal(bank, bank - 1))
		{
			check_cancel();
			signal[sample->length - 1] = 0; /* differences are one step shorter */
			kernels->signal(bank, sample, signal);
		}
		kernels->shares(bank, rocket->weights[bank->kind], signal, bank_reach(bank, sample),
		                features);
		features += (int64_t) bank->n_biases * BANK_KERNELS;
	}
}

/* The bank of a feature, which becomes its position among that bank's biases. */
static const Bank *
find_bank(const Rocket *rocket, int32_t *feature)
{
	const Bank *bank = rocket->banks;

	for (; *feature >= bank->n_biases * BANK_KERNELS; bank++)
		*feature -= bank->n_biases * BANK_KERNELS;
	return bank;
}

/* Such as "kernel +--+----+ at dilation 3 above 0.52". */
static const char *
kernel_text(const Rocket *rocket, const Bank *bank, int32_t position)
{
	char taps[N_TAPS + 1] = {0};

	for (int32_t tap = 0; tap < N_TAPS; tap++)
		taps[tap] = rocket->weights[bank->kind][tap][position % BANK_KERNELS] > 0 ? '+' : '-';
	return format_text("kernel %s%s at dilation %d above %.3g", taps,
	                   bank->differences ? " on differences" : "", bank->dilation,
	                   bank->biases[position]);
}

static FeatureNote
rocket_describe_feature(const Extractor *self, int32_t feature)
{
	const Rocket *rocket = self->state;
	const Bank *bank = find_bank(rocket, &feature);
	const char *text = kernel_text(rocket, bank, feature);

	return (FeatureNote){self->schema->channels.count == 1
	                         ? text
	                         : format_text("%s, on %s", text,
	                                       channels_text(&self->schema->channels, bank->channels,
	                                                     bank->n_channels))};
}

/* A share has no one place; the span is where the output goes farthest the way that counted. */
static void
rocket_locate(const Extractor *self, const Sample *sample, Evidence *evidence)
{
	const Rocket *rocket = self->state;
	int32_t position = evidence->feature;
	const Bank *bank = find_bank(rocket, &position);
	const Reach reach = bank_reach(bank, sample);
	const int32_t margin = N_TAPS / 2 * reach.dilation;
	double strongest = -INFINITY;

	for (int32_t step = reach.first; step < reach.first + reach.count;
	     step += 1 + reach.count / MAX_LOCATED_STEPS)
	{
		double level;
		const double output = bank_output(bank, rocket->weights[bank->kind],
		                                  position % BANK_KERNELS, sample, step, &level);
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
	evidence->description = format_text("%s, %s", kernel_text(rocket, bank, position),
	                                    evidence->below_usual ? "seldom" : "often");
}

static const OptionSpec rocket_options[] = {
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

const Method rocket_method = {
    .name = "rocket",
    .unsupervised = true,
    .options = rocket_options,
    .paper_preset = paper_preset,
    .fit = rocket_fit,
    .load = rocket_load,
    .scratch_size = rocket_scratch_size,
    .transform = rocket_transform,
    .describe_feature = rocket_describe_feature,
    .locate = rocket_locate,
};
