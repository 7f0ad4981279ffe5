#include "translators/cluster/fit.h"

#include <inttypes.h>

#include "base/units.h"

/* Far above any job, and small enough to multiply by a number of nodes. */
#define ROOM_FOR_ANY INT64_C(1000000000)

/* One pass over a fit: what keeps it from doing better than `verdict`? */
struct trial {
	struct arena *arena;
	struct queue_fit *fit;
	enum verdict verdict;
};

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "now", "later", "down", "never" };
	return names[verdict];
}

const char *format_amount(struct arena *a, int64_t amount, enum unit unit)
{
	if (unit == UNIT_SECONDS)
		return format_duration(a, amount);
	if (unit == UNIT_BYTES) {
		/* Rounded down, so that "ask for at most" names an amount that fits. */
		int64_t hundredths_mib =
		    amount / MIB_BYTES * 100 + amount % MIB_BYTES * 100 / MIB_BYTES;
		return arena_printf(a, "%.15g MiB", (double)hundredths_mib / 100);
	}
	return format_integer(a, amount);
}

struct need need_of_cores(int64_t cores, struct origin origin)
{
	return (struct need){ NODE_CORES, cores, UNIT_COUNT, true, "core", origin };
}

struct need need_of_property(struct arena *a, const char *property, struct origin origin)
{
	return (struct need){ .name = property,
		.noun = arena_printf(a, "the property %s", property),
		.origin = origin };
}

static const char *describe(struct arena *a, const struct need *need, int64_t amount)
{
	if (!need->amount)
		return need->noun;
	if (need->unit == UNIT_COUNT && string_equals(need->name, NODE_CORES))
		return format_count(a, amount, need->noun);
	return arena_printf(a, "%s of %s", format_amount(a, amount, need->unit), need->noun);
}

static const char *describe_all(struct arena *a, const struct needs *needs)
{
	struct text all = { .arena = a };
	FOR_EACH (need, needs)
		if (need->origin.text)
			text_add_item(&all, ", ", describe(a, need, need->amount));
	return text_string(&all);
}

static int64_t offered(const struct node *node, const struct need *need, enum verdict verdict)
{
	const struct capacity *capacity = node_capacity(node, need->name);
	if (!capacity)
		return 0;
	if (verdict == VERDICT_NEVER)
		return capacity->total;
	return verdict == VERDICT_DOWN ? capacity->total - capacity->offline : capacity->free;
}

/* From 0, if the node meets the need, to 1. */
static double shortfall(const struct node *node, const struct need *need, enum verdict verdict)
{
	if (!need->amount)
		return node_has_property(node, need->name) ? 0 : 1;
	int64_t lacking = larger_of(need->amount - offered(node, need, verdict), 0);
	return (double)lacking / (double)need->amount;
}

int64_t fit_room(const struct node *node, const struct needs *needs, enum verdict verdict)
{
	int64_t room = node->is_down && verdict != VERDICT_NEVER ? 0 : ROOM_FOR_ANY;
	FOR_EACH (need, needs) {
		if (shortfall(node, need, verdict) > 0)
			return 0;
		if (need->is_booked && need->amount)
			room = smaller_of(room, offered(node, need, verdict) / need->amount);
	}
	return room;
}

static int64_t room_on(const struct trial *t, const struct node *node, const struct needs *needs)
{
	if (t->verdict == VERDICT_LATER && t->fit->wants_idle_nodes && !node_is_idle(node))
		return 0;
	int64_t room = fit_room(node, needs, t->verdict);
	return t->fit->may_share_nodes ? room : smaller_of(room, 1);
}

static int64_t room_in_all(const struct trial *t, const struct needs *needs)
{
	int64_t room = 0;
	int64_t roomiest = 0;
	FOR_EACH (node, &t->fit->nodes) {
		room = smaller_of(room + room_on(t, node, needs) * node->count, ROOM_FOR_ANY);
		roomiest = larger_of(roomiest, room_on(t, node, needs));
	}
	bool is_bounded = t->fit->may_share_nodes && t->fit->max_nodes;
	return is_bounded ? smaller_of(room, roomiest * t->fit->max_nodes) : room;
}

