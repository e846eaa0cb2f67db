/*
 * projection.c
 *	  Applies, stores and loads the matrices of a projection.
 *
 * The work area has three padded parts: two tensors that mode products go back and forth between,
 * and the result of the last product.
 */
#include "methods/stlfda/projection.h"

#include <math.h>
#include <string.h>

#include "base/array_kernels.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "methods/stlfda/tensor_kernels.h"

/* No column is longer than 1, but for rounding. */
#define MAX_WEIGHT 2

/* Keeps normalisation from blowing up a tensor that is only rounding error. */
#define MIN_SQUARED_LENGTH 1e-10f

#define ROWS_PER_CANCEL_CHECK 4096

Projection
projection_start(const TensorFormat *format, bool normalized)
{
	Projection projection = {*format, normalized};

	for (int32_t mode = 0; mode < format->order; mode++)
		projection.factors[mode] = (ModeFactor){format->sizes[mode], format->sizes[mode]};
	return projection;
}

static void
pack_by_column(ModeFactor *factor)
{
	const size_t capacity = (size_t) factor->dims * factor->size;
	int32_t *starts = NEW_ZEROS(factor->dims + 1, int32_t);
	int32_t *positions = NEW_ARRAY(capacity, int32_t);
	float *weights = NEW_ARRAY(capacity, float);
	const float *weight = factor->columns;
	int32_t count = 0;

	for (int32_t column = 0; column < factor->dims; column++)
	{
		for (int32_t position = 0; position < factor->size; position++, weight++)
		{
			positions[count] = position;
			weights[count] = *weight;
			count += *weight != 0;
		}
		starts[column + 1] = count;
		check_cancel();
	}
	factor->starts = starts;
	factor->positions = positions;
	factor->weights = weights;
}

static void
pack_by_row(ModeFactor *factor)
{
	const int64_t size = factor->size;
	const int32_t dims = factor->dims;
	int32_t *positions = NEW_ARRAY(size, int32_t);
	int32_t n_rows = 0;

	for (int32_t position = 0; position < size; position++)
	{
		int32_t column = 0;

		while (column < dims && factor->columns[column * size + position] == 0)
			column++;
		positions[n_rows] = position;
		n_rows += column < dims;
		check_cancel_every(position, ROWS_PER_CANCEL_CHECK);
	}

	float *weights = NEW_ALIGNED((int64_t) n_rows * dims + MAX_LANES, float);

	for (int64_t row = 0; row < n_rows; row++)
	{
		for (int32_t column = 0; column < dims; column++)
			weights[row * dims + column] = factor->columns[column * size + positions[row]];
		check_cancel_every(row, ROWS_PER_CANCEL_CHECK);
	}
	factor->n_rows = n_rows;
	factor->positions = positions;
	factor->weights = weights;
}

void
projection_set_factor(Projection *projection, int32_t mode, int32_t dims, const float *columns)
{
	ModeFactor *factor = &projection->factors[mode];

	ASSERT(dims >= 1 && dims <= LESSER(factor->size, MAX_DIMS));
	*factor = (ModeFactor){factor->size, dims, columns};
	if (mode == projection->format.order - 1)
		pack_by_row(factor);
	else
		pack_by_column(factor);
}

int64_t
projected_size(const Projection *projection, int32_t first, int32_t end)
{
	int64_t product = 1;

	for (int32_t mode = first; mode < end; mode++)
		product *= projection->factors[mode].dims;
	return product;
}

static size_t
part_size(const Projection *projection)
{
	return round_up(tensor_size(&projection->format) + MAX_LANES, MAX_LANES);
}

size_t
projection_work_size(const Projection *projection)
{
	return 2 * part_size(projection) +
	       round_up(projection_n_features(projection) + MAX_LANES, MAX_LANES);
}

static bool
changes_mode(const Projection *projection, int32_t mode, int32_t spared)
{
	const ModeFactor *factor = &projection->factors[mode];

	return mode != spared && factor->columns != NULL &&
	       (factor->size > 1 || factor->columns[0] != 1);
}

