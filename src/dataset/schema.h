/*
 * schema.h
 *	  What a model knows of its input and its answers, whatever its method.
 */
#ifndef MTS_SCHEMA_H
#define MTS_SCHEMA_H

#include "base/bytes.h"
#include "base/dictionary.h"
#include "series/series.h"

#define MAX_LABELS 1000

/* Differences and sums of such values cannot overflow, nor can the inverse of such a range. */
#define MAX_RAW_VALUE 1e290
#define MIN_RAW_RANGE 1e-290

/* No scaled value is larger, so sums of squares are safe in floats. */
#define MAX_SCALED_VALUE 1e9

/* What comes with each training series.  Stored by number, so never reordered. */
typedef enum Supervision
{
	SUPERVISION_LABEL,
	SUPERVISION_TARGET,
	SUPERVISION_NONE
} Supervision;

/* Stored by number, so never reordered. */
typedef enum Scaling
{
	SCALE_CHANNEL, /* by each channel's mean and deviation over the training set */
	SCALE_SHARED,  /* by each channel's mean, and one deviation for all channels */
	SCALE_SERIES   /* by each channel's mean and deviation within each series */
} Scaling;

/* What a method asks of the series that it is given. */
typedef struct InputRules
{
	bool accepts_absent_channels; /* see Sample */
	bool needs_one_shape;         /* the shape of the channels matters, not only their number */
	bool as_read; /* gaps, missing values and flat channels reach it; see as_read.c */
} InputRules;

typedef struct Schema
{
	Supervision supervision;
	Channels channels;
	int32_t n_labels;          /* 0 if the model gives no labels */
	const char *const *labels; /* in byte order, unless the task invented them */
	int32_t min_length;        /* of the training rows; half of it is still accepted */
	int32_t max_length;
	AxisKind axis_kind;   /* AXIS_NONE if the sampling step is unknown */
	double sampling_step; /* of the grid on which the model sees a series */
	double min_step;      /* an even series with a step in this range is taken as it is */
	double max_step;
	Scaling scaling;
	const double *centers; /* a scaled value is (x - center) / spread; 0 and 1 with SCALE_SERIES */
	const double *spreads; /* 0 for a channel that never varied, whose scaled values are all 0 */
	const int32_t *compressed; /* 1 for a channel with glitches; see compress_outlier() */
	double target_center;      /* regression outputs are (target - center) / spread */
	double target_spread;

	/* The share of grid steps at which each channel was read in training; NULL if unknown. */
	const double *coverages;

	/* If not NULL, scaled values are scaled again, within the regime of each reading. */
	const struct Regimes *regimes;

	/* Derived by schema_finish(). */
	const double *gains; /* 1 / spread, or 0 */
	bool is_linear;      /* centers and gains are all there is to scaling */
	Dictionary channel_positions;
} Schema;

/* A series as methods see it: scaled, with no missing values, and in the schema's channel order. */
typedef struct Sample
{
	const float *values; /* channel after channel, with no padding between or after them */
	int32_t length;      /* at least 1 */

	/*
	 * NULL if it has every channel.  Otherwise a flag for each, and values holds only those that
	 * are present.  Only a method that accepts absent channels meets this.
	 */
	const bool *present;

	/* By the rule as_read, missing values are NaN, and a series to be scored has its grid here. */
	const struct EvenGrid *grid;
} Sample;

static inline bool
sample_has_channel(const Sample *sample, int32_t channel)
{
	return sample->present == NULL || sample->present[channel];
}

/* How many of the schema's first n_channels it has. */
static inline int32_t
sample_count_channels(const Sample *sample, int32_t n_channels)
{
	int32_t count = n_channels;

	for (int32_t c = 0; sample->present != NULL && c < n_channels; c++)
		count -= !sample->present[c];
	return count;
}

/* The values of one of the schema's channels, or NULL if it is absent. */
static inline const float *
sample_channel(const Sample *sample, int32_t channel)
{
	const int64_t position = sample_count_channels(sample, channel);

	return sample_has_channel(sample, channel) ? sample->values + position * sample->length : NULL;
}

/* How many numbers a head gives: a score for each label, or one value. */
static inline int32_t
schema_n_outputs(const Schema *schema)
{
	return schema->supervision == SUPERVISION_TARGET ? 1 : schema->n_labels;
}

/* What follows a value in a description, if that cannot be in the unit of the readings. */
static inline const char *
schema_unit_text(const Schema *schema)
{
	if (schema->regimes != NULL)
		return " deviations within its regime";
	return schema->scaling == SCALE_SERIES ? " deviations" : "";
}

/* The position of a label, or -1. */
extern int32_t schema_label_index(const Schema *schema, const char *label);

/* Whether the model has a step of its own for an axis of that kind. */
static inline bool
schema_has_step(const Schema *schema, AxisKind kind)
{
	return schema->axis_kind != AXIS_NONE && axis_is_time(schema->axis_kind) == axis_is_time(kind);
}

static inline bool
schema_takes_step(const Schema *schema, double step)
{
	return step >= schema->min_step && step <= schema->max_step;
}

/* Whether a channel has under half of the readings that training had in so many grid steps. */
static inline bool
has_too_few_readings(int64_t n_readings, double coverage, double length)
{
	return 2 * (double) n_readings + 1 < coverage * length;
}

/* The greatest length of count samples, and at least 1. */
extern int32_t samples_longest(const Sample *samples, int32_t count);

/* A step with its unit, for messages. */
extern const char *step_text(AxisKind kind, double step);

/* The labels of some channels, joined by commas; NULL for none. */
extern const char *channels_text(const Channels *channels, const int32_t *positions, int32_t count);

extern void schema_finish(Schema *schema);
extern void write_schema(Writer *out, const Schema *schema);
extern Schema read_schema(Reader *in);

#endif
