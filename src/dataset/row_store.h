/*
 * row_store.h
 *	  Collects training rows as they arrive, in four bytes a value.
 *
 * The scale of a channel is not known until the last row is in.  So each row's channel is held
 * relative to its own first value and range, which loses nothing that a float would keep later.
 */
#ifndef MTS_ROW_STORE_H
#define MTS_ROW_STORE_H

#include "dataset/schema.h"
#include "series/grid.h"

#define MAX_TRAINING_ROWS 100000000

/* x = origin + value * unit */
typedef struct StoredChannel
{
	double origin;
	double unit;        /* a power of two, or 0 if the channel is flat */
	float extent;       /* the size of the largest value */
	int32_t key;        /* the number of its name in the store, or else its position */
	int64_t n_readings; /* in the series as it came, before any were filled in */
} StoredChannel;

/* Followed by its channels, leaving out those that are wholly missing, and then by their values. */
typedef struct StoredRow
{
	double target;
	uint64_t group;
	double step; /* of its even grid, or 0 if there is no axis */
	int32_t label;
	int32_t length;
	int32_t n_stored;
	int32_t n_channels;
	int32_t shape[MAX_CHANNEL_RANK];
	uint8_t rank;
	uint8_t axis_kind;
	bool named;
	bool as_read;       /* its missing values are NaN, and not filled in */
	uint8_t padding[4]; /* named so that it is zeroed, since a row may be sent to another process */
	StoredChannel channels[];
} StoredRow;

/* Why a row is left out of a fit. */
typedef enum SkipReason
{
	SKIP_NO_VALUES,
	SKIP_HUGE_VALUE,
	SKIP_GAP,
	SKIP_LACKS_CHANNEL,
	SKIP_FEW_READINGS,
	N_SKIP_REASONS
} SkipReason;

/* All zeros is an empty store.  Every call on one store must be made in the same scope. */
typedef struct RowStore
{
	Dictionary labels;
	Dictionary names;
	int32_t n_rows;
	int32_t n_unsampled; /* sound rows that a RowSampler has passed over */
	int32_t n_skipped;
	int32_t skipped[N_SKIP_REASONS];
	int32_t capacity;
	StoredRow **rows;
	char *free_space; /* in the newest block of rows */
	size_t free_size;
	size_t total_size;
} RowStore;

static inline float *
stored_values(const StoredRow *row)
{
	return (float *) (row->channels + row->n_stored);
}

/* With fewer groups, holding one out would leave too little to learn from. */
#define MIN_GIVEN_GROUPS 3

/* What comes with a training series. */
typedef struct RowTags
{
	const char *label; /* or NULL */
	double target;
	uint64_t group; /* shared by rows that must be held out together; 0 if that is not known */
} RowTags;

/* A series on an even grid of its own step, since the model's is not known before the last row. */
typedef struct TrainingRow
{
	bool has_gap; /* the rest is then zeros */
	EvenGrid grid;
	int64_t *n_readings; /* of each channel */
	bool as_read;        /* each stretch between its gaps becomes a row; n_readings is not set */
} TrainingRow;

/* The result is needed only until it has been added, so it belongs in a scope that ends soon. */
extern TrainingRow training_row_of(const Series *series);

/* The same, by the rules of a method. */
extern TrainingRow training_row_for(const InputRules *rules, const Series *series);

/* A row whose data are bad is only counted. */
extern void row_store_add(RowStore *store, TrainingRow given, RowTags tags);

/* Room for one more row, of a size from stored_row_size(), which the caller fills in. */
extern StoredRow *row_store_append(RowStore *store, size_t size);
extern size_t stored_row_size(int32_t n_stored, int32_t length);

/* Removes the row that has just been added, and leaves its memory to the next. */
extern void row_store_take_back(RowStore *store);

/* Replaces a row by one on a grid of another step. */
extern void row_store_resample(RowStore *store, int32_t position, double step);

/* The length that this would give it.  It may be huge. */
extern double stored_length_at_step(const StoredRow *row, double step);

/* Counts rows that are left out. */
extern void row_store_count_skipped(RowStore *store, SkipReason reason, int32_t count);

/* For parallel plans, in row_transfer.c.  The bytes are only good within one build. */
extern void row_store_write(const RowStore *store, Writer *out);
extern void row_store_merge(RowStore *store, Reader *in);

/* Raises an error if the labels look like a continuous target, or are too many. */
extern void row_store_check_labels(const RowStore *store);

#endif
