#include "backends/common/listing.h"

#include "backends/common/commands.h"
#include "base/units.h"
#include "translators/cluster/usage.h"

struct listed_job listed_job_new(struct arena *a, const char *id, struct config attributes)
{
	struct listed_job job = {
		.id = id, .number = leading_number(a, id), .attributes = attributes
	};
	job.task = job.state = job.reason = job.owner = job.group = "";
	job.name = job.tag = job.queue = job.host = "";
	return job;
}

const char *listed_tag(struct arena *a, const char *list, const char *mark)
{
	struct strings items = strings_split(a, list, ", ");
	FOR_EACH (item, &items)
		if (string_starts_with(*item, mark))
			return *item + strlen(mark);
	return "";
}

int64_t listed_epoch_s(const char *text)
{
	/* Open Cluster Scheduler's two, and Univa's. These go on with a fraction of a second. */
	static const char *const fine_formats[] = { ISO_TIME, "%Y-%m-%d %H:%M:%S",
		"%m/%d/%Y %H:%M:%S" };
	char whole_seconds[sizeof "2026-12-25T15:19:24"] = "";
	int64_t epoch_s;
	if (!*text)
		return 0;
	if (usage_parse_count(text, &epoch_s))
		return epoch_s;
	memcpy(whole_seconds, text, strnlen(text, sizeof whole_seconds - 1));
	for (size_t i = 0; i < COUNT_OF(fine_formats); i++)
		if (usage_parse_time(whole_seconds, fine_formats[i], &epoch_s))
			return epoch_s;
	return usage_parse_time(text, "%a %b %d %H:%M:%S %Y", &epoch_s) ? epoch_s : 0;
}

struct child_result listing_run(
    struct arena *a, const struct listing *listing, struct child command)
{
	if (listing->deadline_ms)
		command.timeout_s = smaller_of(command.timeout_s,
		    divide_up(larger_of(listing->deadline_ms - monotonic_ms(), 1), 1000));
	return child_run(a, &command);
}

bool listing_is_garbled(struct arena *a, struct child_result *reply)
{
	reply->words = arena_printf(a, "%s, but printed no list of jobs", reply->words);
	return false;
}
