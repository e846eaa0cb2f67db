/*
 * reasons_test.c
 *	  The stretches in which evidence gathers, against brute force.
 */
#include "support.h"

#include "learn/reasons.h"

enum
{
	N_CHANNELS = 30,
	LENGTH = 40
};

static void
the_first_reason_is_the_greatest_sum_of_any_stretch(void **state)
{
	Random random = random_start(1, 0);

	for (int32_t trial = 0; trial < 20; trial++)
	{
		Evidence strongest[MAX_EVIDENCE];
		Reasons reasons = {.either_way = trial % 2 == 1, .strongest = strongest};
		Evidence best = {0};
		double listed = 0;

		for (int32_t channel = 0; channel < N_CHANNELS; channel++)
		{
			double sums[LENGTH + 1] = {0};

			for (int32_t step = 0; step < LENGTH; step++)
			{
				sums[step + 1] = sums[step] + random_normal(&random);
				for (int32_t first = 0; first <= step; first++)
					if (evidence_strength(sums[step + 1] - sums[first], reasons.either_way) >
					    fabs(best.contribution))
						best = (Evidence){.contribution = sums[step + 1] - sums[first],
						                  .first = first,
						                  .last = step,
						                  .channels = {channel}};
			}
			reasons_add_stretches(&reasons, (Evidence){.channels = {channel}}, sums, LENGTH);
		}
		assert_int_equal(reasons.count, MAX_EVIDENCE);
		assert_close(strongest[0].contribution, best.contribution, 1e-12);
		assert_int_equal(strongest[0].channels[0], best.channels[0]);
		assert_in_range(strongest[0].first, best.first, strongest[0].last);
		assert_in_range(strongest[0].last, best.first, best.last);
		for (int32_t i = 0; i < reasons.count; i++)
		{
			assert_true(i == 0 ||
			            fabs(strongest[i].contribution) <= fabs(strongest[i - 1].contribution));
			listed += fabs(strongest[i].contribution);
		}
		assert_true(listed < reasons.total);
	}
}

static void
a_peak_ends_where_the_values_cross_their_mean(void **state)
{
	static const float values[] = {9, 2, 0, 2, 5, 3, 0, -4, 0};
	const Sample sample = {.values = values, .length = COUNT_OF(values)};
	Evidence peak = {.first = 1, .last = 8};
	Evidence dip = peak;

	evidence_narrow_to_extreme(&peak, &sample, 1);
	evidence_narrow_to_extreme(&dip, &sample, -1);
	assert_true(peak.first == 3 && peak.last == 5);
	assert_true(dip.first == 6 && dip.last == 8);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(the_first_reason_is_the_greatest_sum_of_any_stretch),
	    cmocka_unit_test(a_peak_ends_where_the_values_cross_their_mean),
	};

	return RUN_TESTS(tests);
}
