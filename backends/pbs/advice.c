#include "backends/pbs/advice.h"

#include "backends/pbs/needs_openpbs.h"
#include "backends/pbs/probe.h"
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

void pbs_audit(const struct audit *audit)
{
	const struct site *site = audit->site;
	const struct snapshot *snapshot = audit->snapshot;
	struct diags *d = audit->diags;
	pbs_dialect_matches(site, snapshot, d);
	if (string_equals(snapshot->dialect, "openpbs"))
		audit_openpbs(audit);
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
	text_add(out, "\n[rule gpu]\nwhen = gpus > 0\n");
	draft_key(out, "node_property", property,
	    "Maui cannot count GPUs, so a property leads jobs to them.");
	FOR_EACH (queue, &snapshot->queues) {
		if (string_equals(config_value(queue, "resources_default.neednodes"), property)) {
			draft_key(out, "queue", queue->name, "Its neednodes is that property.");
			return;
		}
	}
}

void pbs_draft(struct text *out, const struct site *site, const struct snapshot *snapshot)
{
	text_add(out, "\n[pbs]\n");
	draft_given(out, "bin_dir", site->pbs_bin_dir.text);
	draft_key(out, "dialect", snapshot->dialect, "As the server's attributes show.");
	if (string_equals(snapshot->dialect, "openpbs")) {
		draft_key(out, "gpu_resource", snapshot_gpu_capacity(snapshot),
		    "The resource for GPUs, which the resources: line of sched_config must list.");
		return;
	}
	draft_key(out, "scheduler", site->pbs_scheduler.text,
	    "Check this, as the server does not tell: maui, moab or pbs_sched.");
	if (setting_is(&site->pbs_scheduler, "maui"))
		draft_gpu_rule(out, snapshot);
}
