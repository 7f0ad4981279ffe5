/* The part of Torque and OpenPBS in probe, check and init. The contracts are in backend.h. */
#pragma once

#include "backends/cluster/request.h"
#include "backends/pbs/nodes.h"
#include "backends/pbs/pbs.h"

/* The setting that holds the `resources:` line of OpenPBS's sched_config, if it was seen. */
#define OPENPBS_SCHEDULED "sched_config.resources"

enum outcome pbs_probe(
    struct arena *a, const struct site *site, struct snapshot *snapshot, struct diags *d);
enum outcome pbs_read_job(
    struct arena *a, const char *native_id, struct batch_request *request, struct diags *d);
void pbs_assess(struct assessment *s);
void pbs_audit(
    struct arena *a, const struct site *site, const struct snapshot *snapshot, struct diags *d);
void pbs_draft(struct text *out, const struct site *site, const struct snapshot *snapshot);

/* Saved output, also as a mail quotes it. */
struct pbs_dump {
	const struct source *qmgr;         /* of qmgr -c 'print server' */
	const struct source *pbsnodes;     /* of pbsnodes -a, -x or -F json */
	const struct source *sched_config; /* may be NULL */
};

/* Needs libxml2. False means that d says which file is not what it should be. */
bool pbs_read_dump(
    struct arena *a, const struct pbs_dump *dump, struct snapshot *snapshot, struct diags *d);
/* Takes the job from the text of qstat -f. */
enum outcome pbs_request_from_listing(struct arena *a, const char *text, const char *native_id,
    struct batch_request *request, struct diags *d);
/* Without the "> " that mail programs put before each line. */
const char *pbs_unquoted(struct arena *a, const char *text);

/* One job in one execution queue. In needs.c, for assess.c. */
struct pbs_job {
	struct assessment *assessment;
	const struct entity *queue;
	struct batch_request request; /* with the defaults of the queue and the server */
};

/* Adds the nodes that the queue may use, and what the job needs of them. */
void pbs_add_needs(const struct pbs_job *job, struct attempt *attempt);
/* The queue's `attribute`, else the server's; NULL if neither has it. */
const struct ask *pbs_inherited(
    const struct assessment *s, const struct entity *queue, const char *attribute);
/* Whether OpenPBS's scheduler is known to match that resource against the nodes. */
bool openpbs_schedules(struct arena *a, const struct snapshot *snapshot, const char *resource);
