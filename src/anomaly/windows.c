/*
 * windows.c
 *	  Scores windows by the mean distance to their three nearest healthy ones.
 *
 * A window is described by eight statistics, which show a change of level or of noise, and by its
 * z-normalised shape.  Neighbours need no notion of a mode or of the time of day: whatever happened
 * often enough while healthy has some.  The references are a sample of bounded size, so the time is
 * linear in the length.
 */
#include "anomaly/windows.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/random.h"
#include "dataset/sample.h"

/* The fixed-point value of one deviation.  Both keep descriptions within MAX_DESCRIPTION_NORM. */
#define STATISTIC_UNIT 480
#define MAX_STATISTIC 16
#define SHAPE_UNIT 2048

/* What varies by less than this share of the channel's spread is as good as flat. */
#define FLAT_DEVIATION 0.002F

/* In deviations within a window.  A wider unit would hide a level that lies between two modes. */
#define MAX_LEVEL_UNIT 4

#define MIN_STRIDE 4
#define MIN_REFERENCES (8 * REFERENCE_BLOCK)
#define WINDOWS_PER_TASK 512

static void
describe_window(const WindowModel *model, const float *x, int16_t described[N_VIEWS][SHAPE_POINTS])
{
	const int32_t n_points = view_width(VIEW_SHAPE, model->size);
	float statistics[N_STATISTICS];
	float points[SHAPE_POINTS];

	window_kernels()->statistics(x, model->size, statistics);
	window_kernels()->average_down(x, model->size, statistics[STATISTIC_MEAN], n_points, points);
	for (int32_t i = 0; i < N_STATISTICS; i++)
	{
		const float z = compress_outlier((statistics[i] - model->centers[i]) * model->gains[i]);

		described[VIEW_STATISTICS][i] =
		    (int16_t) (CLAMP(z, -MAX_STATISTIC, MAX_STATISTIC) * STATISTIC_UNIT);
	}

	const float gain = SHAPE_UNIT / (statistics[STATISTIC_DEVIATION] + FLAT_DEVIATION);

	for (int32_t i = 0; i < n_points; i++)
		described[VIEW_SHAPE][i] = (int16_t) (points[i] * gain);
}

bool
references_finish(References *references)
{
	const int32_t count = references->n_blocks * REFERENCE_BLOCK;
	const int16_t *value = references->values;

	references->half_squares = NEW_ARRAY(count, int32_t);
	for (int32_t r = 0; r < count; r++)
	{
		int64_t squares = 0;

		for (int32_t i = 0; i < references->width; i++, value++)
			squares += (int64_t) *value * *value;
		if (squares > (int64_t) MAX_DESCRIPTION_NORM * MAX_DESCRIPTION_NORM)
			return false;
		references->half_squares[r] = (int32_t) (squares / 2);
	}
	return true;
}

static int32_t
count_starts(const Stretch *stretch, int32_t channel, int32_t size)
{
	return stretch->tracks[channel].read != NULL ? GREATER(stretch->length - size + 1, 0) : 0;
}

/* One window at random from each of count equal parts, since even spacing could match a period. */
static int32_t
draw_windows(const WindowModel *model, const Recording *recording, int32_t channel, int32_t count,
             uint64_t seed, const float **windows, int64_t *positions)
{
	Random random = random_start(seed, model->size);
	const Stretch *stretch = recording->stretches;
	int64_t n_starts = 0;
	int64_t n_before = 0;
	int32_t n_drawn = 0;

	for (int32_t i = 0; i < recording->n_stretches; i++)
		n_starts += count_starts(&recording->stretches[i], channel, model->size);
	count = (int32_t) LESSER(count, n_starts);
	for (int32_t i = 0; i < count; i++)
	{
		const int64_t from = n_starts * i / count;
		const int64_t start = from + random_below(&random, n_starts * (i + 1) / count - from);

		while (start >= n_before + count_starts(stretch, channel, model->size))
			n_before += count_starts(stretch++, channel, model->size);

		const Track *track = &stretch->tracks[channel];

		if (track_count_read(track, (int32_t) (start - n_before), model->size) < model->min_read)
			continue;
		windows[n_drawn] = track->filled + (start - n_before);
		positions[n_drawn++] = stretch->first + start - n_before;
	}
	return n_drawn / REFERENCE_BLOCK * REFERENCE_BLOCK;
}

