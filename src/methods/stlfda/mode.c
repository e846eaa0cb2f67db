/*
 * mode.c
 *	  Reduces a large mode until its eigenproblem is small.
 *
 * Discriminants lie in the span of the centred fibres.  So dense ones are sought in a basis of that
 * span or, if it is large too, of its strongest directions, which a randomised range finder gives
 * (Halko, Martinsson and Tropp, 2011).  Sparse ones are sought among the positions where the dense
 * ones weigh most.
 */
#include "methods/stlfda/mode.h"

#include <math.h>
#include <string.h>

#include "base/array_kernels.h"
#include "base/linalg.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/random.h"

/* A basis has this many directions more than the columns that are wanted. */
#define SPARE_DIRECTIONS 56

/* The range finder magnifies class means, or noise could crowd small differences out. */
#define MEAN_EMPHASIS 16

/* Added to the diagonal of a Gram matrix, as a share of its trace, in case of dependent columns. */
#define GRAM_JITTER 1e-13

/* The multiplications in one library call, and the rows in one triangular solve. */
#define TILE_WORK 500000000
#define TILE_ROWS 4096

/*
 * Tags for the memo's keys.  They are negative, and so differ from the options that keys also hash.
 */
enum
{
	MEMO_BASIS = -1,
	MEMO_BETWEEN = -2,
	MEMO_WITHIN = -3,
	MEMO_EIGENVECTORS = -4
};

static int64_t
fibre_count(const Fibres *fibres)
{
	return (int64_t) fibres->n_rows * fibres->per_row;
}

/* How many fibres one product with a basis of that rank may take. */
static int32_t
fibres_per_tile(const Fibres *fibres, int32_t rank)
{
	return GREATER(TILE_WORK / fibres->size / rank, 1);
}

/* The fibres' coordinates in a basis of size by coordinates->size. */
static void
take_coordinates(const Fibres *fibres, const float *basis, const Fibres *coordinates)
{
	const int32_t rank = coordinates->size;
	const int32_t tile = fibres_per_tile(fibres, rank);

	for (int64_t at = 0; at < fibre_count(fibres); at += tile)
	{
		linalg_sgemm(AS_IS, AS_IS, (int32_t) LESSER(tile, fibre_count(fibres) - at), rank,
		             fibres->size, 1, fibres->values + at * fibres->size, fibres->size, basis, rank,
		             0, coordinates->values + at * rank, rank);
		check_cancel();
	}
}

/* Makes each column of the basis a sum of the fibres, weighted by one column of shares. */
static void
mix_fibres(const Fibres *fibres, const Fibres *shares, float *basis)
{
	const int32_t rank = shares->size;
	const int32_t tile = fibres_per_tile(fibres, rank);

	for (int64_t at = 0; at < fibre_count(fibres); at += tile)
	{
		linalg_sgemm(TRANSPOSED, AS_IS, fibres->size, rank,
		             (int32_t) LESSER(tile, fibre_count(fibres) - at), 1,
		             fibres->values + at * fibres->size, fibres->size, shares->values + at * rank,
		             rank, at > 0, basis, rank);
		check_cancel();
	}
}

/* Centres the shares, and so the fibres that they mix, and magnifies class means. */
static void
emphasize_means(const Fibres *shares, const Affinities *affinities)
{
	const int64_t width = (int64_t) shares->per_row * shares->size;
	const int32_t *starts = affinities->starts;
	float *overall = NEW_ARRAY(width, float);
	float *mean = NEW_ARRAY(width, float);

	fibres_mean(shares, 0, shares->n_rows, overall);
	for (int32_t k = 0; k < affinities->n_classes; k++)
	{
		fibres_mean(shares, starts[k], starts[k + 1] - starts[k], mean);
		for (int64_t i = 0; i < width; i++)
			mean[i] = MEAN_EMPHASIS * (mean[i] - overall[i]) - overall[i];
		for (int32_t row = starts[k]; row < starts[k + 1]; row++)
			array_kernels()->add_multiple(1, mean, (int32_t) width, shares->values + row * width);
	}
}

