/*
 * episodes_test.c
 *	  The smoothing of states against trying every path, and their durations against a count.
 */
#include "support.h"

#include "model/viterbi.h"
#include "validate/durations.h"

#define N_STATES 3
#define N_STEPS 7

static double
path_score(double evidence[][N_STATES], const double *costs, const int32_t *states)
{
	double score = evidence[0][states[0]];

	for (int32_t t = 1; t < N_STEPS; t++)
		score += evidence[t][states[t]] - (states[t] != states[t - 1] ? costs[states[t - 1]] : 0);
	return score;
}

static void
the_path_is_the_best_of_all(void **state)
{
	Random random = random_start(1, 0);

	for (int32_t trial = 0; trial < 50; trial++)
	{
		const double costs[N_STATES] = {0, random_uniform(&random), 2 * random_uniform(&random)};
		Viterbi viterbi = viterbi_start(N_STATES, costs, N_STEPS);
		double evidence[N_STEPS][N_STATES];
		int32_t found[N_STEPS];
		int32_t other[N_STEPS];
		double best = -INFINITY;

		/* An earlier sequence leaves no trace. */
		viterbi_add(&viterbi, (const double[]){0, -50, -50});
		viterbi_drop(&viterbi, 1);
		for (int32_t t = 0; t < N_STEPS; t++)
		{
			for (int32_t k = 0; k < N_STATES; k++)
				evidence[t][k] = -2 * random_uniform(&random);
			viterbi_add(&viterbi, evidence[t]);
		}
		for (int32_t path = 0; path < pow(N_STATES, N_STEPS); path++)
		{
			for (int32_t t = 0, rest = path; t < N_STEPS; t++, rest /= N_STATES)
				other[t] = rest % N_STATES;
			best = fmax(best, path_score(evidence, costs, other));
		}
		viterbi_path(&viterbi, found);
		assert_close(path_score(evidence, costs, found), best, 1e-9);

		viterbi_drop(&viterbi, 3);
		viterbi_path(&viterbi, other);
		assert_memory_equal(other, found + 3, (N_STEPS - 3) * sizeof(int32_t));
	}
}

/* In each of two groups, "a" lasts for 300 and "b" for 100, by turns.  A window is 20 long. */
static void
durations_ignore_the_stride_and_outages(void **state)
{
	for (int32_t stride = 5; stride <= 50; stride *= 10)
	{
		Examples examples = {.items = NEW_ARRAY(1000, Example)};

		dictionary_add(&examples.labels, "a");
		dictionary_add(&examples.labels, "b");
		for (int32_t t = 1600 - stride; t >= 0; t -= stride)
			for (uint64_t group = 1; group <= 2; group++)
			{
				const double last = t + (t >= 900 ? 1e6 : 0);

				examples.items[examples.count++] = (Example){
				    .group = group, .first = last - 20, .last = last, .label = t % 400 >= 300};
			}
		assert_close(durations_of(&examples)->lengths[0], 15, 1e-9);
		assert_close(durations_of(&examples)->lengths[1], 5, 1e-9);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(the_path_is_the_best_of_all),
	    cmocka_unit_test(durations_ignore_the_stride_and_outages),
	};

	return RUN_TESTS(tests);
}
