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
#include "model/format.h"
#include "mutate.h"

extern int LLVMFuzzerInitialize(const int *argc, char ***argv);
extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
extern size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
extern size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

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

/* Finds where the size of each section lies, as far as sizes make sense, and returns how many. */
static int32_t
find_sections(const uint8_t *data, size_t size, size_t *starts)
{
	size_t at = 0;
	int32_t n_fields = 0; /* tags and sections take turns, and each starts with its size */

	for (uint32_t length; n_fields < 2 * N_SECTION_KINDS && size - at >= sizeof(length); n_fields++)
	{
		memcpy(&length, data + at, sizeof(length));
		if (length > size - at - sizeof(length))
			break;
		starts[n_fields / 2] = at;
		at += sizeof(length) + length;
	}
	return n_fields / 2;
}

/*
 * Most of a model is the floats of two sections, and an insertion would spoil a section's size.  So
 * three changes in four go to one section, whatever its size, and keep the others readable.
 * Most of those write a value from the edge of a range, which libFuzzer does not know for floats.
 */
size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	size_t starts[N_SECTION_KINDS];
	const int32_t n_sections = target->has_sections ? find_sections(data, size, starts) : 0;
	Random random = random_start(seed, 0);
	uint32_t length;

	if (n_sections == 0 || size >= max_size || random_below(&random, 4) == 0)
		return LLVMFuzzerMutate(data, size, max_size);

	uint8_t *section = data + starts[random_below(&random, n_sections)] + sizeof(length);

	memcpy(&length, section - sizeof(length), sizeof(length));

	const size_t n_after = data + size - (section + length);
	uint8_t *after = memmove(data + max_size - n_after, section + length, n_after);
	Input input = {section, length, after - section};

	if (random_below(&random, 3) == 0)
		input.size = LLVMFuzzerMutate(input.data, input.size, input.capacity);
	else
		mutate_bytes(&input, &(Input){data, section - data}, &random);
	length = (uint32_t) input.size;
	memcpy(section - sizeof(length), &length, sizeof(length));
	memmove(section + length, after, n_after);
	return section + length + n_after - data;
}
