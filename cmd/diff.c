#include <stdio.h>

#include "base/json_text.h"
#include "base/units.h"
#include "cmd/command.h"
#include "cmd/context.h"
#include "cmd/job_walk.h"
#include "cmd/replay.h"
#include "gateway/blah_config.h"
#include "jobs/translate.h"
#include "translators/read/job_reader.h"
#include "translators/read/token_file.h"

/* What one site file makes of one job. */
struct rendering {
	const char *backend;
	const char *refusal;
	struct strings directives;
};

struct renderings {
	VECTOR_OF(struct rendering);
};

struct comparison {
	const struct invocation *call;
	const struct identity *proxy;
	struct site *old_site;
	struct site *new_site;
	int64_t job_count;
	int64_t changed_count;
	int64_t since_epoch_s; /* for --recent */
	int64_t untried_count;
};

static struct rendering render(
    struct arena *a, const struct site *site, const struct job *job, const struct choices *choices)
{
	struct diags d = { .arena = a };
	struct prepared_job prepared = { .submit_key = { .key = "diff", .fingerprint = "" },
		.is_dry_run = true };
	const struct submission *submission;
	if (translate_job(a, site, job, choices, &prepared, &submission, &d) != OUTCOME_OK)
		return (struct rendering){ .refusal = diags_summary(&d) };
	struct rendering rendering = { .backend = prepared.plan->backend };
	FOR_EACH (directive, &submission->directives)
		if (!string_equals(directive->why, REASON_TAG))
			strings_add(a, &rendering.directives,
			    arena_printf(a, "%s%s", submission->prefix, directive->text));
	return rendering;
}

/* The site file bears on reading too, so a file may be refused by one and not by the other. */
static struct renderings render_file(struct arena *a, const struct comparison *c,
    const struct site *site, const struct source *src, struct diags *d)
{
	struct renderings renderings = { 0 };
	struct jobs jobs = { 0 };
	if (!jobs_read(&(struct job_reading){ a, d, site, .missing_files_are_warnings = true }, src,
	        &jobs))
		return renderings;
	/* The two site files may list different issuers. */
	struct caller_credentials credentials = { .proxy = c->proxy };
	if (token_of_caller(a, site, option_text(c->call, "token"), &credentials.token, d) !=
	    OUTCOME_OK)
		return renderings;
	FOR_EACH (job, &jobs) {
		job_take_credentials(*job, credentials);
		VECTOR_PUSH(a, &renderings, render(a, site, *job, &(struct choices){ 0 }));
	}
	return renderings;
}

static struct strings only_in(
    struct arena *a, const struct rendering *one, const struct rendering *other)
{
	struct strings own = { 0 };
	FOR_EACH (directive, &one->directives)
		if (!strings_contain(&other->directives, *directive))
			strings_add(a, &own, *directive);
	return own;
}

static json_t *side_json(struct arena *a, const struct rendering *side, const struct strings *own)
{
	return json_pack("{s:s?, s:o, s:o}", "backend", side->backend, "refused",
	    json_from_text(a, side->refusal), "directives", json_from_strings(a, own));
}

static void print_side(struct arena *a, char sign, const struct rendering *side,
    const struct rendering *other, const struct strings *own)
{
	if (side->refusal)
		printf("  %c refused: %s\n", sign, string_printable(a, side->refusal));
	else if (other->refusal)
		printf("  %c accepted\n", sign);
	else if (!string_equals(side->backend, other->backend))
		printf("  %c back end %s\n", sign, side->backend);
	for (size_t i = 0; i < own->count && !other->refusal; i++)
		printf("  %c %s\n", sign, string_printable(a, own->items[i]));
}

static void compare(struct arena *a, struct comparison *c, const char *subject,
    const struct rendering *old, const struct rendering *new)
{
	struct strings removed = only_in(a, old, new);
	struct strings added = only_in(a, new, old);
	c->job_count++;
	if (!removed.count && !added.count &&
	    (string_equals(old->backend, new->backend) || (old->refusal && new->refusal)))
		return;
	c->changed_count++;
	if (option_is_given(c->call, "json")) {
		table_print_json(json_pack("{s:o, s:o, s:o}", "subject", json_from_text(a, subject),
		    "old", side_json(a, old, &removed), "new", side_json(a, new, &added)));
		return;
	}
	printf("%s\n", string_printable(a, subject));
	print_side(a, '-', old, new, &removed);
	print_side(a, '+', new, old, &added);
}

static enum outcome compare_file(struct arena *a, struct comparison *c, const char *path)
{
	struct diags old_diags = { .arena = a };
	struct diags new_diags = { .arena = a };
	enum outcome outcome = OUTCOME_REFUSED;
	const struct source *src = command_read_source(a, path, &outcome, &new_diags);
	struct renderings old =
	    src ? render_file(a, c, c->old_site, src, &old_diags) : (struct renderings){ 0 };
	struct renderings new =
	    src ? render_file(a, c, c->new_site, src, &new_diags) : (struct renderings){ 0 };
	size_t count = old.count > new.count ? old.count : new.count;
	if (!count) {
		diags_print(&new_diags, stderr);
		return outcome;
	}
	struct rendering old_refusal = { .refusal = diags_summary(&old_diags) };
	struct rendering new_refusal = { .refusal = diags_summary(&new_diags) };
	for (size_t i = 0; i < count; i++)
		compare(a, c, count > 1 ? arena_printf(a, "%s, job %zu", path, i) : path,
		    i < old.count ? &old.items[i] : &old_refusal,
		    i < new.count ? &new.items[i] : &new_refusal);
	return OUTCOME_OK;
}

