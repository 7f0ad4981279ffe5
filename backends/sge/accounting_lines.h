/* Grid Engine's accounting(5). */
#pragma once

#include <jansson.h>

#include "translators/cluster/usage.h"

/* `task_cpu_s` is an object that carries the CPU time of a parallel job's tasks to its record. */
enum line_kind sge_line_parse(char *line, size_t length, json_t *task_cpu_s, struct usage *usage);
