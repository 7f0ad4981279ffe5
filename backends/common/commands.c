#include "backends/common/commands.h"

#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"

bool child_said_any(const struct child_result *result, const char *const *signs)
{
	for (; signs && *signs; signs++)
		if (child_said(result, *signs))
			return true;
	return false;
}

const char *leading_number(struct arena *a, const char *id)
{
	return arena_strndup(a, id, strspn(id, DIGITS));
}

const char *own_user_name(struct arena *a)
{
	const struct passwd *account = getpwuid(geteuid());
	return account ? arena_strdup(a, account->pw_name) : format_integer(a, geteuid());
}

/* Notices may come before the id and after it; what else was said is passed on. */
static const char *take_job_number(
    struct arena *a, const struct child_result *result, struct text *notices)
{
	const char *number = NULL;
	struct strings lines = strings_split(a, result->out, "\r\n");
	FOR_EACH (line, &lines) {
		const char *trimmed = string_trim(a, *line);
		size_t digit_count = strspn(trimmed, DIGITS);
		if (digit_count && strchr(".[;", trimmed[digit_count]) && !strchr(trimmed, ' '))
			number = trimmed;
		else if (*trimmed)
			text_add_item(notices, "; ", trimmed);
	}
	if (*string_trim(a, result->err))
		text_add_item(notices, "; ", string_one_line(a, result->err));
	return number;
}

static enum outcome outcome_of_failure(
    const struct child_result *result, const struct failure_signs *signs)
{
	if (result->end == CHILD_NOT_STARTED)
		return OUTCOME_TRY_LATER;
	if (result->end != CHILD_EXITED || result->exit_code == 0 ||
	    child_said_any(result, signs->cut_off))
		return OUTCOME_UNKNOWN;
	return child_said_any(result, signs->not_reached) ? OUTCOME_TRY_LATER : OUTCOME_REFUSED;
}

static enum outcome report_failure(
    const struct child_result *result, const struct failure_signs *signs, struct diags *d)
{
	enum outcome outcome = outcome_of_failure(result, signs);
	if (outcome == OUTCOME_REFUSED)
		diag_error(d, NOWHERE, "scheduler-refused", "%s", result->words);
	else if (outcome == OUTCOME_TRY_LATER)
		diag_error(d, NOWHERE, "scheduler-unavailable", "%s", result->words);
	else
		diag_error(d, NOWHERE, "outcome-unknown", "%s", result->words);
	if (result->end == CHILD_NOT_STARTED)
		diag_hint(d, "set bin_dir in the site file's section for this scheduler");
	return outcome;
}

enum outcome outcome_of_submission(struct arena *a, const struct child_result *result,
    const struct failure_signs *signs, struct record *record, struct diags *d)
{
	struct text notices = { .arena = a };
	const char *number = take_job_number(a, result, &notices);
	/* An id that was printed in full stands, even if the command then hung or failed. */
	if (!number || (result->exit_code != 0 && !string_ends_with(result->out, "\n")))
		return report_failure(result, signs, d);
	if (notices.length)
		diag_note(d, NOWHERE, "scheduler-notice", "%s", text_string(&notices));
	record->native_id = leading_number(a, number);
	if (number[strlen(record->native_id)] == '.')
		record->backend_data = number; /* PBS's accounting knows the job with its server */
	return OUTCOME_OK;
}

enum outcome submit_with(struct arena *a, struct child command, const struct failure_signs *signs,
    const struct submit_call *submit_call, struct diags *d)
{
	command.input = submit_call->submission->text;
	command.inherited_fd = submit_call->lock_fd;
	struct child_result result = child_run(a, &command);
	return outcome_of_submission(a, &result, signs, submit_call->record, d);
}

enum outcome outcome_of_control(
    const struct child_result *result, const struct failure_signs *signs, struct diags *d)
{
	return result->exit_code == 0 ? OUTCOME_OK : report_failure(result, signs, d);
}

struct tag_search {
	struct arena *arena;
	const char *tag;
	const char *number;
};

