/*
 * text.c
 *	  Builds messages and descriptions in the current memory scope.
 */
#include "base/text.h"

#include <stdio.h>

#include "base/memory.h"

char *
format_text_list(const char *format, va_list args)
{
	va_list measured;

	va_copy(measured, args);
	const size_t size = (size_t) vsnprintf(NULL, 0, format, measured) + 1;
	va_end(measured);

	char *text = NEW_ARRAY(char, size);

	vsnprintf(text, size, format, args);
	return text;
}

char *
format_text(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = format_text_list(format, args);
	va_end(args);
	return text;
}

const char *
join_text(const char *list, const char *separator, const char *item)
{
	return list == NULL ? item : format_text("%s%s%s", list, separator, item);
}
