#include "backends/pbs/queued_job.h"

#include <stdlib.h>
#include <time.h>

#include "backends/common/commands.h"
#include "backends/pbs/listing.h"
#include "backends/pbs/maui.h"
#include "backends/pbs/maui_class.h"
#include "base/name_set.h"
#include "base/units.h"

struct job_reader {
	struct arena *arena;
	struct batch_request *request;
	const char *number;
	bool is_found;
};

static void take_job(void *context, const struct listed_job *job)
{
	struct job_reader *r = context;
	struct arena *a = r->arena;
	struct batch_request *request = r->request;
	if (r->is_found || !string_equals(job->number, r->number))
		return;
	r->is_found = true;
	request_add(a, request, "-q", arena_strdup(a, job->queue),
	    (struct origin){ .text = arena_printf(a, "queue = %s", job->queue) });
	FOR_EACH (resource, &job->resources)
		request_add(a, request, arena_strdup(a, resource->name),
		    arena_strdup(a, resource->value),
		    (struct origin){ .text = arena_printf(a, "Resource_List.%s = %s",
		                         resource->name, resource->value) });
	if (config_value(&job->attributes, "x"))
		request_add(a, request, "-Wx", arena_strdup(a, config_text(&job->attributes, "x")),
		    (struct origin){ 0 });
	request->owner = owner_named(a, job->owner);
	request->waited_s = job->queued_epoch_s ? time(NULL) - job->queued_epoch_s : 0;
	request->has_started = *job->state && !strchr("QHWTB", *job->state);
	if (*job->state == 'H')
		request_add_hold(a, request);
	if (*job->state == 'W')
		request_add_said(a, request, VERDICT_LATER, "wait",
		    "the job waits for its start time, or for its input files");
	if (*job->reason)
		request->comment = arena_strdup(a, job->reason);
}

/* "violates active HARD MAXJOB limit of 1 for user bob (R: 1, U: 1)", where R is the job's own. */
static struct cause cause_of_violation(struct arena *a, const char *violation)
{
	const char *limit = strstr(violation, "limit of ");
	const char *asked = strstr(violation, "(R: ");
	const char *user = strstr(violation, "for user ");
	const char *text = arena_printf(a, "the job %s", violation);
	if (limit && asked && strstr(violation, "HARD") &&
	    strtoll(asked + strlen("(R: "), NULL, 10) >
	        strtoll(limit + strlen("limit of "), NULL, 10))
		return (struct cause){ VERDICT_NEVER, text,
			.fix = "ask for less, or raise that limit in maui.cfg" };
	return (struct cause){ VERDICT_LATER, text, .fix = "wait, or raise that limit in maui.cfg",
		.until = user ? owner_jobs_end(a, text_before(a, user + strlen("for user "), " "))
		              : NULL };
}

static bool is_held_by_maui(const struct maui_job *job)
{
	return word_is_among(job->state, "Deferred BatchHold");
}

/* Of a job in the list of blocked ones. */
static const char *tell_block(
    struct arena *a, const struct maui_job *job, const struct maui_account *account)
{
	if (!is_held_by_maui(job) && strstr(job->state, "Hold"))
		return arena_printf(a, "Maui has a %s on the job", job->state);
	if (!is_held_by_maui(job))
		return account->violation ? arena_printf(a, "the job %s", account->violation)
		                          : "Maui blocks the job by one of its limits";
	struct text words = { .arena = a };
	text_add(&words,
	    string_equals(job->state, "Deferred") ? "Maui has deferred the job"
	                                          : "Maui has put a batch hold on the job");
	if (account->hold_reason)
		text_printf(&words, ": %s", account->hold_reason);
	if (account->message)
		text_printf(&words, " (%s)", account->message);
	return words.data;
}

void pbs_explain_waits(struct arena *a, const struct site *site, struct config *waits)
{
	enum { MAX_JOBS_CHECKED = 10 };
	struct maui_jobs jobs = { 0 };
	struct name_set unexplained = { .arena = a };
	int checked = 0;
	if (!maui_schedules(site) || maui_list_jobs(a, site, &jobs))
		return;
	FOR_EACH (wait, waits)
		name_set_put(&unexplained, wait->name, wait);
	FOR_EACH (job, &jobs) {
		struct config_entry *wait =
		    name_set_get(&unexplained, leading_number(a, job->number));
		if (!wait || wait->value || job->list != MAUI_BLOCKED)
			continue;
		struct maui_account account = { 0 };
		if (checked++ < MAX_JOBS_CHECKED)
			account = maui_check_job(a, site, job->number);
		wait->value = tell_block(a, job, &account);
	}
}

