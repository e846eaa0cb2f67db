/*
 * scan_kernels.c
 *	  Slides patterns along a series.
 *
 * A batch of windows is first cut out and normalised, with positions in the lanes.  That costs
 * about as much as three patterns do, and leaves a plain matrix product with one fused multiply-add
 * a tap.  No sum runs from one window to the next, so a spike is forgotten once it has passed.
 *
 * The product has patterns in the lanes, so nothing is ever reduced across a vector, and a tile of
 * it is folded into the results while it is still in registers.
 */
#include "methods/sjs/scan_kernels.h"

#include <math.h>

#include "base/parallel.h"
#include "base/vector.h"

/*
 * A tile is TILE_WINDOWS by TILE_VECTORS of patterns, and fills up to half of the registers.  It
 * must not reach past the last vector of windows that was cut.
 */
#define TILE_VECTORS 2
#define TILE_WINDOWS LESSER(VECTOR_REGISTERS / 4, FLOAT_LANES)

#define BANK_VECTORS (BANK_SIZE / FLOAT_LANES)

typedef struct WindowBatches
{
	const ShapeletView *view;
	const Sample *sample;
	int32_t n_taps;
	int32_t tap_gap; /* the dilation, in strides */
	int32_t n_positions;
	int32_t n_scanned;
	float *strips; /* each of the view's channels at every stride of the current stretch */
	size_t strip_floats;
	float *taps;   /* of the current batch: n_taps by WINDOW_BATCH */
	float *powers; /* the mean square of each window; infinite past the last one */
} WindowBatches;

/*
 * The results so far for one vector of patterns.  The squared distances leave out the patterns' own
 * mean squares, which are added at the end.
 */
typedef struct RunningMatch
{
	VFloat least;
	VFloat limit;
	VFloat cutoff; /* a window must be nearer than this to become the best */
	VInt position;
	VInt count;
} RunningMatch;

VECTOR_INLINE WindowBatches
windows_start(const ShapeletView *view, const Sample *sample, int32_t max_windows, float *work)
{
	float *powers = work + (size_t) view_taps(view) * WINDOW_BATCH;

	return (WindowBatches){.view = view,
	                       .sample = sample,
	                       .n_taps = view_taps(view),
	                       .tap_gap = view->dilation / view->stride,
	                       .n_positions = view_positions(view, sample->length),
	                       .n_scanned = scanned_windows(view, sample, max_windows),
	                       .strips = powers + WINDOW_BATCH,
	                       .strip_floats = scan_strip_floats(view_span(view), sample->length),
	                       .taps = work,
	                       .powers = powers};
}

VECTOR_INLINE void
fill_strip(const float *values, int64_t stride, bool differenced, int32_t count,
           float *restrict strip)
{
	if (differenced)
		for (int64_t i = 0; i < count; i++)
			strip[i] = values[i * stride + 1] - values[i * stride];
	else
		for (int64_t i = 0; i < count; i++)
			strip[i] = values[i * stride];
}

/* Reads the stretch that follows n_done scanned windows, and returns how many it has. */
VECTOR_INLINE int32_t
read_stretch(const WindowBatches *windows, int32_t n_done)
{
	const ShapeletView *view = windows->view;
	const int32_t length = windows->sample->length;
	const int32_t count = LESSER(STRETCH_WINDOWS, windows->n_scanned - n_done);
	const int32_t n_read =
	    (int32_t) round_up(count, FLOAT_LANES) + (view->length - 1) * windows->tap_gap;
	int32_t first_step = 0;

	if (n_done > 0)
	{
		check_cancel();
		first_step =
		    (int32_t) ((int64_t) n_done * windows->n_positions / windows->n_scanned) * view->stride;
	}

	const int32_t n_left =
	    (length - view->differenced - first_step + view->stride - 1) / view->stride;
	const int32_t n_present = LESSER(n_read, n_left);

	for (int32_t c = 0; c < view->n_channels; c++)
	{
		const float *values = windows->sample->values + (int64_t) view->channels[c] * length;
		const VFloat beyond = vf_splat(view->differenced ? 0 : values[length - 1]);
		float *strip = windows->strips + c * windows->strip_floats;

		/* The usual stride gets its own copy of the loop, which is vectorised. */
		if (view->stride == 1)
			fill_strip(values + first_step, 1, view->differenced, n_present, strip);
		else
			fill_strip(values + first_step, view->stride, view->differenced, n_present, strip);
		for (int32_t i = n_present; i < n_read; i += FLOAT_LANES)
			vf_store(strip + i, beyond);
	}
	return count;
}

