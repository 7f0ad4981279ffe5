/* A gateway's request is a ClassAd with BLAH's attribute names; a script's flags become one too. */
#pragma once

#include "gateway/assignments.h"
#include "translators/read/attributes.h"

/* The attribute for a VO that a script is told of through CERequirements, which users write. */
#define CLAIMED_VO "ClaimedVirtualOrganisation"

/* Each job of an HTCondor-CE requires this to be 1. */
#define HTCONDOR_CE_MARK "CondorCE"

struct request {
	const char *batch_system; /* sge, pbs or slurm */
	struct jdl_ad *ad;        /* its lists may be strings in BLAH's syntax, or real lists */
	const struct assignments
	    *variables;         /* the -C file; NULL where the ad has the whole logic */
	const char *proxy_copy; /* to read in place of the file that the ad names */
	bool is_dry_run;
};

/* False for back ends that BLAH has no scripts for. A gateway never gets `local`. */
bool is_batch_system(const char *name);

struct attribute_reader request_reader(
    struct arena *a, const struct site *site, const struct jdl_ad *ad, struct diags *d);

/* The attribute as an absolute path; a relative one starts at Iwd. */
struct label request_path(const struct attribute_reader *r, const char *name);
const char *request_resolve(const struct attribute_reader *r, const char *path);

/* A real list, or a string that is split at the separators. */
struct labels request_list(
    const struct attribute_reader *r, const char *name, const char *separators);

/* The attribute, in a scope that adds what gateways mean but do not send, such as CpuNumber. */
struct jdl_bound request_expression(const struct attribute_reader *r, const char *name);

struct staging;

/* The job, without an identity. NULL means that r->diags says why. */
struct job *request_job(const struct attribute_reader *r, struct staging *staging);
