/* What the site grants a job. Back ends render this and never see JDL. */
#pragma once

#include "site/site.h"
#include "translators/submitter.h"

struct plan {
	const struct site *site;
	const struct job *job;
	struct submitter submitter;
	const char *backend;
	struct sizes sizes;
	struct strings tags;
	struct strings rules; /* the names of those that applied */
	struct label queue;
	struct label project;
	struct label pe;
	struct label profile;
	struct label gpu_model; /* unless a rule or a node property sees to it */
	struct label scratch_dir;
	struct labels node_properties;
	struct labels setup_files;
	struct labels raw_directives;
	struct amount rerun;       /* the scheduler may requeue the job */
	struct amount reservation; /* a rule's yes or no; unset, the job's width decides */
};
