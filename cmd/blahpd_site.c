#include "cmd/blahpd_site.h"

#include <signal.h>

#include "base/units.h"
#include "cmd/blah_worker.h"
#include "cmd/context.h"
#include "gateway/blah_config.h"
#include "gateway/log.h"
#include "jobs/events.h"
#include "site/site_files.h"

enum { QUIET_MS = 100, MAX_QUIET_WAITS = 20 };

static volatile sig_atomic_t has_hangup; /* NOLINT: a signal handler can reach nothing else */

static void note_hangup(int number)
{
	(void)number;
	has_hangup = true;
}

static enum outcome load(struct invocation call, enum site_need need, struct daemon_setup *setup)
{
	call.site = command_load_site(&call, NULL, need);
	if (call.site && call.diags->error_count)
		return OUTCOME_USAGE;
	setup->site = call.site ? blah_config_apply(call.arena, call.site, call.diags) : NULL;
	if (!setup->site)
		return OUTCOME_BAD_SITE;
	setup->worker_command = blah_worker_command(&call, setup->site);
	return setup->worker_command.count ? OUTCOME_OK : OUTCOME_NOT_INSTALLED;
}

/* A file that is written in place is empty for a moment, and an empty site file is a right one. */
static uint64_t await_quiet(const char *path, uint64_t signature)
{
	uint64_t earlier = ~signature;
	for (int waits = 0; signature != earlier && waits < MAX_QUIET_WAITS; waits++) {
		sleep_ms(QUIET_MS);
		earlier = signature;
		signature = site_files_signature(path);
	}
	return signature;
}

static size_t first_file_bytes(const struct site *site)
{
	return site->files.count ? site->files.items[0]->length : 0;
}

static void log_reload(const struct site *site, const char *path, bool is_taken, struct diags *d)
{
	struct pairs fields = { .arena = d->arena };
	pairs_set(&fields, "site", path);
	pairs_set(&fields, "reason", is_taken ? NULL : diags_summary(d));
	event_log(site, is_taken ? "reloaded" : "not-reloaded", &fields);
	if (is_taken)
		diag_note(d, NOWHERE, "reloaded", "now using %s as it has been changed", path);
	else
		diag_warning(
		    d, NOWHERE, "not-reloaded", "%s is wrong; keeping the old site file", path);
	gateway_log(site, RELOAD_OCCASION, d);
}

static void refresh(struct daemon_setup *setup)
{
	struct kept_site *kept = (struct kept_site *)setup;
	const char *path = command_site_place(kept->call);
	uint64_t signature = site_files_signature(path);
	if (signature == kept->signature && !has_hangup)
		return;
	has_hangup = false;
	kept->signature = await_quiet(path, signature);

	struct invocation call = *kept->call;
	struct daemon_setup fresh = *setup;
	call.arena = arena_new();
	call.diags = &(struct diags){ .arena = call.arena };
	bool is_taken = load(call, NEEDS_WHOLE_SITE, &fresh) == OUTCOME_OK;
	if (is_taken && first_file_bytes(setup->site) && !first_file_bytes(fresh.site))
		is_taken = diag_error(
		    call.diags, NOWHERE, "not-reloaded", "the site file is empty or gone");
	log_reload(is_taken ? fresh.site : setup->site, path, is_taken, call.diags);
	arena_free(is_taken ? kept->arena : call.arena);
	if (is_taken) {
		kept->arena = call.arena;
		*setup = fresh;
	}
}

enum outcome kept_site_open(const struct invocation *call, struct kept_site *kept)
{
	*kept = (struct kept_site){ .setup.refresh = refresh,
		.call = call,
		.signature = site_files_signature(command_site_place(call)) };
	sigaction(
	    SIGHUP, &(struct sigaction){ .sa_handler = note_hangup, .sa_flags = SA_RESTART }, NULL);
	return load(*call, NEEDS_NO_RULES, &kept->setup);
}

void kept_site_close(struct kept_site *kept)
{
	arena_free(kept->arena);
}
