#include "backends/sge/probe_limits.h"

#include <strings.h>

#include "backends/common/xml_records.h"
#include "backends/sge/commands.h"
#include "backends/sge/complexes.h"
#include "backends/sge/listing.h"
#include "backends/sge/quota_rules.h"
#include "base/units.h"
#include "translators/cluster/reservations.h"
#include "translators/cluster/usage.h"

enum { MAX_WAITING_JOBS_ASKED = 200, MAX_USERS_IN_A_CALL = 1000 };

struct census {
	struct prober *prober;
	struct name_set owners;
	struct name_set counted; /* what a job is charged only once, wherever it runs */
	struct strings starved;  /* waiting jobs for which slots may be held back */
};

/* Keeps those that differ from what a new user gets. */
static void probe_default_projects(struct prober *p)
{
	struct arena *a = p->arena;
	const char *usual = config_text(&p->snapshot->settings, "auto_user_default_project");
	struct config projects = { .name = SGE_DEFAULT_PROJECTS };
	struct strings names = qconf_names(p, "-suserl", NULL);
	for (size_t first = 0; first < names.count; first += MAX_USERS_IN_A_CALL) {
		struct strings some = { names.items + first,
			(size_t)smaller_of((int64_t)(names.count - first), MAX_USERS_IN_A_CALL),
			0 };
		struct configs users = qconf_parse(
		    a, qconf(p, "-suser", strings_join(a, &some, ",")), "name", "default_project");
		FOR_EACH (user, &users)
			if (user->count && strcasecmp(user->items->value, usual) != 0)
				VECTOR_PUSH(a, &projects,
				    (struct config_entry){ user->name, user->items->value });
	}
	VECTOR_PUSH(a, &p->snapshot->limits, projects);
}

static void probe_access(struct prober *p)
{
	struct arena *a = p->arena;
	struct strings lists = qconf_names(p, "-sul", NULL);
	if (lists.count)
		p->snapshot->access_lists = qconf_parse(
		    a, qconf(p, "-su", strings_join(a, &lists, ",")), "name", "entries");
	struct strings projects =
	    strings_split(a, config_text(&p->snapshot->settings, "projects"), " ");
	FOR_EACH (name, &projects) {
		struct config project = qconf_object(p, "-sprj", *name, "acl xacl");
		project.name = arena_printf(a, "project %s", *name);
		VECTOR_PUSH(a, &p->snapshot->limits, project);
	}
	if (projects.count)
		probe_default_projects(p);
}

static void count(struct prober *p, const char *kind, const char *name, int64_t more)
{
	config_add_number(p->arena, configs_obtain(p->arena, &p->snapshot->limits, kind),
	    arena_strdup(p->arena, name), more);
}

static const struct owner *owner_of(struct census *c, const char *name)
{
	struct arena *a = c->prober->arena;
	struct owner *owner = name_set_get(&c->owners, name);
	if (!owner) {
		owner = ARENA_NEW(a, struct owner);
		*owner = owner_named(a, name);
		name_set_put(&c->owners, owner->name, owner);
	}
	return owner;
}

/* How many times a job's request of that complex is charged, for these of its slots. */
static int64_t times_charged(struct census *c, const struct config *job, const char *host,
    const struct quota_counter *counter)
{
	struct prober *p = c->prober;
	const char *kind = config_text(sge_complex(p->snapshot, counter->resource), "consumable");
	bool is_per_host = string_equals(kind, "HOST");
	if (!is_per_host && !string_equals(kind, "JOB"))
		return string_equals(kind, "YES") ? config_number(job, "slots", 1) : 0;
	return !name_set_put(&c->counted,
	    arena_printf(p->arena, "%s.%s %s %s %s", job->name, config_text(job, "tasks"),
	        is_per_host ? host : "", counter->rule->name, counter->resource),
	    c);
}

