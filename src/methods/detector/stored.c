/*
 * stored.c
 *	  The bytes of a detector.
 */
#include <float.h>

#include "base/memory.h"
#include "methods/detector/detector.h"

#define MAX_REFERENCE_BLOCKS 4096

static int64_t
references_size(const References *references)
{
	return (int64_t) references->n_blocks * REFERENCE_BLOCK * references->width * 2;
}

static void
write_window(Writer *out, const WindowModel *window)
{
	write_int(out, window->size);
	write_int(out, window->min_read);
	write_int(out, window->references[0].n_blocks);
	write_floats(out, window->centers, N_STATISTICS);
	write_floats(out, window->gains, N_STATISTICS);
	write_floats(out, window->usual, N_VIEWS);
	write_floats(out, window->spreads, N_VIEWS);
	for (View view = 0; view < N_VIEWS; view++)
		write_bytes(out, window->references[view].values,
		            references_size(&window->references[view]));
}

void
write_detector(Writer *out, const Detector *detector)
{
	const int64_t n = detector->n_channels;

	write_double(out, detector->threshold);
	write_floats(out, detector->relations.all.weights, n * n);
	write_floats(out, detector->relations.all.offsets, n);
	write_floats(out, detector->relations.spreads, n);
	for (const ChannelModel *channel = detector->channels; channel < detector->channels + n;
	     channel++)
	{
		write_int(out, channel->is_constant);
		write_floats(out, channel->spikes.weights, SPIKE_REACH - 1);
		write_floats(out, channel->spikes.gains, N_SPIKE_MEASURES);
		write_ints(out, channel->runs.steps, N_RUN_KINDS);
		write_int(out, channel->n_sizes);
		for (int32_t s = 0; s < channel->n_sizes; s++)
			write_window(out, &channel->windows[s]);
	}
}

static void
read_floats_into(Reader *in, float *values, int32_t count)
{
	mem_copy_to(values, read_floats(in, count), count * sizeof(float));
}

static void
require_positive(const Reader *in, const float *values, int32_t count)
{
	for (int32_t i = 0; i < count; i++)
		if (!(values[i] >= 1e-12F))
			reader_fail(in, "a scale of the detector is not positive");
}

static WindowModel
read_window(Reader *in, int32_t min_size)
{
	WindowModel window = {read_int(in, min_size, MAX_WINDOW)};

	if (window.size % WINDOWS_PER_STEP != 0)
		reader_fail(in, "a window of the detector has an impossible size");
	window.min_read = read_int(in, 0, window.size);

	const int32_t n_blocks = read_int(in, N_NEAREST, MAX_REFERENCE_BLOCKS);

	read_floats_into(in, window.centers, N_STATISTICS);
	read_floats_into(in, window.gains, N_STATISTICS);
	read_floats_into(in, window.usual, N_VIEWS);
	read_floats_into(in, window.spreads, N_VIEWS);
	require_positive(in, window.gains, N_STATISTICS);
	require_positive(in, window.spreads, N_VIEWS);
	for (View view = 0; view < N_VIEWS; view++)
	{
		References *references = &window.references[view];

		*references = (References){n_blocks, view_width(view, window.size)};
		references->values =
		    mem_copy(read_bytes(in, references_size(references)), references_size(references), 1);
		if (!references_finish(references))
			reader_fail(in, "a reference window of the detector is out of range");
	}
	return window;
}

const Detector *
read_detector(Reader *in, int32_t n_channels)
{
	if (n_channels > MAX_DETECTOR_CHANNELS)
		reader_fail(in, "the detector has too many channels");

	Detector *detector = NEW(Detector);

	*detector = (Detector){n_channels, NEW_ZEROS(n_channels, ChannelModel)};
	detector->threshold = read_double(in);
	if (!(detector->threshold >= 1 && detector->threshold <= FLT_MAX))
		reader_fail(in, "the detector's threshold is out of range");
	detector->relations.all.weights = read_floats(in, (int64_t) n_channels * n_channels);
	detector->relations.all.offsets = read_floats(in, n_channels);
	detector->relations.spreads = read_floats(in, n_channels);
	require_positive(in, detector->relations.spreads, n_channels);
	for (ChannelModel *channel = detector->channels; channel < detector->channels + n_channels;
	     channel++)
	{
		channel->is_constant = read_int(in, 0, 1);
		read_floats_into(in, channel->spikes.weights, SPIKE_REACH - 1);
		read_floats_into(in, channel->spikes.gains, N_SPIKE_MEASURES);
		for (RunKind kind = 0; kind < N_RUN_KINDS; kind++)
			channel->runs.steps[kind] = read_int(in, 0, MAX_RUN_LIMIT);
		channel->n_sizes = read_int(in, 0, MAX_WINDOW_SIZES);
		for (int32_t s = 0; s < channel->n_sizes; s++)
			channel->windows[s] =
			    read_window(in, s > 0 ? channel->windows[s - 1].size : MIN_WINDOW);
	}
	return detector;
}
