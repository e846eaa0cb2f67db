/*
 * matrix_kernels.c
 *	  The products and sums of a GRU-CM.
 *
 * A product is cut into tiles whose sums fill three quarters of the registers.  A tile of several
 * rows uses each vector of the right-hand matrix that often, so the second-level cache can feed it
 * unpacked.
 */
#include "methods/grucm/matrix_kernels.h"

#include "methods/grucm/magnitude.h"
#include "base/error.h"

enum
{
	TILE_ROWS = VECTOR_REGISTERS / 4,
	TILE_VECTORS = 3,
	ROW_VECTORS = 12 /* in a tile of one row */
};

#define ADAM_EPSILON 1e-8f
#define LEAST_GRADIENT 1e-15f

VECTOR_INLINE void
float_tile(const Product *p, int64_t row, int64_t column, const int n_rows, const int n_vectors,
           float *result, int64_t result_stride)
{
	const float *a = p->a.values + row * p->a.row_stride;
	const float *b = p->b.values + column;
	const float *start = p->start.values + row * p->start.stride + column;
	VFloat sums[TILE_ROWS][ROW_VECTORS];

	UNROLLED for (int64_t r = 0; r < n_rows; r++)
	{
		UNROLLED for (int64_t v = 0; v < n_vectors; v++)
		{
			sums[r][v] = vf_load(start + r * p->start.stride + v * FLOAT_LANES);
		}
	}
	for (int32_t i = p->k; i > 0; i--, a += p->a.column_stride, b += p->b.stride)
	{
		VFloat weights[ROW_VECTORS];

		UNROLLED for (int64_t v = 0; v < n_vectors; v++)
		{
			weights[v] = vf_load(b + v * FLOAT_LANES);
		}
		UNROLLED for (int64_t r = 0; r < n_rows; r++)
		{
			const VFloat factor = vf_splat(a[r * p->a.row_stride]);

			UNROLLED for (int v = 0; v < n_vectors; v++) sums[r][v] += factor * weights[v];
		}
	}
	UNROLLED for (int r = 0; r < n_rows; r++)
	{
		UNROLLED for (int64_t v = 0; v < n_vectors; v++)
		{
			vf_store(result + (row + r) * result_stride + column + v * FLOAT_LANES, sums[r][v]);
		}
	}
}

/* The first n_rows rows of some columns, whose part of b stays in the first-level cache. */
VECTOR_INLINE int64_t
float_panel(const Product *p, int32_t n_rows, int64_t column, const int n_vectors, float *result,
            int64_t result_stride)
{
	for (int32_t row = 0; row < n_rows; row += TILE_ROWS)
		float_tile(p, row, column, TILE_ROWS, n_vectors, result, result_stride);
	return (int64_t) n_vectors * FLOAT_LANES;
}

static void
multiply(const Product *product, float *result, int64_t result_stride)
{
	const Product p = *product;
	const int32_t tiled_rows = p.m / TILE_ROWS * TILE_ROWS;

	ASSERT(p.n % MAX_LANES == 0);

	/* Split four vectors as two and two, since a tile of one does too little for each load. */
	for (int64_t column = 0; column < p.n && tiled_rows > 0;)
	{
		const int64_t left = (p.n - column) / FLOAT_LANES;

		if (left == 1)
			column += float_panel(&p, tiled_rows, column, 1, result, result_stride);
		else if (left == 2 || left == 4)
			column += float_panel(&p, tiled_rows, column, 2, result, result_stride);
		else
			column += float_panel(&p, tiled_rows, column, TILE_VECTORS, result, result_stride);
	}
	for (int32_t row = tiled_rows; row < p.m; row++)
	{
		int32_t column = 0;

		for (; column + 4 * FLOAT_LANES <= p.n; column += 4 * FLOAT_LANES)
			float_tile(&p, row, column, 1, 4, result, result_stride);
		for (; column < p.n; column += FLOAT_LANES)
			float_tile(&p, row, column, 1, 1, result, result_stride);
	}
}

