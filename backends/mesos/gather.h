/* Collects offers until a whole job fits, without keeping them from other frameworks for long. */
#pragma once

#include "backends/mesos/placement.h"
#include "backends/mesos/session.h"

/* Lasts over the sessions of one submission. Start with the first three members. */
struct gathering {
	struct arena *arena;
	const struct plan *plan;
	int64_t end_ms;
	struct arena *offers_arena; /* of the latest placement; the caller frees it */
	struct offers agents;       /* whole, as the master lists them; read when they are needed */

	/* The nearest that the offers came. */
	const char *best_host;
	struct shortfall best_shortfall;
	int64_t max_cores;
	int64_t max_hosts;
};

/* Refuses a job whose profile is too large for every agent that the master has. */
enum outcome gather_check_profile(
    struct gathering *g, struct http_service *master, struct diags *d);

/*
 * Incomplete at the deadline, after an interrupt, or if the session fails. Otherwise the offers
 * that it does not use are declined, and no more are asked for.
 */
struct placement gather_offers(struct gathering *g, struct session *s);
/* Declines the offers of an event, if it has any. */
void gather_decline(struct session *s, const json_t *event);

void gather_report_shortfall(const struct gathering *g, struct diags *d);
