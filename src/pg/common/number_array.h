/*
 * number_array.h
 *	  Arrays of real or float8 that are filled in place.
 *
 * construct_md_array() needs a Datum for each value, takes longer than most of our functions do to
 * compute them, and ignores a cancel.
 */
#ifndef MTS_NUMBER_ARRAY_H
#define MTS_NUMBER_ARRAY_H

#include "utils/array.h"

/* The caller fills ARR_DATA_PTR().  No dimension is 0. */
extern ArrayType *number_array_create(Oid type, int n_dims, const int *dims);

/* Turns the NaNs of such an array into NULLs. */
extern void number_array_drop_nans(ArrayType *array);

#endif
