#include "backends/pbs/advice.h"

#include "backends/common/commands.h"
#include "backends/pbs/maui.h"
#include "backends/pbs/maui_policy.h"
#include "backends/pbs/maui_probe.h"
#include "backends/pbs/needs_openpbs.h"
#include "backends/pbs/nodes.h"
#include "backends/pbs/probe.h"
#include "base/units.h"
#include "translators/cluster/advice.h"

static void audit_scheduled(
    const struct audit *audit, const char *resource, struct span at, const char *effect)
{
	if (openpbs_schedules(audit->arena, audit->snapshot, resource))
		return;
	if (config_value(&audit->snapshot->settings, OPENPBS_SCHEDULED))
		diag_warning(audit->diags, at, "not-scheduled",
		    "OpenPBS does not schedule %s, so %s", resource, effect);
	else
		diag_warning(audit->diags, at, "not-scheduled",
		    "as shipped, OpenPBS does not schedule %s, and then %s; sched_config was not "
		    "seen",
		    resource, effect);
	diag_hint(
	    audit->diags, "the resources: line of sched_priv/sched_config must list %s", resource);
}

static void audit_openpbs(const struct audit *audit)
{
	const struct site *site = audit->site;
	const struct setting *gpus = &site->pbs_gpu_resource;
	if (configs_find(&audit->snapshot->resources, gpus->text))
		audit_scheduled(audit, gpus->text, gpus->at, "GPU jobs start on nodes without one");
	else if (gpus->at.src || snapshot_gpu_capacity(audit->snapshot))
		audit_name(audit, "resource", gpus, &audit->snapshot->resources);
	audit_scheduled(audit, "vmem", NOWHERE, "requests for virtual memory do nothing");
	FOR_EACH (rule, &site->rules)
		FOR_EACH (property, &(*rule)->node_property.words)
			if (strchr(*property, '='))
				audit_scheduled(audit,
				    arena_strndup(audit->arena, *property, strcspn(*property, "=")),
				    (*rule)->node_property.at, "this steers no job");
}

bool pbs_dialect_matches(const struct site *site, const struct snapshot *snapshot, struct diags *d)
{
	if (setting_is(&site->pbs_dialect, snapshot->dialect))
		return true;
	diag_error(d, site->pbs_dialect.at, "site-mismatch",
	    "pbs.dialect is %s, but the server is %s", site->pbs_dialect.text,
	    snapshot->dialect ? snapshot->dialect : "of no known kind");
	diag_hint(d, "each accepts much of the other's syntax, and misreads it");
	return false;
}

static bool runs_exact_layouts(const struct snapshot *snapshot)
{
	return maui_parameter(snapshot, "") &&
	    word_is_among(maui_parameter(snapshot, "ENABLEMULTIREQJOBS"), MAUI_TRUE) &&
	    string_equals(maui_parameter(snapshot, "JOBNODEMATCHPOLICY"), "EXACTNODE");
}

static struct user_walls user_walls_of(struct arena *a, const struct snapshot *snapshot)
{
	struct user_walls walls = { 0 };
	FOR_EACH (config, &snapshot->limits)
		if (string_starts_with(config->name, "USERCFG[") &&
		    !string_equals(config->name, "USERCFG[DEFAULT]"))
			user_walls_add(a, &walls,
			    text_before(a, config->name + strlen("USERCFG["), "]"),
			    maui_most_wall_s(config));
	return walls;
}

static void audit_maui(const struct audit *audit)
{
	const struct site *site = audit->site;
	const struct snapshot *snapshot = audit->snapshot;
	bool has_default_wall = true;
	FOR_EACH (queue, &snapshot->queues)
		has_default_wall &= config_value(queue, "route_destinations") ||
		    config_value(queue, "resources_default.walltime") ||
		    config_value(&snapshot->settings, "resources_default.walltime");
	if (!has_default_wall)
		audit_default_wall(audit, "Maui counts a job without one as 100 days");
	if (snapshot->queues.count && config_value(snapshot->queues.items, MAUI_SUSPECTS))
		diag_note(audit->diags, NOWHERE, "not-seen",
		    "a hidden neednodes may stop every job of a queue; check as a manager, or with "
		    "--live");
	if (!maui_parameter(snapshot, ""))
		return;
	audit_user_walls(audit, user_walls_of(audit->arena, snapshot));
	if (site->pbs_exact_layout.number && !runs_exact_layouts(snapshot))
		diag_error(audit->diags, site->pbs_exact_layout.at, "site-mismatch",
		    "maui.cfg lacks ENABLEMULTIREQJOBS TRUE or JOBNODEMATCHPOLICY EXACTNODE");
	if (site->pbs_qos.text &&
	    !configs_find(
	        &snapshot->limits, arena_printf(audit->arena, "QOSCFG[%s]", site->pbs_qos.text)))
		diag_error(audit->diags, site->pbs_qos.at, "reservation-off",
		    "maui.cfg has no QOSCFG[%s]", site->pbs_qos.text);
	if (string_equals(maui_parameter(snapshot, "RESERVATIONPOLICY"), "NEVER"))
		diag_warning(audit->diags, NOWHERE, "reservation-off",
		    "RESERVATIONPOLICY is NEVER, so small jobs keep wide ones waiting");
}

void pbs_audit(const struct audit *audit)
{
	const struct site *site = audit->site;
	const struct snapshot *snapshot = audit->snapshot;
	struct diags *d = audit->diags;
	pbs_dialect_matches(site, snapshot, d);
	if (string_equals(snapshot->dialect, "openpbs"))
		audit_openpbs(audit);
	else if (maui_schedules(site))
		audit_maui(audit);
	if (site->pbs_qos.text &&
	    (setting_is(&site->pbs_dialect, "openpbs") ||
	        setting_is(&site->pbs_scheduler, "pbs_sched")))
		diag_error(d, site->pbs_qos.at, "reservation-off",
		    "only Maui and Moab reserve nodes by a QOS");
	if (!site->site_queue.text && !config_value(&snapshot->settings, "default_queue"))
		diag_warning(d, NOWHERE, "site-mismatch",
		    "neither site.queue nor the server's default_queue is set, so a job must name "
		    "a queue");
}

