/* A job's attempts: one for each parallel environment and queue that it may use. No I/O. */
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "backends/sge/offer.h"
#include "base/units.h"

static void need_allowance(
    struct arena *a, struct needs *needs, const char *name, const char *noun, struct origin origin)
{
	VECTOR_PUSH(a, needs,
	    (struct need){
	        .name = arena_printf(a, SGE_ALLOWS "%s", name), .noun = noun, .origin = origin });
}

static void need_amount(const struct sge_job *job, const struct ask *ask, const char *queue_name,
    int64_t slots, bool is_first_host, struct needs *needs)
{
	struct arena *a = job->assessment->arena;
	const struct entity *complex = sge_complex(job->assessment->snapshot, ask->name);
	const char *counting = sge_complex_counting(complex);
	struct need need = { ask->name, (int64_t)sge_parse_value(ask->value),
		sge_complex_unit(complex), false, ask->name, ask->origin };
	if (need.amount <= 0)
		return;
	if (sge_complex_is_limit(complex) && queue_name && !sge_job_has_by_default(job, ask)) {
		struct need limit = need;
		limit.name = arena_printf(a, SGE_LIMIT "%s", ask->name);
		if (need.unit == UNIT_BYTES || string_ends_with(ask->name, "_cpu"))
			limit.noun = arena_printf(a, "%s for each slot", ask->name);
		limit.origin.remedy = arena_printf(
		    a, "raise the queue's %s with qconf -mq %s", ask->name, queue_name);
		VECTOR_PUSH(a, needs, limit);
		need.origin.text = string_equals(counting, "NO") ? NULL : need.origin.text;
	}
	if (string_equals(counting, "YES")) {
		need.is_booked = true;
		need.amount = amount_times(need.amount, slots);
		if (slots > 1)
			need.origin.text = arena_printf(
			    a, "%s, for each of %" PRId64 " slots", need.origin.text, slots);
	}
	if (is_first_host || !string_equals(counting, "JOB"))
		VECTOR_PUSH(a, needs, need);
}

/* Without a queue's name, only what the host counts. */
static struct needs needs_of(
    const struct sge_job *job, const char *queue_name, int64_t slots, bool is_first_host)
{
	struct arena *a = job->assessment->arena;
	struct needs needs = { 0 };
	struct need cores = need_of_cores(slots, job->slots_origin);
	cores.noun = "slot";
	VECTOR_PUSH(a, &needs, cores);
	FOR_EACH (ask, &job->resources) {
		if (sge_complex_is_amount(sge_complex(job->assessment->snapshot, ask->name)))
			need_amount(job, ask, queue_name, slots, is_first_host, &needs);
		else if (queue_name)
			need_allowance(a, &needs, ask->name,
			    arena_printf(a, "%s=%s", ask->name, ask->value), ask->origin);
	}
	if (!queue_name)
		return needs;
	struct origin of_queue = { .remedy = arena_printf(
		                       a, "change the queue with qconf -mq %s", queue_name) };
	if (job->pe)
		need_allowance(a, &needs, "-pe",
		    arena_printf(a, "the parallel environment %s", job->pe->name),
		    (struct origin){
		        job->slots_origin.from, job->slots_origin.text, of_queue.remedy });
	if (job->assessment->request->is_only_defaults)
		return needs;
	if (!job->pe)
		need_allowance(a, &needs, SGE_BATCH, "the queue type BATCH", of_queue);
	need_allowance(a, &needs, SGE_PROJECT, "access for the job's project", of_queue);
	FOR_EACH (complex, &job->assessment->snapshot->resources)
		if (sge_job_lacks_forced(job, complex))
			need_allowance(a, &needs, complex->name,
			    arena_printf(
			        a, "room for jobs without the FORCED resource %s", complex->name),
			    (struct origin){
			        .remedy = arena_printf(a, "request %s", complex->name) });
	return needs;
}

