/*
 * scale_test.c
 *	  The scaling of a series that is too large to be taken at once.
 */
#include "support.h"

#include "dataset/scale_kernels.h"

/* The last part of a channel is shorter than any vector. */
#define LENGTH ((INT64_C(1) << 20) + 1)

static const int32_t swapped[] = {1, 0};
static const double centers[] = {3, 5}, gains[] = {0.5, 0.25};

static bool
scale_swapped(const double *values, float *scaled)
{
	const Series series = series_of(values, 2, LENGTH);

	return scale_kernels()->scale(&series, swapped, 2, centers, gains, 1e9, scaled);
}

static void
scale_zeros(void *arg)
{
	scale_swapped(NEW_ZEROS(2 * LENGTH, double), NEW_ARRAY(2 * LENGTH, float));
}

static void
a_large_series_is_scaled_whole(void **state)
{
	double *values = NEW_ARRAY(2 * LENGTH, double);
	float *scaled = NEW_ARRAY(2 * LENGTH, float);
	int64_t n_wrong = 0;

	for (int64_t i = 0; i < 2 * LENGTH; i++)
		values[i] = (double) i;
	assert_true(scale_swapped(values, scaled));
	for (int32_t c = 0; c < 2; c++)
		for (int64_t i = 0; i < LENGTH; i++)
			n_wrong +=
			    scaled[c * LENGTH + i] != (values[swapped[c] * LENGTH + i] - centers[c]) * gains[c];
	assert_int_equal(n_wrong, 0);
	values[LENGTH - 1] = NAN;
	assert_false(scale_swapped(values, scaled));
}

static void
a_large_series_can_be_cancelled(void **state)
{
	test_host.checks_until_cancel = 2;
	assert_true(raises(scale_zeros, NULL));
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(a_large_series_is_scaled_whole),
	    cmocka_unit_test(a_large_series_can_be_cancelled),
	};

	return RUN_TESTS(tests);
}
