/*
 * matrix.c
 *	  Makes the similarity joins and sums them into the candidate matrix.
 *
 * A join compares each candidate with every window of the other series directly.  Candidates are
 * few and mostly short, so that beats both the paper's FFTs and a walk along the diagonals, which
 * would have to visit every window of the key series.
 */
#include "methods/sjs/matrix.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "methods/sjs/scan_kernels.h"
#include "methods/sjs/workspace.h"

/* For peaks, a block is joined with at most this many other classes, called its rivals. */
#define MAX_RIVALS 4

/* For runs, a block has at most this many rows: one for P_AA, and one for each later class. */
#define MAX_RUN_ROWS 64

/* Longer series are joined with proportionally fewer keys of each class, down to a few. */
#define LONGEST_JOINED_WITH_ALL 2048
#define MIN_JOINED_KEYS 6

typedef struct JoinJob
{
	const CandidateMatrix *matrix;
	const KeySet *keys;
	const bool *was_key; /* in the earlier matrix */
	const ScanWorkspace *spaces;
	JoinCounts *counts; /* for each block */
} JoinJob;

CandidateMatrix
matrix_start(Extraction extraction, const KeySet *keys, int32_t scale, int32_t n_blocks)
{
	CandidateMatrix matrix = {.extraction = extraction,
	                          .n_classes = keys->set->n_classes,
	                          .scale = scale,
	                          .n_keys = keys->count,
	                          .fingerprints = NEW_ARRAY(keys->count, int32_t),
	                          .n_blocks = n_blocks,
	                          .blocks = NEW_ZEROS(n_blocks, MatrixBlock)};

	for (int32_t i = 0; i < keys->count; i++)
		matrix.fingerprints[i] = keys->items[i].fingerprint;
	return matrix;
}

ViewSize
matrix_view_size(const CandidateMatrix *matrix)
{
	ViewSize size = {0};

	for (int32_t i = 0; i < matrix->n_blocks; i++)
		size = view_size_with(size, &matrix->blocks[i].view);
	return size;
}

int32_t
candidate_position(const MatrixBlock *block, const KeySet *keys, int32_t candidate)
{
	const int64_t n_positions =
	    view_positions(&block->view, keys->items[block->source].sample->length);

	ASSERT(candidate < block->n_candidates && block->phase < n_positions);
	return (int32_t) ((block->phase + candidate * n_positions) / block->n_candidates);
}

/* The place of a key's class in the matrix's order. */
static int32_t
class_rank(const CandidateMatrix *matrix, const KeySeries *key)
{
	return (key->class - matrix->first_class + matrix->n_classes) % matrix->n_classes;
}

/* Whether a block is joined with a key.  Blocks take different subsets, so every key is used. */
static bool
is_among_joined(const JoinJob *job, const MatrixBlock *block, int32_t key)
{
	const int32_t scale = job->matrix->scale;
	const int32_t *starts = job->keys->starts + job->keys->items[key].class;
	const int32_t n_keys = starts[1] - starts[0];

	return scale <= LONGEST_JOINED_WITH_ALL ||
	       (key - starts[0] + block->phase) % n_keys <
	           GREATER(MIN_JOINED_KEYS, n_keys * LONGEST_JOINED_WITH_ALL / scale);
}

/* The row to which the join with a key belongs, or -1 if the block has no use for it. */
static int32_t
row_for(const JoinJob *job, const MatrixBlock *block, int32_t key)
{
	const int32_t n_classes = job->matrix->n_classes;
	const KeySeries *items = job->keys->items;
	const int32_t after =
	    class_rank(job->matrix, &items[key]) - class_rank(job->matrix, &items[block->source]);

	if (job->matrix->extraction == EXTRACT_RUNS)
		return after > 0 && after < block->n_rows ? after : -1;
	if (!is_among_joined(job, block, key))
		return -1;
	if (after == 0)
		return key == block->source ? -1 : ROW_OWN;

	const int32_t place = (after + n_classes) % n_classes - 1;

	return (place + block->rival_shift) % (n_classes - 1) < MAX_RIVALS ? ROW_RIVAL : -1;
}

/*
 * In a refit, copies the stored sums into a block, and returns whether it did.  Joins with series
 * that are no longer keys cannot be subtracted, so once they are over a third of all the joins, the
 * block starts from zero instead.
 */
