/*
 * regression.c
 *	  The task of predicting a number from a series.
 *
 * Intervals are conformal: as wide as that share of the held-out errors was.  Only the held-out
 * rows with the most similar predictions count, so an interval is narrower where the model is
 * surer.
 */
#include "tasks/task.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"

#define MAX_ERRORS 4000

/* An interval is set by this share of the errors, but by no fewer than a tail quantile needs. */
#define NEIGHBORHOOD_SHARE 0.1
#define MIN_NEIGHBORS 100

/*
 * Leaving one of n rows out moves the mean, and so that row's prediction, by its own target over n.
 * Predictions that differ so little are ordered by their targets, and a neighbourhood of them would
 * have too small errors.  So it takes in all that lie within this number, over n, of its centre.
 */
#define MIN_RADIUS 20.0

/*
 * The least or greatest target is a cap if at least this number and this share of the rows have it,
 * and twice as many rows as have the average value.
 */
#define MIN_CAPPED_ROWS 3
#define MIN_CAPPED_SHARE 0.02

typedef struct ValueCalibration
{
	const Schema *schema;
	ValueRange bounds; /* no prediction lies beyond them */
	int32_t n_errors;
	const float *predictions; /* of held-out rows, scaled and ascending */
	const float *errors;      /* the size of each one's error */
} ValueCalibration;

/* The value for a scaled one, within the bounds. */
static double
unscaled(const Schema *schema, ValueRange bounds, double scaled)
{
	return CLAMP(schema->target_center + schema->target_spread * scaled, bounds.low, bounds.high);
}

/* The rows are sorted by target.  A fine-tuning keeps the bounds that its rows respect. */
static ValueRange
find_bounds(const TrainingSet *set, const ValueCalibration *prior)
{
	const int32_t n = set->n_rows;
	const double least = set->least_target;
	const double greatest = set->greatest_target;
	int32_t n_distinct = 1;
	int32_t n_least = 0;
	int32_t n_greatest = 0;

	if (prior != NULL)
		return (ValueRange){least >= prior->bounds.low ? prior->bounds.low : -DBL_MAX,
		                    greatest <= prior->bounds.high ? prior->bounds.high : DBL_MAX};
	for (int32_t i = 0; i < n; i++)
	{
		n_distinct += i > 0 && set->targets[i] != set->targets[i - 1];
		n_least += set->targets[i] == set->targets[0];
		n_greatest += set->targets[i] == set->targets[n - 1];
	}

	const double min_capped =
	    GREATER(GREATER(MIN_CAPPED_ROWS, MIN_CAPPED_SHARE * n), 2.0 * n / n_distinct);

	return (ValueRange){n_least >= min_capped ? least
	                    : least >= 0          ? 0
	                                          : -DBL_MAX,
	                    n_greatest >= min_capped ? greatest : DBL_MAX};
}

static void
measure_errors(const HeldOut *held_out, ValueCalibration *calibration)
{
	const Schema *schema = calibration->schema;
	const double spread = GREATER(schema->target_spread, MIN_RAW_RANGE);
	const int32_t *order = order_descending(held_out->scores, held_out->count);
	const int32_t count = LESSER(held_out->count, MAX_ERRORS);
	float *predictions = NEW_ARRAY(count, float);
	float *errors = NEW_ARRAY(count, float);

	for (int64_t i = 0; i < count; i++)
	{
		const int32_t at = order[held_out->count - 1 - i * held_out->count / count];
		const double score = CLAMP(held_out->scores[at], -MAX_SCALED_VALUE, MAX_SCALED_VALUE);
		const double bounded =
		    (unscaled(schema, calibration->bounds, score) - schema->target_center) / spread;

		predictions[i] = (float) score;
		errors[i] = (float) fabs(bounded - held_out->set.targets[held_out->rows[at]]);
	}
	calibration->n_errors = count;
	calibration->predictions = predictions;
	calibration->errors = errors;
}

