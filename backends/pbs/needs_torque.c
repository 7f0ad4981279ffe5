#include "backends/pbs/needs_torque.h"

#include <inttypes.h>

#include "backends/pbs/assess.h"
#include "backends/pbs/maui_class.h"
#include "backends/pbs/maui_policy.h"
#include "backends/pbs/needs.h"
#include "backends/pbs/nodes.h"
#include "base/units.h"

/* Maui divides mem and vmem by the tasks, takes pmem and pvmem for each, and counts swap in both
 * v's. */
static void need_maui_memory(
    const struct pbs_job *job, struct piece_group *group, int64_t cores, int64_t tasks)
{
	struct arena *a = job->assessment->arena;
	static const char *const names[] = { "mem", "pmem", "vmem", "pvmem" };
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const struct scheduler_option *option = request_find(&job->request, names[i]);
		int64_t size_bytes;
		if (!option || !pbs_parse_number(option->value, &size_bytes))
			continue;
		bool is_per_task = *names[i] == 'p';
		struct origin origin = option->origin;
		if (is_per_task && cores > 1)
			origin.text = arena_printf(
			    a, "%s, for each of %" PRId64 " cores", origin.text, cores);
		else if (!is_per_task && cores < tasks)
			origin.text = arena_printf(
			    a, "%s, shared among %" PRId64 " cores", origin.text, tasks);
		if (is_per_task || cores < tasks)
			size_bytes =
			    amount_times(is_per_task ? size_bytes : size_bytes / tasks, cores);
		pbs_need_amount(a, group, strchr(names[i], 'v') ? NODE_VMEM : NODE_RAM, size_bytes,
		    true, origin);
	}
}

/* Maui ignores a bare count, but "1:ppn=1" is a list of properties to it, and so one cause. */
static void need_neednodes(const struct pbs_job *job, bool is_maui, struct queue_fit *fit)
{
	struct assessment *s = job->assessment;
	const struct scheduler_option *neednodes =
	    pbs_inherited(s, job->queue, "resources_default.neednodes");
	struct strings words = strings_split(s->arena, neednodes ? neednodes->value : "", ":");
	if (!neednodes || string_is_made_of(neednodes->value, DIGITS) ||
	    (!is_maui && request_find(&job->request, "nodes")))
		return;
	if (strchr(neednodes->value, '=')) {
		if (is_maui && setting_is(&job->request.site->pbs_scheduler, "maui"))
			fit_add_cause(s, fit, VERDICT_NEVER, neednodes->origin,
			    arena_printf(
			        s->arena, "%s, and restart Maui", neednodes->origin.remedy),
			    "Maui reads neednodes as the node properties [%s], which no node has",
			    strings_join(s->arena, &words, "]["));
		return;
	}
	FOR_EACH (group, &fit->piece_groups)
		FOR_EACH (word, &words)
			VECTOR_PUSH(s->arena, &group->needs,
			    need_of_property(s->arena, *word, neednodes->origin));
}

static bool is_a_host(const struct snapshot *snapshot, const char *word)
{
	FOR_EACH (node, &snapshot->nodes)
		if (node_includes_host(node, word))
			return true;
	return false;
}

static bool names_a_host(const struct snapshot *snapshot, const struct pbs_part *part)
{
	FOR_EACH (word, &part->properties)
		if (is_a_host(snapshot, *word))
			return true;
	return false;
}

static struct piece_group torque_piece_group(
    const struct pbs_job *job, const struct scheduler_option *layout, const struct pbs_part *part)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	struct piece_group group = { .count = part->count };
	VECTOR_PUSH(a, &group.needs, need_of_cores(larger_of(part->cores, 1), layout->origin));
	FOR_EACH (word, &part->properties) {
		const char *property =
		    is_a_host(s->snapshot, *word) ? arena_printf(a, "host=%s", *word) : *word;
		if (!strstr(" default exclusive_thread exclusive_process shared reseterr ",
		        arena_printf(a, " %s ", *word)))
			VECTOR_PUSH(a, &group.needs,
			    need_of_property(a, property, pbs_origin_within(job, layout, *word)));
	}
	int64_t gpus;
	if (!parse_integer(config_text(&part->resources, TORQUE_GPUS), &gpus))
		return group;
	pbs_need_amount(
	    a, &group, TORQUE_GPUS, gpus, false, pbs_origin_within(job, layout, TORQUE_GPUS));
	if (setting_is(&job->request.site->pbs_scheduler, "maui"))
		assessment_doubt(
		    s, "a Maui without GPU support takes gpus= for a property, and defers the job");
	return group;
}

