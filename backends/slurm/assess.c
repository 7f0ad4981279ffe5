#include "backends/slurm/assess.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "backends/slurm/limits.h"
#include "backends/slurm/probe.h"
#include "base/units.h"

/* A whole node is charged --mem-per-cpu for every CPU that it has. */
#define RAM_PER_CPU "mem/cpu"
/* Of the whole node, of which a partition may offer only some. */
#define BUSY_CORES "(busy)"

struct slurm_job {
	struct assessment *assessment;
	const struct config *partition;
	struct queue_fit *fit;
	int64_t nodes;     /* 0 where the tasks may land anywhere */
	struct need cores; /* of a node, or else of a task */
};

/* Slurm lets MINUTES, DAYS-H and DAYS-H:M leave out the rest of the clock. 0 for no limit. */
static int64_t time_limit_s(const struct slurm_job *job, const char *text)
{
	const char *colon = strchr(text, ':');
	const char *rest = colon ? "" : ":00";
	if (strchr(text, '-') && colon == strrchr(text, ':'))
		rest = colon ? ":00" : ":00:00";
	int64_t limit_s;
	text = arena_printf(job->assessment->arena, "%s%s", text, rest);
	return parse_duration_s(text, &limit_s) ? limit_s : 0;
}

static const struct scheduler_option *find(const struct slurm_job *job, const char *names)
{
	return request_find(job->assessment->request, names);
}

static const char *setting_of(const struct slurm_job *job, const char *key)
{
	return config_text(&job->assessment->snapshot->settings, key);
}

/* sbatch lowers --nodes to --ntasks. */
static const struct scheduler_option *find_nodes(const struct slurm_job *job)
{
	const struct scheduler_option *nodes = find(job, "--nodes");
	const struct scheduler_option *tasks = find(job, "--ntasks");
	bool is_lowered = nodes && tasks && !job->assessment->request->is_queued &&
	    option_count(tasks, 1) < option_count(nodes, 1);
	return is_lowered ? tasks : nodes;
}

/* The upper end of --nodes=2-4. */
static int64_t max_nodes_of(const struct scheduler_option *nodes)
{
	const char *dash = strchr(nodes->value, '-');
	return dash ? option_count(&(struct scheduler_option){ .value = dash + 1 }, JOB_MAX_CORES)
	            : option_count(nodes, 1);
}

/* The partition's figure for each CPU or node, else the cluster's. `kind` is DefMem or MaxMem. */
static struct scheduler_option memory_setting(const struct slurm_job *job, const char *kind)
{
	static const struct config_entry forms[] = { { "PerCPU", "--mem-per-cpu" },
		{ "PerNode", "--mem" } };
	struct arena *a = job->assessment->arena;
	const struct config *owners[] = { job->partition, &job->assessment->snapshot->settings };
	for (size_t i = 0; i < COUNT_OF(owners); i++) {
		const char *where = owners[i] == job->partition ? job->fit->place : "slurm.conf";
		for (size_t j = 0; j < COUNT_OF(forms); j++) {
			const char *key = arena_printf(a, "%s%s", kind, forms[j].name);
			const char *value = config_text(owners[i], key);
			if (slurm_number(owners[i], key))
				return (struct scheduler_option){ forms[j].value, value,
					{ NOWHERE,
					    arena_printf(a, "%s=%s of %s", key, value, where),
					    arena_printf(a, "change %s of %s", key, where) } };
		}
	}
	return (struct scheduler_option){ 0 };
}

static void exceed(const struct slurm_job *job, const struct scheduler_option *option,
    const char *key, const char *wanted, const char *bound)
{
	struct assessment *s = job->assessment;
	bool is_least = string_starts_with(key, "Min");
	fit_add_cause(s, job->fit, VERDICT_NEVER, option->origin,
	    arena_printf(s->arena, "ask for at %s %s, or change %s of %s",
	        is_least ? "least" : "most", bound, key, job->fit->place),
	    "%s is %s %s=%s of %s", wanted, is_least ? "below" : "above", key, bound,
	    job->fit->place);
}

static void check_state(const struct slurm_job *job)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	const char *state = config_text(job->partition, "State");
	if (string_equals(state, "UP") || (s->request->is_queued && string_equals(state, "DRAIN")))
		return;
	fit_add_cause(s, job->fit, VERDICT_DOWN,
	    (struct origin){ .text = arena_printf(a, "State=%s", state) },
	    arena_printf(a, "scontrol update PartitionName=%s State=UP", job->partition->name),
	    "%s is not up", job->fit->place);
}

