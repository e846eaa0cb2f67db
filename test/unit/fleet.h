/*
 * fleet.h
 *	  Generated training rows, and fits to them.
 */
#ifndef MTS_TEST_FLEET_H
#define MTS_TEST_FLEET_H

#include "support.h"

#include "model/model.h"
#include "readings/row_sort.h"

/* Noisy waves.  Row i is of class i % n_classes, which sets its frequency and its level. */
typedef struct Fleet
{
	int32_t n_rows;
	int32_t n_classes;
	int32_t n_channels;
	int32_t length;
	double unit; /* 0 means 1 */
	double offset;
	bool reversed; /* the order in which a fit gets the rows */
} Fleet;

/* Any row number is valid, so those from n_rows on are a test set. */
extern Series fleet_series(const Fleet *fleet, int32_t row);

/* The label is the class's letter, and the target its number. */
extern RowStore fleet_rows(const Fleet *fleet, const Task *task);

extern Writer fit_rows(const Method *method, const Task *task, Settings options, RowStore rows);
extern const Model *load_written(const Writer *bytes);

/* A model's answers.  A series that it cannot score is an error. */
extern const float *features_for(const Model *model, const Series *series);
extern int32_t label_for(const Model *model, const Series *series);
extern const double *probabilities_for(const Model *model, const Series *series);
extern double value_for(const Model *model, const Series *series);
extern Explanation explanation_for(const Model *model, const Series *series);

/* Small models keep the sanitized runs short; a method ignores the options that it lacks. */
extern Settings small_options(void);

/* Runs everything that can be asked of a model. */
extern void exercise_model(const Model *model, const Series *series);

/* A temporary file of that size, in the current scope. */
extern SpillFile spill_to_memory(size_t size);

#endif
