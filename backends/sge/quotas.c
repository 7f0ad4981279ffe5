#include "backends/sge/quotas.h"

#include <stdlib.h>

#include "backends/sge/complexes.h"
#include "backends/sge/offer.h"
#include "backends/sge/quota_rules.h"
#include "base/name_set.h"
#include "base/units.h"

/* A counter that the job would draw on. */
struct tally {
	struct quota quota;
	int64_t asked; /* by the whole job */
	bool is_per_slot;
	size_t instance_count;
	size_t node_count;
	const struct node *node;          /* the last that it was seen on */
	int64_t taken[VERDICT_NEVER + 1]; /* slots, there */
};

struct tallies {
	VECTOR_OF(struct tally *);
};

struct sge_quotas {
	const struct sge_job *job;
	struct tallies tallies;
	struct name_set tallies_by_key;
	struct name_set slots_by_hosts; /* to an array with a number for each verdict */
	size_t instance_count;
	const char *unjudged;
};

struct sge_quotas *sge_quotas_new(const struct sge_job *job)
{
	struct arena *a = job->assessment->arena;
	struct sge_quotas quotas = { job, .tallies_by_key = { .arena = a },
		.slots_by_hosts = { .arena = a } };
	return arena_copy(a, &quotas, sizeof quotas);
}

/* A number, $complex or $complex*weight. Negative for any other formula. */
static int64_t limit_on(struct arena *a, const struct node *node, const char *limit)
{
	if (*limit != '$')
		return (int64_t)sge_parse_value(limit);
	const char *star = limit + strcspn(limit, "*");
	const char *name = arena_strndup(a, limit + 1, (size_t)(star - limit - 1));
	const struct capacity *amount = node_capacity(node, name);
	double base = sge_host_value(node, name) ? sge_parse_value(sge_host_value(node, name)) : -1;
	if (amount)
		base = (double)(amount->total < CAPACITY_UNBOUNDED ? amount->total : amount->free);
	if (base < 0 || (*star && !string_is_made_of(star + 1, DIGITS ".")))
		return -1;
	double most = base * (*star ? strtod(star + 1, NULL) : 1);
	return most < (double)CAPACITY_UNBOUNDED ? (int64_t)most : CAPACITY_UNBOUNDED;
}

/* NULL if the job does not use the resource. */
static struct tally *tally_new(
    struct sge_quotas *q, const struct node *node, const struct quota_counter *counter)
{
	const struct assessment *s = q->job->assessment;
	struct arena *a = s->arena;
	const struct config *complex = sge_complex(s->snapshot, counter->resource);
	const struct scheduler_option *own = sge_job_resource(q->job, counter->resource);
	bool is_slots = string_equals(counter->resource, "slots");
	const char *text = arena_printf(
	    a, "%s=%s of quota %s", counter->resource, counter->limit, counter->rule->name);
	const char *each = own ? own->value : config_text(complex, "default");
	if (!is_slots && !own &&
	    (!sge_complex_is_consumable(complex) || sge_parse_value(each) <= 0))
		return NULL;
	int64_t most = sge_complex_is_amount(complex) ? limit_on(a, node, counter->limit) : -1;
	if (most < 0) {
		q->unjudged = text;
		return NULL;
	}
	struct tally *tally = ARENA_NEW(a, struct tally);
	tally->is_per_slot = string_equals(config_value(complex, "consumable"), "YES");
	tally->asked = amount_times(
	    is_slots ? 1 : (int64_t)sge_parse_value(each), tally->is_per_slot ? q->job->slots : 1);
	tally->quota = (struct quota){ .text = text,
		.fix = arena_printf(
		    a, "raise it with qconf -mrqs %s", config_text(counter->rule, "set")),
		.whose = *config_text(counter->rule, "users") == '{' ||
		        string_equals(config_value(counter->rule, "users"), s->request->owner.name)
		    ? s->request->owner.name
		    : NULL,
		.noun = is_slots ? "slot" : counter->resource,
		.most = most,
		.used = config_number(counter->rule, counter->key, 0),
		.is_amount = !is_slots,
		.unit = sge_complex_unit(complex) };
	VECTOR_PUSH(a, &q->tallies, tally);
	return tally;
}