static void take_hold(struct arena *a, const struct maui_job *job,
    const struct maui_account *account, struct batch_request *request)
{
	if (!string_equals(job->state, "Deferred"))
		request->at_least =
		    (struct cause){ VERDICT_NEVER, "the hold lasts until an admin lifts it",
			    .fix = arena_printf(
			        a, "remove its cause, and then releasehold -a %s", job->number) };
	else if (!account->hold_reason || string_equals(account->hold_reason, "NoResources"))
		request->given_up = "Maui found no nodes for the job";
	else
		request_add_said(a, request, VERDICT_LATER,
		    arena_printf(
		        a, "remove the cause; releasehold -a %s tries again at once", job->number),
		    "Maui failed to start the job, and tries again after its DEFERTIME");
}

static void take_maui_job(
    struct arena *a, const struct maui_job *job, struct batch_request *request)
{
	struct maui_account account = maui_check_job(a, request->site, job->number);
	struct config starts = { 0 };
	if (job->list == MAUI_IDLE)
		maui_list_planned(a, request->site, &starts);
	int64_t start_epoch_s = config_number(&starts, job->number, 0);
	request->is_planned = config_value(&starts, job->number);
	if (account.features)
		request_add(a, request, MAUI_FEATURES, account.features,
		    (struct origin){ NOWHERE,
		        arena_printf(a, "Features: %s, as checkjob shows", account.features),
		        "change the queue's neednodes, and restart Maui" });
	request->comment = account.conclusion ? account.conclusion : "the job is idle";
	if (job->list == MAUI_BLOCKED || account.violation)
		request->comment = tell_block(a, job, &account);
	if (is_held_by_maui(job)) {
		take_hold(a, job, &account, request);
	} else if (strstr(job->state, "Hold")) {
		request_add_hold(a, request);
	} else if (account.violation) {
		request->at_least = cause_of_violation(a, account.violation);
	} else if (job->list == MAUI_BLOCKED) {
		request_add_said(a, request, VERDICT_LATER,
		    "diagnose -q, as Maui's admin, tells which",
		    account.failure
		        ? "checkjob tells only the owner and Maui's admins which limit it is"
		        : "checkjob names no limit, so it is probably one on idle jobs, such as "
		          "MAXIPROC");
	} else if (request->is_planned) {
		struct cause *cause = request_add_said(
		    a, request, VERDICT_LATER, "wait", "Maui has reserved nodes for the job");
		if (start_epoch_s)
			cause_set_until(a, cause, start_epoch_s, time(NULL));
	}
}

static void ask_maui(struct arena *a, const char *number, struct batch_request *request)
{
	struct maui_jobs jobs = { 0 };
	const char *failure = maui_list_jobs(a, request->site, &jobs);
	if (failure)
		strings_add(a, &request->doubts,
		    "only Maui knows why the job waits, and it could not be asked");
	FOR_EACH (job, &jobs) {
		if (job->list != MAUI_ACTIVE &&
		    string_equals(leading_number(a, job->number), number)) {
			take_maui_job(a, job, request);
			return;
		}
	}
}

static enum outcome report_unlisted(const char *native_id, struct diags *d)
{
	diag_error(d, NOWHERE, "no-such-job", "qstat -f shows no job %s", native_id);
	diag_hint(d, "Torque hides other users' jobs from all but operators");
	return OUTCOME_NO_INPUT;
}

enum outcome pbs_request_from_listing(struct arena *a, const char *text, const char *native_id,
    struct batch_request *request, struct diags *d)
{
	struct job_reader reader = { a, request, leading_number(a, native_id), false };
	pbs_list_text(a,
	    &(struct listing){ .kind = LIST_DETAILS, .take = take_job, .context = &reader }, text);
	return reader.is_found ? OUTCOME_OK : report_unlisted(native_id, d);
}

enum outcome pbs_read_job(
    struct arena *a, const char *native_id, struct batch_request *request, struct diags *d)
{
	struct job_reader reader = { a, request, leading_number(a, native_id), false };
	const char *id = native_id;
	struct listing listing = { request->site, LIST_DETAILS, { &id, 1, 1 }, .take = take_job,
		.context = &reader };
	struct child_result reply;
	bool is_listed = pbs_list_jobs(a, &listing, &reply);
	if (!reader.is_found && child_said(&reply, "Unknown Job Id") && !strchr(native_id, '[')) {
		/* An array answers only to its id with brackets. */
		id = arena_printf(a, "%s[]", reader.number);
		is_listed = pbs_list_jobs(a, &listing, &reply);
	}
	if (reader.is_found && !request->has_started && !request->said.count &&
	    maui_schedules(request->site))
		ask_maui(a, reader.number, request);
	if (reader.is_found)
		return OUTCOME_OK;
	request->has_started = child_said(&reply, "Job has finished");
	if (request->has_started)
		return OUTCOME_OK;
	if ((is_listed && reply.exit_code == 0) || child_said(&reply, "Unauthorized Request"))
		return report_unlisted(native_id, d);
	return report_unread_job(&reply, "Unknown Job Id", native_id, d);
}
