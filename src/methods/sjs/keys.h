/*
 * keys.h
 *	  Key series: the few rows of each class that take part in the joins.
 */
#ifndef MTS_SJS_KEYS_H
#define MTS_SJS_KEYS_H

#include "dataset/training_set.h"

#define MAX_KEYS 4096

typedef struct KeySeries
{
	const Sample *sample;
	int32_t class;
	int32_t fingerprint; /* of its values and class, by which a refit knows it again */
} KeySeries;

typedef struct KeySet
{
	const TrainingSet *set;
	int32_t count;
	KeySeries *items; /* in the order of their rows */
	int32_t *starts;  /* class k has items starts[k] to starts[k + 1] - 1 */
} KeySet;

/* Up to per_class of each class, no two within min_distance (a root mean square) of each other. */
extern KeySet choose_keys(const TrainingSet *set, int32_t per_class, double min_distance,
                          uint64_t seed);

/* The position of the key with that fingerprint, or -1. */
extern int32_t key_with(const KeySet *keys, int32_t fingerprint);

#endif
