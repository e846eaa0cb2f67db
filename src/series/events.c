/*
 * events.c
 *	  Spatially changing events.
 */
#include "series/events.h"

int32_t
event_symbol(const int8_t *signs, int32_t n_channels, char *symbol)
{
	int32_t length = 0;

	if (n_channels > 2)
	{
		for (; length < n_channels; length++)
			symbol[length] = "-0+"[signs[length] + 1];
		return length;
	}
	if (n_channels == 2 && signs[0] != 0)
		symbol[length++] = signs[0] > 0 ? 'R' : 'L';
	if (signs[n_channels - 1] != 0)
		symbol[length++] = signs[n_channels - 1] > 0 ? 'U' : 'D';
	if (length == 0)
		symbol[length++] = 'S';
	return length;
}
