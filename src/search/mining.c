/*
 * mining.c
 *	  Decides which windows may be matches, motifs and discords, and picks the best of them.
 */
#include "search/mining.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "search/evidence.h"
#include "search/picker.h"
#include "search/subsequences.h"

static int64_t
count_distances(const MatrixProfile *profile)
{
	int64_t count = 0;

	for (int64_t i = 0; i < profile->count; i++)
		count += !isnan(profile->distances[i]);
	return count;
}

/*
 * Picks up to k windows, and uses up the profile.  If the least distances come first, their
 * neighbours count as picked too.  With evidence, a window is picked once no neighbour is nearer.
 */
static Picks
pick_windows(const MatrixProfile *profile, int64_t n_compared, int64_t length, int64_t k,
             bool greatest, FillDiscount *evidence)
{
	const int64_t most = LESSER(k, ceil_div(profile->count, length));
	Picker picker = picker_start(profile->distances, profile->count, length, greatest);
	Picks picks = {.items = NEW_ARRAY(most, Pick),
	               .length = length,
	               .n_windows = profile->count,
	               .n_compared = n_compared};
	int64_t window;

	while (picks.count < most && (window = picker_best(&picker)) >= 0)
	{
		if (evidence != NULL && evidence_find_nearer(evidence, window))
		{
			picker_update(&picker, window);
			continue;
		}

		const int64_t neighbour = profile->neighbours != NULL ? profile->neighbours[window] : -1;

		picks.items[picks.count++] = (Pick){window, length, neighbour, profile->distances[window]};
		picker_exclude(&picker, window);
		if (neighbour >= 0 && !greatest)
			picker_exclude(&picker, neighbour);
	}
	return picks;
}

Picks
find_matches(Search *search, const EvenGrid *grid, int64_t length, int64_t k)
{
	const int64_t count = grid->series.length - length + 1;
	const MatrixProfile profile = {.count = count, .distances = NEW_ARRAY(count, double)};
	const bool any_missing = search_profile(search, grid, profile.distances);

	return pick_windows(&profile, any_missing ? count_distances(&profile) : count, length, k, false,
	                    NULL);
}

MatrixProfile
matrix_profile(const EvenGrid *a, const EvenGrid *b, int64_t length, bool znorm)
{
	int32_t *counterparts = NEW_ARRAY(a->series.channels.count, int32_t);

	join_check_size(&a->series, b != NULL ? &b->series : NULL, length);
	if (b != NULL)
		match_channels(&a->series.channels, &b->series.channels, counterparts);

	const JoinSide rows = join_side(a, NULL, length, znorm);
	const JoinSide other = b != NULL ? join_side(b, counterparts, length, znorm) : rows;
	const JoinSide *columns = b != NULL ? &other : &rows;
	const MatrixProfile profile = join_sides(&rows, columns);

	evidence_discount(a, &rows, columns, &profile);
	return profile;
}

/* For each step, the first one after it at which any channel has changed; or the end. */
static int32_t *
find_run_ends(const JoinSide *side)
{
	const int64_t n_steps = side->count + side->length - 1;
	int32_t *ends = NEW_ARRAY(n_steps, int32_t);

	ends[n_steps - 1] = (int32_t) n_steps;
	for (int64_t step = n_steps - 1; step > 0; step--)
	{
		bool changed = false;

		check_cancel_at(step);
		for (int32_t c = 0; c < side->n_channels && !changed; c++)
			changed =
			    side->channels[c].terms.values[step] != side->channels[c].terms.values[step - 1];
		ends[step - 1] = changed ? (int32_t) step : ends[step];
	}
	return ends;
}

/*
 * A flat stretch is a run of equal values as long as a window.  All windows within such stretches
 * match perfectly, and so do those that hold only the first or last value of an event.  So a window
 * may reach into flat stretches at both ends, around a whole event, but not just at one.
 */
