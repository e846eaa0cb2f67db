/*
 * bank.c
 *	  The kernels, and what a bank of them reads.
 */
#include "methods/rocket/bank.h"

#include <math.h>

#include "base/numbers.h"

/* Thinning leaves a long series about so many outputs at the least, and at the most. */
#define MIN_THINNED_OUTPUTS 4096
#define MAX_OUTPUTS (1 << 22)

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

/*
 * Outputs half a dilation apart say nearly all that those between them would.  The stride is odd,
 * so that it is seldom in step with a period of the signal.
 */
static int32_t
stride_for(int32_t dilation, int32_t n_steps)
{
	if (n_steps < 2 * MIN_THINNED_OUTPUTS)
		return 1;
	return GREATER(LESSER(dilation / 2, n_steps / MIN_THINNED_OUTPUTS), n_steps / MAX_OUTPUTS) | 1;
}

/* Beyond the signal's length, every dilation leaves only the middle tap on it. */
Reach
bank_reach(const Bank *bank, const Sample *sample)
{
	const int32_t length = GREATER(sample->length - bank->differences, 1);
	const int32_t dilation = LESSER(bank->dilation, length);
	const int32_t margin = N_TAPS / 2 * dilation;
	const int32_t first = bank->padded || length <= 2 * margin ? 0 : margin;
	const int32_t n_steps = length - 2 * first;
	const int32_t stride = stride_for(dilation, n_steps);

	return (Reach){dilation, first, stride, (n_steps - 1) / stride + 1};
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
