/*
 * fit.c
 *	  Learns a detector: its references and limits, and then the usual size of every curve.
 *
 * The curves are measured on the training steps themselves, each held out from the references and
 * regressions that judge it.  A series is scored against itself in just the same way.
 */

#include "anomaly/curves.h"
#include "anomaly/habits.h"
#include "anomaly/threshold.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"

/* Windows double up to this size. */
#define LARGEST_FIXED_WINDOW 512

/* The recording must hold so many windows of a size.  Whole periods are alike, so need fewer. */
#define MIN_FIXED_WINDOWS 4
#define MIN_PERIOD_WINDOWS 3

/* The references of one size, which many channels have to share. */
#define MAX_REFERENCES 2048
#define FEWEST_REFERENCES 256
#define REFERENCES_OF_ALL_CHANNELS 16384

/* The part of a long recording on which the curves are measured. */
#define MAX_EXCERPT_STEPS (1 << 18)
#define MAX_EXCERPT_VALUES (1 << 22)
#define MIN_EXCERPT_PIECE 4096

/* A held-out window ignores this part of the recording to each side, lest a fault match itself. */
#define EXCLUSIONS_IN_RECORDING 20

/* Distances are clipped at so many times the way from their median to their ninth decile. */
#define CLIPPED_WIDTHS 4

/* A curve that hardly varied in training is taken to vary by this share of its mean, and more. */
#define MIN_RELATIVE_SPREAD 0.2
#define MIN_SPREAD 0.005

/* The spread of a curve that could not be measured. */
#define NEVER_COUNTS 1e9F

/* A long window's spread grows by so many times its share of the recording, per bit of channels. */
#define DOUBT_OF_LONG_WINDOWS 20

/* The threshold doubles if every channel has this drift. */
#define DOUBLING_DRIFT 4

/* A series that is scored against itself has no future, and drifts only within what was seen. */
#define SELF_DRIFT_SHARE 0.15

/* Without a model there is no rate to choose, and each false alarm is a row to read. */
#define SELF_FALSE_ALARMS 1e-4

static void
add_window_size(ChannelModel *model, const Recording *recording, int32_t channel, int32_t size,
                int32_t min_windows, uint64_t seed)
{
	const int32_t n_references = CLAMP(REFERENCES_OF_ALL_CHANNELS / recording->n_channels,
	                                   FEWEST_REFERENCES, MAX_REFERENCES);
	WindowModel window = {size, (int32_t) ceil(model->coverage * size * 7 / 8),
	                      .exclusion = GREATER(size, recording->length / EXCLUSIONS_IN_RECORDING)};
	int32_t at = model->n_sizes;

	if ((int64_t) size * min_windows > recording->length ||
	    !windows_fit(&window, recording, channel, model->evident_drift, n_references, seed))
		return;
	ASSERT(model->n_sizes < MAX_WINDOW_SIZES);
	for (model->n_sizes++; at > 0 && model->windows[at - 1].size > size; at--)
		model->windows[at] = model->windows[at - 1];
	model->windows[at] = window;
}

static void
fit_channel(ChannelModel *model, const Recording *recording, const Recording *excerpt,
            int32_t channel, uint64_t seed)
{
	const Stretch *longest = recording_longest(recording, channel);
	int64_t n_read = 0;
	int64_t n_steps = 0;

	model->spikes = spikes_fit(excerpt, channel);
	model->runs = runs_fit(recording, channel);
	if (longest == NULL)
		return;
	model->is_constant = true;
	for (int32_t i = 0; i < recording->n_stretches; i++)
	{
		const Stretch *stretch = &recording->stretches[i];
		const float *filled = stretch->tracks[channel].filled;

		for (int32_t step = 0; filled != NULL && model->is_constant && step < stretch->length;
		     step++)
			model->is_constant = filled[step] == 0;
		n_read += track_count_read(&stretch->tracks[channel], 0, stretch->length);
		n_steps += stretch->tracks[channel].read != NULL ? stretch->length : 0;
	}

	const float *values = longest->tracks[channel].filled;
	const int32_t period = habit_period(values, longest->length, MAX_WINDOW / 2);

	/* What drifts within one stretch of many is spanned by the others. */
	const double share = longest->length / (double) n_steps;

	model->evident_drift = share * habit_evident_drift(values, longest->length);
	model->possible_drift = share * habit_possible_drift(values, longest->length);
	model->coverage = (double) n_read / (double) n_steps;
	for (int32_t size = MIN_WINDOW; size <= LARGEST_FIXED_WINDOW; size *= 2)
		add_window_size(model, recording, channel, size, MIN_FIXED_WINDOWS, seed);
	for (int32_t size = period; period > 0 && size <= 2 * period; size += period)
		if (size > 2 * MIN_WINDOW)
			add_window_size(model, recording, channel, (int32_t) round_up(size, WINDOWS_PER_STEP),
			                MIN_PERIOD_WINDOWS, seed);
}

