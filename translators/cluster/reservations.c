#include "translators/cluster/reservations.h"

#include "base/units.h"

/* Two weeks of daily reservations show every gap that weekly ones leave. */
enum { REPEATS_TRIED = 14, MAX_ENDS_TRIED = 100, MAX_NAMES_TOLD = 3 };

struct reservations {
	VECTOR_OF(struct reservation);
};

/* How the jobs that run now are counted beside the reserved cores. */
enum load {
	LOAD_NONE,
	LOAD_OVERLAPS, /* at best they hold the very cores that are reserved */
	LOAD_ADDS,     /* at worst they hold others, and outlast the reservation's start */
};

struct trial {
	struct assessment *assessment;
	struct queue_fit *fit;
	reservation_admits *admits;
	const void *context;
	struct reservations reservations;
	int64_t now_epoch_s;
};

struct config *reservation_add(
    struct arena *a, struct snapshot *snapshot, const struct reservation *reservation)
{
	struct config *config = configs_obtain(a, &snapshot->reservations, reservation->name);
	config_set(a, config, "start_epoch_seconds", format_integer(a, reservation->start_epoch_s));
	config_set(a, config, "end_epoch_seconds", format_integer(a, reservation->end_epoch_s));
	if (reservation->period_s)
		config_set(a, config, "period_seconds", format_integer(a, reservation->period_s));
	if (reservation->is_for_a_job)
		config_set(a, config, "for_a_job", "yes");
	if (reservation->is_uncertain)
		config_set(a, config, "uncertain", "yes");
	return config;
}

static struct reservation reservation_from(const struct config *config)
{
	return (struct reservation){ config->name, config_number(config, "start_epoch_seconds", 0),
		config_number(config, "end_epoch_seconds", 0),
		config_number(config, "period_seconds", 0), config_value(config, "for_a_job"),
		config_value(config, "uncertain") };
}

void reservation_add_node(struct arena *a, const char *name, struct node *node, int64_t cores)
{
	const char *key = arena_printf(a, RESERVED "%s", name);
	node_set_capacity(
	    a, node, key, node_total(node, key) + smaller_of(cores, CAPACITY_UNBOUNDED), INT64_MAX);
}

void reservations_copy(struct arena *a, const struct node *node, struct node *offer)
{
	FOR_EACH (capacity, &node->capacities)
		if (string_starts_with(capacity->name, RESERVED))
			VECTOR_PUSH(a, &offer->capacities, *capacity);
}

static int64_t cores_on(const struct node *node, const struct reservation *reservation)
{
	FOR_EACH (capacity, &node->capacities)
		if (string_starts_with(capacity->name, RESERVED) &&
		    string_equals(capacity->name + strlen(RESERVED), reservation->name))
			return capacity->total;
	return 0;
}

/* Whether a job that starts then would run into it. */
static bool is_in_the_way(const struct trial *t, const struct reservation *r, int64_t start_epoch_s)
{
	int64_t shift_s = 0;
	if (r->end_epoch_s && r->end_epoch_s <= start_epoch_s) {
		if (!r->period_s)
			return false;
		shift_s = ((start_epoch_s - r->end_epoch_s) / r->period_s + 1) * r->period_s;
	}
	return !t->fit->wall_s || r->start_epoch_s + shift_s < start_epoch_s + t->fit->wall_s;
}

/* Those that follow each other take the same cores, so the busiest moment counts. */
static int64_t most_reserved(const struct trial *t, const struct node *node, int64_t start_epoch_s)
{
	int64_t most = 0;
	FOR_EACH (first, &t->reservations) {
		if (!cores_on(node, first) || !is_in_the_way(t, first, start_epoch_s))
			continue;
		int64_t together = 0;
		FOR_EACH (other, &t->reservations)
			if (other->start_epoch_s <= first->start_epoch_s &&
			    (other == first || !other->end_epoch_s ||
			        other->end_epoch_s > first->start_epoch_s) &&
			    is_in_the_way(t, other, start_epoch_s))
				together = smaller_of(
				    together + cores_on(node, other), CAPACITY_UNBOUNDED);
		most = larger_of(most, together);
	}
	return most;
}

static bool fits_at(const struct trial *t, int64_t start_epoch_s, enum load load)
{
	struct arena *a = arena_new();
	struct nodes nodes = { 0 };
	FOR_EACH (node, &t->fit->nodes) {
		struct node left = node_copy(a, node);
		FOR_EACH (capacity, &left.capacities)
			if (load == LOAD_NONE)
				capacity->free = capacity->total - capacity->offline;
		struct capacity *cores = node_capacity(&left, NODE_CORES);
		int64_t reserved = most_reserved(t, node, start_epoch_s);
		if (cores)
			cores->free = larger_of(0,
			    load == LOAD_ADDS ? cores->free - reserved
			                      : smaller_of(cores->free, cores->total - reserved));
		VECTOR_PUSH(a, &nodes, left);
	}
	bool fits = fit_try_nodes(a, t->fit, nodes) == VERDICT_NOW;
	arena_free(a);
	return fits;
}

