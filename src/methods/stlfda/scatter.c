/*
 * scatter.c
 *	  Sugiyama's local Fisher scatter, class by class.
 *
 * Rows i and j of a class c have the affinity A_ij = exp(-|X_i - X_j|^2 / t).  Among n rows, their
 * pair weighs A_ij / n_c within and A_ij (1/n - 1/n_c) between; a pair from two classes weighs 0
 * and 1/n.  A scatter matrix is the weighted sum of (Z_i - Z_j)(Z_i - Z_j)' over the pairs.
 *
 * With Z_c the fibres of class c less their mean m_c, m the mean of all, and L_c the Laplacian of
 * the class's affinities, that comes to
 *
 *		within  = sum of Z_c' L_c Z_c / n_c
 *		between = sum of (1 - n_c/n) (Z_c' Z_c - Z_c' L_c Z_c / n_c) + n_c (m_c - m)(m_c - m)'
 */
#include "methods/stlfda/scatter.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/array_kernels.h"
#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* With local scaling, t is the product of the two rows' distances to this neighbour. */
#define SCALING_NEIGHBOR 7

/* Affinities below exp(-MAX_EXPONENT) are dropped: they add nothing but subnormal numbers. */
#define MAX_EXPONENT 30

/* Products are summed in floats over tiles of about this many values, and then in doubles. */
#define TILE_VALUES 32768
#define GRAM_DEPTH 4096

/* Fills the count by count squared distances between the rows' tensors. */
static void
squared_distances(const Sample *rows, int32_t count, const TensorFormat *format, float *distances)
{
	const int64_t size = tensor_size(format);

	host_require(count * size * sizeof(float), "the tensors of a class");

	float *tensors = NEW_ARRAY(count * size, float);
	float *gram = NEW_ZEROS((size_t) count * count, float);

	for (int32_t i = 0; i < count; i++)
	{
		tensor_of_sample(format, &rows[i], tensors + i * size);
		if (i > 0)
			array_kernels()->add_multiple(-1, tensors, (int32_t) size, tensors + i * size);
		check_cancel();
	}
	memset(tensors, 0, size * sizeof(float));
	for (int64_t at = 0; at < size; at += GRAM_DEPTH)
	{
		linalg_ssyrk(AS_IS, count, (int32_t) LESSER(GRAM_DEPTH, size - at), 1, tensors + at,
		             (int32_t) size, 1, gram, count);
		check_cancel();
	}
	for (int64_t i = 0; i < count; i++)
		for (int64_t j = 0; j <= i; j++)
			distances[i * count + j] = distances[j * count + i] =
			    GREATER(gram[i * count + i] + gram[j * count + j] - 2 * gram[i * count + j], 0);
	mem_free(tensors);
	mem_free(gram);
}

/* Turns squared distances into the Laplacian.  common_width is the root of t, or 0 if local. */
static void
make_laplacian(float *matrix, int32_t count, double common_width)
{
	double *widths = NEW_ARRAY(count, double);
	float *row = NEW_ARRAY(count, float);

	for (int64_t i = 0; i < count; i++)
	{
		memcpy(row, matrix + i * count, count * sizeof(float));
		widths[i] = common_width > 0
		                ? common_width
		                : sqrtf(select_float(row, count, LESSER(SCALING_NEIGHBOR, count - 1)));
	}
	for (int64_t i = 0; i < count; i++)
		for (int64_t j = 0; j < i; j++)
		{
			const double exponent = matrix[i * count + j] / (widths[i] * widths[j] + DBL_MIN);
			const float affinity = exponent < MAX_EXPONENT ? expf((float) -exponent) : 0;

			matrix[i * count + j] = matrix[j * count + i] = -affinity;
			matrix[i * count + i] += affinity;
			matrix[j * count + j] += affinity;
		}
	mem_free(widths);
	mem_free(row);
	check_cancel();
}

Affinities
affinities_of(const TrainingSet *set, const TensorFormat *format, bool local_scaling)
{
	const int32_t *starts = training_set_class_starts(set);
	float **matrices = NEW_ZEROS(set->n_classes, float *);
	double total = 0;
	double n_pairs = 0;

	for (int32_t k = 0; k < set->n_classes; k++)
	{
		const int64_t count = starts[k + 1] - starts[k];

		if (count == 0)
			continue;
		matrices[k] = NEW_ARRAY(count * count, float);
		squared_distances(set->rows + starts[k], (int32_t) count, format, matrices[k]);
		for (int64_t i = 0; i < count * count; i++)
			total += matrices[k][i];
		n_pairs += (double) (count * (count - 1));
	}
	for (int32_t k = 0; k < set->n_classes; k++)
		if (matrices[k] != NULL)
			make_laplacian(matrices[k], starts[k + 1] - starts[k],
			               local_scaling ? 0 : sqrt(total / GREATER(n_pairs, 1)));
	return (Affinities){set->n_classes, starts, matrices};
}

