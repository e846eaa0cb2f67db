/*
 * design.h
 *	  The standardised features that a linear head learns from, and the targets that go with them.
 */
#ifndef MTS_DESIGN_H
#define MTS_DESIGN_H

#include "learn/method.h"

/* A head that can do without holds the features of all rows only up to this many. */
#define MAX_HELD_FEATURES 32000000

/* Enough rows to standardise by. */
#define PILOT_ROWS 1024

/* A standardised feature is gain * (x - mean), with the difference clipped to the limit. */
typedef struct Design
{
	const TrainingSet *set;
	const Extractor *extractor;
	const float *features; /* n_rows by n_features; NULL after design_stream() */
	int32_t n_features;
	int32_t n_columns; /* of targets: one a class, but only one for two classes or for regression */
	float *means;
	float *deviations;
	float *limits;
	float *gains;
} Design;

/* The features of every row. */
extern float *design_extract(const TrainingSet *set, const Extractor *extractor);

/* Standardises so that each of the extractor's blocks has a total variance of 1. */
extern Design design_create(const TrainingSet *set, const Extractor *extractor,
                            const float *features);

/* Leaves only the flagged blocks, which are those of narrow. */
extern void design_keep_blocks(Design *design, const bool *kept, const Extractor *narrow);

/* Frees the features.  From now on the rows are those of set, and are transformed as needed. */
extern void design_stream(Design *design, const TrainingSet *set);

/* Room for rows of either floats or doubles. */
typedef struct Tile
{
	int64_t stride;
	float *floats;
	double *doubles;
} Tile;

/* count by width standardised features, from first on, of the listed rows. */
extern void design_read(const Design *design, const int32_t *rows, int32_t count, int32_t first,
                        int32_t width, Tile out);

/* count by n_columns targets: 1/2 for a row's class and -1/2 for others, or its scaled value. */
extern void design_read_targets(const Design *design, const int32_t *rows, int32_t count,
                                double *out);

extern int32_t design_n_columns(const Schema *schema);
extern float *feature_limits(const Extractor *extractor, const float *deviations);

/* Spreads columns over outputs: the one column of two classes speaks for the second. */
extern void columns_to_outputs(const Schema *schema, const double *columns, double *outputs);

#endif
