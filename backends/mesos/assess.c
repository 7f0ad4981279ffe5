#include "backends/mesos/assess.h"

#include "backends/mesos/probe.h"
#include "backends/mesos/terms.h"
#include "base/units.h"
#include "translators/cluster/advice.h"

/* A role may use what is reserved for it or for a role above it. */
static int64_t reserved_for_others(
    struct arena *a, const struct node *node, const char *name, const char *role)
{
	const char *prefix = arena_printf(a, "%s@", name);
	const char *path = arena_printf(a, "%s/", role);
	int64_t reserved = 0;
	FOR_EACH (capacity, &node->capacities)
		if (string_starts_with(capacity->name, prefix) &&
		    !string_starts_with(
		        path, arena_printf(a, "%s/", capacity->name + strlen(prefix))))
			reserved += capacity->total;
	return reserved;
}

static struct node offer_of(struct arena *a, const struct node *node, const struct plan *plan)
{
	static const char *const names[] = { NODE_CORES, NODE_RAM, MESOS_GPUS };
	const char *role = mesos_role(a, plan).text;
	bool is_unknown = !node->capacities.count;
	struct node offer = {
		.hosts = node->hosts, .count = node->count, .is_down = node->is_down
	};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		node_set_capacity(a, &offer, names[i],
		    is_unknown
		        ? INT64_MAX
		        : node_total(node, names[i]) - reserved_for_others(a, node, names[i], role),
		    node_free(node, names[i]));
	struct attributes attributes = { 0 };
	FOR_EACH (property, &node->properties)
		VECTOR_PUSH(a, &attributes, mesos_attribute_of(a, *property));
	FOR_EACH (property, &plan->node_properties)
		if (is_unknown || mesos_attributes_meet(a, &attributes, property->text))
			strings_add(a, &offer.properties, property->text);
	return offer;
}

static struct piece_group piece_group_of(
    struct arena *a, const struct plan *plan, const struct chunk *chunk)
{
	const struct sizes *sizes = &plan->sizes;
	struct amount ram = mesos_ram_mib(a, plan, chunk->cores_each);
	struct piece_group group = { .count = chunk->hosts *
		    larger_of(plan->job->parameters.task_count, 1) };
	/* Cores that may land anywhere share one figure for each agent. */
	bool is_booked = sizes->layout.hosts > 0;
	VECTOR_PUSH(a, &group.needs,
	    need_of_cores(
	        chunk->cores_each, (struct origin){ sizes->layout.from, sizes->layout.how, NULL }));
	VECTOR_PUSH(a, &group.needs,
	    (struct need){ NODE_RAM, amount_times(ram.value, MIB_BYTES), UNIT_BYTES, is_booked,
	        "RAM", { ram.from, ram.how, NULL } });
	if (sizes->gpus.is_set)
		VECTOR_PUSH(a, &group.needs,
		    (struct need){ MESOS_GPUS, sizes->gpus.value, UNIT_COUNT, is_booked, MESOS_GPUS,
		        { sizes->gpus.from, "the job's GPUs on each host", NULL } });
	FOR_EACH (property, &plan->node_properties)
		VECTOR_PUSH(a, &group.needs,
		    need_of_property(
		        a, property->text, (struct origin){ property->from, property->how, NULL }));
	return group;
}

void mesos_assess(struct assessment *s)
{
	struct arena *a = s->arena;
	const struct plan *plan = s->request->plan;
	if (!plan)
		return;
	const struct layout *layout = &plan->sizes.layout;
	struct queue_fit *fit = assessment_add_fit(s, NULL);
	FOR_EACH (node, &s->snapshot->nodes)
		VECTOR_PUSH(a, &fit->nodes, offer_of(a, node, plan));
	for (size_t i = 0; i < layout->chunk_count; i++)
		VECTOR_PUSH(a, &fit->piece_groups, piece_group_of(a, plan, &layout->chunks[i]));
	fit->layout_origin = (struct origin){ layout->from, layout->how, NULL };
	fit->wants_idle_nodes = layout->whole_nodes.is_set;
	/* An array's tasks start together, but may share agents. */
	fit->may_share_nodes = !layout->hosts || plan->job->parameters.task_count > 1;
}

void mesos_draft(struct text *out, const struct site *site, const struct snapshot *snapshot)
{
	(void)snapshot;
	text_add(out, "\n[mesos]\n");
	draft_key(out, "masters", site->mesos_masters.text,
	    "Every master, as the others redirect to it.");
	draft_key(out, "default_ram_mib", site->mesos_default_ram_mib.text,
	    "For jobs that ask for no memory.");
}