/*
 * Cuts a vector of the stretch's windows into a column of the batch, centred if the view says so,
 * and returns their mean squares.  A mean is taken about the first tap, to be exact when flat.
 */
VECTOR_INLINE VFloat
cut_centered(const WindowBatches *windows, int32_t first, float *taps)
{
	const int32_t length = windows->view->length;
	const int64_t gap = windows->tap_gap;
	VFloat squares = {0};

	for (int32_t c = 0; c < windows->view->n_channels; c++)
	{
		const float *values = windows->strips + c * windows->strip_floats + first;
		VFloat origin = {0};
		VFloat mean = {0};

		if (windows->view->normalised)
		{
			origin = vf_load(values);
			for (int32_t i = 1; i < length; i++)
				mean += vf_load(values + i * gap) - origin;
			mean *= 1.0f / length;
		}
		for (int32_t i = 0; i < length; i++, taps += WINDOW_BATCH)
		{
			const VFloat tap = vf_load(values + i * gap) - origin - mean;

			vf_store(taps, tap);
			squares += tap * tap;
		}
	}
	return squares * (1.0f / windows->n_taps);
}

VECTOR_INLINE VFloat
normalising_gain(VFloat power)
{
	return 1 / vf_sqrt(power + FLAT_VARIANCE);
}

VECTOR_INLINE void
cut_batch(const WindowBatches *windows, int32_t first, int32_t count)
{
	for (int32_t at = 0; at < count; at += FLOAT_LANES)
	{
		float *taps = windows->taps + at;
		VFloat power = cut_centered(windows, first + at, taps);

		if (windows->view->normalised)
		{
			const VFloat gain = normalising_gain(power);

			for (int32_t k = 0; k < windows->n_taps; k++, taps += WINDOW_BATCH)
				vf_store(taps, vf_load(taps) * gain);
			power *= gain * gain;
		}
		vf_store(windows->powers + at,
		         vf_select(vi_iota() + at < count, power, vf_splat(INFINITY)));
	}
}

/* Compares TILE_VECTORS of patterns with the count windows of a batch that starts at first. */
VECTOR_INLINE void
scan_batch(const WindowBatches *windows, int32_t first, int32_t count, const float *weights,
           bool all_features, RunningMatch *results)
{
	RunningMatch running[TILE_VECTORS];

	UNROLLED for (int v = 0; v < TILE_VECTORS; v++) running[v] = results[v];
	for (int32_t at = 0; at < count; at += TILE_WINDOWS)
	{
		VFloat sums[TILE_WINDOWS][TILE_VECTORS];
		const float *taps = windows->taps + at;
		const float *row = weights;
		int32_t left = windows->n_taps;

		UNROLLED for (int w = 0; w < TILE_WINDOWS; w++)
		{
			UNROLLED for (int v = 0; v < TILE_VECTORS; v++)
			{
				sums[w][v] = vf_splat(windows->powers[at + w]);
			}
		}
		do
		{
			UNROLLED for (int w = 0; w < TILE_WINDOWS; w++)
			{
				UNROLLED for (size_t v = 0; v < TILE_VECTORS; v++)
				{
					sums[w][v] += vf_load(row + v * FLOAT_LANES) * taps[w];
				}
			}
			row += BANK_SIZE;
			taps += WINDOW_BATCH;
		} while (--left > 0);

		UNROLLED for (int w = 0; w < TILE_WINDOWS; w++)
		{
			UNROLLED for (int v = 0; v < TILE_VECTORS; v++)
			{
				RunningMatch *so_far = &running[v];

				if (all_features)
				{
					const VInt nearer = sums[w][v] < so_far->cutoff;

					so_far->cutoff =
					    vf_select(nearer, sums[w][v] - SQUARE_RESOLUTION, so_far->cutoff);
					so_far->position =
					    vi_select(nearer, vi_splat(first + at + w), so_far->position);
					so_far->count = vi_count_above(so_far->count, so_far->limit, sums[w][v]);
				}
				so_far->least = vf_min(so_far->least, sums[w][v]);
			}
		}
	}
	UNROLLED for (int v = 0; v < TILE_VECTORS; v++) results[v] = running[v];
}

