/*
 * text.h
 *	  Builds messages and descriptions in the current memory scope.
 */
#ifndef MTS_TEXT_H
#define MTS_TEXT_H

#include <stdarg.h>

#include "base/error.h"

extern char *format_text(const char *format, ...) PRINTF_LIKE(1);
extern char *format_text_list(const char *format, va_list args)
    __attribute__((format(__printf__, 1, 0)));

/* Adds an item to a short list, which is NULL at first. */
extern const char *join_text(const char *list, const char *separator, const char *item);

#endif
