/*
 * layer.c
 *	  Stores the banks and runs them over a series.
 */
#include "methods/rocket/layer.h"

#include <stdlib.h>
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
	return (length + 2 * padding(self->state, length) + MAX_LANES) * sizeof(float);
}

/* The last step is zeroed too, since differences are one step shorter. */
float *
rocket_pad_signal(const RocketLayer *layer, int32_t length, void *scratch)
{
	const size_t n_zeros = padding(layer, length);
	float *signal = (float *) scratch + n_zeros;

	memset(scratch, 0, n_zeros * sizeof(float));
	check_cancel();
	memset(signal + length - 1, 0, (1 + n_zeros + MAX_LANES) * sizeof(float));
	return signal;
}

static int
compare_signals(const KernelBank *a, const KernelBank *b)
{
	if (a->differences != b->differences)
		return a->differences - b->differences;
	if (a->n_channels != b->n_channels)
		return a->n_channels - b->n_channels;
	for (int32_t c = 0; c < a->n_channels; c++)
		if (a->channels[c] != b->channels[c])
			return a->channels[c] - b->channels[c];
	return 0;
}

/* Orders pointers to banks by their signals, and then by the steps of it that they read. */
static int
compare_inputs(const void *left, const void *right)
{
	const KernelBank *a = *(const KernelBank *const *) left;
	const KernelBank *b = *(const KernelBank *const *) right;
	const int by_signal = compare_signals(a, b);

	if (by_signal != 0)
		return by_signal;
	return a->dilation != b->dilation ? a->dilation - b->dilation : a->padded - b->padded;
}

void
rocket_transform(const Extractor *self, const Sample *sample, void *scratch, float *features)
{
	const RocketLayer *layer = self->state;
	const RocketKernels *kernels = rocket_kernels();
	const KernelBank *const *banks = layer->by_input;
	float *signal = rocket_pad_signal(layer, sample->length, scratch);

	for (int32_t first = 0, end = 0; first < layer->n_banks; first = end)
	{
		while (++end < layer->n_banks && compare_inputs(&banks[first], &banks[end]) == 0)
			;
		if (first == 0 || compare_signals(banks[first - 1], banks[first]) != 0)
		{
			signal[sample->length - 1] = 0; /* differences are one step shorter */
			kernels->signal(banks[first], sample, signal);
		}
		kernels->shares(layer, banks + first, end - first, signal,
		                bank_output_range(banks[first], sample), features);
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
	layer.by_input = NEW_ARRAY(layer.n_banks, const KernelBank *);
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
		layer.by_input[b] = bank;
	}
	qsort(layer.by_input, layer.n_banks, sizeof(const KernelBank *), compare_inputs);
	layer.kinds = NEW_ZEROS(N_BANK_KINDS, BankKind);
	bank_kinds(layer.kinds);
	return layer;
}
