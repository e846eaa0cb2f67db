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

/* A sheet of peaks is joined with this many other classes, so that more of them cost no more. */
#define MAX_RIVALS 4

/* The same for a sheet of runs, which has a row for each and one for P_AA. */
#define MAX_RUN_ROWS 64

/* Likewise longer series are joined with fewer keys of each class, down to a few. */
#define LONGEST_JOINED_WITH_ALL 2048
#define MIN_JOINED_KEYS 6

typedef struct Joining
{
	const Matrix *matrix;
	const Keys *keys;
	const bool *was_key; /* in the earlier matrix */
	const Workspace *spaces;
	JoinCounts *counts; /* for each sheet */
} Joining;

Matrix
matrix_start(Extraction extraction, const Keys *keys, int32_t scale, int32_t n_sheets)
{
	Matrix matrix = {.extraction = extraction,
	                 .n_classes = keys->set->n_classes,
	                 .scale = scale,
	                 .n_keys = keys->count,
	                 .fingerprints = NEW_ARRAY(keys->count, int32_t),
	                 .n_sheets = n_sheets,
	                 .sheets = NEW_ZEROS(n_sheets, Sheet)};

	for (int32_t i = 0; i < keys->count; i++)
		matrix.fingerprints[i] = keys->items[i].fingerprint;
	return matrix;
}

ViewSize
matrix_view_size(const Matrix *matrix)
{
	ViewSize size = {0};

	for (int32_t i = 0; i < matrix->n_sheets; i++)
		size = view_size_with(size, &matrix->sheets[i].view);
	return size;
}

int32_t
candidate_position(const Sheet *sheet, const Keys *keys, int32_t candidate)
{
	const int64_t n_positions =
	    view_positions(&sheet->view, keys->items[sheet->source].sample->length);

	return (int32_t) ((sheet->phase + candidate * n_positions) / sheet->n_candidates);
}

/* The place of a key's class in the matrix's order. */
static int32_t
class_rank(const Matrix *matrix, const Key *key)
{
	return (key->class - matrix->first_class + matrix->n_classes) % matrix->n_classes;
}

/* Each sheet takes its own few, so that every key has a say. */
static bool
is_among_joined(const Joining *joining, const Sheet *sheet, int32_t key)
{
	const int32_t scale = joining->matrix->scale;
	const int32_t *starts = joining->keys->starts + joining->keys->items[key].class;
	const int32_t n_keys = starts[1] - starts[0];

	return scale <= LONGEST_JOINED_WITH_ALL ||
	       (key - starts[0] + sheet->phase) % n_keys <
	           GREATER(MIN_JOINED_KEYS, n_keys * LONGEST_JOINED_WITH_ALL / scale);
}

/* The row to which the join with a key belongs, or -1 if the sheet has no use for it. */
static int32_t
row_for(const Joining *joining, const Sheet *sheet, int32_t key)
{
	const int32_t n_classes = joining->matrix->n_classes;
	const Key *items = joining->keys->items;
	const int32_t after = class_rank(joining->matrix, &items[key]) -
	                      class_rank(joining->matrix, &items[sheet->source]);

	if (joining->matrix->extraction == EXTRACT_RUNS)
		return after > 0 && after < sheet->n_rows ? after : -1;
	if (!is_among_joined(joining, sheet, key))
		return -1;
	if (after == 0)
		return key == sheet->source ? -1 : ROW_OWN;

	const int32_t place = (after + n_classes) % n_classes - 1;

	return (place + sheet->rival_shift) % (n_classes - 1) < MAX_RIVALS ? ROW_RIVAL : -1;
}

/*
 * Starts a sheet from its earlier self.  Joins with series that are keys no more cannot be taken
 * out of the sums, so once they outnumber half of those that still count, it starts afresh.
 */
static bool
resume_sheet(const Joining *joining, Sheet *sheet, JoinCounts *counts)
{
	const Sheet *earlier = sheet->earlier;
	int64_t n_kept = joining->matrix->extraction == EXTRACT_RUNS;
	int64_t n_summed = 0;

	if (earlier == NULL || memcmp(&earlier->view, &sheet->view, sizeof(View)) != 0 ||
	    earlier->n_candidates != sheet->n_candidates || earlier->phase != sheet->phase ||
	    earlier->rival_shift != sheet->rival_shift || earlier->n_rows != sheet->n_rows)
		return false;
	for (int32_t key = 0; key < joining->keys->count; key++)
		n_kept += joining->was_key[key] && row_for(joining, sheet, key) >= 0;
	for (int32_t row = 0; row < sheet->n_rows; row++)
		n_summed += earlier->counts[row];
	if (2 * (n_summed - n_kept) > n_kept)
		return false;
	memcpy(sheet->counts, earlier->counts, sheet->n_rows * sizeof(int32_t));
	memcpy(sheet->sums, earlier->sums, sizeof(float) * sheet->n_rows * sheet->n_candidates);
	counts->reused = n_summed;
	return true;
}

