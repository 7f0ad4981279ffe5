/* The cluster and a queued job, from scontrol show. */
#include <inttypes.h>
#include <stdlib.h>

#include "backends/slurm/cluster.h"
#include "base/units.h"

/* "Key=value" words. Free text such as Reason= may imitate more, so the first of a key counts. */
static struct entity parse_line(struct arena *a, const char *line)
{
	struct entity entity = { 0 };
	struct strings words = strings_split(a, line, BLANKS);
	FOR_EACH (word, &words) {
		const char *equals = strchr(*word, '=');
		const char *key = arena_strndup(a, *word, strcspn(*word, "="));
		if (equals && !entity_value(&entity, key))
			entity_set(
			    a, &entity, key, string_equals(equals, "=(null)") ? "" : equals + 1);
	}
	entity.name = entity.count ? entity.items[0].value : NULL;
	return entity;
}

static struct entity only(struct arena *a, const struct entity *entity, const char *keys)
{
	struct entity kept = { .name = entity->name };
	struct strings wanted = strings_split(a, keys, " ");
	FOR_EACH (fact, entity)
		if (strings_contain(&wanted, fact->name))
			entity_set(a, &kept, fact->name, fact->value);
	return kept;
}

static int64_t number_of(const struct entity *entity, const char *key)
{
	return larger_of(smaller_of(strtoll(entity_text(entity, key), NULL, 10), INT32_MAX), 0);
}

const char *slurm_parse_gres(struct arena *a, const char *text, int64_t *count)
{
	text += string_starts_with(text, "gres:") || string_starts_with(text, "gres/")
	    ? strlen("gres:")
	    : 0;
	struct strings words = strings_split(a, arena_strndup(a, text, strcspn(text, "(")), ":=");
	*count = 1;
	if (words.count > 1 && parse_size_bytes(words.items[words.count - 1], 1, count))
		words.count--;
	return arena_printf(a, SLURM_GRES "%s", strings_join(a, &words, ":"));
}

static void add_gres(
    struct arena *a, struct node *node, const char *name, int64_t count, const struct entity *used)
{
	int64_t total = node_total(node, name) + smaller_of(count, CAPACITY_UNBOUNDED);
	node_set_capacity(a, node, name, total, total - number_of(used, name));
}

static struct node node_from(struct arena *a, const struct entity *listed)
{
	static const char *const down_states[] = { "DOWN", "DRAIN", "FAIL", "FUTURE", "INVAL",
		"MAINT", "NOT_RESPONDING", "UNKNOWN", "*" };
	struct node node = { .hosts = listed->name, .count = 1 };
	const char *state = string_replace(a, entity_text(listed, "State"), "POWERED_DOWN", "");
	state = string_replace(a, string_replace(a, state, "POWERING_DOWN", ""), "POWER_DOWN", "");
	for (size_t i = 0; i < COUNT_OF(down_states); i++)
		node.is_down |= strstr(state, down_states[i]) != NULL;
	int64_t cores = number_of(listed, entity_value(listed, "CPUEfctv") ? "CPUEfctv" : "CPUTot");
	int64_t ram_mib = number_of(listed, "RealMemory") - number_of(listed, "MemSpecLimit");
	node_set_capacity(a, &node, NODE_CORES, cores, cores - number_of(listed, "CPUAlloc"));
	node_set_capacity(a, &node, NODE_RAM, ram_mib * MIB_BYTES,
	    (ram_mib - number_of(listed, "AllocMem")) * MIB_BYTES);
	node.properties = strings_split(a, entity_text(listed, "AvailableFeatures"), ",");
	node.queues = strings_split(a, entity_text(listed, "Partitions"), ",");

	struct entity used =
	    parse_line(a, string_replace(a, entity_text(listed, "AllocTRES"), ",", " "));
	struct strings entries = strings_split(a, entity_text(listed, "Gres"), ",");
	FOR_EACH (entry, &entries) {
		int64_t count;
		const char *name =
		    slurm_parse_gres(a, string_replace(a, *entry, ":no_consume", ""), &count);
		if (!strchr(LETTERS, **entry))
			continue; /* the rest of a list of sockets, such as (S:0,1) */
		add_gres(a, &node, name, count, &used);
		if (strchr(name, ':'))
			add_gres(
			    a, &node, arena_strndup(a, name, strcspn(name, ":")), count, &used);
	}
	return node;
}

static struct child_result show(
    struct arena *a, const struct site *site, const char *what, const char *id)
{
	struct child scontrol =
	    slurm_command(a, site, CHILD_ARGV("scontrol", "--all", "--oneliner", "show", what, id));
	return child_run(a, &scontrol);
}

