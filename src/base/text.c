/*
 * text.c
 *	  Builds messages and descriptions in the current memory scope.
 */
#include "base/text.h"

#include <stdio.h>

#include "base/memory.h"

/* Text that fits is formatted only once. */
#define USUAL_SIZE 256

char *
format_text_list(const char *format, va_list args)
{
	char usual[USUAL_SIZE];
	va_list first_try;

	va_copy(first_try, args);
	const size_t size = (size_t) vsnprintf(usual, sizeof(usual), format, first_try) + 1;
	va_end(first_try);
	if (size <= sizeof(usual))
		return mem_copy(usual, size, 1);

	char *text = NEW_ARRAY(size, char);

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
