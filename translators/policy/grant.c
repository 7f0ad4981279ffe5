#include "translators/policy/grant.h"

#include <inttypes.h>
#include <string.h>

#include "base/units.h"
#include "translators/sizes.h"

static const struct measure_row {
	const char *name;
	enum resource resource;
	enum scope scope;
	const char *words;
} measures[] = {
#define MEASURE(name, kind, resource, scope, help) { #name, resource, scope, help },
#include "site/keys/measure.def"
};

bool grant_resolve(struct grant *g)
{
	/* The job's own layout has been remarked on already; only a new contradiction is news. */
	struct diags remarks = { .arena = g->arena };
	if (sizes_resolve(g->arena, &g->shape, &g->demand, &g->plan.sizes, &remarks))
		return true;
	diags_append(g->diags, &remarks);
	return false;
}

static struct amount measure_in(
    struct arena *a, const struct sizes *sizes, const struct measure_row *row)
{
	if (row->resource <= RESOURCE_CPU_S)
		return row->resource == RESOURCE_WALL_S ? sizes->wall_s : sizes->cpu_s;
	const struct memory *memory =
	    row->resource == RESOURCE_RAM_MIB ? &sizes->ram : &sizes->vmem;
	struct amount on_host = memory_peak(a, memory, &sizes->layout);
	if (row->scope == PER_CORE)
		on_host.value = divide_up(on_host.value, sizes->layout.chunks[0].cores_each);
	return on_host;
}

static struct amount measure(const struct grant *g, const struct measure_row *row)
{
	return measure_in(g->arena, &g->plan.sizes, row);
}

static bool is_requested(const struct grant *g, enum resource resource)
{
	const struct amount *asked = g->demand.of[resource];
	return !g->is_default[resource] &&
	    (asked[PER_JOB].is_set || asked[PER_HOST].is_set || asked[PER_CORE].is_set);
}

static void set_measure(struct grant *g, const struct measure_row *row,
    const struct setting *setting, const char *cause)
{
	const char *how = arena_printf(g->arena, "%s%s = %" PRId64 " %s", cause, row->name,
	    setting->number, resource_unit(row->resource));
	g->demand.of[row->resource][row->scope] = amount_from_setting(setting, how);
}

static void forget_default(struct grant *g, enum resource resource)
{
	if (g->is_default[resource])
		memset(g->demand.of[resource], 0, sizeof g->demand.of[resource]);
	g->is_default[resource] = false;
}

static void remember(struct limit *limit, const struct setting *setting, const struct rule *rule)
{
	if (setting->text)
		*limit = (struct limit){ setting, rule->name };
}

void grant_take_limits(struct grant *g, const struct rule *rule)
{
	for (size_t i = 0; i < MEASURE_COUNT; i++)
		if (rule->defaults[i].text)
			forget_default(g, measures[i].resource);
	for (size_t i = 0; i < MEASURE_COUNT; i++) {
		if (rule->defaults[i].text && !is_requested(g, measures[i].resource)) {
			set_measure(g, &measures[i], &rule->defaults[i],
			    arena_printf(
			        g->arena, "the job asks for none; rule %s: default_", rule->name));
			g->is_default[measures[i].resource] = true;
		}
		remember(&g->minima[i], &rule->minima[i], rule);
		remember(&g->maxima[i], &rule->maxima[i], rule);
	}
	remember(&g->max_cores, &rule->max_cores, rule);
	remember(&g->max_hosts, &rule->max_hosts, rule);
	remember(&g->max_gpus, &rule->max_gpus, rule);
}

/* Returns false, after refusing the job, if it asks for more than `maximum`. */
static bool check_maximum(struct grant *g, const char *what, struct amount asked, const char *unit,
    const struct setting *maximum, const char *owner_kind, const char *owner)
{
	if (!maximum || !maximum->text || !asked.is_set || asked.value <= maximum->number)
		return true;
	diag_error(g->diags, asked.from.src ? asked.from : g->plan.job->at, "above-maximum",
	    "%s: the job asks for %" PRId64 "%s%s, but %s %s allows %" PRId64 "%s%s", what,
	    asked.value, *unit ? " " : "", unit, owner_kind, owner, maximum->number,
	    *unit ? " " : "", unit);
	diag_hint(g->diags, "ask for less; the limit is at %s", span_place(g->arena, maximum->at));
	return false;
}

static struct amount cores_of(const struct grant *g)
{
	return amount_of(g->plan.sizes.layout.cores, g->plan.sizes.layout.from, NULL);
}

static const struct profile *find_profile(struct grant *g, struct label name)
{
	const struct profile *profile = site_find_profile(g->plan.site, name.text);
	if (profile)
		return profile;
	struct text known = { .arena = g->arena };
	FOR_EACH (other, &g->plan.site->profiles)
		text_add_item(&known, ", ", (*other)->name);
	diag_error(g->diags, name.from, "unknown-profile", "the site has no profile %s", name.text);
	diag_hint(g->diags, "it has %s", known.length ? text_string(&known) : "none");
	return NULL;
}