static void
exclude_flat_windows(const JoinSide *side)
{
	const int64_t length = side->length;
	const int32_t *ends = find_run_ends(side);
	int64_t first_run = 0; /* the starts of the runs that hold the window's first and last steps */
	int64_t last_run = 0;

	for (int64_t first = 0, last = length - 1; first < side->count; first++, last++)
	{
		check_cancel_at(first);
		while (ends[first_run] <= first)
			first_run = ends[first_run];
		while (ends[last_run] <= last)
			last_run = ends[last_run];

		const int64_t lead = ends[first] - first_run >= length ? ends[first] - first : 0;
		const int64_t trail = ends[last] - last_run >= length ? last - last_run + 1 : 0;

		if (first_run == last_run || (lead > 1 && trail == 0) || (trail > 1 && lead == 0))
			join_side_exclude(side, first);
	}
}

static bool
any_channel_is_read(const EvenGrid *grid, int64_t step)
{
	for (int32_t c = 0; c < grid->series.channels.count; c++)
		if (grid_is_read(grid, c, step))
			return true;
	return false;
}

/* Filled-in values lie on straight lines, and those match each other perfectly too. */
static void
exclude_mostly_filled_windows(const JoinSide *side, const EvenGrid *grid)
{
	int64_t n_read = 0;

	for (int64_t step = 0; grid->filled != NULL && step < grid->series.length; step++)
	{
		const int64_t window = step - side->length + 1;

		check_cancel_at(step);
		n_read += any_channel_is_read(grid, step);
		if (window < 0)
			continue;
		if (2 * n_read < side->length)
			join_side_exclude(side, window);
		n_read -= any_channel_is_read(grid, window);
	}
}

static int64_t
count_included(const JoinSide *side)
{
	int64_t count = 0;

	for (int64_t i = 0; i < side->count; i++)
		count += join_side_has(side, i);
	return count;
}

Picks
find_motifs(const EvenGrid *grid, int64_t length, int64_t k, bool znorm)
{
	join_check_size(&grid->series, NULL, length);

	const JoinSide side = join_side(grid, NULL, length, znorm);
	const int64_t n_complete = count_included(&side);

	exclude_flat_windows(&side);
	exclude_mostly_filled_windows(&side, grid);

	const MatrixProfile profile = join_sides(&side, &side);
	Picks picks = pick_windows(&profile, count_distances(&profile), length, k, false, NULL);

	picks.n_shapeless = n_complete - count_included(&side);
	return picks;
}

/* The standard deviation of a channel's values, by Welford's method; 0 if it has none. */
static double
channel_deviation(const EvenGrid *grid, int32_t channel)
{
	double count = 0;
	double mean = 0;
	double squares = 0;

	for (int64_t step = 0; step < grid->series.length; step++)
	{
		const double value = series_value(&grid->series, channel, step);
		const double deviation = value - mean;

		check_cancel_at(step);
		if (isnan(value))
			continue;
		mean += deviation / ++count;
		squares += deviation * (value - mean);
	}
	return count > 0 ? sqrt(squares / count) : 0;
}

static void
standardise_channels(const JoinSide *side, const EvenGrid *grid)
{
	ASSERT(!side->znorm);
	for (int32_t c = 0; c < side->n_channels; c++)
	{
		const double deviation = channel_deviation(grid, c);

		check_cancel();
		for (int64_t step = 0; deviation > 0 && step < grid->series.length; step++)
			side->channels[c].terms.values[step] /= deviation;
	}
}

Picks
find_discords(const EvenGrid *grid, int64_t length, int64_t k, bool znorm)
{
	join_check_size(&grid->series, NULL, length);

	const JoinSide side = join_side(grid, NULL, length, znorm);

	if (!znorm && side.n_channels > 1)
		standardise_channels(&side, grid);

	const MatrixProfile profile = join_sides(&side, &side);

	return pick_windows(&profile, count_distances(&profile), length, k, true,
	                    evidence_discount(grid, &side, &side, &profile));
}
