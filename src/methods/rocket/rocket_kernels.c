/*
 * rocket_kernels.c
 *	  Convolves and counts in one pass, with a kernel in each lane; outputs are never stored.
 */
#include "methods/rocket/rocket_kernels.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "base/vector.h"

/*
 * With 32 registers, this many counters and their biases fit beside the weights.  With 16 only the
 * counters do, but reading the rest from the first cache costs less than convolving again.
 */
#define BIASES_PER_PASS 10

/* Channels are summed this many steps at a time, so that the sums stay in the first cache. */
#define SUMMED_STEPS 4096

#define COMPARISONS_BETWEEN_CHECKS 65536

static void
signal(const KernelBank *bank, const Sample *sample, float *restrict signal)
{
	const int32_t length = sample->length - bank->differences;

	signal[0] = 0;
	for (int64_t first = 0; first < length; first += SUMMED_STEPS)
	{
		const int64_t end = LESSER(first + SUMMED_STEPS, length);

		check_cancel();
		memset(signal + first, 0, (end - first) * sizeof(float));
		for (int32_t c = 0; c < bank->n_channels; c++)
		{
			const float *x = sample->values + (int64_t) bank->channels[c] * sample->length;

			if (bank->differences)
				for (int64_t step = first; step < end; step++)
					signal[step] += x[step + 1] - x[step];
			else
				for (int64_t step = first; step < end; step++)
					signal[step] += x[step];
		}
	}
}

/* One vector of kernels against n_biases rows of biases; shares has rows of MAX_LANES. */
VECTOR_INLINE void
count_pass(int64_t n_biases, const float *weights, const float *biases, const float *signal,
           OutputRange range, float *shares)
{
	const int64_t dilation = range.dilation;
	const float *x = signal + range.first - N_TAPS / 2 * dilation;
	VFloat taps[N_TAPS];
	VInt counts[BIASES_PER_PASS] = {0};

	UNROLLED for (int64_t tap = 0; tap < N_TAPS; tap++) taps[tap] =
	    vf_load(weights + tap * MAX_LANES);
	for (int32_t left = range.count; left > 0; left--, x += range.stride)
	{
		VFloat even = taps[0] * x[0];
		VFloat odd = taps[1] * x[dilation];

		UNROLLED for (int64_t tap = 2; tap < N_TAPS; tap++)
		{
			if (tap % 2 == 0)
				even += taps[tap] * x[tap * dilation];
			else
				odd += taps[tap] * x[tap * dilation];
		}
		UNROLLED for (int64_t b = 0; b < n_biases; b++)
		{
			counts[b] = vi_count_above(counts[b], even + odd, vf_load(biases + b * BANK_KERNELS));
		}
	}
	UNROLLED for (int64_t b = 0; b < n_biases; b++)
	{
		vf_store(shares + b * MAX_LANES,
		         __builtin_convertvector(counts[b], VFloat) * (1 / (float) range.count));
	}
}

static void
shares(const KernelBank *bank, const BankWeights weights, const float *signal, OutputRange range,
       float *shares)
{
	float rows[BIASES_PER_PASS][MAX_LANES];

	for (int64_t done = 0, n_biases; done < bank->n_biases; done += n_biases)
	{
		const int64_t n_left = bank->n_biases - done;

		n_biases = ceil_div(n_left, ceil_div(n_left, BIASES_PER_PASS));
		for (int32_t lane = 0; lane < BANK_KERNELS; lane += FLOAT_LANES)
		{
			/* Each number of counters gets its own copy of the loop. */
			UNROLLED for (int64_t n = 1; n <= BIASES_PER_PASS; n++)
			{
				if (n == n_biases)
					count_pass(n, weights[0] + lane, bank->biases + done * BANK_KERNELS + lane,
					           signal, range, rows[0] + lane);
			}
			if ((int64_t) range.count * bank->n_biases > COMPARISONS_BETWEEN_CHECKS)
				check_cancel();
		}
		for (int64_t b = 0; b < n_biases; b++)
			memcpy(shares + (done + b) * BANK_KERNELS, rows[b], BANK_KERNELS * sizeof(float));
	}
}

DEFINE_KERNELS(RocketKernels, rocket_kernels) = {signal, shares};