/* qquota leaves out some rules that are in use, so the jobs are counted here. */
static void charge(
    struct census *c, struct arena *scratch, const char *instance, const struct config *job)
{
	struct prober *p = c->prober;
	const char *at = strchr(instance, '@');
	const char *project = config_text(job, "JB_project");
	struct quota_subject subject = { owner_of(c, config_text(job, "JB_owner")),
		*project ? project : NULL, config_value(job, "granted_pe"),
		text_before(scratch, instance, "@"),
		at ? name_set_get(&p->nodes_by_host, at + 1) : NULL };
	if (!job->name || !subject.node)
		return;
	if (subject.pe)
		count(p, SGE_SLOTS_OF, subject.pe, config_number(job, "slots", 1));
	struct quota_counters counters = sge_quota_counters(scratch, p->snapshot, &subject);
	FOR_EACH (counter, &counters) {
		const char *each =
		    config_value(job, arena_printf(scratch, "-l %s", counter->resource));
		if (!each)
			each = config_text(sge_complex(p->snapshot, counter->resource), "default");
		int64_t amount = amount_times((int64_t)sge_parse_value(each),
		    times_charged(c, job, subject.node->hosts, counter));
		if (amount > 0)
			count(p, counter->rule->name, counter->key, amount);
	}
}

/* The record is a queue instance, followed by the fields of each job that has slots in it. */
static void take_running_jobs(void *census, const struct xml_record *record)
{
	struct arena *a = arena_new();
	const char *instance = xml_record_text(record, "name");
	struct config job = { 0 };
	FOR_EACH (field, record) {
		if (string_equals(field->element, "JB_job_number")) {
			charge(census, a, instance, &job);
			job = (struct config){ .name = field->text };
		} else if (field->name && string_equals(field->element, "hard_request")) {
			config_set(a, &job, arena_printf(a, "-l %s", field->name), field->text);
		} else {
			config_set(
			    a, &job, field->element, field->name ? field->name : field->text);
		}
	}
	charge(census, a, instance, &job);
	arena_free(a);
}

static void probe_usage(struct census *c)
{
	struct prober *p = c->prober;
	struct child qstat = sge_command(p->arena, p->site,
	    CHILD_ARGV("qstat", "-f", "-r", "-ext", "-xml", "-s", "rs", "-u", "*"));
	qstat.consume = xml_records_feed;
	qstat.consumer = xml_records_open(p->arena, "Queue-List", take_running_jobs, c);
	struct child_result result = child_run(p->arena, &qstat);
	if (!string_equals(xml_records_close(qstat.consumer), "job_info") || result.exit_code != 0)
		p->failure = result.words;
}

/* Whether the job lacks free slots, and would have them on an idle cluster. */
static bool is_starved(const struct snapshot *snapshot, const struct listed_job *job)
{
	const struct config *pe =
	    configs_find(&snapshot->environments, config_text(&job->attributes, "requested_pe"));
	bool spans_hosts = pe && !string_equals(config_value(pe, "allocation_rule"), "$pe_slots");
	int64_t total = 0;
	int64_t free = 0;
	FOR_EACH (node, &snapshot->nodes) {
		int64_t its_total = node->is_down ? 0 : node_total(node, NODE_CORES);
		int64_t its_free = smaller_of(its_total, node_free(node, NODE_CORES));
		total = spans_hosts ? total + its_total : larger_of(total, its_total);
		free = spans_hosts ? free + its_free : larger_of(free, its_free);
	}
	return job->cores > free && job->cores <= total;
}

static void take_job(void *census, const struct listed_job *job)
{
	struct census *c = census;
	struct prober *p = c->prober;
	bool waits = strchr(job->state, 'q');
	if (!name_set_put(&c->counted, arena_strdup(p->arena, job->number), c)) {
		count(p, SGE_JOBS_OF, job->owner, 1);
		count(p, SGE_JOBS_OF, "*", 1);
	}
	if (!waits)
		count(p, SGE_RUNNING_JOBS_OF, job->owner, 1);
	else if (string_equals(job->state, "qw") && c->starved.count < MAX_WAITING_JOBS_ASKED &&
	    is_starved(p->snapshot, job))
		strings_add(p->arena, &c->starved, arena_strdup(p->arena, job->number));
}

