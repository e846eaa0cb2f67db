/*
 * temp_file.c
 *	  A temporary file that is read and written at any offset, without a buffer.
 */
#include "postgres.h"

#include "commands/tablespace.h"
#include "utils/wait_event.h"

#include "pg/common/temp_file.h"

File
temp_file_open(void)
{
	PrepareTempTablespaces();
	return OpenTemporaryFile(false);
}

void
temp_file_write(File file, int64 offset, const void *data, size_t size)
{
	errno = ENOSPC; /* the cause of a short write */
	if (FileWrite(file, unconstify(void *, data), (int) size, offset, WAIT_EVENT_BUFFILE_WRITE) !=
	    (int) size)
		ereport(ERROR, errcode_for_file_access(),
		        errmsg("could not write to file \"%s\": %m", FilePathName(file)));
}

void
temp_file_read(File file, int64 offset, void *data, size_t size)
{
	errno = EIO; /* the cause of a short read */
	if (FileRead(file, data, (int) size, offset, WAIT_EVENT_BUFFILE_READ) != (int) size)
		ereport(ERROR, errcode_for_file_access(),
		        errmsg("could not read file \"%s\": %m", FilePathName(file)));
}
