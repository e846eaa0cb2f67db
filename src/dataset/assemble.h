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
extern TrainingSet assemble_training_set(RowStore *store, const InputRules *rules,
                                         Supervision supervision, Scaling scaling,
                                         const Schema *prior, bool fine_tunes);

/* Rows with unusual channels are bad data, and no fleet, if they are at most one in this many. */
#define ROWS_PER_ODD_ROW 10

/* If the rows differ in their channels as those of a fleet do, says how; otherwise NULL. */
extern const char *fleet_evidence(const RowStore *store);

/* How many rows were left out and why; NULL if none was. */
extern const char *skipped_rows_text(const RowStore *store);

/* Leaves out the rows whose flag is set. */
extern void skip_rows(RowStore *store, const bool *skipped, SkipReason reason);

/* These are the stages of assembly.  This one leaves out the few rows that lack a usual channel. */
extern void skip_incomplete_rows(RowStore *store);

/* This one gives each row's channels their schema positions as keys. */
extern void align_channels(RowStore *store, const InputRules *rules, const Schema *prior,
                           Schema *schema);

/* This one puts all rows on one grid, and leaves out those with too few readings for it. */
extern void settle_sampling(RowStore *store, const InputRules *rules, const Schema *fine_tuned,
                            Schema *schema);

/* These need the rows in canonical order, since a sum depends on the order of its terms. */
extern void learn_channel_scales(const RowStore *store, Schema *schema);
extern void scale_rows(const RowStore *store, const Schema *schema);

#endif