static bool
resume_block(const JoinJob *job, MatrixBlock *block, JoinCounts *counts)
{
	const MatrixBlock *earlier = block->earlier;
	int64_t n_kept = job->matrix->extraction == EXTRACT_RUNS;
	int64_t n_summed = 0;

	if (earlier == NULL || memcmp(&earlier->view, &block->view, sizeof(ShapeletView)) != 0 ||
	    earlier->n_candidates != block->n_candidates || earlier->phase != block->phase ||
	    earlier->rival_shift != block->rival_shift || earlier->n_rows != block->n_rows)
		return false;
	for (int32_t key = 0; key < job->keys->count; key++)
		n_kept += job->was_key[key] && row_for(job, block, key) >= 0;
	for (int32_t row = 0; row < block->n_rows; row++)
		n_summed += earlier->counts[row];
	if (2 * (n_summed - n_kept) > n_kept)
		return false;
	memcpy(block->counts, earlier->counts, block->n_rows * sizeof(int32_t));
	memcpy(block->sums, earlier->sums, sizeof(float) * block->n_rows * block->n_candidates);
	counts->reused = n_summed;
	return true;
}

static void
count_join(MatrixBlock *block, int32_t row, int32_t n_windows, JoinCounts *counts)
{
	block->counts[row]++;
	counts->made++;
	counts->cells += (int64_t) block->n_candidates * n_windows;
}

/* P_AA ignores neighbours within a quarter of a window, and is 0 where that leaves none. */
static void
join_with_itself(const KeySet *keys, MatrixBlock *block, const ScanWorkspace *space)
{
	const Sample *source = keys->items[block->source].sample;
	const int32_t exclusion = (int32_t) ceil_div(view_span(&block->view), 4);

	for (int32_t i = 0; i < block->n_candidates; i++)
	{
		const int32_t position = candidate_position(block, keys, i);

		check_cancel();
		view_excerpt(&block->view, source, position, space->excerpt);

		const int32_t count =
		    workspace_profile(space, &block->view, space->excerpt, source, ALL_WINDOWS);
		const float least =
		    least_distance(space->squares, count, position - exclusion, position + exclusion);

		block->sums[i] = isinf(least) ? 0 : least;
	}
}

static void
add_join(Extraction extraction, const MatrixBlock *block, int32_t row, int32_t first, int32_t count,
         const float *distances)
{
	float *sums = block_row(block, row) + first;

	for (int32_t i = 0; i < count; i++)
	{
		if (extraction == EXTRACT_RUNS)
			sums[i] += fabsf(distances[i] - block->sums[first + i]);
		else
		{
			sums[i] += distances[i];
			block_row(block, ROW_SQUARES)[first + i] += distances[i] * distances[i];
		}
	}
}

static void
join_block(void *arg, int64_t task, int32_t worker)
{
	const JoinJob *job = arg;
	const KeySet *keys = job->keys;
	const ScanWorkspace *space = &job->spaces[worker];
	MatrixBlock *block = &job->matrix->blocks[task];
	JoinCounts *counts = &job->counts[task];
	const Sample *source = keys->items[block->source].sample;
	const ViewBank bank = bank_over(space->bank, view_taps(&block->view), BANK_SIZE);
	const bool by_runs = job->matrix->extraction == EXTRACT_RUNS;
	const int32_t max_windows = by_runs ? ALL_WINDOWS : MAX_SEARCHED_WINDOWS;
	const bool resumed = resume_block(job, block, counts);

	if (by_runs && !resumed)
	{
		join_with_itself(keys, block, space);
		count_join(block, 0, view_positions(&block->view, source->length), counts);
	}
	for (int32_t first = 0; first < block->n_candidates; first += BANK_SIZE)
	{
		const int32_t count = LESSER(BANK_SIZE, block->n_candidates - first);

		/* The kernels also compute with the lanes that hold no pattern. */
		if (count < BANK_SIZE)
			memset(space->bank, 0, bank_floats(view_taps(&block->view), BANK_SIZE) * sizeof(float));
		for (int32_t lane = 0; lane < count; lane++)
		{
			view_excerpt(&block->view, source, candidate_position(block, keys, first + lane),
			             space->excerpt);
			bank_set(&bank, lane, &block->view, space->excerpt);
		}
		for (int32_t key = 0; key < keys->count; key++)
		{
			const int32_t row = resumed && job->was_key[key] ? -1 : row_for(job, block, key);
			const Sample *other = keys->items[key].sample;
			float distances[BANK_SIZE];

			if (row < 0)
				continue;
			check_cancel();
			scan_kernels()->nearest(&block->view, other, &bank, max_windows, space->scan,
			                        distances);
			add_join(job->matrix->extraction, block, row, first, count, distances);
			if (first == 0)
				count_join(block, row, scanned_windows(&block->view, other, max_windows), counts);
		}
	}
}

