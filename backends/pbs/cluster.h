/* The part of Torque and OpenPBS in probe, check and init. The contracts are in backend.h. */
#pragma once

#include "backends/pbs/nodes.h"
#include "backends/pbs/pbs.h"
#include "translators/cluster/request.h"

/* The setting that holds the `resources:` line of OpenPBS's sched_config, if it was seen. */
#define OPENPBS_SCHEDULED "sched_config.resources"
/* Likewise, the resources of which a node that sets no amount has any. */
#define OPENPBS_INFINITE "sched_config.resource_unset_infinite"

enum outcome pbs_probe(
    struct arena *a, const struct site *site, struct snapshot *snapshot, struct diags *d);
enum outcome pbs_read_job(
    struct arena *a, const char *native_id, struct batch_request *request, struct diags *d);
void pbs_assess(struct assessment *s);
/* False means that d says how pbs.dialect differs from the server's. */
bool pbs_dialect_matches(const struct site *site, const struct snapshot *snapshot, struct diags *d);
void pbs_audit(const struct audit *audit);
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
/* In mail.c. Without the "> " that mail programs put before each line, and their encodings. */
const char *pbs_unquoted(struct arena *a, const char *text);
/* With each "name = value" of qmgr or pbsnodes -a on one line again. */
const char *pbs_unwrapped(struct arena *a, const char *text);

/* One job in one execution queue. For assess.c and needs*.c. */
struct pbs_job {
	struct assessment *assessment;
	const struct config *queue;
	struct batch_request request; /* with the defaults of the queue and the server */
};

/* Adds the nodes that the queue may use, and what the job needs of them. */
void pbs_add_needs(const struct pbs_job *job, struct queue_fit *fit);
void torque_add_needs(const struct pbs_job *job, struct queue_fit *fit);
void openpbs_add_needs(const struct pbs_job *job, struct queue_fit *fit);
/* nodes= and select= hold several figures, each with a line of its own in the JDL. */
struct origin pbs_origin_within(
    const struct pbs_job *job, const struct scheduler_option *layout, const char *name);
/* Adds nothing for an amount of 0. */
void pbs_need_amount(struct arena *a, struct piece_group *group, const char *name, int64_t amount,
    bool is_size, struct origin origin);
/* The queue's `attribute`, else the server's; NULL if neither has it. */
const struct scheduler_option *pbs_inherited(
    const struct assessment *s, const struct config *queue, const char *attribute);
/* Whether OpenPBS's scheduler is known to match that resource against the nodes. */
bool openpbs_schedules(struct arena *a, const struct snapshot *snapshot, const char *resource);
