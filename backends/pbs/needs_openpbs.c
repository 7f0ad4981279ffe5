/* What select= and place= need of the nodes. No I/O. */
#include "backends/pbs/cluster.h"
#include "base/units.h"

#define SHIPPED_RESOURCES "ncpus, mem, arch, host, vnode, aoe, eoe"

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
	assessment_doubt(s, "%s=%s is not judged%s: %s", ask->name, ask->value,
	    is_too_much ? ", although no node has that much" : "", reason);
}

/* Where the vnodes of a host differ, its value is not known. */
static bool varies_within_a_host(const struct snapshot *snapshot, const char *resource)
{
	FOR_EACH (node, &snapshot->nodes)
		if (node_total(node, resource) == CAPACITY_UNBOUNDED)
			return true;
	return false;
}

static void need_value(struct assessment *s, const struct ask *ask, struct share *share)
{
	struct arena *a = s->arena;
	const char *type = entity_text(entities_find(&s->snapshot->resources, ask->name), "type");
	int64_t amount;
	bool is_number = pbs_parse_number(ask->value, &amount);
	if (string_equals(type, "boolean")) {
		if (strpbrk(ask->value, "TtYy1") && !varies_within_a_host(s->snapshot, ask->name))
			VECTOR_PUSH(a, &share->needs, need_of_property(a, ask->name, ask->origin));
	} else if (string_equals(type, "float") || (is_number && strstr(type, "string")) ||
	    (!is_number && varies_within_a_host(s->snapshot, ask->name))) {
		assessment_doubt(s, "%s=%s is not judged", ask->name, ask->value);
	} else if (!is_number) {
		struct strings properties = pbs_properties_of(a, ask->name, ask->value);
		if (properties.count == 1) /* of a list, any one will do */
			VECTOR_PUSH(a, &share->needs,
			    need_of_property(a, properties.items[0], ask->origin));
	} else if (string_equals(ask->name, "ncpus") && amount > 0) {
		VECTOR_PUSH(a, &share->needs, need_of_cores(amount, ask->origin));
	} else {
		pbs_need_amount(
		    a, share, ask->name, amount, strpbrk(ask->value, "bB"), ask->origin);
	}
}

static void need_chunk_resource(
    const struct pbs_job *job, const struct ask *ask, struct share *share, struct attempt *attempt)
{
	struct assessment *s = job->assessment;
	if (string_equals(ask->name, "mpiprocs") || string_equals(ask->name, "ompthreads") ||
	    string_equals(ask->name, "vnode"))
		return;
	if (!is_built_in(ask->name) && !entities_find(&s->snapshot->resources, ask->name) &&
	    !is_on_a_node(s->arena, s->snapshot, ask->name))
		assessment_add_unknown(
		    s, attempt, "resource", ask->name, ask->origin, &s->snapshot->resources);
	else if (!openpbs_schedules(s->arena, s->snapshot, ask->name))
		doubt_unscheduled(s, ask);
	else
		need_value(s, ask, share);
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
		    is_from_default ? wide->origin
		                    : pbs_origin_within(job, layout, resource->name));
	}
	if (!layout)
		add_job_wide(job, &chunk);
	add_chunk_defaults(job, job->queue, &chunk);
	add_chunk_defaults(job, &job->assessment->snapshot->settings, &chunk);
	FOR_EACH (ask, &chunk.asks)
		need_chunk_resource(job, ask, &share, attempt);
	return share;
}

/* place=pack wants all the chunks on one host. Of unlike chunks, each kind is judged alone. */
static void pack(struct share *share)
{
	FOR_EACH (need, &share->needs)
		need->amount = amount_times(need->amount, share->count);
	share->count = 1;
}

void openpbs_add_needs(const struct pbs_job *job, struct attempt *attempt)
{
	struct arena *a = job->assessment->arena;
	const struct ask *layout = request_find(&job->request, "select");
	const struct ask *placing = request_find(&job->request, "place");
	struct strings place = strings_split(a, placing ? placing->value : "", ":");
	struct pbs_parts parts = { 0 };
	if (!pbs_parts_parse(a, layout ? layout->value : "1", &parts)) {
		assessment_doubt(job->assessment, "the job's select is not understood");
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
	attempt->piece_noun = "chunk";
	attempt->wants_idle_nodes =
	    strings_contain(&place, "excl") || strings_contain(&place, "exclhost");
}
