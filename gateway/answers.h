/* The BLAHP commands that have a request id, and their results. These run in worker processes. */
#pragma once

#include "backends/backend.h"

/* The line that takes a proxy to an account which may not be able to read the file. */
#define PROXY_LINE "PROXY_CONTENTS"

/*
 * Each lane has its own limit, so that slow submissions hold up nothing else. In the two in the
 * middle, an account's requests of one command are answered together.
 */
enum lane { LANE_SUBMIT, LANE_STATUS, LANE_CONTROL, LANE_OTHER, LANE_COUNT };

struct question;

struct blahp_command {
	const char *name;
	size_t parameter_count;
	const char *failure_fields; /* what follows the text, so that the field count is right */
	const char *(*answer)(const struct question *question);
	enum lane lane;
	bool needs_registry;
	enum action action; /* in LANE_CONTROL */
};

/* Ends with a row that has no name. */
extern const struct blahp_command blahp_commands[];
const struct blahp_command *blahp_command_named(const struct site *site, const char *name);

/* `requests` is one request line, or several that go together. These give a result line for each.
 */
const char *answers_give(struct arena *a, const struct site *site, const char *requests);
const char *answers_fail(
    struct arena *a, const struct site *site, const char *requests, const char *why);

/* Around the giving of answers, as the daemon's own account: these keep the accounting log. */
const char *answers_ask_for_receipt(struct arena *a, const struct site *site, const char *requests);
const char *answers_take_receipt(struct arena *a, const struct site *site, const char *requests,
    const char *results, bool is_sudo_mode);

/* Whether the answer depends on the account that gives it. */
bool answers_need_account(struct arena *a, const struct site *site, const char *requests);
/* The proxy file that the request names, or NULL. */
const char *answers_proxy_path(struct arena *a, const struct site *site, const char *requests);
/* The ad, if the request is a submission; else NULL. */
const char *answers_submitted_ad(struct arena *a, const struct site *site, const char *requests);
