#include "backends/pbs/needs.h"

#include "backends/pbs/needs_openpbs.h"
#include "backends/pbs/needs_torque.h"
#include "backends/pbs/nodes.h"
#include "backends/pbs/probe.h"
#include "base/units.h"

struct origin pbs_origin_within(
    const struct pbs_job *job, const struct scheduler_option *layout, const char *name)
{
	struct origin origin = layout->origin;
	const struct plan *plan = job->request.plan;
	if (!plan || !origin.from.src)
		return origin;
	struct arena *a = job->assessment->arena;
	if (string_equals(name, "mem") || string_equals(name, "vmem"))
		origin.from = memory_peak(
		    a, *name == 'm' ? &plan->sizes.ram : &plan->sizes.vmem, &plan->sizes.layout)
		                  .from;
	if (string_equals(name, TORQUE_GPUS) || setting_is(&plan->site->pbs_gpu_resource, name))
		origin.from = plan->sizes.gpus.from;
	FOR_EACH (property, &plan->node_properties)
		if (string_starts_with(property->text, name))
			origin.from = property->from;
	return origin;
}

void pbs_need_amount(struct arena *a, struct piece_group *group, const char *name, int64_t amount,
    bool is_size, struct origin origin)
{
	const char *noun = string_equals(name, NODE_RAM) ? "RAM" : name;
	if (amount > 0)
		VECTOR_PUSH(a, &group->needs,
		    (struct need){ name, amount, is_size ? UNIT_BYTES : UNIT_COUNT, true,
		        string_equals(name, NODE_VMEM) ? "RAM and swap" : noun, origin });
}

/* A node that is tied to a queue serves no other, and that queue uses only such nodes. */
static void add_nodes(const struct pbs_job *job, struct queue_fit *fit)
{
	struct arena *a = job->assessment->arena;
	const struct nodes *nodes = &job->assessment->snapshot->nodes;
	const struct snapshot *snapshot = job->assessment->snapshot;
	bool is_openpbs = string_equals(snapshot->dialect, "openpbs");
	struct strings infinite =
	    strings_split(a, config_text(&snapshot->settings, OPENPBS_INFINITE), ", ");
	bool has_own = false;
	FOR_EACH (node, nodes)
		has_own |= strings_contain(&node->queues, job->queue->name);
	FOR_EACH (node, nodes) {
		if (has_own ? !strings_contain(&node->queues, job->queue->name)
		            : node->queues.count > 0)
			continue;
		struct node offer = node_copy(a, node);
		if (!node_total(node, NODE_RAM))
			node_set_capacity(a, &offer, NODE_RAM, INT64_MAX, INT64_MAX);
		/* To OpenPBS, vmem that is not set is none. */
		if (!node_total(node, NODE_VMEM) && (!is_openpbs || !node_total(node, NODE_RAM)))
			node_set_capacity(a, &offer, NODE_VMEM, INT64_MAX, INT64_MAX);
		FOR_EACH (name, &infinite)
			if (!node_capacity(node, *name))
				node_set_capacity(a, &offer, *name, INT64_MAX, INT64_MAX);
		VECTOR_PUSH(a, &fit->nodes, offer);
	}
}

void pbs_add_needs(const struct pbs_job *job, struct queue_fit *fit)
{
	add_nodes(job, fit);
	if (string_equals(job->assessment->snapshot->dialect, "openpbs"))
		openpbs_add_needs(job, fit);
	else
		torque_add_needs(job, fit);
}