/* NULL if every node is down and only those that are up count. */
static const struct node *nearest_node(const struct trial *t, const struct needs *needs)
{
	const struct node *nearest = NULL;
	double least = 0;
	FOR_EACH (node, &t->fit->nodes) {
		double distance = 0;
		FOR_EACH (need, needs)
			distance += shortfall(node, need, t->verdict);
		if (node->is_down && t->verdict != VERDICT_NEVER)
			continue;
		if (!nearest || distance < least || (distance == least && nearest->is_down)) {
			nearest = node;
			least = distance;
		}
	}
	return nearest;
}

static const char *tell_offer(
    const struct trial *t, const struct node *node, const struct need *need)
{
	struct arena *a = t->arena;
	if (!need->amount)
		return arena_printf(a, "lacks %s", need->noun);
	return arena_printf(a, "has %s%s", describe(a, need, offered(node, need, t->verdict)),
	    t->verdict == VERDICT_LATER ? " free" : "");
}

static const char *tell_nearest(
    const struct trial *t, const struct node *node, const struct needs *needs)
{
	struct text offers = { .arena = t->arena };
	FOR_EACH (need, needs)
		if (shortfall(node, need, t->verdict) > 0)
			text_add_item(&offers, " and ", tell_offer(t, node, need));
	return arena_printf(t->arena, "%s, which %s", node_first_host(t->arena, node),
	    offers.length ? offers.data : "is not idle");
}

/* The down nodes that would hold a piece. */
static const char *fix_by_repair(const struct trial *t, const struct needs *needs)
{
	struct text hosts = { .arena = t->arena };
	FOR_EACH (node, &t->fit->nodes)
		if (fit_room(node, needs, VERDICT_NEVER) > fit_room(node, needs, VERDICT_DOWN))
			text_add_item(&hosts, ",", node->hosts);
	return arena_printf(
	    t->arena, "bring back %s", string_excerpt(t->arena, text_string(&hosts)));
}

static void add_cause(const struct trial *t, struct cause cause, const struct needs *needs)
{
	cause.verdict = t->verdict;
	if (t->verdict == VERDICT_LATER)
		cause.fix = "wait for other jobs to end";
	else if (t->verdict == VERDICT_DOWN)
		cause.fix = arena_printf(t->arena, "%s, or %s", fix_by_repair(t, needs), cause.fix);
	if (t->verdict == VERDICT_LATER && needs->count == 1 &&
	    string_equals(needs->items->name, UNDER_QUOTAS))
		cause.until = t->fit->quotas_until;
	if (cause.origin.remedy && t->verdict != VERDICT_LATER)
		cause.fix = arena_printf(t->arena, "%s, or %s", cause.fix, cause.origin.remedy);
	VECTOR_PUSH(t->arena, &t->fit->causes, cause);
}

static const char *no_node(const struct trial *t)
{
	const char *place = t->fit->place;
	return arena_printf(t->arena, "no %snode%s%s", t->verdict == VERDICT_DOWN ? "working " : "",
	    place ? " of " : "", place ? place : "");
}

static const char *ask_for_less(
    const struct trial *t, const struct node *node, const struct need *need)
{
	int64_t most = node && need->amount ? offered(node, need, t->verdict) : 0;
	if (!need->amount && !need->origin.text) /* the job did not ask for it */
		return "use another queue";
	if (!most)
		return arena_printf(t->arena, "do without %s", need->noun);
	return arena_printf(t->arena, "ask for at most %s", describe(t->arena, need, most));
}

