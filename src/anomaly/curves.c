/*
 * curves.c
 *	  Joins the curves of all channels into one score for each step.
 *
 * A channel's evidence is a product of terms 1 + z: for each view the largest and the mean excess
 * over the window sizes, then the spike and the residual.  A product rewards what several curves
 * agree on, and lets no single one drown the others.  Its fourth root grows as the fault does.
 * The terms' powers were chosen on public benchmarks.  The residual counts for more if there are
 * other channels, since alone it only repeats the windows' level.
 */
#include "anomaly/curves.h"

#include <float.h>

#include "base/memory.h"
#include "base/parallel.h"

#define BLOCK_STEPS 512
#define MAX_SCORE 1e9F

Curves
curves_of(const Detector *detector, const Stretch *stretch)
{
	const int32_t n = detector->n_channels;
	const Curves curves = {detector, stretch, NEW_ZEROS(n, ChannelCurves), MAX_WINDOW};

	host_require((size_t) stretch->length * n * 4 * sizeof(float), "the anomaly scores");

	float *residuals = relations_curves(&detector->relations, stretch, n);

	for (int32_t c = 0; c < n; c++)
	{
		const ChannelModel *model = &detector->channels[c];
		ChannelCurves *channel = &curves.channels[c];

		for (int32_t s = 0; s < model->n_sizes; s++)
			channel->windows[s] = windows_curve(&model->windows[s], stretch, c);
		if (stretch->tracks[c].read != NULL)
			channel->spikes = spikes_curve(&model->spikes, &stretch->tracks[c], stretch->length);
		channel->residuals = residuals + (int64_t) c * stretch->length;
		channel->runs = runs_curve(&model->runs, stretch, n, c);
	}
	return curves;
}

/* The largest of n normal residuals is about sqrt(2 log n), which is no evidence. */
static float
usual_residual(double n)
{
	return (float) fmax(sqrt(2 * log(n)), 1);
}

double
curves_residual_reach(int32_t n_channels, double share)
{
	return n_channels > 1 ? 1 + usual_residual(n_channels / share) - usual_residual(n_channels) : 1;
}

/* A size that does not fit the stretch counts as usual. */
static void
multiply_by_view(const Curves *curves, int32_t c, View view, int32_t first, int32_t count,
                 float *products)
{
	const ChannelModel *model = &curves->detector->channels[c];
	const ChannelCurves *channel = &curves->channels[c];
	const float share = 1 / (float) GREATER(model->n_sizes, 1);
	float largest[BLOCK_STEPS] = {0};
	float sums[BLOCK_STEPS] = {0};

	for (int32_t s = 0; s < model->n_sizes && model->windows[s].size <= curves->max_size; s++)
	{
		const WindowCurve *curve = &channel->windows[s];
		int32_t cell = (first + curve->offset) / curve->stride;

		for (int32_t i = 0; curve->n_cells > 0 && i < count; cell++)
		{
			const int32_t end = LESSER((cell + 1) * curve->stride - curve->offset - first, count);
			const float excess = window_excess(&model->windows[s], curve, view, cell);

			for (; i < end; i++)
			{
				largest[i] = GREATER(largest[i], excess);
				sums[i] += excess;
			}
		}
	}
	for (int32_t i = 0; i < count; i++)
	{
		const float term = (1 + largest[i]) * (1 + sums[i] * share);

		products[i] *= view == VIEW_SHAPE ? term * sqrtf(term) : term;
	}
}

/* A channel's score before the threshold is applied; 0 where it is not read. */
static void
score_channel(const Curves *curves, int32_t c, int32_t first, int32_t count, float *products)
{
	const ChannelCurves *channel = &curves->channels[c];

	const float usual = usual_residual(curves->detector->n_channels);
	const bool has_partners = curves->detector->n_channels > 1;
	const float gain = 1 / curves->detector->relations.spreads[c];

	for (int32_t i = 0; i < count; i++)
	{
		products[i] = 0;
		if (!track_is_read(&curves->stretch->tracks[c], first + i))
			continue;

		const float residual = fabsf(channel->residuals[first + i]) * gain - usual;
		const float spike = 1 + channel->spikes[first + i];

		const float level = residual > 0 ? 1 + residual : 1;

		products[i] = spike * spike * (has_partners ? level * level * level * level : level);
	}
	for (View view = 0; view < N_VIEWS; view++)
		multiply_by_view(curves, c, view, first, count, products);
	for (int32_t i = 0; i < count; i++)
		products[i] = sqrtf(sqrtf(products[i] < FLT_MAX ? products[i] : FLT_MAX));
}

/* The highest channel's score, raised by the others', since faults seldom stay in one. */
static void
score_block(const Curves *curves, int32_t first, int32_t count, float *scores, int32_t *blamed)
{
	const float threshold = (float) curves->detector->threshold;
	float largest[BLOCK_STEPS] = {0};
	float others[BLOCK_STEPS] = {0};
	float n_read[BLOCK_STEPS] = {0};
	float runs[BLOCK_STEPS] = {0};

	for (int32_t c = 0; c < curves->detector->n_channels; c++)
	{
		const float *run = curves->channels[c].runs;
		float own[BLOCK_STEPS];

		score_channel(curves, c, first, count, own);
		for (int32_t i = 0; i < count; i++)
		{
			const bool is_stuck = run != NULL && run[first + i] > runs[i];

			if (is_stuck)
				runs[i] = run[first + i];
			if (blamed != NULL && (is_stuck || (runs[i] == 0 && own[i] > largest[i])))
				blamed[i] = c;
			n_read[i] += own[i] > 0;
			others[i] += LESSER(largest[i], own[i]);
			largest[i] = GREATER(largest[i], own[i]);
		}
		check_cancel();
	}
	for (int32_t i = 0; i < count; i++)
	{
		const float score =
		    largest[i] * (n_read[i] > 1 ? sqrtf(others[i] / (n_read[i] - 1)) : 1) / threshold;

		scores[i] = n_read[i] == 0 ? NAN : GREATER(score < MAX_SCORE ? score : MAX_SCORE, runs[i]);
	}
}

void
curves_score(const Curves *curves, int32_t first, int32_t end, float *scores, int32_t *blamed)
{
	for (; first < end; first += BLOCK_STEPS)
		score_block(curves, first, LESSER(BLOCK_STEPS, end - first), scores + first,
		            blamed != NULL ? blamed + first : NULL);
}