/* A node that reports its opsys has reported all else. The others are taken to fit. */
static void trust_silent_nodes(struct arena *a, struct queue_fit *fit, const struct need *need)
{
	FOR_EACH (node, &fit->nodes) {
		bool has_reported = false;
		FOR_EACH (property, &node->properties)
			has_reported |= string_starts_with(*property, "opsys=");
		if (!has_reported && need->amount)
			node_set_capacity(a, node, need->name, INT64_MAX, INT64_MAX);
		else if (!has_reported)
			strings_add(a, &node->properties, need->name);
		else if (need->amount && !node_capacity(node, need->name))
			node_set_capacity(
			    a, node, need->name, MIB_BYTES, INT64_MAX); /* Maui's default */
	}
}

/* Maui matches these against what each node reports, and takes file for each task. */
static void need_reported(const struct pbs_job *job, struct queue_fit *fit)
{
	static const char *const names[] = { "arch", "opsys", TORQUE_DISK };
	struct arena *a = job->assessment->arena;
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const struct scheduler_option *option = request_find(&job->request, names[i]);
		int64_t size_bytes = 0;
		if (!option ||
		    (string_equals(names[i], TORQUE_DISK) &&
		        (!pbs_parse_number(option->value, &size_bytes) || size_bytes <= MIB_BYTES)))
			continue;
		struct need need = need_of_property(
		    a, arena_printf(a, "%s=%s", names[i], option->value), option->origin);
		if (size_bytes) {
			need = (struct need){ TORQUE_DISK, size_bytes, UNIT_BYTES, true, "disk",
				option->origin };
			need.origin.remedy = "have the nodes report their disk, with size[fs=DIR] "
			                     "in mom_priv/config";
		}
		trust_silent_nodes(a, fit, &need);
		FOR_EACH (group, &fit->piece_groups) {
			need.amount = amount_times(size_bytes, group->needs.items[0].amount);
			VECTOR_PUSH(a, &group->needs, need);
		}
	}
}

/* Maui takes it for a generic resource, which only maui.cfg can provide. */
static void need_software(const struct pbs_job *job, struct queue_fit *fit)
{
	struct assessment *s = job->assessment;
	const struct scheduler_option *option = request_find(&job->request, "software");
	if (!option)
		return;
	bool may_exist = !maui_parameter(s->snapshot, "");
	FOR_EACH (config, &s->snapshot->limits)
		may_exist |= strstr(config_text(config, "GRES"), option->value) != NULL;
	if (may_exist)
		fit_doubt(s, fit,
		    "software=%s is not judged: Maui runs the job only if maui.cfg has a GRES of "
		    "that name free",
		    option->value);
	else
		fit_add_cause(s, fit, VERDICT_NEVER, option->origin,
		    arena_printf(s->arena,
		        "do without it, or add NODECFG[GLOBAL] GRES=%s:COUNT to maui.cfg",
		        option->value),
		    "maui.cfg has no generic resource %s", option->value);
}

/* Maui wants that many cores on one node, in place of what nodes= says. */
static void apply_ncpus(const struct pbs_job *job, struct queue_fit *fit)
{
	const struct scheduler_option *ncpus = request_find(&job->request, "ncpus");
	struct piece_group *group = fit->piece_groups.items;
	if (option_count(ncpus, 1) == 1)
		return;
	if (group->count > 1 || fit->piece_groups.count > 1)
		fit_doubt(job->assessment, fit, "ncpus beside several nodes is not judged");
	group->count = 1;
	group->needs.items[0] = need_of_cores(option_count(ncpus, 1), ncpus->origin);
}

/* Without maui.cfg, the site file says how Maui is set up. */
static bool maui_has(const struct pbs_job *job, const char *parameter, const char *values)
{
	const char *value = maui_parameter(job->assessment->snapshot, parameter);
	return value ? word_is_among(value, values) : job->request.site->pbs_exact_layout.number;
}

