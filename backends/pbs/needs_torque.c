#include "backends/pbs/needs_torque.h"

#include <inttypes.h>

#include "backends/pbs/assess.h"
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

/* Even "1:ppn=1" is a list of properties to Maui, so they are one cause. */
static void need_neednodes(const struct pbs_job *job, bool is_maui, struct queue_fit *fit)
{
	struct assessment *s = job->assessment;
	const struct scheduler_option *neednodes =
	    pbs_inherited(s, job->queue, "resources_default.neednodes");
	struct strings words = strings_split(s->arena, neednodes ? neednodes->value : "", ":");
	if (!neednodes || (!is_maui && request_find(&job->request, "nodes")))
		return;
	if (strchr(neednodes->value, '=') || string_is_made_of(neednodes->value, DIGITS)) {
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
	/* Maui packs, but qsub first wants that many nodes, unless the site claims to have more. */
	bool is_packed = is_maui &&
	    (job->request.is_queued || pbs_inherited(s, job->queue, "resources_available.nodect"));
	fit->may_share_nodes = is_packed || has_named_host; /* as in wn01+wn01 */
	fit->piece_noun = "part";
	fit->wants_idle_nodes = request_find(&job->request, "-n") ||
	    (extensions && strstr(extensions->value, "SINGLEJOB"));
}