static void
count_join(Sheet *sheet, int32_t row, int32_t n_windows, JoinCounts *counts)
{
	sheet->counts[row]++;
	counts->made++;
	counts->cells += (int64_t) sheet->n_candidates * n_windows;
}

/* P_AA ignores neighbours within a quarter of a window, and is 0 where that leaves none. */
static void
join_with_itself(const Keys *keys, Sheet *sheet, const Workspace *space)
{
	const Sample *source = keys->items[sheet->source].sample;
	const int32_t reach = (int32_t) ceil_div(view_span(&sheet->view), 4);

	for (int32_t i = 0; i < sheet->n_candidates; i++)
	{
		const int32_t position = candidate_position(sheet, keys, i);

		check_cancel();
		view_excerpt(&sheet->view, source, position, space->excerpt);

		const int32_t count =
		    workspace_profile(space, &sheet->view, space->excerpt, source, ALL_WINDOWS);
		const float least =
		    least_distance(space->squares, count, position - reach, position + reach);

		sheet->sums[i] = isinf(least) ? 0 : least;
	}
}

static void
add_join(Extraction extraction, const Sheet *sheet, int32_t row, int32_t first, int32_t count,
         const float *distances)
{
	float *sums = sheet_row(sheet, row) + first;

	for (int32_t i = 0; i < count; i++)
	{
		if (extraction == EXTRACT_RUNS)
			sums[i] += fabsf(distances[i] - sheet->sums[first + i]);
		else
		{
			sums[i] += distances[i];
			sheet_row(sheet, ROW_SQUARES)[first + i] += distances[i] * distances[i];
		}
	}
}

static void
join_sheet(void *arg, int64_t task, int32_t worker)
{
	const Joining *joining = arg;
	const Keys *keys = joining->keys;
	const Workspace *space = &joining->spaces[worker];
	Sheet *sheet = &joining->matrix->sheets[task];
	JoinCounts *counts = &joining->counts[task];
	const Sample *source = keys->items[sheet->source].sample;
	const ViewBank bank = bank_over(space->bank, view_taps(&sheet->view), BANK_SIZE);
	const bool by_runs = joining->matrix->extraction == EXTRACT_RUNS;
	const int32_t max_windows = by_runs ? ALL_WINDOWS : MAX_SEARCHED_WINDOWS;
	const bool resumed = resume_sheet(joining, sheet, counts);

	if (by_runs && !resumed)
	{
		join_with_itself(keys, sheet, space);
		count_join(sheet, 0, view_positions(&sheet->view, source->length), counts);
	}
	for (int32_t first = 0; first < sheet->n_candidates; first += BANK_SIZE)
	{
		const int32_t count = LESSER(BANK_SIZE, sheet->n_candidates - first);

		/* The kernels also compute with the lanes that hold no pattern. */
		if (count < BANK_SIZE)
			memset(space->bank, 0, bank_floats(view_taps(&sheet->view), BANK_SIZE) * sizeof(float));
		for (int32_t lane = 0; lane < count; lane++)
		{
			view_excerpt(&sheet->view, source, candidate_position(sheet, keys, first + lane),
			             space->excerpt);
			bank_set(&bank, lane, &sheet->view, space->excerpt);
		}
		for (int32_t key = 0; key < keys->count; key++)
		{
			const int32_t row =
			    resumed && joining->was_key[key] ? -1 : row_for(joining, sheet, key);
			const Sample *other = keys->items[key].sample;
			float distances[BANK_SIZE];

			if (row < 0)
				continue;
			check_cancel();
			scan_kernels()->nearest(&sheet->view, other, &bank, max_windows, space->scan,
			                        distances);
			add_join(joining->matrix->extraction, sheet, row, first, count, distances);
			if (first == 0)
				count_join(sheet, row, scanned_windows(&sheet->view, other, max_windows), counts);
		}
	}
}