/* No node meets all of `needs`. The blame goes to the last one that the nearest node lacks. */
static void blame_needs(const struct trial *t, const struct needs *needs)
{
	struct arena *a = t->arena;
	const struct node *nearest = nearest_node(t, needs);
	const struct need *blamed = needs->items;
	struct text fix = { .arena = a };
	FOR_EACH (need, needs) {
		if (nearest && shortfall(nearest, need, t->verdict) == 0)
			continue;
		blamed = need;
		text_add_item(&fix, " and ", ask_for_less(t, nearest, need));
	}
	const char *wanted =
	    needs->count == 1 ? describe(a, blamed, blamed->amount) : describe_all(a, needs);
	add_cause(t,
	    (struct cause){ .text = arena_printf(a, "%s has %s%s%s", no_node(t),
	                        needs->count > 1 ? "all of " : "", wanted,
	                        t->verdict == VERDICT_LATER ? " free" : ""),
	        .origin = blamed->origin,
	        .nearest = nearest ? tell_nearest(t, nearest, needs) : NULL,
	        .fix = text_string(&fix) },
	    needs);
}

static void blame_count(const struct trial *t, const struct piece_group *group, int64_t room)
{
	struct arena *a = t->arena;
	const char *place = t->fit->place ? t->fit->place : "the cluster";
	static const char *const when[] = { "", " now", " on working nodes", "" };
	const char *noun = t->fit->may_share_nodes ? t->fit->piece_noun : "node";
	struct needs told = { 0 };
	FOR_EACH (need, &group->needs)
		if (!string_equals(need->noun, noun)) /* not "8 slots with 1 slot" */
			VECTOR_PUSH(a, &told, *need);
	const char *each = describe_all(a, &told);
	if (t->verdict == VERDICT_LATER && t->fit->wants_idle_nodes)
		noun = "idle node";
	add_cause(t,
	    (struct cause){
	        .text = arena_printf(a, "the job needs %s%s%s, and %s has room for %" PRId64 "%s",
	            format_count(a, group->count, noun), *each ? " with " : "", each, place, room,
	            when[t->verdict]),
	        .origin = t->fit->layout_origin,
	        .fix = arena_printf(a, "ask for at most %s", format_count(a, room, noun)) },
	    &group->needs);
}

/* What has been blamed is taken out of the share, so that it hides no further cause. */
static void try_piece_group(const struct trial *t, struct piece_group *group)
{
	struct needs met = { 0 };
	FOR_EACH (need, &group->needs) {
		struct needs alone = { need, 1, 1 };
		bool is_met = false;
		FOR_EACH (node, &t->fit->nodes)
			is_met |= fit_room(node, &alone, t->verdict) > 0;
		if (is_met)
			VECTOR_PUSH(t->arena, &met, *need);
		else
			blame_needs(t, &alone);
	}
	group->needs = met;

	bool fits_one = false;
	FOR_EACH (node, &t->fit->nodes)
		fits_one |= fit_room(node, &met, t->verdict) > 0;
	int64_t room = room_in_all(t, &met);
	if (room >= group->count)
		return;
	if (fits_one || !met.count)
		blame_count(t, group, room);
	else
		blame_needs(t, &met);
	*group = (struct piece_group){ 0 };
}

/* The tasks that the roomiest nodes hold together. */
static int64_t room_for_spread(const struct trial *t, const struct needs *needs)
{
	const struct spread *spread = &t->fit->spread;
	int64_t max_on_each = spread->max_on_each ? spread->max_on_each : ROOM_FOR_ANY;
	int64_t nodes_left = spread->max_nodes ? spread->max_nodes : ROOM_FOR_ANY;
	int64_t room = 0;
	for (int64_t taken = INT64_MAX; taken && nodes_left && room < spread->count;) {
		int64_t roomiest = 0;
		int64_t alike_count = 0;
		FOR_EACH (node, &t->fit->nodes) {
			int64_t here =
			    room_on(t, node, needs) ? fit_room(node, needs, t->verdict) : 0;
			if (here >= taken || here < roomiest)
				continue;
			alike_count = node->count + (here == roomiest ? alike_count : 0);
			roomiest = here;
		}
		alike_count = smaller_of(alike_count, nodes_left);
		room += smaller_of(roomiest, max_on_each) * alike_count;
		nodes_left -= alike_count;
		taken = roomiest;
	}
	return room;
}

