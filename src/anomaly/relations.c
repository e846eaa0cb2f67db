/*
 * relations.c
 *	  Regresses each channel's level on those of all the others.
 *
 * Two channels can each look usual and yet not together.  With P the inverse of the covariance, the
 * residual of channel c given the rest is (P x)[c] / P[c][c].  The largest standardised residual is
 * also the likelihood-ratio test for which one channel is at fault.  A single channel's residual is
 * its distance from its usual level.
 *
 * A channel that wanders has shown only a few independent levels, however many steps it was watched
 * for.  It will go on to new ones, and it agrees with other slow channels by chance.  So the square
 * of its drift is added to its variance, which keeps the others' regressions from leaning on it and
 * widens its own residual.
 */
#include "anomaly/relations.h"

#include <string.h>

#include "anomaly/habits.h"
#include "base/array_kernels.h"
#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

#define BLOCK_STEPS 256
#define MIN_VARIANCE 1e-5

/* A residual needs the channels that have more than this weight in it, beside its own 1. */
#define MIN_WEIGHT 0.05F

/* Channels drift together if the drift of a residual is less by this factor than the channel's. */
#define SHARED_DRIFT 2

/* With this, two partners raise about as many false alarms as two unrelated channels. */
#define ECHO_WEIGHT 1.5

/* The levels of count steps, channel after channel; NaN where there is no reading near. */
static void
read_levels(const Stretch *stretch, int32_t n_channels, int32_t first, int32_t count, float *levels)
{
	const int32_t span = LESSER(LEVEL_SPAN, stretch->length);

	for (int32_t c = 0; c < n_channels; c++)
		for (int32_t i = 0; i < count; i++)
		{
			const Track *track = &stretch->tracks[c];
			const int32_t from = CLAMP(first + i - LEVEL_REACH, 0, stretch->length - span);
			float sum = NAN;

			if (span == LEVEL_SPAN && 2 * track_count_read(track, from, span) > span)
			{
				sum = 0;
				for (int32_t step = from; step < from + LEVEL_SPAN; step++)
					sum += track->filled[step];
			}
			levels[c * count + i] = sum / LEVEL_SPAN;
		}
}

/*
 * Sums of the products of the levels and a last column of ones, for each fold and then for all.  A
 * missing level counts as the channel's centre, which can only weaken a relation.
 */
static double *
sum_products(const Recording *recording, int64_t fold_length)
{
	const int32_t n = recording->n_channels;
	const int64_t size = (int64_t) (n + 1) * (n + 1);
	double *sums = NEW_ZEROS((RELATION_FOLDS + 1) * size, double);
	double *rows = NEW_ARRAY((size_t) (n + 1) * BLOCK_STEPS, double);
	float *levels = NEW_ARRAY((size_t) n * BLOCK_STEPS, float);

	for (int32_t s = 0; s < recording->n_stretches; s++)
	{
		const Stretch *stretch = &recording->stretches[s];

		for (int32_t first = 0, count; first < stretch->length; first += count)
		{
			const int64_t fold = (stretch->first + first) / fold_length;

			count = LESSER(BLOCK_STEPS, stretch->length - first);
			count = (int32_t) LESSER(count, (fold + 1) * fold_length - stretch->first - first);
			read_levels(stretch, n, first, count, levels);
			for (int32_t i = 0; i < (n + 1) * count; i++)
				rows[i] = i >= n * count ? 1 : isnan(levels[i]) ? 0 : levels[i];
			linalg_dsyrk(AS_IS, n + 1, count, 1, rows, count, 1, sums + fold * size, n + 1);
			check_cancel();
		}
	}
	for (int64_t i = 0; i < RELATION_FOLDS * size; i++)
		sums[RELATION_FOLDS * size + i % size] += sums[i];
	return sums;
}

/* From the sums of all steps less those left out, which may be NULL. */
static Regression
regress(const double *all, const double *left_out, int32_t n, const double *drifts)
{
	const Regression fit = {NEW_ZEROS((size_t) n * n, float), NEW_ZEROS(n, float)};
	MemoryScope *scope = scope_enter();
	double *sums = mem_copy(all, (size_t) (n + 1) * (n + 1), sizeof(double));
	double *covariance = NEW_ZEROS((size_t) n * n, double);
	double *row = NEW_ARRAY(n, double);

	for (int32_t i = 0; left_out != NULL && i < (n + 1) * (n + 1); i++)
		sums[i] -= left_out[i];

	const double *totals = sums + (int64_t) n * (n + 1);
	const double count = GREATER(totals[n], 1);

	/* The fewer levels there are for each channel, the less a correlation is trusted. */
	const double shrinkage = 0.1 * n * LEVEL_SPAN / count;

	for (int32_t a = 0; a < n; a++)
	{
		for (int32_t b = 0; b <= a; b++)
			covariance[a * n + b] = (sums[a * (n + 1) + b] - totals[a] * totals[b] / count) / count;
		covariance[a * n + a] +=
		    shrinkage * fabs(covariance[a * n + a]) + MIN_VARIANCE + drifts[a] * drifts[a];
	}

	const bool is_definite = linalg_cholesky(n, covariance);

	for (int32_t c = 0; is_definite && c < n; c++)
	{
		memset(row, 0, n * sizeof(double));
		row[c] = 1;
		linalg_solve_lower(AS_IS, n, covariance, n, 1, row, n);
		linalg_solve_lower(TRANSPOSED, n, covariance, n, 1, row, n);
		for (int32_t j = 0; j < n; j++)
		{
			fit.weights[c * n + j] = (float) (row[j] / row[c]);
			fit.offsets[c] += (float) (row[j] / row[c] * totals[j] / count);
		}
		check_cancel();
	}
	scope_leave(scope);
	return fit;
}

