/*
 * workspace.c
 *	  The memory in which one thread slides patterns along series.
 */
#include "methods/sjs/workspace.h"

#include <math.h>

#include "base/parallel.h"
#include "methods/sjs/scan_kernels.h"

ScanWorkspace
workspace_take(Arena *arena, ViewSize size, int32_t series_length)
{
	ScanWorkspace space;

	space.scan = ARENA_ARRAY(arena, scan_work_floats(size, series_length), float);
	space.squares = ARENA_ARRAY(arena, series_length + MAX_LANES, float);
	space.excerpt = ARENA_ARRAY(arena, size.n_taps, float);
	space.bank = ARENA_ARRAY(arena, bank_floats(size.n_taps, BANK_SIZE), float);
	return space;
}

size_t
workspace_size(ViewSize size, int32_t series_length)
{
	Arena arena = {0};

	workspace_take(&arena, size, series_length);
	return arena.used;
}

ScanWorkspace
workspace_new(ViewSize size, int32_t series_length)
{
	Arena arena = {NEW_SCRATCH(workspace_size(size, series_length), char), 0};

	return workspace_take(&arena, size, series_length);
}

ScanWorkspace *
workspaces_for(ViewSize size, const TrainingSet *set, int64_t n_tasks)
{
	const int32_t n_workers = parallel_workers(n_tasks);
	ScanWorkspace *spaces = NEW_ARRAY(n_workers, ScanWorkspace);
	const int32_t longest = samples_longest(set->rows, set->n_rows);

	host_require(n_workers * workspace_size(size, longest), "the shapelet search");
	for (int32_t worker = 0; worker < n_workers; worker++)
		spaces[worker] = workspace_new(size, longest);
	return spaces;
}

int32_t
workspace_profile(const ScanWorkspace *space, const ShapeletView *view, const float *excerpt,
                  const Sample *sample, int32_t max_windows)
{
	const ViewBank single = bank_over(space->bank, view_taps(view), 1);

	bank_set(&single, 0, view, excerpt);
	scan_kernels()->profile(view, sample, &single, max_windows, space->scan, space->squares);
	return scanned_windows(view, sample, max_windows);
}

float
least_distance(const float *squares, int32_t count, int32_t skip_first, int32_t skip_last)
{
	float least = INFINITY;

	for (int32_t first = 0; first < count; first += CANCEL_PERIOD)
	{
		const int32_t end = LESSER(first + CANCEL_PERIOD, count);

		check_cancel();
		for (int32_t i = first; i < end; i++)
			if (i < skip_first || i > skip_last)
				least = LESSER(least, squares[i]);
	}
	return sqrtf(least);
}
