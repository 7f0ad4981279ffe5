#include "cmd/context.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "translators/policy/rule_check.h"
#include "translators/read/proxy.h"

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

struct site *command_load_site(const struct invocation *call, const char *path)
{
	struct arena *a = call->arena;
	enum outcome unused;
	path = path ? path : command_site_path(call);
	const struct source *file =
	    path ? command_read_source(a, path, &unused, call->diags) : NULL;
	struct site *site = file || !path
	    ? policy_load_site(a, file, option_values(call, "set"), call->diags)
	    : NULL;
	const char *backend = option_text(call, "backend");
	if (site && backend)
		site_set(a, site, "site", "backend",
		    span_of_source(source_from_text(a, "--backend", backend)), call->diags);
	const char *dialect = option_text(call, "dialect");
	if (site && dialect)
		site_set(a, site, "site", "dialect",
		    span_of_source(source_from_text(a, "--dialect", dialect)), call->diags);
	return site;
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
