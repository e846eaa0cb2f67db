/*
 * anomalies.h
 *	  The stretches that score above 1, each with its channel and a description.
 */
#ifndef MTS_ANOMALIES_H
#define MTS_ANOMALIES_H

#include "anomaly/curves.h"

typedef struct Anomaly
{
	int64_t first; /* steps of the recording, both included */
	int64_t last;
	double score; /* the highest within it */
	int32_t channel;
	const char *description;
} Anomaly;

typedef struct Anomalies
{
	int32_t count;
	Anomaly *items; /* the highest score first */
} Anomalies;

/* A recording and what judges it.  The schema gives the descriptions their names and units. */
typedef struct Inspection
{
	const Detector *detector;
	const Schema *schema;
	Recording recording;
} Inspection;

/* Judges the grid of a series against the rest of itself. */
extern Inspection inspection_of_itself(const EvenGrid *grid);

extern Anomalies anomalies_find(const Inspection *inspection, int64_t max_count);

/* What an anomaly was recognised by. */
typedef enum Sign
{
	SIGN_RUN,
	SIGN_SPIKE,
	SIGN_WINDOWS
} Sign;

/* Steps of one stretch, both included. */
typedef struct Finding
{
	Sign sign;
	int32_t channel;
	int32_t first;
	int32_t last;
} Finding;

/* extent.c: how far the anomaly reaches whose highest score is at peak. */
extern Finding anomaly_extent(const Curves *curves, const float *scores, int32_t peak,
                              int32_t channel);

/* describe.c: such as "vibration is 9 times its usual level". */
extern const char *anomaly_in_words(const Curves *curves, const Schema *schema, Finding finding);

#endif