/* sge_pe(5): $pe_slots is one host, a number is that many on each, and the rest is anywhere. */
static void add_shares(const struct sge_job *job, const char *queue_name, struct attempt *attempt)
{
	struct arena *a = job->assessment->arena;
	const char *rule = job->pe ? entity_text(job->pe, "allocation_rule") : "$pe_slots";
	int64_t width = string_equals(rule, "$pe_slots") ? job->slots : strtoll(rule, NULL, 10);
	attempt->may_share_nodes = width <= 0;
	attempt->piece_noun = "slot";
	attempt->layout_origin = job->slots_origin;
	width = larger_of(width, 1);
	int64_t pieces = divide_up(job->slots, width);
	struct share first = { 1, needs_of(job, queue_name, width, true) };
	struct share others = { pieces, needs_of(job, queue_name, width, false) };
	if (first.needs.count > others.needs.count || pieces == 1)
		VECTOR_PUSH(a, &attempt->shares, first);
	others.count -= (int64_t)attempt->shares.count;
	if (others.count)
		VECTOR_PUSH(a, &attempt->shares, others);
	FOR_EACH (ask, &job->resources)
		attempt->wants_idle_nodes |= strcasecmp(ask->value, "true") == 0 &&
		    string_equals(
		        entity_value(sge_complex(job->assessment->snapshot, ask->name), "relop"),
		        "EXCL");
}

static void check_pe(const struct sge_job *job, struct attempt *attempt)
{
	struct assessment *s = job->assessment;
	int64_t most = strtoll(entity_text(job->pe, "slots"), NULL, 10);
	int64_t width = strtoll(entity_text(job->pe, "allocation_rule"), NULL, 10);
	if (job->slots > most)
		attempt_add_cause(s, attempt, VERDICT_NEVER, job->slots_origin,
		    arena_printf(s->arena,
		        "ask for at most %" PRId64 ", or raise its slots with qconf -mp %s", most,
		        job->pe->name),
		    "the parallel environment %s has %" PRId64 " slots, and the job needs %" PRId64,
		    job->pe->name, most, job->slots);
	if (width > 0 && job->slots % width)
		attempt_add_cause(s, attempt, VERDICT_NEVER, job->slots_origin,
		    arena_printf(s->arena, "ask for a multiple of %" PRId64, width),
		    "the parallel environment %s puts exactly %" PRId64 " slots on each host",
		    job->pe->name, width);
}

/* What the cluster as a whole counts, such as licences. */
static void check_global_values(const struct sge_job *job, struct attempt *attempt)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	struct entity values =
	    sge_parse_values(a, entity_text(&s->snapshot->settings, "complex_values"));
	FOR_EACH (ask, &job->resources) {
		const struct entity *complex = sge_complex(s->snapshot, ask->name);
		bool is_per_slot = string_equals(entity_value(complex, "consumable"), "YES");
		double needed =
		    sge_parse_value(ask->value) * (double)(is_per_slot ? job->slots : 1);
		const char *total = entity_value(&values, ask->name);
		if (total && sge_complex_is_amount(complex) && needed > sge_parse_value(total))
			attempt_add_cause(s, attempt, VERDICT_NEVER, ask->origin,
			    "ask for less, or raise it with qconf -me global",
			    "the whole cluster has %s=%s, and the job needs %.10g", ask->name,
			    total, needed);
	}
}

static struct attempt *start_attempt(
    const struct sge_job *job, const char *place, const struct attempt *refusals)
{
	struct attempt *attempt = assessment_add_attempt(job->assessment, place);
	FOR_EACH (cause, &refusals->causes)
		VECTOR_PUSH(job->assessment->arena, &attempt->causes, *cause);
	if (job->pe)
		check_pe(job, attempt);
	check_global_values(job, attempt);
	return attempt;
}

static void attempt_queue(
    const struct sge_job *job, const char *name, const struct attempt *refusals)
{
	struct arena *a = job->assessment->arena;
	const struct snapshot *snapshot = job->assessment->snapshot;
	struct attempt *attempt = start_attempt(job, arena_printf(a, "queue %s", name), refusals);
	add_shares(job, name, attempt);
	FOR_EACH (queue, &snapshot->queues) {
		struct node offer;
		if (!string_equals(entity_value(queue, "qname"), name))
			continue;
		FOR_EACH (node, &snapshot->nodes)
			if (sge_offer(job, node, queue, &offer))
				VECTOR_PUSH(a, &attempt->nodes, offer);
	}
}

