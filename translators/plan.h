/* What the site grants a job. Back ends render this and never see JDL. */
#pragma once

#include "site/site.h"
#include "translators/job.h"

struct plan {
	const struct site *site;
	const struct job *job;
	const char *backend;
	struct sizes sizes;
	struct strings tags;
	struct label queue;
	struct label project;
	struct label pe;
	struct label profile;
	struct labels node_properties;
	struct labels raw_directives;
	struct amount reservation; /* a rule's yes or no; unset, the job's width decides */
};

/* The proxy's VO if it has one, else the one that the job claims; may be NULL. */
static inline const char *job_vo(const struct job *job)
{
	return job->identity && job->identity->vo ? job->identity->vo : job->claimed_vo.text;
}