/* Grid Engine does not show which slots it holds back for a job with -R y. */
static void take_starved_job(void *census, const struct listed_job *job)
{
	struct prober *p = ((struct census *)census)->prober;
	struct reservation held = { "the slots that are held back for waiting jobs with -R y",
		p->snapshot->taken_epoch_s, .is_for_a_job = true, .is_uncertain = true };
	if (!string_equals(config_value(&job->attributes, "JB_reserve"), "true") ||
	    configs_find(&p->snapshot->reservations, held.name))
		return;
	reservation_add(p->arena, p->snapshot, &held);
	FOR_EACH (node, &p->snapshot->nodes)
		reservation_add_node(p->arena, held.name, node, node_total(node, NODE_CORES));
}

static void probe_jobs(struct census *c)
{
	struct prober *p = c->prober;
	struct child_result reply;
	struct listing listing = { p->site, LIST_REQUESTS, .take = take_job, .context = c };
	bool is_listed = sge_list_jobs(p->arena, &listing, &reply);
	listing = (struct listing){ p->site, LIST_RESERVATIONS, c->starved,
		.take = take_starved_job, .context = c };
	if (is_listed && c->starved.count &&
	    config_number(&p->snapshot->settings, "max_reservation", 0))
		is_listed = sge_list_jobs(p->arena, &listing, &reply);
	if (!is_listed)
		p->failure = reply.words;
}

static void add_reservation(struct prober *p, const struct config *listed)
{
	static const char *const format = "%m/%d/%Y %H:%M:%S";
	struct arena *a = p->arena;
	const char *name = config_text(listed, "name");
	struct reservation reservation = { .name = arena_printf(a, "advance reservation %s%s%s",
		                               listed->name, *name ? " " : "", name) };
	if (!usage_parse_time(
	        config_text(listed, "start_time"), format, &reservation.start_epoch_s) ||
	    !usage_parse_time(config_text(listed, "end_time"), format, &reservation.end_epoch_s))
		reservation.is_uncertain = true;
	reservation_add(a, p->snapshot, &reservation);
	struct config grants = sge_parse_values(a, config_text(listed, "granted_slots_list"));
	FOR_EACH (grant, &grants) {
		const char *at = strchr(grant->name, '@');
		struct node *node = at ? name_set_get(&p->nodes_by_host, at + 1) : NULL;
		if (node)
			reservation_add_node(
			    a, reservation.name, node, config_number(&grants, grant->name, 0));
	}
}

static const char *qrstat(struct prober *p, const char *option, const char *operand)
{
	struct child child = sge_command(p->arena, p->site, CHILD_ARGV("qrstat", option, operand));
	struct child_result result = child_run(p->arena, &child);
	if (result.exit_code == 0)
		return result.out;
	snapshot_add_unjudged(p->arena, p->snapshot,
	    arena_printf(p->arena, "advance reservations are not judged: %s", result.words));
	return "";
}

static void probe_reservations(struct prober *p)
{
	struct arena *a = p->arena;
	struct strings lines = strings_split(a, qrstat(p, "-u", "*"), "\n");
	struct text ids = { .arena = a };
	FOR_EACH (line, &lines)
		if (*leading_number(a, string_trim(a, *line)))
			text_add_item(&ids, ",", leading_number(a, string_trim(a, *line)));
	struct configs listed = qconf_parse(a, ids.length ? qrstat(p, "-ar", ids.data) : "", "id",
	    "name start_time end_time granted_slots_list");
	FOR_EACH (reservation, &listed)
		if (reservation->count)
			add_reservation(p, reservation);
}

void sge_probe_limits(struct prober *p)
{
	struct arena *a = p->arena;
	struct census census = { p, .owners = { .arena = a }, .counted = { .arena = a } };
	probe_access(p);
	if (*qconf(p, "-srqsl", NULL))
		sge_quotas_parse(a, qconf(p, "-srqs", NULL), p->snapshot);
	probe_jobs(&census);
	if (configs_find(&p->snapshot->limits, SGE_RUNNING_JOBS_OF))
		probe_usage(&census);
	probe_reservations(p);
}