static void
allocate_rows(Matrix *matrix, const Keys *keys)
{
	size_t n_sums = 0;

	for (int32_t i = 0; i < matrix->n_sheets; i++)
	{
		Sheet *sheet = &matrix->sheets[i];
		const int32_t n_onward =
		    matrix->n_classes - class_rank(matrix, &keys->items[sheet->source]);

		sheet->n_rows =
		    matrix->extraction == EXTRACT_PEAKS ? N_PEAK_ROWS : LESSER(n_onward, MAX_RUN_ROWS);
		n_sums += (size_t) sheet->n_rows * sheet->n_candidates;
	}
	host_require(n_sums * sizeof(float), "the candidate matrix");
	for (int32_t i = 0; i < matrix->n_sheets; i++)
	{
		Sheet *sheet = &matrix->sheets[i];

		sheet->counts = NEW_ZEROS(sheet->n_rows, int32_t);
		sheet->sums = NEW_ZEROS((size_t) sheet->n_rows * sheet->n_candidates, float);
	}
}

void
matrix_join(Matrix *matrix, const Keys *keys, const Matrix *earlier, JoinCounts *counts)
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

	Joining joining = {matrix, keys, was_key,
	                   workspaces_for(matrix_view_size(matrix), keys->set, matrix->n_sheets),
	                   NEW_ZEROS(matrix->n_sheets, JoinCounts)};

	parallel_for("joining key series", matrix->n_sheets, join_sheet, &joining);
	for (int32_t i = 0; i < matrix->n_sheets; i++)
	{
		counts->made += joining.counts[i].made;
		counts->reused += joining.counts[i].reused;
		counts->cells += joining.counts[i].cells;
	}
	scope_leave(scope);
}

/*
 * The extraction, the number of classes, the first class, the scale, the window, the number of
 * keys, their fingerprints and the number of sheets.  For each: its view, source, number of
 * candidates, phase, rival shift, number of rows, their counts and their sums.
 */
void
write_matrix(Writer *out, const Matrix *matrix)
{
	write_int(out, matrix->extraction);
	write_int(out, matrix->n_classes);
	write_int(out, matrix->first_class);
	write_int(out, matrix->scale);
	write_int(out, matrix->window);
	write_int(out, matrix->n_keys);
	write_ints(out, matrix->fingerprints, matrix->n_keys);
	write_int(out, matrix->n_sheets);
	for (int32_t i = 0; i < matrix->n_sheets; i++)
	{
		const Sheet *sheet = &matrix->sheets[i];

		write_view(out, &sheet->view);
		write_int(out, sheet->source);
		write_int(out, sheet->n_candidates);
		write_int(out, sheet->phase);
		write_int(out, sheet->rival_shift);
		write_int(out, sheet->n_rows);
		write_ints(out, sheet->counts, sheet->n_rows);
		write_floats(out, sheet->sums, (int64_t) sheet->n_rows * sheet->n_candidates);
	}
}

Matrix
read_matrix(Reader *in, const Schema *schema)
{
	Matrix matrix;

	matrix.extraction = read_int(in, EXTRACT_PEAKS, EXTRACT_RUNS);
	matrix.n_classes = read_int(in, 1, MAX_LABELS);
	matrix.first_class = read_int(in, 0, matrix.n_classes - 1);
	matrix.scale = read_int(in, 1, MAX_SERIES_VALUES);
	matrix.window = read_int(in, 0, MAX_VIEW_SPAN);
	matrix.n_keys = read_int(in, 1, MAX_KEYS);
	matrix.fingerprints = read_ints(in, matrix.n_keys, 0, INT32_MAX);
	matrix.n_sheets = read_count(in, 0, INT32_MAX, sizeof(View));
	matrix.sheets = NEW_ZEROS(matrix.n_sheets, Sheet);
	for (int32_t i = 0; i < matrix.n_sheets; i++)
	{
		Sheet *sheet = &matrix.sheets[i];

		sheet->view = read_view(in, schema);
		sheet->source = read_int(in, 0, matrix.n_keys - 1);
		sheet->n_candidates = read_int(in, 1, MAX_CANDIDATES);
		sheet->phase = read_int(in, 0, MAX_SERIES_VALUES);
		sheet->rival_shift = read_int(in, 0, MAX_LABELS);
		sheet->n_rows = read_int(in, 1, MAX_RUN_ROWS);
		sheet->counts = read_ints(in, sheet->n_rows, 0, 2 * MAX_KEYS);
		sheet->sums = read_floats(in, (int64_t) sheet->n_rows * sheet->n_candidates);
	}
	return matrix;
}