/* Cholesky QR in doubles.  Columns that depend on earlier ones come out near zero. */
static void
orthonormalize(float *basis, int32_t size, int32_t rank)
{
	MemoryScope *scope = scope_enter();
	double *gram = NEW_ZEROS((size_t) rank * rank, double);
	double *tile = NEW_ARRAY((size_t) LESSER(size, TILE_ROWS) * rank, double);

	for (int64_t at = 0; at < size; at += TILE_ROWS)
	{
		const int64_t height = LESSER(TILE_ROWS, size - at);

		for (int64_t i = 0; i < height * rank; i++)
			tile[i] = basis[at * rank + i];
		linalg_dsyrk(TRANSPOSED, rank, (int32_t) height, 1, tile, rank, 1, gram, rank);
		check_cancel();
	}

	const double total = linalg_trace(gram, rank);
	const double *lower = cholesky_with_ridge(gram, rank, total > 0 ? GRAM_JITTER * total : 1);

	for (int64_t at = 0; at < size; at += TILE_ROWS)
	{
		const int64_t height = LESSER(TILE_ROWS, size - at);

		for (int64_t i = 0; i < height * rank; i++)
			tile[i] = basis[at * rank + i];
		linalg_solve_lower(AS_IS, rank, lower, rank, (int32_t) height, tile, rank);
		for (int64_t i = 0; i < height * rank; i++)
			basis[at * rank + i] = (float) tile[i];
		check_cancel();
	}
	scope_leave(scope);
}

/* Fills the basis, and leaves the fibres' coordinates in it. */
static void
find_basis(const Fibres *fibres, const Affinities *affinities, uint64_t seed,
           const Fibres *coordinates, float *basis)
{
	const int32_t rank = coordinates->size;
	const bool spans_all = rank >= fibre_count(fibres);
	Random random = random_start(seed, 0);

	for (int64_t fibre = 0; fibre < fibre_count(fibres); fibre++)
	{
		for (int32_t j = 0; j < rank; j++)
			coordinates->values[fibre * rank + j] =
			    spans_all ? (float) (fibre == j) : (float) (random_uniform(&random) - 0.5);
		check_cancel();
	}

	/* The second pass is a power iteration. */
	for (int32_t pass = 0; pass < (spans_all ? 1 : 2); pass++)
	{
		if (!spans_all)
			emphasize_means(coordinates, affinities);
		mix_fibres(fibres, coordinates, basis);
		orthonormalize(basis, fibres->size, rank);
		take_coordinates(fibres, basis, coordinates);
	}
}

static bool
recall_scatter(Memo memo, int32_t size, Scatter *scatter)
{
	const size_t count = (size_t) size * size;

	*scatter = (Scatter){size, NEW_ARRAY(count, double), NEW_ARRAY(count, double)};
	return memo_recall(memo_given(memo, MEMO_BETWEEN), scatter->between, count * sizeof(double)) &&
	       memo_recall(memo_given(memo, MEMO_WITHIN), scatter->within, count * sizeof(double));
}

static Scatter
keep_scatter(Memo memo, Scatter scatter)
{
	const size_t count = (size_t) scatter.size * scatter.size;

	memo_keep(memo_given(memo, MEMO_BETWEEN), scatter.between, count * sizeof(double));
	memo_keep(memo_given(memo, MEMO_WITHIN), scatter.within, count * sizeof(double));
	return scatter;
}

static void
fit_directly(Unfolding *unfolding, const Affinities *affinities, const ModeGoal *goal, Memo memo,
             float *columns)
{
	Scatter scatter;

	if (!recall_scatter(memo, unfolding->fibres.size, &scatter))
		scatter = keep_scatter(memo, scatter_of(unfolded_fibres(unfolding), affinities));
	find_discriminants(&scatter, scatter.size, goal, memo_given(memo, MEMO_EIGENVECTORS), columns);
}

/* Fills a basis of that rank, and returns the scatter in it. */
static Scatter
reduce_mode(Unfolding *unfolding, const Affinities *affinities, int32_t rank, uint64_t seed,
            Memo memo, float *basis)
{
	const size_t n_bytes = sizeof(float) * unfolding->fibres.size * rank;
	Scatter scatter;

	if (recall_scatter(memo, rank, &scatter) && memo_recall(memo, basis, n_bytes))
		return scatter;

	const Fibres *fibres = unfolded_fibres(unfolding);
	const Fibres coordinates = fibres_alloc(fibres->n_rows, fibres->per_row, rank);

	find_basis(fibres, affinities, seed, &coordinates, basis);
	scatter = keep_scatter(memo, scatter_of(&coordinates, affinities));
	memo_keep(memo, basis, n_bytes);
	mem_free(coordinates.values);
	return scatter;
}