/* Such a job shows the defaults of one partition, but gets those of each. */
static bool waits_in_several_partitions(const struct slurm_job *job)
{
	const struct scheduler_option *chosen = find(job, "--partition");
	return job->assessment->request->is_queued && chosen && strchr(chosen->value, ',');
}

static bool may_be_default_time(const struct slurm_job *job, const struct scheduler_option *time)
{
	bool is_a_default = false;
	FOR_EACH (partition, &job->assessment->snapshot->queues)
		is_a_default |= string_equals(time->value, config_value(partition, "MaxTime")) ||
		    string_equals(time->value, config_value(partition, "DefaultTime"));
	return is_a_default && waits_in_several_partitions(job);
}

static void check_time(const struct slurm_job *job)
{
	const struct scheduler_option *time = find(job, "--time-min");
	time = time ? time : find(job, "--time");
	const char *max_time = config_text(job->partition, "MaxTime");
	if (!time || !time_limit_s(job, max_time) || may_be_default_time(job, time))
		return;
	int64_t wanted_s = time_limit_s(job, time->value);
	if (wanted_s > time_limit_s(job, max_time))
		exceed(job, time, "MaxTime", format_duration(job->assessment->arena, wanted_s),
		    max_time);
	else if (time == find(job, "--time") &&
	    (string_equals(time->value, "0") || strcasecmp(time->value, "UNLIMITED") == 0))
		exceed(job, time, "MaxTime", "unlimited time", max_time);
}

static void check_node_count(const struct slurm_job *job, const struct slurm_charge *charge)
{
	struct arena *a = job->assessment->arena;
	const struct scheduler_option *nodes = find_nodes(job);
	int64_t most = slurm_qos_has_flag(charge, "PartitionMaxNodes")
	    ? 0
	    : slurm_number(job->partition, "MaxNodes");
	int64_t least = slurm_qos_has_flag(charge, "PartitionMinNodes")
	    ? 0
	    : slurm_number(job->partition, "MinNodes");
	job->fit->max_nodes = most;
	if (nodes && most && option_count(nodes, 1) > most)
		exceed(job, nodes, "MaxNodes", format_count(a, option_count(nodes, 1), "node"),
		    format_integer(a, most));
	if (nodes && max_nodes_of(nodes) < least)
		exceed(job, nodes, "MinNodes", format_count(a, max_nodes_of(nodes), "node"),
		    format_integer(a, least));
}

/* 0 if there is no such ask, or if it is no size. */
static int64_t bytes_of(const struct scheduler_option *option)
{
	int64_t size_bytes;
	return option->name && parse_size_bytes(option->value, MIB_BYTES, &size_bytes)
	    ? smaller_of(size_bytes, CAPACITY_UNBOUNDED)
	    : 0;
}

/* Slurm meets MaxMemPerCPU by giving the job more CPUs. Returns what is left of the ask's size. */
static int64_t spread_over_cpus(struct slurm_job *job, const struct scheduler_option *option,
    const struct scheduler_option *most)
{
	int64_t size_bytes = bytes_of(option);
	int64_t factor = divide_up(size_bytes, larger_of(bytes_of(most), 1));
	bool is_per_cpu = string_equals(option->name, "--mem-per-cpu");
	int64_t cores = is_per_cpu ? amount_times(job->cores.amount, factor) : factor;
	if (cores > job->cores.amount && (is_per_cpu || job->nodes) &&
	    option == find(job, option->name)) {
		job->cores = need_of_cores(cores, most->origin);
		job->cores.origin.text = arena_printf(job->assessment->arena,
		    "%s, by which %s takes more CPUs", most->origin.text, option->origin.text);
	}
	return is_per_cpu ? size_bytes / factor : size_bytes;
}

static bool may_be_default_memory(
    const struct slurm_job *job, const struct scheduler_option *memory)
{
	if (!waits_in_several_partitions(job))
		return false;
	struct slurm_job elsewhere = *job;
	FOR_EACH (partition, &job->assessment->snapshot->queues) {
		elsewhere.partition = partition;
		struct scheduler_option fallback = memory_setting(&elsewhere, "DefMem");
		if (string_equals(fallback.name, memory->name) &&
		    bytes_of(&fallback) == bytes_of(memory))
			return true;
	}
	return false;
}

