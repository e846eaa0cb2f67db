/*
 * knn_search.c
 *	  An exact search that measures few rows in full.
 *
 * A search is as slow as its rows are to load, so each row has a sketch in 16-bit integers.  With a
 * and b measured from the rows' centre, |a - b|^2 = |a|^2 + |b|^2 - 2 a.b.  Scaled to a length of
 * L and rounded, a vector of n features moves by at most sqrt(n) / 2, so the sketches give 2 a.b to
 * within about (|a|^2 + |b|^2) sqrt(n) / L.  Taking that off leaves a lower bound on the distance,
 * and only the rows whose bound could win are measured in floats.
 *
 * Measuring every row instead makes mts_predict with stlfda take 1.4 to 5.5 times as long.
 */
#include "heads/knn/knn_search.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/array_kernels.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"

/* L.  No integer exceeds 16 bits, and no sum of products 32. */
#define SKETCH_LENGTH 32000.0f

/* Allows for the product of two roundings, and for the error of float arithmetic. */
#define ERROR_MARGIN 1.1f

/* Outside these squared lengths floats lose the bound, so the vector is always measured. */
#define MIN_SKETCHED 1e-30f
#define MAX_SKETCHED 1e36f

typedef struct Sketch
{
	float *offsets; /* from the centre */
	int16_t *integers;
	float unit;
	float square;
} Sketch;

static Sketch
sketch_alloc(const KnnIndex *index)
{
	return (Sketch){NEW_ARRAY(index->n_features, float),
	                NEW_ZEROS(2 * (size_t) index->sketches.n_pairs, int16_t)};
}

static void
sketch_free(const Sketch *sketch)
{
	mem_free(sketch->offsets);
	mem_free(sketch->integers);
}

static void
draw_sketch(const KnnIndex *index, const float *features, Sketch *sketch)
{
	const ArrayKernels *kernels = array_kernels();
	const int32_t count = index->n_features;
	float square;

	memcpy(sketch->offsets, features, count * sizeof(float));
	kernels->add_multiple(-1, index->centre, count, sketch->offsets);
	kernels->dots(sketch->offsets, 1, sketch->offsets, count, &square);
	sketch->unit = 0;
	sketch->square = -INFINITY;
	if (square >= MIN_SKETCHED && square <= MAX_SKETCHED)
	{
		sketch->unit = sqrtf(square) / SKETCH_LENGTH;
		sketch->square = square * (1 - ERROR_MARGIN * sqrtf((float) count) / SKETCH_LENGTH);
		knn_kernels()->round_values(sketch->offsets, count, 1 / sketch->unit, sketch->integers);
	}
}

static void
find_centre(KnnIndex *index)
{
	index->means = NEW_ZEROS(index->n_features, double);
	index->centre = NEW_ARRAY(index->n_features, float);
	for (int32_t row = 0; row < index->n_rows; row++)
	{
		array_kernels()->accumulate(knn_row(index, row), index->n_features, index->means);
		check_cancel();
	}
	for (int32_t j = 0; j < index->n_features; j++)
	{
		index->means[j] /= index->n_rows;
		index->centre[j] = (float) index->means[j];
	}
}

static void
sketch_rows(KnnIndex *index)
{
	const int64_t n_pairs = round_up(ceil_div(index->n_features, 2), SKETCH_PAIRS);
	const int64_t n_rows = round_up(index->n_rows, MAX_LANES);
	const Sketches rows = {(int32_t) (n_rows / MAX_LANES), (int32_t) n_pairs,
	                       NEW_ALIGNED(2 * n_pairs * n_rows, int16_t), NEW_ALIGNED(n_rows, float),
	                       NEW_ALIGNED(n_rows, float)};

	index->sketches = rows;

	Sketch sketch = sketch_alloc(index);

	for (int64_t row = 0; row < index->n_rows; row++)
	{
		const int64_t lane = row % MAX_LANES;
		int16_t *pairs = rows.integers + 2 * ((row - lane) * n_pairs + lane);

		draw_sketch(index, knn_row(index, row), &sketch);
		for (int64_t pair = 0; pair < n_pairs; pair++)
			memcpy(pairs + 2 * pair * MAX_LANES, sketch.integers + 2 * pair, 2 * sizeof(int16_t));
		rows.units[row] = sketch.unit;
		rows.squares[row] = sketch.square;
		check_cancel();
	}
	sketch_free(&sketch);
}

