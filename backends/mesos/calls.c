/* The master drops keys that it does not know without a word, so each of them is tested. */
#include "backends/mesos/calls.h"

#include <inttypes.h>

#include "backends/wrapper/wrapper.h"
#include "base/json_path.h"
#include "base/json_text.h"
#include "base/units.h"

enum { SAVING_GRACE_S = 60, UNLIMITED_WALL_S = 3650 * DAY_S };
#define SECOND_NS INT64_C(1000000000)

/* The most by which a holder can start before its lead. */
static int64_t head_start_s(const struct site *site)
{
	return 3 * site->site_timeout_seconds.number;
}

struct task_scripts mesos_scripts(struct arena *a, const struct prepared_job *prepared)
{
	struct shell node = { .text.arena = a };
	mesos_add_node_code(&node, prepared, "$CEBATCH_ARRAY_TASK");
	const char *code = text_string(&node.text);
	const struct wrapper_host host = {
		.job_id = "$CEBATCH_FRAMEWORK_ID",
		.array_index = "CEBATCH_ARRAY_TASK + 1",
		.setup = arena_printf(a, "%scebatch_write_node_file\n", code),
		.enforces_nothing = true,
		.sandbox_dir = "$cebatch_sandbox/job",
	};
	return (struct task_scripts){ wrapper_render(a, prepared, &host),
		arena_printf(a, "%scebatch_job_id=%s\n%s%scebatch_hold_host %" PRId64 "\n",
		    shell_preamble, host.job_id, code, embedded_backends_wrapper_processes_sh,
		    head_start_s(prepared->plan->site)) };
}

/* Mesos kills without notice, so where the wrapper must save outputs it ends the job itself. */
int64_t mesos_time_limit_s(const struct prepared_job *prepared)
{
	struct amount wall_s = prepared->plan->sizes.wall_s;
	return wall_s.value +
	    (wall_s.is_set && prepared_job_needs_notice(prepared) ? SAVING_GRACE_S : 0);
}

const char *mesos_task_id(struct arena *a, int64_t task, int64_t rank)
{
	return arena_printf(a, "cebatch.%" PRId64 ".%" PRId64, task, rank);
}

bool mesos_task_id_parse(struct arena *a, const char *id, int64_t *task, int64_t *rank)
{
	struct strings words = strings_split(a, id, ".");
	return words.count == 3 && string_equals(words.items[0], "cebatch") &&
	    parse_integer(words.items[1], task) && parse_integer(words.items[2], rank) &&
	    *task >= 0 && *rank >= 0;
}

static json_t *id_of(const char *value)
{
	return json_pack("{s:s}", "value", value);
}

static json_t *ids_of(const struct strings *values)
{
	json_t *ids = json_array();
	FOR_EACH (value, values)
		json_array_append_new(ids, id_of(*value));
	return ids;
}

/* Takes `details`, which may be NULL. */
static const char *call(struct arena *a, const char *framework_id, const char *type,
    const char *details_key, json_t *details)
{
	return json_to_text(a,
	    json_pack("{s:s, s:o, s:o*}", "type", type, "framework_id", id_of(framework_id),
	        details_key, details),
	    JSON_COMPACT);
}

const char *mesos_subscribe_call(struct arena *a, const struct prepared_job *prepared)
{
	const struct plan *plan = prepared->plan;
	json_t *capabilities =
	    json_pack("[{s:s}, {s:s}]", "type", "MULTI_ROLE", "type", "PARTITION_AWARE");
	if (plan->sizes.gpus.is_set)
		json_array_append_new(capabilities, json_pack("{s:s}", "type", "GPU_RESOURCES"));
	/* The timer starts when we detach, and kills the job when it runs out. */
	json_int_t failover_s = plan->site->mesos_result_seconds.number +
	    (plan->sizes.wall_s.is_set ? mesos_time_limit_s(prepared) : UNLIMITED_WALL_S);
	json_t *framework = json_pack("{s:o, s:s+, s:[o], s:I, s:b, s:o}", "user",
	    json_from_text(a, mesos_user(a, plan->site)), "name", MESOS_FRAMEWORK_PREFIX,
	    prepared->tag, "roles", json_from_text(a, mesos_role(a, plan).text), "failover_timeout",
	    failover_s, "checkpoint", true, "capabilities", capabilities);
	return json_to_text(a,
	    json_pack(
	        "{s:s, s:{s:o}}", "type", "SUBSCRIBE", "subscribe", "framework_info", framework),
	    JSON_COMPACT);
}

