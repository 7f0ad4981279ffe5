#include "gateway/extras.h"

#include "gateway/hook_limits.h"
#include "gateway/lists.h"
#include "gateway/site_hook.h"
#include "jobs/translate.h"

struct extras {
	struct arena *arena;
	struct diags *diags;
	const struct backend *backend;
	const struct submit_request *submit;
	struct rule *rule;
};

/* The options that the job has without the hook, with the limits that rules give it. */
static struct scheduler_options own_options(const struct extras *e)
{
	const struct submit_request *submit = e->submit;
	struct scheduler_options options = { 0 };
	struct prepared_job prepared = submit->prepared;
	const struct submission *submission = NULL;
	prepared.is_dry_run = true;
	translate_job(e->arena, submit->site, submit->job, &submit->choices, &prepared, &submission,
	    &(struct diags){ .arena = e->arena });
	if (submission)
		FOR_EACH (directive, &submission->directives)
			e->backend->read_options(e->arena, directive->text, NOWHERE, &options);
	return options;
}

/* A partition says nothing of the cluster, so the job's own stays. */
static const char *on_own_cluster(const struct extras *e, const char *queue)
{
	struct scheduler_options own = own_options(e);
	FOR_EACH (option, &own)
		if (string_equals(option->name, "--clusters") && !strchr(queue, '@'))
			return arena_printf(e->arena, "%s@%s", queue, option->value);
	return queue;
}

/* NULL unless the text asks for a queue by a plain name. */
static const char *queue_in(const struct extras *e, const char *text)
{
	const char *queue = NULL;
	struct scheduler_options options = { 0 };
	e->backend->read_options(e->arena, text, NOWHERE, &options);
	FOR_EACH (option, &options)
		if (string_equals(option->name, e->backend->queue_option))
			queue = option->value;
	return queue && *queue && !strpbrk(queue, BLANKS "\"'") ? queue : NULL;
}

/* A queue replaces the job's own, as it does in BLAH. Grid Engine would take either of two. */
static void add_directive(const struct extras *e, const char *directive, struct span from)
{
	struct arena *a = e->arena;
	const char *queue = queue_in(e, directive);
	struct text others = { .arena = a };
	for (size_t length; *directive; directive += length) {
		length = hook_option_length(directive);
		const char *option = arena_strndup(a, directive, length);
		if (queue && string_equals(queue_in(e, option), queue))
			e->rule->queue =
			    (struct setting){ .text = on_own_cluster(e, queue), .at = from };
		else
			text_add(&others, option);
	}
	if (others.length)
		strings_add(a, &e->rule->directive.words, string_trim(a, others.data));
	e->rule->directive.at = from;
}

/* NULL for a line that is none. */
static const char *as_directive(const struct extras *e, const char *line)
{
	const char *prefix = e->backend->directive_prefix;
	line = string_trim(e->arena, line);
	return string_starts_with(line, prefix) ? string_trim(e->arena, line + strlen(prefix))
	                                        : NULL;
}

/* HTCondor's manual gives the bare options, and BLAH adds the prefix. */
static void add_raw(const struct extras *e, struct label raw)
{
	struct strings lines =
	    list_split_at(e->arena, string_replace(e->arena, raw.text, "\\n", "\n"), "\r\n");
	FOR_EACH (line, &lines) {
		const char *directive = **line == '-' ? *line : as_directive(e, *line);
		if (directive)
			add_directive(e, directive, raw.from);
		else if (**line != '#')
			diag_warning(e->diags, raw.from, "not-a-directive",
			    "%s starts with neither - nor %s, and is left out",
			    string_excerpt(e->arena, *line), e->backend->directive_prefix);
	}
}

static const char *add_hook_output(
    const struct extras *e, struct site_hook hook, const char *output)
{
	struct arena *a = e->arena;
	struct span from = span_of_source(source_from_text(a, hook.path, output));
	struct scheduler_options own =
	    hook.is_named || !*output ? (struct scheduler_options){ 0 } : own_options(e);
	struct text shell = { .arena = a };
	bool has_commands = false;
	for (char *rest = arena_strdup(a, string_replace(a, output, "\r\n", "\n")); rest;) {
		const char *line = strsep(&rest, "\n");
		const char *directive = as_directive(e, line);
		if (directive) {
			add_directive(
			    e, hook_limits_remove(a, e->backend, directive, &own, e->diags), from);
		} else {
			has_commands |= !strchr("#", *string_trim(a, line));
			text_printf(&shell, "%s\n", line);
		}
	}
	return has_commands ? shell.data : NULL;
}

static const struct site *with_rule(struct arena *a, const struct site *site, struct rule *rule)
{
	struct site *copy = arena_copy(a, site, sizeof *site);
	copy->rules = (__typeof__(copy->rules)){ 0 };
	FOR_EACH (earlier, &site->rules)
		VECTOR_PUSH(a, &copy->rules, *earlier);
	VECTOR_PUSH(a, &copy->rules, rule);
	return copy;
}

const char *extras_apply(
    const struct attribute_reader *r, const struct request *request, struct submit_request *submit)
{
	struct arena *a = r->arena;
	struct label raw = attribute_text(r, "BatchExtraSubmitArgs");
	if (raw.text && !r->site->gateway_raw_directives.number) {
		diag_error(r->diags, raw.from, "raw-directives",
		    "this site takes no raw directives (BatchExtraSubmitArgs, -a) from jobs");
		diag_hint(
		    r->diags, "a site that trusts its users sets gateway.raw_directives = yes");
		return NULL;
	}

	struct extras e = { a, r->diags, backend_named(request->batch_system), submit,
		ARENA_NEW(a, struct rule) };
	e.rule->name = "from the gateway";
	struct site_hook hook = site_hook_find(a, r->site, request->batch_system, r->diags);
	const char *shell_lines = hook.path
	    ? add_hook_output(&e, hook, site_hook_run(r, request, submit->job, hook.path))
	    : NULL;
	if (raw.text)
		add_raw(&e, raw);
	if (e.rule->directive.at.src)
		submit->site = with_rule(a, r->site, e.rule);
	return shell_lines;
}
