/*
 * extent.c
 *	  Finds where an anomaly starts and ends.
 *
 * The finest curve that sees it clearly gives the extent at half its height.  Each edge then moves
 * to the likeliest change of mean and variance nearby.
 */
#include "anomaly/anomalies.h"

#include <stdlib.h>

#include "base/parallel.h"

/* A curve sees an anomaly clearly at so many deviations, and this share of the best curve's. */
#define CLEAR_EXCESS 5
#define CLEAR_SHARE 0.1F

/* A spike lasts no longer than this. */
#define MAX_SPIKE_STEPS 4

/* The finest windows that it raises span fewer steps than this. */
#define SPIKE_TRACE (2 * MIN_WINDOW + MAX_SPIKE_STEPS)

/* The log-likelihood that moving an edge must gain. */
#define MIN_EDGE_GAIN 8

/* The curve of one window size and view, or for size -1, of the residuals. */
typedef struct Lens
{
	const Curves *curves;
	int32_t channel;
	int32_t size;
	View view;
	int32_t steps;
	int32_t peak;
	float height;
} Lens;

static float
excess_at(const Lens *lens, int32_t step)
{
	const Detector *detector = lens->curves->detector;
	const ChannelCurves *channel = &lens->curves->channels[lens->channel];

	if (lens->size < 0)
		return fmaxf(fabsf(channel->residuals[step]) / detector->relations.spreads[lens->channel],
		             0);

	const WindowCurve *curve = &channel->windows[lens->size];

	if (curve->n_cells == 0)
		return 0;
	return window_excess(&detector->channels[lens->channel].windows[lens->size], curve, lens->view,
	                     (step + curve->offset) / curve->stride);
}

/* An anomaly stays within the steps above 1, but may have unread ones. */
static bool
is_open(const Curves *curves, const float *scores, int32_t step)
{
	return step >= 0 && step < curves->stretch->length && !(scores[step] <= 1);
}

static Lens
choose_lens(const Curves *curves, int32_t peak, int32_t channel)
{
	const ChannelModel *model = &curves->detector->channels[channel];
	Lens lenses[MAX_WINDOW_SIZES * N_VIEWS + 1];
	int32_t count = 0;
	int32_t best = 0;

	for (int32_t s = 0; s < model->n_sizes; s++)
		for (View view = 0; view < N_VIEWS; view++)
			lenses[count++] = (Lens){curves, channel, s, view, model->windows[s].size};
	lenses[count++] = (Lens){curves, channel, -1, 0, LEVEL_SPAN};
	for (int32_t i = 0; i < count; i++)
	{
		lenses[i].peak = peak;
		lenses[i].height = excess_at(&lenses[i], peak);
		best = lenses[i].height > lenses[best].height ? i : best;
	}

	const float clear = GREATER(CLEAR_EXCESS, CLEAR_SHARE * lenses[best].height);

	if (lenses[count - 1].height >= clear && lenses[0].height < clear)
		return lenses[count - 1];
	for (int32_t i = 0; i < count; i++)
		if (lenses[i].height >= clear)
			return lenses[i];
	return lenses[best];
}

/* The end that maximises the summed excess over the level, so that short dips are bridged. */
static int32_t
reach_towards(const Lens *lens, const float *scores, int32_t direction, float level)
{
	int32_t edge = lens->peak;
	double sum = 0;
	double best = 0;

	for (int32_t step = edge + direction; is_open(lens->curves, scores, step); step += direction)
	{
		sum += fminf(excess_at(lens, step), 2 * level) - level;
		if (sum > best)
		{
			best = sum;
			edge = step;
		}
		if (sum < best - (double) level * (abs(edge - lens->peak) + 2 * lens->steps))
			break;
		check_cancel_at(step);
	}
	return edge;
}

/*
 * The last in a train of alarming spikes, over half as high as the peak's, that the lens sees and
 * that leave no window free between them.  It stops at an anomaly that was found before.
 */
static int32_t
end_of_spike_train(const Lens *lens, const float *scores, int32_t direction)
{
	const float *spikes = lens->curves->channels[lens->channel].spikes;
	int32_t edge = lens->peak;

	for (int32_t step = edge + direction; abs(step - edge) <= MIN_WINDOW; step += direction)
	{
		if (step < 0 || step >= lens->curves->stretch->length || scores[step] == 0)
			break;
		if (scores[step] > 1 && spikes[step] > spikes[lens->peak] / 2 &&
		    excess_at(lens, step) > lens->height / 4)
			edge = step;
		check_cancel_at(step);
	}
	return edge;
}

