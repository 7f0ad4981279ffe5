/* What `sacct --parsable2` prints, and the log of jobcomp/filetxt. */
#pragma once

#include "translators/cluster/usage.h"

#define SACCT_FORMAT \
	"JobID,User,Group,Partition,AllocCPUS,Submit,Start,End,Elapsed,TotalCPU,JobName"

enum sacct_field {
	SACCT_ID,
	SACCT_NAME,
	SACCT_USER,
	SACCT_GROUP,
	SACCT_QUEUE,
	SACCT_CORES,
	SACCT_SUBMIT,
	SACCT_START,
	SACCT_END,
	SACCT_WALL,
	SACCT_CPU,
	SACCT_FIELD_COUNT
};

/* What the header of `sacct --parsable2` says. */
struct sacct_columns {
	size_t count;                       /* 0 until there was a header */
	size_t position[SACCT_FIELD_COUNT]; /* from 1; 0 is absent */
};

/* False, with nothing changed, unless the line is such a header. */
bool sacct_header_parse(const char *line, struct sacct_columns *columns);
enum line_kind sacct_line_parse(
    char *line, const struct sacct_columns *columns, struct usage *usage);
/* Slurm's job completion log, which has no CPU times. */
enum line_kind jobcomp_line_parse(char *line, struct usage *usage);