/* The columns are dense, whatever the goal. */
static void
fit_in_basis(Unfolding *unfolding, const Affinities *affinities, const ModeGoal *goal,
             uint64_t seed, Memo memo, float *columns)
{
	const int32_t size = unfolding->fibres.size;
	const int64_t n_fibres = fibre_count(&unfolding->fibres);
	const int64_t wanted = n_fibres <= MAX_DIRECT_SIZE ? n_fibres : goal->dims + SPARE_DIRECTIONS;
	const int32_t rank = (int32_t) LESSER(wanted, size);

	host_require((size_t) size * rank * sizeof(float), "the basis of a large mode");
	memo = memo_given(memo_given(memo, MEMO_BASIS), rank);

	float *basis = NEW_ARRAY((size_t) size * rank, float);
	float *reduced = NEW_ARRAY((size_t) goal->dims * rank, float);
	const Scatter scatter = reduce_mode(unfolding, affinities, rank, seed, memo, basis);
	ModeGoal dense = *goal;

	dense.sparsity = 0;
	find_discriminants(&scatter, size, &dense, memo_given(memo, MEMO_EIGENVECTORS), reduced);
	for (int64_t at = 0; at < size; at += TILE_ROWS)
	{
		linalg_sgemm(AS_IS, TRANSPOSED, goal->dims, (int32_t) LESSER(TILE_ROWS, size - at), rank, 1,
		             reduced, rank, basis + at * rank, rank, 0, columns + at, size);
		check_cancel();
	}
	mem_free(basis);
}

/* The count positions where the columns weigh most, ascending. */
static const int32_t *
heaviest_positions(const float *columns, int32_t dims, int32_t size, int32_t count)
{
	double *weights = NEW_ZEROS(size, double);
	int32_t *positions = NEW_ARRAY(count, int32_t);
	int32_t n_ties = count;

	for (int64_t j = 0; j < dims; j++)
	{
		for (int32_t i = 0; i < size; i++)
			weights[i] += (double) columns[j * size + i] * columns[j * size + i];
		check_cancel();
	}
	for (int32_t i = 0; i < size; i++)
		weights[i] *= 1 - TIE_BREAK * MAX_DIRECT_SIZE * i / size;

	const double least = select_double(mem_copy(weights, size, sizeof(double)), size, size - count);

	for (int32_t i = 0; i < size; i++)
		n_ties -= weights[i] > least;
	for (int32_t i = 0, n_kept = 0; i < size; i++)
		if (weights[i] > least || (weights[i] == least && n_ties-- > 0))
			positions[n_kept++] = i;
	return positions;
}

/* Replaces dense columns by sparse ones. */
static void
fit_on_shortlist(const Fibres *fibres, const Affinities *affinities, const ModeGoal *goal,
                 int32_t count, uint64_t seed, float *columns)
{
	const int32_t size = fibres->size;
	const int32_t *positions = heaviest_positions(columns, goal->dims, size, count);
	Unfolding listed = {fibres_alloc(fibres->n_rows, fibres->per_row, count)};
	float *short_columns = NEW_ARRAY((size_t) goal->dims * count, float);

	for (int64_t fibre = 0; fibre < fibre_count(fibres); fibre++)
	{
		for (int32_t i = 0; i < count; i++)
			listed.fibres.values[fibre * count + i] = fibres->values[fibre * size + positions[i]];
		check_cancel();
	}

	/* Only a large sparsity makes the shortlist this long, and then all its positions are kept. */
	if (count > MAX_DIMS)
		fit_in_basis(&listed, affinities, goal, seed, (Memo){0}, short_columns);
	else
		fit_directly(&listed, affinities, goal, (Memo){0}, short_columns);

	memset(columns, 0, (size_t) goal->dims * size * sizeof(float));
	for (int64_t j = 0; j < goal->dims; j++)
		for (int32_t i = 0; i < count; i++)
			columns[j * size + positions[i]] = short_columns[j * count + i];
}

void
fit_mode(Unfolding *unfolding, const Affinities *affinities, const ModeGoal *goal, uint64_t seed,
         Memo memo, float *columns)
{
	const int32_t size = unfolding->fibres.size;
	const int32_t direct_size = GREATER(MAX_DIRECT_SIZE, goal->dims);

	if (size <= direct_size)
	{
		fit_directly(unfolding, affinities, goal, memo, columns);
		return;
	}
	fit_in_basis(unfolding, affinities, goal, seed, memo, columns);
	if (goal->sparsity > 0 && goal->sparsity < size)
		fit_on_shortlist(unfolded_fibres(unfolding), affinities, goal,
		                 GREATER(direct_size, goal->sparsity), seed, columns);
}
