/* Tells the waiting jobs whose class of nodes is full from those that could start. */
#include <string.h>

#include "backends/pbs/nodes.h"
#include "backends/pbs/pbs.h"
#include "base/units.h"
#include "cron/unblock.h"

enum standing { STANDING_OTHER, STANDING_BLOCKED, STANDING_FITS };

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
static enum standing judge(
    struct arena *a, const struct nodes *nodes, const char *request, const char *queue)
{
	struct pbs_parts parts = { 0 };
	enum standing standing = STANDING_FITS;
	if (!pbs_parts_parse(a, request, &parts))
		return STANDING_OTHER;
	FOR_EACH (part, &parts) {
		int64_t class_size = 0;
		int64_t ready_count = 0;
		bool is_free_elsewhere = false;
		FOR_EACH (node, nodes) {
			bool is_in_class = suits(a, node, part, queue, false);
			class_size += is_in_class;
			ready_count += is_in_class && suits(a, node, part, queue, true);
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

static const char *request_of(const struct pbs_listed_job *job, const struct site *site)
{
	const char *request = pbs_listed_value(
	    job, pbs_is_openpbs(site) ? "Resource_List.select" : "Resource_List.nodes");
	request = *request ? request : pbs_listed_value(job, "Resource_List.neednodes");
	return *request ? request : "1";
}

enum outcome backlog_find(
    const struct cron_run *run, const struct strings *queues, struct strings *ids)
{
	struct arena *a = run->arena;
	struct nodes nodes = { 0 };
	if (!pbs_nodes_probe(a, run->site, &nodes, run->diags))
		return OUTCOME_TRY_LATER;
	struct child qstat = pbs_command(a, run->site, CHILD_ARGV("qstat", "-f"));
	struct child_result result = child_run(a, &qstat);
	if (result.exit_code != 0)
		return cron_run_query_failed(run, &result);

	struct pbs_listing jobs = pbs_listing_parse(a, result.out);
	struct name_set standings = { .arena = a }; /* most jobs ask for the same */
	bool has_victim = false;
	FOR_EACH (job, &jobs) {
		const char *queue = pbs_listed_value(job, "queue");
		const char *request = request_of(job, run->site);
		if (!string_equals(pbs_listed_value(job, "job_state"), "Q") ||
		    strpbrk(pbs_listed_value(job, "Hold_Types"), "uosp"))
			continue;
		const char *key = arena_printf(a, "%s %s", queue, request);
		enum standing *standing = name_set_get(&standings, key);
		if (!standing) {
			name_set_put(&standings, key, standing = ARENA_NEW(a, enum standing));
			*standing = judge(a, &nodes, request, queue);
		}
		has_victim |= *standing == STANDING_FITS;
		/* Releasing an array would also free tasks that somebody else has held. */
		if (*standing == STANDING_BLOCKED && strspn(job->id, DIGITS) &&
		    !strchr(job->id, '[') && (!queues->count || strings_contain(queues, queue)))
			strings_add(a, ids, job->id);
	}
	if (!has_victim)
		ids->count = 0;
	return OUTCOME_OK;
}
