/*
 * search.c
 *	  Turns the options of a fit into a search for shapelets, and reports what it chose.
 */
#include "methods/sjs/search.h"

#include <stdlib.h>

/* More channels call for more views, up to twice as many. */
#define DEFAULT_PEAK_SHAPELETS 3072
#define SHAPELETS_PER_FURTHER_CHANNEL (3 * BANK_SIZE)
#define DEFAULT_RUN_SHAPELETS 500

/* By default the classes share this many key series, unless that leaves each too few. */
#define DEFAULT_KEYS 64
#define MIN_KEYS_PER_CLASS 6

static int32_t
default_shapelets(const TrainingSet *set, bool by_runs)
{
	const int32_t budget = feature_budget(set->n_rows, 1);
	const int32_t further = (set->schema->channels.count - 1) * SHAPELETS_PER_FURTHER_CHANNEL;

	if (by_runs)
		return LESSER(DEFAULT_RUN_SHAPELETS, budget);
	return LESSER(DEFAULT_PEAK_SHAPELETS + LESSER(further, DEFAULT_PEAK_SHAPELETS),
	              budget / N_FEATURE_KINDS);
}

static KeySet
keys_for(const Fit *fit)
{
	const int32_t n_classes = fit->set->n_classes;
	const int32_t most = MAX_KEYS / n_classes;
	const int32_t wanted = fit_choose_int(
	    fit, "key_series", CLAMP(DEFAULT_KEYS / n_classes, MIN_KEYS_PER_CLASS, most));

	return choose_keys(fit->set, LESSER(wanted, most), option_real(fit->options, "key_distance"),
	                   fit->seed);
}

/*
 * Whether a stored matrix can be built on.  If the median length has changed only a little, its
 * windows are kept, since new ones would need every join to be made again.
 */
static bool
can_resume(const CandidateMatrix *matrix, bool by_runs, int32_t n_classes, int32_t median_length)
{
	return matrix != NULL && matrix->extraction == (by_runs ? EXTRACT_RUNS : EXTRACT_PEAKS) &&
	       matrix->n_classes == n_classes &&
	       abs(matrix->scale - median_length) <= median_length / 4;
}

ShapeletSearch
search_shapelets(const Fit *fit, const CandidateMatrix *earlier)
{
	const bool by_runs = option_equals(fit->options, "extraction", "runs");
	const int32_t median_length = training_set_median_length(fit->set);
	const bool resumed = can_resume(earlier, by_runs, fit->set->n_classes, median_length);
	KeySet *keys = NEW(KeySet);

	*keys = keys_for(fit);

	ShapeletSearch search = {
	    .keys = keys,
	    .seed = fit->seed,
	    .typical_length = resumed ? earlier->scale : median_length,
	    .max_shapelets = fit_choose_int(fit, "shapelets", default_shapelets(fit->set, by_runs)),
	    .max_channels = option_int(fit->options, "channels"),
	    .earlier = resumed ? earlier : NULL,
	    .length = (int32_t) option_real_or(fit->options, "length", -1),
	    .threshold = option_real_or(fit->options, "threshold", -1)};

	if (by_runs)
	{
		search_runs(&search);
		fit_choose_int(fit, "length", GREATER(MIN_LENGTH, search.length));
		fit_choose_real(fit, "threshold", search.threshold);
	}
	else
		search_peaks(&search);
	write_setting_number(fit->facts, "key_series", keys->count);
	write_setting_number(fit->facts, "joins_made", (double) search.joins.made);
	write_setting_number(fit->facts, "joins_reused", (double) search.joins.reused);
	write_setting_number(fit->facts, "cells_joined", (double) search.joins.cells);
	return search;
}
