#include "backends/slurm/queued_job.h"

#include "backends/common/commands.h"
#include "backends/slurm/probe.h"

static void take_figures(struct arena *a, const struct config *job, struct batch_request *request)
{
	static const struct config_entry options[] = { { "Partition", "--partition" },
		{ "NumNodes", "--nodes" }, { "NumTasks", "--ntasks" },
		{ "CPUs/Task", "--cpus-per-task" }, { "NtasksPerN:B:S:C", "--ntasks-per-node" },
		{ "MinMemoryNode", "--mem" }, { "MinMemoryCPU", "--mem-per-cpu" },
		{ "TresPerNode", "--gres" }, { "Features", "--constraint" },
		{ "TimeLimit", "--time" }, { "TimeMin", "--time-min" },
		{ "Reservation", "--reservation" } };
	for (size_t i = 0; i < COUNT_OF(options); i++) {
		const char *value = config_text(job, options[i].name);
		/* Of the nodes, a single number is only Slurm's estimate. */
		if (string_equals(options[i].name, "NumNodes") && !strchr(value, '-'))
			continue;
		if (*value && !string_equals(value, "N/A"))
			request_add(a, request, options[i].value, value,
			    (struct origin){ .text = arena_printf(a, "%s=%s", options[i].name,
			                         config_text(job, options[i].name)) });
	}
}

static void take_job(struct arena *a, const struct config *job, struct batch_request *request)
{
	const char *reason = config_text(job, "Reason");
	take_figures(a, job, request);
	if (slurm_number(job, "NumCPUs") < slurm_number(job, "NumTasks"))
		request_add(a, request, "--overcommit", "", (struct origin){ 0 });
	/* If Slurm itself cites a limit of the partition, the QOS does not lift it. */
	if (*config_text(job, "QOS") && !string_starts_with(reason, "Partition"))
		request_add(a, request, "--qos", config_text(job, "QOS"), (struct origin){ 0 });
	if (string_equals(config_value(job, "OverSubscribe"), "NO"))
		request_add(
		    a, request, "--exclusive", "", (struct origin){ .text = "OverSubscribe=NO" });
	request->has_started = !string_equals(config_value(job, "JobState"), "PENDING");
	request->comment = string_equals(reason, "None") ? NULL : reason;
	if (strstr(reason, "JobHeld") || strstr(reason, "Dependency") ||
	    strstr(reason, "BeginTime"))
		request_add_hold(a, request);
}

enum outcome slurm_read_job(
    struct arena *a, const char *native_id, struct batch_request *request, struct diags *d)
{
	struct child_result result = slurm_show(a, request->site, "job", native_id);
	if (result.exit_code != 0)
		return report_unread_job(&result, "Invalid job id", native_id, d);
	/* An array has a line for each task that runs, and one for those that wait. */
	const char *line = strstr(result.out, "JobState=PENDING");
	line = line ? line : result.out;
	struct config job = slurm_parse_line(a, arena_strndup(a, line, strcspn(line, "\n")));
	take_job(a, &job, request);
	return OUTCOME_OK;
}
