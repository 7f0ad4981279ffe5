#include "backends/pbs/maui_policy.h"

#include <inttypes.h>

#include "backends/pbs/maui_probe.h"
#include "backends/pbs/nodes.h"
#include "base/units.h"
#include "translators/cluster/reservations.h"

const char *maui_parameter(const struct snapshot *snapshot, const char *name)
{
	const struct config *file = configs_find(&snapshot->limits, MAUI_CFG);
	return file ? config_text(file, name) : NULL;
}

static const char *wall_key_of(const struct config *config)
{
	return string_equals(config->name, MAUI_CFG) ? "SYSTEMMAXJOBWALLTIME" : "MAX.WCLIMIT";
}

int64_t maui_most_wall_s(const struct config *config)
{
	int64_t most_s = 0;
	if (config)
		pbs_parse_number(config_text(config, wall_key_of(config)), &most_s);
	return most_s;
}

static void check_wall(struct assessment *s, struct queue_fit *fit, const struct config *config)
{
	int64_t most_s = maui_most_wall_s(config);
	if (most_s && fit->wall_s > most_s)
		fit_add_cause(s, fit, VERDICT_NEVER, (struct origin){ 0 },
		    "ask for less, or raise that limit in maui.cfg",
		    "%s of walltime is above %s=%s of %s", format_duration(s->arena, fit->wall_s),
		    wall_key_of(config), config_text(config, wall_key_of(config)), config->name);
}

static void doubt_others(
    struct assessment *s, struct queue_fit *fit, const struct config *config, const char *judged)
{
	if (!config)
		return;
	bool is_wall_judged = fit->wall_s && maui_most_wall_s(config) &&
	    (*judged || string_equals(config->name, MAUI_CFG));
	FOR_EACH (entry, config)
		if (strstr(entry->name, "MAX") && !string_starts_with(entry->name, MAUI_USED) &&
		    !word_is_among(entry->name, judged) &&
		    !(is_wall_judged && string_equals(entry->name, wall_key_of(config))))
			fit_doubt(s, fit, "%s=%s of %s is not judged", entry->name, entry->value,
			    config->name);
}

/* `kind` is USER, say. What waits is known only of users and groups. */
static void check_credential(const struct pbs_job *job, struct queue_fit *fit, const char *kind,
    const char *name, int64_t cores)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	const struct configs *limits = &s->snapshot->limits;
	const struct config *own = configs_find(limits, arena_printf(a, "%sCFG[%s]", kind, name));
	bool is_class = string_equals(kind, "CLASS");
	const char *judged = is_class ? "MAXJOB MAXPROC" : "MAXJOB MAXPROC MAXIJOB MAXIPROC";
	struct strings keys = strings_split(a, judged, " ");
	FOR_EACH (key, &keys) {
		bool is_of_cores = strstr(*key, "PROC");
		bool is_of_idle = string_starts_with(*key, "MAXI");
		struct quota quota = { .fix = "raise it in maui.cfg",
			.whose = is_class || is_of_idle ? NULL
			    : *kind == 'U'              ? name
			                                : arena_printf(a, "group %s", name),
			.noun = is_of_cores ? "core" : "job",
			.most = maui_limit(a, limits, kind, name, *key),
			.used = is_of_idle &&
			        job->request.is_queued /* then it may be counted already */
			    ? 0
			    : config_number(own, arena_printf(a, MAUI_USED "%s", *key), 0) };
		quota.text =
		    arena_printf(a, "%s=%" PRId64 " of %sCFG[%s]", *key, quota.most, kind, name);
		if (quota.most > 0)
			fit_check_quota(s, fit, &quota, is_of_cores ? cores : 1);
	}
	const struct config *usual = configs_find(limits, arena_printf(a, "%sCFG[DEFAULT]", kind));
	check_wall(s, fit, maui_most_wall_s(own) ? own : usual);
	doubt_others(s, fit, own, judged);
	doubt_others(s, fit, usual, judged);
}

/* An entry such as USER==bob+ ends with a sign for its affinity. */
static bool admits(const void *context, const struct config *reservation)
{
	const struct pbs_job *job = context;
	struct arena *a = job->assessment->arena;
	const struct owner *owner = &job->request.owner;
	const char *own = arena_printf(a, "USER==%s GROUP==%s CLASS==%s",
	    owner->name ? owner->name : "", owner_primary_group(owner), job->queue->name);
	struct strings entries = strings_split(a, config_text(reservation, "ACL"), " ");
	FOR_EACH (entry, &entries)
		if (word_is_among(arena_strndup(a, *entry, strlen(*entry) - 1), own))
			return true;
	return false;
}

void maui_check_policies(const struct pbs_job *job, struct queue_fit *fit, int64_t cores)
{
	struct assessment *s = job->assessment;
	const struct owner *owner = &job->request.owner;
	const struct scheduler_option *wall = request_find(&job->request, "walltime");
	const struct scheduler_option *extensions = request_find(&job->request, "-Wx");
	if (job->request.is_only_defaults)
		return;
	if (wall && pbs_parse_number(wall->value, &fit->wall_s))
		fit->wall_s = smaller_of(fit->wall_s, INT32_MAX);
	check_wall(s, fit, configs_find(&s->snapshot->limits, MAUI_CFG));
	if (owner->name) {
		check_credential(job, fit, "USER", owner->name, cores);
		check_credential(job, fit, "GROUP", owner_primary_group(owner), cores);
	}
	check_credential(job, fit, "CLASS", job->queue->name, cores);
	FOR_EACH (config, &s->snapshot->limits)
		if (word_is_among(config->name, MAUI_CFG " SYSCFG") ||
		    string_starts_with(config->name, "QOSCFG") ||
		    string_starts_with(config->name, "NODECFG") ||
		    (string_starts_with(config->name, "ACCOUNTCFG") &&
		        request_find(&job->request, "-A")))
			doubt_others(s, fit, config, "");

	if (extensions && strcasestr(extensions->value, "ADVRES"))
		fit_doubt(s, fit, "the reservation that -W x=%s asks for is not judged",
		    extensions->value);
	else
		fit_check_reservations(s, fit, admits, job);
}
