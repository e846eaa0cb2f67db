/*
 * linalg.h
 *	  Dense linear algebra from OpenBLAS.  Every matrix is row-major, and its stride is the distance
 *	  from one row to the next.
 *
 * A library call cannot be cancelled, so callers keep each one below about 5e9 operations.
 */
#ifndef MTS_LINALG_H
#define MTS_LINALG_H

#include <stdbool.h>
#include <stdint.h>

/* The largest order that linalg_eigen() finishes within the time of a cancel. */
#define MAX_EIGEN_ORDER 700

typedef enum Transpose
{
	AS_IS,
	TRANSPOSED
} Transpose;

/* Readies the library for as many threads as a loop may have.  Call it before the rest. */
extern void linalg_load(void);

/* These allocate nothing and raise no error, so parallel tasks may call them. */

/* c (m by n) = alpha * op(a) (m by k) * op(b) (k by n) + beta * c */
extern void linalg_sgemm(Transpose op_a, Transpose op_b, int32_t m, int32_t n, int32_t k,
                         float alpha, const float *a, int32_t a_stride, const float *b,
                         int32_t b_stride, float beta, float *c, int32_t c_stride);
extern void linalg_dgemm(Transpose op_a, Transpose op_b, int32_t m, int32_t n, int32_t k,
                         double alpha, const double *a, int32_t a_stride, const double *b,
                         int32_t b_stride, double beta, double *c, int32_t c_stride);

/* The lower triangle of c (n by n) = alpha * op(a) (n by k) * op(a)' + beta * c */
extern void linalg_ssyrk(Transpose op, int32_t n, int32_t k, float alpha, const float *a,
                         int32_t a_stride, float beta, float *c, int32_t c_stride);
extern void linalg_dsyrk(Transpose op, int32_t n, int32_t k, double alpha, const double *a,
                         int32_t a_stride, double beta, double *c, int32_t c_stride);

/* Replaces each of the n_rows rows b, of length n, by the x with op(lower) x = b. */
extern void linalg_solve_lower(Transpose op, int32_t n, const double *lower, int32_t lower_stride,
                               int32_t n_rows, double *rows, int32_t row_stride);

/* The sum of the diagonal of a contiguous matrix. */
extern double linalg_trace(const double *matrix, int32_t size);

/* These are for the main thread.  Their matrices are contiguous. */

/* Adds alpha * op(a) (n by k) * op(a)' to the lower triangle of c, in parallel tiles; any size. */
extern void linalg_add_gram(Transpose op, int32_t n, int32_t k, double alpha, const double *a,
                            int32_t a_stride, double *c, int32_t c_stride);

/*
 * Replaces the lower triangle of a by L, where a = L L', in parallel tiles; any size.  Returns
 * false if a is not positive definite.  The part above the diagonal is left alone.
 */
extern bool linalg_cholesky(int32_t n, double *a);

/* Reads the lower triangle of a.  The values come out ascending, and row i of a is vector i. */
extern void linalg_eigen(int32_t n, double *a, double *values);

/* a (m by n) = u (m by r) diag(values) vt (r by n), with r the lesser of m and n.  Destroys a. */
extern void linalg_svd(int32_t m, int32_t n, double *a, double *u, double *values, double *vt);

#endif
