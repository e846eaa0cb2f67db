/*
 * sample.c
 *	  Prepares a series for a model: the rules on channels, time, length and missing values that
 *	  hold for every method.
 *
 * Values are centred and scaled as doubles, and only then rounded to floats, so neither a large
 * offset nor a small unit costs precision.
 */
#include "dataset/sample.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "dataset/as_read.h"
#include "dataset/scale_kernels.h"

#define LINEAR_DEVIATIONS 8

static const Problem no_problem = {0};

float
compress_outlier(double scaled)
{
	const double size = isinf(scaled) ? DBL_MAX : fabs(scaled);

	return (float) (size <= LINEAR_DEVIATIONS
	                    ? scaled
	                    : copysign(LINEAR_DEVIATIONS + log1p(size - LINEAR_DEVIATIONS), scaled));
}

double
unscaled_value(const Schema *schema, int32_t channel, double scaled)
{
	if ((schema->compressed[channel] || schema->regimes != NULL) &&
	    fabs(scaled) > LINEAR_DEVIATIONS)
		scaled = copysign(LINEAR_DEVIATIONS + expm1(fabs(scaled) - LINEAR_DEVIATIONS), scaled);
	if (schema->regimes != NULL)
		return scaled;
	return schema->centers[channel] + schema->spreads[channel] * scaled;
}

void
normalize_channel(float *values, int32_t length)
{
	double mean = 0;
	double squares = 0;

	for (int32_t step = 0; step < length; step++)
		mean += values[step];
	mean /= length;
	for (int32_t step = 0; step < length; step++)
		squares += (values[step] - mean) * (values[step] - mean);

	const double gain = squares > 0 ? sqrt(length / squares) : 0;

	for (int32_t step = 0; step < length; step++)
		values[step] = (float) ((values[step] - mean) * gain);
}

static bool
same_names(const Channels *a, const Channels *b)
{
	bool same = a->count == b->count;

	for (int32_t c = 0; same && c < a->count; c++)
		same = strcmp(a->names[c], b->names[c]) == 0;
	return same;
}

/* For each channel of the schema, its position in the series or -1; NULL if it is the same. */
static Problem
match_channels(const InputRules *rules, const Schema *schema, const Channels *channels,
               int32_t **sources)
{
	const Channels *expected = &schema->channels;

	*sources = NULL;
	if (channels->names == NULL || expected->names == NULL)
	{
		if (rules->needs_one_shape && !same_shape(channels, expected) &&
		    channels->rank + expected->rank > 2)
			return problem_shape(channels, expected);
		return channels->count == expected->count
		           ? no_problem
		           : problem_channel_count(channels->count, expected->count);
	}
	if (same_names(channels, expected))
		return no_problem;

	*sources = NEW_ARRAY(expected->count, int32_t);
	for (int32_t c = 0; c < expected->count; c++)
		(*sources)[c] = -1;
	for (int32_t c = 0; c < channels->count; c++)
	{
		const int32_t position = dictionary_find(&schema->channel_positions, channels->names[c]);

		if (position >= 0)
			(*sources)[position] = c;
	}
	for (int32_t c = 0; c < expected->count && !rules->accepts_absent_channels; c++)
		if ((*sources)[c] < 0)
			return problem_absent_channel(expected->names[c], false);
	return no_problem;
}

/* Scales one channel, already free of missing values. */
static Problem
scale_channel(const Schema *schema, int32_t channel, const double *raw, int32_t length,
              float *scaled)
{
	const Series series = series_of(raw, 1, length);

	if (schema->scaling == SCALE_SERIES)
	{
		double unit;
		float extent;

		scale_kernels()->narrow(&series, 0, scaled, &unit, &extent);
		normalize_channel(scaled, length);
	}
	else if (schema->compressed[channel])
		for (int32_t step = 0; step < length; step++)
			scaled[step] =
			    compress_outlier((raw[step] - schema->centers[channel]) * schema->gains[channel]);
	else if (!scale_kernels()->scale(&series, NULL, 1, &schema->centers[channel],
	                                 &schema->gains[channel], MAX_SCALED_VALUE, scaled))
		return problem_far_value(schema, channel);
	return no_problem;
}

