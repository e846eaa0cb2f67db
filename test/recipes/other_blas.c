/*
 * other_blas.c
 *	  Plays another extension that has brought a BLAS into the backend; see blas.sh.
 */
#include "postgres.h"

#include "fmgr.h"

PG_MODULE_MAGIC;

#ifdef OWN_BLAS

/* This is the serial build, of which no routine may be called. */
extern int openblas_get_parallel(void);
int
openblas_get_parallel(void)
{
	return 0;
}

#define ROUTINE(name)                                                                              \
	extern void name(void);                                                                        \
	void name(void)                                                                                \
	{                                                                                              \
		abort();                                                                                   \
	}

ROUTINE(dgemm_)
ROUTINE(dlamch_)
ROUTINE(dscal_)
ROUTINE(lsame_)

#else

#include <cblas.h>

/* Gives the shared OpenBLAS two threads, and returns how many it had. */
PG_FUNCTION_INFO_V1(raise_threads);
Datum
raise_threads(PG_FUNCTION_ARGS)
{
	const int before = openblas_get_num_threads();

	openblas_set_num_threads(2);
	PG_RETURN_INT32(before);
}

#endif
