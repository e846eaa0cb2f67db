/*
 * coder.h
 *	  Numbers the different keys, sensors or labels of a query's rows by their text.
 */
#ifndef MTS_CODER_H
#define MTS_CODER_H

#include "executor/tuptable.h"

#include "base/dictionary.h"

typedef struct Coder Coder;

/* For the values of count adjacent columns, from first on.  Several have the text of a row. */
extern Coder *coder_start(TupleDesc columns, int first, int count);

/* Gives these words the first numbers.  Any other then gets -1. */
extern void coder_close(Coder *coder, const char *const *words, int32 count);

/*
 * The number of a row's value, which must have been deformed.  A single NULL gets -1.  What is
 * allocated in the current memory context is not needed afterwards.
 */
extern int32 coder_number(Coder *coder, const TupleTableSlot *row);

extern const Dictionary *coder_words(const Coder *coder);

#endif
