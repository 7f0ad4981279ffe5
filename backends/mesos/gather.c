#include "backends/mesos/gather.h"

#include <inttypes.h>

#include "backends/mesos/calls.h"
#include "base/interrupt.h"
#include "base/json_path.h"
#include "base/units.h"

/* The master offers an agent again sooner if more of it comes free. */
#define REFUSE_S 1.0

struct hand {
	struct arena *arena; /* freed whenever the offers are given back */
	struct offers offers;
	int64_t give_back_ms;
};

static bool read_agents(struct gathering *g, struct http_service *master, struct diags *d)
{
	struct arena *a = g->arena;
	json_t *listing = http_get_json(a, master, "/slaves", d);
	bool is_read = listing != NULL;
	g->agents.count = 0;
	JSON_FOR_EACH (slave, json_at(listing, "slaves")) {
		struct offer agent = { .agent_id = arena_strdup(a, json_text_at(slave, "id")),
			.host = arena_strdup(a, json_text_at(slave, "hostname")) };
		for (enum resource_kind kind = 0; kind < KIND_COUNT; kind++)
			VECTOR_PUSH(a, &agent.resources,
			    (struct offered_resource){ kind,
			        .thousandths = thousandths_of(json_number_at(
			            json_at(slave, "resources"), resource_kind_name(kind))) });
		VECTOR_PUSH(a, &g->agents, agent);
	}
	json_decref(listing);
	return is_read;
}

enum outcome gather_check_profile(struct gathering *g, struct http_service *master, struct diags *d)
{
	struct plan sized = *g->plan;
	sized.node_properties.count = 0;
	if (!sized.profile.text || !read_agents(g, master, &(struct diags){ .arena = g->arena }))
		return OUTCOME_OK;
	struct shortfall least = { 0 };
	const char *host = NULL;
	FOR_EACH (agent, &g->agents) {
		struct shortfall shortfall = offer_shortfall(
		    g->arena, agent, &sized, sized.sizes.layout.chunks[0].cores_each);
		if (!host || shortfall.distance < least.distance) {
			least = shortfall;
			host = agent->host;
		}
	}
	if (least.distance <= 0)
		return OUTCOME_OK;
	diag_error(d, sized.profile.from, "profile-too-large",
	    "no agent can hold the profile %s: even when idle, %s lacks %s", sized.profile.text,
	    host, least.words);
	return OUTCOME_REFUSED;
}

static int64_t known_cpu_thousandths(const struct gathering *g, const char *agent_id)
{
	FOR_EACH (agent, &g->agents)
		if (string_equals(agent->agent_id, agent_id))
			return offer_thousandths(agent, KIND_CPUS);
	return 0;
}

/* An offer does not say whether it is all of its agent. */
static int64_t agent_cpu_thousandths(struct gathering *g, struct session *s, const char *agent_id)
{
	struct diags problems = { .arena = g->arena };
	if (!known_cpu_thousandths(g, agent_id) && !s->failure &&
	    !read_agents(g, s->master, &problems))
		s->failure = diags_summary(&problems);
	return known_cpu_thousandths(g, agent_id);
}

static bool is_useful(struct gathering *g, struct arena *a, const struct offer *offer)
{
	const struct layout *layout = &g->plan->sizes.layout;
	struct shortfall shortfall =
	    offer_shortfall(a, offer, g->plan, layout->chunks[0].cores_each);
	if (shortfall.distance > 0 &&
	    (!g->best_host || shortfall.distance < g->best_shortfall.distance)) {
		g->best_host = arena_strdup(g->arena, offer->host);
		g->best_shortfall = (struct shortfall){ shortfall.distance,
			arena_strdup(g->arena, shortfall.words) };
	}
	return offer_shortfall(a, offer, g->plan, placement_fewest_cores(layout)).distance <= 0 &&
	    (!layout->whole_nodes.is_set || offer->agent_cpu_thousandths);
}

static void decline(struct session *s, struct arena *a, const struct strings *ids, double refuse_s)
{
	if (ids->count)
		session_call(s, mesos_decline_call(a, s->framework_id, ids, refuse_s));
}

void gather_decline(struct session *s, const json_t *event)
{
	struct strings ids = { 0 };
	JSON_FOR_EACH (offer, json_at(event, "offers.offers"))
		strings_add(s->arena, &ids, json_text_at(offer, "id.value"));
	decline(s, s->arena, &ids, REFUSE_S);
}

