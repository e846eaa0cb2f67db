/*
 * survey.h
 *	  What a sample of a table's keys says about its channels, before any window is cut.
 */
#ifndef MTS_SURVEY_H
#define MTS_SURVEY_H

#include "readings/stream.h"

/* The survey looks at so many keys: those with the least key_hash(). */
#define SURVEYED_KEYS 64

/* The keys of least hash among those that were offered, in that order.  It starts as zeros. */
typedef struct SurveyedKeys
{
	int32_t count;
	uint64_t hashes[SURVEYED_KEYS + 1];
	int32_t numbers[SURVEYED_KEYS + 1];
} SurveyedKeys;

extern void surveyed_keys_offer(SurveyedKeys *keys, uint64_t hash, int32_t number);

typedef struct ChannelSurvey
{
	double step;      /* of its rhythm; 0 if no key has two readings of it */
	double spacing;   /* the mean between gaps, which lost rows make longer than the step */
	bool counts_rows; /* whole numbers that rise and never come back */
	bool names_key;   /* a whole number that is the same within each key, but not for all */
} ChannelSurvey;

/* One for each channel.  The result does not depend on the order in which rows were stored. */
extern ChannelSurvey *survey_table(const SortedTable *table, RepeatCounts *repeats);

/* How many of each key's first rows a survey of n_keys looks at. */
extern int64_t survey_rows_of_key(const RowLayout *layout, int32_t n_keys);

/* The same for equal texts in every session; key may be NULL. */
extern uint64_t key_hash(const char *key);

#endif
