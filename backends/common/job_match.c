#include "backends/common/job_match.h"

#include <time.h>

#include "base/units.h"

enum {
	OLD_SUBMISSION_MAX_S = 120, /* for records that do not say when qsub returned */
	STAMP_SLACK_S = 30,         /* BLAH reads the clock some time before or after its qsub */
	TASKS_PER_SECOND = 50,      /* Torque dates each task when it creates it */
};

struct period {
	int64_t first_epoch_s;
	int64_t last_epoch_s;
};

static bool is_within(struct period period, int64_t epoch_s)
{
	return epoch_s >= period.first_epoch_s && epoch_s <= period.last_epoch_s;
}

/* Schedulers print local times, and in the hour that summer time repeats each has two meanings. */
static int64_t other_meaning_epoch_s(int64_t epoch_s)
{
	struct tm local;
	time_t when = epoch_s;
	if (!localtime_r(&when, &local))
		return epoch_s;
	int hour = local.tm_hour;
	local.tm_isdst = !local.tm_isdst;
	when = mktime(&local);
	return local.tm_hour == hour ? when : epoch_s;
}

static enum job_match match_time(struct period period, int64_t epoch_s)
{
	if (!epoch_s)
		return MATCH_UNSURE;
	if (is_within(period, epoch_s) || is_within(period, other_meaning_epoch_s(epoch_s)))
		return MATCH_SAME;
	return epoch_s > period.last_epoch_s ? MATCH_LATER : MATCH_OTHER;
}

bool listed_job_is_anothers(const struct listed_job *job, const struct store *store)
{
	int64_t id;
	if (!store || !*job->owner)
		return false;
	return !string_equals(job->owner, store_owner_name(store)) &&
	    !(parse_integer(job->owner, &id) && id == store->owner);
}

/* All that is known is the id's stamp: a day or a second, by UTC or, from BLAH, by local time. */
static enum job_match match_foreign(const struct record *record, const struct listed_job *job)
{
	struct tm stamp = { .tm_isdst = -1 };
	bool is_day = strlen(record->stamp) == strlen("YYYYMMDD");
	if (!strptime(record->stamp, is_day ? "%4Y%2m%2d" : "%4Y%2m%2d%2H%2M%2S", &stamp))
		return MATCH_UNSURE;
	struct tm utc = stamp;
	const int64_t starts_epoch_s[] = { timegm(&utc), mktime(&stamp) };
	enum job_match match = MATCH_OTHER;
	for (size_t i = 0; i < COUNT_OF(starts_epoch_s) && match != MATCH_SAME; i++)
		match = match_time((struct period){ starts_epoch_s[i] - STAMP_SLACK_S,
		                       starts_epoch_s[i] + (is_day ? DAY_S : 0) + STAMP_SLACK_S },
		    job->submitted_epoch_s);
	/* Root may mean anyone's job. */
	bool differs = listed_job_is_anothers(job, record->store) && record->store->owner != 0;
	return differs && match != MATCH_LATER ? MATCH_OTHER : match;
}

/* Torque adds the index to a task's name. */
static bool is_name(const struct record *record, const char *name)
{
	if (!record->scheduler_name || !*name)
		return true;
	return record->task_count > 1 ? string_starts_with(name, record->scheduler_name)
	                              : string_equals(name, record->scheduler_name);
}

enum job_match job_match(const struct record *record, const struct listed_job *job)
{
	if (!record->key)
		return match_foreign(record, job);
	if (string_equals(job->tag, record->tag))
		return MATCH_SAME;

	int64_t accepted_epoch_s = record->accepted_epoch_s
	    ? record->accepted_epoch_s
	    : record->submitted_epoch_s + OLD_SUBMISSION_MAX_S;
	enum job_match match = match_time(
	    (struct period){ record->submitted_epoch_s - CLOCK_SKEW_S,
	        accepted_epoch_s + CLOCK_SKEW_S + record->task_count / TASKS_PER_SECOND },
	    job->submitted_epoch_s);
	bool differs = *job->tag || job->is_untagged || !is_name(record, job->name) ||
	    listed_job_is_anothers(job, record->store);
	return differs && match != MATCH_LATER ? MATCH_OTHER : match;
}
