/*
 * temp_file.h
 *	  A temporary file that is read and written at any offset, without a buffer.
 */
#ifndef MTS_TEMP_FILE_H
#define MTS_TEMP_FILE_H

#include "storage/fd.h"

/* It lies in one of temp_tablespaces.  FileClose() deletes it, and so does an error. */
extern File temp_file_open(void);

/* These raise an error unless they move all the bytes, which are under 1 GB. */
extern void temp_file_write(File file, int64 offset, const void *data, size_t size);
extern void temp_file_read(File file, int64 offset, void *data, size_t size);

#endif
