#include <stdio.h>

#include "base/json_text.h"
#include "base/units.h"
#include "cmd/command.h"
#include "cmd/context.h"
#include "jobs/translate.h"
#include "translators/read/job_reader.h"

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
	const struct identity *identity;
	struct site *old_site;
	struct site *new_site;
	int64_t job_count;
	int64_t changed_count;
};

static struct rendering render(struct arena *a, const struct site *site, const struct job *job)
{
	struct diags d = { .arena = a };
	struct prepared_job prepared = { .submit_key = { .key = "diff", .fingerprint = "" },
		.is_dry_run = true };
	const struct submission *submission;
	if (translate_job(a, site, job, &(struct choices){ 0 }, &prepared, &submission, &d) !=
	    OUTCOME_OK)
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
	FOR_EACH (job, &jobs) {
		(*job)->identity = c->identity;
		VECTOR_PUSH(a, &renderings, render(a, site, *job));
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

static enum outcome diff(struct invocation *call)
{
	if (call->operands.count < 3)
		return usage_error(call, "diff needs two site files and at least one JDL file");
	struct comparison c = { .call = call };
	enum outcome outcome = command_read_proxy(call, &c.identity);
	if (outcome != OUTCOME_OK)
		return outcome;
	c.old_site = command_load_site(call, call->operands.items[0]);
	c.new_site = command_load_site(call, call->operands.items[1]);
	if (!c.old_site || !c.new_site)
		return OUTCOME_BAD_SITE;
	c.old_site->site_cluster_file.text = c.new_site->site_cluster_file.text = NULL;
	diags_print(call->diags, stderr);

	for (size_t i = 2; i < call->operands.count; i++) {
		struct arena *a = arena_new();
		outcome = outcome_combine(outcome, compare_file(a, &c, call->operands.items[i]));
		arena_free(a);
	}
	if (!option_is_given(call, "json"))
		printf("%s of %s would change\n", format_integer(call->arena, c.changed_count),
		    format_count(call->arena, c.job_count, "job"));
	return outcome;
}

const struct command diff_command = {
	.operands = "OLD.conf NEW.conf FILE...",
	.details = "It needs no scheduler. --set and --backend apply to both site files.",
	.options =
	    (const struct command_option[]){ OPTION_JSON, OPTION_DIALECT, OPTION_PROXY, { 0 } },
	.run = diff,
};
