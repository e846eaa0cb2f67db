/*
 * replay.c
 *	  Runs every target on its seeds and on seeded mutations of them, without libFuzzer.
 *
 * Whatever ends the program, the input that did it is left in INPUT_FILE.
 */
#include "target.h"

#include <stdio.h>
#include <sys/time.h>

#include "model/table.h"
#include "mutate.h"

#define INPUT_FILE "build/fuzz-input"
#define SEED 1
#define ROOM_TO_GROW 256

/* So many seconds of CPU on one target are a hang. */
#define HANG_SECONDS 60

static void
replay(const char *name, int32_t mutations_per_seed)
{
	const Target *target = target_named(name);
	int32_t n_accepted = 0;

	print_message("%s: seed %d; an input that fails is left in %s\n", name, SEED, INPUT_FILE);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = HANG_SECONDS}, NULL);
	for (int32_t number = 0; number < target->n_seeds; number++)
	{
		const Writer seed = target->seed(name, number);
		Input input = {NEW_ARRAY(seed.size + ROOM_TO_GROW, uint8_t), 0, seed.size + ROOM_TO_GROW};
		Random random = random_start(SEED, number);

		save_input(INPUT_FILE, seed.data, seed.size);
		assert_true(target_try(target, seed.data, seed.size));
		for (int32_t round = 0; round < mutations_per_seed; round++)
		{
			input.size = seed.size;
			memcpy(input.data, seed.data, seed.size);
			mutate_bytes(&input, &(Input){seed.data, seed.size}, &random);
			save_input(INPUT_FILE, input.data, input.size);
			n_accepted += target_try(target, input.data, input.size);
		}
	}
	print_message("%s: %d inputs tried, %d accepted\n", name, target->n_seeds * mutations_per_seed,
	              n_accepted);
	assert_true(n_accepted > 0);
	test_host_reset();
}

static void
mutated_inputs_are_refused_or_harmless(void **state)
{
	test_host_reset();
	replay("series", 200);
	replay("packed_text", 100);
	replay("format_1", 20);
	replay("seen", 500);
	replay("detector", 50);
	replay("clusters", 200);
	for (const Method *const *method = method_table; *method != NULL; method++)
		replay((*method)->name, 50);
	assert_int_equal(remove(INPUT_FILE), 0);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(mutated_inputs_are_refused_or_harmless)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
