/*
 * anomalies.c
 *	  Lists the anomalies of a recording.
 *
 * A fault also raises every window that touches it, so the steps above 1 reach beyond it.  The list
 * is therefore greedy: take the highest step, find the fault's own extent, erase the evidence that
 * it explains, and score its surroundings again.  What is still above 1 is another anomaly.
 */
#include "anomaly/anomalies.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "dataset/as_read.h"

#define PEAK_BLOCK 1024

typedef struct Hunt
{
	Curves curves;
	float *scores; /* 0 within the anomalies that were found */
	int32_t *blamed;
	bool *is_found;
	int32_t *block_peaks; /* the highest step of each block */
} Hunt;

typedef struct AnomalyList
{
	Anomalies all;
	int32_t capacity;
} AnomalyList;

static void
score_again(const Hunt *hunt, int32_t first, int32_t end)
{
	const int32_t length = hunt->curves.stretch->length;

	first = GREATER(first, 0);
	end = LESSER(end, length);
	curves_score(&hunt->curves, first, end, hunt->scores, hunt->blamed);
	for (int32_t step = first / PEAK_BLOCK * PEAK_BLOCK;
	     step < LESSER(round_up(end, PEAK_BLOCK), length); step++)
	{
		int32_t *peak = &hunt->block_peaks[step / PEAK_BLOCK];

		if (hunt->is_found[step])
			hunt->scores[step] = 0;
		if (step % PEAK_BLOCK == 0 || isnan(hunt->scores[*peak]) ||
		    hunt->scores[step] > hunt->scores[*peak])
			*peak = step;
		check_cancel_at(step);
	}
}

/* Returns how far to either side the scores may have changed. */
static int32_t
erase_evidence(const Hunt *hunt, Finding finding)
{
	const Detector *detector = hunt->curves.detector;
	const int32_t first = GREATER(finding.first - 2 * LEVEL_REACH, 0);
	const int32_t last = LESSER(finding.last + 2 * LEVEL_REACH, hunt->curves.stretch->length - 1);
	int32_t reach = 2 * LEVEL_REACH;

	for (int32_t c = 0; c < detector->n_channels; c++)
	{
		ChannelCurves *channel = &hunt->curves.channels[c];

		for (int32_t step = first; channel->spikes != NULL && step <= last; step++)
			channel->spikes[step] = channel->residuals[step] = 0;
		for (int32_t s = 0; s < detector->channels[c].n_sizes; s++)
		{
			const WindowCurve *curve = &channel->windows[s];
			const int32_t size = detector->channels[c].windows[s].size;
			const int32_t from = GREATER(first - size + curve->offset, 0) / curve->stride;
			const int32_t to = (last + size + curve->offset) / curve->stride;

			for (int32_t cell = from; cell <= to && cell < curve->n_cells; cell++)
				for (View view = 0; view < N_VIEWS; view++)
					curve->cells[view][cell] = NAN;
			reach = GREATER(reach, 2 * LEVEL_REACH + size + curve->stride);
		}
		check_cancel();
	}
	return reach;
}

static void
record(const Hunt *hunt, const Schema *schema, Finding finding, double score, AnomalyList *list)
{
	const int64_t origin = hunt->curves.stretch->first;

	for (int32_t step = finding.first; step <= finding.last; step++)
	{
		score = fmax(score, hunt->scores[step]);
		hunt->is_found[step] = true;
	}
	if (list->all.count == list->capacity)
	{
		list->capacity *= 2;
		list->all.items = mem_resize(list->all.items, list->capacity, sizeof(Anomaly));
	}
	list->all.items[list->all.count++] =
	    (Anomaly){origin + finding.first, origin + finding.last, score, finding.channel,
	              anomaly_in_words(&hunt->curves, schema, finding)};

	const int32_t reach = erase_evidence(hunt, finding);

	score_again(hunt, finding.first - reach, finding.last + reach + 1);
}

/* Runs know their own extent, so they come first. */
static void
record_runs(const Hunt *hunt, const Schema *schema, AnomalyList *list)
{
	const int32_t length = hunt->curves.stretch->length;

	for (int32_t step = 0; step < length; step++)
	{
		check_cancel_at(step);
		if (!(hunt->scores[step] > 1))
			continue;

		const float *runs = hunt->curves.channels[hunt->blamed[step]].runs;
		Finding finding = {SIGN_RUN, hunt->blamed[step], step, step};

		if (runs == NULL || runs[step] == 0)
			continue;
		while (finding.last + 1 < length && runs[finding.last + 1] > 0)
			finding.last++;
		record(hunt, schema, finding, 0, list);
	}
}

static void
hunt_in_stretch(const Inspection *inspection, const Stretch *stretch, int64_t max_count,
                AnomalyList *list)
{
	const int32_t n_blocks = (int32_t) ceil_div(stretch->length, PEAK_BLOCK);
	const Hunt hunt = {curves_of(inspection->detector, stretch), NEW_ARRAY(stretch->length, float),
	                   NEW_ZEROS(stretch->length, int32_t), NEW_ZEROS(stretch->length, bool),
	                   NEW_ARRAY(n_blocks, int32_t)};

	score_again(&hunt, 0, stretch->length);
	record_runs(&hunt, inspection->schema, list);
	for (int64_t count = 0; count < max_count; count++)
	{
		int32_t peak = -1;
		float score = 1;

		for (int32_t block = 0; block < n_blocks; block++)
			if (hunt.scores[hunt.block_peaks[block]] > score)
			{
				peak = hunt.block_peaks[block];
				score = hunt.scores[peak];
			}
		if (peak < 0)
			break;
		record(&hunt, inspection->schema,
		       anomaly_extent(&hunt.curves, hunt.scores, peak, hunt.blamed[peak]), score, list);
	}
}

Anomalies
anomalies_find(const Inspection *inspection, int64_t max_count)
{
	AnomalyList list = {{0, NEW_ARRAY(1, Anomaly)}, 1};

	for (int32_t i = 0; i < inspection->recording.n_stretches; i++)
		hunt_in_stretch(inspection, &inspection->recording.stretches[i], max_count, &list);

	double *scores = NEW_ARRAY(list.all.count, double);

	for (int32_t i = 0; i < list.all.count; i++)
		scores[i] = list.all.items[i].score;

	const int32_t *order = order_descending(scores, list.all.count);
	const int32_t count = (int32_t) LESSER(list.all.count, max_count);
	const Anomalies highest = {count, NEW_ARRAY(count, Anomaly)};

	for (int32_t i = 0; i < count; i++)
		highest.items[i] = list.all.items[order[i]];
	return highest;
}

Inspection
inspection_of_itself(const EvenGrid *grid)
{
	detector_check_channels(grid->series.channels.count);

	const Schema *schema = as_read_schema_of(grid);
	const Sample sample = as_read_sample(schema, grid, NULL);
	Recording recording = recording_of_sample(&sample, schema->channels.count);

	return (Inspection){detector_fit_self(&recording), schema, recording};
}
