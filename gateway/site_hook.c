#include "gateway/site_hook.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backends/wrapper/shell.h"
#include "base/child.h"
#include "base/files.h"
#include "gateway/blah_config.h"
#include "gateway/variables.h"
#include "translators/words.h"

/* Only gateway/hook.in has this. */
#define OWN_HOOK_SIGN "| \"$cebatch_program\" blah "

static bool is_own_hook(struct arena *a, const char *path)
{
	const char *text = file_read(a, path, SOURCE_MAX_BYTES, NULL);
	return text && strstr(text, OWN_HOOK_SIGN);
}

/* Where the scripts are cebatch's, the site's hook has stayed behind with BLAH's. */
static const char *where_blah_finds(struct arena *a, const struct site *site, const char *name)
{
	const char *chosen = site->gateway_blah_libexec_dir.text;
	const char *config = blah_config_path(a, site);
	bool is_chosen = chosen && !is_own_hook(a, path_join(a, chosen, name));
	const char *places[] = { is_chosen ? chosen : blah_config_usual_libexec(a),
		/* HTCondor's BLAH keeps the hooks here, and links to them. */
		path_join(a, config ? path_directory(a, config) : "/etc", "blahp") };
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		const char *path = path_absolute(a, path_join(a, places[i], name));
		if (file_exists(path) && !is_own_hook(a, path))
			return path;
	}
	return NULL;
}

static bool is_roots_alone(const char *path)
{
	struct stat info;
	return stat(path, &info) == 0 && S_ISREG(info.st_mode) && info.st_uid == 0 &&
	    !(info.st_mode & S_IWOTH) && (info.st_gid == 0 || !(info.st_mode & S_IWGRP));
}

struct site_hook site_hook_find(
    struct arena *a, const struct site *site, const char *batch_system, struct diags *d)
{
	const struct setting *key = &site->gateway_site_hook;
	if (setting_is(key, "none"))
		return (struct site_hook){ 0 };
	if (key->text) {
		const char *named = string_replace(a, key->text, "{lrms}", batch_system);
		if (access(named, R_OK) == 0)
			return (struct site_hook){ named, true };
		diag_error(d, key->at, "site-hook", "cannot read the site's hook %s", named);
		return (struct site_hook){ 0 };
	}
	const char *found = where_blah_finds(
	    a, site, arena_printf(a, "%s_local_submit_attributes.sh", batch_system));
	if (!found || (is_roots_alone(found) && access(found, R_OK) == 0))
		return (struct site_hook){ found, false };
	diag_warning(d, NOWHERE, "site-hook", "the site's hook %s is not run, because %s", found,
	    is_roots_alone(found) ? "this account cannot read it"
	                          : "an account other than root can change it");
	diag_hint(
	    d, "give it to root with mode 755, or set gateway.site_hook to its path or to none");
	return (struct site_hook){ 0 };
}

/* A hook may print a value, and a line end in it would start a directive of the job's choosing. */
static bool has_control_character(const char *text)
{
	for (; *text; text++)
		if ((unsigned char)*text < ' ' || *text == '\x7f')
			return true;
	return false;
}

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
		if (has_control_character(word_text(r->arena, &variable->value))) {
			diag_warning(r->diags, variable->at, "site-hook",
			    "%s is kept from the site's hook, as it holds a control character",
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
	/* Many hooks end with a test that is false, so only an exit or a syntax error counts. */
	text_add(&sh.text, "cebatch_hook=");
	shell_add_quoted(&sh, hook);
	text_add(&sh.text,
	    "\n\"$BASH\" -n -O extglob \"$cebatch_hook\" || exit\n"
	    /* Under a hook's set -e, that last test would end this shell too. */
	    "trap '((${#BASH_SOURCE[@]})) || set +e' RETURN\n"
	    ". \"$cebatch_hook\" </dev/null\n"
	    "exit 0\n");
	return text_string(&sh.text);
}

/* bash takes these for parts of words, and may then skip a command without failing. */
static void warn_of_windows_text(const struct attribute_reader *r, const char *path)
{
	const char *text = file_read(r->arena, path, SOURCE_MAX_BYTES, NULL);
	bool has_mark = text && string_starts_with(text, BYTE_ORDER_MARK);
	if (has_mark || (text && strstr(text, "\r\n")))
		diag_warning(r->diags, NOWHERE, "site-hook",
		    "the site's hook %s has %s, which bash misreads", path,
		    has_mark ? "a byte order mark" : "CRLF line ends");
}

const char *site_hook_run(const struct attribute_reader *r, const struct request *request,
    const struct job *job, const char *path)
{
	warn_of_windows_text(r, path);
	struct child_result result = child_run(r->arena,
	    &(struct child){
	        .argv = CHILD_ARGV("/bin/bash", "-s"),
	        .timeout_s = r->site->site_timeout_seconds.number,
	        .input = hook_script(r, request, job, path),
	    });
	if (result.end != CHILD_EXITED)
		diag_error(r->diags, NOWHERE, "site-hook", "the site's hook %s failed: %s", path,
		    result.words);
	else if (result.exit_code != 0)
		diag_error(r->diags, NOWHERE, "site-hook",
		    "the site's hook %s refuses the job with exit status %d%s%s", path,
		    result.exit_code, *result.err ? ": " : "",
		    string_one_line(r->arena, result.err));
	return result.out;
}
