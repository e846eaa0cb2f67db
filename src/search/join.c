/*
 * join.c
 *	  The matrix profile by diagonals, as in SCAMP: constant time a pair, and linear memory.
 *
 * Picture a matrix with a row for each window of one side and a column for each of the other.
 * Along a diagonal, the covariance of two windows, or in a raw join their squared distance,
 * follows from the one before by two multiply-adds.  Such a sum keeps the rounding errors of its
 * largest terms, so it is started afresh in every strip of rows, and wherever a window's norm or
 * the raw sum itself has fallen far.  The sums only choose the neighbour: its distance is then
 * measured from the values.
 *
 * A task is a strip of rows by a group of diagonals.  Each worker keeps the best keys that it has
 * seen (see join_kernels.h), and the least of those is the same however tasks were shared out.
 */
#include "search/join.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "search/moments.h"
#include "search/subsequences.h"

/* A strip stays in the second-level cache, unless starting its diagonals would cost too much. */
#define STRIP_ROWS 4096
#define STRIP_LENGTHS 8
#define TASK_DIAGONALS 1024

/* With several channels, the costs of so many rows wait in the first-level cache. */
#define TILE_ROWS 64

/* The values in each task of the final measuring. */
#define MEASURE_VALUES (1 << 21)

typedef struct JoinWorker
{
	double *row_keys;
	double *column_keys;
	double *sums;   /* MAX_BAND for each channel */
	double *floors; /* likewise */
	double *costs;
} JoinWorker;

typedef struct Join
{
	int64_t length;
	int32_t n_channels;
	bool znorm;
	bool self;
	JoinSide rows;
	JoinSide columns;
	int64_t first_diagonal;
	int64_t n_diagonals;
	int64_t tag_mask;
	int64_t strip_rows;
	int64_t n_strips;
	int32_t n_workers;
	JoinWorker *workers;
	int64_t measure_rows;
	MatrixProfile profile;
} Join;

/* Starts the lanes that need it at the sweep's first row.  Returns the next row at which any do. */
static int64_t
restart_covariances(const Join *join, const Band *band, int32_t c, const Sweep *sweep, bool fresh)
{
	const JoinChannel *rows = &join->rows.channels[c];
	const JoinChannel *columns = &join->columns.channels[c];
	const int64_t i = sweep->first_row;
	const int64_t first = i + band->diagonal;
	const int64_t end = first + join_kernels()->band_width;
	const bool all = fresh || rows->next_restart[i] == i;

	for (int64_t j = all ? first : columns->next_restart[first]; j < end;
	     j = all ? j + 1 : columns->next_restart[j + 1])
	{
		if (join->length > CANCEL_PERIOD)
			check_cancel();
		sweep->sums[j - first] =
		    j < 0 || j >= join->columns.count
		        ? 0
		        : moment_kernels()->covariance(rows->terms.values + i, rows->offsets[i],
		                                       columns->terms.values + j, columns->offsets[j],
		                                       join->length);
	}

	/* The next column that restarts does so first in the last lane. */
	return LESSER(rows->next_restart[i + 1],
	              i + GREATER(columns->next_restart[first + 1] - (end - 1), 1));
}

/* The same for a raw join.  A lane that is beyond either end of the columns sums their padding. */
static void
restart_squares(const Band *band, const Sweep *sweep, bool fresh)
{
	const int32_t width = join_kernels()->band_width;
	const double *row = sweep->rows->values + sweep->first_row;
	const double *columns = sweep->columns->values + sweep->first_row + band->diagonal;

	for (int32_t lane = 0; lane < width; lane++)
		if (fresh || sweep->sums[lane] < sweep->floors[lane])
		{
			if (band->length > CANCEL_PERIOD)
				check_cancel();
			sweep->sums[lane] =
			    moment_kernels()->squared_distance(row, columns + lane, band->length, false);
			sweep->floors[lane] = 0;
		}
}

