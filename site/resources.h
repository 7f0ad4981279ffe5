/* What a job can ask for, and the bounds that jobs, site keys and records share. */
#pragma once

#include <stdint.h>

/* Far above real use, and small enough that any product of two fits 64 bits. */
#define JOB_MAX_CORES INT64_C(1000000)
#define JOB_MAX_WALL_S INT64_C(2000000000)
#define JOB_MAX_CPU_S INT64_C(1000000000000)
#define JOB_MAX_MIB INT64_C(1000000000)

enum resource {
	RESOURCE_WALL_S,
	RESOURCE_CPU_S,
	RESOURCE_RAM_MIB,
	RESOURCE_VMEM_MIB,
	RESOURCE_COUNT
};
enum scope { PER_JOB, PER_HOST, PER_CORE, SCOPE_COUNT };

/* "wall time", "RAM", ... and "s" or "MiB". */
const char *resource_name(enum resource resource);
const char *resource_unit(enum resource resource);
