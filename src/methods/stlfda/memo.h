/*
 * memo.h
 *	  Remembers intermediate results, since the plans that are tried have most steps in common.
 *
 * A fit with the default options would take about one and a half times as long without it.
 */
#ifndef MTS_STLFDA_MEMO_H
#define MTS_STLFDA_MEMO_H

#include "base/bytes.h"

/* The place of one result.  All zeros is a memo that remembers nothing. */
typedef struct Memo
{
	Writer *records;
	uint64_t key; /* a hash of all that the result depends on */
} Memo;

/* What it remembers stays in the scope that is current here. */
extern Memo memo_start(void);

/* The place of a result that also depends on this number. */
extern Memo memo_given(Memo memo, double number);

/* Fills result and returns true, if one of that size is remembered. */
extern bool memo_recall(Memo memo, void *result, size_t size);

/* Does nothing if there is no room. */
extern void memo_keep(Memo memo, const void *result, size_t size);

#endif
