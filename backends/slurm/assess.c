/* A job's attempts: one for each partition that it names. No I/O. */
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "backends/slurm/cluster.h"
#include "base/units.h"

/* A whole node is charged --mem-per-cpu for every CPU that it has. */
#define RAM_PER_CPU "mem/cpu"

struct slurm_job {
	struct assessment *assessment;
	const struct entity *partition;
	struct attempt *attempt;
	int64_t nodes;      /* 0 where the tasks may land anywhere */
	int64_t cores_each; /* of a node, or else of a task */
};

/* [DAYS-]H:M:S, M:S, or minutes; 0 for no limit. */
static int64_t parse_time_s(const char *text)
{
	const char *dash = strchr(text, '-');
	int64_t total_s = dash ? amount_times(strtoll(text, NULL, 10), DAY_S) : 0;
	text = dash ? dash + 1 : text;
	const char *colon = strchr(text, ':');
	int64_t unit_s = dash || (colon && strchr(colon + 1, ':')) ? HOUR_S : MINUTE_S;
	for (; text && unit_s; text = strchr(text, ':'), text += text != NULL, unit_s /= 60)
		total_s += amount_times(larger_of(strtoll(text, NULL, 10), 0), unit_s);
	return total_s;
}

static const struct ask *find(const struct slurm_job *job, const char *names)
{
	return request_find(job->assessment->request, names);
}

/* 0 for UNLIMITED. */
static int64_t limit_of(const struct entity *owner, const char *key)
{
	return larger_of(smaller_of(strtoll(entity_text(owner, key), NULL, 10), INT32_MAX), 0);
}

/* The partition's figure for each CPU or node, else the cluster's. `kind` is DefMem or MaxMem. */
static struct ask memory_setting(const struct slurm_job *job, const char *kind)
{
	struct arena *a = job->assessment->arena;
	const struct entity *owners[] = { job->partition, &job->assessment->snapshot->settings };
	for (size_t i = 0; i < 2 * COUNT_OF(owners); i++) {
		const char *key = arena_printf(a, "%sPer%s", kind, i % 2 ? "Node" : "CPU");
		const char *where = i / 2 ? "slurm.conf" : job->attempt->place;
		if (limit_of(owners[i / 2], key))
			return (struct ask){ i % 2 ? "--mem" : "--mem-per-cpu",
				entity_text(owners[i / 2], key),
				{ NOWHERE,
				    arena_printf(a, "%s=%s of %s", key,
				        entity_text(owners[i / 2], key), where),
				    arena_printf(a, "change %s of %s", key, where) } };
	}
	return (struct ask){ 0 };
}

static void exceed(const struct slurm_job *job, const struct ask *ask, const char *key,
    const char *wanted, const char *bound)
{
	struct assessment *s = job->assessment;
	bool is_least = string_starts_with(key, "Min");
	attempt_add_cause(s, job->attempt, VERDICT_NEVER, ask->origin,
	    arena_printf(s->arena, "ask for at %s %s, or change %s of %s",
	        is_least ? "least" : "most", bound, key, job->attempt->place),
	    "%s is %s %s=%s of %s", wanted, is_least ? "below" : "above", key, bound,
	    job->attempt->place);
}

static void check_partition(const struct slurm_job *job)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	const char *state = entity_text(job->partition, "State");
	if (!string_equals(state, "UP") &&
	    !(s->request->is_queued && string_equals(state, "DRAIN")))
		attempt_add_cause(s, job->attempt, VERDICT_DOWN,
		    (struct origin){ .text = arena_printf(a, "State=%s", state) },
		    arena_printf(
		        a, "scontrol update PartitionName=%s State=UP", job->partition->name),
		    "%s is not up", job->attempt->place);

	const struct ask *time = find(job, "--time-min");
	time = time ? time : find(job, "--time -t");
	const char *max_time = entity_text(job->partition, "MaxTime");
	if (time && parse_time_s(max_time) && parse_time_s(time->value) > parse_time_s(max_time))
		exceed(
		    job, time, "MaxTime", format_duration(a, parse_time_s(time->value)), max_time);

	const struct ask *nodes = find(job, "--nodes -N");
	int64_t most = limit_of(job->partition, "MaxNodes");
	if (nodes && most && ask_count(nodes, 1) > most)
		exceed(job, nodes, "MaxNodes", format_count(a, ask_count(nodes, 1), "node"),
		    format_integer(a, most));
	int64_t least = limit_of(job->partition, "MinNodes");
	if (job->nodes && job->nodes < least && nodes)
		exceed(job, nodes, "MinNodes", format_count(a, job->nodes, "node"),
		    format_integer(a, least));
}

