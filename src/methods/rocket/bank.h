/*
 * bank.h
 *	  Kernels that run together.
 *
 * There are 84 kernels of 9 taps, one for each way to choose the three that weigh 2; the others
 * weigh -1.  They are split into six banks of 14.  Within a bank all read the same signal at the
 * same dilation, so one pass over it serves them all.
 */
#ifndef MTS_ROCKET_BANK_H
#define MTS_ROCKET_BANK_H

#include "base/simd.h"
#include "dataset/schema.h"

#define N_TAPS 9
#define N_HEAVY_TAPS 3
#define N_KERNELS 84
#define BANK_KERNELS 14
#define N_BANK_KINDS (N_KERNELS / BANK_KERNELS)
#define MAX_SUMMED_CHANNELS 9

typedef struct KernelBank
{
	int32_t kind; /* which 14 kernels */
	int32_t dilation;
	bool padded;      /* with zeros, so that every step has an output */
	bool differences; /* the signal is the change from each step to the next */
	int32_t n_channels;
	int32_t channels[MAX_SUMMED_CHANNELS]; /* whose sum is the signal; ascending */
	int32_t n_biases;                      /* for each kernel */
	const float *biases;                   /* n_biases by BANK_KERNELS */
} KernelBank;

static inline int32_t
bank_features(const KernelBank *bank)
{
	return bank->n_biases * BANK_KERNELS;
}

/* The kernels of one kind of bank, in two forms. */
typedef struct BankKind
{
	float weights[N_TAPS][MAX_LANES];               /* a kernel in each column */
	int32_t heavy_taps[BANK_KERNELS][N_HEAVY_TAPS]; /* those that weigh 2 */
} BankKind;

extern void bank_kinds(BankKind kinds[N_BANK_KINDS]);

/*
 * The outputs that a share is taken over: count of them, centred on steps stride apart from first.
 */
typedef struct OutputRange
{
	int32_t dilation;
	int32_t first;
	int32_t stride;
	int32_t count;
} OutputRange;

/* A series too short for a whole kernel is padded, whatever the bank says. */
extern OutputRange bank_output_range(const KernelBank *bank, const Sample *sample);

/* One kernel's output at one step.  level gets the sum of its inputs' absolute values. */
extern double bank_output(const KernelBank *bank, const BankKind *kind, int32_t kernel,
                          const Sample *sample, int32_t step, double *level);

#endif
