/*
 * budget.h
 *	  How much a fit spends unless its options say otherwise.  All work is in multiply-adds.
 */
#ifndef MTS_BUDGET_H
#define MTS_BUDGET_H

#include <stdint.h>

/* About half a second of one core, which is as long as a fit to a few thousand rows should take. */
#define QUICK_FIT_WORK 2.5e10

/* Tens of seconds, which is what very many rows, or a network, may take. */
#define LONG_FIT_WORK 2e12

/* The most features to ask for on so many rows.  A multiple of 2 trades time for accuracy. */
extern int32_t feature_budget(int32_t n_rows, int32_t multiple);

#endif
