#include "backends/pbs/needs_openpbs.h"

#include "backends/pbs/assess.h"
#include "backends/pbs/needs.h"
#include "backends/pbs/nodes.h"
#include "backends/pbs/probe.h"
#include "base/units.h"

#define SHIPPED_RESOURCES "ncpus, mem, arch, host, vnode, aoe, eoe"

bool openpbs_schedules(struct arena *a, const struct snapshot *snapshot, const char *resource)
{
	const char *line = config_value(&snapshot->settings, OPENPBS_SCHEDULED);
	struct strings names = strings_split(a, line ? line : SHIPPED_RESOURCES, ", ");
	/* Booleans always count. */
	return strings_contain(&names, resource) ||
	    string_equals(
	        config_value(configs_find(&snapshot->resources, resource), "type"), "boolean");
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

static void doubt_unscheduled(struct assessment *s, const struct scheduler_option *option)
{
	int64_t amount = 0;
	bool is_too_much = pbs_parse_number(option->value, &amount);
	FOR_EACH (node, &s->snapshot->nodes)
		is_too_much &= node_total(node, option->name) < amount;
	const char *reason = config_value(&s->snapshot->settings, OPENPBS_SCHEDULED)
	    ? "the resources: line of sched_config lacks it, so the job may start without it"
	    : "the resources: line of sched_config was not seen";
	assessment_doubt(s, "%s=%s is not judged%s: %s", option->name, option->value,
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

static void need_value(
    struct assessment *s, const struct scheduler_option *option, struct piece_group *group)
{
	struct arena *a = s->arena;
	const char *type = config_text(configs_find(&s->snapshot->resources, option->name), "type");
	int64_t amount;
	bool is_number = pbs_parse_number(option->value, &amount);
	if (string_equals(type, "boolean")) {
		if (strpbrk(option->value, "TtYy1") &&
		    !varies_within_a_host(s->snapshot, option->name))
			VECTOR_PUSH(
			    a, &group->needs, need_of_property(a, option->name, option->origin));
	} else if (string_equals(type, "float") || (is_number && strstr(type, "string")) ||
	    (!is_number && varies_within_a_host(s->snapshot, option->name))) {
		assessment_doubt(s, "%s=%s is not judged", option->name, option->value);
	} else if (!is_number) {
		struct strings properties = pbs_properties_of(a, option->name, option->value);
		if (properties.count == 1) /* of a list, any one will do */
			VECTOR_PUSH(a, &group->needs,
			    need_of_property(a, properties.items[0], option->origin));
	} else if (string_equals(option->name, "ncpus") && amount > 0) {
		VECTOR_PUSH(a, &group->needs, need_of_cores(amount, option->origin));
	} else {
		pbs_need_amount(
		    a, group, option->name, amount, strpbrk(option->value, "bB"), option->origin);
	}
}

static void need_chunk_resource(const struct pbs_job *job, const struct scheduler_option *option,
    struct piece_group *group, struct queue_fit *fit)
{
	struct assessment *s = job->assessment;
	if (string_equals(option->name, "mpiprocs") || string_equals(option->name, "ompthreads") ||
	    string_equals(option->name, "vnode"))
		return;
	if (!is_built_in(option->name) && !configs_find(&s->snapshot->resources, option->name) &&
	    !is_on_a_node(s->arena, s->snapshot, option->name))
		assessment_add_unknown(
		    s, fit, "resource", option->name, option->origin, &s->snapshot->resources);
	else if (!openpbs_schedules(s->arena, s->snapshot, option->name))
		doubt_unscheduled(s, option);
	else
		need_value(s, option, group);
}

static void add_chunk_defaults(
    const struct pbs_job *job, const struct config *owner, struct batch_request *chunk)
{
	struct assessment *s = job->assessment;
	FOR_EACH (entry, owner) {
		const char *name = entry->name + strcspn(entry->name, ".") + 1;
		if (string_starts_with(entry->name, "default_chunk.") && !request_find(chunk, name))
			request_add(s->arena, chunk, name, entry->value,
			    pbs_inherited(s, job->queue, entry->name)->origin);
	}
}

/* A job without select gets one chunk, of its job-wide resources that are of hosts. */
static void add_job_wide(const struct pbs_job *job, struct batch_request *chunk)
{
	const struct snapshot *snapshot = job->assessment->snapshot;
	FOR_EACH (option, &job->request.options)
		if (request_find(&job->request, option->name) == option &&
		    (is_built_in(option->name) ||
		        strchr(
		            config_text(configs_find(&snapshot->resources, option->name), "flag"),
		            'h')))
			VECTOR_PUSH(job->assessment->arena, &chunk->options, *option);
}

static struct piece_group openpbs_piece_group(const struct pbs_job *job,
    const struct scheduler_option *layout, const struct pbs_part *part, struct queue_fit *fit)
{
	struct arena *a = job->assessment->arena;
	struct batch_request chunk = { 0 };
	struct piece_group group = { .count = part->count };
	FOR_EACH (resource, &part->resources) {
		const struct scheduler_option *wide = request_find(&job->request, resource->name);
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
	FOR_EACH (option, &chunk.options)
		need_chunk_resource(job, option, &group, fit);
	return group;
}

/* place=pack wants all the chunks on one host. Of unlike chunks, each kind is judged alone. */
static void pack(struct piece_group *group)
{
	FOR_EACH (need, &group->needs)
		need->amount = amount_times(need->amount, group->count);
	group->count = 1;
}

void openpbs_add_needs(const struct pbs_job *job, struct queue_fit *fit)
{
	struct arena *a = job->assessment->arena;
	const struct scheduler_option *layout = request_find(&job->request, "select");
	const struct scheduler_option *placing = request_find(&job->request, "place");
	struct strings place = strings_split(a, placing ? placing->value : "", ":");
	struct pbs_parts parts = { 0 };
	if (!pbs_parts_parse(a, layout ? layout->value : "1", &parts)) {
		assessment_doubt(job->assessment, "the job's select is not understood");
		return;
	}
	FOR_EACH (part, &parts) {
		struct piece_group group = openpbs_piece_group(job, layout, part, fit);
		if (strings_contain(&place, "pack"))
			pack(&group);
		VECTOR_PUSH(a, &fit->piece_groups, group);
	}
	fit->layout_origin = layout ? layout->origin : (struct origin){ 0 };
	fit->may_share_nodes = !strings_contain(&place, "scatter");
	fit->piece_noun = "chunk";
	fit->wants_idle_nodes =
	    strings_contain(&place, "excl") || strings_contain(&place, "exclhost");
}