static void need_memory(struct slurm_job *job, struct needs *needs)
{
	struct arena *a = job->assessment->arena;
	const struct ask *own = find(job, "--mem --mem-per-cpu");
	struct ask fallback = memory_setting(job, "DefMem");
	struct ask most = memory_setting(job, "MaxMem");
	const struct ask *ask = own ? own : &fallback;
	bool is_booked = strcasestr(
	    entity_text(&job->assessment->snapshot->settings, "SelectTypeParameters"), "memory");
	bool is_per_cpu = string_equals(ask->name, "--mem-per-cpu");
	int64_t size_bytes = 0;
	int64_t most_bytes = 0;
	if (!ask->name || !parse_size_bytes(ask->value, MIB_BYTES, &size_bytes) || !size_bytes ||
	    (!is_booked && (!own || is_per_cpu)))
		return;
	parse_size_bytes(most.name ? most.value : "0", MIB_BYTES, &most_bytes);
	struct need need = { NODE_RAM, size_bytes, UNIT_BYTES, is_per_cpu, "RAM", ask->origin };
	if (is_per_cpu && job->attempt->wants_idle_nodes) {
		need = (struct need){ RAM_PER_CPU, size_bytes, UNIT_BYTES, false,
			"RAM for each CPU", ask->origin };
	} else if (is_per_cpu && job->cores_each > 1) {
		need.amount = amount_times(size_bytes, job->cores_each);
		need.origin.text = arena_printf(
		    a, "%s, for each of %" PRId64 " CPUs", need.origin.text, job->cores_each);
	}
	if (own && string_equals(most.name, "--mem") && need.amount > most_bytes)
		exceed(job, ask, "MaxMemPerNode", format_amount(a, need.amount, UNIT_BYTES),
		    most.value);
	/* Slurm meets MaxMemPerCPU by giving the job more CPUs. */
	if (own && job->nodes && string_equals(most.name, "--mem-per-cpu") &&
	    divide_up(need.amount, most_bytes) > job->cores_each) {
		most.origin.text = arena_printf(
		    a, "%s, by which %s takes more CPUs", most.origin.text, ask->origin.text);
		needs->items[0] = need_of_cores(divide_up(need.amount, most_bytes), most.origin);
	}
	VECTOR_PUSH(a, needs, need);
}

static void need_gres_and_features(const struct slurm_job *job, struct needs *needs)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	const struct ask *gres = find(job, "--gres");
	struct strings entries = strings_split(a, gres ? gres->value : "", ",");
	FOR_EACH (entry, &entries) {
		int64_t count;
		const char *name = slurm_parse_gres(a, *entry, &count);
		if (gres && count > 0 && strcasecmp(*entry, "none") != 0)
			VECTOR_PUSH(a, needs,
			    (struct need){ name, count, UNIT_COUNT, false,
			        name + strlen(SLURM_GRES), gres->origin });
	}
	const struct ask *constraint = find(job, "--constraint -C");
	if (constraint && strpbrk(constraint->value, "|[*(")) {
		strings_add(a, &s->doubts,
		    arena_printf(a, "the constraint %s is not judged", constraint->value));
	} else if (constraint) {
		struct strings features = strings_split(a, constraint->value, "&,");
		FOR_EACH (feature, &features)
			VECTOR_PUSH(a, needs, need_of_property(a, *feature, constraint->origin));
	}
}