/* Sweeps one channel up to end_row, stopping wherever a lane must start afresh. */
static void
sweep_channel(const Join *join, const Band *band, int32_t c, Sweep sweep, bool fresh)
{
	const JoinKernels *kernels = join_kernels();
	const int64_t end_row = sweep.end_row;

	sweep.rows = &join->rows.channels[c].terms;
	sweep.columns = &join->columns.channels[c].terms;
	sweep.first_channel = c == 0;
	sweep.last_channel = c == join->n_channels - 1;
	for (; sweep.first_row < end_row; fresh = false)
	{
		check_cancel();
		if (join->znorm)
		{
			const int64_t next_restart = restart_covariances(join, band, c, &sweep, fresh);

			sweep.end_row = LESSER(end_row, next_restart);
		}
		else
			restart_squares(band, &sweep, fresh);

		const int64_t reached = kernels->sweep(band, &sweep);

		if (join->n_channels > 1)
			sweep.costs += (reached - sweep.first_row) * kernels->band_width;
		sweep.first_row = reached;
	}
}

static void
join_task(void *arg, int64_t task, int32_t worker)
{
	const Join *join = arg;
	const JoinWorker *own = &join->workers[worker];
	const int64_t width = join_kernels()->band_width;
	const int64_t strip = task % join->n_strips * join->strip_rows;
	const int64_t group = task / join->n_strips * TASK_DIAGONALS;
	const int64_t tile_rows = join->n_channels > 1 ? TILE_ROWS : STRIP_ROWS;
	Band band = {.znorm = join->znorm,
	             .length = join->length,
	             .tag_mask = join->tag_mask,
	             .row_energies = join->rows.energies,
	             .column_energies = join->columns.energies,
	             .row_keys = own->row_keys,
	             .column_keys = own->column_keys};

	for (int64_t d = group; d < LESSER(group + TASK_DIAGONALS, join->n_diagonals); d += width)
	{
		band.diagonal = join->first_diagonal + d;
		band.tag = 2 * d;

		const int64_t first = GREATER(strip, 1 - width - band.diagonal);
		const int64_t end = LESSER(LESSER(strip + join->strip_rows, join->rows.count),
		                           join->columns.count - band.diagonal);

		for (int64_t row = first; row < end; row += tile_rows)
			for (int32_t c = 0; c < join->n_channels; c++)
				sweep_channel(join, &band, c,
				              (Sweep){.first_row = row,
				                      .end_row = LESSER(row + tile_rows, end),
				                      .sums = own->sums + (int64_t) c * MAX_BAND,
				                      .floors = own->floors + (int64_t) c * MAX_BAND,
				                      .costs = own->costs},
				              row == first);
	}
}

/* The neighbour that the least of the workers' keys names, or -1. */
static int64_t
neighbour_of(const Join *join, int64_t row)
{
	double key = INFINITY;
	int64_t bits;

	for (int32_t w = 0; w < join->n_workers; w++)
		key = LESSER(key, join->workers[w].row_keys[row]);
	if (isinf(key))
		return -1;
	memcpy(&bits, &key, sizeof(bits));

	const int64_t diagonal = join->first_diagonal + (bits & join->tag_mask) / 2;

	return bits & 1 ? row + diagonal : row - diagonal;
}

static void
measure_task(void *arg, int64_t task, int32_t worker)
{
	const Join *join = arg;
	const int64_t first = task * join->measure_rows;

	for (int64_t i = first; i < LESSER(first + join->measure_rows, join->rows.count); i++)
	{
		const int64_t j = neighbour_of(join, i);
		double sum = j < 0 ? NAN : 0;

		for (int32_t c = 0; j >= 0 && c < join->n_channels; c++)
			sum += moment_kernels()->squared_distance(join->rows.channels[c].terms.values + i,
			                                          join->columns.channels[c].terms.values + j,
			                                          join->length, join->znorm);
		join->profile.distances[i] = sqrt(sum);
		join->profile.neighbours[i] = (int32_t) j;
	}
}

