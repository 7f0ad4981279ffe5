#include "jobs/admission.h"

#include <strings.h>
#include <time.h>
#include <unistd.h>

#include "base/moment.h"
#include "base/units.h"
#include "jobs/selector.h"

#define BAN_KINDS "subject token-subject vo user"
#define REMARK_FIELDS "reason by at"

const char *const ban_kinds[] = { "subject", "token-subject", "vo", "user", NULL };

static const char *check_names(const struct pairs *entry, const char *known)
{
	struct strings names = strings_split(entry->arena, known, " ");
	FOR_EACH (field, entry)
		if (!strings_contain(&names, field->name))
			return arena_printf(entry->arena, "%s is not one of the fields %s",
			    string_excerpt(entry->arena, field->name), known);
	return NULL;
}

const struct pair *ban_target(const struct pairs *entry)
{
	FOR_EACH (field, entry)
		if (string_is_one_of(field->name, BAN_KINDS))
			return field;
	return NULL;
}

static const char *check_ban(const struct pairs *entry)
{
	const char *problem = check_names(entry, BAN_KINDS " " REMARK_FIELDS);
	size_t target_count = 0;
	FOR_EACH (field, entry)
		target_count += string_is_one_of(field->name, BAN_KINDS);
	if (!problem && (target_count != 1 || !*ban_target(entry)->value))
		return "a ban names one subject, token-subject, vo or user";
	return problem;
}

static bool read_time(const struct pairs *entry, const char *name, int64_t *epoch_s)
{
	const char *text = pairs_get(entry, name);
	return !text || moment_parse(text, NO_DIRECTION, epoch_s);
}

static const char *check_drain(const struct pairs *entry)
{
	const char *problem = check_names(entry, "queue from until " REMARK_FIELDS);
	int64_t epoch_s;
	if (problem)
		return problem;
	if (!pairs_get(entry, "queue") || !*pairs_get(entry, "queue"))
		return "a drain names a queue, or queue=" EVERY_QUEUE " for the whole site";
	if (!read_time(entry, "from", &epoch_s) || !read_time(entry, "until", &epoch_s))
		return "from and until take a time such as 2026-03-01T12:00";
	return NULL;
}

const struct admin_file bans_file = { "bans", check_ban };
const struct admin_file drains_file = { "drains", check_drain };

struct drain drain_of(const struct pairs *entry)
{
	struct drain drain = { pairs_get(entry, "queue"), 0, INT64_MAX,
		pairs_get(entry, "reason") };
	read_time(entry, "from", &drain.from_epoch_s);
	read_time(entry, "until", &drain.until_epoch_s);
	return drain;
}

const char *drain_in_words(struct arena *a, const struct drain *drain)
{
	struct text words = { .arena = a };
	if (string_equals(drain->queue, EVERY_QUEUE))
		text_add(&words, "the site is closed");
	else
		text_printf(&words, "the queue %s is closed", drain->queue);
	if (drain->from_epoch_s > time(NULL))
		text_printf(&words, " from %s", moment_local(a, drain->from_epoch_s));
	text_printf(&words, " until %s",
	    drain->until_epoch_s == INT64_MAX ? "further notice"
	                                      : moment_local(a, drain->until_epoch_s));
	if (drain->reason)
		text_printf(&words, ": %s", drain->reason);
	return text_string(&words);
}

static bool is_banned(
    struct arena *a, const struct site *site, const struct job *job, const struct pair *ban)
{
	const struct identity *proxy = job->identity ? job->identity : &(struct identity){ 0 };
	if (string_equals(ban->name, "subject"))
		return subject_is_same(a, ban->value, proxy->subject) ||
		    subject_is_same(a, ban->value, job->stated.subject.text);
	if (string_equals(ban->name, "token-subject"))
		return string_equals(ban->value, job->stated.token_subject.text);
	if (string_equals(ban->name, "user"))
		return string_equals(ban->value, caller_user(site->caller)) ||
		    string_equals(ban->value, format_integer(a, geteuid()));
	const char *vos[] = { submitter_of(site, job).vo, proxy->vo, job->stated.vo.text,
		job->claimed_vo.text };
	for (size_t i = 0; i < COUNT_OF(vos); i++)
		if (vos[i] && strcasecmp(vos[i], ban->value) == 0)
			return true;
	return false;
}

enum outcome admission_check_bans(
    struct arena *a, const struct site *site, const struct job *job, struct diags *d)
{
	struct admin_lines lines = { 0 };
	if (!admin_file_read(a, site, &bans_file, &lines, d))
		return OUTCOME_TRY_LATER;
	FOR_EACH (line, &lines) {
		const struct pair *ban = ban_target(&line->fields);
		if (!ban || !is_banned(a, site, job, ban))
			continue;
		const char *reason = pairs_get(&line->fields, "reason");
		diag_error(d, NOWHERE, "banned", "the %s %s is banned at this site%s%s", ban->name,
		    ban->value, reason ? ": " : "", reason ? reason : "");
		return OUTCOME_REFUSED;
	}
	return OUTCOME_OK;
}

enum outcome admission_check_drains(
    struct arena *a, const struct plan *plan, const char *queue, struct diags *d)
{
	struct admin_lines lines = { 0 };
	if (!admin_file_read(a, plan->site, &drains_file, &lines, d))
		return OUTCOME_TRY_LATER;
	int64_t wall_s = plan->sizes.wall_s.value;
	FOR_EACH (line, &lines) {
		struct drain drain = drain_of(&line->fields);
		int64_t left_s = drain.from_epoch_s - time(NULL);
		if (!drain.queue || drain.until_epoch_s <= time(NULL) ||
		    (wall_s && wall_s <= left_s) ||
		    !(string_equals(drain.queue, EVERY_QUEUE) ||
		        queue_is_same(a, drain.queue, queue)))
			continue;
		const char *why = "";
		if (left_s > 0)
			why = wall_s
			    ? arena_printf(a, "; a wall time of %s would not end before that",
			          format_duration(a, wall_s))
			    : "; a job with no wall time may not end before that";
		diag_error(d, NOWHERE, "drained", "%s%s", drain_in_words(a, &drain), why);
		return OUTCOME_TRY_LATER;
	}
	return OUTCOME_OK;
}
