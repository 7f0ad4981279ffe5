/* The saved output of PBS's commands, which stands in for a live server. */
#pragma once

#include "cmd/command.h"
#include "translators/cluster/request.h"

/* clang-format off */
#define OPTIONS_OF_SAVED_PBS \
	{ "qmgr", "FILE", "Read this saved output of qmgr -c 'print server'; needs --pbsnodes.", 0 }, \
	{ "pbsnodes", "FILE", "Read this saved output of pbsnodes -a, -x or -F json.", 0 }, \
	{ "sched-config", "FILE", "With those two, OpenPBS's sched_config.", 0 }
/* clang-format on */

/* Whether any of those options is. */
bool saved_pbs_is_given(const struct invocation *call);
enum outcome saved_pbs_read_cluster(const struct invocation *call, struct snapshot *snapshot);
/* From --qstat. */
enum outcome saved_pbs_read_job(const struct invocation *call, const struct snapshot *snapshot,
    const char *native_id, struct batch_request *request);
