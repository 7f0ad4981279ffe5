/* Preloaded, adds a line to ./calls for each flush to disk. */
#include <stdio.h>
#include <unistd.h>

static int note_flush(void)
{
	FILE *file = fopen("calls", "ae");
	return file && fputs("flush\n", file) >= 0 && fclose(file) == 0 ? 0 : -1;
}

int fsync(int fd)
{
	(void)fd;
	return note_flush();
}

int fdatasync(int fildes)
{
	(void)fildes;
	return note_flush();
}