static void take_tagged(void *context, const struct listed_job *job)
{
	struct tag_search *search = context;
	if (!search->number && *job->tag && string_equals(job->tag, search->tag))
		search->number = arena_strdup(search->arena, job->number);
}

enum search find_by_tag(
    struct arena *a, const struct site *site, struct record *record, struct diags *d)
{
	struct tag_search search = { a, record->tag, NULL };
	struct listing listing = { site, LIST_TAGS, .take = take_tagged, .context = &search };
	struct child_result reply;
	if (!backend_named(record->backend)->list_jobs(a, &listing, &reply)) {
		diag_error(d, NOWHERE, "scheduler-unavailable", "%s", reply.words);
		return SEARCH_FAILED;
	}
	if (!search.number)
		return SEARCH_ABSENT;
	record->native_id = search.number;
	return SEARCH_FOUND;
}

enum outcome report_unread_job(const struct child_result *result, const char *unknown_sign,
    const char *native_id, struct diags *d)
{
	if (result->end == CHILD_EXITED && child_said(result, unknown_sign)) {
		diag_error(d, NOWHERE, "no-such-job", "the scheduler has no job %s", native_id);
		return OUTCOME_NO_INPUT;
	}
	diag_error(d, NOWHERE, "scheduler-unavailable", "%s", result->words);
	return OUTCOME_TRY_LATER;
}

const char *text_before(struct arena *a, const char *text, const char *separators)
{
	return arena_strndup(a, text, strcspn(text, separators));
}

bool queries_next_batch(struct arena *a, const struct status_queries *all, size_t most,
    size_t *next, struct query_batch *batch)
{
	*batch = (struct query_batch){ .arena = a, .by_native_id = ARENA_NEW(a, struct name_set) };
	batch->by_native_id->arena = a;
	for (; *next < all->count && batch->queries.count < most; ++*next) {
		struct status_query *query = all->items[*next];
		const char *number = leading_number(a, query->record->native_id);
		/* No job has such an id, and a scheduler would take it for a name. */
		if (!*number)
			continue;
		struct status_queries *same = name_set_get(batch->by_native_id, number);
		if (!same)
			name_set_put(batch->by_native_id, number,
			    same = ARENA_NEW(a, struct status_queries));
		VECTOR_PUSH(a, same, query);
		VECTOR_PUSH(a, &batch->queries, query);
	}
	return batch->queries.count > 0;
}

const struct status_queries *batch_queries_about(
    const struct query_batch *batch, const char *native_id)
{
	static const struct status_queries none;
	const struct status_queries *same = name_set_get(batch->by_native_id, native_id);
	return same ? same : &none;
}

void batch_add_report(
    const struct query_batch *batch, const struct listed_job *job, struct task_report report)
{
	struct arena *a = batch->arena;
	int64_t number = 0; /* stays 0 for a range of tasks */
	const char *index = strchr(job->id, '[');
	parse_integer(index ? leading_number(a, index + 1) : job->task, &number);
	if (report.status.reason)
		report.status.reason = arena_strdup(a, report.status.reason);
	if (*job->host)
		report.status.host = arena_strdup(a, job->host);
	FOR_EACH (query, batch_queries_about(batch, job->number)) {
		report.task =
		    number > 0 && (*query)->record->task_count > 1 ? number - 1 : EVERY_TASK;
		VECTOR_PUSH(a, &(*query)->reports, report);
	}
}

void queries_fail(const struct status_queries *queries, const char *words)
{
	FOR_EACH (query, queries)
		(*query)->failure = words;
}

struct task_report report_of_exit(int exit_code)
{
	return (struct task_report){ .status = { .state = exit_code ? STATE_FAILED : STATE_DONE,
		                         .has_exit_code = true,
		                         .exit_code = exit_code } };
}

struct task_report report_of_verdict(enum job_state state, const char *reason)
{
	return (struct task_report){ .status = { .state = state, .reason = reason },
		.is_verdict = true };
}
