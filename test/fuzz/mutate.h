/*
 * mutate.h
 *	  Seeded changes to an input, for the fuzzing that runs without libFuzzer.
 */
#ifndef MTS_FUZZ_MUTATE_H
#define MTS_FUZZ_MUTATE_H

#include <stddef.h>

#include "base/random.h"

typedef struct Input
{
	uint8_t *data;
	size_t size;
	size_t capacity; /* a change that would pass it is left out */
} Input;

/* Each makes one change or a few, some of which borrow from the donor. */
extern void mutate_bytes(Input *input, const Input *donor, Random *random);
extern void mutate_text(Input *input, const Input *donor, Random *random);

#endif