/* The readings that lie over half as far from the local median as the farthest one does. */
static Finding
spike_around(const Curves *curves, int32_t peak, int32_t channel)
{
	const float *x = curves->stretch->tracks[channel].filled;
	const int32_t first = GREATER(peak - 2 * MAX_SPIKE_STEPS, 0);
	const int32_t last = LESSER(peak + 2 * MAX_SPIKE_STEPS, curves->stretch->length - 1);
	float sorted[4 * MAX_SPIKE_STEPS + 1] = {0};
	int32_t top = peak;

	for (int32_t step = first; step <= last; step++)
		insert_ascending(sorted, step - first, x[step]);

	const float median = sorted[(last - first) / 2];

	for (int32_t step = first; step <= last; step++)
		if (abs(step - peak) <= SPIKE_REACH && curves->channels[channel].spikes[step] > 0 &&
		    fabsf(x[step] - median) > fabsf(x[top] - median))
			top = step;

	const float height = x[top] - median;
	Finding spike = {SIGN_SPIKE, channel, top, top};

	while (spike.first > first && (x[spike.first - 1] - median) * height > height * height / 2)
		spike.first--;
	while (spike.last < last && (x[spike.last + 1] - median) * height > height * height / 2)
		spike.last++;
	return spike;
}

/* Less the log-likelihood of values under the normal distribution that fits them best. */
static double
normal_cost(double count, double sum, double squares, double floor)
{
	return count / 2 * log(GREATER(squares / count - pow(sum / count, 2), 0) + floor);
}

/* The first step of the second of two segments from first to before end; usual if none is clear. */
static int32_t
likeliest_change(const float *x, int32_t first, int32_t end, int32_t usual)
{
	double sums[2] = {0, 0};
	double squares[2] = {0, 0};

	for (int32_t step = first; step < end; step++)
	{
		sums[1] += x[step];
		squares[1] += (double) x[step] * x[step];
	}

	const double count = end - first;
	const double floor = 1e-3 * fabs(squares[1] / count - pow(sums[1] / count, 2)) + 1e-12;
	double least = normal_cost(count, sums[1], squares[1], floor) - MIN_EDGE_GAIN;

	for (int32_t step = first + 1; step + MAX_SPIKE_STEPS <= end; step++)
	{
		sums[0] += x[step - 1];
		squares[0] += (double) x[step - 1] * x[step - 1];

		const double cost =
		    normal_cost(step - first, sums[0], squares[0], floor) +
		    normal_cost(end - step, sums[1] - sums[0], squares[1] - squares[0], floor);

		if (step - first >= MAX_SPIKE_STEPS && cost < least)
		{
			least = cost;
			usual = step;
		}
	}
	return usual;
}

static Finding
sharpen_edges(const Lens *lens, const float *scores, Finding rough)
{
	const Stretch *stretch = lens->curves->stretch;
	const float *x = stretch->tracks[rough.channel].filled;
	const int32_t middle = (rough.first + rough.last + 1) / 2;
	Finding sharp = rough;

	if (rough.first > 0)
		sharp.first =
		    likeliest_change(x, GREATER(rough.first - lens->steps, 0),
		                     LESSER(rough.first + 2 * lens->steps, middle + 1), rough.first);
	if (rough.last + 1 < stretch->length)
		sharp.last = likeliest_change(x, GREATER(rough.last - 2 * lens->steps, middle - 1),
		                              LESSER(rough.last + 1 + lens->steps, stretch->length),
		                              rough.last + 1) -
		             1;

	/* It may neither lose its peak to the side nor run into an anomaly that was found before. */
	if (sharp.first > lens->peak + LEVEL_REACH || sharp.first > sharp.last)
		sharp.first = rough.first;
	if (sharp.last < lens->peak - LEVEL_REACH || sharp.first > sharp.last)
		sharp.last = rough.last;
	for (int32_t step = sharp.first; step <= sharp.last; step++)
		if (scores[step] == 0)
			return rough;
	return sharp;
}

Finding
anomaly_extent(const Curves *curves, const float *scores, int32_t peak, int32_t channel)
{
	const Lens lens = choose_lens(curves, peak, channel);
	Finding finding = {SIGN_WINDOWS, channel};
	float level = lens.height / 4;

	for (int32_t pass = 0; pass < 2; pass++)
	{
		double sum = 0;

		finding.first = reach_towards(&lens, scores, -1, level);
		finding.last = reach_towards(&lens, scores, 1, level);
		for (int32_t step = finding.first; step <= finding.last; step++)
			sum += excess_at(&lens, step);
		level = (float) (sum / (finding.last - finding.first + 1) / 2);
	}
	if (!(curves->channels[channel].spikes[peak] > 0))
		return sharpen_edges(&lens, scores, finding);

	const int32_t first_spike = end_of_spike_train(&lens, scores, -1);
	const int32_t last_spike = end_of_spike_train(&lens, scores, 1);

	/* A long train is one anomaly, as when a coarse sensor flickers between two unusual values. */
	if (last_spike - first_spike >= SPIKE_TRACE)
	{
		finding.first = LESSER(finding.first, first_spike);
		finding.last = GREATER(finding.last, last_spike);
	}
	else if (finding.last - finding.first < SPIKE_TRACE || lens.height < CLEAR_EXCESS)
	{
		const Finding spike = spike_around(curves, peak, channel);

		if (spike.last - spike.first < MAX_SPIKE_STEPS)
			return spike;
	}
	return sharpen_edges(&lens, scores, finding);
}