/* The first end of a reservation after which the job fits; 0 if there is none. */
static int64_t first_opening(const struct trial *t)
{
	int64_t tried_epoch_s = t->now_epoch_s;
	for (int i = 0; i < MAX_ENDS_TRIED; i++) {
		int64_t next_epoch_s = INT64_MAX;
		FOR_EACH (r, &t->reservations)
			for (int repeat = 0; repeat <= (r->period_s ? REPEATS_TRIED : 0); repeat++)
				if (r->end_epoch_s + repeat * r->period_s > tried_epoch_s)
					next_epoch_s = smaller_of(
					    next_epoch_s, r->end_epoch_s + repeat * r->period_s);
		if (next_epoch_s == INT64_MAX)
			return 0;
		tried_epoch_s = next_epoch_s;
		if (fits_at(t, tried_epoch_s, LOAD_NONE))
			break;
	}
	return tried_epoch_s;
}

static const char *tell_reservation(const struct trial *t, const struct reservation *r)
{
	struct arena *a = t->assessment->arena;
	const char *start = r->start_epoch_s > t->now_epoch_s
	    ? arena_printf(a, " from %s", format_moment(a, r->start_epoch_s, t->now_epoch_s))
	    : "";
	const char *end = r->end_epoch_s && !r->is_for_a_job
	    ? arena_printf(a, " until %s", format_moment(a, r->end_epoch_s, t->now_epoch_s))
	    : "";
	return arena_printf(
	    a, "%s%s%s%s", r->name, start, end, r->period_s ? ", which repeats" : "");
}

static const char *tell_those_in_the_way(const struct trial *t)
{
	struct text names = { .arena = t->assessment->arena };
	int count = 0;
	FOR_EACH (r, &t->reservations)
		if (is_in_the_way(t, r, t->now_epoch_s) && count++ <= MAX_NAMES_TOLD)
			text_add_item(&names, " and ",
			    count > MAX_NAMES_TOLD ? "others" : tell_reservation(t, r));
	return text_string(&names);
}

static const char *fix_by_waiting(const struct trial *t)
{
	struct arena *a = t->assessment->arena;
	int64_t gap_s = INT64_MAX;
	FOR_EACH (r, &t->reservations)
		if (is_in_the_way(t, r, t->now_epoch_s))
			gap_s = smaller_of(gap_s, r->start_epoch_s - t->now_epoch_s);
	return gap_s < MINUTE_S ? "wait"
	                        : arena_printf(a, "wait, or ask for a wall time below %s",
	                              format_duration(a, gap_s / MINUTE_S * MINUTE_S));
}

static struct cause *blame(const struct trial *t, enum verdict verdict, const char *fix)
{
	return fit_add_cause(t->assessment, t->fit, verdict, (struct origin){ 0 }, fix,
	    "%s would run into %s", t->fit->wall_s ? "the job" : "with no wall time, the job",
	    tell_those_in_the_way(t));
}

static void blame_whatever_the_load(const struct trial *t)
{
	int64_t opening_epoch_s = first_opening(t);
	bool repeats = false;
	FOR_EACH (r, &t->reservations)
		repeats |= r->period_s > 0;
	if (opening_epoch_s)
		cause_set_until(t->assessment->arena, blame(t, VERDICT_LATER, fix_by_waiting(t)),
		    opening_epoch_s, t->now_epoch_s);
	else if (repeats)
		blame(t, VERDICT_NEVER, "ask for a wall time that fits between two of its turns");
	else
		blame(t, VERDICT_DOWN, "remove the reservation, or let the job into it");
}

static bool touches(const struct queue_fit *fit, const struct reservation *reservation)
{
	FOR_EACH (node, &fit->nodes)
		if (cores_on(node, reservation))
			return true;
	return false;
}

/* Returns whether there are any. */
static bool add_reservations(struct trial *t, bool are_for_jobs, bool are_uncertain)
{
	struct assessment *s = t->assessment;
	FOR_EACH (config, &s->snapshot->reservations) {
		struct reservation r = reservation_from(config);
		/* A queued job may be the one that it is for, or rank above that one. */
		if (r.is_for_a_job == are_for_jobs && r.is_uncertain == are_uncertain &&
		    !(r.is_for_a_job && s->request->is_queued) && touches(t->fit, &r) &&
		    !(t->admits && t->admits(t->context, config)))
			VECTOR_PUSH(s->arena, &t->reservations, r);
	}
	return t->reservations.count;
}

void fit_check_reservations(
    struct assessment *s, struct queue_fit *fit, reservation_admits *admits, const void *context)
{
	struct trial t = { s, fit, admits, context, .now_epoch_s = s->snapshot->taken_epoch_s };
	if (!s->snapshot->reservations.count || s->request->is_only_defaults)
		return;
	enum verdict without = fit_try_nodes(s->arena, fit, fit->nodes);
	if (without > VERDICT_LATER)
		return;
	if (add_reservations(&t, false, false) && !fits_at(&t, t.now_epoch_s, LOAD_NONE)) {
		blame_whatever_the_load(&t);
		return;
	}
	if (without == VERDICT_LATER)
		return;
	if (add_reservations(&t, true, false) && !fits_at(&t, t.now_epoch_s, LOAD_OVERLAPS)) {
		blame(&t, VERDICT_LATER, fix_by_waiting(&t));
		return;
	}
	add_reservations(&t, false, true);
	if (add_reservations(&t, true, true) && !fits_at(&t, t.now_epoch_s, LOAD_ADDS))
		fit_doubt(s, fit, "the job may run into %s", tell_those_in_the_way(&t));
}