/* May raise the job's cores. The amount is 0 if the nodes' memory does not matter. */
static struct need memory_need(struct slurm_job *job)
{
	struct arena *a = job->assessment->arena;
	const struct scheduler_option *own = find(job, "--mem --mem-per-cpu");
	struct scheduler_option fallback = memory_setting(job, "DefMem");
	struct scheduler_option most = memory_setting(job, "MaxMem");
	const struct scheduler_option *option =
	    own && !may_be_default_memory(job, own) ? own : &fallback;
	bool is_per_cpu = string_equals(option->name, "--mem-per-cpu");
	int64_t size_bytes = bytes_of(option);
	if (size_bytes && string_equals(most.name, "--mem-per-cpu"))
		size_bytes = spread_over_cpus(job, option, &most);

	struct need need = { NODE_RAM, size_bytes, UNIT_BYTES, is_per_cpu, "RAM", option->origin };
	if (is_per_cpu && job->cores.amount > 1) {
		need.amount = amount_times(size_bytes, job->cores.amount);
		need.origin.text = arena_printf(
		    a, "%s, for each of %" PRId64 " CPUs", need.origin.text, job->cores.amount);
	}
	if (string_equals(most.name, "--mem") && need.amount > bytes_of(&most))
		exceed(job, &(struct scheduler_option){ .origin = need.origin }, "MaxMemPerNode",
		    format_amount(a, need.amount, UNIT_BYTES), most.value);
	if (is_per_cpu && !strcasestr(setting_of(job, "SelectTypeParameters"), "memory"))
		return (struct need){ 0 };
	if (is_per_cpu && job->fit->wants_idle_nodes)
		return (struct need){ RAM_PER_CPU, size_bytes, UNIT_BYTES, false,
			"RAM for each CPU", option->origin };
	return need;
}

static void need_gres_and_features(const struct slurm_job *job, struct needs *needs)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	const struct scheduler_option *gres = find(job, "--gres");
	struct strings entries = strings_split(a, gres ? gres->value : "", ",");
	FOR_EACH (entry, &entries) {
		int64_t count;
		const char *name = slurm_parse_gres(a, *entry, &count);
		if (gres && count > 0 && strcasecmp(*entry, "none") != 0)
			VECTOR_PUSH(a, needs,
			    (struct need){ name, count, UNIT_COUNT, false,
			        name + strlen(SLURM_GRES), gres->origin });
	}
	const struct scheduler_option *constraint = find(job, "--constraint");
	if (constraint && strpbrk(constraint->value, "|[*(")) {
		assessment_doubt(s, "the constraint %s is not judged", constraint->value);
	} else if (constraint) {
		struct strings features = strings_split(a, constraint->value, "&,");
		FOR_EACH (feature, &features)
			VECTOR_PUSH(a, needs, need_of_property(a, *feature, constraint->origin));
	}
}

/* Sets the nodes and the cores, and returns how many pieces of that size the job has. */
static int64_t lay_out(struct slurm_job *job)
{
	const struct scheduler_option *nodes = find_nodes(job);
	const struct scheduler_option *threads = find(job, "--cpus-per-task");
	/* With --overcommit, any number of tasks share a CPU. */
	const struct scheduler_option *tasks =
	    find(job, "--overcommit") ? NULL : find(job, "--ntasks");
	const struct scheduler_option *width =
	    find(job, "--overcommit") ? NULL : find(job, "--ntasks-per-node");
	/* Of a range of nodes the least will do, unless there are more tasks to spread. */
	int64_t least_nodes = option_count(nodes, 0);
	bool is_fixed =
	    nodes && (max_nodes_of(nodes) == least_nodes || option_count(tasks, 1) <= least_nodes);
	job->nodes = is_fixed ? least_nodes : 0;

	/* Several nodes get --ntasks-per-node each or, without it, any number from 1. */
	const struct scheduler_option *tasks_each = job->nodes ? width : NULL;
	if (job->nodes == 1 && tasks)
		tasks_each = tasks;
	const struct scheduler_option *blamed =
	    option_count(tasks_each, 1) > 1 ? tasks_each : threads;
	job->cores = need_of_cores(option_count(tasks_each, 1) * option_count(threads, 1),
	    blamed ? blamed->origin : (struct origin){ .text = "the default of one CPU" });

	const struct scheduler_option *counted = job->nodes ? nodes : tasks;
	job->fit->layout_origin = counted ? counted->origin : job->cores.origin;
	job->fit->may_share_nodes = !job->nodes;
	return option_count(counted, 1);
}

