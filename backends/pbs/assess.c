#include "backends/pbs/assess.h"

#include <strings.h>

#include "backends/common/commands.h"
#include "backends/pbs/needs.h"
#include "backends/pbs/nodes.h"
#include "base/units.h"

#define DEFAULT "resources_default."
#define MAXIMUM "resources_max."

enum { MAX_HOPS = 8, MAX_QUEUE_FITS = 100 };

static bool is_openpbs(const struct assessment *s)
{
	return string_equals(s->snapshot->dialect, "openpbs");
}

static bool is_off(const struct config *config, const char *attribute)
{
	return strcasecmp(config_text(config, attribute), "true") != 0;
}

static bool is_route(const struct config *queue)
{
	return strncasecmp(config_text(queue, "queue_type"), "r", 1) == 0;
}

static const char *qmgr_object(const struct assessment *s, const struct config *owner)
{
	return owner == &s->snapshot->settings ? "server"
	                                       : arena_printf(s->arena, "queue %s", owner->name);
}

static struct origin origin_of(
    const struct assessment *s, const struct config *owner, const char *attribute)
{
	const char *object = qmgr_object(s, owner);
	return (struct origin){ NOWHERE,
		arena_printf(s->arena, "%s = %s of %s%s", attribute, config_text(owner, attribute),
		    owner == &s->snapshot->settings ? "the " : "", object),
		arena_printf(s->arena, "qmgr -c 'unset %s %s'", object, attribute) };
}

const struct scheduler_option *pbs_inherited(
    const struct assessment *s, const struct config *queue, const char *attribute)
{
	const struct config *owner =
	    config_value(queue, attribute) ? queue : &s->snapshot->settings;
	if (!config_value(owner, attribute))
		return NULL;
	struct scheduler_option option = { attribute, config_value(owner, attribute),
		origin_of(s, owner, attribute) };
	return arena_copy(s->arena, &option, sizeof option);
}

/* A queued job has its defaults already, but the admin wants to hear where they came from. */
static void apply_defaults(struct pbs_job *job, const struct config *owner, const char *prefix)
{
	struct assessment *s = job->assessment;
	FOR_EACH (entry, owner) {
		if (!string_starts_with(entry->name, prefix))
			continue;
		const char *name = entry->name + strlen(prefix);
		const struct scheduler_option *own = request_find(&job->request, name);
		struct origin origin = origin_of(s, owner, entry->name);
		if (own && job->request.is_queued && string_equals(own->value, entry->value))
			origin.remedy =
			    arena_printf(s->arena, "%s and submit again", origin.remedy);
		else if (own || job->request.is_queued)
			continue;
		request_add(s->arena, &job->request, name, entry->value, origin);
	}
}

/* OpenPBS takes a maximum for the default where there is none. */
static void apply_all_defaults(struct pbs_job *job)
{
	const struct config *server = &job->assessment->snapshot->settings;
	apply_defaults(job, job->queue, DEFAULT);
	if (is_route(job->queue))
		return;
	apply_defaults(job, server, DEFAULT);
	if (is_openpbs(job->assessment) && !job->request.is_queued) {
		apply_defaults(job, job->queue, MAXIMUM);
		apply_defaults(job, server, MAXIMUM);
	}
}

/* What limits compare: sums over the chunks of select, or over the parts of nodes. */
static bool total_of(
    const struct pbs_job *job, const char *name, int64_t *total, struct origin *origin)
{
	struct arena *a = job->assessment->arena;
	bool has_chunks = is_openpbs(job->assessment);
	const struct scheduler_option *layout =
	    request_find(&job->request, has_chunks ? "select" : "nodes");
	const char *of_part = !has_chunks && string_equals(name, "procct") ? "ppn" : name;
	struct pbs_parts parts = { 0 };
	*total = 0;
	if (layout && pbs_parts_parse(a, layout->value, &parts)) {
		*origin = layout->origin;
		FOR_EACH (part, &parts) {
			int64_t each =
			    string_equals(name, "nodect") || string_equals(of_part, "ppn");
			if (has_chunks || string_equals(of_part, "ppn"))
				pbs_parse_number(config_text(&part->resources, of_part), &each);
			*total = smaller_of(
			    *total + amount_times(each, part->count), CAPACITY_UNBOUNDED);
		}
	}
	const struct scheduler_option *option = request_find(&job->request, name);
	if (*total || !option)
		return *total > 0;
	*origin = option->origin;
	return !string_equals(name, "nodes") && pbs_parse_number(option->value, total);
}

