/*
 * rocket_kernels.c
 *	  Convolves and counts in one pass; outputs are never stored.
 *
 * A kernel's output is 3 (x_a + x_b + x_c) - S, where a, b and c are its heavy taps and S is the
 * sum of all nine.  With steps in the lanes, the terms 3 x_k - S / 3 are computed once for all
 * kernels, and an output then costs two additions.  But the lanes of each counter must be added up
 * in the end.  So a short range has a kernel in each lane instead, and multiplies all nine taps.
 * So has a strided range, whose steps cannot be loaded as a vector.  Steps in the lanes make
 * mts_predict about 1.4 times as fast on series of a few hundred steps.
 */
#include "methods/rocket/rocket_kernels.h"

#include <math.h>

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

/* Terms are computed for this many steps at a time, so that they stay in the first cache. */
#define BLOCK_STEPS 512
#define BLOCK_VECTORS (BLOCK_STEPS / FLOAT_LANES)

/* On fewer steps, adding up the lanes costs more than the shared terms save. */
#define MIN_STEPS_IN_LANES (3 * FLOAT_LANES)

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
count_in_kernel_lanes(int64_t n_biases, const float *weights, const float *biases,
                      const float *signal, OutputRange range, float *shares)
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

/* The biases that the next pass takes.  The passes are as few and as equal as they can be. */
VECTOR_INLINE int64_t
biases_in_pass(int64_t n_left)
{
	return n_left <= BIASES_PER_PASS ? n_left : ceil_div(n_left, ceil_div(n_left, BIASES_PER_PASS));
}

static void
shares_by_kernel(const KernelBank *bank, const BankKind *kind, const float *signal,
                 OutputRange range, float *shares)
{
	float rows[BIASES_PER_PASS][MAX_LANES];

	for (int64_t done = 0, n_biases; done < bank->n_biases; done += n_biases)
	{
		n_biases = biases_in_pass(bank->n_biases - done);
		for (int32_t lane = 0; lane < BANK_KERNELS; lane += FLOAT_LANES)
		{
			/* Each number of counters gets its own copy of the loop. */
			UNROLLED for (int64_t n = 1; n <= BIASES_PER_PASS; n++)
			{
				if (n == n_biases)
					count_in_kernel_lanes(n, kind->weights[0] + lane,
					                      bank->biases + done * BANK_KERNELS + lane, signal, range,
					                      rows[0] + lane);
			}
			if ((int64_t) range.count * bank->n_biases > COMPARISONS_BETWEEN_CHECKS)
				check_cancel();
		}
		for (int64_t b = 0; b < n_biases; b++)
			memcpy(shares + (done + b) * BANK_KERNELS, rows[b], BANK_KERNELS * sizeof(float));
	}
}

/* The terms of a block of steps.  Past its last step they are -infinity, and exceed no bias. */
typedef struct TermBlock
{
	int32_t n_vectors;
	VFloat terms[BLOCK_VECTORS][N_TAPS];
} TermBlock;

/* first_taps is the first tap of the first step. */
static void
compute_terms(const float *first_taps, int64_t dilation, int32_t n_steps, TermBlock *block)
{
	block->n_vectors = (int32_t) ceil_div(n_steps, FLOAT_LANES);
	for (int32_t v = 0, step = 0; v < block->n_vectors; v++, step += FLOAT_LANES)
	{
		VFloat x[N_TAPS];

		UNROLLED for (int64_t tap = 0; tap < N_TAPS; tap++) x[tap] =
		    vf_load(first_taps + step + tap * dilation);

		const VFloat sum = (x[0] + x[1] + x[2]) + (x[3] + x[4] + x[5]) + (x[6] + x[7] + x[8]);
		const VFloat third =
		    vf_select(vi_iota() + step < n_steps, sum * (1.0F / 3), vf_splat(INFINITY));

		UNROLLED for (int tap = 0; tap < N_TAPS; tap++) block->terms[v][tap] = 3 * x[tap] - third;
	}
}