/* --nodes and --ntasks-per-node bound the tasks, whether or not they fix the layout. */
static void bound_tasks(const struct slurm_job *job)
{
	struct assessment *s = job->assessment;
	const struct scheduler_option *nodes = find_nodes(job);
	const struct scheduler_option *tasks = find(job, "--ntasks");
	if (!tasks || find(job, "--overcommit"))
		return;
	struct spread spread = { option_count(tasks, 1), nodes ? max_nodes_of(nodes) : 0,
		option_count(find(job, "--ntasks-per-node"), 0), tasks->origin };
	int64_t most = amount_times(spread.max_nodes, spread.max_on_each);
	bool is_laid_out = job->nodes == 1 || (job->nodes && spread.max_on_each);
	if (most && spread.count > most)
		fit_add_cause(s, job->fit, VERDICT_NEVER, tasks->origin,
		    "ask for fewer tasks, or for more nodes",
		    "--nodes and --ntasks-per-node allow %s, and the job has %" PRId64,
		    format_count(s->arena, most, "task"), spread.count);
	else if (!is_laid_out && (spread.max_nodes || spread.max_on_each))
		job->fit->spread = spread;
}

/* Where memory is booked, a job with no figure for it, or with 0, gets all that a node has. */
static void need_all_memory(const struct slurm_job *job)
{
	const struct scheduler_option *own = find(job, "--mem --mem-per-cpu --mem-per-gpu");
	struct scheduler_option fallback = memory_setting(job, "DefMem");
	struct queue_fit *fit = job->fit;
	if (!strcasestr(setting_of(job, "SelectTypeParameters"), "memory") ||
	    bytes_of(own ? own : &fallback) || memory_setting(job, "MaxMem").name ||
	    fit->wants_idle_nodes)
		return;
	fit->wants_idle_nodes = true;
	fit->layout_origin.text = arena_printf(job->assessment->arena,
	    "%s; with no amount of memory, the job takes all that a node has",
	    fit->layout_origin.text);
}

static void add_piece_group(struct slurm_job *job)
{
	struct arena *a = job->assessment->arena;
	struct piece_group group = { .count = lay_out(job) };
	struct need memory = memory_need(job);
	VECTOR_PUSH(a, &group.needs, job->cores);
	if (memory.amount)
		VECTOR_PUSH(a, &group.needs, memory);
	need_gres_and_features(job, &group.needs);
	VECTOR_PUSH(a, &job->fit->piece_groups, group);
}

/* 0 for no limit. */
static int64_t max_cores_on_a_node(const struct slurm_job *job)
{
	bool counts_cpus = !strstr(setting_of(job, "SelectType"), "linear");
	return counts_cpus ? slurm_number(job->partition, "MaxCPUsPerNode") : 0;
}

static bool is_kept_for_owner(const struct slurm_job *job, const struct node *node)
{
	const struct capacity *keeper = node_capacity(node, SLURM_KEPT_FOR);
	return keeper && keeper->total == job->assessment->request->owner.id;
}

static void add_nodes(const struct slurm_job *job)
{
	struct arena *a = job->assessment->arena;
	int64_t max_cores = max_cores_on_a_node(job);
	FOR_EACH (node, &job->assessment->snapshot->nodes) {
		if (!strings_contain(&node->queues, job->partition->name))
			continue;
		struct node offer = node_copy(a, node);
		int64_t cores = node_total(node, NODE_CORES);
		offer.is_down &= !node_capacity(node, SLURM_IN_MAINTENANCE) ||
		    !job->assessment->snapshot->reservations.count;
		node_set_capacity(a, &offer, RAM_PER_CPU,
		    node_total(node, NODE_RAM) / larger_of(cores, 1), INT64_MAX);
		if (max_cores)
			node_set_capacity(a, &offer, NODE_CORES, smaller_of(cores, max_cores),
			    node_free(node, NODE_CORES));
		node_set_capacity(
		    a, &offer, BUSY_CORES, cores - node_free(node, NODE_CORES), INT64_MAX);
		if (node_capacity(node, SLURM_KEPT_FOR) && !is_kept_for_owner(job, node))
			node_set_capacity(a, &offer, NODE_CORES, node_total(&offer, NODE_CORES), 0);
		VECTOR_PUSH(a, &job->fit->nodes, offer);
	}
}

