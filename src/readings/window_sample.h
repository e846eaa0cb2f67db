/*
 * window_sample.h
 *	  Keeps a bounded, even sample of the windows that it is offered, with a share for each label.
 */
#ifndef MTS_WINDOW_SAMPLE_H
#define MTS_WINDOW_SAMPLE_H

#include "readings/cutter.h"

typedef struct SampledWindow
{
	uint64_t group; /* the hash of its key */
	double answer;
	int64_t number; /* as in CutWindow */
	Series series;  /* which starts at the window's edge on the clock */
} SampledWindow;

typedef struct WindowSample WindowSample;

/* n_labels is 0 unless answers are labels.  The sample lives in the scope that is current here. */
extern WindowSample *window_sample_start(const TableRecipe *recipe, int32_t capacity,
                                         int32_t n_labels);

/* From now on, runs of so many consecutive windows are kept or left out together. */
extern void window_sample_keep_runs(WindowSample *sample, int32_t n_windows);

/* Offers a sound window, which is copied only if it is among the chosen so far. */
extern void window_sample_offer(WindowSample *sample, const WindowBatch *batch, int32_t window,
                                uint64_t group);

/* Which windows are kept does not depend on the order of the offers, but their numbers do. */
extern int32_t window_sample_count(const WindowSample *sample);
extern SampledWindow window_sample_get(const WindowSample *sample, int32_t number);

/* Removes the marked windows, and numbers the others anew.  No more can be offered then. */
extern void window_sample_drop(WindowSample *sample, const bool *dropped);

/* An empty sample that chooses as this one does, of the windows of another recipe. */
extern WindowSample *window_sample_like(const WindowSample *sample, const TableRecipe *recipe);

/* The greatest priority of each label in a sample.  From it another node can tell what was kept. */
typedef struct SampleThresholds SampleThresholds;

extern void sample_thresholds_write(const WindowSample *sample, Writer *out);
extern const SampleThresholds *sample_thresholds_read(Reader *in, int32_t n_labels);
extern bool sample_thresholds_admit(const SampleThresholds *thresholds, const CutWindow *window,
                                    uint64_t group);

#endif
