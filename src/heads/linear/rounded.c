/*
 * rounded.c
 *	  A matrix rounded to 16 bits, whose Gram matrix is several times as quick to form.
 *
 * Sums of integers are exact, so the result is the true Gram matrix of slightly noisy values.  That
 * of floats would take longer and have errors of its own, which can make it indefinite.
 */
#include "heads/linear/rounded.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

#define PANEL_PAIRS (MAX_ROUNDED_ROWS / 2)
#define PANEL_VALUES ((int64_t) MAX_ROUNDED_ROWS * PANEL_WIDTH)

/* A task keeps so many columns in the second cache while the others pass by. */
#define STRIP_WIDTH (INT64_C(4) * PANEL_WIDTH)

#define DOUBLES_PER_LINE (VECTOR_ALIGNMENT / sizeof(double))

Rounded
rounded_create(int32_t n_columns)
{
	const int64_t n_panels = ceil_div(n_columns, PANEL_WIDTH);

	return (Rounded){0, n_columns, NEW_SCRATCH(n_panels * PANEL_PAIRS, RowPair),
	                 NEW_SCRATCH(n_panels * PANEL_WIDTH, double)};
}

static RowPair *
panel_of(const Rounded *matrix, int64_t column)
{
	return matrix->panels + column / PANEL_WIDTH * PANEL_PAIRS;
}

typedef struct FillJob
{
	const Rounded *matrix;
	Transpose op;
	const float *values;
	int64_t stride;
	float *scratch;
} FillJob;

static void
fill_panel(void *arg, int64_t panel, int32_t worker)
{
	const FillJob *job = arg;
	const Rounded *matrix = job->matrix;
	const int64_t n_rows = matrix->n_rows;
	const int64_t left = panel * PANEL_WIDTH;
	const int64_t width = LESSER(PANEL_WIDTH, matrix->n_columns - left);
	float *gathered = job->scratch + worker * PANEL_VALUES;

	if (width < PANEL_WIDTH || n_rows % 2 == 1)
		memset(gathered, 0, PANEL_VALUES * sizeof(float));
	for (int64_t i = 0; i < n_rows; i++)
		if (job->op == AS_IS)
			memcpy(gathered + i * PANEL_WIDTH, job->values + i * job->stride + left,
			       width * sizeof(float));
		else
			for (int64_t j = 0; j < width; j++)
				gathered[i * PANEL_WIDTH + j] = job->values[(left + j) * job->stride + i];
	gram_kernels()->round_panel(gathered, ceil_div(n_rows, 2), panel_of(matrix, left),
	                            matrix->units + left);
}

void
rounded_fill(Rounded *matrix, Transpose op, const float *values, int64_t stride, int32_t n_rows)
{
	MemoryScope *scope = scope_enter();
	const int64_t n_panels = ceil_div(matrix->n_columns, PANEL_WIDTH);
	FillJob job = {matrix, op, values, stride,
	               NEW_SCRATCH(parallel_workers(n_panels) * PANEL_VALUES, float)};

	matrix->n_rows = n_rows;
	parallel_for(NULL, n_panels, fill_panel, &job);
	scope_leave(scope);
}

/* The square of the Gram matrix from top and left, as far as it is in the lower triangle. */
static void
add_square(const Rounded *matrix, int64_t top, int64_t left, double *gram)
{
	const GramKernels *kernels = gram_kernels();
	const int64_t n = matrix->n_columns;
	const int64_t end = LESSER(top + PANEL_WIDTH, n);
	_Alignas(VECTOR_ALIGNMENT) int32_t sums[PANEL_WIDTH][PANEL_WIDTH] = {0};

	for (int64_t i = top; i < end; i++)
		for (int64_t j = left; j <= LESSER(left + PANEL_WIDTH, i); j += DOUBLES_PER_LINE)
			__builtin_prefetch(gram + i * n + j);
	kernels->add_products(panel_of(matrix, top), panel_of(matrix, left),
	                      ceil_div(matrix->n_rows, 2), sums);
	for (int64_t i = top; i < end; i++)
		kernels->add_scaled(sums[i - top], matrix->units[i], matrix->units + left,
		                    LESSER(PANEL_WIDTH, i + 1 - left), gram + i * n + left);
}

typedef struct GramJob
{
	const Rounded *matrix;
	double *gram;
} GramJob;

/* The longest strips come first, so that threads finish together. */
static void
add_strip(void *arg, int64_t task, int32_t worker)
{
	const GramJob *job = arg;
	const int64_t first = (ceil_div(job->matrix->n_columns, STRIP_WIDTH) - 1 - task) * STRIP_WIDTH;
	const int64_t end = LESSER(first + STRIP_WIDTH, job->matrix->n_columns);

	for (int64_t left = 0; left < end; left += PANEL_WIDTH)
	{
		for (int64_t top = GREATER(first, left); top < end; top += PANEL_WIDTH)
			add_square(job->matrix, top, left, job->gram);
		check_cancel();
	}
}

void
rounded_add_gram(const Rounded *matrix, double *gram)
{
	GramJob job = {matrix};

	job.gram = gram;
	parallel_for(NULL, ceil_div(matrix->n_columns, STRIP_WIDTH), add_strip, &job);
}

void
rounded_read_transposed(const Rounded *matrix, int32_t first, int32_t count, double *out)
{
	for (int64_t j = 0; j < matrix->n_columns; j++)
	{
		const RowPair *panel = panel_of(matrix, j);
		const double unit = matrix->units[j];

		for (size_t i = first; i < (size_t) first + count; i++)
		{
			const int16_t *pair = panel[i / 2].values + j % PANEL_WIDTH * 2;

			*out++ = unit * pair[i % 2];
		}
	}
}
