/*
 * target.h
 *	  The parsers of the core that are fuzzed.  libFuzzer and the replay drive the same targets.
 */
#ifndef MTS_FUZZ_TARGET_H
#define MTS_FUZZ_TARGET_H

#include "../unit/fleet.h"

typedef struct Target
{
	int32_t n_seeds;

	/* Seeds are made by code, so that they follow the formats. */
	Writer (*seed)(const char *name, int32_t number);

	/* Raises an error to refuse the input, and fails an assertion on a fault. */
	void (*use)(void *input); /* a Writer */

	bool has_sections; /* as a model does; see model/format.h */
} Target;

extern const Target model_target;
extern const Target auto_target;
extern const Target detector_target;
extern const Target clusters_target;
extern const Target series_target;
extern const Target packed_text_target;
extern const Target format_1_target;
extern const Target seen_target;

/* "series", "packed_text", "format_1", "seen", or a method's name for its models. */
extern const Target *target_named(const char *name);

/* Returns whether the input was accepted. */
extern bool target_try(const Target *target, const uint8_t *data, size_t size);

extern void save_input(const char *path, const uint8_t *data, size_t size);

/* Checks that a series comes back from its binary form. */
extern void check_round_trip(const Series *series);

#endif
