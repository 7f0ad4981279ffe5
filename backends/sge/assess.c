#include "backends/sge/assess.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "backends/sge/access.h"
#include "backends/sge/complexes.h"
#include "backends/sge/offer.h"
#include "backends/sge/probe_limits.h"
#include "backends/sge/queued_job.h"
#include "backends/sge/quotas.h"
#include "base/units.h"
#include "translators/cluster/reservations.h"

static void need_allowance(
    struct arena *a, struct needs *needs, const char *name, const char *noun, struct origin origin)
{
	VECTOR_PUSH(a, needs,
	    (struct need){
	        .name = arena_printf(a, SGE_ALLOWS "%s", name), .noun = noun, .origin = origin });
}

static void need_amount(const struct sge_job *job, const struct scheduler_option *option,
    const char *queue_name, int64_t slots, bool is_first_host, struct needs *needs)
{
	struct arena *a = job->assessment->arena;
	const struct config *complex = sge_complex(job->assessment->snapshot, option->name);
	const char *counting = sge_complex_counting(complex);
	struct need need = { option->name, (int64_t)sge_parse_value(option->value),
		sge_complex_unit(complex), false, option->name, option->origin };
	if (need.amount <= 0)
		return;
	if (sge_complex_is_limit(complex) && queue_name && !sge_job_has_by_default(job, option)) {
		struct need limit = need;
		limit.name = arena_printf(a, SGE_LIMIT "%s", option->name);
		if (need.unit == UNIT_BYTES || string_ends_with(option->name, "_cpu"))
			limit.noun = arena_printf(a, "%s for each slot", option->name);
		limit.origin.remedy = arena_printf(
		    a, "raise the queue's %s with qconf -mq %s", option->name, queue_name);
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
	FOR_EACH (option, &job->resources) {
		if (sge_complex_is_amount(sge_complex(job->assessment->snapshot, option->name)))
			need_amount(job, option, queue_name, slots, is_first_host, &needs);
		else if (queue_name)
			need_allowance(a, &needs, option->name,
			    arena_printf(a, "%s=%s", option->name, option->value), option->origin);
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
static void add_piece_groups(
    const struct sge_job *job, const char *queue_name, struct queue_fit *fit)
{
	struct arena *a = job->assessment->arena;
	const char *rule = job->pe ? config_text(job->pe, "allocation_rule") : "$pe_slots";
	int64_t width = string_equals(rule, "$pe_slots") ? job->slots : strtoll(rule, NULL, 10);
	fit->may_share_nodes = width <= 0;
	fit->piece_noun = "slot";
	fit->layout_origin = job->slots_origin;
	width = larger_of(width, 1);
	int64_t pieces = divide_up(job->slots, width);
	struct piece_group first = { 1, needs_of(job, queue_name, width, true) };
	struct piece_group others = { pieces, needs_of(job, queue_name, width, false) };
	if (first.needs.count > others.needs.count || pieces == 1)
		VECTOR_PUSH(a, &fit->piece_groups, first);
	others.count -= (int64_t)fit->piece_groups.count;
	if (others.count)
		VECTOR_PUSH(a, &fit->piece_groups, others);
	FOR_EACH (option, &job->resources)
		fit->wants_idle_nodes |= strcasecmp(option->value, "true") == 0 &&
		    string_equals(
		        config_value(sge_complex(job->assessment->snapshot, option->name), "relop"),
		        "EXCL");
}

static int64_t counted(const struct sge_job *job, const char *kind, const char *name)
{
	return config_number(configs_find(&job->assessment->snapshot->limits, kind), name, 0);
}

/* `whose` is NULL for a limit on everyone together. */
static void check_job_count(const struct sge_job *job, struct queue_fit *fit, const char *setting,
    const char *kind, const char *whose)
{
	struct assessment *s = job->assessment;
	struct quota quota = { .text = setting,
		.fix = string_equals(kind, SGE_JOBS_OF) ? "raise it with qconf -mconf"
		                                        : "raise it with qconf -msconf",
		.whose = whose,
		.noun = "job",
		.most = config_number(&s->snapshot->settings, setting, 0),
		.used = counted(job, kind, whose ? whose : "*") };
	if (quota.most)
		fit_check_quota(s, fit, &quota, 1);
}

static void check_job_counts(const struct sge_job *job, struct queue_fit *fit)
{
	const char *user = job->assessment->request->owner.name;
	if (!user)
		return;
	check_job_count(job, fit, "maxujobs", SGE_RUNNING_JOBS_OF, user);
	if (job->request.is_queued)
		return;
	check_job_count(job, fit, "max_u_jobs", SGE_JOBS_OF, user);
	check_job_count(job, fit, "max_jobs", SGE_JOBS_OF, NULL);
}

/* The scheduler plans with this, and a minute more. The queue's limit does not count. */
static int64_t planned_wall_s(const struct sge_job *job)
{
	const struct scheduler_option *limit = sge_job_resource(job, "h_rt");
	limit = limit ? limit : sge_job_resource(job, "s_rt");
	int64_t wall_s = (int64_t)sge_parse_value(limit
	        ? limit->value
	        : config_text(&job->assessment->snapshot->settings, "default_duration"));
	return wall_s > 0 && wall_s < INT32_MAX ? wall_s + MINUTE_S : 0;
}

static void check_pe(const struct sge_job *job, struct queue_fit *fit)
{
	struct assessment *s = job->assessment;
	int64_t most = strtoll(config_text(job->pe, "slots"), NULL, 10);
	int64_t width = strtoll(config_text(job->pe, "allocation_rule"), NULL, 10);
	if (job->slots > most)
		fit_add_cause(s, fit, VERDICT_NEVER, job->slots_origin,
		    arena_printf(s->arena,
		        "ask for at most %" PRId64 ", or raise its slots with qconf -mp %s", most,
		        job->pe->name),
		    "the parallel environment %s has %" PRId64 " slots, and the job needs %" PRId64,
		    job->pe->name, most, job->slots);
	else
		fit_check_quota(s, fit,
		    &(struct quota){ .text = arena_printf(
		                         s->arena, "the parallel environment %s", job->pe->name),
		        .fix = arena_printf(
		            s->arena, "raise its slots with qconf -mp %s", job->pe->name),
		        .noun = "slot",
		        .most = most,
		        .used = counted(job, SGE_SLOTS_OF, job->pe->name) },
		    job->slots);
	if (width > 0 && job->slots % width)
		fit_add_cause(s, fit, VERDICT_NEVER, job->slots_origin,
		    arena_printf(s->arena, "ask for a multiple of %" PRId64, width),
		    "the parallel environment %s puts exactly %" PRId64 " slots on each host",
		    job->pe->name, width);
}

/* What the cluster as a whole counts, such as licences. */
static void check_global_values(const struct sge_job *job, struct queue_fit *fit)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	struct config values =
	    sge_parse_values(a, config_text(&s->snapshot->settings, "complex_values"));
	FOR_EACH (option, &job->resources) {
		const struct config *complex = sge_complex(s->snapshot, option->name);
		bool is_per_slot = string_equals(config_value(complex, "consumable"), "YES");
		double needed =
		    sge_parse_value(option->value) * (double)(is_per_slot ? job->slots : 1);
		const char *total = config_value(&values, option->name);
		if (total && sge_complex_is_amount(complex) && needed > sge_parse_value(total))
			fit_add_cause(s, fit, VERDICT_NEVER, option->origin,
			    "ask for less, or raise it with qconf -me global",
			    "the whole cluster has %s=%s, and the job needs %.10g", option->name,
			    total, needed);
		else if (total &&
		    needed >
		        (double)config_number(complex, SGE_LEFT_IN_CLUSTER, CAPACITY_UNBOUNDED))
			fit_add_cause(s, fit, VERDICT_LATER, option->origin,
			    "wait for other jobs to end",
			    "the whole cluster has %s of %s left, and the job needs %.10g",
			    config_text(complex, SGE_LEFT_IN_CLUSTER), option->name, needed);
	}
}

static struct queue_fit *start_fit(
    const struct sge_job *job, const char *place, const struct queue_fit *refusals)
{
	struct queue_fit *fit = assessment_add_fit(job->assessment, place);
	FOR_EACH (cause, &refusals->causes)
		VECTOR_PUSH(job->assessment->arena, &fit->causes, *cause);
	if (job->pe)
		check_pe(job, fit);
	check_global_values(job, fit);
	check_job_counts(job, fit);
	sge_check_access(job, fit);
	fit->wall_s = planned_wall_s(job);
	return fit;
}

static void finish_fit(
    const struct sge_job *job, const struct sge_quotas *quotas, struct queue_fit *fit)
{
	sge_quotas_apply(quotas, fit);
	if (!request_find(&job->request, "-ar"))
		fit_check_reservations(job->assessment, fit, NULL, NULL);
}

/* Adds the slots that the queue offers the job to `slots`, and tells the quotas of them. */
static void count_slots(const struct sge_job *job, const struct node *node,
    const struct node *offer, const char *queue_name, struct sge_quotas *quotas, int64_t *slots)
{
	struct needs one_slot = needs_of(job, queue_name, 1, false);
	int64_t offered[VERDICT_NEVER + 1] = { 0 };
	for (enum verdict verdict = VERDICT_LATER; verdict <= VERDICT_NEVER; verdict++) {
		offered[verdict] = fit_room(offer, &one_slot, verdict);
		slots[verdict] += offered[verdict];
	}
	sge_quotas_offer(quotas, node, queue_name, offered);
}

static void fit_queue(const struct sge_job *job, const char *name, const struct queue_fit *refusals)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	struct queue_fit *fit = start_fit(job, arena_printf(a, "queue %s", name), refusals);
	struct sge_quotas *quotas = sge_quotas_new(job);
	const char *denial = NULL;
	fit->comment = sge_comment_on(job, name);
	add_piece_groups(job, name, fit);
	FOR_EACH (queue, &s->snapshot->queues) {
		if (!string_equals(config_value(queue, "qname"), name))
			continue;
		if (config_value(queue, "calendar") &&
		    !string_equals(config_value(queue, "calendar"), "NONE"))
			fit_doubt(s, fit,
			    "the calendar %s may close queue %s before the job would end",
			    config_text(queue, "calendar"), name);
		FOR_EACH (node, &s->snapshot->nodes) {
			struct node offer;
			if (!sge_offer(job, node, queue, fit, &offer))
				continue;
			if (sge_access_denial(job, node, queue)) {
				denial = sge_access_denial(job, node, queue);
				continue;
			}
			VECTOR_PUSH(a, &fit->nodes, offer);
			count_slots(
			    job, node, &offer, name, quotas, (int64_t[VERDICT_NEVER + 1]){ 0 });
		}
	}
	if (denial && !fit->nodes.count) {
		sge_deny_access(job, fit, fit->place, denial);
		fit->piece_groups.count = 0;
		fit->is_barred = true;
		return;
	}
	if (denial)
		fit->place =
		    arena_printf(a, "%s (where %s has access)", fit->place, s->request->owner.name);
	finish_fit(job, quotas, fit);
}

/* The slots that all the host's queues together give the job. The rest is the host's. */
static struct node pooled_offer(const struct sge_job *job, const struct node *node,
    struct sge_quotas *quotas, struct queue_fit *fit)
{
	struct arena *a = job->assessment->arena;
	int64_t slots[VERDICT_NEVER + 1] = { 0 };
	FOR_EACH (name, &node->queues) {
		const struct config *queue =
		    configs_find(&job->assessment->snapshot->queues, *name);
		struct node offer;
		if (queue && sge_offer(job, node, queue, fit, &offer) &&
		    !sge_access_denial(job, node, queue))
			count_slots(job, node, &offer, config_text(queue, "qname"), quotas, slots);
	}
	const struct capacity *of_host = node_capacity(node, "slots");
	struct node pooled = node_copy(a, node);
	node_set_capacity(a, &pooled, NODE_CORES,
	    smaller_of(slots[VERDICT_NEVER], of_host ? of_host->total : INT64_MAX),
	    smaller_of(slots[VERDICT_LATER], of_host ? of_host->free : INT64_MAX));
	struct capacity *cores = node_capacity(&pooled, NODE_CORES);
	cores->offline = larger_of(cores->total - slots[VERDICT_DOWN], 0);
	FOR_EACH (option, &job->resources)
		if (!node_capacity(node, option->name))
			node_set_capacity(a, &pooled, option->name, INT64_MAX, INT64_MAX);
	return pooled;
}

/* A parallel job may take its slots from several queues, even on one host. */
static void fit_queues_together(const struct sge_job *job, const struct queue_fit *refusals)
{
	struct queue_fit *fit = start_fit(job, "its queues together", refusals);
	struct sge_quotas *quotas = sge_quotas_new(job);
	fit->is_fallback = true;
	fit->comment = sge_comment_on(job, NULL);
	add_piece_groups(job, NULL, fit);
	FOR_EACH (node, &job->assessment->snapshot->nodes)
		VECTOR_PUSH(
		    job->assessment->arena, &fit->nodes, pooled_offer(job, node, quotas, fit));
	finish_fit(job, quotas, fit);
}

static void fit_queues(const struct sge_job *job, const struct queue_fit *refusals)
{
	struct assessment *s = job->assessment;
	size_t queue_count = 0;
	FOR_EACH (queue, &s->snapshot->queues) {
		if (!strchr(queue->name, QUEUE_VARIANT_MARK) && sge_job_may_use(job, queue->name)) {
			fit_queue(job, queue->name, refusals);
			queue_count++;
		}
	}
	if (queue_count > 1 && job->slots > 1)
		fit_queues_together(job, refusals);
	if (!queue_count)
		assessment_add_unknown(s, start_fit(job, NULL, refusals), "queue",
		    job->queues ? job->queues->value : "at all",
		    job->queues ? job->queues->origin : (struct origin){ 0 }, &s->snapshot->queues);
}

/* Of ranges such as "2-8,16", the least that the allocation rule allows; failing that, the least.
 */
static int64_t least_slots(struct arena *a, const char *text, const struct config *pe)
{
	int64_t width = option_count(
	    &(struct scheduler_option){ .value = config_text(pe, "allocation_rule") }, 1);
	int64_t least = INT64_MAX;
	int64_t least_allowed = INT64_MAX;
	struct strings ranges = strings_split(a, text, ", ");
	FOR_EACH (range, &ranges) {
		const char *dash = strchr(*range, '-');
		int64_t from = option_count(&(struct scheduler_option){ .value = *range }, 1);
		int64_t to = dash
		    ? option_count(&(struct scheduler_option){ .value = dash + 1 }, JOB_MAX_CORES)
		    : from;
		int64_t allowed = divide_up(smaller_of(from, to), width) * width;
		least = smaller_of(least, smaller_of(from, to));
		if (allowed <= larger_of(from, to))
			least_allowed = smaller_of(least_allowed, allowed);
	}
	if (!ranges.count)
		return width;
	return least_allowed < INT64_MAX ? least_allowed : least;
}

static void fit_environments(
    struct sge_job job, const struct scheduler_option *pe, struct queue_fit *refusals)
{
	struct assessment *s = job.assessment;
	const char *pattern = arena_strndup(s->arena, pe->value, strcspn(pe->value, " "));
	job.slots_origin = pe->origin;
	FOR_EACH (environment, &s->snapshot->environments) {
		job.pe = environment;
		job.slots = least_slots(s->arena, pe->value + strlen(pattern), environment);
		if (fnmatch(pattern, environment->name, 0) == 0)
			fit_queues(&job, refusals);
	}
	if (!s->fits.count)
		assessment_add_unknown(s, refusals, "parallel environment", pattern, pe->origin,
		    &s->snapshot->environments);
}

void sge_assess(struct assessment *s)
{
	struct queue_fit refusals = { 0 };
	struct sge_job job = sge_job_read(s, &refusals);
	const struct scheduler_option *pe = request_find(&job.request, "-pe");
	parse_duration_s(config_text(&s->snapshot->settings, "schedule_interval"), &s->cycle_s);
	assessment_doubt_options(s, &job.request,
	    s->request->is_queued ? "-ar -ckpt -scope -masterq"
	                          : "-ar -ckpt -scope -masterq -a -h -hold_jid");
	sge_doubt_queue_patterns(&job);
	if (pe)
		fit_environments(job, pe, &refusals);
	/* With an unknown environment too, so that its other causes are told. */
	if (!s->fits.count)
		fit_queues(&job, &refusals);
}
