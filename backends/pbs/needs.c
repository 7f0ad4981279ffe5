/* What a PBS job needs of the nodes, which depends on the scheduler that reads it. No I/O. */
#include <inttypes.h>
#include <strings.h>

#include "backends/pbs/cluster.h"
#include "base/units.h"

#define SHIPPED_RESOURCES "ncpus, mem, arch, host, vnode, aoe, eoe"

/* nodes= and select= hold several figures, each with a line of its own in the JDL. */
static struct origin origin_within(
    const struct pbs_job *job, const struct ask *layout, const char *name)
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

static void need_amount(struct arena *a, struct share *share, const char *name, int64_t amount,
    bool is_size, struct origin origin)
{
	const char *noun = string_equals(name, NODE_RAM) ? "RAM" : name;
	if (amount > 0)
		VECTOR_PUSH(a, &share->needs,
		    (struct need){ name, amount, is_size ? UNIT_BYTES : UNIT_COUNT, true,
		        string_equals(name, NODE_VMEM) ? "RAM and swap" : noun, origin });
}

/* Maui divides mem and vmem by the tasks, takes pmem and pvmem for each, and counts swap in both
 * v's. */
static void need_maui_memory(
    const struct pbs_job *job, struct share *share, int64_t cores, int64_t tasks)
{
	struct arena *a = job->assessment->arena;
	static const char *const names[] = { "mem", "pmem", "vmem", "pvmem" };
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const struct ask *ask = request_find(&job->request, names[i]);
		int64_t size_bytes;
		if (!ask || !pbs_parse_number(ask->value, &size_bytes))
			continue;
		bool is_per_task = *names[i] == 'p';
		struct origin origin = ask->origin;
		if (is_per_task && cores > 1)
			origin.text = arena_printf(
			    a, "%s, for each of %" PRId64 " cores", origin.text, cores);
		else if (!is_per_task && cores < tasks)
			origin.text = arena_printf(
			    a, "%s, shared among %" PRId64 " cores", origin.text, tasks);
		if (is_per_task || cores < tasks)
			size_bytes =
			    amount_times(is_per_task ? size_bytes : size_bytes / tasks, cores);
		need_amount(a, share, strchr(names[i], 'v') ? NODE_VMEM : NODE_RAM, size_bytes,
		    true, origin);
	}
}

/* Even "1:ppn=1" is a list of properties to Maui, so they are one cause. */
static void need_neednodes(const struct pbs_job *job, bool is_maui, struct attempt *attempt)
{
	struct assessment *s = job->assessment;
	const struct ask *neednodes = pbs_inherited(s, job->queue, "resources_default.neednodes");
	struct strings words = strings_split(s->arena, neednodes ? neednodes->value : "", ":");
	if (!neednodes || (!is_maui && request_find(&job->request, "nodes")))
		return;
	if (strchr(neednodes->value, '=') || string_is_made_of(neednodes->value, DIGITS)) {
		if (is_maui && setting_is(&job->request.site->pbs_scheduler, "maui"))
			attempt_add_cause(s, attempt, VERDICT_NEVER, neednodes->origin,
			    arena_printf(
			        s->arena, "%s, and restart Maui", neednodes->origin.remedy),
			    "Maui reads neednodes as the node properties [%s], which no node has",
			    strings_join(s->arena, &words, "]["));
		return;
	}
	FOR_EACH (share, &attempt->shares)
		FOR_EACH (word, &words)
			VECTOR_PUSH(s->arena, &share->needs,
			    need_of_property(s->arena, *word, neednodes->origin));
}

static bool is_a_host(const struct snapshot *snapshot, const char *word)
{
	FOR_EACH (node, &snapshot->nodes)
		if (node_includes_host(node, word))
			return true;
	return false;
}

static struct share torque_share(
    const struct pbs_job *job, const struct ask *layout, const struct pbs_part *part)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	struct share share = { .count = part->count };
	VECTOR_PUSH(a, &share.needs, need_of_cores(larger_of(part->cores, 1), layout->origin));
	FOR_EACH (word, &part->properties) {
		const char *property =
		    is_a_host(s->snapshot, *word) ? arena_printf(a, "host=%s", *word) : *word;
		if (!strstr(" default exclusive_thread exclusive_process shared reseterr ",
		        arena_printf(a, " %s ", *word)))
			VECTOR_PUSH(a, &share.needs,
			    need_of_property(a, property, origin_within(job, layout, *word)));
	}
	int64_t gpus;
	if (!parse_integer(entity_text(&part->resources, TORQUE_GPUS), &gpus))
		return share;
	need_amount(a, &share, TORQUE_GPUS, gpus, false, origin_within(job, layout, TORQUE_GPUS));
	if (setting_is(&job->request.site->pbs_scheduler, "maui"))
		strings_add(a, &s->doubts,
		    "a Maui without GPU support takes gpus= for a property, and defers the job");
	return share;
}