/* qsub counts the nodes of the whole cluster, whatever the queue. */
static bool passes_qsub(const struct pbs_job *job, const struct pbs_parts *parts)
{
	int64_t wanted = 0;
	int64_t found = 0;
	FOR_EACH (part, parts)
		wanted += part->count;
	FOR_EACH (node, &job->assessment->snapshot->nodes) {
		bool fits = true;
		FOR_EACH (part, parts)
			FOR_EACH (property, &part->properties)
				fits &= parts->count > 1 || node_has_property(node, *property);
		found += fits ? node->count : 0;
	}
	return job->request.is_queued || found >= wanted ||
	    pbs_inherited(job->assessment, job->queue, "resources_available.nodect");
}

/* Maui packs single cores, but gives each host of nodes=3:ppn=2 a node of its own. */
static bool is_packed(const struct pbs_job *job, const struct pbs_parts *parts)
{
	if (setting_is(&job->request.site->pbs_scheduler, "pbs_sched") || !passes_qsub(job, parts))
		return false;
	return !setting_is(&job->request.site->pbs_scheduler, "maui") ||
	    (!maui_has(job, "JOBNODEMATCHPOLICY", "EXACTNODE") &&
	        (parts->count > 1 || parts->items[0].cores <= 1));
}

static void add_maui_needs(const struct pbs_job *job, struct queue_fit *fit, bool has_named_host)
{
	struct assessment *s = job->assessment;
	if (fit->piece_groups.count > 1 && !has_named_host &&
	    !maui_has(job, "ENABLEMULTIREQJOBS", MAUI_TRUE))
		fit_add_cause(s, fit, VERDICT_NEVER, fit->layout_origin,
		    "ask for equal hosts, or set ENABLEMULTIREQJOBS TRUE in maui.cfg",
		    "Maui holds a request of several parts");
	const char *access = maui_parameter(s->snapshot, "NODEACCESSPOLICY");
	fit->wants_idle_nodes |= string_equals(access, "SINGLEJOB");
	if (access && *access && !word_is_among(access, "SHARED SINGLEJOB"))
		fit_doubt(s, fit, "NODEACCESSPOLICY %s is not judged", access);
	maui_class_confine(job, fit);
	apply_ncpus(job, fit);
	need_reported(job, fit);
	need_software(job, fit);
	int64_t cores = 0;
	FOR_EACH (group, &fit->piece_groups)
		cores = smaller_of(cores + amount_times(group->needs.items[0].amount, group->count),
		    CAPACITY_UNBOUNDED);
	maui_check_policies(job, fit, cores);
	maui_class_doubt_hidden(job, fit);
}

void torque_add_needs(const struct pbs_job *job, struct queue_fit *fit)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	static const struct scheduler_option one_node = { "nodes", "1",
		{ .text = "the default of one core" } };
	bool is_maui = !setting_is(&job->request.site->pbs_scheduler, "pbs_sched");
	const struct scheduler_option *layout = request_find(&job->request, "nodes");
	const struct scheduler_option *extensions = request_find(&job->request, "-Wx");
	struct pbs_parts parts = { 0 };
	layout = layout ? layout : &one_node;
	if (!pbs_parts_parse(a, layout->value, &parts)) {
		assessment_doubt(s, "nodes=%s is not understood", layout->value);
		return;
	}
	int64_t tasks = 0;
	bool has_named_host = false;
	FOR_EACH (part, &parts) {
		tasks = smaller_of(tasks + part->count * part->cores, INT32_MAX);
		has_named_host |= names_a_host(s->snapshot, part);
	}
	FOR_EACH (part, &parts) {
		struct piece_group group = torque_piece_group(job, layout, part);
		if (is_maui)
			need_maui_memory(job, &group, part->cores, larger_of(tasks, 1));
		VECTOR_PUSH(a, &fit->piece_groups, group);
	}
	need_neednodes(job, is_maui, fit);
	fit->layout_origin = layout->origin;
	fit->may_share_nodes = is_packed(job, &parts) || has_named_host; /* as in wn01+wn01 */
	fit->piece_noun = "part";
	fit->wants_idle_nodes = request_find(&job->request, "-n") ||
	    (extensions && strstr(extensions->value, "SINGLEJOB"));
	assessment_doubt_options(
	    s, &job->request, job->request.is_queued ? "procs" : "procs -a -h -Wdepend");
	if (setting_is(&job->request.site->pbs_scheduler, "maui"))
		add_maui_needs(job, fit, has_named_host);
	else
		assessment_doubt_options(
		    s, &job->request, is_maui ? "ncpus file arch opsys software" : "arch");
}