static void take_config(struct arena *a, const char *text, struct snapshot *snapshot)
{
	struct entity config = parse_line(a, string_replace(a, text, " ", ""));
	snapshot->settings = only(a, &config,
	    "SelectType SelectTypeParameters DefMemPerCPU DefMemPerNode MaxMemPerCPU MaxMemPerNode "
	    "MaxArraySize EnforcePartLimits AccountingStorageEnforce GresTypes SchedulerType");
	if (*entity_text(&config, "JobSubmitPlugins"))
		snapshot->rewriter = arena_printf(
		    a, "JobSubmitPlugins = %s", entity_text(&config, "JobSubmitPlugins"));
	if (!string_equals(entity_value(&config, "AccountingStorageEnforce"), "none"))
		strings_add(
		    a, &snapshot->unseen, "the limits of accounts and of each QOS are not read");
}

enum outcome slurm_probe(
    struct arena *a, const struct site *site, struct snapshot *snapshot, struct diags *d)
{
	static const char *const subjects[] = { "config", "partition", "node" };
	const char *texts[COUNT_OF(subjects)];
	for (size_t i = 0; i < COUNT_OF(subjects); i++) {
		struct child_result result = show(a, site, subjects[i], NULL);
		if (result.exit_code != 0) {
			diag_error(d, NOWHERE, "scheduler-unavailable", "%s", result.words);
			return OUTCOME_TRY_LATER;
		}
		texts[i] = result.out;
	}
	take_config(a, texts[0], snapshot);
	struct strings lines =
	    strings_split(a, arena_printf(a, "%s\n%s", texts[1], texts[2]), "\n");
	FOR_EACH (line, &lines) {
		struct entity listed = parse_line(a, *line);
		if (string_starts_with(*line, "NodeName="))
			VECTOR_PUSH(a, &snapshot->nodes, node_from(a, &listed));
		else if (string_starts_with(*line, "PartitionName="))
			VECTOR_PUSH(a, &snapshot->queues,
			    only(a, &listed,
			        "Default State MaxTime DefaultTime MinNodes MaxNodes "
			        "MaxCPUsPerNode "
			        "DefMemPerCPU DefMemPerNode MaxMemPerCPU MaxMemPerNode "
			        "OverSubscribe"));
	}
	return OUTCOME_OK;
}

static void take_job(struct arena *a, const struct entity *job, struct batch_request *request)
{
	static const struct fact options[] = { { "Partition", "--partition" },
		{ "NumNodes", "--nodes" }, { "NumTasks", "--ntasks" },
		{ "CPUs/Task", "--cpus-per-task" }, { "NtasksPerN:B:S:C", "--ntasks-per-node" },
		{ "MinCPUsNode", "--mincpus" }, { "MinMemoryNode", "--mem" },
		{ "MinMemoryCPU", "--mem-per-cpu" }, { "TresPerNode", "--gres" },
		{ "Features", "--constraint" }, { "TimeLimit", "--time" },
		{ "TimeMin", "--time-min" }, { "Reservation", "--reservation" } };
	for (size_t i = 0; i < COUNT_OF(options); i++) {
		const char *value = entity_text(job, options[i].name);
		/* Of the nodes, a single number is only Slurm's estimate of the least. */
		if (string_equals(options[i].name, "NumNodes") && !strchr(value, '-'))
			value = arena_printf(a, "%s-%" PRId64, value, JOB_MOST_CORES);
		if (*value && !string_equals(value, "N/A"))
			request_add(a, request, options[i].value, value,
			    (struct origin){ .text = arena_printf(a, "%s=%s", options[i].name,
			                         entity_text(job, options[i].name)) });
	}
	const char *reason = entity_text(job, "Reason");
	if (string_equals(entity_value(job, "OverSubscribe"), "NO"))
		request_add(
		    a, request, "--exclusive", "", (struct origin){ .text = "OverSubscribe=NO" });
	request->has_started = !string_equals(entity_value(job, "JobState"), "PENDING");
	request->comment = string_equals(reason, "None") ? NULL : reason;
	if (strstr(reason, "JobHeld") || strstr(reason, "Dependency") ||
	    strstr(reason, "BeginTime"))
		request->held_reason = "the job is held, or waits for a time or another job";
}

enum outcome slurm_read_job(
    struct arena *a, const char *native_id, struct batch_request *request, struct diags *d)
{
	struct child_result result = show(a, request->site, "job", native_id);
	if (result.exit_code != 0)
		return report_unread_job(&result, "Invalid job id", native_id, d);
	/* An array has a line for each task that runs, and one for those that wait. */
	const char *line = strstr(result.out, "JobState=PENDING");
	line = line ? line : result.out;
	struct entity job = parse_line(a, arena_strndup(a, line, strcspn(line, "\n")));
	take_job(a, &job, request);
	return OUTCOME_OK;
}
