/*
 * layer.c
 *	  Stores the banks and runs them over a series.
 */
#include "methods/rocket/layer.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "methods/rocket/rocket_kernels.h"

/* The zeros on each side of a signal. */
static size_t
padding(const RocketLayer *layer, int32_t length)
{
	return (size_t) (N_TAPS / 2) * LESSER(layer->max_dilation, length);
}

size_t
rocket_scratch_size(const Extractor *self, int32_t length)
{
	return (length + 2 * padding(self->state, length)) * sizeof(float);
}

/* The last step is zeroed too, since differences are one step shorter. */
float *
rocket_pad_signal(const RocketLayer *layer, int32_t length, void *scratch)
{
	const size_t n_zeros = padding(layer, length);
	float *signal = (float *) scratch + n_zeros;

	memset(scratch, 0, n_zeros * sizeof(float));
	check_cancel();
	memset(signal + length - 1, 0, (n_zeros + 1) * sizeof(float));
	return signal;
}

static bool
same_signal(const KernelBank *a, const KernelBank *b)
{
	return a->differences == b->differences && a->n_channels == b->n_channels &&
	       memcmp(a->channels, b->channels, sizeof(a->channels)) == 0;
}

void
rocket_transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	const RocketLayer *layer = self->state;
	const RocketKernels *kernels = rocket_kernels();
	float *signal = rocket_pad_signal(layer, sample->length, scratch);

	for (int32_t b = 0; b < layer->n_banks; b++)
	{
		const KernelBank *bank = &layer->banks[b];

		if (b == 0 || !same_signal(bank, bank - 1))
		{
			signal[sample->length - 1] = 0; /* differences are one step shorter */
			kernels->signal(bank, sample, signal);
		}
		kernels->shares(bank, layer->weights[bank->kind], signal, bank_output_range(bank, sample),
		                features + layer->first_features[b]);
	}
}

/*
 * The number of banks.  For each: its kind, dilation, padded, differences, the number of channels,
 * the channels, the number of biases of one kernel, and the biases.
 */
void
write_layer(Writer *out, const RocketLayer *layer)
{
	write_int(out, layer->n_banks);
	for (const KernelBank *bank = layer->banks; bank < layer->banks + layer->n_banks; bank++)
	{
		write_int(out, bank->kind);
		write_int(out, bank->dilation);
		write_int(out, bank->padded);
		write_int(out, bank->differences);
		write_int(out, bank->n_channels);
		write_ints(out, bank->channels, bank->n_channels);
		write_int(out, bank->n_biases);
		write_floats(out, bank->biases, (int64_t) bank->n_biases * BANK_KERNELS);
	}
}

/* The two blocks are the banks on values and those on differences. */
void
rocket_keep_blocks(const Extractor *self, const bool *kept, Writer *bytes)
{
	const RocketLayer *layer = self->state;
	RocketLayer narrow = {0, NEW_ARRAY(layer->n_banks, KernelBank)};

	ASSERT(self->n_blocks == 2);
	for (const KernelBank *bank = layer->banks; bank < layer->banks + layer->n_banks; bank++)
		if (kept[bank->differences])
			narrow.banks[narrow.n_banks++] = *bank;
	*bytes = writer_start();
	write_layer(bytes, &narrow);
}

RocketLayer
read_layer(Reader *in, const Schema *schema)
{
	RocketLayer layer = {
	    read_count(in, 1, MAX_FEATURES / BANK_KERNELS, BANK_KERNELS * sizeof(float))};

	layer.banks = NEW_ZEROS(layer.n_banks, KernelBank);
	layer.first_features = NEW_ZEROS(layer.n_banks + 1, int32_t);
	for (int32_t b = 0; b < layer.n_banks; b++)
	{
		KernelBank *bank = &layer.banks[b];

		bank->kind = read_int(in, 0, N_BANK_KINDS - 1);
		bank->dilation = read_int(in, 1, MAX_SERIES_VALUES);
		bank->padded = read_int(in, 0, 1);
		bank->differences = read_int(in, b > 0 && bank[-1].differences, 1);
		bank->n_channels = read_int(in, 1, MAX_SUMMED_CHANNELS);
		for (int32_t c = 0; c < bank->n_channels; c++)
			bank->channels[c] =
			    read_int(in, c == 0 ? 0 : bank->channels[c - 1] + 1, schema->channels.count - 1);
		bank->n_biases = read_int(in, 1, (MAX_FEATURES - layer.first_features[b]) / BANK_KERNELS);
		bank->biases = read_floats(in, bank_features(bank));
		layer.first_features[b + 1] = layer.first_features[b] + bank_features(bank);
		layer.max_dilation = GREATER(layer.max_dilation, bank->dilation);
	}
	layer.weights = NEW_ALIGNED(N_BANK_KINDS, BankWeights);
	bank_weights(layer.weights);
	return layer;
}
