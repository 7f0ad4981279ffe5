/*
 * Work on one account's jobs, as that account. For another's, root forks a process that gives up
 * its privileges for good, so no link or record can lead it further than the account could go.
 * What that process prints, logs and sends comes back through a socket.
 */
#pragma once

#include <jansson.h>

#include "base/outcome.h"
#include "store/accounts.h"

struct visit;

struct visitor {
	/* Runs as the account. What it changes in memory may be lost. */
	enum outcome (*work)(struct visit *visit);
	/* These two are optional, and run as the caller. The row is borrowed. */
	void (*take)(void *context, const struct holder *holder, json_t *row);
	bool (*commit)(void *context);
	void *context;
};

struct visit {
	struct arena *arena;
	struct diags *diags;
	const struct site *site;
	const struct store *store;
	const struct holder *holder;
	const struct visitor *visitor;
	int fd; /* -1 if the account is the caller's own */
};

/* Only root can visit another account than its own. */
enum outcome visit_account(struct arena *a, const struct site *site, const struct holder *holder,
    const struct visitor *visitor, struct diags *d);

/* Hands the row to `take`, and releases it. */
void visit_send(struct visit *visit, json_t *row);
/* Has `commit` called after all rows so far, and returns its answer. */
bool visit_commit(struct visit *visit);
/* Passes on what was printed. Long work must call it now and then, or is taken to be stuck. */
void visit_flush(struct visit *visit);
