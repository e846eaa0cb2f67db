/*
 * matrix.h
 *	  The candidate matrix: what the similarity joins say about windows of the key series.
 *
 * The join of A with B is P_AB, the distance from each candidate window of A to its nearest window
 * in B.  The matrix holds sums of joins, so a refit has only to add the joins that it lacks.
 */
#ifndef MTS_SJS_MATRIX_H
#define MTS_SJS_MATRIX_H

#include "methods/sjs/keys.h"
#include "methods/sjs/view.h"

#define MAX_CANDIDATES 1024

/*
 * The search for peaks reads no more windows of one series.  Of more, a shape that occurs only once
 * would hardly be among the candidates.
 */
#define MAX_SEARCHED_WINDOWS 32768

/* Stored by number, so never reordered. */
typedef enum Extraction
{
	EXTRACT_PEAKS, /* a sheet's rows are the PeakRows */
	EXTRACT_RUNS   /* row 0 is P_AA; row r sums |P_AB - P_AA| over the class r after A's */
} Extraction;

/* Sums of P_AB over B of A's own class and of its rivals, and of the squares of both. */
typedef enum PeakRow
{
	ROW_OWN,
	ROW_RIVAL,
	ROW_SQUARES,
	N_PEAK_ROWS
} PeakRow;

/* The part of the matrix that belongs to one key series A in one view. */
typedef struct Sheet
{
	View view;
	int32_t source;       /* A, among the keys; in a stored matrix, among its fingerprints */
	int32_t n_candidates; /* they are spread evenly over A */
	int32_t phase;        /* shifts them; below the number of positions */
	int32_t rival_shift;  /* with EXTRACT_PEAKS, which of the other classes are its rivals */

	int32_t n_rows;
	int32_t *counts; /* of the joins in each row */
	float *sums;     /* n_rows by n_candidates */

	const struct Sheet *earlier; /* the stored sheet to start from, or NULL */
} Sheet;

typedef struct Matrix
{
	Extraction extraction;
	int32_t n_classes;
	int32_t first_class; /* with EXTRACT_RUNS, the order of the classes goes round from this one */
	int32_t scale;       /* the length from which the views were planned */
	int32_t window;      /* with EXTRACT_RUNS, the length that validation chose; or 0 */
	int32_t n_keys;
	int32_t *fingerprints;
	int32_t n_sheets;
	Sheet *sheets;
} Matrix;

typedef struct JoinCounts
{
	int64_t made;
	int64_t reused;
	int64_t cells; /* pairs of windows compared in the joins made */
} JoinCounts;

/* A matrix over these keys whose sheets are still to be planned. */
extern Matrix matrix_start(Extraction extraction, const Keys *keys, int32_t scale,
                           int32_t n_sheets);

/* Fills in the planned sheets.  earlier is the matrix to which their earlier sheets belong. */
extern void matrix_join(Matrix *matrix, const Keys *keys, const Matrix *earlier,
                        JoinCounts *counts);

extern ViewSize matrix_view_size(const Matrix *matrix);

/* The position of a candidate's window in its key series. */
extern int32_t candidate_position(const Sheet *sheet, const Keys *keys, int32_t candidate);

static inline float *
sheet_row(const Sheet *sheet, int32_t row)
{
	return sheet->sums + (size_t) row * sheet->n_candidates;
}

extern void write_matrix(Writer *out, const Matrix *matrix);
extern Matrix read_matrix(Reader *in, const Schema *schema);

#endif
