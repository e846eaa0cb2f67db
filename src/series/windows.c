/*
 * windows.c
 *	  Walks the windows of a series.
 */
#include "series/windows.h"

Windows
windows_start(const Series *series, int64_t length, int64_t stride, bool from_end, double max_gap)
{
	Windows windows = {length, stride, from_end, series->length};

	windows.n_gaps = axis_find_gaps(&series->axis, series->length, max_gap, &windows.gaps);
	return windows;
}

static void
enter_next_stretch(Windows *windows)
{
	windows->first = windows->end;
	windows->end = windows->n_steps;
	if (windows->n_gaps > 0)
	{
		windows->end = *windows->gaps++;
		windows->n_gaps--;
	}

	const int64_t slack = windows->end - windows->first - windows->length;

	if (windows->from_end && slack > 0)
		windows->first += slack % windows->stride;
}

int64_t
windows_next(Windows *windows)
{
	while (windows->first + windows->length > windows->end)
	{
		if (windows->end == windows->n_steps)
			return -1;
		enter_next_stretch(windows);
	}
	windows->first += windows->stride;
	return windows->first - windows->stride;
}
