/*
 * describe.c
 *	  Features in words.
 *
 * A feature takes one column from each mode.  It is the dot product of the tensor with the outer
 * product of those columns, which is called its filter here.
 */
#include "methods/stlfda/projection.h"

#include <math.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

/* Longer lists are cut short. */
#define MAX_LISTED_RUNS 12
#define MAX_LISTED_CHANNELS 8

/* In a dense column of at least this size, squares above this share of their mean stand out. */
#define MIN_SUMMARIZED_SIZE 5
#define HEAVY_SHARE 0.75

/* Evidence points to the channels, and the steps, that hold this share of a filter's squares. */
#define MAIN_SHARE 0.8

/* A filter's energy, or sum of squares, in each channel and at each step. */
typedef struct FilterEnergy
{
	double *channels;
	double *steps;
	double total;
} FilterEnergy;

static int32_t
column_index(const Projection *projection, int32_t feature, int32_t mode)
{
	const int64_t later = projected_size(projection, mode + 1, projection->format.order);

	return (int32_t) (feature / later % projection->factors[mode].dims);
}

static const float *
feature_column(const Projection *projection, int32_t feature, int32_t mode)
{
	const ModeFactor *factor = &projection->factors[mode];

	return factor->columns + (int64_t) column_index(projection, feature, mode) * factor->size;
}

/* The outer product of the feature's columns in the first n_modes modes. */
static double *
outer_product(const Projection *projection, int32_t feature, int32_t n_modes)
{
	double *product = NEW_ARRAY(size_product(projection->format.sizes, 0, n_modes), double);
	int64_t count = 1;

	product[0] = 1;
	for (int32_t mode = 0; mode < n_modes; mode++)
	{
		const int32_t size = projection->format.sizes[mode];
		const float *column = feature_column(projection, feature, mode);

		for (int64_t i = count - 1; i >= 0; i--)
			for (int32_t j = size - 1; j >= 0; j--)
				product[i * size + j] = product[i] * column[j];
		count *= size;
	}
	return product;
}

/* The one column of a flattened tensor is the whole filter. */
static FilterEnergy
flat_energy(const TensorFormat *format, const float *filter)
{
	FilterEnergy energy = {NEW_ZEROS(format->n_channels, double),
	                       NEW_ZEROS(format->length, double)};

	for (int32_t channel = 0; channel < format->n_channels; channel++)
		for (int32_t step = 0; step < format->length; step++, filter++)
		{
			const double square = (double) *filter * *filter;

			energy.channels[channel] += square;
			energy.steps[step] += square;
			energy.total += square;
		}
	return energy;
}

/* Otherwise a filter is a weight for each channel times one for each step, and need not be made. */
static FilterEnergy
feature_energy(const Projection *projection, int32_t feature)
{
	const TensorFormat *format = &projection->format;
	const float *by_step = feature_column(projection, feature, format->order - 1);

	if (format->order == 1)
		return flat_energy(format, by_step);

	double *channels = outer_product(projection, feature, format->order - 1);
	double *steps = NEW_ARRAY(format->length, double);
	double over_channels = 0;
	double over_steps = 0;

	for (int32_t channel = 0; channel < format->n_channels; channel++)
		over_channels += channels[channel] * channels[channel];
	for (int32_t step = 0; step < format->length; step++)
	{
		over_steps += (double) by_step[step] * by_step[step];
		steps[step] = over_channels * by_step[step] * by_step[step];
	}
	for (int32_t channel = 0; channel < format->n_channels; channel++)
		channels[channel] *= channels[channel] * over_steps;
	return (FilterEnergy){channels, steps, over_channels * over_steps};
}

/* The positions of the weights above a floor, as in "2-5, 9". */
static const char *
runs_text(const double *weights, int32_t size, double floor)
{
	char text[MAX_LISTED_RUNS * sizeof(", 2147483647-2147483647")] = "";
	int32_t used = 0;
	int32_t n_runs = 0;
	int32_t n_unlisted = 0;

	for (int32_t first = 0, end; first < size; first = end + 1)
	{
		const char *separator = n_runs > 0 ? ", " : "";

		for (end = first; end < size && weights[end] > floor;)
			end++;
		if (end == first)
			continue;
		if (n_runs++ >= MAX_LISTED_RUNS)
			n_unlisted += end - first;
		else if (end == first + 1)
			used += snprintf(text + used, sizeof(text) - used, "%s%d", separator, end);
		else
			used +=
			    snprintf(text + used, sizeof(text) - used, "%s%d-%d", separator, first + 1, end);
	}
	return n_unlisted > 0 ? format_text("%s and %d more", text, n_unlisted)
	                      : mem_copy(text, used + 1, 1);
}

/* The positions that are kept or, if that is all of them, those that stand out. */
static const char *
positions_text(const double *weights, int32_t size)
{
	double least = INFINITY;
	double sum = 0;

	for (int32_t i = 0; i < size; i++)
	{
		least = LESSER(least, weights[i]);
		sum += weights[i];
	}

	const double floor = HEAVY_SHARE * sum / size;

	if (size < MIN_SUMMARIZED_SIZE || least == 0 || least >= floor)
		return runs_text(weights, size, 0);
	return format_text("mostly %s", runs_text(weights, size, floor));
}

/* Lists the heaviest channels, up to a share of the total and a limit, and returns how many. */
static int32_t
heaviest_channels(const Channels *channels, const FilterEnergy *energy, double share, int32_t limit,
                  int32_t *heaviest)
{
	double *left = mem_copy(energy->channels, channels->count, sizeof(double));
	double covered = 0;
	int32_t count = 0;

	while (count < limit && covered <= share * energy->total)
	{
		const int32_t channel = index_of_max(left, channels->count);

		if (left[channel] == 0)
			break;
		heaviest[count++] = channel;
		covered += left[channel];
		left[channel] = 0;
	}
	return count;
}