KnnIndex
knn_index(const float *features, int32_t n_features, const int32_t *starts, int32_t n_classes)
{
	KnnIndex index = {n_features, starts[n_classes], n_classes, starts, features};

	find_centre(&index);
	sketch_rows(&index);
	return index;
}

typedef struct KnnSearch
{
	const KnnIndex *index;
	const float *query;
	int32_t max_voters;
	float *bounds; /* infinite for the rows that are measured or ignored */
	Neighbors *found;
} KnnSearch;

static bool
is_nearer(Neighbor a, Neighbor b)
{
	return a.distance < b.distance || (a.distance == b.distance && a.row < b.row);
}

static void
measure(const KnnSearch *search, int32_t row, int32_t label)
{
	const KnnIndex *index = search->index;
	Neighbors *found = search->found;
	Neighbor neighbor = {.row = row, .label = label};
	int32_t at = found->n_voters;

	array_kernels()->distances(knn_row(index, row), 1, search->query, index->n_features,
	                           &neighbor.distance);
	search->bounds[row] = INFINITY;
	if (!isfinite(neighbor.distance))
		return;
	if (is_nearer(neighbor, found->nearest[label]))
		found->nearest[label] = neighbor;
	if (at < search->max_voters)
		found->n_voters++;
	else if (!is_nearer(neighbor, found->voters[--at]))
		return;
	for (; at > 0 && is_nearer(neighbor, found->voters[at - 1]); at--)
		found->voters[at] = found->voters[at - 1];
	found->voters[at] = neighbor;
}

/* The row of a class with the least bound is nearly always its nearest. */
static void
measure_likeliest(const KnnSearch *search, int32_t label)
{
	const KnnKernels *kernels = knn_kernels();
	const int32_t first = search->index->starts[label];
	const int32_t end = search->index->starts[label + 1];
	const float least = kernels->least(search->bounds + first, end - first);

	search->found->nearest[label] = (Neighbor){INFINITY, 0, label};
	if (least < INFINITY)
		measure(search, kernels->next_within(search->bounds, first, end, least), label);
}

/* The distance beyond which a row of this class changes nothing. */
static float
reach(const KnnSearch *search, int32_t label)
{
	const Neighbors *found = search->found;

	if (found->n_voters < search->max_voters || isinf(found->nearest[label].distance))
		return FLT_MAX;
	return GREATER(found->nearest[label].distance, found->voters[found->n_voters - 1].distance);
}

static void
measure_contenders(const KnnSearch *search, int32_t label)
{
	const KnnKernels *kernels = knn_kernels();
	const int32_t end = search->index->starts[label + 1];
	int32_t row = search->index->starts[label];

	while ((row = kernels->next_within(search->bounds, row, end, reach(search, label))) < end)
		measure(search, row++, label);
}

void
knn_search(const KnnIndex *index, const float *query, int32_t max_voters, const bool *ignored,
           Neighbors *found)
{
	const KnnSearch search = {index, query, max_voters,
	                          NEW_ARRAY(round_up(index->n_rows, MAX_LANES), float), found};
	Sketch sketch = sketch_alloc(index);

	draw_sketch(index, query, &sketch);
	knn_kernels()->bound_distances(&index->sketches, sketch.integers, sketch.unit, sketch.square,
	                               search.bounds);
	for (int32_t row = 0; ignored != NULL && row < index->n_rows; row++)
		if (ignored[row])
			search.bounds[row] = INFINITY;
	found->n_voters = 0;
	for (int32_t label = 0; label < index->n_classes; label++)
		measure_likeliest(&search, label);
	for (int32_t label = 0; label < index->n_classes; label++)
		measure_contenders(&search, label);
	sketch_free(&sketch);
	mem_free(search.bounds);
}
