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
 * The search for peaks compares a candidate with at most this many windows of one series.  Reading
 * more would only help a shape that occurs once in a very long series, and such a shape is unlikely
 * to be a candidate anyway.
 */
#define MAX_SEARCHED_WINDOWS 32768

/* Stored by number, so never reordered. */
typedef enum Extraction
{
	EXTRACT_PEAKS, /* a block's rows are the PeakRows */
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

/* The block of the matrix that belongs to one key series A in one view. */
typedef struct MatrixBlock
{
	ShapeletView view;
	int32_t source;       /* A, among the keys; in a stored matrix, among its fingerprints */
	int32_t n_candidates; /* they are spread evenly over A */
	int32_t phase;        /* shifts them; below the number of positions */
	int32_t rival_shift;  /* with EXTRACT_PEAKS, which of the other classes are its rivals */

	int32_t n_rows;
	int32_t *counts; /* of the joins in each row */
	float *sums;     /* n_rows by n_candidates */

	const struct MatrixBlock *earlier; /* the stored block to start from, or NULL */
} MatrixBlock;

typedef struct CandidateMatrix
{
	Extraction extraction;
	int32_t n_classes;
	int32_t first_class; /* with EXTRACT_RUNS, the order of the classes goes round from this one */
	int32_t scale;       /* the length from which the views were planned */
	int32_t window;      /* with EXTRACT_RUNS, the length that validation chose; or 0 */
	int32_t n_keys;
	int32_t *fingerprints;
	int32_t n_blocks;
	MatrixBlock *blocks;
} CandidateMatrix;

typedef struct JoinCounts
{
	int64_t made;
	int64_t reused;
	int64_t cells; /* pairs of windows compared in the joins made */
} JoinCounts;

/* A matrix over these keys whose blocks are still to be planned. */
extern CandidateMatrix matrix_start(Extraction extraction, const KeySet *keys, int32_t scale,
                                    int32_t n_blocks);

/* Fills in the planned blocks.  earlier is the matrix to which their earlier blocks belong. */
extern void matrix_join(CandidateMatrix *matrix, const KeySet *keys, const CandidateMatrix *earlier,
                        JoinCounts *counts);

extern ViewSize matrix_view_size(const CandidateMatrix *matrix);

/* The position of a candidate's window in its key series. */
extern int32_t candidate_position(const MatrixBlock *block, const KeySet *keys, int32_t candidate);

static inline float *
block_row(const MatrixBlock *block, int32_t row)
{
	return block->sums + (size_t) row * block->n_candidates;
}

extern void write_matrix(Writer *out, const CandidateMatrix *matrix);
extern CandidateMatrix read_matrix(Reader *in, const Schema *schema);

#endif
