/* The options by which commands select jobs, and the accounts that these bring into view. */
#pragma once

#include "cmd/command.h"
#include "jobs/selector.h"
#include "store/accounts.h"

/* clang-format off */
#define OPTIONS_TO_SELECT \
	{ "all-users", NULL, "Select the jobs of all accounts. For root, so does any selector.", 0 }, \
	{ "user", "NAME", "Select this account's jobs.", 0 }, \
	{ "vo", "NAME", "Select this VO's jobs.", 0 }, \
	{ "subject", "DN", "Select the jobs of this certificate subject.", 0 }, \
	{ "token-subject", "SUB", "Select the jobs of this token subject.", 0 }, \
	{ "state", "LIST", "Select jobs in these states, such as pending,held.", 0 }, \
	{ "in-queue", "NAME", "Select the jobs in this queue.", 0 }, \
	{ "host", "NAME", "Select the jobs that run or ran on this node.", 0 }, \
	{ "since", "TIME", "Select the jobs that had not ended by then: 2026-03-01T12:00, 7d.", 0 }, \
	{ "until", "TIME", "Select the jobs that had started by then.", 0 }
/* clang-format on */

#define ID_DETAILS "An ID may also be the scheduler's number, the key or the gateway's id."

struct selection {
	struct selector selector;  /* its names are the operands */
	bool has_selector;         /* so root looks at all accounts */
	bool takes_every_namesake; /* a name may stand for any number of jobs */
};

enum outcome selection_read(const struct invocation *call, struct selection *selection);
/* The caller's account and, if `is_wide` and the caller is root, all others that may match. */
enum outcome selection_find_accounts(const struct invocation *call, const struct selector *selector,
    bool is_wide, struct holders *holders);
