/*
 * dead_sensors.c
 *	  Tells a bad device from a fleet whose sensors differ.
 *
 * A fit decides that by the share of odd rows (see dataset/screen.c).  But one device is a large
 * share of a few, and a different one in each fold.  So a table's windows are judged once, before
 * they are split, and the key with the most incomplete ones does not count towards a fleet.
 */
#include "readings/dead_sensors.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "dataset/assemble.h"

int32_t
window_dead_channel(const SampledWindow *window)
{
	const Series *series = &window->series;

	for (int32_t c = 0; c < series->channels.count; c++)
	{
		int64_t step = 0;

		while (step < series->length && isnan(series_value(series, c, step)))
			step++;
		if (step == series->length)
			return c;
	}
	return -1;
}

static int32_t
count_commonest(const double *values, int32_t count)
{
	const int32_t *order = order_descending(values, count);
	int32_t most = 0;

	for (int32_t i = 0, run = 0; i < count; i++)
	{
		run = i > 0 && values[order[i]] == values[order[i - 1]] ? run + 1 : 1;
		most = GREATER(most, run);
	}
	return most;
}

bool *
windows_of_dead_sensors(const WindowSample *sample, int32_t n_labels)
{
	const int32_t count = window_sample_count(sample);
	bool *incomplete = NEW_ARRAY(count, bool);
	MemoryScope *scope = scope_enter();
	double *keys = NEW_ARRAY(count, double);             /* of the incomplete windows */
	int32_t *margins = NEW_ZEROS(n_labels + 1, int32_t); /* complete less incomplete */
	int32_t n_incomplete = 0;

	for (int32_t i = 0; i < count; i++)
	{
		const SampledWindow window = window_sample_get(sample, i);

		check_cancel();
		incomplete[i] = window_dead_channel(&window) >= 0;
		margins[n_labels > 0 ? (int32_t) window.answer : 0] += incomplete[i] ? -1 : 1;
		if (incomplete[i])
			keys[n_incomplete++] = (double) window.group;
	}

	bool is_bad_data =
	    n_incomplete > 0 && 2 * n_incomplete < count &&
	    n_incomplete - count_commonest(keys, n_incomplete) <= count / ROWS_PER_ODD_ROW;

	for (int32_t k = 0; k < n_labels; k++)
		is_bad_data &= margins[k] >= 0;
	scope_leave(scope);
	return is_bad_data ? incomplete : NULL;
}
