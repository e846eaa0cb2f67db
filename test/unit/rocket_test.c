/*
 * rocket_test.c
 *	  rocket against a plain convolution.
 *
 * The oracle uses none of rocket's headers.  It reads a fit's bytes as docs/formats.md describes
 * them, makes its own kernels, and convolves in double precision.
 */
#include "fleet.h"

#include "methods/rocket/rocket.h"

/* An output this close to a bias may fall on either side of it in single precision. */
#define ROUNDING 1e-4

typedef struct StoredBank
{
	int32_t kind;
	int64_t dilation;
	bool padded;
	bool differences;
	int32_t n_channels;
	const int32_t *channels;
	int64_t n_biases;
	const float *biases;
} StoredBank;

static StoredBank
next_bank(Reader *in)
{
	StoredBank bank;

	bank.kind = read_int(in, 0, 5);
	bank.dilation = read_int(in, 1, INT32_MAX);
	bank.padded = read_int(in, 0, 1);
	bank.differences = read_int(in, 0, 1);
	bank.n_channels = read_int(in, 1, 9);
	bank.channels = read_ints(in, bank.n_channels, 0, INT32_MAX);
	bank.n_biases = read_int(in, 1, INT32_MAX);
	bank.biases = read_floats(in, 14 * bank.n_biases);
	return bank;
}

/* Counting the triples of heavy taps in this order counts their 9-bit numbers upwards. */
static void
make_kernel(int32_t number, double weights[9])
{
	for (int32_t c = 2; c < 9; c++)
		for (int32_t b = 1; b < c; b++)
			for (int32_t a = 0; a < b; a++)
				if (number-- == 0)
					for (int32_t tap = 0; tap < 9; tap++)
						weights[tap] = tap == a || tap == b || tap == c ? 2 : -1;
}

/* Sets the outputs that count, for one of a bank's 14 kernels, and returns their number. */
static int64_t
convolve(const StoredBank *bank, int32_t kernel, const Sample *sample, double *outputs)
{
	const int64_t length = sample->length - bank->differences;
	const int64_t dilation = LESSER(bank->dilation, GREATER(length, 1));
	const int64_t skipped = !bank->padded && length > 8 * dilation ? 4 * dilation : 0;
	const int64_t n_steps = GREATER(length, 1) - 2 * skipped;
	const int64_t stride = n_steps < 8192 ? 1 : LESSER(dilation / 2, n_steps / 4096) | 1;
	double *signal = NEW_ZEROS(length + 1 + 8 * dilation, double);
	double weights[9] = {0};
	int64_t count = 0;

	make_kernel(bank->kind + 6 * kernel, weights);
	for (int32_t c = 0; c < bank->n_channels; c++)
	{
		const float *x = sample->values + (int64_t) bank->channels[c] * sample->length;

		for (int64_t t = 0; t < length; t++)
			signal[4 * dilation + t] += bank->differences ? (double) x[t + 1] - x[t] : x[t];
	}
	for (int64_t t = skipped; t < skipped + n_steps; t += stride, count++)
	{
		outputs[count] = 0;
		for (int32_t tap = 0; tap < 9; tap++)
			outputs[count] += weights[tap] * signal[t + tap * dilation];
	}
	mem_free(signal);
	return count;
}

static double
share_above(const double *outputs, int64_t count, double level)
{
	double n_above = 0;

	for (int64_t i = 0; i < count; i++)
		n_above += outputs[i] > level;
	return n_above / (double) count;
}

static Sample
noise(int32_t n_channels, int32_t length)
{
	float *values = NEW_ARRAY((size_t) n_channels * length, float);
	Random random = random_start(length, n_channels);

	for (int32_t i = 0; i < n_channels * length; i++)
		values[i] = (float) random_normal(&random);
	return (Sample){values, length};
}

/* Fits to one row of noise, and checks every feature of another, which may be that same row. */
static void
check_fit(int32_t n_channels, int32_t fitted_length, int32_t length, int32_t biases_per_kernel,
          int32_t n_dilations)
{
	const Schema schema = {.channels.count = n_channels};
	Sample row = noise(n_channels, fitted_length);
	const Sample sample = noise(n_channels, length);
	const TrainingSet set = {.schema = &schema, .n_rows = 1, .rows = &row};
	Settings given = {0};
	Writer bytes = writer_start();

	settings_put(&given, "features", (SettingValue) NUMBER_VALUE(84 * biases_per_kernel));
	settings_put(&given, "dilations", (SettingValue) NUMBER_VALUE(n_dilations));

	const Settings options = method_resolve_options(&rocket_method, &given);

	rocket_method.fit(&(Fit){.set = &set, .options = &options, .out = &bytes});

	Reader in = reader_of(&bytes);
	Extractor extractor = {.method = &rocket_method, .schema = &schema};

	rocket_method.load(&extractor, &in);
	assert_int_equal(extractor.n_features, 84 * biases_per_kernel);

	float *features = NEW_ARRAY(extractor.n_features, float);
	double *outputs = NEW_ARRAY(length, double);
	int64_t first = 0;

	extractor_transform_rows(&extractor, &sample, 1, features);
	in = reader_of(&bytes);
	for (int32_t n_banks = read_int(&in, 1, INT32_MAX); n_banks > 0; n_banks--)
	{
		const StoredBank bank = next_bank(&in);

		for (int32_t kernel = 0; kernel < 14; kernel++)
		{
			const int64_t count = convolve(&bank, kernel, &sample, outputs);

			for (int64_t at = kernel; at < 14 * bank.n_biases; at += 14)
			{
				const double least = share_above(outputs, count, bank.biases[at] + ROUNDING);
				const double most = share_above(outputs, count, bank.biases[at] - ROUNDING);

				assert_close(features[first + at], (least + most) / 2, (most - least) / 2 + 1e-6);

				/* A bias is a quantile of the outputs on a training row, so it lies among them. */
				if (length == fitted_length)
					assert_true(most > 0 && least < 1);
			}
		}
		first += 14 * bank.n_biases;
	}
	assert_int_equal(first, extractor.n_features);
}

/* Down to series that are shorter than a kernel, or than one dilation. */
static void
features_match_at_every_length(void **state)
{
	for (int32_t length = 1; length <= 100; length += length < 20 ? 1 : 10)
		check_fit(1 + length % 4, 80, length, 8, 8);
	for (int32_t length = 511; length <= 514; length++) /* around the end of a block of steps */
		check_fit(1 + length % 2, 80, length, 8, 8);
	check_fit(1, 80, 1300, 8, 8);
}

/* Each of the two vector loops has a copy for each number of biases in a pass. */
static void
features_match_for_any_number_of_biases(void **state)
{
	for (int32_t n_biases = 1; n_biases <= 23; n_biases++)
		for (int32_t length = 10; length <= 70; length += 60)
			check_fit(1, length, length, 2 * n_biases, 1);
}

static void
features_match_where_outputs_are_subsampled(void **state)
{
	check_fit(1, 700, 8192, 4, 4);
	check_fit(2, 700, 13001, 4, 4);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(features_match_at_every_length),
	    cmocka_unit_test(features_match_for_any_number_of_biases),
	    cmocka_unit_test(features_match_where_outputs_are_subsampled),
	};

	return RUN_TESTS(tests);
}
