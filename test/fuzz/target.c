/*
 * target.c
 *	  Finds a target, and tries an input on it.
 */
#include "target.h"

#include <stdio.h>

#include "base/simd.h"
#include "model/table.h"

const Target *
target_named(const char *name)
{
	if (strcmp(name, "series") == 0)
		return &series_target;
	if (strcmp(name, "packed_text") == 0)
		return &packed_text_target;
	if (strcmp(name, "format_1") == 0)
		return &format_1_target;
	if (strcmp(name, "seen") == 0)
		return &seen_target;
	if (strcmp(name, "auto") == 0)
		return &auto_target;
	if (strcmp(name, "detector") == 0)
		return &detector_target;
	if (strcmp(name, "clusters") == 0)
		return &clusters_target;
	if (method_named(method_table, name) == NULL)
		fail_msg("there is no target \"%s\"", name);
	return &model_target;
}

/* The input alone decides the SIMD level, so that it shows its fault again. */
bool
target_try(const Target *target, const uint8_t *data, size_t size)
{
	MemoryScope *scope = scope_enter();
	uint32_t sum = 0;

	for (size_t at = 0; at < size; at++)
		sum += data[at];
	simd_level = sum % (simd_best_level() + 1);

	const bool refused = raises(target->use, &(Writer){mem_copy(data, size, 1), size});

	scope_leave(scope);
	return !refused;
}

void
save_input(const char *path, const uint8_t *data, size_t size)
{
	/* Some file systems write a file through to the disk when it is truncated. */
	remove(path);

	FILE *file = fopen(path, "wb");

	assert_non_null(file);
	assert_int_equal(fwrite(data, 1, size, file), size);
	assert_int_equal(fclose(file), 0);
}