static void check_limit(const struct pbs_job *job, const struct config *owner,
    const struct config_entry *limit, struct queue_fit *fit)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	bool is_maximum = string_starts_with(limit->name, MAXIMUM);
	const char *name = strchr(limit->name, '.') + 1;
	struct origin origin;
	int64_t asked;
	int64_t bound;
	if (!pbs_parse_number(limit->value, &bound) || !total_of(job, name, &asked, &origin) ||
	    (is_maximum ? asked <= bound : asked >= bound))
		return;
	enum unit unit = strchr(limit->value, ':') ? UNIT_SECONDS : UNIT_COUNT;
	if (strpbrk(limit->value, "bB"))
		unit = UNIT_BYTES;
	const char *wanted = format_amount(a, asked, unit);
	fit_add_cause(s, fit, VERDICT_NEVER, origin,
	    arena_printf(a, "ask for at %s %s, or qmgr -c 'set %s %s = %s'",
	        is_maximum ? "most" : "least", format_amount(a, bound, unit), qmgr_object(s, owner),
	        limit->name,
	        unit == UNIT_BYTES
	            ? arena_printf(a, "%smb", format_integer(a, divide_up(asked, MIB_BYTES)))
	            : wanted),
	    "%s of %s is %s %s", wanted, name, is_maximum ? "above" : "below",
	    origin_of(s, owner, limit->name).text);
}

/* A queue's limit overrides the server's, even a smaller one. */
static void check_limits(const struct pbs_job *job, struct queue_fit *fit)
{
	const struct config *server = &job->assessment->snapshot->settings;
	FOR_EACH (entry, job->queue)
		if (string_starts_with(entry->name, MAXIMUM) ||
		    string_starts_with(entry->name, "resources_min."))
			check_limit(job, job->queue, entry, fit);
	FOR_EACH (entry, server)
		if (string_starts_with(entry->name, MAXIMUM) &&
		    !config_value(job->queue, entry->name) && !is_route(job->queue))
			check_limit(job, server, entry, fit);
}

static void check_switch(struct assessment *s, const struct config *owner, const char *attribute,
    const char *effect, struct queue_fit *fit)
{
	const char *object = qmgr_object(s, owner);
	if (is_off(owner, attribute))
		fit_add_cause(s, fit, VERDICT_DOWN,
		    (struct origin){ .text = arena_printf(s->arena, "%s = False", attribute) },
		    arena_printf(s->arena, "qmgr -c 'set %s %s = True'", object, attribute),
		    "%s%s %s", owner == &s->snapshot->settings ? "the " : "", object, effect);
}

/* Entries are "alice" or "alice@host", and "-alice" keeps her out. The first that fits decides. */
static bool is_listed(struct arena *a, const char *list, const char *name)
{
	struct strings entries = strings_split(a, list, ", ");
	bool is_open = false;
	FOR_EACH (entry, &entries) {
		const char *plain = *entry + strspn(*entry, "+-");
		is_open |= string_equals(*entry, "+");
		if (string_equals(text_before(a, plain, "@"), name) || string_equals(plain, "*"))
			return **entry != '-';
	}
	return is_open;
}

/* Root may not submit, so its check is for somebody else. */
static bool knows_owner(const struct batch_request *request)
{
	return request->owner.name && request->owner.id > 0;
}