VECTOR_INLINE void
scan(const WindowBatches *windows, const ViewBank *bank, bool all_features, RunningMatch *results,
     float *distances)
{
	for (int32_t n_done = 0; n_done < windows->n_scanned; n_done += STRETCH_WINDOWS)
	{
		const int32_t n_windows = read_stretch(windows, n_done);

		for (int32_t first = 0; first < n_windows; first += WINDOW_BATCH)
		{
			const int32_t count = LESSER(WINDOW_BATCH, n_windows - first);

			cut_batch(windows, first, count);
			for (size_t v = 0; v < BANK_VECTORS; v += TILE_VECTORS)
				scan_batch(windows, n_done + first, count, bank->weights + v * FLOAT_LANES,
				           all_features, results + v);
		}
	}
	for (size_t v = 0; v < BANK_VECTORS; v++)
	{
		const VFloat square = results[v].least + vf_load(bank->powers + v * FLOAT_LANES);

		vf_store(distances + v * FLOAT_LANES, vf_sqrt(vf_max(square, vf_splat(SQUARE_RESOLUTION))));
	}
}

static void
nearest(const ShapeletView *view, const Sample *sample, const ViewBank *bank, int32_t max_windows,
        float *work, float *distances)
{
	const WindowBatches windows = windows_start(view, sample, max_windows, work);
	RunningMatch results[BANK_VECTORS];

	for (size_t v = 0; v < BANK_VECTORS; v++)
		results[v] = (RunningMatch){.least = vf_splat(INFINITY)};
	scan(&windows, bank, false, results, distances);
}

static void
match(const ShapeletView *view, const Sample *sample, const ViewBank *bank, const float *limits,
      float *work, BankMatches *matches)
{
	const WindowBatches windows = windows_start(view, sample, ALL_WINDOWS, work);
	const float per_position = 1.0f / GREATER(1, windows.n_positions - 1);
	const float per_window = 1.0f / windows.n_positions;
	RunningMatch results[BANK_VECTORS];

	for (size_t v = 0, lane = 0; v < BANK_VECTORS; v++, lane += FLOAT_LANES)
		results[v] = (RunningMatch){.least = vf_splat(INFINITY),
		                            .cutoff = vf_splat(INFINITY),
		                            .limit = vf_load(limits + lane) - vf_load(bank->powers + lane)};
	scan(&windows, bank, true, results, matches->distances);
	for (size_t v = 0, lane = 0; v < BANK_VECTORS; v++, lane += FLOAT_LANES)
	{
		vf_store(matches->positions + lane,
		         __builtin_convertvector(results[v].position, VFloat) * per_position);
		vf_store(matches->shares + lane,
		         __builtin_convertvector(results[v].count, VFloat) * per_window);
	}
}

static void
profile(const ShapeletView *view, const Sample *sample, const ViewBank *bank, int32_t max_windows,
        float *work, float *squares)
{
	const WindowBatches windows = windows_start(view, sample, max_windows, work);

	for (int32_t n_done = 0; n_done < windows.n_scanned; n_done += STRETCH_WINDOWS)
	{
		const int32_t n_windows = read_stretch(&windows, n_done);

		for (int32_t first = 0; first < n_windows; first += FLOAT_LANES)
		{
			const VFloat power = cut_centered(&windows, first, windows.taps);
			const VFloat gain = view->normalised ? normalising_gain(power) : vf_splat(1);
			VFloat product = {0};

			for (int64_t k = 0; k < windows.n_taps; k++)
				product += vf_load(windows.taps + k * WINDOW_BATCH) * bank->weights[k];
			vf_store(squares + n_done + first,
			         vf_max((power * gain + product) * gain + bank->powers[0],
			                vf_splat(SQUARE_RESOLUTION)));
		}
	}
}

DEFINE_KERNELS(ScanKernels, scan_kernels) = {nearest, match, profile};
