/* What a job in the queue asks for, from qstat -j. */
#include "backends/sge/cluster.h"

static const char *value_after(struct arena *a, const char *line, const char *label)
{
	return string_starts_with(line, label) ? string_trim(a, line + strlen(label)) : NULL;
}

static void take_line(struct arena *a, const char *line, struct batch_request *request)
{
	static const struct config_entry options[] = { { "hard resource_list:", "-l" },
		{ "hard_queue_list:", "-q" }, { "parallel environment:", "-pe" },
		{ "master hard queue_list:", "-masterq" }, { "project:", "-P" } };
	for (size_t i = 0; i < COUNT_OF(options); i++) {
		const char *value = value_after(a, line, options[i].name);
		if (value)
			request_add_options(a, request,
			    arena_printf(a, "%s %s", options[i].value,
			        string_replace(a, value, "range: ", "")),
			    NOWHERE);
	}
	if (string_starts_with(line, "scheduling info:"))
		request->comment = value_after(a, line, "scheduling info:");
	if (string_starts_with(line, "error reason"))
		request->held_reason = arena_printf(a, "the job is in error: %s",
		    strchr(line, ':') ? string_trim(a, strchr(line, ':') + 1) : "");
	if (string_starts_with(line, "execution_time:"))
		request->held_reason = arena_printf(
		    a, "the job may not start before %s", value_after(a, line, "execution_time:"));
}

/* The long listing has no state. Of an array, the tasks that wait count. */
static bool take_state(
    struct arena *a, const char *listing, const char *number, struct batch_request *request)
{
	struct strings lines = strings_split(a, listing, "\n");
	FOR_EACH (line, &lines) {
		struct strings words = strings_split(a, *line, BLANKS);
		if (words.count < 5 || !string_equals(words.items[0], number))
			continue;
		if (strchr(words.items[4], 'h'))
			request->held_reason = "the job is held, or waits for another job";
		return true;
	}
	return false;
}

enum outcome sge_read_job(
    struct arena *a, const char *native_id, struct batch_request *request, struct diags *d)
{
	struct child details = sge_command(a, request->site, CHILD_ARGV("qstat", "-j", native_id));
	struct child_result result = child_run(a, &details);
	if (result.exit_code != 0)
		return report_unread_job(&result, "do not exist", native_id, d);
	struct strings lines = strings_split(a, result.out, "\n");
	FOR_EACH (line, &lines)
		take_line(a, *line, request);

	struct child waiting =
	    sge_command(a, request->site, CHILD_ARGV("qstat", "-s", "p", "-u", "*"));
	result = child_run(a, &waiting);
	if (result.exit_code != 0)
		return report_unread_job(&result, "do not exist", native_id, d);
	request->has_started = !take_state(a, result.out, native_id, request);
	return OUTCOME_OK;
}
