/*
 * recording.c
 *	  Cuts samples into the stretches that a detector works on.
 */
#include "anomaly/recording.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

int32_t
track_count_read(const Track *track, int32_t first, int32_t count)
{
	int32_t n_read = 0;

	if (track->read == track->filled)
		return track->read != NULL ? count : 0;
	for (int32_t step = first; step < first + count; step++)
		n_read += !isnan(track->read[step]);
	return n_read;
}

static Track
track_filled(const float *values, int32_t length)
{
	const int32_t n_read = track_count_read(&(Track){values}, 0, length);

	if (n_read == 0 || n_read == length)
		return n_read == 0 ? (Track){0} : (Track){values, values};

	float *filled = NEW_ARRAY(length, float);
	double *wide = NEW_ARRAY(length, double);

	for (int32_t step = 0; step < length; step++)
		wide[step] = values[step];
	interpolate_missing(wide, length);
	for (int32_t step = 0; step < length; step++)
		filled[step] = (float) wide[step];
	mem_free(wide);
	return (Track){values, filled};
}

static void
add_stretch(Recording *recording, const Sample *sample, int64_t first, int64_t end, int64_t tick)
{
	const int32_t length = (int32_t) (end - first);
	Track *tracks = NEW_ZEROS(recording->n_channels, Track);
	int64_t n_present = 0;

	for (int32_t c = 0; c < recording->n_channels; c++)
	{
		if (sample->present == NULL || sample->present[c])
			tracks[c] = track_filled(sample->values + n_present++ * sample->length + first, length);
		check_cancel();
	}
	recording->stretches[recording->n_stretches++] =
	    (Stretch){length, recording->length, tick, .tracks = tracks};
	recording->length += length;
}

Recording
recording_of_rows(const Sample *rows, int32_t n_rows, int32_t n_channels)
{
	Recording recording = {n_channels, .stretches = NEW_ARRAY(n_rows, Stretch)};

	for (int32_t i = 0; i < n_rows; i++)
		add_stretch(&recording, &rows[i], 0, rows[i].length, 0);
	return recording;
}

static int64_t
tick_of(const EvenGrid *grid, int64_t step)
{
	const Axis *axis = &grid->series.axis;

	if (axis->kind == AXIS_NONE || grid->series.length < 2)
		return 0;

	/* A series that was even already may have come without its step. */
	const double spacing =
	    grid->step > 0 ? grid->step
	                   : place_distance(axis->kind, axis_place(axis, 0), axis_place(axis, 1));

	const Place place = axis_place(axis, step);
	const double ticks = (axis_is_time(axis->kind) ? (double) place.time : place.at) / spacing;

	/* Readings often fall on whole or half steps, so the rounding stays clear of both. */
	return fabs(ticks) < 0x1p62 ? (int64_t) floor(ticks + 0.3183) : 0;
}

Recording
recording_of_sample(const Sample *sample, int32_t n_channels)
{
	const EvenGrid *grid = sample->grid;
	Recording recording = {n_channels, .stretches = NEW_ARRAY(grid->n_gaps + 1, Stretch)};

	for (int64_t i = 0; i <= grid->n_gaps; i++)
	{
		const int64_t first = i > 0 ? grid->gaps[i - 1] : 0;
		const int64_t end = i < grid->n_gaps ? grid->gaps[i] : sample->length;

		add_stretch(&recording, sample, first, end, tick_of(grid, first));
	}
	return recording;
}

static Stretch
stretch_slice(const Stretch *stretch, int32_t n_channels, int32_t first, int32_t length)
{
	Track *tracks = NEW_ZEROS(n_channels, Track);

	for (int32_t c = 0; c < n_channels; c++)
		if (stretch->tracks[c].read != NULL)
			tracks[c] = (Track){stretch->tracks[c].read + first, stretch->tracks[c].filled + first};
	return (Stretch){length, stretch->first + first, stretch->tick + first, stretch->is_held_out,
	                 tracks};
}

Recording
recording_excerpt(const Recording *recording, int64_t max_steps, int32_t max_piece)
{
	if (recording->length <= max_steps)
		return *recording;

	const double share = (double) max_steps / (double) recording->length;
	Recording excerpt = {
	    recording->n_channels,
	    .stretches = NEW_ARRAY(recording->n_stretches + recording->length / max_piece, Stretch)};

	for (int32_t i = 0; i < recording->n_stretches; i++)
	{
		const Stretch *stretch = &recording->stretches[i];

		for (int32_t first = 0; first < stretch->length; first += max_piece)
		{
			const int32_t length = LESSER(max_piece, stretch->length - first);

			if ((double) excerpt.length > share * (double) (stretch->first + first))
				continue;
			excerpt.stretches[excerpt.n_stretches++] =
			    stretch_slice(stretch, recording->n_channels, first, length);
			excerpt.length += length;
		}
		check_cancel_at(i);
	}
	return excerpt;
}

const Stretch *
recording_longest(const Recording *recording, int32_t channel)
{
	const Stretch *longest = NULL;

	for (int32_t i = 0; i < recording->n_stretches; i++)
	{
		const Stretch *stretch = &recording->stretches[i];

		if (stretch->tracks[channel].read != NULL &&
		    (longest == NULL || stretch->length > longest->length))
			longest = stretch;
	}
	return longest;
}

double
quantile_of(float *values, int64_t count, double share)
{
	const int64_t rank = LESSER((int64_t) (share * (double) count), count - 1);

	return count > 0 ? select_float(values, count, rank) : 0;
}
