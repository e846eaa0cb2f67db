/*
 * assemble.h
 *	  Turns collected rows into a training set and its schema.
 */
#ifndef MTS_ASSEMBLE_H
#define MTS_ASSEMBLE_H

#include "dataset/row_store.h"
#include "dataset/training_set.h"

/*
 * The values are scaled where they lie, so the store is of no further use.  With prior, the
 * channels and their scale are its own; for a method that fine-tunes, so are the labels and the
 * target's scale.
 */
extern TrainingSet assemble_training_set(RowStore *store, const InputRules *rules, Task task,
                                         Scaling scaling, const Schema *prior, bool fine_tunes);

/* These are its stages.  This one gives each row's channels their schema positions as keys. */
extern void align_channels(RowStore *store, const InputRules *rules, const Schema *prior,
                           Schema *schema);

/* These need the rows in canonical order, since a sum depends on the order of its terms. */
extern void learn_channel_scales(const RowStore *store, Schema *schema);
extern void scale_rows(const RowStore *store, const Schema *schema);

#endif