static struct tallies tallies_of(struct sge_quotas *q, const struct node *node, const char *queue)
{
	const struct sge_job *job = q->job;
	struct arena *a = job->assessment->arena;
	struct quota_subject subject = { &job->assessment->request->owner,
		job->project ? job->project->value : NULL, job->pe ? job->pe->name : NULL, queue,
		node };
	struct quota_counters counters = sge_quota_counters(a, job->assessment->snapshot, &subject);
	struct tallies tallies = { 0 };
	FOR_EACH (counter, &counters) {
		const char *key = arena_printf(a, "%s %s", counter->rule->name, counter->key);
		struct tally *tally = name_set_get(&q->tallies_by_key, key);
		tally = tally ? tally : tally_new(q, node, counter);
		if (!tally)
			continue;
		name_set_put(&q->tallies_by_key, key, tally);
		if (tally->node != node) {
			tally->node = node;
			tally->node_count +=
			    *config_text(counter->rule, "hosts") == '{' ? 1 : (size_t)node->count;
			memset(tally->taken, 0, sizeof tally->taken);
		}
		/* A counter for each host never covers all that the job may use, unless that is
		 * one. */
		if (node->count == 1 || *config_text(counter->rule, "hosts") != '{')
			tally->instance_count++;
		VECTOR_PUSH(a, &tallies, tally);
	}
	return tallies;
}

static int64_t slots_left(
    const struct sge_quotas *q, const struct tally *tally, enum verdict verdict)
{
	int64_t left = tally->quota.most - (verdict == VERDICT_LATER ? tally->quota.used : 0);
	if (!tally->is_per_slot || tally->asked < q->job->slots)
		return left >= tally->asked ? CAPACITY_UNBOUNDED : 0;
	return larger_of(left, 0) / (tally->asked / q->job->slots);
}

void sge_quotas_offer(struct sge_quotas *q, const struct node *node, const char *queue_name,
    const int64_t slots[VERDICT_NEVER + 1])
{
	const struct assessment *s = q->job->assessment;
	if (!s->request->owner.name || !s->snapshot->limits.count || !slots[VERDICT_NEVER])
		return;
	int64_t *given = name_set_get(&q->slots_by_hosts, node->hosts);
	if (!given) {
		int64_t none[VERDICT_NEVER + 1] = { 0 };
		given = arena_copy(s->arena, none, sizeof none);
		name_set_put(&q->slots_by_hosts, node->hosts, given);
	}
	q->instance_count++;
	struct tallies tallies = tallies_of(q, node, queue_name);
	for (enum verdict verdict = VERDICT_LATER; verdict <= VERDICT_NEVER; verdict++) {
		int64_t taken = slots[verdict];
		FOR_EACH (tally, &tallies)
			taken = smaller_of(
			    taken, slots_left(q, *tally, verdict) - (*tally)->taken[verdict]);
		FOR_EACH (tally, &tallies)
			(*tally)->taken[verdict] += taken;
		given[verdict] += taken;
	}
}

static void bound_nodes(
    const struct sge_quotas *q, const struct quota *quota, const char *names, struct queue_fit *fit)
{
	struct arena *a = q->job->assessment->arena;
	FOR_EACH (node, &fit->nodes) {
		const int64_t *given = name_set_get(&q->slots_by_hosts, node->hosts);
		if (given)
			node_set_capacity(
			    a, node, UNDER_QUOTAS, given[VERDICT_NEVER], given[VERDICT_LATER]);
		else /* something else keeps the job off it */
			node_set_capacity(a, node, UNDER_QUOTAS, INT64_MAX, INT64_MAX);
	}
	fit->quotas_until = quota->whose ? owner_jobs_end(a, quota->whose) : NULL;
	FOR_EACH (group, &fit->piece_groups) {
		struct need need = { UNDER_QUOTAS, group->needs.items[0].amount, UNIT_COUNT, true,
			arena_printf(a, "the slots allowed by %s", names),
			{ .text = names, .remedy = quota->fix } };
		VECTOR_PUSH(a, &group->needs, need);
	}
}

void sge_quotas_apply(const struct sge_quotas *q, struct queue_fit *fit)
{
	struct assessment *s = q->job->assessment;
	bool spans_hosts = fit->piece_groups.count > 1 || fit->piece_groups.items[0].count > 1;
	const struct quota *local = NULL;
	struct strings names = { 0 };
	if (q->unjudged)
		fit_doubt(s, fit, "%s is not judged", q->unjudged);
	FOR_EACH (each, &q->tallies) {
		const struct tally *tally = *each;
		if (tally->instance_count == q->instance_count) {
			fit_check_quota(s, fit, &tally->quota, tally->asked);
		} else if (tally->asked + tally->quota.used > tally->quota.most) {
			local = &tally->quota;
			if (!strings_contain(&names, local->text))
				strings_add(s->arena, &names, local->text);
			if (spans_hosts && tally->node_count > 1 &&
			    slots_left(q, tally, VERDICT_LATER))
				fit_doubt(s, fit,
				    "%s covers only some of the hosts, and may stop the job",
				    local->text);
		}
	}
	if (local)
		bound_nodes(q, local, strings_join(s->arena, &names, " and "), fit);
}