/* The slots that all the host's queues together give the job. The rest is the host's. */
static struct node pooled_offer(const struct sge_job *job, const struct node *node)
{
	struct arena *a = job->assessment->arena;
	int64_t slots[VERDICT_NEVER + 1] = { 0 };
	FOR_EACH (name, &node->queues) {
		const struct entity *queue =
		    entities_find(&job->assessment->snapshot->queues, *name);
		struct node offer;
		if (!queue || !sge_offer(job, node, queue, &offer))
			continue;
		struct needs one_slot = needs_of(job, entity_text(queue, "qname"), 1, false);
		for (enum verdict verdict = VERDICT_LATER; verdict <= VERDICT_NEVER; verdict++)
			slots[verdict] += fit_room(&offer, &one_slot, verdict);
	}
	const struct capacity *of_host = node_capacity(node, "slots");
	struct node pooled = node_copy(a, node);
	node_set_capacity(a, &pooled, NODE_CORES,
	    smaller_of(slots[VERDICT_NEVER], of_host ? of_host->total : INT64_MAX),
	    smaller_of(slots[VERDICT_LATER], of_host ? of_host->free : INT64_MAX));
	struct capacity *cores = node_capacity(&pooled, NODE_CORES);
	cores->offline = larger_of(cores->total - slots[VERDICT_DOWN], 0);
	FOR_EACH (ask, &job->resources)
		if (!node_capacity(node, ask->name))
			node_set_capacity(a, &pooled, ask->name, INT64_MAX, INT64_MAX);
	return pooled;
}

/* A parallel job may take its slots from several queues, even on one host. */
static void attempt_queues_together(const struct sge_job *job, const struct attempt *refusals)
{
	struct attempt *attempt = start_attempt(job, "its queues together", refusals);
	attempt->is_fallback = true;
	add_shares(job, NULL, attempt);
	FOR_EACH (node, &job->assessment->snapshot->nodes)
		VECTOR_PUSH(job->assessment->arena, &attempt->nodes, pooled_offer(job, node));
}

static void attempt_queues(const struct sge_job *job, const struct attempt *refusals)
{
	struct assessment *s = job->assessment;
	size_t queue_count = 0;
	FOR_EACH (queue, &s->snapshot->queues) {
		if (!strchr(queue->name, QUEUE_VARIANT_MARK) && sge_job_may_use(job, queue->name)) {
			attempt_queue(job, queue->name, refusals);
			queue_count++;
		}
	}
	if (queue_count > 1 && job->slots > 1)
		attempt_queues_together(job, refusals);
	if (!queue_count)
		assessment_add_unknown(s, start_attempt(job, NULL, refusals), "queue",
		    job->queues ? job->queues->value : "at all",
		    job->queues ? job->queues->origin : (struct origin){ 0 }, &s->snapshot->queues);
}

/* Of ranges such as "2-8,16", the least that the allocation rule allows; failing that, the least.
 */
static int64_t least_slots(struct arena *a, const char *text, const struct entity *pe)
{
	int64_t width = ask_count(&(struct ask){ .value = entity_text(pe, "allocation_rule") }, 1);
	int64_t least = INT64_MAX;
	int64_t least_allowed = INT64_MAX;
	struct strings ranges = strings_split(a, text, ", ");
	FOR_EACH (range, &ranges) {
		const char *dash = strchr(*range, '-');
		int64_t from = ask_count(&(struct ask){ .value = *range }, 1);
		int64_t to =
		    dash ? ask_count(&(struct ask){ .value = dash + 1 }, JOB_MOST_CORES) : from;
		int64_t allowed = divide_up(smaller_of(from, to), width) * width;
		least = smaller_of(least, smaller_of(from, to));
		if (allowed <= larger_of(from, to))
			least_allowed = smaller_of(least_allowed, allowed);
	}
	if (!ranges.count) /* "-8" was taken for an option */
		return width;
	return least_allowed < INT64_MAX ? least_allowed : least;
}

static void attempt_environments(struct sge_job job, const struct ask *pe, struct attempt *refusals)
{
	struct assessment *s = job.assessment;
	const char *pattern = arena_strndup(s->arena, pe->value, strcspn(pe->value, " "));
	job.slots_origin = pe->origin;
	FOR_EACH (environment, &s->snapshot->environments) {
		job.pe = environment;
		job.slots = least_slots(s->arena, pe->value + strlen(pattern), environment);
		if (fnmatch(pattern, environment->name, 0) == 0)
			attempt_queues(&job, refusals);
	}
	if (!s->attempts.count)
		assessment_add_unknown(s, refusals, "parallel environment", pattern, pe->origin,
		    &s->snapshot->environments);
}

void sge_assess(struct assessment *s)
{
	struct attempt refusals = { 0 };
	struct sge_job job = sge_job_read(s, &refusals);
	const struct ask *pe = request_find(&job.request, "-pe");
	if (pe)
		attempt_environments(job, pe, &refusals);
	/* With an unknown environment too, so that its other causes are told. */
	if (!s->attempts.count)
		attempt_queues(&job, &refusals);
}
