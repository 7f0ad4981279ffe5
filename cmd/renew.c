#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "cmd/context.h"
#include "cmd/job_walk.h"
#include "gateway/credentials.h"
#include "store/result.h"
#include "translators/read/token_file.h"

static bool refuse(const struct invocation *call, const struct record *record, const char *why)
{
	return diag_error(call->diags, NOWHERE, "not-renewed", "%s is not renewed: %s",
	    record_id(call->arena, record), why);
}

static bool has_copy(struct arena *a, const struct record *record, const char *name)
{
	return record->job_dir && file_exists(path_join(a, record->job_dir, name));
}

static bool renew_token(
    const struct invocation *call, const struct record *record, const struct token *fresh)
{
	struct arena *a = call->arena;
	const struct token *old =
	    token_read(a, path_join(a, record->job_dir, "token"), &(struct diags){ .arena = a });
	if (old &&
	    !(string_equals_or_both_null(old->issuer, fresh->issuer) &&
	        string_equals_or_both_null(old->subject, fresh->subject)))
		return refuse(call, record, "the new token has another issuer or subject");
	return token_store(a, fresh, record->job_dir) || refuse(call, record, strerror(errno));
}

/* A job that stages leaves this link from its start until its output is back. */
static bool has_staged_in(struct arena *a, const struct record *record)
{
	for (int64_t task = 0; task < record_task_total(record); task++)
		if (file_read_link(a, task_file(a, record, task, "unsent")))
			return true;
	return false;
}

static bool renew_job(const struct invocation *call, const struct job_status *job,
    const struct caller_credentials *renewal)
{
	struct arena *a = call->arena;
	const struct record *record = job->record;
	if (job_state_is_final(job->whole.state))
		return refuse(call, record, "it has ended");
	if (renewal->token && !has_copy(a, record, "token"))
		return refuse(call, record, "it has no token");
	if (renewal->proxy && !has_copy(a, record, "proxy"))
		return refuse(call, record, "it has no proxy");
	if (renewal->token && !renew_token(call, record, renewal->token))
		return false;
	if (renewal->proxy &&
	    !credentials_renew(a, call->site, record, renewal->proxy->proxy_path, call->diags))
		return false;
	return !has_staged_in(a, record) ||
	    refuse(
	        call, record, "it has started on a node that stages, and keeps the old copy there");
}

static enum outcome refuse_stranger(const struct invocation *call, const char *name)
{
	return usage_error(call, "%s is none of this account's jobs", name);
}

static enum outcome renew_batch(struct job_batch *batch)
{
	const struct invocation *call = &batch->call;
	enum outcome outcome = OUTCOME_OK;
	FOR_EACH (job, &batch->jobs)
		if (!job->record->key)
			return refuse_stranger(call, record_id(call->arena, job->record));
	FOR_EACH (job, &batch->jobs)
		if (!renew_job(call, job, batch->context))
			outcome = OUTCOME_REFUSED;
	return outcome;
}

static enum outcome renew(struct invocation *call)
{
	struct arena *a = call->arena;
	struct caller_credentials renewal = { 0 };
	if (!call->operands.count)
		return usage_error(call, "renew needs a job id");
	enum outcome outcome = OUTCOME_OK;
	/* Without either option the token is looked for, as submit does. */
	if (option_is_given(call, "token") || !option_is_given(call, "proxy"))
		outcome = token_of_caller(
		    a, call->site, option_text(call, "token"), &renewal.token, call->diags);
	if (outcome == OUTCOME_OK && option_is_given(call, "proxy"))
		outcome = command_read_proxy(call, &renewal.proxy);
	if (outcome != OUTCOME_OK)
		return outcome;
	if (!renewal.token && !renewal.proxy)
		return usage_error(call, "renew has no new credential; give --token or --proxy");

	struct named_jobs named = { 0 };
	struct job_walk walk = { .selection.selector.names = call->operands,
		.named = &named,
		.work = renew_batch,
		.context = &renewal };
	outcome = job_names_resolve(call, &walk.selection, false, &named);
	if (outcome != OUTCOME_OK)
		return outcome;
	/* Root's own credential must not reach another account. */
	FOR_EACH (job, &named)
		if (job->holder.id != geteuid())
			return refuse_stranger(call, call->operands.items[job->position]);
	return job_walk_run(call, &walk);
}

const struct command renew_command = {
	.operands = "ID...",
	.details = "The new token or proxy must be the same person's as the job's.\n" ID_DETAILS,
	.options =
	    (const struct command_option[]){
	        { "token", "FILE", "The new bearer token. Default: the one that submit would find.",
	            0 },
	        { "proxy", "FILE", "The new X.509 proxy.", 0 }, { 0 } },
	.run = renew,
};
