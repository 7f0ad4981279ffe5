/* Tells the waiting jobs whose class of nodes is full from those that could start. */
#include <string.h>

#include "backends/pbs/nodes.h"
#include "backends/pbs/pbs.h"
#include "base/units.h"
#include "cron/pbs/unblock.h"

enum standing { STANDING_OTHER, STANDING_BLOCKED, STANDING_FITS };

/* A started execution queue. Jobs in any other neither start nor stand in the way. */
struct queue {
	const char *name;
	struct strings properties; /* that it adds to each job's request */
};

/* `is_now` counts what is free; otherwise what the node has. */
static bool suits(struct arena *a, const struct node *node, const struct pbs_part *part,
    const char *queue, bool is_now)
{
	int64_t (*amount)(const struct node *, const char *) = is_now ? node_free : node_total;
	bool fits = !node->is_down && amount(node, NODE_CORES) >= part->cores &&
	    (!node->queues.count || strings_contain(&node->queues, queue));
	FOR_EACH (property, &part->properties)
		fits = fits &&
		    (node_has_property(node, *property) || node_includes_host(node, *property));
	FOR_EACH (resource, &part->resources) {
		int64_t wanted;
		if (!fits || string_equals(resource->name, "ppn") ||
		    string_equals(resource->name, "mpiprocs") ||
		    string_equals(resource->name, "ompthreads"))
			continue;
		if (pbs_parse_number(resource->value, &wanted)) {
			fits = amount(node, pbs_capacity_name(resource->name)) >= wanted;
			continue;
		}
		struct strings properties = pbs_properties_of(a, resource->name, resource->value);
		FOR_EACH (property, &properties)
			fits = fits && node_has_property(node, *property);
	}
	return fits;
}

/* A job that is merely wide is not blocked: it needs no class, as any node would do. */
static enum standing standing_of(
    struct arena *a, const struct nodes *nodes, const char *request, const struct queue *queue)
{
	struct pbs_parts parts = { 0 };
	enum standing standing = STANDING_FITS;
	if (!pbs_parts_parse(a, request, &parts))
		return STANDING_OTHER;
	FOR_EACH (part, &parts) {
		FOR_EACH (property, &queue->properties)
			strings_add(a, &part->properties, *property);
		int64_t class_size = 0;
		int64_t ready_count = 0;
		bool is_free_elsewhere = false;
		FOR_EACH (node, nodes) {
			bool is_in_class = suits(a, node, part, queue->name, false);
			class_size += is_in_class;
			ready_count += is_in_class && suits(a, node, part, queue->name, true);
			is_free_elsewhere |=
			    !is_in_class && !node->is_down && node_free(node, NODE_CORES) > 0;
		}
		if (ready_count < part->count && class_size >= part->count && is_free_elsewhere)
			return STANDING_BLOCKED;
		if (ready_count < part->count)
			standing = STANDING_OTHER;
	}
	return standing;
}

static const char *request_of(
    struct arena *a, const struct pbs_listed_job *job, const struct site *site)
{
	/* schedselect is select with the queue's default_chunk filled in. */
	static const char *const openpbs_names[] = { "schedselect", "Resource_List.select" };
	static const char *const torque_names[] = { "Resource_List.nodes",
		"Resource_List.neednodes" };
	for (size_t i = 0; i < COUNT_OF(torque_names); i++) {
		const char *request =
		    pbs_listed_value(job, (pbs_is_openpbs(site) ? openpbs_names : torque_names)[i]);
		if (*request)
			return request;
	}
	const char *cores = pbs_listed_value(job, "Resource_List.ncpus");
	return arena_printf(a, "1:ppn=%s", *cores ? cores : "1");
}

static enum outcome list(
    const struct cron_run *run, const char *option, struct pbs_listing *listing)
{
	struct arena *a = run->arena;
	struct child_result result =
	    cron_run_child(run, a, pbs_command(a, run->site, CHILD_ARGV("qstat", option)));
	if (result.exit_code != 0)
		return cron_run_query_failed(run, &result);
	/* Queues are listed as jobs are, under another heading. */
	*listing = pbs_listing_parse(
	    a, string_replace(a, arena_printf(a, "\n%s", result.out), "\nQueue:", "\nJob Id:"));
	return OUTCOME_OK;
}

static enum outcome read_queues(
    const struct cron_run *run, const struct strings *only_queues, struct name_set *queues)
{
	struct arena *a = run->arena;
	struct pbs_listing listing = { 0 };
	enum outcome outcome = list(run, "-Qf", &listing);
	FOR_EACH (listed, &listing) {
		if (!string_equals(pbs_listed_value(listed, "started"), "True") ||
		    string_equals(pbs_listed_value(listed, "queue_type"), "Route"))
			continue;
		struct queue *queue = ARENA_NEW(a, struct queue);
		queue->name = listed->id;
		/* Maui adds these to the job's own; pbs_sched lets the job's replace them. */
		struct pbs_parts parts = { 0 };
		if (!setting_is(&run->site->pbs_scheduler, "pbs_sched") &&
		    pbs_parts_parse(
		        a, pbs_listed_value(listed, "resources_default.neednodes"), &parts))
			queue->properties = parts.items[0].properties;
		name_set_put(queues, queue->name, queue);
	}
	FOR_EACH (name, only_queues) {
		bool is_known = false;
		FOR_EACH (listed, &listing)
			is_known |= string_equals(listed->id, *name);
		if (outcome == OUTCOME_OK && !is_known) {
			diag_error(run->diags, NOWHERE, "usage", "the server has no queue %s",
			    string_excerpt(a, *name));
			outcome = OUTCOME_USAGE;
		}
	}
	return outcome;
}

enum outcome backlog_find(
    const struct cron_run *run, const struct strings *only_queues, struct strings *ids)
{
	struct arena *a = run->arena;
	struct nodes nodes = { 0 };
	struct name_set queues = { .arena = a };
	struct pbs_listing jobs = { 0 };
	if (!pbs_nodes_probe(a, run->site, &nodes, run->diags))
		return OUTCOME_TRY_LATER;
	enum outcome outcome = read_queues(run, only_queues, &queues);
	if (outcome == OUTCOME_OK)
		outcome = list(run, "-f", &jobs);

	struct name_set standings = { .arena = a }; /* most jobs ask for the same */
	bool has_victim = false;
	FOR_EACH (job, &jobs) {
		const struct queue *queue = name_set_get(&queues, pbs_listed_value(job, "queue"));
		if (!queue || !string_equals(pbs_listed_value(job, "job_state"), "Q") ||
		    strpbrk(pbs_listed_value(job, "Hold_Types"), "uosp"))
			continue;
		const char *request = request_of(a, job, run->site);
		const char *key = arena_printf(a, "%s %s", queue->name, request);
		enum standing *standing = name_set_get(&standings, key);
		if (!standing) {
			name_set_put(&standings, key, standing = ARENA_NEW(a, enum standing));
			*standing = standing_of(a, &nodes, request, queue);
		}
		has_victim |= *standing == STANDING_FITS;
		/* Releasing an array would also free tasks that somebody else has held. */
		if (*standing == STANDING_BLOCKED && strspn(job->id, DIGITS) &&
		    !strchr(job->id, '[') &&
		    (!only_queues->count || strings_contain(only_queues, queue->name)))
			strings_add(a, ids, job->id);
	}
	if (!has_victim)
		ids->count = 0;
	return outcome;
}