VECTOR_INLINE void
integer_tile(const IntegerMap *map, const int16_t *states, int64_t state_stride, int64_t column,
             const int n_rows, const int n_vectors, bool backwards, float *result)
{
	const int64_t width = map->width;
	const int64_t first = backwards ? map->n_pairs - 1 : 0;
	const int64_t advance = backwards ? -2 : 2;
	VInt sums[TILE_ROWS][ROW_VECTORS];

	UNROLLED for (int r = 0; r < n_rows; r++)
	{
		UNROLLED for (int v = 0; v < n_vectors; v++) sums[r][v] = vi_splat(0);
	}
	for (int64_t left = map->n_pairs, i = 2 * first; left > 0; left--, i += advance)
	{
		const int16_t *b = map->weights + i * width + 2 * column;

		UNROLLED for (int64_t r = 0; r < n_rows; r++)
		{
			int32_t pair;

			memcpy(&pair, states + r * state_stride + i, sizeof(pair));
			UNROLLED for (int64_t v = 0; v < n_vectors; v++)
			{
				VShort weights;

				memcpy(&weights, b + 2 * v * FLOAT_LANES, sizeof(weights));
				sums[r][v] = vi_add_pair_products(sums[r][v], (VShort) vi_splat(pair), weights);
			}
		}
	}
	UNROLLED for (int64_t v = 0; v < n_vectors; v++)
	{
		const int64_t at = column + v * FLOAT_LANES;
		const VFloat scales = vf_load(map->scales + at);
		const VFloat bias = vf_load(map->bias + at);

		UNROLLED for (int r = 0; r < n_rows; r++)
		{
			vf_store(result + r * width + at,
			         bias + scales * __builtin_convertvector(sums[r][v], VFloat));
		}
	}
}

static void
map_state(const IntegerMap *map, const int16_t *state, bool backwards, float *result)
{
	const int32_t wide = ROW_VECTORS * FLOAT_LANES;
	const int32_t wide_columns = map->width / wide * wide;

	for (int32_t done = 0; done < wide_columns; done += wide)
		integer_tile(map, state, 0, backwards ? wide_columns - wide - done : done, 1, ROW_VECTORS,
		             backwards, result);
	for (int32_t column = wide_columns; column < map->width; column += TILE_VECTORS * FLOAT_LANES)
		integer_tile(map, state, 0, column, 1, TILE_VECTORS, false, result);
}

static void
map_states(const IntegerMap *map, const int16_t *states, int64_t state_stride, int32_t n_rows,
           float *result)
{
	const int32_t width = map->width;
	const int64_t tiled_rows = n_rows - n_rows % TILE_ROWS;

	for (int32_t column = 0; column < width; column += TILE_VECTORS * FLOAT_LANES)
		for (int64_t row = 0; row < tiled_rows; row += TILE_ROWS)
			integer_tile(map, states + row * state_stride, state_stride, column, TILE_ROWS,
			             TILE_VECTORS, false, result + row * width);
	for (int64_t row = tiled_rows; row < n_rows; row++)
		map_state(map, states + row * state_stride, row % 2 == 1, result + row * width);
}

static void
affine_backward(int32_t n_inputs, int32_t width, const float *x, const float *weights,
                const float *dy, float *d_weights, float *dx)
{
	for (int32_t i = 0; i < n_inputs; i++, weights += width, d_weights += width)
	{
		const VFloat input = vf_splat(x[i]);
		VFloat sum = vf_splat(0);

		for (int32_t j = 0; j < width; j += FLOAT_LANES)
		{
			const VFloat derivative = vf_load(dy + j);

			sum += derivative * vf_load(weights + j);
			vf_store(d_weights + j, vf_load(d_weights + j) + input * derivative);
		}
		dx[i] = vf_sum(sum);
	}
}

static void
add(float *sums, const float *values, int64_t count)
{
	for (int64_t i = 0; i < count; i += FLOAT_LANES)
		vf_store(sums + i, vf_load(sums + i) + vf_load(values + i));
}

static void
mask(const float *values, const float *factors, int64_t count, float *result)
{
	for (int64_t i = 0; i < count; i += FLOAT_LANES)
		vf_store(result + i, vf_load(values + i) * vf_load(factors + i));
}

