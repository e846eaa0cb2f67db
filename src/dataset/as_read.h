/*
 * as_read.h
 *	  The preparation of series for the rule "as_read", which hides nothing that may be a fault.
 */
#ifndef MTS_AS_READ_H
#define MTS_AS_READ_H

#include "dataset/row_store.h"

/* Stores one channel of count grid steps from first, with NaN where it was not read. */
extern void as_read_store_channel(const EvenGrid *grid, int32_t channel, int64_t first,
                                  int32_t count, StoredChannel *stored, float *values);

/* As learn_channel_scales(), which see. */
extern void as_read_learn_scales(const RowStore *store, Schema *schema);

/* The channels and the scale of one series alone. */
extern Schema *as_read_schema_of(const EvenGrid *grid);

/* sources has each channel's position in the series, or -1; or is NULL if they are the same. */
extern Sample as_read_sample(const Schema *schema, const EvenGrid *grid, const int32_t *sources);

#endif