static Problem
problem_no_channel(const Schema *schema, bool any_matched)
{
	return (Problem){ERROR_DATA,
	                 format_text("the series has values in none of the model's %d channels",
	                             schema->channels.count),
	                 "mts_describe lists the channels that the model knows.", any_matched};
}

/* The general case, a channel at a time. */
static Problem
scale_each_channel(const InputRules *rules, const Schema *schema, const Series *series,
                   const int32_t *sources, float *values, Sample *sample)
{
	double *raw = NEW_ARRAY(sample->length, double);
	bool *present = NEW_ZEROS(schema->channels.count, bool);
	int32_t n_present = 0;
	bool any_matched = false;

	for (int32_t c = 0; c < schema->channels.count; c++)
	{
		const int32_t source = sources == NULL ? c : sources[c];

		check_cancel();
		if (source >= 0)
		{
			any_matched = true;
			series_read(series, source, raw);
			present[c] = interpolate_missing(raw, sample->length);
		}
		if (!present[c] && !rules->accepts_absent_channels)
			return problem_absent_channel(channel_label(&schema->channels, c), source >= 0);
		if (!present[c])
			continue;

		Problem problem = problem_huge_value(raw, sample->length);

		if (problem.message == NULL)
			problem = scale_channel(schema, c, raw, sample->length,
			                        values + (int64_t) n_present++ * sample->length);
		if (problem.message != NULL)
			return problem;
	}
	if (n_present == 0)
		return problem_no_channel(schema, any_matched);
	sample->present = n_present < schema->channels.count ? present : NULL;
	return no_problem;
}

static Problem
problem_few_readings(const Schema *schema, int32_t channel, int64_t n_readings, double usual)
{
	return (Problem){ERROR_DATA,
	                 format_text("channel \"%s\" has %d reading%s, under half of the %.0f that "
	                             "training had in such a series",
	                             channel_label(&schema->channels, channel), (int32_t) n_readings,
	                             n_readings == 1 ? "" : "s", usual),
	                 "Check the sensor and its rate.", true};
}

/*
 * Requires enough readings for a grid of that length.  A method that accepts absent channels only
 * loses those that have too few, by a source of -1.
 */
static Problem
check_readings(const InputRules *rules, const Schema *schema, const Series *series, double length,
               int32_t **sources)
{
	const double expected = rules->as_read ? length : GREATER(length, schema->min_length);
	int32_t *kept = NEW_ARRAY(schema->channels.count, int32_t);
	Problem problem = no_problem;
	int32_t n_kept = 0;

	for (int32_t c = 0; c < schema->channels.count; c++)
	{
		const double coverage = schema->coverages != NULL ? schema->coverages[c] : 1;

		kept[c] = *sources == NULL ? c : (*sources)[c];
		check_cancel();

		const int64_t n_readings = kept[c] < 0 ? 0 : rhythm_count_readings(series, kept[c]);

		if (n_readings > 0 && has_too_few_readings(n_readings, coverage, expected))
		{
			if (problem.message == NULL)
				problem = problem_few_readings(schema, c, n_readings, coverage * expected);
			kept[c] = -1;
		}
		n_kept += kept[c] >= 0 && n_readings > 0;
	}
	if (problem.message == NULL || !rules->accepts_absent_channels || n_kept == 0)
		return problem;
	if (!rules->as_read)
		*sources = kept;
	return no_problem;
}

static Problem
problem_gap(const Series *series, int64_t step)
{
	const Axis *axis = &series->axis;
	const double silence =
	    place_distance(axis->kind, axis_place(axis, step - 1), axis_place(axis, step));

	return (Problem){ERROR_DATA,
	                 format_text("the series has a gap of %s after step %d",
	                             step_text(axis->kind, silence), (int32_t) step),
	                 "mts_windows gives windows without gaps.", true};
}

