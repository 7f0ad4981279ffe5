#include "cmd/context.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "site/site_files.h"
#include "translators/policy/rule_check.h"
#include "translators/read/proxy.h"
#include "translators/read/token_file.h"

#define SYSTEM_SITE_FILE "/etc/cebatch/site.conf"

const struct source *command_read_source(
    struct arena *a, const char *path, enum outcome *outcome, struct diags *d)
{
	const struct source *src = source_read(a, path);
	if (src)
		return src;
	*outcome = errno == EFBIG || errno == EILSEQ ? OUTCOME_REFUSED : OUTCOME_NO_INPUT;
	if (errno == EFBIG)
		diag_error(d, NOWHERE, "too-large", "%s is larger than the limit of %d MiB", path,
		    SOURCE_MAX_BYTES / MIB_BYTES);
	else
		diag_error(d, NOWHERE, "unreadable", "cannot read %s: %s", path, strerror(errno));
	return NULL;
}

const char *command_site_path(const struct invocation *call)
{
	const char *from_environment = getenv("CEBATCH_SITE");
	if (option_is_given(call, "site"))
		return option_text(call, "site");
	if (from_environment && *from_environment)
		return from_environment;
	/* A file that exists but is hidden from us must not pass for none. */
	return access(SYSTEM_SITE_FILE, F_OK) == 0 || errno != ENOENT ? SYSTEM_SITE_FILE : NULL;
}

const char *command_site_place(const struct invocation *call)
{
	const char *path = command_site_path(call);
	return path ? path : SYSTEM_SITE_FILE;
}

/* A mistake elsewhere, as in state_dir, would make even `status` wrong. */
static const char *mistake_in_policy(const struct diags *d)
{
	const char *first = NULL;
	FOR_EACH (diag, d) {
		if (diag->severity != SEVERITY_ERROR)
			continue;
		if (!site_place_is_policy(d->arena, diag->at))
			return NULL;
		if (!first)
			first = arena_printf(
			    d->arena, "%s: %s", span_place(d->arena, diag->at), diag->message);
	}
	return d->dropped_count ? NULL : first;
}

struct site *command_make_site(
    const struct invocation *call, const struct site_files *files, enum site_need need)
{
	struct arena *a = call->arena;
	struct diags found = diags_scratch(call->diags);
	struct site *site = site_read(a, files, option_values(call, "set"), &found);
	policy_check_rules(a, site, &found);
	site->mistake = need == NEEDS_NO_RULES ? mistake_in_policy(&found) : NULL;
	if (site->mistake)
		diag_warning(call->diags, NOWHERE, "site-mistake",
		    "no job can be submitted until the site file is mended: %s", site->mistake);
	else
		diags_append(call->diags, &found);
	if (found.error_count && !site->mistake)
		return NULL;
	const char *backend = option_text(call, "backend");
	if (backend)
		site_set(a, site, "site", "backend",
		    span_of_source(source_from_text(a, "--backend", backend)), call->diags);
	const char *dialect = option_text(call, "dialect");
	if (site && dialect)
		site_set(a, site, "site", "dialect",
		    span_of_source(source_from_text(a, "--dialect", dialect)), call->diags);
	return site;
}

struct site *command_load_site(const struct invocation *call, const char *path, enum site_need need)
{
	struct site_files files = { 0 };
	path = path ? path : command_site_path(call);
	return site_files_read(
	           call->arena, path ? path : SYSTEM_SITE_FILE, !path, &files, call->diags)
	    ? command_make_site(call, &files, need)
	    : NULL;
}

enum outcome command_read_proxy(const struct invocation *call, const struct identity **identity)
{
	const char *path =
	    option_is_given(call, "proxy") ? option_text(call, "proxy") : getenv("X509_USER_PROXY");
	*identity = NULL;
	if (!path || !*path)
		return OUTCOME_OK;

	size_t errors_before = call->diags->error_count;
	*identity = proxy_read(call->arena, call->site, path, call->diags);
	if (call->diags->error_count > errors_before)
		return access(path, R_OK) == 0 ? OUTCOME_REFUSED : OUTCOME_NO_INPUT;
	setenv("X509_USER_PROXY", path, true); /* for the tools that fetch results */
	return OUTCOME_OK;
}

enum outcome command_read_credentials(
    const struct invocation *call, struct caller_credentials *credentials)
{
	enum outcome outcome = command_read_proxy(call, &credentials->proxy);
	return outcome_combine(outcome,
	    token_of_caller(call->arena, call->site, option_text(call, "token"),
	        &credentials->token, call->diags));
}

struct choices command_choices(const struct invocation *call)
{
	return (struct choices){
		.backend = option_is_given(call, "backend") ? call->site->site_backend.text : NULL,
		.queue = { option_text(call, "queue"), NOWHERE, "--queue" },
		.profile = { option_text(call, "profile"), NOWHERE, "--profile" },
	};
}

struct cron_run command_start_cron_run(const struct invocation *call)
{
	return (struct cron_run){ call->arena, call->diags, call->site,
		option_is_given(call, "dry-run"), option_is_given(call, "quiet"),
		.deadline_ms = monotonic_ms() + call->site->cron_deadline_seconds.number * 1000,
		.lock_fd = -1 };
}
