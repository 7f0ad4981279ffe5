#include "backends/common/submission.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "backends/backend.h"
#include "base/files.h"

enum { NAME_MAX_BYTES = 64 };

struct submission *submission_new(struct arena *a, const char *prefix)
{
	struct submission *s = ARENA_NEW(a, struct submission);
	s->arena = a;
	s->prefix = prefix;
	return s;
}

void submission_add(
    struct submission *s, struct span from, const char *why, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	const char *text = arena_vprintf(s->arena, format, arguments);
	va_end(arguments);
	VECTOR_PUSH(s->arena, &s->directives, (struct directive){ text, from, why });
}

const char *submission_without_prefix(const struct submission *s, const char *directive)
{
	return directive + (string_starts_with(directive, s->prefix) ? strlen(s->prefix) : 0);
}

void submission_add_raw(struct submission *s, const struct plan *plan)
{
	FOR_EACH (raw, &plan->raw_directives)
		submission_add(
		    s, raw->from, raw->how, "%s", submission_without_prefix(s, raw->text));
}

const char *submission_option(
    const struct submission *s, option_reader *read_options, const char *name)
{
	struct scheduler_options options = { 0 };
	const char *value = NULL;
	FOR_EACH (directive, &s->directives)
		read_options(s->arena, directive->text, directive->from, &options);
	FOR_EACH (option, &options)
		if (string_equals(option->name, name))
			value = option->value;
	return value;
}

void submission_add_wrapper(
    struct submission *s, const struct plan *plan, const char *why, const char *options)
{
	const char *runs = plan->rerun.value
	    ? arena_printf(s->arena, "it may be requeued (%s)", plan->rerun.how)
	    : "it runs only once";
	submission_add(s, NOWHERE, reason_join(s->arena, why, runs), "%s", options);
}

void submission_finish_script(struct submission *s, const char *body)
{
	struct text script = { .arena = s->arena };
	text_add(&script, "#!/bin/bash\n");
	FOR_EACH (directive, &s->directives)
		text_printf(&script, "%s%s\n", s->prefix, directive->text);
	text_add(&script, "\n");
	text_add(&script, body);
	s->text = text_string(&script);
}

void submission_explain(const struct submission *s, struct diags *d)
{
	FOR_EACH (directive, &s->directives) {
		diag_note(d, directive->from, "explain", "%s%s", s->prefix, directive->text);
		diag_reason(d, directive->why);
	}
}

struct label submission_job_name(struct arena *a, const struct job *job)
{
	struct label name = job->name.text ? job->name : job->payload.main.executable;
	const char *written = job->name.text ? name.text : path_base_name(name.text);
	char *legal = arena_strndup(a, written, strnlen(written, NAME_MAX_BYTES));
	for (char *c = legal; *c; c++)
		if (!strchr(LETTERS DIGITS "_.-", *c))
			*c = '_';

	bool is_keyword = strcasecmp(legal, "none") == 0 || strcasecmp(legal, "all") == 0 ||
	    strcasecmp(legal, "template") == 0;
	name.text =
	    !strspn(legal, LETTERS) || is_keyword ? arena_printf(a, "job_%s", legal) : legal;
	name.how =
	    job->name.text ? "the job's name" : "the job has no name, so it takes its executable's";
	if (!string_equals(name.text, written))
		name.how = reason_join(a, name.how, "changed to what schedulers accept");
	return name;
}

struct amount submission_reservation(struct arena *a, const struct plan *plan, const char *key_name,
    const struct setting *from_cores)
{
	const struct layout *layout = &plan->sizes.layout;
	if (plan->reservation.is_set)
		return plan->reservation.value ? plan->reservation : (struct amount){ 0 };
	if (!from_cores->number ||
	    (layout->cores < from_cores->number && !layout->whole_nodes.is_set))
		return (struct amount){ 0 };
	return (struct amount){ true, true, layout->from,
		reason_join(a, "without a reservation, small jobs keep a wide one waiting",
		    setting_cite(a, key_name, from_cores)) };
}

const char *reason_join(struct arena *a, const char *how, const char *more)
{
	return how ? arena_printf(a, "%s; %s", how, more) : more;
}

const char *reason_for_ram(
    struct arena *a, const struct plan *plan, const char *how, const char *scheduler_role)
{
	if (!plan->site->site_enforce_ram.number)
		return arena_printf(a,
		    "%s; %s, and the wrapper does not enforce it (site.enforce_ram = no)", how,
		    scheduler_role);
	const char *where = backend_has(backend_named(plan->backend), BACKEND_WATCHES_ALL_HOSTS)
	    ? " on any host, for the cores it got there"
	    : " on its first host, for the cores it got there; the other hosts are not watched";
	return arena_printf(a,
	    "%s; %s, and the wrapper ends a job that exceeds it%s (site.enforce_ram = yes)", how,
	    scheduler_role, plan->sizes.layout.hosts == 1 ? "" : where);
}

void warn_charged_per_core(
    struct diags *d, struct amount per_host, const char *what, const char *scheduler)
{
	if (!per_host.is_set)
		return;
	diag_warning(d, per_host.from, "charged-per-core",
	    "%s cannot count %s for each host with this layout, so each core is charged the full "
	    "%" PRId64,
	    scheduler, what, per_host.value);
	diag_hint(d,
	    "a fixed number of cores on each host (SMPGranularity) avoids this, where the site "
	    "supports one");
}
