#include "backends/common/commands.h"

#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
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
static const char *take_job_id(
    struct arena *a, const struct child_result *result, struct text *notices)
{
	const char *id = NULL;
	struct strings lines = strings_split(a, result->out, "\r\n");
	FOR_EACH (line, &lines) {
		const char *trimmed = string_trim(a, *line);
		size_t digit_count = strspn(trimmed, DIGITS);
		if (digit_count && strchr(".[;", trimmed[digit_count]) && !strchr(trimmed, ' '))
			id = trimmed;
		else if (*trimmed)
			text_add_item(notices, "; ", trimmed);
	}
	if (*string_trim(a, result->err))
		text_add_item(notices, "; ", string_one_line(a, result->err));
	return id;
}

/* Slurm prints "NUMBER;CLUSTER", and PBS "NUMBER[].SERVER". Grid Engine's "NUMBER.1-3:1" is
 * neither. */
static void keep_id(struct arena *a, struct record *record, const char *id)
{
	const char *mark = strpbrk(id, ".;");
	bool has_place = mark && string_is_made_of(mark + 1, LETTERS DIGITS "._-:@") &&
	    !(strspn(mark + 1, DIGITS) && strchr(mark, ':'));
	record->native_id = leading_number(a, id);
	record->place = has_place && *mark == '.' ? mark + 1 : NULL;
	if (has_place && *mark == ';')
		record->native_id = arena_printf(a, "%s@%s", record->native_id, mark + 1);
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
	const char *id = take_job_id(a, result, &notices);
	/* An id that was printed in full stands, even if the command then hung or failed. */
	if (!id || (result->exit_code != 0 && !string_ends_with(result->out, "\n")))
		return report_failure(result, signs, d);
	if (notices.length)
		diag_note(d, NOWHERE, "scheduler-notice", "%s", text_string(&notices));
	keep_id(a, record, id);
	return OUTCOME_OK;
}

enum outcome submit_with(struct arena *a, struct child command, const struct failure_signs *signs,
    const struct submit_call *submit_call, struct diags *d)
{
	/* No job needs our working directory, but qsub and sbatch fail if it has been removed. */
	command.directory = *path_absolute(a, ".") == '/' ? NULL : "/";
	command.input = submit_call->submission->text;
	command.inherited_fd = submit_call->lock_fd;
	struct child_result result = child_run(a, &command);
	return outcome_of_submission(a, &result, signs, submit_call->record, d);
}

const char *const *argv_with_numbers(
    struct arena *a, const char *const *program, const struct records *records)
{
	struct strings words = { 0 };
	while (*program)
		strings_add(a, &words, *program++);
	FOR_EACH (record, records)
		strings_add(a, &words, leading_number(a, (*record)->native_id));
	strings_add(a, &words, NULL);
	return words.items;
}

enum outcome outcome_of_control(
    const struct child_result *result, const struct failure_signs *signs, struct diags *d)
{
	return result->exit_code == 0 ? OUTCOME_OK : report_failure(result, signs, d);
}

struct tagged_job {
	const char *id;
	const char *tag;
	int64_t submitted_epoch_s;
};

struct tag_list {
	struct name_set jobs; /* by tag, and by the tag without its digest */
	const char *failure;
};

static void take_tagged(void *context, const struct listed_job *listed)
{
	enum { TAG_DIGEST_BYTES = 12 };
	struct name_set *jobs = context;
	struct arena *a = jobs->arena;
	size_t length = strlen(listed->tag);
	if (!length)
		return;
	struct tagged_job *job = ARENA_NEW(a, struct tagged_job);
	*job = (struct tagged_job){ arena_strdup(a, listed->id), arena_strdup(a, listed->tag),
		listed->submitted_epoch_s };
	name_set_add(jobs, job->tag, job);
	if (length > TAG_DIGEST_BYTES)
		name_set_add(jobs, arena_strndup(a, job->tag, length - TAG_DIGEST_BYTES), job);
}

static const struct tag_list *tag_list_of(struct arena *a, const struct site *site,
    const char *backend, const char *place, struct name_set *tag_lists)
{
	const char *server = arena_printf(a, "%s %s", backend, place ? place : "");
	struct tag_list *list = name_set_get(tag_lists, server);
	if (list)
		return list;
	list = arena_copy(a, &(struct tag_list){ .jobs.arena = a }, sizeof *list);
	struct listing listing = { site, LIST_TAGS, .place = place, .take = take_tagged,
		.context = &list->jobs };
	struct child_result reply;
	if (!backend_named(backend)->list_jobs(a, &listing, &reply))
		list->failure = reply.words;
	name_set_put(tag_lists, server, list);
	return list;
}

enum search find_by_tag(struct arena *a, const struct site *site, struct record *record,
    struct name_set *tag_lists, struct diags *d)
{
	/* Slurm chooses one of several clusters. */
	struct strings places = strings_split(a, record->place ? record->place : "", ",");
	for (size_t i = 0; i == 0 || i < places.count; i++) {
		const char *place = places.count ? places.items[i] : NULL;
		const struct tag_list *list =
		    tag_list_of(a, site, record->backend, place, tag_lists);
		if (list->failure) {
			diag_error(d, NOWHERE, "scheduler-unavailable", "%s", list->failure);
			return SEARCH_FAILED;
		}
		const struct tagged_job *job = name_set_get(&list->jobs, record->tag);
		if (!job)
			continue;
		bool lacks_place = place && !strchr(job->id, '.');
		record->tag = job->tag;
		record->accepted_epoch_s = job->submitted_epoch_s;
		keep_id(
		    a, record, lacks_place ? arena_printf(a, "%s;%s", job->id, place) : job->id);
		return SEARCH_FOUND;
	}
	return SEARCH_ABSENT;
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