static void
learn_standardization(WindowModel *model, const float **windows, int32_t count, double drift)
{
	double sums[N_STATISTICS] = {0};
	double squares[N_STATISTICS] = {0};

	for (int32_t r = 0; r < count; r++)
	{
		float statistics[N_STATISTICS];

		window_kernels()->statistics(windows[r], model->size, statistics);
		for (int32_t i = 0; i < N_STATISTICS; i++)
		{
			sums[i] += statistics[i];
			squares[i] += (double) statistics[i] * statistics[i];
		}
	}
	for (int32_t i = 0; i < N_STATISTICS; i++)
	{
		const double mean = sums[i] / count;
		double unit = sqrt(GREATER(squares[i] / count - mean * mean, 0));

		if (i <= STATISTIC_GREATEST)
			unit = hypot(fmin(unit, MAX_LEVEL_UNIT * sums[STATISTIC_DEVIATION] / count), drift);

		model->centers[i] = (float) mean;
		model->gains[i] = (float) (1 / (unit + FLAT_DEVIATION));
	}
}

bool
windows_fit(WindowModel *model, const Recording *recording, int32_t channel, double drift,
            int32_t max_references, uint64_t seed)
{
	const float **windows = NEW_ARRAY(max_references, const float *);
	int64_t *positions = NEW_ARRAY(max_references, int64_t);
	const int32_t count =
	    draw_windows(model, recording, channel, max_references, seed, windows, positions);

	if (count < MIN_REFERENCES)
		return false;
	model->positions = positions;
	learn_standardization(model, windows, count, drift);
	for (View view = 0; view < N_VIEWS; view++)
	{
		const int32_t width = view_width(view, model->size);

		model->references[view] = (References){count / REFERENCE_BLOCK, width,
		                                       NEW_ARRAY((size_t) count * width, int16_t)};
	}
	for (int64_t r = 0; r < count; r++)
	{
		int16_t described[N_VIEWS][SHAPE_POINTS];

		describe_window(model, windows[r], described);
		for (View view = 0; view < N_VIEWS; view++)
			for (int32_t i = 0, width = model->references[view].width; i < width; i++)
				model->references[view].values[r * width + i] = described[view][i];
		check_cancel();
	}
	mem_free(windows);
	return references_finish(&model->references[VIEW_STATISTICS]) &&
	       references_finish(&model->references[VIEW_SHAPE]);
}