static const char *
kept_named_channels(const Channels *channels, const FilterEnergy *energy)
{
	int32_t listed[MAX_LISTED_CHANNELS];
	const int32_t n_listed =
	    heaviest_channels(channels, energy, INFINITY, MAX_LISTED_CHANNELS, listed);
	const char *text = channels_text(channels, listed, n_listed);
	int32_t n_kept = 0;

	for (int32_t channel = 0; channel < channels->count; channel++)
		n_kept += energy->channels[channel] != 0;
	return n_kept > n_listed ? format_text("%s and %d more", text, n_kept - n_listed) : text;
}

/* The positions kept along each axis of shaped channels. */
static const char *
kept_axes(const Channels *channels, const FilterEnergy *energy)
{
	static const char *const frame_axes[] = {"rows", "columns"};
	const char *text = NULL;

	for (int32_t axis = 0; axis < channels->rank; axis++)
	{
		const int32_t size = channels->shape[axis];
		const int64_t inner = size_product(channels->shape, axis + 1, channels->rank);
		double *weights = NEW_ZEROS(size, double);

		for (int32_t channel = 0; channel < channels->count; channel++)
			weights[channel / inner % size] += energy->channels[channel];
		text = join_text(text, "; ",
		                 format_text("%s %s",
		                             channels->rank == 2 ? frame_axes[axis]
		                                                 : format_text("axis %d at", axis + 1),
		                             positions_text(weights, size)));
	}
	return text;
}

static const char *
energy_text(const Channels *channels, int32_t length, const FilterEnergy *energy)
{
	const char *text = NULL;

	if (energy->total == 0)
		return "unused";
	if (channels->rank > 1)
		text = kept_axes(channels, energy);
	if (channels->names != NULL)
		text = join_text(text, "; ",
		                 format_text("channels %s", kept_named_channels(channels, energy)));
	else if (channels->rank == 1 && channels->count > 1)
		text = format_text("channels %s", positions_text(energy->channels, channels->count));
	return join_text(text, "; ", format_text("steps %s", positions_text(energy->steps, length)));
}

/* As in "component (2,1): channels x, z; steps 4-9". */
static const char *
feature_text(const Extractor *self, int32_t feature, const FilterEnergy *energy)
{
	const Projection *projection = self->state;
	const char *subscripts = NULL;

	for (int32_t mode = 0; mode < projection->format.order; mode++)
		subscripts = join_text(subscripts, ",",
		                       format_text("%d", column_index(projection, feature, mode) + 1));
	return format_text("component (%s): %s", subscripts,
	                   energy_text(&self->schema->channels, projection->format.length, energy));
}

/* A filter as a series in the user's units, which strays at most one deviation from the mean. */
static Series
filter_pattern(const Schema *schema, const TensorFormat *format, double *filter)
{
	Series pattern = series_of(filter, format->n_channels, format->length);
	double peak = 0;

	for (int32_t i = 0; i < tensor_size(format); i++)
		peak = GREATER(peak, fabs(filter[i]));
	for (int32_t channel = 0; channel < format->n_channels; channel++)
	{
		const double unit =
		    schema->spreads[channel] / (format->gains != NULL ? format->gains[channel] : 1);

		for (int32_t step = 0; step < format->length; step++, filter++)
		{
			const double value = schema->centers[channel] + (peak > 0 ? *filter / peak * unit : 0);

			*filter = isfinite(value) ? value : NAN;
		}
	}
	pattern.channels = schema->channels;
	return pattern;
}

FeatureNote
stlfda_describe_feature(const Extractor *self, int32_t feature)
{
	const Projection *projection = self->state;
	double *filter = outer_product(projection, feature, projection->format.order);
	const FilterEnergy energy = feature_energy(projection, feature);

	return (FeatureNote){feature_text(self, feature, &energy),
	                     filter_pattern(self->schema, &projection->format, filter)};
}

/* The shortest run of steps that holds the main share of a filter's energy. */
static void
find_main_steps(const FilterEnergy *energy, int32_t length, Evidence *evidence)
{
	const double needed = MAIN_SHARE * energy->total;
	double held = 0;

	evidence->first = 0;
	evidence->last = length - 1;
	for (int32_t first = 0, last = 0; last < length; last++)
	{
		held += energy->steps[last];
		for (; first < last && held - energy->steps[first] >= needed; first++)
			held -= energy->steps[first];
		if (held >= needed && last - first < evidence->last - evidence->first)
		{
			evidence->first = first;
			evidence->last = last;
		}
	}
}

void
stlfda_count_own_steps(const TensorFormat *format, const Sample *sample, Evidence *evidence)
{
	evidence->first = (int32_t) ((int64_t) evidence->first * sample->length / format->length);
	evidence->last =
	    (int32_t) ceil_div((int64_t) (evidence->last + 1) * sample->length, format->length) - 1;
}

void
stlfda_locate(const Extractor *self, const Sample *sample, Evidence *evidence)
{
	const Projection *projection = self->state;
	const int32_t length = projection->format.length;
	const FilterEnergy energy = feature_energy(projection, evidence->feature);

	if (!evidence->place_only)
		evidence->description = feature_text(self, evidence->feature, &energy);
	evidence->n_channels = heaviest_channels(&self->schema->channels, &energy, MAIN_SHARE,
	                                         MAX_EVIDENCE_CHANNELS, evidence->channels);
	evidence->first = evidence->last = -1;
	if (energy.total == 0)
		return;
	find_main_steps(&energy, length, evidence);
	stlfda_count_own_steps(&projection->format, sample, evidence);
}
