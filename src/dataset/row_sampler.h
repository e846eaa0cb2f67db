/*
 * row_sampler.h
 *	  Keeps a random sample of the rows that are offered to a store, whatever their order.
 */
#ifndef MTS_ROW_SAMPLER_H
#define MTS_ROW_SAMPLER_H

#include "dataset/row_store.h"

typedef struct RowSampler RowSampler;

/* The store must be empty, and every call must be made in its scope. */
extern RowSampler *row_sampler_start(RowStore *store, int32_t max_rows);

/* The row has no label, target or group, and is not as read. */
extern void row_sampler_add(RowSampler *sampler, TrainingRow given);

/* Leaves at most max_rows in the store, and frees the sampler. */
extern void row_sampler_finish(RowSampler *sampler);

#endif
