/* What an agent offers, and whether a part of a job fits it. No I/O. */
#pragma once

#include <jansson.h>

#include "backends/mesos/terms.h"

/* Mesos counts to three decimal places. */
enum { THOUSANDTHS = 1000 };

enum resource_kind { KIND_CPUS, KIND_MEM, KIND_GPUS, KIND_COUNT };

/* One resource entry. A name repeats for each reservation, and a task must name them alike. */
struct offered_resource {
	enum resource_kind kind;
	const char *entry_json;
	int64_t thousandths;
	bool is_reserved;
};

struct offered_resources {
	VECTOR_OF(struct offered_resource);
};

struct offer {
	struct strings ids; /* several once the offers of one agent are merged */
	const char *agent_id;
	const char *host;
	const char *url;
	struct offered_resources resources;
	struct attributes attributes;
	int64_t agent_cpu_thousandths; /* all that the agent has; only whole nodes need it */
};

const char *resource_kind_name(enum resource_kind kind);
int64_t thousandths_of(double amount);

struct offer offer_from_json(struct arena *a, const json_t *json);
int64_t offer_thousandths(const struct offer *offer, enum resource_kind kind);

/* How far an offer is from holding that many of the job's cores on one host. */
struct shortfall {
	double distance; /* 0 if they fit */
	const char *words;
};

struct shortfall offer_shortfall(
    struct arena *a, const struct offer *offer, const struct plan *plan, int64_t cores);

/* Takes what those cores need out of the offer, reserved resources first. */
struct offered_resources offer_take(
    struct arena *a, struct offer *offer, const struct plan *plan, int64_t cores);
