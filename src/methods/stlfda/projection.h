/*
 * projection.h
 *	  Projects a series by one matrix in each mode of its tensor.
 */
#ifndef MTS_STLFDA_PROJECTION_H
#define MTS_STLFDA_PROJECTION_H

#include "learn/reasons.h"
#include "methods/stlfda/tensor.h"

#define MAX_DIMS 256

/* The matrix of one mode, which takes size values to dims. */
typedef struct ModeFactor
{
	int32_t size;
	int32_t dims;
	const float *columns; /* dims by size; NULL leaves the mode as it is */

	/*
	 * The same without its zeros.  In the last mode, these are the n_rows positions that any column
	 * uses, each with its dims weights.  In the others, column j has the positions and weights from
	 * starts[j] to starts[j + 1] - 1.
	 */
	int32_t n_rows;
	const int32_t *starts;
	const int32_t *positions;
	const float *weights;
} ModeFactor;

typedef struct Projection
{
	TensorFormat format;
	bool normalized; /* the projected tensor is scaled to a length of 1 */
	ModeFactor factors[MAX_TENSOR_ORDER];
} Projection;

/* A projection that leaves every mode as it is. */
extern Projection projection_start(const TensorFormat *format, bool normalized);

/* The columns are not copied. */
extern void projection_set_factor(Projection *projection, int32_t mode, int32_t dims,
                                  const float *columns);

/* The product of the dims of modes first to end - 1. */
extern int64_t projected_size(const Projection *projection, int32_t first, int32_t end);

static inline int32_t
projection_n_features(const Projection *projection)
{
	return (int32_t) projected_size(projection, 0, projection->format.order);
}

/* The floats of work area that the next two need. */
extern size_t projection_work_size(const Projection *projection);

/* Projects all modes but one.  The result lies in work, or is the sample's own values. */
extern const float *project_other_modes(const Projection *projection, const Sample *sample,
                                        int32_t mode, float *work);

/* Completes a projection of all modes but the last, which may lie in work. */
extern void project_last_mode(const Projection *projection, const float *partial, float *work,
                              float *features);

extern void write_projection(Writer *out, const Projection *projection);
extern Projection read_projection(Reader *in, const Channels *channels);

/* In describe.c.  The extractor's state is a Projection. */
extern FeatureNote stlfda_describe_feature(const Extractor *self, int32_t feature);
extern void stlfda_locate(const Extractor *self, const Sample *sample, Evidence *evidence);

/* Turns the steps of evidence from those of the tensor into those of a sample of any length. */
extern void stlfda_count_own_steps(const TensorFormat *format, const Sample *sample,
                                   Evidence *evidence);

/* In trace.c. */
extern void stlfda_trace(const Extractor *self, const Sample *sample,
                         const Attribution *attribution, Reasons *reasons);

#endif
