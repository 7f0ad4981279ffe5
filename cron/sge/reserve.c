#include "cron/sge/reserve.h"

#include <stdlib.h>
#include <string.h>

#include "backends/sge/commands.h"
#include "backends/sge/listing.h"
#include "base/name_set.h"
#include "base/units.h"
#include "cron/sge/reserve_rule.h"

enum { IDS_PER_COMMAND = 2000, MAX_VERDICTS = 20000 };

struct survey {
	const struct cron_run *run;
	struct waiting_jobs *jobs;
	struct name_set by_id;
	struct name_set verdicts; /* by request, since most jobs ask for the same */
	int64_t untimed_count;    /* jobs that state no run time */
	const char *wildcard_id;
};

static bool needs_reservation(struct survey *s, const struct sge_request *request)
{
	const struct site *site = s->run->site;
	char key[256];
	if (!site->rules.count)
		return sge_request_needs_reservation(request, site);
	int length = snprintf(key, sizeof key, "%lld %lld %lld %lld %lld %d %s %s",
	    (long long)request->slots, (long long)request->wall_s, (long long)request->ram_mib,
	    (long long)request->vmem_mib, (long long)request->gpus, request->is_exclusive,
	    request->queue ? request->queue : "", request->name);
	const bool *known = name_set_get(&s->verdicts, key);
	if (known && (size_t)length < sizeof key)
		return *known;
	bool verdict = sge_request_needs_reservation(request, site);
	if ((size_t)length < sizeof key - 1 && s->verdicts.name_count < MAX_VERDICTS)
		name_set_put(&s->verdicts, arena_strdup(s->run->arena, key),
		    arena_copy(s->run->arena, &verdict, sizeof verdict));
	return verdict;
}

static void take_listed(void *context, const struct listed_job *listed)
{
	struct survey *s = context;
	struct arena *a = s->run->arena;
	struct sge_request request = { .name = listed->name,
		.slots = larger_of(listed->cores, 1),
		.queue = config_value(&listed->attributes, "hard_req_queue") };
	FOR_EACH (resource, &listed->resources)
		sge_request_add(&request, s->run->site, resource->name, resource->value);
	const char *pe = config_value(&listed->attributes, "requested_pe");
	const char *id = listed->id;
	/* To qalter, anything but a number is a pattern of names. */
	if (strpbrk(listed->state, "hEd") || !string_is_made_of(id, DIGITS))
		return;
	if (!strchr(listed->state, 'q') || !needs_reservation(s, &request)) {
		s->untimed_count += !request.wall_s;
		return;
	}
	if (name_set_get(&s->by_id, id))
		return; /* another range of an array's tasks */
	id = arena_strdup(a, id);
	name_set_put(&s->by_id, id, s);
	if (pe && strpbrk(pe, "*?["))
		s->wildcard_id = id;
	VECTOR_PUSH(a, s->jobs,
	    (struct waiting_job){ .id = id,
	        .user = arena_strdup(a, listed->owner),
	        .slots = request.slots,
	        .priority = strtod(config_text(&listed->attributes, "JAT_prio"), NULL) });
}

static void take_details(void *context, const struct listed_job *details)
{
	const struct survey *s = context;
	struct waiting_job *job = name_set_get(&s->by_id, details->id);
	if (job)
		job->reservation =
		    string_equals(config_value(&details->attributes, "JB_reserve"), "true")
		    ? FLAG_ON
		    : FLAG_OFF;
}

/* The job list does not show the flag. A job that has gone meanwhile stays FLAG_UNSEEN. */
static enum outcome read_flags(struct survey *s)
{
	for (size_t next = 0; next < s->jobs->count;) {
		struct listing flags = {
			.kind = LIST_RESERVATIONS, .take = take_details, .context = s
		};
		for (size_t n = 0; n < IDS_PER_COMMAND && next < s->jobs->count; n++, next++) {
			struct waiting_job *job = &s->jobs->items[next];
			name_set_put(&s->by_id, job->id, job);
			strings_add(s->run->arena, &flags.ids, job->id);
		}
		if (cron_run_is_overdue(s->run) ||
		    cron_run_list_jobs(s->run, sge_list_jobs, flags) != OUTCOME_OK)
			return OUTCOME_TRY_LATER;
	}
	return OUTCOME_OK;
}

static void warn_of_obstacles(const struct survey *s)
{
	struct arena *a = s->run->arena;
	struct diags *d = s->run->diags;
	struct child qconf = sge_command(a, s->run->site, CHILD_ARGV("qconf", "-ssconf"));
	struct strings words = strings_split(a, cron_run_child(s->run, a, qconf).out, BLANKS);
	for (size_t i = 0; i + 1 < words.count; i++) {
		if (string_equals(words.items[i], "max_reservation") &&
		    string_equals(words.items[i + 1], "0")) {
			diag_warning(d, NOWHERE, "reservation-off",
			    "max_reservation is 0, so -R y does nothing");
			diag_hint(d, "raise it with qconf -msconf");
		}
		if (string_equals(words.items[i], "default_duration") && s->untimed_count &&
		    strcasecmp(words.items[i + 1], "INFINITY") == 0) {
			diag_warning(d, NOWHERE, "no-run-time",
			    "default_duration is INFINITY and there is no run time on %s; such "
			    "jobs overtake a reservation",
			    format_count(a, s->untimed_count, "other job"));
			diag_hint(
			    d, "set default_duration with qconf -msconf, or h_rt in sge_request");
		}
	}
	if (s->wildcard_id) {
		diag_warning(d, NOWHERE, "wildcard-pe",
		    "job %s names its parallel environment by a pattern, for which slots cannot be "
		    "reserved well",
		    s->wildcard_id);
		diag_hint(d, "name one with qalter -pe; for jobs from cebatch, set sge.pe");
	}
}