static double
sum_squares(const float *values, int64_t count)
{
	VDouble low = vd_splat(0);
	VDouble high = vd_splat(0);

	for (int64_t i = 0; i < count; i += FLOAT_LANES)
	{
		const VDouble first = vd_load_floats(values + i);
		const VDouble second = vd_load_floats(values + i + DOUBLE_LANES);

		low += first * first;
		high += second * second;
	}
	return vd_sum(low + high);
}

static void
keep_greatest(const float *values, int32_t owner, int32_t count, float *greatest, int32_t *owners)
{
	for (int32_t i = 0; i < count; i += FLOAT_LANES)
	{
		const VFloat value = vf_load(values + i);
		const VFloat best = vf_load(greatest + i);

		vi_store(owners + i, vi_select(value > best, vi_splat(owner), vi_load(owners + i)));
		vf_store(greatest + i, vf_max(value, best));
	}
}

VECTOR_INLINE VFloat
edge(VFloat own, const float *other)
{
	const VFloat sum = own + vf_load(other);

	return vf_max(sum, LEAK * sum);
}

static void
sum_edges(const float *own, FloatRows others, const int32_t *rows, int32_t n_rows, int32_t width,
          float *sums)
{
	for (int32_t j = 0; j < width; j += FLOAT_LANES)
	{
		const VFloat term = vf_load(own + j);
		const float *column = others.values + j;
		VFloat even = vf_splat(0);
		VFloat odd = vf_splat(0);
		int32_t i = 0;

		for (; i + 1 < n_rows; i += 2)
		{
			even += edge(term, column + rows[i] * others.stride);
			odd += edge(term, column + rows[i + 1] * others.stride);
		}
		if (i < n_rows)
			even += edge(term, column + rows[i] * others.stride);
		vf_store(sums + j, even + odd);
	}
}

static void
sum_edges_backward(const float *own, FloatRows others, const int32_t *rows, int32_t n_rows,
                   int32_t width, const float *d_sums, float *d_own, float *d_others)
{
	for (int32_t j = 0; j < width; j += FLOAT_LANES)
	{
		const VFloat term = vf_load(own + j);
		const VFloat derivative = vf_load(d_sums + j);
		VFloat total = vf_splat(0);

		for (int32_t i = 0; i < n_rows; i++)
		{
			const int64_t at = rows[i] * others.stride + j;
			const VFloat part =
			    vf_select(term + vf_load(others.values + at) > 0, derivative, LEAK * derivative);

			total += part;
			vf_store(d_others + at, vf_load(d_others + at) + part);
		}
		vf_store(d_own + j, vf_load(d_own + j) + total);
	}
}

static void
adam(const AdamStep *step, const float *gradient, int64_t count, float *means, float *squares,
     float *parameters)
{
	const AdamStep s = *step;

	for (int64_t i = 0; i < count; i += FLOAT_LANES)
	{
		const VFloat derivative =
		    vf_drop_tiny(s.gradient_scale * vf_load(gradient + i), LEAST_GRADIENT);
		const VFloat mean = derivative + s.mean_decay * (vf_load(means + i) - derivative);
		const VFloat square = derivative * derivative +
		                      s.square_decay * (vf_load(squares + i) - derivative * derivative);
		VFloat value = vf_load(parameters + i);

		/* What this batch did not use, such as an absent sensor's weights, does not shrink. */
		value = vf_select(derivative == 0, value, s.shrink * value);
		value -= s.rate * mean / (vf_sqrt(square) + ADAM_EPSILON);
		vf_store(parameters + i, vf_bound(value, s.bound));
		vf_store(means + i, vf_drop_tiny(mean, LEAST_GRADIENT));
		vf_store(squares + i, vf_drop_tiny(square, LEAST_GRADIENT * LEAST_GRADIENT));
	}
}

DEFINE_KERNELS(GruMatrixKernels, gru_matrix_kernels) = {
    .multiply = multiply,
    .map_state = map_state,
    .map_states = map_states,
    .affine_backward = affine_backward,
    .add = add,
    .mask = mask,
    .sum_squares = sum_squares,
    .keep_greatest = keep_greatest,
    .sum_edges = sum_edges,
    .sum_edges_backward = sum_edges_backward,
    .adam = adam,
};