/* The mean and deviation of values, with the few largest pulled in so that faults count little. */
static void
clipped_moments(float *values, int64_t count, double *mean, double *deviation)
{
	const double median = quantile_of(values, count, 0.5);
	const double limit = median + CLIPPED_WIDTHS * (quantile_of(values, count, 0.9) - median);
	double sum = 0;
	double squares = 0;

	for (int64_t i = 0; i < count; i++)
	{
		const double value = LESSER(values[i], limit) - median;

		sum += value;
		squares += value * value;
	}
	sum /= (double) GREATER(count, 1);
	*mean = median + sum;
	*deviation = sqrt(GREATER(squares / (double) GREATER(count, 1) - sum * sum, 0));
}

/* Sets the usual distance and its spread in each view.  values has room for one for each step. */
static void
calibrate_window(WindowModel *model, const Curves *curves, int32_t n_curves, int32_t channel,
                 int32_t size, double doubt, float *values)
{
	for (View view = 0; view < N_VIEWS; view++)
	{
		int64_t count = 0;
		double mean, deviation;

		for (int32_t i = 0; i < n_curves; i++)
		{
			const WindowCurve *curve = &curves[i].channels[channel].windows[size];

			for (int32_t cell = 0; cell < curve->n_cells; cell++)
				if (!isnan(curve->cells[view][cell]))
					values[count++] = curve->cells[view][cell];
		}
		clipped_moments(values, count, &mean, &deviation);
		model->usual[view] = (float) mean;
		model->spreads[view] =
		    count > 0 ? (float) (doubt * (deviation + MIN_RELATIVE_SPREAD * mean + MIN_SPREAD))
		              : NEVER_COUNTS;
	}
	check_cancel();
}

static void
calibrate_channel(Detector *detector, const Curves *curves, int32_t n_curves, int32_t channel,
                  int64_t n_steps, float *values)
{
	ChannelModel *model = &detector->channels[channel];
	int64_t count = 0;
	double mean, deviation;

	for (int32_t s = 0; s < model->n_sizes; s++)
	{
		WindowModel *window = &model->windows[s];

		/* Few long windows are independent, so of many channels some show too small a spread. */
		const double doubt = 1 + DOUBT_OF_LONG_WINDOWS * log2(detector->n_channels) *
		                             (window->size - MIN_WINDOW) / (double) n_steps;

		calibrate_window(window, curves, n_curves, channel, s, doubt, values);
	}
	for (int32_t i = 0; i < n_curves; i++)
		for (int32_t step = 0; step < curves[i].stretch->length; step++)
			if (!isnan(curves[i].channels[channel].residuals[step]))
				values[count++] = fabsf(curves[i].channels[channel].residuals[step]);
	clipped_moments(values, count, &mean, &deviation);
	relations_widen(&detector->relations, detector->n_channels, channel,
	                count > 0 ? hypot(mean, deviation) : NEVER_COUNTS);
}

/* Learns the usual sizes of the curves, and then fills in the excerpt's scores. */
static void
calibrate(Detector *detector, const Recording *excerpt, float *scores)
{
	MemoryScope *scope = scope_enter();
	Curves *curves = NEW_ARRAY(excerpt->n_stretches, Curves);

	for (int32_t i = 0; i < excerpt->n_stretches; i++)
		curves[i] = curves_of(detector, &excerpt->stretches[i]);
	for (int32_t c = 0; c < detector->n_channels; c++)
		calibrate_channel(detector, curves, excerpt->n_stretches, c, excerpt->length, scores);
	for (int32_t i = 0; i < excerpt->n_stretches; i++)
	{
		/* Runs are scored against limits of their own. */
		for (int32_t c = 0; c < detector->n_channels; c++)
			curves[i].channels[c].runs = NULL;
		curves_score(&curves[i], 0, excerpt->stretches[i].length, scores, NULL);
		scores += excerpt->stretches[i].length;
	}
	scope_leave(scope);
}

