/* What a job's record says of its launch, as JSON in backend_data. */
#pragma once

#include "store/record.h"

struct lead {
	const char *agent_id;
	const char *host;
	const char *url;
	const char *refusal; /* why it never started, which only the stream tells; else "" */
};

/* Saved before any lead is sent: a record without one has certainly not run. */
struct launch {
	const char *framework_id;
	VECTOR_OF(struct lead); /* by task */
};

const char *launch_to_json(struct arena *a, const struct launch *launch);
struct launch launch_of(struct arena *a, const struct record *record);
