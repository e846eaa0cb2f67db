/*
 * bank.c
 *	  The kernels, and what a bank of them reads.
 */
#include "rocket/bank.h"

#include <math.h>

#include "base/numbers.h"
#include "learn/method.h"

/* Kernels are dealt to the kinds in turn, so that each kind has some of every form. */
void
bank_weights(BankWeights weights[N_BANK_KINDS])
{
	int32_t kernel = 0;

	for (uint32_t heavy = 0; heavy < 1U << N_TAPS; heavy++)
	{
		if (__builtin_popcount(heavy) != 3)
			continue;
		for (int32_t tap = 0; tap < N_TAPS; tap++)
			weights[kernel % N_BANK_KINDS][tap][kernel / N_BANK_KINDS] =
			    (heavy >> tap) & 1 ? 2 : -1;
		kernel++;
	}
}

int32_t
bank_signal_length(const Bank *bank, const Sample *sample)
{
	return GREATER(sample->length - bank->differences, 1);
}

/* Beyond the signal's length, every dilation leaves only the middle tap on it. */
Reach
bank_reach(const Bank *bank, const Sample *sample)
{
	const int32_t length = bank_signal_length(bank, sample);
	const int32_t dilation = LESSER(bank->dilation, length);
	const int32_t margin = N_TAPS / 2 * dilation;

	if (bank->padded || length <= 2 * margin)
		return (Reach){dilation, 0, length};
	return (Reach){dilation, margin, length - 2 * margin};
}

double
bank_output(const Bank *bank, const BankWeights weights, int32_t kernel, const Sample *sample,
            int32_t step, double *level)
{
	const int32_t length = sample->length - bank->differences;
	double output = 0;

	*level = 0;
	for (int32_t tap = 0; tap < N_TAPS; tap++)
	{
		const int64_t at = step + (int64_t) (tap - N_TAPS / 2) * bank->dilation;

		for (int32_t c = 0; c < bank->n_channels && at >= 0 && at < length; c++)
		{
			const float *x = sample->values + (int64_t) bank->channels[c] * sample->length + at;

			output += (double) weights[tap][kernel] * (bank->differences ? x[1] - x[0] : x[0]);
			*level += fabsf(x[0]);
		}
	}
	return output;
}

void
bank_write(Writer *out, const Bank *bank)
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

Bank
bank_read(Reader *in, int32_t n_channels)
{
	Bank bank = {.kind = read_int(in, 0, N_BANK_KINDS - 1)};

	bank.dilation = read_int(in, 1, MAX_SERIES_VALUES);
	bank.padded = read_int(in, 0, 1);
	bank.differences = read_int(in, 0, 1);
	bank.n_channels = read_int(in, 1, MAX_SUMMED_CHANNELS);
	for (int32_t c = 0; c < bank.n_channels; c++)
		bank.channels[c] = read_int(in, c == 0 ? 0 : bank.channels[c - 1] + 1, n_channels - 1);
	bank.n_biases = read_int(in, 1, MAX_FEATURES / BANK_KERNELS);
	bank.biases = read_floats(in, (int64_t) bank.n_biases * BANK_KERNELS);
	return bank;
}
