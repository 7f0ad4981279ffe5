#include "backends/pbs/maui_class.h"

#include "backends/pbs/assess.h"
#include "backends/pbs/maui_probe.h"
#include "base/units.h"

/* While Torque does not take acl_hosts for the hosts that may submit, Maui takes it for nodes. */
static void keep_listed_hosts(const struct pbs_job *job, struct queue_fit *fit)
{
	struct assessment *s = job->assessment;
	struct strings hosts = strings_split(s->arena, config_text(job->queue, "acl_hosts"), ",+ ");
	if (!hosts.count || string_is_one_of(config_text(job->queue, "acl_host_enable"), "true"))
		return;
	struct nodes kept = { 0 };
	FOR_EACH (node, &fit->nodes) {
		struct node listed = *node;
		listed.count = 0;
		FOR_EACH (host, &hosts)
			listed.count += node_includes_host(node, *host);
		if (listed.count)
			VECTOR_PUSH(s->arena, &kept, listed);
	}
	if (kept.count)
		fit->nodes = kept;
	else
		fit_doubt(s, fit,
		    "Maui runs queue %s only on its acl_hosts, and no node has one of those names",
		    job->queue->name);
}

static void need_once(struct arena *a, struct piece_group *group, const struct need *need)
{
	FOR_EACH (known, &group->needs)
		if (string_equals(known->name, need->name))
			return;
	VECTOR_PUSH(a, &group->needs, *need);
}

static void need_features(
    struct arena *a, struct queue_fit *fit, const char *features, struct origin origin)
{
	struct strings words = strings_split(a, features, "[]:");
	FOR_EACH (word, &words) {
		struct need need = need_of_property(a, *word, origin);
		FOR_EACH (group, &fit->piece_groups)
			need_once(a, group, &need);
	}
}

void maui_class_confine(const struct pbs_job *job, struct queue_fit *fit)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	keep_listed_hosts(job, fit);

	const char *class_name = arena_printf(a, "CLASSCFG[%s]", job->queue->name);
	const char *defaults =
	    config_text(configs_find(&s->snapshot->limits, class_name), MAUI_DEFAULT_FEATURES);
	need_features(a, fit, defaults,
	    (struct origin){
	        .text = arena_printf(a, MAUI_DEFAULT_FEATURES "=%s of %s", defaults, class_name),
	        .remedy = "change that in maui.cfg" });

	/* A neednodes such as 1:ppn=1 is a cause of its own. */
	const struct scheduler_option *features = request_find(&job->request, MAUI_FEATURES);
	const struct scheduler_option *shown =
	    pbs_inherited(s, job->queue, "resources_default.neednodes");
	if (features && fit->piece_groups.count == 1 && !(shown && strchr(shown->value, '=')))
		need_features(a, fit, features->value, features->origin);
}

void maui_class_doubt_hidden(const struct pbs_job *job, struct queue_fit *fit)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	struct strings suspects = strings_split(a, config_text(job->queue, MAUI_SUSPECTS), ",");
	if (!suspects.count || job->request.is_queued)
		return;
	enum verdict verdict = larger_of(fit_verdict(fit), fit_try_nodes(a, fit, fit->nodes));
	FOR_EACH (property, &suspects) {
		struct nodes having = { 0 };
		FOR_EACH (node, &fit->nodes)
			if (node_has_property(node, *property))
				VECTOR_PUSH(a, &having, *node);
		if (fit_try_nodes(a, fit, having) > verdict) {
			fit_doubt(s, fit,
			    "the neednodes of queue %s may keep the job to the nodes with %s; "
			    "Torque "
			    "shows it only to managers, so ask as one, with --user",
			    job->queue->name, *property);
			return;
		}
	}
}