/* --exclusive=user and =mcs share the node with some jobs. */
static bool takes_whole_nodes(const struct slurm_job *job)
{
	const struct scheduler_option *exclusive = find(job, "--exclusive");
	return (exclusive && !*exclusive->value) ||
	    string_equals(config_value(job->partition, "OverSubscribe"), "EXCLUSIVE");
}

static int64_t planned_wall_s(const struct slurm_job *job, const struct slurm_charge *charge)
{
	const struct scheduler_option *time = find(job, "--time-min");
	time = time ? time : find(job, "--time");
	if (time && !may_be_default_time(job, time))
		return time_limit_s(job, time->value);
	int64_t default_s = time_limit_s(job, config_text(job->partition, "DefaultTime"));
	int64_t most_s = time_limit_s(job, config_text(job->partition, "MaxTime"));
	int64_t allowed_s = slurm_most_wall_s(charge);
	if (default_s)
		return default_s;
	return most_s && allowed_s ? smaller_of(most_s, allowed_s) : larger_of(most_s, allowed_s);
}

/* The least that the job is charged, under the names of Slurm's trackable resources. */
static struct config totals_of(const struct slurm_job *job)
{
	struct arena *a = job->assessment->arena;
	const struct piece_group *group = job->fit->piece_groups.items;
	int64_t smallest = INT64_MAX;
	int64_t largest = 1;
	FOR_EACH (node, &job->fit->nodes) {
		smallest = smaller_of(smallest, node_total(node, NODE_CORES));
		largest = larger_of(largest, node_total(node, NODE_CORES));
	}
	int64_t cpus = amount_times(job->cores.amount, group->count);
	int64_t nodes = job->nodes ? job->nodes : divide_up(cpus, largest);
	if (!find(job, "--overcommit"))
		cpus = larger_of(cpus,
		    option_count(find(job, "--ntasks"), 1) *
		        option_count(find(job, "--cpus-per-task"), 1));
	if (job->fit->wants_idle_nodes && job->fit->nodes.count)
		cpus = larger_of(cpus, amount_times(smallest, nodes));

	struct config totals = { 0 };
	config_add_number(a, &totals, "cpu", cpus);
	config_add_number(a, &totals, "node", nodes);
	config_add_number(a, &totals, "most nodes", group->count);
	FOR_EACH (need, &group->needs) {
		int64_t total = amount_times(need->amount, need->is_booked ? group->count : nodes);
		if (string_equals(need->name, RAM_PER_CPU))
			total = amount_times(need->amount, cpus);
		if (need->unit == UNIT_BYTES)
			config_add_number(a, &totals, "mem", total / MIB_BYTES);
		else if (string_starts_with(need->name, SLURM_GRES))
			config_add_number(a, &totals, need->name, total);
		if (string_starts_with(need->name, SLURM_GRES) && strchr(need->name, ':'))
			config_add_number(a, &totals,
			    arena_strndup(a, need->name, strcspn(need->name, ":")), total);
	}
	return totals;
}

/* Slurm does not show whose jobs, or which partition's, have a node's busy CPUs. At worst they
 * count. */
static void doubt_sharing(const struct slurm_job *job)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	const struct scheduler_option *exclusive = find(job, "--exclusive");
	bool avoids_others = (exclusive && *exclusive->value) ||
	    string_equals(config_value(job->partition, "ExclusiveUser"), "YES");
	int64_t max_cores = max_cores_on_a_node(job);
	if (s->request->is_only_defaults || (!avoids_others && !max_cores))
		return;
	struct nodes at_worst = { 0 };
	FOR_EACH (node, &job->fit->nodes) {
		struct node left = node_copy(a, node);
		struct capacity *cores = node_capacity(&left, NODE_CORES);
		int64_t busy = node_total(node, BUSY_CORES);
		if (avoids_others && busy && !is_kept_for_owner(job, node))
			cores->free = 0;
		else if (max_cores)
			cores->free = smaller_of(cores->free, larger_of(max_cores - busy, 0));
		VECTOR_PUSH(a, &at_worst, left);
	}
	if (fit_try_nodes(a, job->fit, at_worst) > fit_try_nodes(a, job->fit, job->fit->nodes))
		fit_doubt(s, job->fit, "%s may stop the job",
		    avoids_others
		        ? "other users' jobs, with which it shares no node,"
		        : arena_printf(a, "running jobs, under MaxCPUsPerNode=%" PRId64 " of %s,",
		              max_cores, job->fit->place));
}

