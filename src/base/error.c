/*
 * error.c
 *	  Formats an error and hands it to the host.
 */
#include "base/error.h"

#include <stdarg.h>

#include "base/host.h"
#include "base/text.h"

void
raise_error(ErrorCode code, const char *hint, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *message = format_text_list(format, args);
	va_end(args);
	host_raise(code, message, hint);
}