static struct rendering render_again(struct arena *a, const struct site *site,
    const struct job_batch *batch, const struct record *record, const struct story *story)
{
	struct diags d = { .arena = a };
	struct choices choices;
	struct site own = *site;
	own.caller = batch->call.site->caller; /* rules may test the account */
	const struct site *used = record->origin.gateway
	    ? blah_config_take(a, &own, &(struct diags){ .arena = a })
	    : &own;
	const struct job *job = replay_job(a, used, record, story, &choices, &d);
	return job ? render(a, used, job, &choices)
	           : (struct rendering){ .refusal = diags_summary(&d) };
}

static enum outcome compare_batch(struct job_batch *batch)
{
	struct comparison c = *(const struct comparison *)batch->context;
	c.job_count = c.changed_count = c.untried_count = 0;
	FOR_EACH (job, &batch->jobs) {
		const struct record *record = job->record;
		if (record->submitted_epoch_s < c.since_epoch_s || !record->native_id)
			continue;
		struct arena *a = arena_new();
		struct story story;
		if (story_read(a, record, &story) && *story.request) {
			struct rendering old = render_again(a, c.old_site, batch, record, &story);
			struct rendering new = render_again(a, c.new_site, batch, record, &story);
			compare(a, &c, record_id(a, record), &old, &new);
		} else {
			c.untried_count++;
		}
		json_decref(story.facts);
		arena_free(a);
	}
	visit_send(batch->visit,
	    json_pack("[I, I, I]", (json_int_t)c.job_count, (json_int_t)c.changed_count,
	        (json_int_t)c.untried_count));
	return OUTCOME_OK;
}

static void add_counts(void *context, const struct holder *holder, json_t *counts)
{
	struct comparison *c = context;
	(void)holder;
	c->job_count += json_integer_value(json_array_get(counts, 0));
	c->changed_count += json_integer_value(json_array_get(counts, 1));
	c->untried_count += json_integer_value(json_array_get(counts, 2));
}

/* The records are where the old site file has them. */
static enum outcome compare_recent(const struct invocation *call, struct comparison *c)
{
	struct invocation of_old_site = *call;
	if (c->old_site->site_state_dir.text)
		of_old_site.site = c->old_site;
	enum outcome outcome = job_walk_run(&of_old_site,
	    &(struct job_walk){
	        .selection = { .selector.since_epoch_s = c->since_epoch_s, .has_selector = true },
	        .needs_no_statuses = true,
	        .work = compare_batch,
	        .take = add_counts,
	        .context = c });
	if (c->untried_count)
		diag_note(call->diags, NOWHERE, "no-record",
		    "left out, since no request is on record: %s",
		    format_count(call->arena, c->untried_count, "job"));
	return outcome;
}

static enum outcome diff(struct invocation *call)
{
	bool has_recent = option_is_given(call, "recent");
	if (call->operands.count < (has_recent ? 2 : 3))
		return usage_error(
		    call, "diff needs two site files and at least one JDL file, or --recent");
	struct comparison c = { .call = call };
	if (!option_moment(call, "recent", BACKWARD, &c.since_epoch_s))
		return OUTCOME_USAGE;
	enum outcome outcome = command_read_proxy(call, &c.proxy);
	if (outcome != OUTCOME_OK)
		return outcome;
	c.old_site = command_load_site(call, call->operands.items[0], NEEDS_WHOLE_SITE);
	c.new_site = command_load_site(call, call->operands.items[1], NEEDS_WHOLE_SITE);
	if (!c.old_site || !c.new_site)
		return OUTCOME_BAD_SITE;
	c.old_site->site_cluster_file.text = c.new_site->site_cluster_file.text = NULL;
	diags_print(call->diags, stderr);

	for (size_t i = 2; i < call->operands.count; i++) {
		struct arena *a = arena_new();
		outcome = outcome_combine(outcome, compare_file(a, &c, call->operands.items[i]));
		arena_free(a);
	}
	if (has_recent)
		outcome = outcome_combine(outcome, compare_recent(call, &c));
	if (!option_is_given(call, "json"))
		printf("%s of %s would change\n", format_integer(call->arena, c.changed_count),
		    format_count(call->arena, c.job_count, "job"));
	return outcome;
}

const struct command diff_command = {
	.operands = "OLD.conf NEW.conf [FILE]...",
	.details = "It needs no scheduler. --set and --backend apply to both site files.",
	.options = (const struct command_option[]){ { "recent", "TIME",
	                                                "Also try the jobs that came since then, "
	                                                "such as 7d; for root, of all accounts.",
	                                                0 },
	    OPTION_JSON, OPTION_DIALECT, OPTION_PROXY, OPTION_TOKEN, { 0 } },
	.run = diff,
};