static int compare_priorities(const void *left, const void *right)
{
	const struct waiting_job *first = left;
	const struct waiting_job *second = right;
	if (first->priority != second->priority)
		return first->priority > second->priority ? -1 : 1;
	return strverscmp(first->id, second->id);
}

static int64_t *count_of_user(struct name_set *counts, const char *user)
{
	int64_t *count = name_set_get(counts, user);
	if (!count)
		name_set_put(counts, user, count = ARENA_NEW(counts->arena, int64_t));
	return count;
}

/* Reservations that are there count towards the caps. Chosen jobs are left without a result. */
static struct strings choose(const struct survey *s)
{
	int64_t most = s->run->site->cron_max_reservations.number;
	int64_t max_each = s->run->site->cron_max_reservations_per_user.number;
	struct name_set counts = { .arena = s->run->arena };
	struct strings chosen = { 0 };
	int64_t total = 0;
	FOR_EACH (job, s->jobs) {
		total += job->reservation == FLAG_ON;
		*count_of_user(&counts, job->user) += job->reservation == FLAG_ON;
	}
	FOR_EACH (job, s->jobs) {
		int64_t *count = count_of_user(&counts, job->user);
		if (job->reservation == FLAG_UNSEEN) {
			job->result = "vanished";
		} else if (job->reservation == FLAG_OFF) {
			job->result = "capped";
			if ((most && total >= most) || (max_each && *count >= max_each))
				continue;
			total++;
			++*count;
			job->result = s->run->is_dry_run ? "would reserve" : "failed";
			strings_add(s->run->arena, &chosen, job->id);
		}
	}
	return chosen;
}

/* qalter goes on after a job that it cannot change, and says a line on each. */
static enum outcome alter(const struct survey *s, const struct strings *ids)
{
	struct arena *scratch = arena_new();
	struct child qalter = sge_command(scratch, s->run->site,
	    CHILD_ARGV("qalter", "-R", "y", strings_join(scratch, ids, ",")));
	struct child_result result = cron_run_child(s->run, scratch, qalter);
	size_t failed_count = 0;
	FOR_EACH (id, ids) {
		struct waiting_job *job = name_set_get(&s->by_id, *id);
		if (result.exit_code == 0 ||
		    child_said(&result, arena_printf(scratch, "behaviour of job %s\n", *id)))
			job->result = "reserved";
		else if (child_said(
		             &result, arena_printf(scratch, "job \"%s\" does not exist", *id)))
			job->result = "vanished";
		else
			failed_count++;
	}
	enum outcome outcome = OUTCOME_OK;
	if (failed_count && child_said(&result, "must be at least owner")) {
		diag_error(s->run->diags, NOWHERE, "scheduler-refused", "%s", result.words);
		diag_hint(s->run->diags, "run reserve as an operator: qconf -ao USER");
		outcome = OUTCOME_REFUSED;
	} else if (failed_count) {
		outcome = cron_run_query_failed(s->run, &result);
	}
	arena_free(scratch);
	return outcome;
}

enum outcome reserve_run(const struct cron_run *run, struct waiting_jobs *jobs)
{
	struct survey s = { .run = run,
		.jobs = jobs,
		.by_id = { .arena = arena_new() },
		.verdicts = { .arena = run->arena } };
	enum outcome outcome = cron_run_list_jobs(run, sge_list_jobs,
	    (struct listing){ .kind = LIST_REQUESTS, .take = take_listed, .context = &s });
	arena_free(s.by_id.arena);
	s.by_id = (struct name_set){ .arena = run->arena };
	if (outcome != OUTCOME_OK || !jobs->count)
		return outcome;
	qsort(jobs->items, jobs->count, sizeof *jobs->items, compare_priorities);
	outcome = read_flags(&s);
	if (outcome != OUTCOME_OK)
		return outcome;
	warn_of_obstacles(&s);

	struct strings chosen = choose(&s);
	for (size_t next = 0;
	     next < chosen.count && !run->is_dry_run && outcome != OUTCOME_TRY_LATER;
	     next += IDS_PER_COMMAND) {
		struct strings batch = { chosen.items + next,
			(size_t)smaller_of((int64_t)(chosen.count - next), IDS_PER_COMMAND), 0 };
		outcome = outcome_combine(
		    cron_run_is_overdue(run) ? OUTCOME_TRY_LATER : alter(&s, &batch), outcome);
	}
	return outcome;
}
