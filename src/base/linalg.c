/*
 * linalg.c
 *	  Loads OpenBLAS and calls it.
 *
 * The library is not linked, because its usual build starts a pool of threads as it loads, with
 * signals unblocked, and a backend's signal handlers must run on the main thread.  LAPACK is
 * column-major: it sees each of our matrices transposed, and our lower triangle as its upper.
 */
#include "base/linalg.h"

#include <cblas.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"

/* Red Hat gives the pthread build the first name, and the serial build the usual one. */
#define RED_HAT_FILE "libopenblasp.so.0"
#define USUAL_FILE "libopenblas.so.0"
#define THREADS_VARIABLE "OPENBLAS_NUM_THREADS"
#define LIBRARY_HINT                                                                               \
	"Install the pthread build of OpenBLAS on the server: libopenblas0-pthread on Debian, "        \
	"openblas-threads on Red Hat."

/*
 * The server makes the symbols of every extension's libraries global.  Deep binding keeps LAPACK
 * from calling another BLAS among them.  Only glibc has it, and AddressSanitizer refuses it.
 */
#ifndef __has_feature
#define __has_feature(feature) 0 /* NOLINT(bugprone-reserved-identifier) */
#endif
#if defined(RTLD_DEEPBIND) && !defined(__SANITIZE_ADDRESS__) && !__has_feature(address_sanitizer)
#define OPEN_FLAGS (RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND)
#else
#define OPEN_FLAGS (RTLD_NOW | RTLD_LOCAL)
#endif

/* What the library's code takes, and each of its work buffers, with some to spare. */
#define LIBRARY_BYTES ((size_t) 64 << 20)
#define BUFFER_BYTES ((size_t) 132 << 20)

#define TILE 512
#define TILE_DEPTH 2048

/* Fortran passes the length of each character argument at the end. */
typedef void Dpotrf(const char *uplo, const int *n, double *a, const int *lda, int *info, size_t);
typedef void Dsyevd(const char *jobz, const char *uplo, const int *n, double *a, const int *lda,
                    double *w, double *work, const int *lwork, int *iwork, const int *liwork,
                    int *info, size_t, size_t);
typedef void Dgesvd(const char *jobu, const char *jobvt, const int *m, const int *n, double *a,
                    const int *lda, double *s, double *u, const int *ldu, double *vt,
                    const int *ldvt, double *work, const int *lwork, int *info, size_t, size_t);

static struct
{
	bool loaded;
	int32_t n_buffers;
	int (*get_threads)(void);
	void (*set_threads)(int count);
	void *(*take_buffer)(int position);
	void (*return_buffer)(void *buffer);
	__typeof__(cblas_sgemm) *sgemm;
	__typeof__(cblas_dgemm) *dgemm;
	__typeof__(cblas_ssyrk) *ssyrk;
	__typeof__(cblas_dsyrk) *dsyrk;
	__typeof__(cblas_dtrsm) *dtrsm;
	Dpotrf *dpotrf;
	Dsyevd *dsyevd;
	Dgesvd *dgesvd;
} blas;

/* A thread inherits the signal mask of the one that starts it.  Returns the mask to put back. */
static sigset_t
block_signals(void)
{
	sigset_t all;
	sigset_t saved;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &saved);
	return saved;
}

static void *
open_without_threads(void)
{
	const char *setting = getenv(THREADS_VARIABLE);
	const char *saved_setting = setting == NULL ? NULL : format_text("%s", setting);
	const sigset_t saved_mask = block_signals();

	setenv(THREADS_VARIABLE, "1", 1);

	void *library = dlopen(RED_HAT_FILE, OPEN_FLAGS);

	if (library == NULL)
		library = dlopen(USUAL_FILE, OPEN_FLAGS);
	if (saved_setting == NULL)
		unsetenv(THREADS_VARIABLE);
	else
		setenv(THREADS_VARIABLE, saved_setting, 1);
	pthread_sigmask(SIG_SETMASK, &saved_mask, NULL);
	if (library == NULL)
		raise_error(ERROR_LIBRARY, LIBRARY_HINT, "could not load OpenBLAS: %s", dlerror());
	return library;
}

static void *
find_function(void *library, const char *name)
{
	void *function = dlsym(library, name);

	if (function == NULL)
		raise_error(ERROR_LIBRARY, LIBRARY_HINT, "OpenBLAS has no function %s", name);
	return function;
}

