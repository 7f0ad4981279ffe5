#include "gateway/extras.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/backend.h"
#include "backends/wrapper/shell.h"
#include "base/child.h"
#include "gateway/lists.h"
#include "gateway/variables.h"
#include "translators/words.h"

/* A job chooses the names in its requirements, and must not steer the hook's shell with them. */
static bool is_shell_setting(struct arena *a, const char *name)
{
	static const char *const prefixes[] = { "BASH", "LD_", "LC_", "HIST", "COMP_", "cebatch_",
		"blah_", "bls_" };
	static const char names[] = " CDPATH ENV EUID EXECIGNORE FUNCNEST GLOBIGNORE GROUPS IFS "
	                            "LANG LINENO MAILCHECK OPTERR"
	                            " OPTIND PATH POSIXLY_CORRECT PPID PS4 RANDOM SECONDS "
	                            "SHELLOPTS SRANDOM TMOUT TMPDIR UID ";
	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (string_starts_with(name, prefixes[i]))
			return true;
	return getenv(name) || strstr(names, arena_printf(a, " %s ", name));
}

static const char *hook_script(const struct attribute_reader *r, const struct request *request,
    const struct job *job, const char *hook)
{
	struct shell sh = { .text.arena = r->arena };
	struct assignments variables =
	    request->variables ? *request->variables : variables_of_ad(r);
	text_add(&sh.text, shell_preamble);
	FOR_EACH (variable, &variables) {
		if (is_shell_setting(r->arena, variable->name)) {
			diag_warning(r->diags, variable->at, "site-hook",
			    "%s is kept from the site's hook, whose shell would act on it",
			    variable->name);
			continue;
		}
		text_add(&sh.text, variable->name);
		if (variable->index)
			text_printf(&sh.text, "[10#%s]", variable->index);
		text_add(&sh.text, "=");
		shell_add_quoted(&sh, word_text(r->arena, &variable->value));
		text_add(&sh.text, "\n");
	}
	if (job->shape.cores.is_set)
		text_printf(&sh.text, "blah_opt_mpinodes=%" PRId64 "\n", job->shape.cores.value);
	text_add(&sh.text, ". ");
	shell_add_quoted(&sh, hook);
	text_add(&sh.text, " </dev/null\n");
	return text_string(&sh.text);
}

/* As in BLAH its exit status means nothing: many hooks end with a test that is false. */
static const char *run_hook(
    const struct attribute_reader *r, const struct request *request, const struct job *job)
{
	const struct setting *key = &r->site->gateway_site_hook;
	const char *hook = string_replace(r->arena, key->text, "{lrms}", request->batch_system);
	if (access(hook, R_OK) != 0) {
		diag_error(r->diags, key->at, "site-hook", "cannot read the site's hook %s", hook);
		return "";
	}
	struct child_result result = child_run(r->arena,
	    &(struct child){
	        .argv = CHILD_ARGV("/bin/bash", "-s"),
	        .timeout_s = r->site->site_timeout_seconds.number,
	        .input = hook_script(r, request, job, hook),
	    });
	if (result.end != CHILD_EXITED)
		diag_error(
		    r->diags, key->at, "site-hook", "the site's hook failed: %s", result.words);
	return result.out;
}

/* A queue replaces the job's own, as it does in BLAH. */
static void add_lines(const struct attribute_reader *r, const struct backend *backend,
    const char *text, struct span from, struct rule *rule)
{
	const char *prefix = backend->directive_prefix;
	struct strings lines = list_split_at(r->arena, text, "\r\n");
	FOR_EACH (line, &lines) {
		if (!string_starts_with(*line, prefix)) {
			if (**line != '#')
				diag_warning(r->diags, from, "not-a-directive",
				    "%s does not start with %s, and is left out",
				    string_excerpt(r->arena, *line), prefix);
			continue;
		}
		const char *directive = string_trim(r->arena, *line + strlen(prefix));
		struct scheduler_options options = { 0 };
		backend->read_options(r->arena, directive, from, &options);
		if (options.count == 1 &&
		    string_equals(options.items->name, backend->queue_option) &&
		    *options.items->value && !strpbrk(options.items->value, BLANKS "\"'"))
			rule->queue = (struct setting){ .text = options.items->value, .at = from };
		else if (*directive)
			strings_add(r->arena, &rule->directive.words, directive);
		rule->directive.at = from;
	}
}

/* HTCondor's manual gives the bare options, and BLAH adds the prefix. */
static const char *with_prefixes(struct arena *a, const struct backend *backend, const char *raw)
{
	struct strings lines = list_split_at(a, string_replace(a, raw, "\\n", "\n"), "\r\n");
	FOR_EACH (line, &lines)
		if (**line == '-')
			*line = arena_printf(a, "%s %s", backend->directive_prefix, *line);
	return strings_join(a, &lines, "\n");
}

const struct site *extras_apply(
    const struct attribute_reader *r, const struct request *request, const struct job *job)
{
	struct arena *a = r->arena;
	size_t errors_before = r->diags->error_count;
	const struct setting *hook = &r->site->gateway_site_hook;
	struct label raw = attribute_text(r, "BatchExtraSubmitArgs");
	if (raw.text && !r->site->gateway_raw_directives.number) {
		diag_error(r->diags, raw.from, "raw-directives",
		    "this site takes no raw directives (BatchExtraSubmitArgs, -a) from jobs");
		diag_hint(
		    r->diags, "a site that trusts its users sets gateway.raw_directives = yes");
		return NULL;
	}

	const struct backend *backend = backend_named(request->batch_system);
	struct rule *rule = ARENA_NEW(a, struct rule);
	rule->name = "from the gateway";
	if (hook->text)
		add_lines(r, backend, run_hook(r, request, job), hook->at, rule);
	if (raw.text)
		add_lines(r, backend, with_prefixes(a, backend, raw.text), raw.from, rule);
	if (r->diags->error_count > errors_before)
		return NULL;
	if (!rule->directive.at.src)
		return r->site;
	struct site *site = arena_copy(a, r->site, sizeof *site);
	site->rules = (__typeof__(site->rules)){ 0 };
	FOR_EACH (earlier, &r->site->rules)
		VECTOR_PUSH(a, &site->rules, *earlier);
	VECTOR_PUSH(a, &site->rules, rule);
	return site;
}