static void add_torque_needs(const struct pbs_job *job, struct attempt *attempt)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	static const struct ask one_node = { "nodes", "1", { .text = "the default of one core" } };
	bool is_maui = !setting_is(&job->request.site->pbs_scheduler, "pbs_sched");
	const struct ask *layout = request_find(&job->request, "nodes");
	const struct ask *extensions = request_find(&job->request, "-W");
	struct pbs_parts parts = { 0 };
	layout = layout ? layout : &one_node;
	if (!pbs_parts_parse(a, layout->value, &parts)) {
		strings_add(
		    a, &s->doubts, arena_printf(a, "nodes=%s is not understood", layout->value));
		return;
	}
	int64_t tasks = 0;
	FOR_EACH (part, &parts)
		tasks = smaller_of(tasks + part->count * part->cores, INT32_MAX);
	FOR_EACH (part, &parts) {
		struct share share = torque_share(job, layout, part);
		if (is_maui)
			need_maui_memory(job, &share, part->cores, larger_of(tasks, 1));
		VECTOR_PUSH(a, &attempt->shares, share);
	}
	need_neednodes(job, is_maui, attempt);
	attempt->layout_origin = layout->origin;
	/* Maui packs, but qsub first wants that many nodes, unless the site says that it has more.
	 */
	attempt->may_share_nodes = is_maui &&
	    (job->request.is_queued || pbs_inherited(s, job->queue, "resources_available.nodect"));
	attempt->wants_idle_nodes = request_find(&job->request, "-n") ||
	    (extensions && strstr(extensions->value, "SINGLEJOB"));
}

bool openpbs_schedules(struct arena *a, const struct snapshot *snapshot, const char *resource)
{
	const char *line = entity_value(&snapshot->settings, OPENPBS_SCHEDULED);
	struct strings names = strings_split(a, line ? line : SHIPPED_RESOURCES, ", ");
	/* Booleans always count. */
	return strings_contain(&names, resource) ||
	    string_equals(
	        entity_value(entities_find(&snapshot->resources, resource), "type"), "boolean");
}

static bool is_built_in(const char *resource)
{
	static const char *const names[] = { "ncpus", "mem", "vmem", "arch", "host", "vnode", "aoe",
		"eoe", "mpiprocs", "ompthreads", "accelerator", "accelerator_memory",
		"accelerator_model", "naccelerators", "hbmem", "nchunk", "vntype", "netwins",
		"PBScrayhost" };
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (string_equals(names[i], resource))
			return true;
	return false;
}

static bool is_on_a_node(struct arena *a, const struct snapshot *snapshot, const char *resource)
{
	const char *prefix = arena_printf(a, "%s=", resource);
	FOR_EACH (node, &snapshot->nodes) {
		if (node_capacity(node, resource) || strings_contain(&node->properties, resource))
			return true;
		FOR_EACH (property, &node->properties)
			if (string_starts_with(*property, prefix))
				return true;
	}
	return false;
}

static void doubt_unscheduled(struct assessment *s, const struct ask *ask)
{
	int64_t amount = 0;
	bool is_too_much = pbs_parse_number(ask->value, &amount);
	FOR_EACH (node, &s->snapshot->nodes)
		is_too_much &= node_total(node, ask->name) < amount;
	const char *reason = entity_value(&s->snapshot->settings, OPENPBS_SCHEDULED)
	    ? "the resources: line of sched_config lacks it, so the job may start without it"
	    : "the resources: line of sched_config was not seen";
	strings_add(s->arena, &s->doubts,
	    arena_printf(s->arena, "%s=%s is not judged%s: %s", ask->name, ask->value,
	        is_too_much ? ", although no node has that much" : "", reason));
}

static void need_chunk_resource(
    const struct pbs_job *job, struct ask ask, struct share *share, struct attempt *attempt)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	int64_t amount;
	if (string_equals(ask.name, "mpiprocs") || string_equals(ask.name, "ompthreads") ||
	    string_equals(ask.name, "vnode"))
		return;
	if (!is_built_in(ask.name) && !entities_find(&s->snapshot->resources, ask.name) &&
	    !is_on_a_node(a, s->snapshot, ask.name)) {
		assessment_add_unknown(
		    s, attempt, "resource", ask.name, ask.origin, &s->snapshot->resources);
	} else if (!openpbs_schedules(a, s->snapshot, ask.name)) {
		doubt_unscheduled(s, &ask);
	} else if (!pbs_parse_number(ask.value, &amount) ||
	    strstr(
	        entity_text(entities_find(&s->snapshot->resources, ask.name), "type"), "string")) {
		struct strings properties = pbs_properties_of(a, ask.name, ask.value);
		/* Of a list, any one will do; and the node's own value may have been read as a
		 * number. */
		if (properties.count == 1 && !pbs_parse_number(ask.value, &amount))
			VECTOR_PUSH(
			    a, &share->needs, need_of_property(a, properties.items[0], ask.origin));
	} else if (string_equals(ask.name, "ncpus") && amount > 0) {
		VECTOR_PUSH(a, &share->needs, need_of_cores(amount, ask.origin));
	} else {
		need_amount(a, share, ask.name, amount, strpbrk(ask.value, "bB"), ask.origin);
	}
}

