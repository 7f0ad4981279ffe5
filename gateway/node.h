/* What a gateway's job does on its node beyond what every job does, and what it leaves behind. */
#pragma once

#include "gateway/staging.h"

/* Adds node.sh and its calls to the job. `site_lines` is shell text of the site's, or NULL. */
void node_add_code(const struct attribute_reader *r, const struct staging *staging,
    const char *site_lines, struct payload *payload);

struct node_usage {
	int64_t user_cpu_s;
	int64_t system_cpu_s;
	int64_t memory_kib; /* the most that was seen; 0 if the job ended before the first look */
};

/* False if the job has not been measured. */
bool node_read_usage(struct arena *a, const struct record *record, struct node_usage *usage);

/* For a job whose wrapper was killed before it could add the reason to the Err file. */
void node_remember_err(const struct attribute_reader *r, const struct record *record);
void node_explain(struct arena *a, const struct record *record, const char *reason);
/* Once the job is settled and explained: removes what only that needed. */
void node_tidy(struct arena *a, const struct record *record);