static void fit_partition(struct assessment *s, const struct config *partition)
{
	struct slurm_job job = { .assessment = s,
		.partition = partition,
		.fit = assessment_add_fit(
		    s, arena_printf(s->arena, "partition %s", partition->name)) };
	job.fit->wants_idle_nodes = takes_whole_nodes(&job);
	add_nodes(&job);
	add_piece_group(&job);
	check_state(&job);
	struct slurm_charge charge = slurm_charge_of(s, job.fit, partition);
	if (find(&job, "--qos") && !charge.qos && !job.fit->causes.count) {
		assessment_doubt(
		    s, "a QOS may lift MaxTime, MinNodes and MaxNodes, so they are not judged");
	} else {
		if (!slurm_qos_has_flag(&charge, "PartitionTimeLimit"))
			check_time(&job);
		check_node_count(&job, &charge);
	}
	job.fit->wall_s = planned_wall_s(&job, &charge);
	struct config totals = totals_of(&job);
	slurm_check_limits(&charge, &totals);
	bound_tasks(&job);
	need_all_memory(&job); /* after the totals, as it is not charged the idle CPUs */
	doubt_sharing(&job);
	fit_check_array(s, job.fit, "MaxArraySize", 1);
	if (slurm_hides_nodes(s->snapshot, partition)) {
		assessment_doubt(
		    s, "%s has hidden nodes, which any job is taken to fit", job.fit->place);
		job.fit->piece_groups.count = 0;
	}
	slurm_check_reservations(&charge);
}

/* One unknown name in the list is enough for sbatch to refuse the job. */
static void fit_chosen_partitions(struct assessment *s, const struct scheduler_option *chosen)
{
	const struct configs *known = &s->snapshot->queues;
	struct strings names = strings_split(s->arena, chosen->value, ",");
	FOR_EACH (name, &names) {
		if (!configs_find(known, *name)) {
			assessment_add_unknown(s, assessment_add_fit(s, NULL), "partition", *name,
			    chosen->origin, known);
			return;
		}
	}
	FOR_EACH (name, &names)
		fit_partition(s, configs_find(known, *name));
}

/* A reservation brings its own partition, which may be any. */
static void fit_default_partition(struct assessment *s)
{
	FOR_EACH (partition, &s->snapshot->queues)
		if (request_find(s->request, "--reservation") ||
		    string_equals(config_value(partition, "Default"), "YES"))
			fit_partition(s, partition);
	if (!s->fits.count)
		fit_add_cause(s, assessment_add_fit(s, NULL), VERDICT_NEVER, (struct origin){ 0 },
		    "name one in the job or in site.queue",
		    "the job names no partition, and none is the default");
}

void slurm_assess(struct assessment *s)
{
	const struct scheduler_option *chosen = request_find(s->request, "--partition");
	assessment_doubt_options(s, s->request,
	    "--gpus -G --gpus-per-node --gpus-per-task --gpus-per-socket --cpus-per-gpu "
	    "--mem-per-gpu "
	    "--nodelist -w --exclude -x --licenses -L --begin -b --deadline --dependency -d --hold "
	    "--tmp --mincpus --contiguous --sockets-per-node --cores-per-socket --threads-per-core "
	    "-B --ntasks-per-core --ntasks-per-socket --ntasks-per-gpu --hint --core-spec -S "
	    "--thread-spec --nodefile -F --prefer --batch --switches --bb --bbf");
	if (request_find(s->request, "--clusters"))
		assessment_doubt(s, "the job may go to another cluster, which is not judged");
	else if (!s->snapshot->queues.count)
		assessment_doubt(s, "scontrol shows no partition, so nothing is judged");
	else if (chosen)
		fit_chosen_partitions(s, chosen);
	else
		fit_default_partition(s);
}
