/*
 * choose_regimes.c
 *	  Decides whether a fit scales its readings within operating regimes.
 *
 * That scale hides which regime a machine is in, which may be just what the label says.  Two whole
 * fits would cost too much, so a ridge on each channel's plain statistics is tried both ways.
 */
#include "model/choose_regimes.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "heads/linear/ridge.h"
#include "methods/features/statistics.h"

/* On fewer rows, luck would decide. */
#define MIN_TRIAL_ROWS 50
#define MAX_TRIAL_ROWS 3000
#define MAX_TRIAL_VALUES 4000000

/* The regimes must lower the error by this share, and by about its standard error. */
#define MIN_GAIN 0.03

static double
held_out_error(const TrainingSet *set)
{
	const Extractor extractor = statistics_extractor(set);
	float *features = NEW_ARRAY((size_t) set->n_rows * extractor.n_features, float);

	extractor_transform_rows(&extractor, set->rows, set->n_rows, features);
	return ridge_validation_loss(set, features, extractor.n_features, true);
}

static bool
regimes_help(const Regimes *regimes, const TrainingSet *set, uint64_t seed)
{
	const int64_t n_channels = set->schema->channels.count;
	const int64_t affordable = MAX_TRIAL_VALUES / (n_channels * training_set_median_length(set));
	TrainingSet trial =
	    training_set_sample(set, (int32_t) CLAMP(affordable, MIN_TRIAL_ROWS, MAX_TRIAL_ROWS), seed);
	const double plain_error = held_out_error(&trial);
	Sample *rows = mem_copy(trial.rows, trial.n_rows, sizeof(Sample));

	for (int32_t i = 0; i < trial.n_rows; i++)
	{
		float *scaled = NEW_ARRAY(n_channels * rows[i].length, float);

		regimes_scale(regimes, &rows[i], scaled);
		rows[i].values = scaled;
	}
	trial.rows = rows;
	return plain_error - held_out_error(&trial) >
	       fmax(MIN_GAIN * plain_error, sqrt(plain_error / trial.n_rows));
}

const Regimes *
choose_regimes(const TrainingSet *set, uint64_t seed)
{
	if (set->n_rows < MIN_TRIAL_ROWS || set->schema->supervision == SUPERVISION_NONE ||
	    set->schema->scaling != SCALE_CHANNEL)
		return NULL;

	const Regimes *regimes = regimes_find(set, seed);

	if (regimes == NULL)
		return NULL;

	MemoryScope *scope = scope_enter();
	const bool helps = regimes_help(regimes, set, seed);

	scope_leave(scope);
	return helps ? regimes : NULL;
}
