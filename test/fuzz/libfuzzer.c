/*
 * libfuzzer.c
 *	  Runs a target under libFuzzer.
 *
 * The last argument is the folder of the corpus, which is named after the target.  The seeds are
 * written into it first.
 */
#include "target.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

extern int LLVMFuzzerInitialize(const int *argc, char ***argv);
extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *name;
static const Target *target;
static long long n_tried;
static long long n_accepted;

static void
report(void)
{
	printf("%s: %lld inputs tried, %lld accepted\n", name, n_tried, n_accepted);
}

int
LLVMFuzzerInitialize(const int *argc, char ***argv)
{
	const char *folder = (*argv)[*argc - 1];

	test_host_reset();
	name = strrchr(folder, '/') + 1;
	target = target_named(name);
	for (int32_t number = 0; number < target->n_seeds; number++)
	{
		const Writer seed = target->seed(name, number);

		save_input(format_text("%s/seed-%d", folder, number), seed.data, seed.size);
	}
	return atexit(report);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	n_tried++;
	n_accepted += target_try(target, data, size);
	return 0;
}