static void add_share(struct slurm_job *job)
{
	struct arena *a = job->assessment->arena;
	const struct ask *nodes = find(job, "--nodes -N");
	const struct ask *tasks = find(job, "--ntasks -n");
	const struct ask *threads = find(job, "--cpus-per-task -c");
	const struct ask *width = find(job, "--ntasks-per-node");
	const char *range = nodes ? strchr(nodes->value, '-') : NULL;
	bool is_fixed = nodes && (!range || strtoll(range + 1, NULL, 10) == ask_count(nodes, 1));
	job->nodes = is_fixed ? ask_count(nodes, 1) : 0;
	int64_t task_count = ask_count(tasks, larger_of(job->nodes, 1));
	/* Several nodes get --ntasks-per-node each or, without it, any number from 1. */
	int64_t tasks_each = job->nodes == 1 ? task_count : ask_count(job->nodes ? width : NULL, 1);
	const struct ask *blamed = tasks_each > 1 ? (job->nodes == 1 ? tasks : width) : threads;
	struct origin origin =
	    blamed ? blamed->origin : (struct origin){ .text = "the default of one CPU" };
	job->cores_each = tasks_each * ask_count(threads, 1);

	struct share share = { .count = job->nodes ? job->nodes : task_count };
	VECTOR_PUSH(a, &share.needs, need_of_cores(job->cores_each, origin));
	need_memory(job, &share.needs);
	need_gres_and_features(job, &share.needs);
	VECTOR_PUSH(a, &job->attempt->shares, share);
	job->attempt->may_share_nodes = !job->nodes;
	job->attempt->most_nodes = limit_of(job->partition, "MaxNodes");
	const struct ask *counted = job->nodes ? nodes : tasks;
	job->attempt->layout_origin = counted ? counted->origin : origin;
}

static void add_nodes(const struct slurm_job *job)
{
	struct arena *a = job->assessment->arena;
	int64_t most_cores = limit_of(job->partition, "MaxCPUsPerNode");
	FOR_EACH (node, &job->assessment->snapshot->nodes) {
		if (!strings_contain(&node->queues, job->partition->name))
			continue;
		struct node offer = node_copy(a, node);
		int64_t cores = node_total(node, NODE_CORES);
		node_set_capacity(a, &offer, RAM_PER_CPU,
		    node_total(node, NODE_RAM) / larger_of(cores, 1), INT64_MAX);
		if (most_cores)
			node_set_capacity(a, &offer, NODE_CORES, smaller_of(cores, most_cores),
			    node_free(node, NODE_CORES));
		VECTOR_PUSH(a, &job->attempt->nodes, offer);
	}
}

static void attempt_partition(struct assessment *s, const struct entity *partition)
{
	struct slurm_job job = { .assessment = s,
		.partition = partition,
		.attempt = assessment_add_attempt(
		    s, arena_printf(s->arena, "partition %s", partition->name)) };
	job.attempt->wants_idle_nodes = find(&job, "--exclusive");
	add_nodes(&job);
	add_share(&job);
	check_partition(&job);
	attempt_check_array(s, job.attempt, "MaxArraySize", 1);
}

void slurm_assess(struct assessment *s)
{
	const struct ask *chosen = request_find(s->request, "--partition -p " ASK_QUEUE);
	struct strings names = strings_split(s->arena, chosen ? chosen->value : "", ",");
	FOR_EACH (partition, &s->snapshot->queues)
		if (chosen ? strings_contain(&names, partition->name)
		           : string_equals(entity_value(partition, "Default"), "YES"))
			attempt_partition(s, partition);
	if (s->attempts.count)
		return;
	struct attempt *attempt = assessment_add_attempt(s, NULL);
	if (chosen)
		assessment_add_unknown(
		    s, attempt, "partition", chosen->value, chosen->origin, &s->snapshot->queues);
	else
		attempt_add_cause(s, attempt, VERDICT_NEVER, (struct origin){ 0 },
		    "name one in the job or in site.queue",
		    "the job names no partition, and none is the default");
}