void
detector_check_channels(int32_t n_channels)
{
	if (n_channels > MAX_DETECTOR_CHANNELS)
		raise_error(ERROR_LIMIT, "Give each group of related channels a detector of its own.",
		            "anomaly detection takes at most %d channels, not %d", MAX_DETECTOR_CHANNELS,
		            n_channels);
}

static void
check_length(const Recording *recording)
{
	int64_t n_usable = 0;

	for (int32_t i = 0; i < recording->n_stretches; i++)
	{
		const Stretch *stretch = &recording->stretches[i];
		int32_t most = 0;

		for (int32_t c = 0; stretch->length >= MIN_WINDOW && c < recording->n_channels; c++)
			most = GREATER(most, track_count_read(&stretch->tracks[c], 0, stretch->length));
		n_usable += most;
		if (n_usable >= MIN_HEALTHY_STEPS)
			return;
	}
	raise_error(ERROR_DATA,
	            "Give more of the history: a few thousand steps, and several cycles. Copies and "
	            "overlaps count once.",
	            "learning what is normal needs %d readings in stretches of at least %d steps, but "
	            "there are %d",
	            MIN_HEALTHY_STEPS, MIN_WINDOW, (int32_t) n_usable);
}

/* A detector whose threshold is still 1, and what is needed to set that. */
typedef struct Draft
{
	Detector *detector;
	float *scores; /* of held-out steps */
	int64_t n_scores;
	double least_drift; /* of any channel, less what it shares with others */
} Draft;

/* Residuals get room for that share of the drift.  Marks the recording as held out. */
static Draft
fit_curves(const Recording *recording, double drift_share, uint64_t seed)
{
	const int32_t n = recording->n_channels;
	const int64_t max_steps = LESSER(MAX_EXCERPT_STEPS, MAX_EXCERPT_VALUES / n);
	int32_t piece = MIN_EXCERPT_PIECE;

	detector_check_channels(n);
	check_length(recording);

	Detector *detector = NEW(Detector);
	double *drifts = NEW_ARRAY(n, double);

	*detector = (Detector){n, NEW_ZEROS(n, ChannelModel), .threshold = 1};
	for (int32_t i = 0; i < recording->n_stretches; i++)
		recording->stretches[i].is_held_out = true;

	Recording excerpt = recording_excerpt(recording, max_steps, piece);

	for (int32_t c = 0; c < n; c++)
	{
		ChannelModel *model = &detector->channels[c];

		fit_channel(model, recording, &excerpt, c, seed);
		drifts[c] = drift_share * model->possible_drift;
		if (model->n_sizes > 0)
			piece = GREATER(piece, 2 * model->windows[model->n_sizes - 1].size);
	}
	detector->relations = relations_fit(&excerpt, recording->length, drifts);
	excerpt = recording_excerpt(recording, max_steps, piece);

	Draft draft = {detector, NEW_ARRAY(excerpt.length, float), excerpt.length, INFINITY};

	calibrate(detector, &excerpt, draft.scores);
	for (int32_t c = 0; c < n; c++)
		draft.least_drift = fmin(draft.least_drift, drifts[c]);
	return draft;
}

/*
 * Raises a threshold for what held-out scores cannot show.  If every channel wanders, they rest on
 * few independent levels, however many steps there are.  And residuals only count beyond the bulk
 * of the scores, which therefore says nothing of their tail.
 */
static Detector *
set_threshold(Draft draft, double threshold, double false_alarms)
{
	const double of_residuals = threshold_by_bulk(draft.scores, draft.n_scores, TAIL_SHARE) *
	                            curves_residual_reach(draft.detector->n_channels, false_alarms);

	draft.detector->threshold =
	    fmax(threshold * (1 + draft.least_drift / DOUBLING_DRIFT), of_residuals);
	return draft.detector;
}

Detector *
detector_fit(const Recording *healthy, double false_alarms, uint64_t seed)
{
	const Draft draft = fit_curves(healthy, 1, seed);

	return set_threshold(draft, threshold_of_healthy(draft.scores, draft.n_scores, false_alarms),
	                     false_alarms);
}

Detector *
detector_fit_self(Recording *recording)
{
	const Draft draft = fit_curves(recording, SELF_DRIFT_SHARE, 0);

	return set_threshold(draft, threshold_by_bulk(draft.scores, draft.n_scores, SELF_FALSE_ALARMS),
	                     SELF_FALSE_ALARMS);
}