static json_t *resources_of(const struct offered_resources *offered)
{
	json_t *resources = json_array();
	FOR_EACH (resource, offered) {
		json_t *entry = json_loads(resource->entry_json, 0, NULL);
		json_t *amount = resource->thousandths % THOUSANDTHS
		    ? json_real((double)resource->thousandths / THOUSANDTHS)
		    : json_integer(resource->thousandths / THOUSANDTHS);
		json_object_set_new(entry, "scalar", json_pack("{s:o}", "value", amount));
		json_array_append_new(resources, entry);
	}
	return resources;
}

static void add_pair(
    struct arena *a, json_t *pairs, const char *kind, const char *name, const char *value)
{
	if (value)
		json_array_append_new(
		    pairs, json_pack("{s:s, s:o}", kind, name, "value", json_from_text(a, value)));
}

static json_t *variables_of(struct arena *a, const char *framework_id,
    const struct placement *placement, const struct part *part)
{
	struct text hosts = { .arena = a };
	for (const struct part *peer = part;
	     !part->rank && peer < placement->items + placement->count && peer->task == part->task;
	     peer++)
		text_add_item(
		    &hosts, " ", arena_printf(a, "%s:%" PRId64, peer->offer->host, peer->cores));
	json_t *variables = json_array();
	add_pair(a, variables, "name", "CEBATCH_FRAMEWORK_ID", framework_id);
	add_pair(a, variables, "name", "CEBATCH_ARRAY_TASK", format_integer(a, part->task));
	add_pair(a, variables, "name", "CEBATCH_NODE_RANK", format_integer(a, part->rank));
	add_pair(a, variables, "name", "CEBATCH_HOSTS", hosts.data);
	return variables;
}

static json_t *task_info(struct arena *a, const struct prepared_job *prepared,
    const struct part *part, const char *script, json_t *variables)
{
	const struct plan *plan = prepared->plan;
	json_t *labels = json_array();
	add_pair(a, labels, "key", "cebatch_tag", prepared->tag);
	add_pair(a, labels, "key", "cebatch_project", plan->project.text);
	json_t *command = json_pack("{s:b, s:s, s:{s:o}, s:[s, s, o]}", "shell", false, "value",
	    plan->setup_files.count ? "/bin/bash" : "/bin/sh", "environment", "variables",
	    variables, "arguments", plan->setup_files.count ? "bash" : "sh", "-c",
	    json_from_text(a, script));
	json_t *limit = NULL;
	if (plan->sizes.wall_s.is_set)
		limit = json_pack("{s:I}", "nanoseconds",
		    (json_int_t)SECOND_NS *
		        (mesos_time_limit_s(prepared) +
		            (part->rank ? head_start_s(plan->site) : 0)));
	return json_pack("{s:s, s:o, s:o, s:o, s:o*, s:{s:o}, s:o}", "name",
	    submission_job_name(a, plan->job).text, "task_id",
	    id_of(mesos_task_id(a, part->task, part->rank)), "agent_id",
	    id_of(part->offer->agent_id), "resources", resources_of(&part->resources),
	    "max_completion_time", limit, "labels", "labels", labels, "command", command);
}

const char *mesos_accept_call(struct arena *a, const struct prepared_job *prepared,
    const struct task_scripts *scripts, const char *framework_id, const struct placement *placement,
    const struct offer *agent)
{
	json_t *tasks = json_array();
	FOR_EACH (part, placement)
		if (part->offer == agent)
			json_array_append_new(tasks,
			    task_info(a, prepared, part,
			        part->rank ? scripts->holder : scripts->lead,
			        variables_of(a, framework_id, placement, part)));
	return call(a, framework_id, "ACCEPT", "accept",
	    json_pack("{s:o, s:{s:i}, s:[{s:s, s:{s:o}}]}", "offer_ids", ids_of(&agent->ids),
	        "filters", "refuse_seconds", 0, "operations", "type", "LAUNCH", "launch",
	        "task_infos", tasks));
}

const char *mesos_decline_call(
    struct arena *a, const char *framework_id, const struct strings *offer_ids, double refuse_s)
{
	return call(a, framework_id, "DECLINE", "decline",
	    json_pack("{s:o, s:{s:f}}", "offer_ids", ids_of(offer_ids), "filters", "refuse_seconds",
	        refuse_s));
}

const char *mesos_acknowledge_call(struct arena *a, const char *framework_id, const json_t *status)
{
	return call(a, framework_id, "ACKNOWLEDGE", "acknowledge",
	    json_pack("{s:o, s:o, s:s}", "agent_id", id_of(json_text_at(status, "agent_id.value")),
	        "task_id", id_of(json_text_at(status, "task_id.value")), "uuid",
	        json_text_at(status, "uuid")));
}

const char *mesos_bare_call(struct arena *a, const char *framework_id, const char *type)
{
	return call(a, framework_id, type, "", NULL);
}