Fibres
fibres_alloc(int32_t n_rows, int32_t per_row, int32_t size)
{
	const size_t count = (size_t) n_rows * per_row * size;

	host_require(count * sizeof(float), "the unfolded tensors");
	return (Fibres){n_rows, per_row, size, NEW_ARRAY(count, float)};
}

void
fibres_mean(const Fibres *fibres, int32_t first, int32_t count, float *mean)
{
	const int64_t width = (int64_t) fibres->per_row * fibres->size;

	memset(mean, 0, width * sizeof(float));
	for (int32_t row = first; row < first + count; row++)
	{
		array_kernels()->add_multiple(1.0f / count, fibres->values + row * width, (int32_t) width,
		                              mean);
		check_cancel();
	}
}

typedef struct ScatterWork
{
	const Fibres *fibres;
	float *overall_mean;
	float *class_mean;
	float *centred;  /* a tile of Z_c, then one more row for the mean */
	float *smoothed; /* L_c times that tile */
	float *plain_product;
	float *local_product;
	Scatter sums; /* only their lower triangles, until the end */
} ScatterWork;

/* Adds what n_fibres of each row of a class contribute, from the given one. */
static void
add_tile(ScatterWork *work, int32_t first_row, int32_t count, const float *laplacian,
         int64_t first_fibre, int32_t n_fibres)
{
	const ArrayKernels *kernels = array_kernels();
	const Fibres *fibres = work->fibres;
	const int32_t size = fibres->size;
	const int32_t width = n_fibres * size;
	const int64_t offset = first_fibre * size;
	const double outside = 1 - (double) count / fibres->n_rows;
	float *mean = work->centred + (int64_t) count * width;

	for (int64_t i = 0; i < count; i++)
	{
		memcpy(work->centred + i * width,
		       fibres->values + (first_row + i) * fibres->per_row * size + offset,
		       width * sizeof(float));
		kernels->add_multiple(-1, work->class_mean + offset, width, work->centred + i * width);
	}
	memcpy(mean, work->class_mean + offset, width * sizeof(float));
	kernels->add_multiple(-1, work->overall_mean + offset, width, mean);

	linalg_sgemm(AS_IS, AS_IS, count, width, count, 1.0f / count, laplacian, count, work->centred,
	             width, 0, work->smoothed, width);
	linalg_sgemm(TRANSPOSED, AS_IS, size, size, count * n_fibres, 1, work->centred, size,
	             work->smoothed, size, 0, work->local_product, size);
	linalg_sgemm(TRANSPOSED, AS_IS, size, size, count * n_fibres, (float) outside, work->centred,
	             size, work->centred, size, 0, work->plain_product, size);
	linalg_sgemm(TRANSPOSED, AS_IS, size, size, n_fibres, (float) count, mean, size, mean, size, 1,
	             work->plain_product, size);

	for (int64_t i = 0; i < size; i++)
		for (int64_t at = i * size; at <= i * size + i; at++)
		{
			work->sums.within[at] += work->local_product[at];
			work->sums.between[at] += work->plain_product[at] - outside * work->local_product[at];
		}
	check_cancel();
}

static void
add_class(ScatterWork *work, int32_t first_row, int32_t count, const float *laplacian)
{
	const Fibres *fibres = work->fibres;
	const int32_t tile = CLAMP(TILE_VALUES / (count * fibres->size), 1, fibres->per_row);

	work->centred = NEW_ARRAY((size_t) (count + 1) * tile * fibres->size, float);
	work->smoothed = NEW_ARRAY((size_t) count * tile * fibres->size, float);
	fibres_mean(fibres, first_row, count, work->class_mean);
	for (int32_t at = 0; at < fibres->per_row; at += tile)
		add_tile(work, first_row, count, laplacian, at, LESSER(tile, fibres->per_row - at));
	mem_free(work->centred);
	mem_free(work->smoothed);
}

Scatter
scatter_of(const Fibres *fibres, const Affinities *affinities)
{
	const int64_t size = fibres->size;
	const Scatter scatter = {fibres->size, NEW_ZEROS(size * size, double),
	                         NEW_ZEROS(size * size, double)};
	const int32_t *starts = affinities->starts;
	MemoryScope *scope = scope_enter();
	ScatterWork work = {
	    .fibres = fibres,
	    .overall_mean = NEW_ARRAY(fibres->per_row * size, float),
	    .class_mean = NEW_ARRAY(fibres->per_row * size, float),
	    .plain_product = NEW_ARRAY(size * size, float),
	    .local_product = NEW_ARRAY(size * size, float),
	    .sums = scatter,
	};

	fibres_mean(fibres, 0, fibres->n_rows, work.overall_mean);
	for (int32_t k = 0; k < affinities->n_classes; k++)
		if (starts[k + 1] > starts[k])
			add_class(&work, starts[k], starts[k + 1] - starts[k], affinities->laplacians[k]);
	for (int64_t i = 0; i < size; i++)
		for (int64_t j = 0; j < i; j++)
		{
			scatter.between[j * size + i] = scatter.between[i * size + j];
			scatter.within[j * size + i] = scatter.within[i * size + j];
		}
	scope_leave(scope);
	return scatter;
}