/* Stored: the two bounds, the number of errors, their predictions, and their sizes. */
static void
calibrate(const Fit *fit, const void *state, Writer *out)
{
	const ValueCalibration *prior = state;
	ValueCalibration calibration = prior != NULL ? *prior : (ValueCalibration){0};

	calibration.schema = fit->set->schema;
	calibration.bounds = find_bounds(fit->set, prior);
	if (fit->held_out.count > 0 || prior == NULL)
		measure_errors(&fit->held_out, &calibration);
	write_double(out, calibration.bounds.low);
	write_double(out, calibration.bounds.high);
	write_int(out, calibration.n_errors);
	write_floats(out, calibration.predictions, calibration.n_errors);
	write_floats(out, calibration.errors, calibration.n_errors);
	if (calibration.bounds.low > -DBL_MAX)
		write_setting_number(fit->facts, "least_value", calibration.bounds.low);
	if (calibration.bounds.high < DBL_MAX)
		write_setting_number(fit->facts, "greatest_value", calibration.bounds.high);
}

static const void *
load(const Schema *schema, Reader *in)
{
	ValueCalibration *calibration = NEW(ValueCalibration);

	calibration->schema = schema;
	calibration->bounds.low = read_double(in);
	calibration->bounds.high = read_double(in);
	calibration->n_errors = read_int(in, 0, MAX_ERRORS);
	calibration->predictions = read_floats(in, calibration->n_errors);
	calibration->errors = read_floats(in, calibration->n_errors);
	return calibration;
}

static double
score_unit(const void *state)
{
	return ((const ValueCalibration *) state)->schema->target_spread;
}

static double
predicted_value(const void *state, const double *scores)
{
	const ValueCalibration *calibration = state;

	return unscaled(calibration->schema, calibration->bounds, scores[0]);
}

/*
 * Of m errors, the one of rank (m + 1) * coverage is at least as large as a new one that often.
 * Past the last rank, the tail is taken to fall exponentially.
 */
static double
conformal_error(const ValueCalibration *calibration, double score, double coverage)
{
	const int32_t n = calibration->n_errors;
	const float center = (float) CLAMP(score, -FLT_MAX, FLT_MAX);
	const float radius = (float) (MIN_RADIUS / n);
	int32_t n_below = 0;
	int32_t n_near = 0;

	for (int32_t i = 0; i < n; i++)
	{
		n_below += calibration->predictions[i] < center;
		n_near += fabsf(calibration->predictions[i] - center) < radius;
	}

	const double wanted = fmax(fmax(NEIGHBORHOOD_SHARE * n, MIN_NEIGHBORS), 5 / (1 - coverage));
	const int32_t m = (int32_t) CLAMP(wanted, n_near, n);
	const int32_t rank = (int32_t) ceil((m + 1) * coverage);
	float *errors =
	    mem_copy(calibration->errors + CLAMP(n_below - m / 2, 0, n - m), m, sizeof(float));
	const double error = select_float(errors, m, CLAMP(rank, 1, m) - 1);

	mem_free(errors);
	return rank <= m ? error : error * -log(1 - coverage) / log(m + 1);
}

/*
 * Held-out errors say nothing of a series unlike the training rows.  For each unit by which its
 * anomaly exceeds 1, its interval gains as much as the spread of the targets themselves would need.
 */
static ValueRange
predicted_interval(const void *state, const double *scores, double anomaly, double coverage)
{
	const ValueCalibration *calibration = state;
	const ValueRange bounds = calibration->bounds;

	if (calibration->n_errors == 0)
		return (ValueRange){NAN, NAN};

	const double widening = anomaly > 1 ? (anomaly - 1) * sqrt(-2 * log(1 - coverage)) : 0;
	const double half_width = calibration->schema->target_spread *
	                          (conformal_error(calibration, scores[0], coverage) + widening);
	const double value = predicted_value(state, scores);

	return (ValueRange){GREATER(value - half_width, bounds.low),
	                    LESSER(value + half_width, bounds.high)};
}

const Task regression_task = {
    .name = "regression",
    .noun = "a regressor",
    .hint = "Use mts_predict_value, or fit with mts_fit.",
    .supervision = SUPERVISION_TARGET,
    .calibrate = calibrate,
    .load = load,
    .score_unit = score_unit,
    .value = predicted_value,
    .interval = predicted_interval,
    .criterion = &value_criterion,
};
