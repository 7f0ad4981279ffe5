#include "cron/pbs/backlog.h"

#include <strings.h>

#include "backends/pbs/commands.h"
#include "backends/pbs/listing.h"
#include "backends/pbs/nodes.h"
#include "base/name_set.h"
#include "cron/pbs/stall.h"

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
		if (!fits || string_is_one_of(resource->name, "ppn mpiprocs ompthreads"))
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

static bool has_gpus(const struct node *node)
{
	FOR_EACH (capacity, &node->capacities)
		if (strcasestr(capacity->name, "gpu") && capacity->total)
			return true;
	FOR_EACH (property, &node->properties)
		if (strncasecmp(*property, "gpu", strlen("gpu")) == 0)
			return true;
	return false;
}

/* A class is special if it leaves out most of the nodes without GPUs. Size makes no class. */
static bool is_special(
    struct arena *a, const struct nodes *nodes, const struct pbs_part *part, const char *queue)
{
	struct pbs_part kind = { .properties = part->properties };
	FOR_EACH (resource, &part->resources)
		if (!string_is_one_of(resource->name, "ncpus mem vmem"))
			VECTOR_PUSH(a, &kind.resources, *resource);
	bool all_have_gpus = true;
	FOR_EACH (node, nodes)
		all_have_gpus &= has_gpus(node);
	int64_t lead = 0;
	FOR_EACH (node, nodes)
		if (!node->is_down && (all_have_gpus || !has_gpus(node)))
			lead += suits(a, node, &kind, queue, false) ? 1 : -1;
	return lead < 0;
}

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
		if (ready_count < part->count && class_size >= part->count && is_free_elsewhere &&
		    is_special(a, nodes, part, queue->name))
			return STANDING_BLOCKED;
		if (ready_count < part->count)
			standing = STANDING_OTHER;
	}
	return standing;
}

static const char *request_of(
    struct arena *a, const struct listed_job *job, const struct site *site)
{
	/* schedselect is select with the queue's default_chunk filled in. */
	static const char *const openpbs_names[] = { "schedselect", "Resource_List.select" };
	static const char *const torque_names[] = { "Resource_List.nodes",
		"Resource_List.neednodes" };
	for (size_t i = 0; i < COUNT_OF(torque_names); i++) {
		const char *request = config_text(
		    &job->attributes, (pbs_is_openpbs(site) ? openpbs_names : torque_names)[i]);
		if (*request)
			return request;
	}
	const char *cores = config_text(&job->attributes, "Resource_List.ncpus");
	return arena_printf(a, "1:ppn=%s", *cores ? cores : "1");
}

static enum outcome read_queues(
    const struct cron_run *run, const struct strings *only_queues, struct name_set *queues)
{
	struct arena *a = run->arena;
	struct child_result result =
	    cron_run_child(run, a, pbs_command(a, run->site, CHILD_ARGV("qstat", "-Qf")));
	if (result.exit_code != 0)
		return cron_run_query_failed(run, &result);
	struct configs listing = pbs_parse_paragraphs(a, result.out, "Queue:");
	FOR_EACH (listed, &listing) {
		if (!string_equals(config_text(listed, "started"), "True") ||
		    string_equals(config_text(listed, "queue_type"), "Route"))
			continue;
		struct queue *queue = ARENA_NEW(a, struct queue);
		queue->name = listed->name;
		/* Maui adds these to the job's own; pbs_sched lets the job's replace them. */
		struct pbs_parts parts = { 0 };
		if (!setting_is(&run->site->pbs_scheduler, "pbs_sched") &&
		    pbs_parts_parse(a, config_text(listed, "resources_default.neednodes"), &parts))
			queue->properties = parts.items[0].properties;
		name_set_put(queues, queue->name, queue);
	}
	FOR_EACH (name, only_queues) {
		if (!configs_find(&listing, *name)) {
			diag_error(run->diags, NOWHERE, "usage", "the server has no queue %s",
			    string_excerpt(a, *name));
			return OUTCOME_USAGE;
		}
	}
	return OUTCOME_OK;
}

struct backlog {
	const struct cron_run *run;
	const struct strings *only_queues;
	struct nodes nodes;
	struct name_set queues;
	struct name_set standings; /* by request, since most jobs ask for the same */
	struct stall stall;
};

static void take_job(void *context, const struct listed_job *job)
{
	struct backlog *b = context;
	struct arena *a = b->run->arena;
	const struct queue *queue = name_set_get(&b->queues, job->queue);
	if (!queue || !string_equals(job->state, "Q") ||
	    strpbrk(config_text(&job->attributes, "Hold_Types"), "uosp"))
		return;
	const char *request = request_of(a, job, b->run->site);
	const char *key = arena_printf(a, "%s %s", queue->name, request);
	enum standing *standing = name_set_get(&b->standings, key);
	if (!standing) {
		name_set_put(&b->standings, key, standing = ARENA_NEW(a, enum standing));
		*standing = standing_of(a, &b->nodes, request, queue);
	}
	/* pbs_sched and OpenPBS say so if it is a limit that keeps the job waiting. */
	if (*standing == STANDING_FITS && !strcasestr(job->reason, "limit"))
		strings_add(a, &b->stall.victim_ids, arena_strdup(a, job->id));
	/* Releasing an array would also free tasks that somebody else has held. */
	if (*standing == STANDING_BLOCKED && *job->number && !strchr(job->id, '[') &&
	    !config_value(&job->attributes, "estimated.start_time") && /* OpenPBS's reservation */
	    (!b->only_queues->count || strings_contain(b->only_queues, queue->name)))
		strings_add(a, &b->stall.blocker_ids, arena_strdup(a, job->id));
}

enum outcome backlog_find(
    const struct cron_run *run, const struct strings *only_queues, struct strings *ids)
{
	struct arena *a = run->arena;
	struct backlog b = { run, only_queues, .queues.arena = a, .standings.arena = a };
	if (!pbs_nodes_probe(a, run->site, &b.nodes, run->diags))
		return OUTCOME_TRY_LATER;
	enum outcome outcome = read_queues(run, only_queues, &b.queues);
	if (outcome == OUTCOME_OK)
		outcome = cron_run_list_jobs(run, pbs_list_jobs,
		    (struct listing){ .kind = LIST_REQUESTS, .take = take_job, .context = &b });
	if (outcome != OUTCOME_OK || !b.stall.victim_ids.count || !b.stall.blocker_ids.count)
		return outcome;
	return stall_confirm(run, &b.stall, ids);
}