static void take_offers(
    struct gathering *g, struct session *s, struct hand *hand, const json_t *event)
{
	struct arena *a = hand->arena;
	struct strings useless = { 0 };
	if (!hand->offers.count)
		hand->give_back_ms =
		    monotonic_ms() + g->plan->site->mesos_offer_hold_seconds.number * 1000;
	JSON_FOR_EACH (json, json_at(event, "offers.offers")) {
		struct offer offer = offer_from_json(a, json);
		if (g->plan->sizes.layout.whole_nodes.is_set)
			offer.agent_cpu_thousandths = agent_cpu_thousandths(g, s, offer.agent_id);
		/* More of an agent that we hold adds to what we have of it. */
		bool is_wanted = is_useful(g, a, &offer);
		FOR_EACH (held, &hand->offers)
			is_wanted = is_wanted || string_equals(held->agent_id, offer.agent_id);
		if (is_wanted)
			VECTOR_PUSH(a, &hand->offers, offer);
		else
			strings_add(a, &useless, offer.ids.items[0]);
	}
	decline(s, a, &useless, REFUSE_S);
}

static void forget_offer(struct hand *hand, const char *id)
{
	FOR_EACH (offer, &hand->offers)
		if (string_equals(offer->ids.items[0], id))
			*offer = hand->offers.items[--hand->offers.count];
}

/* For a time that differs, so that two wide jobs do not split the cluster again and again. */
static void give_back(struct session *s, struct hand *hand)
{
	struct strings ids = { 0 };
	FOR_EACH (offer, &hand->offers)
		strings_add(hand->arena, &ids, offer->ids.items[0]);
	uint64_t chance = string_digest(key_generate(hand->arena)) % 1000;
	decline(s, hand->arena, &ids, REFUSE_S * (1 + (double)chance / 500));
	arena_free(hand->arena);
	*hand = (struct hand){ .arena = arena_new() };
}

static bool does_job_fit(struct gathering *g, const struct hand *hand)
{
	struct arena *scratch = arena_new();
	struct placement placement = placement_find(scratch, g->plan, &hand->offers);
	int64_t cores = 0;
	FOR_EACH (part, &placement)
		cores += part->cores;
	g->max_cores = larger_of(g->max_cores, cores);
	g->max_hosts = larger_of(g->max_hosts, (int64_t)placement.count);
	arena_free(scratch);
	return placement.is_complete;
}

static struct placement keep_used_offers(
    struct gathering *g, struct session *s, const struct hand *hand)
{
	struct arena *a = g->arena;
	struct placement placement = placement_find(a, g->plan, &hand->offers);
	bool *is_used = arena_alloc(a, placement.agents.count);
	struct strings unused = { 0 };
	FOR_EACH (part, &placement)
		is_used[part->offer - placement.agents.items] = true;
	for (size_t i = 0; i < placement.agents.count; i++)
		FOR_EACH (id, &placement.agents.items[i].ids)
			if (!is_used[i])
				strings_add(a, &unused, *id);
	session_call(s, mesos_bare_call(a, s->framework_id, "SUPPRESS"));
	decline(s, a, &unused, REFUSE_S);
	return placement;
}

struct placement gather_offers(struct gathering *g, struct session *s)
{
	struct placement placement = { 0 };
	struct hand hand = { .arena = arena_new() };
	while (!placement.is_complete && !s->failure && !interrupt_pending() &&
	    monotonic_ms() < g->end_ms) {
		json_t *event = session_next_event(s);
		forget_offer(&hand, json_text_at(event, "rescind.offer_id.value"));
		if (json_at(event, "offers")) {
			take_offers(g, s, &hand, event);
			if (does_job_fit(g, &hand))
				placement = keep_used_offers(g, s, &hand);
		}
		json_decref(event);
		if (!placement.is_complete && hand.give_back_ms &&
		    (!hand.offers.count || monotonic_ms() >= hand.give_back_ms))
			give_back(s, &hand);
	}
	g->offers_arena = hand.arena;
	return placement;
}

void gather_report_shortfall(const struct gathering *g, struct diags *d)
{
	struct arena *a = g->arena;
	const struct layout *layout = &g->plan->sizes.layout;
	int64_t tasks = larger_of(g->plan->job->parameters.task_count, 1);
	struct text why = { .arena = a };
	if (g->max_hosts && tasks == 1 && layout->hosts)
		text_printf(&why, "only %" PRId64 " of its %" PRId64 " hosts were offered at once",
		    g->max_hosts, layout->hosts);
	else if (g->max_hosts)
		text_printf(&why, "only %" PRId64 " of its %" PRId64 " cores were offered at once",
		    g->max_cores, layout->cores * tasks);
	if (g->best_host)
		text_add_item(&why, "; ",
		    arena_printf(a, "the best %soffer, from %s, lacked %s",
		        why.length ? "other " : "", g->best_host, g->best_shortfall.words));
	if (!why.length)
		text_printf(
		    &why, "nothing was offered to the role %s", mesos_role(a, g->plan).text);
	diag_error(d, layout->from, "not-placed", "the job was not placed within %" PRId64 " s: %s",
	    g->plan->site->mesos_placement_seconds.number, text_string(&why));
	diag_hint(d, "Mesos has no queue: try again later, or raise mesos.placement_seconds");
}