void
join_check_size(const Series *a, const Series *b, int64_t length)
{
	check_subsequence_length(length, "length", a, "the series");
	if (b != NULL)
		check_subsequence_length(length, "length", b, "the second series");

	const int32_t n_channels = a->channels.count;
	const int64_t n_rows = a->length - length + 1;
	const int64_t n_columns = (b != NULL ? b : a)->length - length + 1;
	const int64_t n_steps = GREATER(n_rows, n_columns) + length - 1;
	const double cells = (double) n_rows * (double) n_columns * n_channels / (b != NULL ? 1 : 2);
	const char *hint = "Join a slice or fewer channels, or use a longer step; see mts_resample().";

	if (cells > MAX_JOIN_CELLS)
		raise_error(ERROR_LIMIT, hint,
		            "a join of %lld windows with %lld compares %.3g pairs over all channels, but "
		            "the limit is %.3g",
		            (long long) n_rows, (long long) n_columns, cells, MAX_JOIN_CELLS);
	if (n_channels > MAX_JOIN_CHANNELS)
		raise_error(ERROR_LIMIT, hint, "a series in a join may have at most %d channels, not %d",
		            MAX_JOIN_CHANNELS, n_channels);
	if (n_steps * n_channels > MAX_JOIN_VALUES)
		raise_error(ERROR_LIMIT, hint, "a series in a join may have at most %d values, not %lld",
		            MAX_JOIN_VALUES, (long long) n_steps * n_channels);
}

static void
find_neighbours(Join *join)
{
	join->first_diagonal = join->self ? exclusion_zone(join->length) + 1 : 1 - join->rows.count;
	join->n_diagonals = GREATER(join->columns.count - join->first_diagonal, 0);
	join->strip_rows = GREATER(STRIP_ROWS, STRIP_LENGTHS * join->length);
	join->n_strips = ceil_div(join->rows.count, join->strip_rows);
	while (join->tag_mask < 2 * (join->n_diagonals + MAX_BAND))
		join->tag_mask = 2 * join->tag_mask + 1;

	const int64_t n_tasks = join->n_strips * ceil_div(join->n_diagonals, TASK_DIAGONALS);

	join->n_workers = parallel_workers(n_tasks);
	join->workers = NEW_ARRAY(join->n_workers, JoinWorker);
	for (int32_t w = 0; w < join->n_workers; w++)
	{
		JoinWorker *worker = &join->workers[w];

		/* The columns of another series need no neighbours, and no key is below zero. */
		worker->row_keys = join_padded_array(join->rows.count, INFINITY);
		worker->column_keys =
		    join->self ? worker->row_keys : join_padded_array(join->columns.count, 0);
		worker->sums = NEW_ALIGNED((int64_t) join->n_channels * MAX_BAND, double);
		worker->floors = NEW_ALIGNED((int64_t) join->n_channels * MAX_BAND, double);
		worker->costs = NEW_ALIGNED((int64_t) TILE_ROWS * MAX_BAND, double);
	}
	parallel_for(NULL, n_tasks, join_task, join);
}

MatrixProfile
join_sides(const JoinSide *rows, const JoinSide *columns)
{
	Join join = {
	    .length = rows->length,
	    .n_channels = rows->n_channels,
	    .znorm = rows->znorm,
	    .self = columns == rows,
	    .rows = *rows,
	    .columns = *columns,
	    .measure_rows = ceil_div(MEASURE_VALUES, rows->length * rows->n_channels),
	    .profile = {rows->count, NEW_ARRAY(rows->count, double), NEW_ARRAY(rows->count, int32_t)}};
	MemoryScope *scope = scope_enter();

	ASSERT(columns->length == rows->length && columns->n_channels == rows->n_channels);
	find_neighbours(&join);
	parallel_for(NULL, ceil_div(rows->count, join.measure_rows), measure_task, &join);
	scope_leave(scope);
	return join.profile;
}