/* A sample has no padding, so a product of short runs cannot read it in place. */
static bool
is_read_in_place(const Projection *projection, const Sample *sample, int32_t mode)
{
	const TensorFormat *format = &projection->format;

	if (sample->length != format->length || format->gains != NULL)
		return false;
	for (int32_t other = 0; other < format->order - 1; other++)
		if (changes_mode(projection, other, mode))
			return size_product(format->sizes, other + 1, format->order) >= MAX_LANES;
	return true;
}

const float *
project_other_modes(const Projection *projection, const Sample *sample, int32_t mode, float *work)
{
	const TensorKernels *kernels = tensor_kernels();
	const TensorFormat *format = &projection->format;
	const float *tensor = sample->values;
	int64_t outer = 1;

	if (!is_read_in_place(projection, sample, mode))
	{
		tensor_of_sample(format, sample, work);

		/* Stale padding would change no result, but subnormal numbers in it would be slow. */
		memset(work + tensor_size(format), 0, MAX_LANES * sizeof(float));
		tensor = work;
	}
	for (int32_t other = 0; other < format->order; other++)
	{
		const ModeFactor *factor = &projection->factors[other];
		const int64_t inner = size_product(format->sizes, other + 1, format->order);
		float *product = tensor == work ? work + part_size(projection) : work;

		if (!changes_mode(projection, other, mode))
		{
			outer *= factor->size;
			continue;
		}
		if (other == format->order - 1)
			kernels->multiply_last_mode(factor, outer, tensor, product);
		else
			kernels->multiply_inner_mode(factor, outer, inner, tensor, product);
		outer *= factor->dims;
		memset(product + outer * inner, 0, MAX_LANES * sizeof(float));
		tensor = product;
	}
	return tensor;
}

void
project_last_mode(const Projection *projection, const float *partial, float *work, float *features)
{
	const TensorKernels *kernels = tensor_kernels();
	const int32_t last = projection->format.order - 1;
	const int32_t n_features = projection_n_features(projection);
	float *product = work + 2 * part_size(projection);
	float squares;

	kernels->multiply_last_mode(&projection->factors[last], projected_size(projection, 0, last),
	                            partial, product);
	memcpy(features, product, n_features * sizeof(float));
	kernels->amplify(&(float){1}, 1, n_features, features); /* only to clamp them */
	if (!projection->normalized)
		return;

	array_kernels()->dots(features, 1, features, n_features, &squares);

	const float gain = 1 / sqrtf(squares + MIN_SQUARED_LENGTH);

	kernels->amplify(&gain, 1, n_features, features);
}

static const float *
read_weights(Reader *in, int64_t count)
{
	const float *weights = read_floats(in, count);

	for (int64_t i = 0; i < count; i++)
		if (fabsf(weights[i]) > MAX_WEIGHT)
			reader_fail(in, "a weight is too large");
	return weights;
}

/*
 * Stored: the length; whether it is flattened, normalized and balanced; the gains, if it is
 * balanced; and for each mode its dims and its columns.
 */
void
write_projection(Writer *out, const Projection *projection)
{
	const TensorFormat *format = &projection->format;

	write_int(out, format->length);
	write_int(out, format->order == 1);
	write_int(out, projection->normalized);
	write_int(out, format->gains != NULL);
	if (format->gains != NULL)
		write_floats(out, format->gains, format->n_channels);
	for (const ModeFactor *factor = projection->factors;
	     factor < projection->factors + format->order; factor++)
	{
		write_int(out, factor->dims);
		write_floats(out, factor->columns, (int64_t) factor->dims * factor->size);
	}
}

Projection
read_projection(Reader *in, const Channels *channels)
{
	const int32_t length = read_int(in, 1, MAX_TENSOR_VALUES / channels->count);
	const TensorFormat format = tensor_format(channels, length, read_int(in, 0, 1));
	Projection projection = projection_start(&format, read_int(in, 0, 1));

	if (read_int(in, 0, 1))
		projection.format.gains = read_floats(in, format.n_channels);
	for (int32_t mode = 0; mode < format.order; mode++)
	{
		const int32_t dims = read_int(in, 1, LESSER(format.sizes[mode], MAX_DIMS));

		projection_set_factor(&projection, mode, dims,
		                      read_weights(in, (int64_t) dims * format.sizes[mode]));
	}
	return projection;
}