static void
load_library(void)
{
	require_system_room(LIBRARY_BYTES, "OpenBLAS");

	void *library = open_without_threads();
	int (*threading_model)(void) = find_function(library, "openblas_get_parallel");

	/* The serial build gives wrong products when two threads call it; OpenMP's starts its own. */
	if (threading_model() != 1)
		raise_error(ERROR_LIBRARY, LIBRARY_HINT, "OpenBLAS is the %s build, which is unsafe here",
		            threading_model() == 0 ? "serial" : "OpenMP");

	blas.get_threads = find_function(library, "openblas_get_num_threads");
	blas.set_threads = find_function(library, "openblas_set_num_threads");
	blas.take_buffer = find_function(library, "blas_memory_alloc");
	blas.return_buffer = find_function(library, "blas_memory_free");
	blas.sgemm = find_function(library, "cblas_sgemm");
	blas.dgemm = find_function(library, "cblas_dgemm");
	blas.ssyrk = find_function(library, "cblas_ssyrk");
	blas.dsyrk = find_function(library, "cblas_dsyrk");
	blas.dtrsm = find_function(library, "cblas_dtrsm");
	blas.dpotrf = find_function(library, "dpotrf_");
	blas.dsyevd = find_function(library, "dsyevd_");
	blas.dgesvd = find_function(library, "dgesvd_");
	blas.loaded = true;
}

/*
 * Each call in progress takes a buffer from a pool that never shrinks.  If the pool is empty and
 * the system refuses another, OpenBLAS tries again for ever.  So the pool is filled beforehand.
 */
static void
reserve_buffers(int32_t count)
{
	void *buffers[MAX_WORKERS];

	ASSERT(count <= MAX_WORKERS);
	for (int32_t wanted = blas.n_buffers + 1; wanted <= count; wanted++)
	{
		require_system_room(BUFFER_BYTES, "one thread's work area in OpenBLAS");
		for (int32_t i = 0; i < wanted; i++)
			buffers[i] = blas.take_buffer(0);
		for (int32_t i = 0; i < wanted; i++)
			blas.return_buffer(buffers[i]);
		blas.n_buffers = wanted;
	}
}

/*
 * Another extension may have loaded the same library first, or raised its number of threads since.
 * Those threads would split a product differently, and so change its rounding.
 */
static void
keep_to_one_thread(void)
{
	if (blas.get_threads() == 1)
		return;

	const sigset_t saved_mask = block_signals();

	blas.set_threads(1);
	pthread_sigmask(SIG_SETMASK, &saved_mask, NULL);
}

void
linalg_load(void)
{
	if (!blas.loaded)
		load_library();
	keep_to_one_thread();
	reserve_buffers(parallel_workers(MAX_WORKERS));
}

static enum CBLAS_TRANSPOSE
cblas_op(Transpose op)
{
	return op == TRANSPOSED ? CblasTrans : CblasNoTrans;
}

static Transpose
opposite(Transpose op)
{
	return op == TRANSPOSED ? AS_IS : TRANSPOSED;
}

void
linalg_sgemm(Transpose op_a, Transpose op_b, int32_t m, int32_t n, int32_t k, float alpha,
             const float *a, int32_t a_stride, const float *b, int32_t b_stride, float beta,
             float *c, int32_t c_stride)
{
	blas.sgemm(CblasRowMajor, cblas_op(op_a), cblas_op(op_b), m, n, k, alpha, a, a_stride, b,
	           b_stride, beta, c, c_stride);
}

void
linalg_dgemm(Transpose op_a, Transpose op_b, int32_t m, int32_t n, int32_t k, double alpha,
             const double *a, int32_t a_stride, const double *b, int32_t b_stride, double beta,
             double *c, int32_t c_stride)
{
	blas.dgemm(CblasRowMajor, cblas_op(op_a), cblas_op(op_b), m, n, k, alpha, a, a_stride, b,
	           b_stride, beta, c, c_stride);
}

void
linalg_ssyrk(Transpose op, int32_t n, int32_t k, float alpha, const float *a, int32_t a_stride,
             float beta, float *c, int32_t c_stride)
{
	blas.ssyrk(CblasRowMajor, CblasLower, cblas_op(op), n, k, alpha, a, a_stride, beta, c,
	           c_stride);
}

void
linalg_dsyrk(Transpose op, int32_t n, int32_t k, double alpha, const double *a, int32_t a_stride,
             double beta, double *c, int32_t c_stride)
{
	blas.dsyrk(CblasRowMajor, CblasLower, cblas_op(op), n, k, alpha, a, a_stride, beta, c,
	           c_stride);
}

/* With the vectors as the rows of X and B, the systems op(L) x = b are together X op(L)' = B. */
void
linalg_solve_lower(Transpose op, int32_t n, const double *lower, int32_t lower_stride,
                   int32_t n_rows, double *rows, int32_t row_stride)
{
	blas.dtrsm(CblasRowMajor, CblasRight, CblasLower, cblas_op(opposite(op)), CblasNonUnit, n_rows,
	           n, 1, lower, lower_stride, rows, row_stride);
}

