#include "backends/mesos/placement.h"

#include <stdlib.h>
#include <string.h>

#include "base/name_set.h"
#include "base/units.h"

struct placer {
	struct arena *arena;
	const struct plan *plan;
	struct placement placement;
	int64_t task;
	int64_t next_rank;
	bool *is_taken; /* by agent, for this task */
};

int64_t placement_fewest_cores(const struct layout *layout)
{
	return layout->chunks[layout->chunk_count - 1].cores_each;
}

static int compare_sizes(const void *left, const void *right)
{
	int64_t difference =
	    offer_thousandths(left, KIND_CPUS) - offer_thousandths(right, KIND_CPUS);
	if (difference)
		return difference < 0 ? -1 : 1;
	return strverscmp(((const struct offer *)left)->host, ((const struct offer *)right)->host);
}

/* The smallest first, so that wide agents stay free for wide jobs. */
static struct offers merge_by_agent(struct arena *a, const struct offers *offers)
{
	struct offers agents = { arena_alloc(a, offers->count * sizeof(struct offer)), 0,
		offers->count };
	struct name_set by_id = { .arena = a };
	FOR_EACH (offer, offers) {
		struct offer *agent = name_set_get(&by_id, offer->agent_id);
		if (!agent) {
			agent = &agents.items[agents.count++];
			*agent = *offer;
			agent->ids = (struct strings){ 0 };
			agent->resources = (struct offered_resources){ 0 };
			name_set_put(&by_id, offer->agent_id, agent);
		}
		strings_add(a, &agent->ids, offer->ids.items[0]);
		FOR_EACH (resource, &offer->resources)
			VECTOR_PUSH(a, &agent->resources, *resource);
	}
	qsort(agents.items, agents.count, sizeof *agents.items, compare_sizes);
	return agents;
}

static bool try_agent(struct placer *p, size_t position, int64_t cores)
{
	struct offer *agent = &p->placement.agents.items[position];
	if (p->is_taken[position] || offer_thousandths(agent, KIND_CPUS) < cores * THOUSANDTHS ||
	    offer_shortfall(p->arena, agent, p->plan, cores).distance > 0)
		return false;
	struct offered_resources resources = offer_take(p->arena, agent, p->plan, cores);
	if (p->plan->sizes.layout.whole_nodes.is_set)
		cores = larger_of(cores, agent->agent_cpu_thousandths / THOUSANDTHS);
	VECTOR_PUSH(p->arena, &p->placement,
	    (struct part){ p->task, p->next_rank++, cores, agent, resources });
	p->is_taken[position] = true;
	return true;
}

static bool place_chunk(struct placer *p, const struct chunk *chunk)
{
	int64_t missing_hosts = chunk->hosts;
	for (size_t i = 0; i < p->placement.agents.count && missing_hosts; i++)
		missing_hosts -= try_agent(p, i, chunk->cores_each);
	return !missing_hosts;
}

/* On as few hosts as will do. */
static bool place_anywhere(struct placer *p, int64_t missing_cores)
{
	for (size_t i = p->placement.agents.count; i-- > 0 && missing_cores;) {
		int64_t cores = smaller_of(missing_cores,
		    offer_thousandths(&p->placement.agents.items[i], KIND_CPUS) / THOUSANDTHS);
		while (cores && !try_agent(p, i, cores))
			cores--;
		missing_cores -= cores;
	}
	return !missing_cores;
}

struct placement placement_find(
    struct arena *a, const struct plan *plan, const struct offers *offers)
{
	const struct layout *layout = &plan->sizes.layout;
	struct placer p = { a, plan, .placement.agents = merge_by_agent(a, offers) };
	bool fits = true;
	p.is_taken = arena_alloc(a, p.placement.agents.count);
	for (; fits && p.task < larger_of(plan->job->parameters.task_count, 1); p.task++) {
		memset(p.is_taken, 0, p.placement.agents.count);
		p.next_rank = 0;
		if (!layout->hosts)
			fits = place_anywhere(&p, layout->cores);
		for (size_t i = 0; layout->hosts && i < layout->chunk_count; i++)
			fits &= place_chunk(&p, &layout->chunks[i]);
	}
	p.placement.is_complete = fits;
	return p.placement;
}
