/*
 * error.h
 *	  Errors that reach the user.  Raising one unwinds the whole call and frees its memory.
 */
#ifndef MTS_ERROR_H
#define MTS_ERROR_H

#define PRINTF_LIKE(format_index)                                                                  \
	__attribute__((format(__printf__, format_index, (format_index) + 1)))

typedef enum ErrorCode
{
	ERROR_DATA,          /* 22000: the data do not suit the request */
	ERROR_OUT_OF_RANGE,  /* 22003: a number is too large */
	ERROR_TIME_OVERFLOW, /* 22008: a time is too large */
	ERROR_PARAMETER,     /* 22023: an argument or option is wrong */
	ERROR_BAD_TEXT,      /* 22P02: text cannot be parsed */
	ERROR_BAD_BYTES,     /* 22P03: a model or a binary series is damaged */
	ERROR_UNSUPPORTED,   /* 0A000: the method cannot do this */
	ERROR_NO_MEMORY,     /* 53200: the system has no more to give */
	ERROR_LIMIT,         /* 54000: past a stated limit */
	ERROR_LIBRARY        /* 58000: a library is missing or has failed */
} ErrorCode;

/* The message gives the cause and the values involved; the hint says what to do about it. */
extern _Noreturn void raise_error(ErrorCode code, const char *hint, const char *format, ...)
    PRINTF_LIKE(3);

/*
 * States an invariant, never a property of the input.  The tests build with MTS_ASSERTIONS, and
 * stop where one fails.  Other builds do not evaluate the condition.
 */
#ifdef MTS_ASSERTIONS
#include <assert.h>
#define ASSERT(condition) assert(condition)
#else
#define ASSERT(condition) ((void) sizeof(!(condition)))
#endif

#endif
