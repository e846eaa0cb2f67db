/*
 * draw.c
 *	  Fits rocket: spreads the features over dilations, and draws each bank's channels and biases.
 *
 * Nothing is learned from labels.  A bias is a quantile of its kernel's outputs on one row.
 */
#include "methods/rocket/layer.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"

#define DEFAULT_FEATURES 10000
#define BIASES_TIMES_CHANNELS 16
#define MIN_BIASES 2

/* Quantiles are drawn at random anyway, so a few of a row's outputs are as good as all of them. */
#define QUANTILE_SAMPLES 16

/* A bias is raised by this share of its inputs' size, so that an equal output never exceeds it. */
#define TIE_MARGIN 2e-6

/* Steps of the golden ratio spread any number of quantiles evenly. */
#define GOLDEN_FRACTION 0.3819660112501051

typedef struct LayerDraw
{
	const TrainingSet *set;
	Random random;
	BankKind kinds[N_BANK_KINDS];
	double quantile;
	RocketLayer layer;
} LayerDraw;

/* Draws distinct channels, in ascending order.  The logarithm of their number is uniform. */
static void
draw_channels(LayerDraw *draw, KernelBank *bank)
{
	const int32_t n_channels = draw->set->schema->channels.count;
	const int32_t most = LESSER(n_channels, MAX_SUMMED_CHANNELS);
	const int32_t wanted = (int32_t) pow(most + 1, random_uniform(&draw->random));

	while (bank->n_channels < LESSER(wanted, most))
	{
		int32_t channel = (int32_t) random_below(&draw->random, n_channels - bank->n_channels);
		int32_t at = 0;

		for (; at < bank->n_channels && bank->channels[at] <= channel; at++)
			channel++;
		for (int32_t c = bank->n_channels++; c > at; c--)
			bank->channels[c] = bank->channels[c - 1];
		bank->channels[at] = channel;
	}
}

static void
draw_biases(LayerDraw *draw, const KernelBank *bank, int32_t kernel, float *biases)
{
	const Sample *row = &draw->set->rows[random_below(&draw->random, draw->set->n_rows)];
	const OutputRange range = bank_output_range(bank, row);
	float outputs[QUANTILE_SAMPLES];

	/* Take a stratified sample: one output from each of several equal stretches, kept sorted. */
	for (int32_t i = 0; i < QUANTILE_SAMPLES; i++)
	{
		const double place = (i + random_uniform(&draw->random)) / QUANTILE_SAMPLES;
		const int32_t step = range.first + (int32_t) (place * range.count) * range.stride;
		double level;
		const double output =
		    bank_output(bank, &draw->kinds[bank->kind], kernel, row, step, &level);

		insert_ascending(outputs, i, (float) (output + TIE_MARGIN * (level + 1)));
	}

	for (int64_t b = 0; b < bank->n_biases; b++)
	{
		draw->quantile += GOLDEN_FRACTION;
		draw->quantile -= draw->quantile >= 1;

		const double rank = draw->quantile * (QUANTILE_SAMPLES - 1);
		const int32_t below = (int32_t) rank;

		biases[b * BANK_KERNELS + kernel] =
		    (float) (outputs[below] + (rank - below) * (outputs[below + 1] - outputs[below]));
	}
}

/* All the kernels at one dilation; half are padded, and the halves swap each time. */
static void
draw_banks(LayerDraw *draw, int32_t dilation, bool differences, int32_t n_biases)
{
	RocketLayer *layer = &draw->layer;

	for (int32_t kind = 0; kind < N_BANK_KINDS; kind++)
	{
		float *biases = NEW_ARRAY((size_t) n_biases * BANK_KERNELS, float);
		KernelBank bank = {.kind = kind,
		                   .dilation = dilation,
		                   .padded = (kind + layer->n_banks / N_BANK_KINDS) % 2 == 0,
		                   .differences = differences,
		                   .n_biases = n_biases,
		                   .biases = biases};

		check_cancel();
		draw_channels(draw, &bank);
		for (int32_t kernel = 0; kernel < BANK_KERNELS; kernel++)
			draw_biases(draw, &bank, kernel, biases);
		layer->banks[layer->n_banks++] = bank;
	}
}

/*
 * With many channels, a new sum of channels adds more than another bias on the same sum does.  So
 * the more channels there are, the fewer biases each bank gets.
 */
static void
draw_dilation(LayerDraw *draw, int32_t dilation, bool differences, int32_t n_biases)
{
	const int32_t n_channels = draw->set->schema->channels.count;
	const int32_t per_bank =
	    n_channels == 1 ? n_biases : GREATER(BIASES_TIMES_CHANNELS / n_channels, MIN_BIASES);

	for (int32_t n_left = n_biases; n_left > 0; n_left -= per_bank)
		draw_banks(draw, dilation, differences, LESSER(n_left, per_bank));
}

/*
 * Dilations rise exponentially from 1 to the one at which a kernel spans the series.  Those that
 * round to the same number pool their biases, so small dilations get the most.
 */
static void
draw_signal(LayerDraw *draw, int32_t length, bool differences, int32_t biases_per_kernel,
            int32_t max_dilations)
{
	const int32_t n_steps = LESSER(biases_per_kernel, max_dilations);
	const double widest = GREATER((length - differences - 1.0) / (N_TAPS - 1), 1);
	int32_t dilation = 1;
	int32_t n_drawn = 0;

	for (int64_t step = 1; step <= n_steps; step++)
	{
		const int32_t next =
		    step < n_steps ? (int32_t) (pow(widest, (double) step / (n_steps - 1)) + 1e-9) : 0;
		const int32_t n_due = (int32_t) ceil_div(step * biases_per_kernel, n_steps);

		if (next == dilation)
			continue;
		draw_dilation(draw, dilation, differences, n_due - n_drawn);
		dilation = next;
		n_drawn = n_due;
	}
}

RocketLayer
draw_layer(const Fit *fit)
{
	const int32_t n_features = fit_choose_int(
	    fit, "features", LESSER(DEFAULT_FEATURES, feature_budget(fit->set->n_rows, 1)));
	const int32_t per_kernel = n_features / N_KERNELS;
	const int32_t of_differences = option_bool(fit->options, "differences") ? per_kernel / 2 : 0;
	const int32_t max_dilations =
	    (int32_t) ceil_div(option_int(fit->options, "dilations"), of_differences > 0 ? 2 : 1);
	const int32_t length = training_set_median_length(fit->set);
	LayerDraw draw = {fit->set, random_start(fit->seed, 0)};

	draw.layer.banks = NEW_ARRAY(n_features / BANK_KERNELS, KernelBank);
	bank_kinds(draw.kinds);
	draw_signal(&draw, length, false, per_kernel - of_differences, max_dilations);
	draw_signal(&draw, length, true, of_differences, max_dilations);
	ASSERT(draw.layer.n_banks <= n_features / BANK_KERNELS);
	return draw.layer;
}