/* Without a step of its own for this kind of axis, a model takes a series at the series' step. */
static Problem
put_on_grid(const InputRules *rules, const Schema *schema, const Series *series, int32_t **sources,
            EvenGrid *grid)
{
	const bool has_step = schema_has_step(schema, series->axis.kind);
	const double step = has_step ? schema->sampling_step : 0;

	*grid = (EvenGrid){*series};
	if (series->axis.kind == AXIS_NONE || series->length < 2)
		return no_problem;

	const Rhythm rhythm = rhythm_of(series, (RhythmHints){.step = step});

	if (rhythm.n_gaps > 0 && !rules->as_read)
		return problem_gap(series, rhythm.gaps[0]);
	if (series->axis.places == NULL && (!has_step || schema_takes_step(schema, rhythm.step)))
		return no_problem;

	/* A steady series at the model's rate keeps its own step, and with it its own values. */
	const double chosen = rhythm.steady && schema_takes_step(schema, rhythm.step) ? 0 : step;
	const Problem problem =
	    check_readings(rules, schema, series, grid_length(series, &rhythm, chosen), sources);

	if (problem.message == NULL)
		*grid = grid_at_step(series, &rhythm, chosen);
	return problem;
}

static Problem
check_length(const Schema *schema, int64_t length)
{
	if (length == 0)
		return problem_no_values();
	if (2 * length >= schema->min_length)
		return no_problem;
	return (Problem){ERROR_DATA,
	                 format_text("the series has %d step%s, but the model needs at least %d",
	                             (int32_t) length, length == 1 ? "" : "s",
	                             (schema->min_length + 1) / 2),
	                 format_text("The shortest training row had %d.", schema->min_length), true};
}

/* Any length will do, and one reading in one of the model's channels. */
static Problem
prepare_as_read(const Schema *schema, const EvenGrid *grid, const int32_t *sources, Sample *sample)
{
	bool any_matched = false;
	bool any_read = false;

	for (int32_t c = 0; c < schema->channels.count && !any_read; c++)
	{
		const int32_t source = sources == NULL ? c : sources[c];

		any_matched |= source >= 0;
		any_read = source >= 0 && rhythm_count_readings(&grid->series, source) > 0;
	}
	if (!any_read)
		return problem_no_channel(schema, any_matched);
	*sample = as_read_sample(schema, grid, sources);
	return no_problem;
}

Problem
sample_prepare(const InputRules *rules, const Schema *schema, const Series *given, Sample *sample,
               EvenGrid *grid)
{
	const Series *series = &grid->series;
	int32_t *sources;
	Problem problem = match_channels(rules, schema, &given->channels, &sources);

	if (problem.message != NULL && given->channels.names == NULL &&
	    given->length == schema->channels.count)
		problem.hint = "The array looks transposed. Its first dimension must be the channels and "
		               "its last the steps: in NumPy, pass x.T.";
	if (problem.message == NULL)
		problem = put_on_grid(rules, schema, given, &sources, grid);
	if (problem.message == NULL && rules->as_read)
		return prepare_as_read(schema, grid, sources, sample);
	if (problem.message == NULL)
		problem = check_length(schema, series->length);
	if (problem.message != NULL)
		return problem;

	int32_t n_found = schema->channels.count;

	for (int32_t c = 0; sources != NULL && c < schema->channels.count; c++)
		n_found -= sources[c] < 0;

	float *values = NEW_SCRATCH(n_found * series->length, float);

	*sample = (Sample){.values = values, .length = (int32_t) series->length};
	if (n_found == schema->channels.count && schema->is_linear &&
	    scale_kernels()->scale(series, sources, n_found, schema->centers, schema->gains,
	                           MAX_SCALED_VALUE, values))
		return no_problem;
	if (schema->coverages != NULL && series->values == given->values)
		problem = check_readings(rules, schema, series, (double) series->length, &sources);
	if (problem.message != NULL)
		return problem;
	return scale_each_channel(rules, schema, series, sources, values, sample);
}