typedef struct SyrkJob
{
	Transpose op;
	int32_t n;
	int32_t k;
	double alpha;
	const double *a;
	int32_t a_stride;
	double *c;
	int32_t c_stride;
} SyrkJob;

static const double *
gram_operand(const SyrkJob *job, int64_t row, int64_t depth)
{
	return job->a + (job->op == AS_IS ? row * job->a_stride + depth : depth * job->a_stride + row);
}

static void
add_gram_tile(void *arg, int64_t task, int32_t worker)
{
	const SyrkJob *job = arg;
	const int64_t n_tiles = ceil_div(job->n, TILE);
	const int64_t top = task / n_tiles * TILE;
	const int64_t left = task % n_tiles * TILE;
	const int32_t height = (int32_t) LESSER(TILE, job->n - top);
	double *tile = job->c + top * job->c_stride + left;

	for (int32_t at = 0; at < job->k && left <= top; at += TILE_DEPTH)
	{
		const int32_t depth = LESSER(TILE_DEPTH, job->k - at);
		const double *rows = gram_operand(job, top, at);

		if (left == top)
			linalg_dsyrk(job->op, height, depth, job->alpha, rows, job->a_stride, 1, tile,
			             job->c_stride);
		else
			linalg_dgemm(job->op, opposite(job->op), height, TILE, depth, job->alpha, rows,
			             job->a_stride, gram_operand(job, left, at), job->a_stride, 1, tile,
			             job->c_stride);
		check_cancel();
	}
}

void
linalg_add_gram(Transpose op, int32_t n, int32_t k, double alpha, const double *a, int32_t a_stride,
                double *c, int32_t c_stride)
{
	SyrkJob job = {op, n, k, alpha, a, a_stride, NULL, c_stride};
	const int64_t n_tiles = ceil_div(n, TILE);

	job.c = c;
	parallel_for(NULL, n_tiles * n_tiles, add_gram_tile, &job);
}

/* The rows under a factored diagonal tile. */
typedef struct PanelJob
{
	const double *factor;
	double *panel;
	int32_t n_rows;
	int32_t stride;
} PanelJob;

static void
solve_panel_tile(void *arg, int64_t task, int32_t worker)
{
	const PanelJob *job = arg;
	const int64_t top = task * TILE;

	linalg_solve_lower(AS_IS, TILE, job->factor, job->stride,
	                   (int32_t) LESSER(TILE, job->n_rows - top), job->panel + top * job->stride,
	                   job->stride);
}

bool
linalg_cholesky(int32_t n, double *a)
{
	for (int32_t at = 0; at < n; at += TILE)
	{
		const int order = LESSER(TILE, n - at);
		const int32_t rest = n - at - order;
		double *corner = a + (int64_t) at * n + at;
		int info;

		blas.dpotrf("U", &order, corner, &n, &info, 1);
		if (info != 0)
			return false;
		if (rest == 0)
			break;

		PanelJob job = {corner, corner + (int64_t) TILE * n, rest, n};

		parallel_for(NULL, ceil_div(rest, TILE), solve_panel_tile, &job);
		linalg_add_gram(AS_IS, rest, TILE, -1, job.panel, n, job.panel + TILE, n);
	}
	return true;
}

static void
check_converged(const char *routine, int info)
{
	if (info != 0)
		raise_error(ERROR_LIBRARY, "Try another seed, and look for extreme values in the series.",
		            "LAPACK's %s failed with code %d", routine, info);
	check_cancel();
}

void
linalg_eigen(int32_t n, double *a, double *values)
{
	ASSERT(blas.loaded);

	/* The documented minimum, and room for blocked reflections. */
	const int work_size = 1 + 6 * n + 2 * n * n + 64 * (n + 65);
	const int index_size = 3 + 5 * n;
	double *work = NEW_ARRAY(work_size, double);
	int *indexes = NEW_ARRAY(index_size, int);
	int info;

	blas.dsyevd("V", "U", &n, a, &n, values, work, &work_size, indexes, &index_size, &info, 1, 1);
	mem_free(work);
	mem_free(indexes);
	check_converged("dsyevd", info);
}

/* LAPACK factors a' = vt' diag(values) u', so the two sides change places. */
void
linalg_svd(int32_t m, int32_t n, double *a, double *u, double *values, double *vt)
{
	const int rank = LESSER(m, n);
	const int work_size = rank * rank + 64 * (m + n);
	double *work = NEW_ARRAY(work_size, double);
	int info;

	blas.dgesvd("S", "S", &n, &m, a, &n, values, vt, &n, u, &rank, work, &work_size, &info, 1, 1);
	mem_free(work);
	check_converged("dgesvd", info);
}

double
linalg_trace(const double *matrix, int32_t size)
{
	double sum = 0;

	for (int64_t i = 0; i < size; i++)
		sum += matrix[i * size + i];
	return sum;
}
