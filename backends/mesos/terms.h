/* What a plan means on Mesos agents, whether cebatch or Marathon takes the offers. No I/O. */
#pragma once

#include "backends/common/submission.h"
#include "backends/wrapper/shell.h"

/* Mesos hands a command to the kernel as one argument, in JSON, and Linux allows 128 KiB. */
enum { MESOS_SCRIPT_MAX_BYTES = 100 * 1024 };

struct label mesos_role(struct arena *a, const struct plan *plan);
const char *mesos_user(struct arena *a, const struct site *site);
/* For a host with that many of the job's cores. Always set: the site has a default. */
struct amount mesos_ram_mib(struct arena *a, const struct plan *plan, int64_t cores);

/* A node property: NAME:VALUE or NAME=VALUE, or else just a name, and then `value` is NULL. */
struct attribute {
	const char *name;
	const char *value;
};

struct attributes {
	VECTOR_OF(struct attribute);
};

struct attribute mesos_attribute_of(struct arena *a, const char *property);
/* A bare name is met by an attribute of that name that does not deny it, or of that value. */
bool mesos_attributes_meet(
    struct arena *a, const struct attributes *attributes, const char *property);

/* Adds node.sh, and the variables that it needs. `task` is shell source. */
void mesos_add_node_code(struct shell *sh, const struct prepared_job *prepared, const char *task);
/* What cebatch_hold_host needs besides. */
extern const char embedded_backends_wrapper_processes_sh[];
void mesos_check_script(struct arena *a, const char *script, struct diags *d);

/* Explains what both back ends ask for alike, and reports what neither can. */
void mesos_explain_terms(
    struct submission *s, const struct prepared_job *prepared, int64_t cores, struct diags *d);