static void check_access(const struct pbs_job *job, struct queue_fit *admission)
{
	struct assessment *s = job->assessment;
	const struct config *queue = job->queue;
	const struct owner *owner = &job->request.owner;
	bool lists_users = !is_off(queue, "acl_user_enable");
	bool lists_groups = !is_off(queue, "acl_group_enable");
	if (job->request.is_queued || job->request.is_only_defaults ||
	    (!lists_users && !lists_groups))
		return;
	if (!knows_owner(&job->request) || request_find(&job->request, "-Wgroup_list")) {
		assessment_doubt(
		    s, "queue %s admits only some users; name one with --user", queue->name);
		return;
	}
	bool is_user = is_listed(s->arena, config_text(queue, "acl_users"), owner->name);
	bool is_member = false;
	FOR_EACH (group, &owner->groups)
		if (group == owner->groups.items || !is_off(queue, "acl_group_sloppy") ||
		    !is_off(&s->snapshot->settings, "acl_group_sloppy"))
			is_member |= is_listed(s->arena, config_text(queue, "acl_groups"), *group);
	bool is_either =
	    !is_off(queue, "acl_logic_or") || !is_off(&s->snapshot->settings, "acl_logic_or");
	if (is_either ? (lists_users && is_user) || (lists_groups && is_member)
	              : (!lists_users || is_user) && (!lists_groups || is_member))
		return;
	const char *attribute = lists_users && !is_user ? "acl_users" : "acl_groups";
	fit_add_cause(s, admission, VERDICT_NEVER,
	    (struct origin){ .text = origin_of(s, queue, attribute).text },
	    arena_printf(s->arena, "use another queue, or add to its %s", attribute),
	    "%s has no access to queue %s", owner->name, queue->name);
}

/* A limit on running jobs cannot have been reached while fewer cores than that are in use. */
static void doubt_run_limits(
    struct assessment *s, const struct config *owner, struct queue_fit *fit)
{
	int64_t used_cores = 0;
	FOR_EACH (node, &s->snapshot->nodes)
		used_cores = smaller_of(used_cores + node_used_cores(node), CAPACITY_UNBOUNDED);
	FOR_EACH (entry, owner) {
		bool is_limit = string_starts_with(entry->name, "max_run") ||
		    word_is_among(text_before(s->arena, entry->name, "."),
		        "max_user_run max_group_run max_user_res max_group_res");
		int64_t most = strchr(entry->name, '.') ? 0 : config_number(owner, entry->name, 0);
		if (is_limit && used_cores >= most && !s->request->is_only_defaults)
			fit_doubt(
			    s, fit, "%s is not judged", origin_of(s, owner, entry->name).text);
	}
}

/* For a reason that is not judged, and then a route goes on to its next destination. */
static bool may_turn_jobs_away(const struct pbs_job *job)
{
	const struct config *queue = job->queue;
	FOR_EACH (entry, queue)
		if (string_equals(entry->name, "disallowed_types") ||
		    strstr(entry->name, "queuable") ||
		    string_starts_with(entry->name, "max_queued"))
			return true;
	return (!knows_owner(&job->request) &&
	           (!is_off(queue, "acl_user_enable") || !is_off(queue, "acl_group_enable"))) ||
	    !is_off(queue, "acl_host_enable");
}

static bool enter(struct pbs_job job, int hops);

/* The first destination that admits the job gets it, whether or not it can run there. */
static bool route(const struct pbs_job *job, int hops)
{
	struct assessment *s = job->assessment;
	struct strings names =
	    strings_split(s->arena, config_text(job->queue, "route_destinations"), ", ");
	FOR_EACH (name, &names) {
		struct pbs_job routed = *job;
		routed.request.is_queued = false;
		routed.queue = configs_find(
		    &s->snapshot->queues, arena_strndup(s->arena, *name, strcspn(*name, "@")));
		if (!routed.queue && strchr(*name, '@')) {
			assessment_doubt(s, "the route leads to %s, which is not judged", *name);
			assessment_add_fit(s, arena_printf(s->arena, "queue %s", *name));
			return true;
		}
		if (routed.queue && enter(routed, hops + 1))
			return true;
	}
	return false;
}