static void
allocate_rows(CandidateMatrix *matrix, const KeySet *keys)
{
	size_t n_sums = 0;

	for (int32_t i = 0; i < matrix->n_blocks; i++)
	{
		MatrixBlock *block = &matrix->blocks[i];
		const int32_t n_onward =
		    matrix->n_classes - class_rank(matrix, &keys->items[block->source]);

		block->n_rows =
		    matrix->extraction == EXTRACT_PEAKS ? N_PEAK_ROWS : LESSER(n_onward, MAX_RUN_ROWS);
		n_sums += (size_t) block->n_rows * block->n_candidates;
	}
	host_require(n_sums * sizeof(float), "the candidate matrix");
	for (int32_t i = 0; i < matrix->n_blocks; i++)
	{
		MatrixBlock *block = &matrix->blocks[i];

		block->counts = NEW_ZEROS(block->n_rows, int32_t);
		block->sums = NEW_ZEROS((size_t) block->n_rows * block->n_candidates, float);
	}
}

void
matrix_join(CandidateMatrix *matrix, const KeySet *keys, const CandidateMatrix *earlier,
            JoinCounts *counts)
{
	allocate_rows(matrix, keys);

	MemoryScope *scope = scope_enter();
	bool *was_key = NEW_ZEROS(keys->count, bool);

	for (int32_t i = 0; earlier != NULL && i < earlier->n_keys; i++)
	{
		const int32_t key = key_with(keys, earlier->fingerprints[i]);

		if (key >= 0)
			was_key[key] = true;
	}

	JoinJob job = {matrix, keys, was_key,
	               workspaces_for(matrix_view_size(matrix), keys->set, matrix->n_blocks),
	               NEW_ZEROS(matrix->n_blocks, JoinCounts)};

	parallel_for("joining key series", matrix->n_blocks, join_block, &job);
	for (int32_t i = 0; i < matrix->n_blocks; i++)
	{
		counts->made += job.counts[i].made;
		counts->reused += job.counts[i].reused;
		counts->cells += job.counts[i].cells;
	}
	scope_leave(scope);
}

/*
 * The extraction, the number of classes, the first class, the scale, the window, the number of
 * keys, their fingerprints and the number of blocks.  For each: its view, source, number of
 * candidates, phase, rival shift, number of rows, their counts and their sums.
 */
void
write_matrix(Writer *out, const CandidateMatrix *matrix)
{
	write_int(out, matrix->extraction);
	write_int(out, matrix->n_classes);
	write_int(out, matrix->first_class);
	write_int(out, matrix->scale);
	write_int(out, matrix->window);
	write_int(out, matrix->n_keys);
	write_ints(out, matrix->fingerprints, matrix->n_keys);
	write_int(out, matrix->n_blocks);
	for (int32_t i = 0; i < matrix->n_blocks; i++)
	{
		const MatrixBlock *block = &matrix->blocks[i];

		write_view(out, &block->view);
		write_int(out, block->source);
		write_int(out, block->n_candidates);
		write_int(out, block->phase);
		write_int(out, block->rival_shift);
		write_int(out, block->n_rows);
		write_ints(out, block->counts, block->n_rows);
		write_floats(out, block->sums, (int64_t) block->n_rows * block->n_candidates);
	}
}

CandidateMatrix
read_matrix(Reader *in, const Schema *schema)
{
	CandidateMatrix matrix;

	matrix.extraction = read_int(in, EXTRACT_PEAKS, EXTRACT_RUNS);
	matrix.n_classes = read_int(in, 1, MAX_LABELS);
	matrix.first_class = read_int(in, 0, matrix.n_classes - 1);
	matrix.scale = read_int(in, 1, MAX_SERIES_VALUES);
	matrix.window = read_int(in, 0, MAX_VIEW_SPAN);
	matrix.n_keys = read_int(in, 1, MAX_KEYS);
	matrix.fingerprints = read_ints(in, matrix.n_keys, 0, INT32_MAX);
	matrix.n_blocks = read_count(in, 0, INT32_MAX, sizeof(ShapeletView));
	matrix.blocks = NEW_ZEROS(matrix.n_blocks, MatrixBlock);
	for (int32_t i = 0; i < matrix.n_blocks; i++)
	{
		MatrixBlock *block = &matrix.blocks[i];

		block->view = read_view(in, schema);
		block->source = read_int(in, 0, matrix.n_keys - 1);
		block->n_candidates = read_int(in, 1, MAX_CANDIDATES);
		block->phase = read_int(in, 0, MAX_SERIES_VALUES);
		block->rival_shift = read_int(in, 0, MAX_LABELS);
		block->n_rows = read_int(in, 1, MAX_RUN_ROWS);
		block->counts = read_ints(in, block->n_rows, 0, 2 * MAX_KEYS);
		block->sums = read_floats(in, (int64_t) block->n_rows * block->n_candidates);
	}
	return matrix;
}