static int32_t
references_before(const WindowModel *model, int64_t position)
{
	int32_t low = 0;

	for (int32_t high = model->references[0].n_blocks * REFERENCE_BLOCK; low < high;)
	{
		const int32_t middle = (low + high) / 2;

		if (model->positions[middle] < position)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The blocks that a window must ignore, as they hold the window itself or its surroundings. */
static void
own_blocks(const WindowModel *model, const Stretch *stretch, int32_t start, int32_t *first,
           int32_t *end)
{
	*first = *end = 0;
	if (!stretch->is_held_out)
		return;

	const int32_t from = references_before(model, stretch->first + start - model->exclusion + 1);
	const int32_t to = references_before(model, stretch->first + start + model->exclusion);

	if (from == to)
		return;
	*first = from / REFERENCE_BLOCK;
	*end = (int32_t) ceil_div(to, REFERENCE_BLOCK);
}

/* Window i ends with cell i.  Those that would reach past an end of the stretch are moved in. */
typedef struct WindowJob
{
	const WindowModel *model;
	const Stretch *stretch;
	const Track *track;
	WindowCurve curve;
	int32_t n_windows;
} WindowJob;

static void
measure_batch(const WindowJob *job, int32_t first, int32_t count)
{
	static const float units[N_VIEWS] = {STATISTIC_UNIT, SHAPE_UNIT};
	const WindowModel *model = job->model;
	Queries queries[N_VIEWS] = {0};
	bool is_judged[MAX_LANES];

	for (int32_t lane = 0; lane < count; lane++)
	{
		const int32_t end = (first + lane + 1) * job->curve.stride - job->curve.offset;
		const int32_t start = CLAMP(end, model->size, job->stretch->length) - model->size;
		int16_t described[N_VIEWS][SHAPE_POINTS];
		int32_t skip_first, skip_end;

		is_judged[lane] = track_count_read(job->track, start, model->size) >= model->min_read;
		describe_window(model, job->track->filled + start, described);
		own_blocks(model, job->stretch, start, &skip_first, &skip_end);
		for (View view = 0; view < N_VIEWS; view++)
		{
			for (int32_t i = 0; i < model->references[view].width; i++)
				queries[view].pairs[i / 2][lane][i % 2] = described[view][i];
			queries[view].skip_first[lane] = skip_first;
			queries[view].skip_end[lane] = skip_end;
		}
	}
	for (View view = 0; view < N_VIEWS; view++)
	{
		float distances[MAX_LANES];

		window_kernels()->nearest(&model->references[view], &queries[view], count, distances);
		for (int32_t lane = 0; lane < count; lane++)
			job->curve.cells[view][first + lane] =
			    is_judged[lane] ? distances[lane] / units[view] : NAN;
	}
}

static void
measure_windows(void *arg, int64_t task, int32_t worker)
{
	const WindowJob *job = arg;
	const int32_t end = (int32_t) LESSER((task + 1) * WINDOWS_PER_TASK, job->n_windows);

	for (int32_t first = (int32_t) task * WINDOWS_PER_TASK; first < end; first += MAX_LANES)
		measure_batch(job, first, LESSER(MAX_LANES, end - first));
}

/* Replaces the distance of each window by the mean of those over its last cell. */
static void
average_windows(float *cells, int32_t n_cells, int32_t n_over)
{
	for (int32_t cell = 0; cell < n_cells; cell++)
	{
		float sum = 0;
		float count = 0;

		for (int32_t i = cell; i < cell + n_over; i++)
			if (!isnan(cells[i]))
			{
				sum += cells[i];
				count++;
			}
		cells[cell] = 2 * count >= (float) n_over ? sum / count : NAN;
		check_cancel_at(cell);
	}
}

WindowCurve
windows_curve(const WindowModel *model, const Stretch *stretch, int32_t channel)
{
	const int32_t stride = GREATER(model->size / WINDOWS_PER_STEP, MIN_STRIDE);
	const int32_t n_over = model->size / stride;
	WindowJob job = {model, stretch, &stretch->tracks[channel], {stride}};

	ASSERT(model->size % stride == 0);
	if (count_starts(stretch, channel, model->size) == 0)
		return job.curve;
	job.curve.offset = (int32_t) ((stretch->tick % stride + stride) % stride);
	job.curve.n_cells = (int32_t) ceil_div(stretch->length + job.curve.offset, stride);
	job.n_windows = job.curve.n_cells + n_over - 1;
	for (View view = 0; view < N_VIEWS; view++)
		job.curve.cells[view] = NEW_ARRAY(job.n_windows, float);
	parallel_for(NULL, ceil_div(job.n_windows, WINDOWS_PER_TASK), measure_windows, &job);
	for (View view = 0; view < N_VIEWS; view++)
		average_windows(job.curve.cells[view], job.curve.n_cells, n_over);
	return job.curve;
}

void
windows_nearest_statistics(const WindowModel *model, const Stretch *stretch, int32_t channel,
                           int32_t first, float *statistics)
{
	const References *references = &model->references[VIEW_STATISTICS];
	const int16_t *nearest = references->values;
	int16_t described[N_VIEWS][SHAPE_POINTS];
	int32_t skip_first, skip_end;
	double least = INFINITY;

	describe_window(model, stretch->tracks[channel].filled + first, described);
	own_blocks(model, stretch, first, &skip_first, &skip_end);
	for (int64_t r = 0; r < (int64_t) references->n_blocks * REFERENCE_BLOCK; r++)
	{
		const int16_t *values = references->values + r * N_STATISTICS;
		double squares = 0;

		for (int32_t i = 0; i < N_STATISTICS; i++)
			squares += pow(values[i] - described[VIEW_STATISTICS][i], 2);
		if (squares < least &&
		    (r / REFERENCE_BLOCK < skip_first || r / REFERENCE_BLOCK >= skip_end))
		{
			least = squares;
			nearest = values;
		}
	}
	for (int32_t i = 0; i < N_STATISTICS; i++)
		statistics[i] = model->centers[i] + (float) nearest[i] / STATISTIC_UNIT / model->gains[i];
}
