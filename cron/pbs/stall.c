#include "cron/pbs/stall.h"

#include <inttypes.h>

#include "backends/pbs/commands.h"
#include "backends/pbs/maui.h"
#include "backends/pbs/maui_probe.h"
#include "base/name_set.h"
#include "base/units.h"

/* Each costs a checkjob. Jobs of one owner mostly wait for the same reason. */
enum { MAX_VICTIMS_OF_AN_OWNER = 3 };

struct inquiry {
	const struct cron_run *run;
	struct maui_jobs jobs;
	struct configs limits;
	struct name_set blockers; /* by number */
	struct name_set chosen;   /* likewise */
	struct name_set groups_by_user;
};

static const char *number_of(struct arena *a, const char *id)
{
	return text_before(a, id, ".");
}

static const char *credential_of(struct inquiry *q, const struct maui_job *job, const char *kind)
{
	if (string_equals(kind, "USER"))
		return job->owner;
	const char *group = name_set_get(&q->groups_by_user, job->owner);
	if (!group) {
		struct owner owner = owner_named(q->run->arena, job->owner);
		group = owner.groups.count ? owner_primary_group(&owner) : job->owner;
		name_set_put(&q->groups_by_user, job->owner, (void *)group);
	}
	return group;
}

static bool is_alike(
    struct inquiry *q, const struct maui_job *job, const struct maui_job *other, const char *kind)
{
	return string_equals(credential_of(q, job, kind), credential_of(q, other, kind));
}

/* What the idle jobs that cannot be held would leave of that limit; negative if too little. */
static int64_t room_after_holding(struct inquiry *q, const struct maui_job *victim,
    const char *kind, const char *key, int64_t most)
{
	bool is_of_cores = strstr(key, "PROC");
	int64_t left = most - (is_of_cores ? victim->cores : 1);
	FOR_EACH (job, &q->jobs)
		if (job->list == MAUI_IDLE && is_alike(q, job, victim, kind) &&
		    !name_set_get(&q->blockers, job->number))
			left -= is_of_cores ? job->cores : 1;
	return left;
}

static void name_the_cause(struct inquiry *q, const struct maui_job *victim, const char *limit)
{
	diag_note(q->run->diags, NOWHERE, "idle-limit",
	    "jobs that wait for special nodes use up %s, so Maui does not look at job %s of %s",
	    limit, victim->number, victim->owner);
	diag_hint(q->run->diags,
	    "for good, move that limit in maui.cfg to each queue, as in CLASSCFG[gpu] MAXIPROC=32, "
	    "or give those jobs an account of their own");
}

/* A blocked job comes back once those that count against the same limit on idle jobs are held. */
static bool free_idle_limit(struct inquiry *q, const struct maui_job *victim)
{
	static const struct config_entry limits[] = { { "USER", "MAXIPROC" }, { "USER", "MAXIJOB" },
		{ "GROUP", "MAXIPROC" }, { "GROUP", "MAXIJOB" } };
	struct arena *a = q->run->arena;
	const char *shared = "USER";
	const char *limit = "a limit on idle jobs, such as MAXIPROC";
	for (size_t i = 0; i < COUNT_OF(limits); i++) {
		const char *name = credential_of(q, victim, limits[i].name);
		int64_t most = maui_limit(a, &q->limits, limits[i].name, name, limits[i].value);
		if (most < 0)
			continue;
		if (room_after_holding(q, victim, limits[i].name, limits[i].value, most) < 0)
			return false;
		shared = limits[i].name;
		limit = arena_printf(
		    a, "%s=%" PRId64 " of %sCFG[%s]", limits[i].value, most, shared, name);
	}
	bool helps = false;
	FOR_EACH (job, &q->jobs)
		helps |= job->list == MAUI_IDLE && is_alike(q, job, victim, shared) &&
		    name_set_get(&q->blockers, job->number);
	if (!helps)
		return false;
	/* The blocked ones too, or they would take the place of those that are held. */
	FOR_EACH (job, &q->jobs)
		if (is_alike(q, job, victim, shared) && string_equals(job->state, "Idle") &&
		    name_set_get(&q->blockers, job->number))
			name_set_put(&q->chosen, job->number, q);
	name_the_cause(q, victim, limit);
	return true;
}

/* Maui has looked at an idle job that can run, and yet has not got past those before it. */
static bool clear_the_way(struct inquiry *q, const struct maui_job *victim)
{
	bool helps = false;
	for (const struct maui_job *job = q->jobs.items; job < victim; job++) {
		if (job->list == MAUI_IDLE && name_set_get(&q->blockers, job->number)) {
			name_set_put(&q->chosen, job->number, q);
			helps = true;
		}
	}
	return helps;
}

/* Returns NULL, or the words of a failure. */
static const char *choose(struct inquiry *q, const struct strings *victim_ids)
{
	struct arena *a = q->run->arena;
	struct name_set victims = { .arena = a };
	struct config tries = { 0 };
	FOR_EACH (id, victim_ids)
		name_set_put(&victims, leading_number(a, *id), q);
	FOR_EACH (job, &q->jobs) {
		if (!string_equals(job->state, "Idle") ||
		    !name_set_get(&victims, leading_number(a, job->number)) ||
		    config_number(&tries, job->owner, 0) >= MAX_VICTIMS_OF_AN_OWNER)
			continue;
		if (monotonic_ms() >= q->run->deadline_ms)
			return "the run has reached cron.deadline_seconds";
		struct maui_account account = maui_check_job(a, q->run->site, job->number);
		if (account.failure && !strstr(account.failure, "cannot locate"))
			return account.failure;
		bool is_helped = account.can_run &&
		    (job->list == MAUI_BLOCKED ? free_idle_limit(q, job) : clear_the_way(q, job));
		config_add_number(a, &tries, job->owner, is_helped ? MAX_VICTIMS_OF_AN_OWNER : 1);
	}
	return NULL;
}

enum outcome stall_confirm(
    const struct cron_run *run, const struct stall *stall, struct strings *ids)
{
	struct arena *a = run->arena;
	const struct site *site = run->site;
	struct inquiry q = { run, .blockers.arena = a, .chosen.arena = a,
		.groups_by_user.arena = a };
	struct config planned = { 0 };
	bool makes_reservations =
	    !pbs_is_openpbs(site) && !setting_is(&site->pbs_scheduler, "pbs_sched");
	const char *failure = makes_reservations ? maui_list_planned(a, site, &planned) : NULL;
	FOR_EACH (id, &stall->blocker_ids)
		if (!config_value(&planned, number_of(a, *id)))
			name_set_put(&q.blockers, number_of(a, *id), &q);
	if (!failure && maui_schedules(site)) {
		maui_read_config(a, site, &q.limits);
		failure = maui_list_jobs(a, site, &q.jobs);
		failure = failure ? failure : choose(&q, &stall->victim_ids);
	}
	if (failure) {
		diag_error(
		    run->diags, NOWHERE, "scheduler-unavailable", "no job is held: %s", failure);
		diag_hint(run->diags,
		    "check pbs.scheduler; unblock needs Maui's commands, and an account among its "
		    "ADMIN1 or ADMIN3");
		return OUTCOME_TRY_LATER;
	}
	FOR_EACH (id, &stall->blocker_ids)
		if (name_set_get(maui_schedules(site) ? &q.chosen : &q.blockers, number_of(a, *id)))
			strings_add(a, ids, *id);
	return OUTCOME_OK;
}
