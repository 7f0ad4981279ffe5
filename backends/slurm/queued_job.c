#include "backends/slurm/queued_job.h"

#include <time.h>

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
		{ "Reservation", "--reservation" }, { "Account", "--account" },
		{ "ReqNodeList", "--nodelist" }, { "ExcNodeList", "--exclude" },
		{ "Licenses", "--licenses" }, { "TresPerJob", "--gpus" } };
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

/* squeue(1) lists the reasons. Those that depend on a partition or its nodes are left to the fit.
 */
static void take_reason(struct arena *a, const struct config *job, struct batch_request *request)
{
	const char *reason = config_text(job, "Reason");
	bool is_limit = string_starts_with(reason, "Assoc") || string_starts_with(reason, "QOS") ||
	    string_starts_with(reason, "Max");
	bool is_final = (is_limit &&
	                    (strstr(reason, "PerJob") || strstr(reason, "PerNode") ||
	                        strstr(reason, "QOSMin"))) ||
	    word_is_among(reason, "QOSNotAllowed AccountNotAllowed InvalidQOS BadConstraints");
	int64_t eligible_epoch_s = listed_epoch_s(config_text(job, "EligibleTime"));
	const char *text =
	    arena_printf(a, "Slurm keeps the job waiting, for the reason %s", reason);
	if (string_equals(reason, "DependencyNeverSatisfied"))
		request_add_said(a, request, VERDICT_NEVER, "cancel it, or remove the dependency",
		    "the job depends on another, which did not end as it should");
	else if (strstr(reason, "JobHeld") || strstr(reason, "held") ||
	    strstr(reason, "Dependency"))
		request_add_hold(a, request);
	else if (string_equals(reason, "BeginTime") && eligible_epoch_s > time(NULL))
		cause_set_until(a,
		    request_add_said(
		        a, request, VERDICT_LATER, "wait", "the job waits for its start time"),
		    eligible_epoch_s, time(NULL));
	else if (is_final && !strchr(config_text(job, "Partition"), ','))
		request->at_least = (struct cause){ VERDICT_NEVER, text,
			.fix = "ask for less, or change that limit" };
	else if (is_limit || string_starts_with(reason, "ReqNodeNotAvail") ||
	    word_is_among(reason, "Resources Priority Licenses Reservation JobArrayTaskLimit"))
		request->at_least = (struct cause){ VERDICT_LATER, text, .fix = "wait" };
	request->is_planned =
	    *config_text(job, "SchedNodeList") && string_equals(reason, "Resources");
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
	if (string_equals(config_value(job, "OverSubscribe"), "USER"))
		request_add(a, request, "--exclusive", "user", (struct origin){ 0 });
	request->has_started =
	    !word_is_among(config_text(job, "JobState"), "PENDING REQUEUE_HOLD SPECIAL_EXIT");
	request->comment = string_equals(reason, "None") ? NULL : reason;
	request->owner = owner_named(a, text_before(a, config_text(job, "UserId"), "("));
	int64_t submitted_epoch_s = listed_epoch_s(config_text(job, "SubmitTime"));
	request->waited_s = submitted_epoch_s ? time(NULL) - submitted_epoch_s : 0;
	take_reason(a, job, request);
}

enum outcome slurm_read_job(
    struct arena *a, const char *native_id, struct batch_request *request, struct diags *d)
{
	struct child_result result = slurm_show(a, request->site, "job", native_id);
	if (result.exit_code != 0)
		return report_unread_job(&result, "Invalid job id", native_id, d);
	/* An array has a line for each task that runs, and one for those that wait. */
	const char *pending = strstr(result.out, "JobState=PENDING");
	const char *line = result.out;
	/* The job's name, which may imitate any field, ends before UserId. */
	for (const char *next = line;
	     pending && (next = strstr(next + 1, " UserId=")) && next < pending;)
		line = next;
	struct config job = slurm_parse_line(a, arena_strndup(a, line, strcspn(line, "\n")));
	take_job(a, &job, request);
	if (word_is_among(config_text(&job, "JobState"), "CANCELLED DEADLINE") &&
	    !*config_text(&job, "NodeList")) {
		diag_error(d, NOWHERE, "no-such-job",
		    "job %s left the queue as %s before it started", native_id,
		    config_text(&job, "JobState"));
		return OUTCOME_NO_INPUT;
	}
	return OUTCOME_OK;
}