static void try_spread(const struct trial *t, struct piece_group *group)
{
	struct arena *a = t->arena;
	const struct spread *spread = &t->fit->spread;
	int64_t room = room_for_spread(t, &group->needs);
	if (!group->count || room >= spread->count)
		return;
	add_cause(t,
	    (struct cause){
	        .text = arena_printf(a, "the job needs %s, and %s has room for %" PRId64 "%s%s",
	            format_count(a, spread->count, "task"), t->fit->place, room,
	            spread->max_nodes
	                ? arena_printf(a, " on %s", format_count(a, spread->max_nodes, "node"))
	                : "",
	            spread->max_on_each ? arena_printf(a, " with at most %" PRId64 " on a node",
	                                      spread->max_on_each)
	                                : ""),
	        .origin = spread->origin,
	        .fix = arena_printf(a, "ask for at most %s", format_count(a, room, "task")) },
	    &group->needs);
	*group = (struct piece_group){ 0 };
}

static int64_t cores_of(const struct piece_group *group)
{
	FOR_EACH (need, &group->needs)
		if (string_equals(need->name, NODE_CORES))
			return need->amount;
	return 0;
}

/* Each share fits alone. This is exact for two on separate nodes, and generous otherwise. */
static void try_together(const struct trial *t)
{
	struct queue_fit *fit = t->fit;
	struct need core = need_of_cores(1, fit->layout_origin);
	struct piece_group all = { .needs = { &core, 1, 1 } };
	int64_t room = 0;
	FOR_EACH (group, &fit->piece_groups)
		all.count += group->count * (fit->may_share_nodes ? cores_of(group) : 1);
	FOR_EACH (node, &fit->nodes) {
		bool is_of_use = false;
		FOR_EACH (group, &fit->piece_groups)
			is_of_use |= group->count && room_on(t, node, &group->needs);
		room += is_of_use ? room_on(t, node, &all.needs) * node->count : 0;
	}
	if (room >= all.count)
		return;
	core.origin.text = NULL; /* what is counted is cores, or else nodes of any size */
	fit->piece_noun = "core";
	blame_count(t, &all, room);
	fit->piece_groups.count = 0;
}

/* Otherwise every need would be blamed. */
static bool has_nodes(const struct trial *t)
{
	FOR_EACH (node, &t->fit->nodes)
		if (!node->is_down || t->verdict == VERDICT_NEVER)
			return true;
	add_cause(t,
	    (struct cause){ .text = arena_printf(t->arena, "there is %s", no_node(t)),
	        .fix = t->verdict == VERDICT_NEVER ? "add nodes, or use another queue"
	                                           : "use another queue" },
	    &(struct needs){ 0 });
	return false;
}

void fit_to_nodes(struct arena *a, struct queue_fit *fit)
{
	for (enum verdict verdict = VERDICT_NEVER; verdict > VERDICT_NOW; verdict--) {
		struct trial t = { a, fit, verdict };
		if (!fit->piece_groups.count || (verdict == VERDICT_LATER && fit->causes.count) ||
		    !has_nodes(&t))
			return;
		FOR_EACH (group, &fit->piece_groups)
			try_piece_group(&t, group);
		if (fit->spread.count)
			try_spread(&t, fit->piece_groups.items);
		if (fit->piece_groups.count > 1)
			try_together(&t);
	}
}

enum verdict fit_verdict(const struct queue_fit *fit)
{
	enum verdict worst = fit->told_verdict;
	FOR_EACH (cause, &fit->causes)
		worst = cause->verdict > worst ? cause->verdict : worst;
	return worst;
}

enum verdict fit_try_nodes(struct arena *a, const struct queue_fit *fit, struct nodes nodes)
{
	struct queue_fit trial = *fit;
	trial.nodes = nodes;
	trial.causes = (struct causes){ 0 };
	trial.piece_groups.items = NULL;
	trial.piece_groups.count = trial.piece_groups.capacity = 0;
	FOR_EACH (group, &fit->piece_groups)
		VECTOR_PUSH(a, &trial.piece_groups, *group);
	fit_to_nodes(a, &trial);
	return fit_verdict(&trial);
}
