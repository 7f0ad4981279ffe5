#include "backends/sge/access.h"

#include <fnmatch.h>
#include <strings.h>

static void add_lists(struct text *all, const char *lists, const char *mark)
{
	struct strings names = strings_split(all->arena, lists, " ,");
	FOR_EACH (name, &names)
		if (strcasecmp(*name, "NONE") != 0)
			text_add_item(all, ",", arena_printf(all->arena, "%s%s", mark, *name));
}

const char *sge_access_of(struct arena *a, const struct config *object)
{
	struct text all = { .arena = a };
	add_lists(&all, config_text(object, "user_lists"), "");
	add_lists(&all, config_text(object, "acl"), "");
	add_lists(&all, config_text(object, "xuser_lists"), "!");
	add_lists(&all, config_text(object, "xacl"), "!");
	return text_string(&all);
}

/* Only the primary group counts. */
bool sge_access_list_has(
    struct arena *a, const struct snapshot *snapshot, const char *list, const struct owner *owner)
{
	struct strings entries = strings_split(
	    a, config_text(configs_find(&snapshot->access_lists, list), "entries"), " ,");
	FOR_EACH (entry, &entries)
		if (**entry == '@' ? fnmatch(*entry + 1, owner_primary_group(owner), 0) == 0
		                   : fnmatch(*entry, owner->name, 0) == 0)
			return true;
	return false;
}

static const char *denial_by(const struct sge_job *job, const char *access)
{
	const struct assessment *s = job->assessment;
	struct strings lists = strings_split(s->arena, s->request->owner.name ? access : "", ",");
	struct text wanted = { .arena = s->arena };
	bool is_admitted = false;
	FOR_EACH (list, &lists) {
		bool excludes = **list == '!';
		bool is_member = sge_access_list_has(
		    s->arena, s->snapshot, *list + excludes, &s->request->owner);
		if (excludes && is_member)
			return arena_printf(s->arena, "xuser_lists %s", *list + 1);
		if (!excludes)
			text_add_item(&wanted, " ", *list);
		is_admitted |= is_member;
	}
	return wanted.length && !is_admitted ? arena_printf(s->arena, "user_lists %s", wanted.data)
	                                     : NULL;
}

const char *sge_access_denial(
    const struct sge_job *job, const struct node *node, const struct config *queue)
{
	const char *denial = denial_by(job, sge_access_of(job->assessment->arena, queue));
	FOR_EACH (property, &node->properties)
		if (!denial && string_starts_with(*property, SGE_ACCESS "="))
			denial = denial_by(job, *property + strlen(SGE_ACCESS "="));
	return denial;
}

void sge_deny_access(
    const struct sge_job *job, struct queue_fit *fit, const char *place, const char *denial)
{
	struct assessment *s = job->assessment;
	const char *user = s->request->owner.name;
	if (denial)
		fit_add_cause(s, fit, VERDICT_NEVER, (struct origin){ .text = denial },
		    arena_printf(s->arena,
		        "change who is on the access list, with qconf %s %s LIST",
		        *denial == 'x' ? "-du" : "-au", user),
		    "%s has no access to %s", user, place);
}

static void check_object(
    const struct sge_job *job, struct queue_fit *fit, const char *kind, const struct config *object)
{
	struct arena *a = job->assessment->arena;
	if (object)
		sge_deny_access(job, fit, arena_printf(a, "the %s", kind),
		    denial_by(job, sge_access_of(a, object)));
}

void sge_check_access(const struct sge_job *job, struct queue_fit *fit)
{
	struct arena *a = job->assessment->arena;
	const struct snapshot *snapshot = job->assessment->snapshot;
	if (!job->request.is_queued)
		check_object(job, fit, "cluster", &snapshot->settings);
	sge_deny_access(
	    job, fit, "any host", denial_by(job, config_text(&snapshot->settings, SGE_ACCESS)));
	if (job->pe)
		check_object(
		    job, fit, arena_printf(a, "parallel environment %s", job->pe->name), job->pe);
	if (job->project && !job->request.is_queued) {
		const char *project = arena_printf(a, "project %s", job->project->value);
		check_object(job, fit, project, configs_find(&snapshot->limits, project));
	}
}
