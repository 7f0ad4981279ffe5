#include "cmd/health_jobs.h"

#include <inttypes.h>
#include <time.h>

#include "base/host_list.h"
#include "base/json_path.h"
#include "base/metrics.h"
#include "base/units.h"
#include "cmd/job_counts.h"
#include "cmd/job_list.h"
#include "cmd/job_walk.h"
#include "jobs/history.h"
#include "store/refusals.h"

/* Fewer ends than these say little. */
enum { NODE_MIN_FAILURES = 3, SITE_MIN_FAILURES = 10, PURGE_SLACK_DAYS = 3 };

struct ends {
	const char *host;
	int64_t all; /* without the cancelled */
	int64_t failed;
};

struct census {
	struct health *health;
	struct history history;
	int64_t since_epoch_s;
	struct job_counts counts;
	int64_t oldest_wait_s;
	int64_t refusals;
	int64_t unpurged_count;
	struct ends site;
	struct name_set by_host;
	VECTOR_OF(struct ends *);
};

static struct ends *ends_on(struct census *census, const char *host)
{
	struct arena *a = census->by_host.arena;
	struct ends *ends = name_set_get(&census->by_host, host);
	if (!ends) {
		ends = ARENA_NEW(a, struct ends);
		ends->host = arena_strdup(a, host);
		name_set_put(&census->by_host, ends->host, ends);
		VECTOR_PUSH(a, census, ends);
	}
	return ends;
}

static bool count_end(void *context, struct arena *a, const struct entry *entry)
{
	struct census *census = context;
	enum job_state state = entry_state(entry);
	if ((state != STATE_DONE && state != STATE_FAILED) ||
	    entry->ended_epoch < census->since_epoch_s)
		return true;
	census->site.all++;
	census->site.failed += state == STATE_FAILED;
	/* Of a job on several hosts, none can be blamed. */
	if (entry->hosts.count == 1) {
		struct ends *ends = ends_on(census, host_short_name(a, entry->hosts.items[0]));
		ends->all++;
		ends->failed += state == STATE_FAILED;
	}
	return true;
}

static void count_live(struct census *census, struct arena *a, const struct entry *entry)
{
	int64_t keep_days = census->health->call.site->site_keep_days.number + PURGE_SLACK_DAYS;
	job_counts_add(&census->counts, entry);
	if (entry_state(entry) == STATE_PENDING && entry->submitted_epoch != NOT_KNOWN)
		census->oldest_wait_s =
		    larger_of(census->oldest_wait_s, time(NULL) - entry->submitted_epoch);
	if (entry->ended_epoch == NOT_KNOWN)
		return;
	census->unpurged_count += entry->ended_epoch < time(NULL) - keep_days * DAY_S;
	if (entry->ended_epoch >= census->since_epoch_s &&
	    !history_contains(&census->history, entry))
		count_end(census, a, entry);
}

static void take_row(void *context, const struct holder *holder, json_t *row)
{
	struct census *census = context;
	struct arena *a = arena_new();
	struct entry entry = entry_from_json(a, row);
	(void)holder;
	census->refusals += json_integer_value(json_at(row, "refusals"));
	if (entry.state)
		count_live(census, a, &entry);
	arena_free(a);
}

/* Asking a silent scheduler again for each account would take longer than any monitor waits. */
static enum outcome find_statuses(struct job_batch *batch)
{
	const struct census *census = batch->context;
	struct job_status *jobs = batch->jobs.items;
	size_t asked_count = 0;
	for (size_t i = 0; i < batch->jobs.count; i++) {
		struct job_status job = jobs[i];
		if (!job.record->ended.count &&
		    strings_contain(&census->health->silent_backends, job.record->backend))
			continue;
		jobs[i] = jobs[asked_count];
		jobs[asked_count++] = job;
	}
	job_list_find_statuses(&batch->call, jobs, asked_count);
	return asked_count == batch->jobs.count ? OUTCOME_OK : OUTCOME_TRY_LATER;
}

/* A state that cannot be learnt shows as `unknown`, and the scheduler's check says why. */
static enum outcome send_jobs(struct job_batch *batch)
{
	enum outcome outcome = find_statuses(batch);
	struct diags *heard = batch->call.diags;
	batch->call.diags = &(struct diags){ .arena = batch->call.arena };
	outcome = outcome_combine(outcome, job_batch_send_entries(batch));
	batch->call.diags = heard;
	return outcome;
}

static enum outcome send_refusals(struct job_batch *batch)
{
	const struct census *census = batch->context;
	int64_t count =
	    refusals_count(batch->call.arena, batch->visit->store, census->since_epoch_s);
	visit_send(batch->visit, json_pack("{s:I}", "refusals", (json_int_t)count));
	return OUTCOME_OK;
}