static void
regress_folds(Relations *relations, const double *sums, int32_t n, const double *drifts)
{
	const int64_t size = (int64_t) (n + 1) * (n + 1);

	for (int32_t fold = 0; fold < RELATION_FOLDS; fold++)
		relations->folds[fold] =
		    regress(sums + RELATION_FOLDS * size, sums + fold * size, n, drifts);
}

/*
 * Lowers each drift to the part that the other channels do not explain.  A relation that is only
 * chance fails on the held-out steps, so its residual drifts no less than the channel does.
 */
static void
discount_shared_drift(Relations relations, const double *sums, const Recording *excerpt,
                      double *drifts)
{
	const int32_t n = excerpt->n_channels;
	MemoryScope *scope = scope_enter();
	float *known = NEW_ARRAY(n * excerpt->length, float);
	int64_t *counts = NEW_ZEROS(n, int64_t);

	regress_folds(&relations, sums, n, NEW_ZEROS(n, double));
	for (int32_t i = 0; i < excerpt->n_stretches; i++)
	{
		const int64_t length = excerpt->stretches[i].length;
		float *residuals = relations_curves(&relations, &excerpt->stretches[i], n);

		for (int32_t c = 0; c < n; c++)
			for (int64_t at = c * length; at < (c + 1) * length; at++)
				if (!isnan(residuals[at]))
					known[c * excerpt->length + counts[c]++] = residuals[at];
		mem_free(residuals);
	}
	for (int32_t c = 0; c < n; c++)
		if (counts[c] > excerpt->length / 2)
			drifts[c] =
			    fmin(drifts[c],
			         SHARED_DRIFT * habit_possible_drift(known + c * excerpt->length, counts[c]));
	scope_leave(scope);
}

Relations
relations_fit(const Recording *excerpt, int64_t length, double *drifts)
{
	const int32_t n = excerpt->n_channels;
	Relations relations = {.spreads = NEW_ARRAY(n, float),
	                       .fold_length = ceil_div(length, RELATION_FOLDS)};

	linalg_load();

	double *sums = sum_products(excerpt, relations.fold_length);

	if (n > 1)
		discount_shared_drift(relations, sums, excerpt, drifts);
	relations.all = regress(sums + (int64_t) RELATION_FOLDS * (n + 1) * (n + 1), NULL, n, drifts);
	regress_folds(&relations, sums, n, drifts);
	for (int32_t c = 0; c < n; c++)
	{
		double variance = MIN_VARIANCE;

		for (int32_t j = 0; j < n; j++)
			variance += pow(relations.all.weights[c * n + j] * drifts[j], 2);
		relations.spreads[c] = (float) sqrt(variance);
	}
	mem_free(sums);
	return relations;
}

/*
 * Two close partners have the same residual, so it would count twice in a step's score.  The
 * product of their weights on each other is their squared partial correlation.
 */
void
relations_widen(Relations *relations, int32_t n_channels, int32_t channel, double deviation)
{
	const int32_t n = n_channels;
	const float *weights = relations->all.weights;
	double echo = 0;

	for (int32_t j = 0; j < n; j++)
		if (j != channel)
			echo += weights[channel * n + j] * weights[j * n + channel] / (double) (n - 1);
	relations->spreads[channel] =
	    (float) hypot(relations->spreads[channel], deviation * sqrt(1 + ECHO_WEIGHT * echo));
}

/* Sets missing levels to the centre in a copy, and says which channels have any. */
static void
fill_levels(const float *levels, int32_t n, int32_t count, float *filled, bool *has_missing)
{
	for (int32_t c = 0; c < n; c++)
	{
		has_missing[c] = false;
		for (int32_t i = c * count; i < (c + 1) * count; i++)
		{
			has_missing[c] |= isnan(levels[i]);
			filled[i] = isnan(levels[i]) ? 0 : levels[i];
		}
	}
}

float *
relations_curves(const Relations *relations, const Stretch *stretch, int32_t n)
{
	const int32_t max_count = LESSER(BLOCK_STEPS, stretch->length);
	float *residuals = NEW_ARRAY((int64_t) n * stretch->length, float);
	float *levels = NEW_ARRAY((size_t) 2 * n * max_count, float);
	float *filled = levels + (int64_t) n * max_count;
	bool *has_missing = NEW_ARRAY(n, bool);

	for (int32_t first = 0, count; first < stretch->length; first += count)
	{
		const Regression *fit = &relations->all;

		count = LESSER(BLOCK_STEPS, stretch->length - first);
		if (stretch->is_held_out)
		{
			const int64_t position = stretch->first + first;
			const int64_t fold = position / relations->fold_length;

			fit = &relations->folds[fold];
			count = (int32_t) LESSER(count, (fold + 1) * relations->fold_length - position);
		}
		read_levels(stretch, n, first, count, levels);
		fill_levels(levels, n, count, filled, has_missing);
		for (int64_t c = 0; c < n; c++)
		{
			float *residual = residuals + c * stretch->length + first;

			for (int32_t i = 0; i < count; i++)
				residual[i] = -fit->offsets[c];
			for (int64_t j = 0; j < n; j++)
			{
				const float weight = fit->weights[c * n + j];
				const float *from = has_missing[j] && fabsf(weight) > MIN_WEIGHT ? levels : filled;

				array_kernels()->add_multiple(weight, from + j * count, count, residual);
			}
			check_cancel();
		}
	}
	mem_free(levels);
	mem_free(has_missing);
	return residuals;
}