/* Where Maui cannot count GPUs, a property must lead jobs to them. */
static const char *gpu_property(const struct snapshot *snapshot)
{
	FOR_EACH (node, &snapshot->nodes)
		FOR_EACH (property, &node->properties)
			if (strncasecmp(*property, "gpu", strlen("gpu")) == 0 &&
			    !strchr(*property, '='))
				return *property;
	return NULL;
}

static void draft_gpu_rule(struct text *out, const struct snapshot *snapshot)
{
	const char *property = gpu_property(snapshot);
	if (!property)
		return;
	int64_t most_gpus = 1;
	int64_t least_cores = JOB_MAX_CORES;
	FOR_EACH (node, &snapshot->nodes) {
		if (node_has_property(node, property)) {
			most_gpus = larger_of(most_gpus, node_total(node, TORQUE_GPUS));
			least_cores =
			    smaller_of(least_cores, larger_of(node_total(node, NODE_CORES), 1));
		}
	}
	const struct config *own = NULL;
	FOR_EACH (queue, &snapshot->queues)
		if (string_equals(config_value(queue, "resources_default.neednodes"), property) ||
		    (!own && string_is_one_of(queue->name, "gpu")))
			own = queue;
	text_add(out, "\n[rule gpu]\nwhen = gpus > 0");
	if (own && string_is_made_of(own->name, LETTERS DIGITS "_.-"))
		text_printf(out, " || queue == \"%s\"", own->name);
	text_add(out, "\n");
	draft_key(out, "node_property", property,
	    "Maui cannot count GPUs, so a property leads jobs to them.");
	draft_key(out, "whole_nodes", "yes", "Only that keeps two jobs off one GPU.");
	draft_key(out, "cores_per_host", format_integer(out->arena, least_cores),
	    "Of the smallest such node.");
	draft_key(out, "max_gpus", format_integer(out->arena, most_gpus),
	    "Check this: Torque knows it only from gpus= in its nodes file.");
	if (own)
		draft_key(out, "queue", own->name, "The queue of those nodes.");
}

static int64_t limit_s_of(
    const struct snapshot *snapshot, const struct config *queue, const char *attribute)
{
	int64_t limit_s = 0;
	pbs_parse_number(
	    config_text(config_value(queue, attribute) ? queue : &snapshot->settings, attribute),
	    &limit_s);
	return limit_s;
}

/* Of two limits, where 0 is none. */
static int64_t stricter_of(int64_t left_s, int64_t right_s)
{
	return left_s && right_s ? smaller_of(left_s, right_s) : larger_of(left_s, right_s);
}

static int64_t own_wall_s(
    struct arena *a, const struct snapshot *snapshot, const struct config *queue)
{
	int64_t default_s = limit_s_of(snapshot, queue, "resources_default.walltime");
	int64_t most_s = limit_s_of(snapshot, queue, "resources_max.walltime");
	int64_t wall_s = stricter_of(default_s, most_s);
	const char *holders[] = { MAUI_CFG, "USERCFG[DEFAULT]", "GROUPCFG[DEFAULT]",
		arena_printf(a, "CLASSCFG[%s]", queue->name) };
	for (size_t i = 0; i < COUNT_OF(holders); i++)
		wall_s = stricter_of(
		    wall_s, maui_most_wall_s(configs_find(&snapshot->limits, holders[i])));
	int64_t least_s = limit_s_of(snapshot, queue, "resources_min.walltime");
	return larger_of(wall_s, wall_s || least_s > DAY_S ? least_s : 0);
}

/* A job without a wall time goes to a route's first destination. */
static int64_t queue_wall_s(
    struct arena *a, const struct snapshot *snapshot, const struct config *queue)
{
	struct strings destinations =
	    strings_split(a, config_text(queue, "route_destinations"), ", ");
	const struct config *first = destinations.count
	    ? configs_find(&snapshot->queues, text_before(a, destinations.items[0], "@"))
	    : NULL;
	return own_wall_s(a, snapshot,
	    first && !config_value(queue, "resources_default.walltime") ? first : queue);
}

void pbs_draft(struct text *out, const struct site *site, const struct snapshot *snapshot)
{
	text_add(out, "\n[pbs]\n");
	draft_given(out, "bin_dir", site->pbs_bin_dir.text);
	draft_key(out, "dialect", snapshot->dialect, "As the server's attributes show.");
	if (string_equals(snapshot->dialect, "openpbs")) {
		draft_key(out, "gpu_resource", snapshot_gpu_capacity(snapshot),
		    "The resource for GPUs, which the resources: line of sched_config must list.");
	} else {
		draft_key(out, "scheduler", site->pbs_scheduler.text,
		    maui_parameter(snapshot, "")
		        ? "Its commands answer."
		        : "Check this, as the server does not tell: maui, moab or pbs_sched.");
		if (runs_exact_layouts(snapshot))
			draft_key(out, "exact_layout", "yes", "As maui.cfg allows.");
		if (setting_is(&site->pbs_scheduler, "maui"))
			draft_gpu_rule(out, snapshot);
	}
	draft_wall_times(out, snapshot, queue_wall_s,
	    configs_find(&snapshot->queues, config_text(&snapshot->settings, "default_queue")),
	    user_walls_of(out->arena, snapshot));
}