void grant_take_profile(struct grant *g, struct label name)
{
	const struct profile *profile = find_profile(g, name);
	if (!profile)
		return;
	const char *cause = arena_printf(g->arena, "profile %s (%s)", profile->name, name.how);
	g->plan.profile = name;

	for (size_t i = 0; i < MEASURE_COUNT; i++)
		if (profile->sizes[i].text)
			forget_default(g, measures[i].resource);
	if (profile->cores.text &&
	    check_maximum(g, "cores", cores_of(g), "", &profile->cores, "profile", profile->name))
		g->shape.cores = amount_from_setting(&profile->cores, cause);
	if (profile->gpus.text &&
	    check_maximum(g, "GPUs", g->shape.gpus, "", &profile->gpus, "profile", profile->name))
		g->shape.gpus = amount_from_setting(&profile->gpus, cause);
	if (!grant_resolve(g))
		return;

	for (size_t i = 0; i < MEASURE_COUNT; i++) {
		const struct measure_row *row = &measures[i];
		if (profile->sizes[i].text &&
		    check_maximum(g, row->words, measure(g, row), resource_unit(row->resource),
		        &profile->sizes[i], "profile", profile->name))
			set_measure(
			    g, row, &profile->sizes[i], arena_printf(g->arena, "%s: ", cause));
	}
}

struct raise {
	const struct measure_row *row; /* NULL where nothing was raised */
	struct amount asked;
	const char *rule;
};

static void raise_to_minima(struct grant *g, struct raise raised_by[RESOURCE_COUNT])
{
	const struct sizes before = g->plan.sizes;
	for (size_t i = 0; i < MEASURE_COUNT; i++) {
		const struct limit *least = &g->minima[i];
		if (!least->setting)
			continue;
		struct amount asked = measure(g, &measures[i]);
		if (!asked.is_set || asked.value >= least->setting->number)
			continue;
		/* Of two minima for one resource, the second starts from the request too. */
		if (raised_by[measures[i].resource].row)
			asked = measure_in(g->arena, &before, &measures[i]);
		const char *cause = g->is_default[measures[i].resource]
		    ? asked.how
		    : arena_printf(g->arena, "the job asks for %" PRId64 " %s", asked.value,
		          resource_unit(measures[i].resource));
		set_measure(g, &measures[i], least->setting,
		    arena_printf(g->arena, "%s; rule %s: min_", cause, least->rule));
		raised_by[measures[i].resource] =
		    (struct raise){ &measures[i], asked, least->rule };
		grant_resolve(g);
	}
}

/* A job is not refused for what the site gave it: defaults and minima stop at the maxima. */
static void lower_to_maxima(struct grant *g, const struct demand *own)
{
	for (size_t i = 0; i < MEASURE_COUNT; i++) {
		const struct limit *maximum = &g->maxima[i];
		enum resource resource = measures[i].resource;
		if (!maximum->setting)
			continue;
		struct amount given = measure(g, &measures[i]);
		if (!given.is_set || given.value <= maximum->setting->number)
			continue;
		memset(g->demand.of[resource], 0, sizeof g->demand.of[resource]);
		if (!g->is_default[resource])
			memcpy(g->demand.of[resource], own->of[resource], sizeof own->of[resource]);
		set_measure(g, &measures[i], maximum->setting,
		    arena_printf(
		        g->arena, "%s; lowered by rule %s: max_", given.how, maximum->rule));
		grant_resolve(g);
	}
}

static void note_raise(struct grant *g, const struct raise *raise)
{
	if (!raise->row || g->is_default[raise->row->resource])
		return;
	diag_note(g->diags, raise->asked.from, "raised-to-minimum",
	    "%s is raised from %" PRId64 " to %" PRId64 " %s by rule %s", raise->row->words,
	    raise->asked.value, measure(g, raise->row).value, resource_unit(raise->row->resource),
	    raise->rule);
}

static void enforce_measures(struct grant *g)
{
	bool fits = true;
	for (size_t i = 0; i < MEASURE_COUNT; i++)
		if (g->maxima[i].setting && !g->is_default[measures[i].resource])
			fits &= check_maximum(g, measures[i].words, measure(g, &measures[i]),
			    resource_unit(measures[i].resource), g->maxima[i].setting, "rule",
			    g->maxima[i].rule);
	if (!fits)
		return;

	struct demand own = g->demand;
	struct raise raised_by[RESOURCE_COUNT] = { 0 };
	raise_to_minima(g, raised_by);
	lower_to_maxima(g, &own);
	for (size_t i = 0; i < RESOURCE_COUNT; i++)
		note_raise(g, &raised_by[i]);
}

void grant_enforce_limits(struct grant *g)
{
	enforce_measures(g);
	const struct layout *layout = &g->plan.sizes.layout;
	check_maximum(g, "cores", cores_of(g), "", g->max_cores.setting, "rule", g->max_cores.rule);
	check_maximum(g, "hosts", amount_of(layout->hosts, layout->from, NULL), "",
	    g->max_hosts.setting, "rule", g->max_hosts.rule);
	check_maximum(
	    g, "GPUs", g->plan.sizes.gpus, "", g->max_gpus.setting, "rule", g->max_gpus.rule);

	const struct amount *host_size = &g->shape.host_size;
	if (host_size->is_set && layout->chunks[0].cores_each > host_size->value) {
		diag_error(g->diags, layout->from, "too-many-cores",
		    "%" PRId64 " cores are asked for on one host, but a host has %" PRId64,
		    layout->chunks[0].cores_each, host_size->value);
		diag_hint(g->diags, "ask for more hosts; the size is at %s",
		    span_place(g->arena, host_size->from));
	}
}