/* Returns whether the queue certainly takes the job. */
static bool enter(struct pbs_job job, int hops)
{
	struct assessment *s = job.assessment;
	if (hops > MAX_HOPS || s->fits.count > MAX_QUEUE_FITS)
		return false;
	struct queue_fit admission = { 0 };
	job.request.options.capacity =
	    job.request.options.count; /* so that defaults go to a copy */
	/* Torque checks only what the job asked for, and OpenPBS its defaults too. */
	if (!job.request.is_queued && !is_openpbs(s))
		check_limits(&job, &admission);
	apply_all_defaults(&job);
	if (!job.request.is_queued && is_openpbs(s))
		check_limits(&job, &admission);
	if (!job.request.is_queued)
		check_switch(s, job.queue, "enabled", "takes no jobs", &admission);
	if (!hops && !job.request.is_queued && !job.request.is_only_defaults &&
	    !is_off(job.queue, "from_route_only"))
		fit_add_cause(s, &admission, VERDICT_NEVER,
		    (struct origin){ .text = "from_route_only = True" }, "use a routing queue",
		    "queue %s takes jobs only from routing queues", job.queue->name);
	check_access(&job, &admission);
	bool is_admitted = !admission.causes.count;
	check_switch(s, job.queue, "started", "starts no jobs", &admission);

	size_t fits_before = s->fits.count;
	if (is_route(job.queue) && !admission.causes.count) {
		bool is_taken = route(&job, hops);
		if (s->fits.count > fits_before)
			return is_taken;
		fit_add_cause(s, &admission, VERDICT_NEVER, (struct origin){ 0 },
		    "set its route_destinations", "queue %s routes to no execution queue",
		    job.queue->name);
	}
	struct queue_fit *fit =
	    assessment_add_fit(s, arena_printf(s->arena, "queue %s", job.queue->name));
	fit->causes = admission.causes;
	if (!is_route(job.queue)) {
		fit_check_array(s, fit, is_openpbs(s) ? "max_array_size" : "max_job_array_size", 0);
		pbs_add_needs(&job, fit);
		doubt_run_limits(s, job.queue, fit);
		doubt_run_limits(s, &s->snapshot->settings, fit);
	}
	fit->is_destination = is_admitted;
	return is_admitted && !may_turn_jobs_away(&job);
}

/* qsub refuses the job, and the admin will next want to know which queue would do. */
static void fit_without_queue(struct assessment *s)
{
	FOR_EACH (queue, &s->snapshot->queues)
		if (!is_route(queue))
			enter((struct pbs_job){ s, queue, *s->request }, 0);
	if (!s->fits.count)
		assessment_add_fit(s, NULL);
	FOR_EACH (fit, &s->fits)
		fit_add_cause(s, *fit, VERDICT_NEVER, (struct origin){ 0 },
		    "name a queue in the job or in site.queue, or qmgr -c 'set server "
		    "default_queue = NAME'",
		    "the job names no queue, and the server has no default_queue");
}

/* pbs_rsub makes queues such as R337. */
static bool is_of_a_reservation(const char *queue_name)
{
	return strspn(queue_name, "RSM") == 1 && string_is_made_of(queue_name + 1, DIGITS);
}

/* OpenPBS takes the first request for a resource; only a raw directive makes a second. */
static void keep_first_resources(struct assessment *s)
{
	struct batch_request *kept = arena_copy(s->arena, s->request, sizeof *kept);
	kept->options = (struct scheduler_options){ 0 };
	FOR_EACH (option, &s->request->options)
		if (*option->name == '-' || !request_find(kept, option->name))
			VECTOR_PUSH(s->arena, &kept->options, *option);
	s->request = kept;
}

void pbs_assess(struct assessment *s)
{
	if (is_openpbs(s))
		keep_first_resources(s);
	const struct scheduler_option *chosen = request_find(s->request, "-q");
	chosen = chosen ? chosen : pbs_inherited(s, &s->snapshot->settings, "default_queue");
	if (!chosen) {
		fit_without_queue(s);
		return;
	}
	const char *name = arena_strndup(s->arena, chosen->value, strcspn(chosen->value, "@"));
	const struct config *queue = configs_find(&s->snapshot->queues, name);
	if (queue)
		enter((struct pbs_job){ s, queue, *s->request }, 0);
	else if (s->request->is_queued || (is_openpbs(s) && is_of_a_reservation(name)))
		assessment_doubt(s, "qmgr does not print queue %s, so the job is not judged", name);
	else if (strchr(chosen->value, '@'))
		assessment_doubt(s, "the job goes to another server, which is not judged");
	else
		assessment_add_unknown(s, assessment_add_fit(s, NULL), "queue", name,
		    chosen->origin, &s->snapshot->queues);
	/* Maui and Moab need no call from the server. */
	if (is_openpbs(s) || setting_is(&s->request->site->pbs_scheduler, "pbs_sched"))
		FOR_EACH (fit, &s->fits)
			check_switch(
			    s, &s->snapshot->settings, "scheduling", "does not schedule", *fit);
}
