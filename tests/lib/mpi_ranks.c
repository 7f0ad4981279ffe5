/* An MPI program. Its first rank prints a line for each: its host, and which of its files it can
 * read. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LINE_BYTES = 128, MAX_RANKS = 32 };

static const char *if_readable(const char *path, const char *word)
{
	return path && access(path, R_OK) == 0 ? word : "-";
}

int main(int argc, char **argv)
{
	static char lines[MAX_RANKS][LINE_BYTES];
	char line[LINE_BYTES];
	char host[LINE_BYTES / 2] = "";
	int rank;
	int ranks;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	if (ranks > MAX_RANKS || gethostname(host, sizeof host - 1) != 0)
		MPI_Abort(MPI_COMM_WORLD, 1);
	snprintf(line, sizeof line, "%s %s %s", host, if_readable("data", "data"),
	    if_readable(getenv("X509_USER_PROXY"), "proxy"));
	MPI_Gather(line, LINE_BYTES, MPI_CHAR, lines, LINE_BYTES, MPI_CHAR, 0, MPI_COMM_WORLD);
	for (int i = 0; rank == 0 && i < ranks; i++)
		puts(lines[i]);
	return MPI_Finalize();
}