/* Every kernel against n_biases rows of biases; counts has a row for each. */
VECTOR_INLINE void
count_in_step_lanes(int64_t n_biases, const BankKind *kind, const float *biases,
                    const TermBlock *block, VInt counts[][MAX_LANES])
{
	for (int32_t kernel = 0; kernel < BANK_KERNELS; kernel++)
	{
		const VFloat *a = &block->terms[0][kind->heavy_taps[kernel][0]];
		const VFloat *b = &block->terms[0][kind->heavy_taps[kernel][1]];
		const VFloat *c = &block->terms[0][kind->heavy_taps[kernel][2]];
		const int64_t end = (int64_t) block->n_vectors * N_TAPS;
		VInt above[BIASES_PER_PASS] = {0};
		int64_t at = 0;

		do
		{
			const VFloat output = a[at] + b[at] + c[at];

			UNROLLED for (int64_t i = 0; i < n_biases; i++) above[i] =
			    vi_count_above(above[i], output, vf_splat(biases[i * BANK_KERNELS + kernel]));
		} while ((at += N_TAPS) < end);
		UNROLLED for (int64_t i = 0; i < n_biases; i++) counts[i][kernel] = above[i];
	}
	UNROLLED for (int64_t i = 0; i < n_biases; i++)
	    memset(&counts[i][BANK_KERNELS], 0, (MAX_LANES - BANK_KERNELS) * sizeof(VInt));
}

/* Adds per_output to the share of each bias, for each of the block's outputs that is above it. */
static void
add_shares_by_step(const KernelBank *bank, const BankKind *kind, const TermBlock *block,
                   float per_output, float *shares)
{
	VInt counts[BIASES_PER_PASS][MAX_LANES];

	for (int64_t done = 0, n_biases; done < bank->n_biases; done += n_biases)
	{
		n_biases = biases_in_pass(bank->n_biases - done);
		UNROLLED for (int64_t n = 1; n <= BIASES_PER_PASS; n++)
		{
			if (n == n_biases)
				count_in_step_lanes(n, kind, bank->biases + done * BANK_KERNELS, block, counts);
		}
		for (int64_t b = 0; b < n_biases; b++, shares += BANK_KERNELS)
		{
			float row[MAX_LANES];

			UNROLLED for (int32_t lane = 0; lane < MAX_LANES; lane += FLOAT_LANES)
			    vf_store(row + lane, __builtin_convertvector(vi_sums(counts[b] + lane), VFloat));
			for (int32_t kernel = 0; kernel < BANK_KERNELS; kernel++)
				shares[kernel] += row[kernel] * per_output;
		}
	}
}

static void
shares(const RocketLayer *layer, const KernelBank *const *banks, int32_t n_banks,
       const float *signal, OutputRange range, float *features)
{
	const bool by_kernel = range.stride > 1 || range.count < MIN_STEPS_IN_LANES;
	const float *first_taps = signal + range.first - N_TAPS / 2 * (int64_t) range.dilation;
	TermBlock block;

	for (int32_t b = 0; b < n_banks; b++)
	{
		float *own = features + layer->first_features[banks[b] - layer->banks];

		if (by_kernel)
			shares_by_kernel(banks[b], &layer->kinds[banks[b]->kind], signal, range, own);
		else
			memset(own, 0, bank_features(banks[b]) * sizeof(float));
	}
	for (int32_t step = 0; step < range.count && !by_kernel; step += BLOCK_STEPS)
	{
		compute_terms(first_taps + step, range.dilation, LESSER(BLOCK_STEPS, range.count - step),
		              &block);
		for (int32_t b = 0; b < n_banks; b++)
			add_shares_by_step(banks[b], &layer->kinds[banks[b]->kind], &block,
			                   1 / (float) range.count,
			                   features + layer->first_features[banks[b] - layer->banks]);
		if (range.count > BLOCK_STEPS)
			check_cancel();
	}
}

DEFINE_KERNELS(RocketKernels, rocket_kernels) = {signal, shares};
