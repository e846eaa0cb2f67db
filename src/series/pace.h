/*
 * pace.h
 *	  Lets a loop of very short turns be cancelled, without a call in each.
 */
#ifndef MTS_PACE_H
#define MTS_PACE_H

#include <stdint.h>

#include "base/parallel.h"

#define CANCEL_PERIOD 65536

/* turn counts up by one. */
static inline void
check_cancel_at(int64_t turn)
{
	if ((turn & (CANCEL_PERIOD - 1)) == CANCEL_PERIOD - 1)
		check_cancel();
}

#endif
