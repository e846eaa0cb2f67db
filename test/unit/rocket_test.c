/*
 * rocket_test.c
 *	  The thinned outputs of rocket's kernels on long series, against direct convolution.
 */
#include "support.h"

#include "methods/rocket/layer.h"

#define N_BIASES 3

static float *
noise(Random *random, int32_t count)
{
	float *values = NEW_ARRAY(count, float);

	for (int32_t i = 0; i < count; i++)
		values[i] = (float) random_normal(random);
	return values;
}

static void
only_long_series_are_thinned(void **state)
{
	const Bank wide = {.dilation = 100, .padded = true};
	const Bank narrow = {.dilation = 3, .padded = true};

	assert_int_equal(bank_reach(&wide, &(Sample){.length = 8000}).count, 8000);
	assert_int_equal(bank_reach(&narrow, &(Sample){.length = 1000000}).count, 1000000);
	assert_in_range(bank_reach(&wide, &(Sample){.length = 10000}).count, 3000, 5000);
	assert_in_range(bank_reach(&wide, &(Sample){.length = 1000000}).stride, 25, 51);
}

static void
thinned_shares_match_direct_convolution(void **state)
{
	const int32_t length = 15001;
	Random random = random_start(1, 0);
	const Sample sample = {noise(&random, 2 * length), length};
	const float *biases = noise(&random, N_BIASES * BANK_KERNELS);
	Bank banks[] = {{0, 40, true, false, 2, {0, 1}, N_BIASES, biases},
	                {3, 700, false, false, 1, {1}, N_BIASES, biases},
	                {5, 9, true, true, 2, {0, 1}, N_BIASES, biases}};
	Writer bytes = writer_start();

	write_layer(&bytes, &(Layer){COUNT_OF(banks), banks});

	Reader in = reader_of(&bytes);
	const Layer layer = read_layer(&in, &(Schema){.channels.count = 2});
	float shares[COUNT_OF(banks)][N_BIASES * BANK_KERNELS];

	layer_transform(&layer, &sample, NEW_SCRATCH(layer_scratch_size(&layer, length), char),
	                (float *) shares);
	for (int32_t b = 0; b < COUNT_OF(banks); b++)
	{
		const Reach reach = bank_reach(&banks[b], &sample);

		assert_true(reach.stride > 1);
		assert_in_range(length - banks[b].differences - 2 * reach.first -
		                    (reach.count - 1) * reach.stride,
		                1, reach.stride);
		for (int32_t at = 0; at < N_BIASES * BANK_KERNELS; at++)
		{
			double n_above = 0;
			double level;

			for (int32_t i = 0; i < reach.count; i++)
				n_above +=
				    bank_output(&banks[b], layer.weights[banks[b].kind], at % BANK_KERNELS, &sample,
				                reach.first + i * reach.stride, &level) > biases[at];
			assert_close(shares[b][at], n_above / reach.count, 1e-6);
		}
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(only_long_series_are_thinned),
	    cmocka_unit_test(thinned_shares_match_direct_convolution),
	};

	return RUN_TESTS(tests);
}
