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
			number = leading_number(a, trimmed);
		else if (*trimmed)
			text_add_item(notices, "; ", trimmed);
	}
	if (*string_trim(a, result->err))
		text_add_item(notices, "; ", string_one_line(a, result->err));
	return number;
}

static enum outcome judge_failure(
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
	enum outcome outcome = judge_failure(result, signs);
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

enum outcome judge_submission(struct arena *a, const struct child_result *result,
    const struct failure_signs *signs, struct record *record, struct diags *d)
{
	struct text notices = { .arena = a };
	const char *number = take_job_number(a, result, &notices);
	/* An id that was printed in full stands, even if the command then hung or failed. */
	if (!number || (result->exit_code != 0 && !string_ends_with(result->out, "\n")))
		return report_failure(result, signs, d);
	if (notices.length)
		diag_note(d, NOWHERE, "scheduler-notice", "%s", text_string(&notices));
	record->native_id = number;
	return OUTCOME_OK;
}

enum outcome submit_with(struct arena *a, struct child command, const struct failure_signs *signs,
    const struct handover *handover, struct diags *d)
{
	command.input = handover->submission->text;
	command.inherited_fd = handover->lock_fd;
	struct child_result result = child_run(a, &command);
	return judge_submission(a, &result, signs, handover->record, d);
}

enum outcome judge_control(
    const struct child_result *result, const struct failure_signs *signs, struct diags *d)
{
	return result->exit_code == 0 ? OUTCOME_OK : report_failure(result, signs, d);
}

enum search search_failed(const struct child_result *result, struct diags *d)
{
	diag_error(d, NOWHERE, "scheduler-unavailable", "%s", result->words);
	return SEARCH_FAILED;
}

bool inquiries_next_batch(struct arena *a, const struct inquiries *all, size_t most, size_t *next,
    struct inquiry_batch *batch)
{
	*batch = (struct inquiry_batch){ .by_native_id = ARENA_NEW(a, struct name_set) };
	batch->by_native_id->arena = a;
	for (; *next < all->count && batch->inquiries.count < most; ++*next) {
		struct inquiry *inquiry = all->items[*next];
		const char *number = leading_number(a, inquiry->record->native_id);
		/* No job has such an id, and a scheduler would take it for a name. */
		if (!*number)
			continue;
		struct inquiries *same = name_set_get(batch->by_native_id, number);
		if (!same)
			name_set_put(
			    batch->by_native_id, number, same = ARENA_NEW(a, struct inquiries));
		VECTOR_PUSH(a, same, inquiry);
		VECTOR_PUSH(a, &batch->inquiries, inquiry);
	}
	return batch->inquiries.count > 0;
}

const struct inquiries *batch_inquiries_about(
    const struct inquiry_batch *batch, const char *native_id)
{
	static const struct inquiries none;
	const struct inquiries *same = name_set_get(batch->by_native_id, native_id);
	return same ? same : &none;
}

void batch_add_sighting(struct arena *a, const struct inquiry_batch *batch, const char *native_id,
    int64_t number, struct sighting sighting)
{
	FOR_EACH (inquiry, batch_inquiries_about(batch, native_id)) {
		sighting.task =
		    number > 0 && (*inquiry)->record->task_count > 1 ? number - 1 : EVERY_TASK;
		VECTOR_PUSH(a, &(*inquiry)->sightings, sighting);
	}
}

void inquiries_fail(const struct inquiries *inquiries, const char *words)
{
	FOR_EACH (inquiry, inquiries)
		(*inquiry)->failure = words;
}

struct sighting sighting_of_exit(int exit_code)
{
	return (struct sighting){ .status = { .state = exit_code ? STATE_FAILED : STATE_DONE,
		                      .has_exit_code = true,
		                      .exit_code = exit_code } };
}

struct sighting sighting_of_verdict(enum job_state state, const char *reason)
{
	return (
	    struct sighting){ .status = { .state = state, .reason = reason }, .is_verdict = true };
}
