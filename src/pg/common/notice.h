/*
 * notice.h
 *	  When a function tells the user that it has left something out.
 */
#ifndef MTS_NOTICE_H
#define MTS_NOTICE_H

#include "access/xact.h"

/* Whether a part of the input is large enough to mention: more than a quarter. */
static inline bool
is_much_of_input(int64 part, int64 whole)
{
	return part > whole / 4;
}

/*
 * A function may be called for each of a million rows, and says a thing once.  last_said is a
 * static variable of the caller's, which holds the start of the statement that said it last.
 */
static inline bool
is_first_in_statement(TimestampTz *last_said)
{
	const TimestampTz before = *last_said;

	*last_said = GetCurrentStatementStartTimestamp();
	return *last_said != before;
}

#endif