static void judge_counts(struct health *h, struct census *census, enum outcome outcome)
{
	struct arena *a = h->call.arena;
	int64_t totals[STATE_COUNT] = { 0 };
	struct text words = { .arena = a };
	job_counts_sort(&census->counts);
	metrics_add_gauge(&h->metrics, "cebatch_jobs", "Jobs that have a record, by VO and state.");
	FOR_EACH (count, &census->counts) {
		for (enum job_state state = STATE_UNKNOWN; state <= STATE_CANCELLED; state++) {
			totals[state] += (*count)->jobs[state];
			metrics_add_sample(&h->metrics, "cebatch_jobs",
			    arena_printf(a, "%s,state=\"%s\"", metrics_label(a, "vo", (*count)->vo),
			        job_state_name(state)),
			    (double)(*count)->jobs[state]);
		}
	}
	for (enum job_state state = STATE_UNKNOWN; state <= STATE_RUNNING; state++) {
		text_add_item(&words, ", ",
		    arena_printf(a, "%" PRId64 " %s", totals[state], job_state_name(state)));
		text_printf(&h->performance, " %s=%" PRId64, job_state_name(state), totals[state]);
	}
	health_find(h, "jobs", outcome == OUTCOME_OK ? HEALTH_OK : HEALTH_WARNING, "%s%s",
	    words.data,
	    outcome == OUTCOME_OK
	        ? ""
	        : "; some could not be read or asked about, as status --all-users shows");
	FOR_EACH (count, &census->counts)
		health_find(h, "jobs", HEALTH_OK,
		    "VO %s: %" PRId64 " running, %" PRId64 " pending, %" PRId64 " held",
		    *(*count)->vo ? (*count)->vo : "-", (*count)->jobs[STATE_RUNNING],
		    (*count)->jobs[STATE_PENDING], (*count)->jobs[STATE_HELD]);
	if (census->unpurged_count)
		health_find(h, "cron", HEALTH_WARNING,
		    "purge --all-users is not running: it has left %s past site.keep_days",
		    format_count(a, census->unpurged_count, "job"));
}

static bool mostly_fails(const struct ends *ends, int64_t min_failures)
{
	return ends->failed >= min_failures && 2 * ends->failed > ends->all;
}

static void judge_nodes(struct health *h, const struct census *census)
{
	const char *family = "cebatch_failing_node_ratio";
	size_t findings_before = h->count;
	metrics_add_gauge(&h->metrics, family,
	    "For a node that fails most of its recent jobs, the part that failed.");
	FOR_EACH (node, census) {
		if (!mostly_fails(*node, NODE_MIN_FAILURES))
			continue;
		health_find(h, "nodes", HEALTH_WARNING,
		    "the node %s has failed %" PRId64 " of its %" PRId64 " recent jobs",
		    (*node)->host, (*node)->failed, (*node)->all);
		metrics_add_sample(&h->metrics, family,
		    metrics_label(h->call.arena, "host", (*node)->host),
		    (double)(*node)->failed / (double)(*node)->all);
	}
	if (h->count == findings_before)
		health_find(h, "nodes", HEALTH_OK, "no node fails most of its jobs");
}

static void judge_rates(struct health *h, const struct census *census)
{
	struct arena *a = h->call.arena;
	const char *period = moment_age(a, h->recent_s);
	health_find(h, "wait", census->oldest_wait_s > h->max_wait_s ? HEALTH_WARNING : HEALTH_OK,
	    "the oldest wait is %s", moment_age(a, census->oldest_wait_s));
	health_find(h, "failures",
	    mostly_fails(&census->site, SITE_MIN_FAILURES) ? HEALTH_WARNING : HEALTH_OK,
	    "%" PRId64 " of %s failed in the last %s", census->site.failed,
	    format_count(a, census->site.all, "job"), period);
	health_find(h, "refusals", census->refusals > h->max_refusals ? HEALTH_WARNING : HEALTH_OK,
	    "%s in the last %s", format_count(a, census->refusals, "refusal"), period);
	text_printf(&h->performance,
	    " oldest_wait=%" PRId64 "s;%" PRId64 " failures=%" PRId64 " refusals=%" PRId64
	    ";%" PRId64,
	    census->oldest_wait_s, h->max_wait_s, census->site.failed, census->refusals,
	    h->max_refusals);
	health_measure(h, "cebatch_oldest_wait_seconds", "The age of the oldest pending job.",
	    (double)census->oldest_wait_s);
	health_measure(h, "cebatch_recent_ends", "Jobs that were recently done or failed.",
	    (double)census->site.all);
	health_measure(h, "cebatch_recent_failures", "Jobs that recently failed.",
	    (double)census->site.failed);
	health_measure(h, "cebatch_recent_refusals", "Submissions that were recently refused.",
	    (double)census->refusals);
}

void health_check_jobs(struct health *h)
{
	struct arena *a = h->call.arena;
	struct diags problems = { .arena = a };
	struct census census = { h, .since_epoch_s = time(NULL) - h->recent_s,
		.counts.by_vo.arena = a, .by_host.arena = a };
	history_open(a, h->call.site, false, &census.history, &problems);
	history_search(&census.history, &(struct selector){ .since_epoch_s = census.since_epoch_s },
	    count_end, &census);
	enum outcome outcome = job_walk_run(&h->call,
	    &(struct job_walk){ .selection.has_selector = true,
	        .needs_no_statuses = true,
	        .work = send_jobs,
	        .finish = send_refusals,
	        .take = take_row,
	        .context = &census });
	history_close(&census.history, &problems);
	if (problems.error_count)
		health_find(h, "history", HEALTH_WARNING, "%s", diags_summary(&problems));
	judge_counts(h, &census, outcome);
	judge_rates(h, &census);
	judge_nodes(h, &census);
}
