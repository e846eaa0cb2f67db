/*
 * ts_file.h
 *	  Reads the .ts format of the UCR and UEA archives.
 */
#ifndef MTS_TS_FILE_H
#define MTS_TS_FILE_H

#include "series/series.h"

/* Reads a timestamp or a number and returns which it was, or raises an error. */
typedef AxisKind (*PlaceParser)(const char *text, Place *place);

typedef struct TsFile
{
	const char *rest;
	int64_t line; /* the number of the last line read */
	PlaceParser parse_place;
	bool labelled;
	bool has_label_tag; /* the header says whether there are labels */
	bool timestamped;
	int32_t n_channels; /* 0 until the header or the first row tells */
	int64_t length;     /* of every series, or 0 if they may differ */
} TsFile;

/* Reads the header.  The text must outlive the file. */
extern TsFile ts_file_open(const char *text, PlaceParser parse_place);

/* Reads the next row into the current scope, or returns false.  The label may be NULL. */
extern bool ts_file_read(TsFile *file, Series *series, const char **label);

#endif
