/*
 * bank.c
 *	  The kernels, and what a bank of them reads.
 */
#include "methods/rocket/bank.h"

#include <math.h>

#include "base/numbers.h"
#include "base/error.h"

/* The outputs on a long series are subsampled, to a number roughly between these. */
#define MIN_SUBSAMPLED_OUTPUTS 4096
#define MAX_OUTPUTS (1 << 22)

/* Kernels are dealt to the kinds in turn, so that each kind has some of every form. */
void
bank_kinds(BankKind kinds[N_BANK_KINDS])
{
	int32_t n_dealt = 0;

	for (uint32_t heavy = 0; heavy < 1U << N_TAPS; heavy++)
	{
		if (__builtin_popcount(heavy) != N_HEAVY_TAPS)
			continue;

		BankKind *kind = &kinds[n_dealt % N_BANK_KINDS];
		const int32_t kernel = n_dealt++ / N_BANK_KINDS;

		for (int32_t tap = 0, n_heavy = 0; tap < N_TAPS; tap++)
		{
			kind->weights[tap][kernel] = (heavy >> tap) & 1 ? 2 : -1;
			if ((heavy >> tap) & 1)
				kind->heavy_taps[kernel][n_heavy++] = tap;
		}
	}
}

/*
 * A share of outputs hardly changes when only every stride-th one is counted, for a stride of up to
 * half the dilation.  The stride is odd, so that it seldom divides a period of the signal.
 */
static int32_t
stride_for(int32_t dilation, int32_t n_steps)
{
	if (n_steps < 2 * MIN_SUBSAMPLED_OUTPUTS)
		return 1;
	return GREATER(LESSER(dilation / 2, n_steps / MIN_SUBSAMPLED_OUTPUTS), n_steps / MAX_OUTPUTS) |
	       1;
}

/* A dilation is capped at the signal's length, where only the middle tap still meets the signal. */
OutputRange
bank_output_range(const KernelBank *bank, const Sample *sample)
{
	const int32_t length = GREATER(sample->length - bank->differences, 1);
	const int32_t dilation = LESSER(bank->dilation, length);
	const int32_t margin = N_TAPS / 2 * dilation;
	const int32_t first = bank->padded || length <= 2 * margin ? 0 : margin;
	const int32_t n_steps = length - 2 * first;
	const int32_t stride = stride_for(dilation, n_steps);

	ASSERT(n_steps > 0);
	return (OutputRange){dilation, first, stride, (n_steps - 1) / stride + 1};
}

double
bank_output(const KernelBank *bank, const BankKind *kind, int32_t kernel, const Sample *sample,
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

			output +=
			    (double) kind->weights[tap][kernel] * (bank->differences ? x[1] - x[0] : x[0]);
			*level += fabsf(x[0]);
		}
	}
	return output;
}