static void add_chunk_defaults(
    const struct pbs_job *job, const struct entity *owner, struct batch_request *chunk)
{
	struct assessment *s = job->assessment;
	FOR_EACH (fact, owner) {
		const char *name = fact->name + strcspn(fact->name, ".") + 1;
		if (string_starts_with(fact->name, "default_chunk.") && !request_find(chunk, name))
			request_add(s->arena, chunk, name, fact->value,
			    pbs_inherited(s, job->queue, fact->name)->origin);
	}
}

/* A job without select gets one chunk, of its job-wide resources that are of hosts. */
static void add_job_wide(const struct pbs_job *job, struct batch_request *chunk)
{
	const struct snapshot *snapshot = job->assessment->snapshot;
	FOR_EACH (ask, &job->request.asks)
		if (request_find(&job->request, ask->name) == ask &&
		    (is_built_in(ask->name) ||
		        strchr(entity_text(entities_find(&snapshot->resources, ask->name), "flag"),
		            'h')))
			VECTOR_PUSH(job->assessment->arena, &chunk->asks, *ask);
}

static struct share openpbs_share(const struct pbs_job *job, const struct ask *layout,
    const struct pbs_part *part, struct attempt *attempt)
{
	struct arena *a = job->assessment->arena;
	struct batch_request chunk = { 0 };
	struct share share = { .count = part->count };
	FOR_EACH (resource, &part->resources) {
		const struct ask *wide = request_find(&job->request, resource->name);
		bool is_from_default = job->request.is_queued && wide && wide->origin.remedy &&
		    string_equals(wide->value, resource->value);
		request_add(a, &chunk, resource->name, resource->value,
		    is_from_default ? wide->origin : origin_within(job, layout, resource->name));
	}
	if (!layout)
		add_job_wide(job, &chunk);
	add_chunk_defaults(job, job->queue, &chunk);
	add_chunk_defaults(job, &job->assessment->snapshot->settings, &chunk);
	FOR_EACH (ask, &chunk.asks)
		need_chunk_resource(job, *ask, &share, attempt);
	return share;
}

/* place=pack wants all the chunks on one host. Of unlike chunks, each kind is judged alone. */
static void pack(struct share *share)
{
	FOR_EACH (need, &share->needs)
		need->amount = amount_times(need->amount, share->count);
	share->count = 1;
}

static void add_openpbs_needs(const struct pbs_job *job, struct attempt *attempt)
{
	struct arena *a = job->assessment->arena;
	const struct ask *layout = request_find(&job->request, "select");
	const struct ask *placing = request_find(&job->request, "place");
	struct strings place = strings_split(a, placing ? placing->value : "", ":");
	struct pbs_parts parts = { 0 };
	if (!pbs_parts_parse(a, layout ? layout->value : "1", &parts)) {
		strings_add(a, &job->assessment->doubts, "the job's select is not understood");
		return;
	}
	FOR_EACH (part, &parts) {
		struct share share = openpbs_share(job, layout, part, attempt);
		if (strings_contain(&place, "pack"))
			pack(&share);
		VECTOR_PUSH(a, &attempt->shares, share);
	}
	attempt->layout_origin = layout ? layout->origin : (struct origin){ 0 };
	attempt->may_share_nodes = !strings_contain(&place, "scatter");
	attempt->wants_idle_nodes =
	    strings_contain(&place, "excl") || strings_contain(&place, "exclhost");
}

/* A node that is tied to a queue serves no other, and a queue that has such nodes uses only them.
 */
static void add_nodes(const struct pbs_job *job, struct attempt *attempt)
{
	struct arena *a = job->assessment->arena;
	const struct nodes *nodes = &job->assessment->snapshot->nodes;
	bool has_own = false;
	FOR_EACH (node, nodes)
		has_own |= strings_contain(&node->queues, job->queue->name);
	FOR_EACH (node, nodes) {
		if (has_own ? !strings_contain(&node->queues, job->queue->name)
		            : node->queues.count > 0)
			continue;
		struct node offer = node_copy(a, node);
		if (!node_total(node, NODE_RAM)) {
			node_set_capacity(a, &offer, NODE_RAM, INT64_MAX, INT64_MAX);
			node_set_capacity(a, &offer, NODE_VMEM, INT64_MAX, INT64_MAX);
		}
		VECTOR_PUSH(a, &attempt->nodes, offer);
	}
}

void pbs_add_needs(const struct pbs_job *job, struct attempt *attempt)
{
	add_nodes(job, attempt);
	if (string_equals(job->assessment->snapshot->dialect, "openpbs"))
		add_openpbs_needs(job, attempt);
	else
		add_torque_needs(job, attempt);
}
