#include <unistd.h>

#include "base/files.h"
#include "base/module.h"
#include "base/units.h"
#include "cmd/context.h"
#include "gateway/answers.h"
#include "gateway/blah_config.h"
#include "gateway/daemon.h"
#include "gateway/log.h"

enum { REQUESTS_MAX_BYTES = 128 * MIB_BYTES };

/* sudo clears the environment, so the worker is told where the configuration is. */
static struct strings worker_command(
    const struct invocation *call, const struct site *site, const char *program)
{
	struct arena *a = call->arena;
	const char *site_path = command_site_path(call);
	const char *blah_config = blah_config_path(a, call->site);
	struct strings argv = { 0 };
	strings_add(a, &argv, program);
	strings_add(a, &argv, "blahpd");
	strings_add(a, &argv, "--worker");
	if (site_path)
		strings_add(a, &argv, arena_printf(a, "--site=%s", path_absolute(a, site_path)));
	if (blah_config)
		strings_add(a, &argv,
		    arena_printf(a, "--set=gateway.blah_config=%s", path_absolute(a, blah_config)));
	if (!site->gateway_blah_libexec_dir.text)
		strings_add(a, &argv,
		    arena_printf(a, "--set=gateway.blah_libexec_dir=%s",
		        path_absolute(a, blah_config_usual_libexec(a))));
	FOR_EACH (setting, option_values(call, "set"))
		strings_add(a, &argv, arena_printf(a, "--set=%s", *setting));
	return argv;
}

static enum outcome blahpd(struct invocation *call)
{
	struct arena *a = call->arena;
	if (call->operands.count)
		return usage_error(call, "blahpd takes its requests on standard input");
	const struct site *site = blah_config_apply(a, call->site, call->diags);
	if (!site)
		return OUTCOME_BAD_SITE;
	if (option_is_given(call, "worker")) {
		const char *requests =
		    file_read_descriptor(a, STDIN_FILENO, REQUESTS_MAX_BYTES, NULL);
		fputs(requests ? answers_give(a, site, requests) : "", stdout);
		return requests ? OUTCOME_OK : OUTCOME_NO_INPUT;
	}
	/* Sites' sudoers files know the program by this name. */
	const char *program = libexec_path(a, "cebatch-full", call->diags);
	/* Forked workers inherit the modules, so an upgrade does not disturb a running daemon. */
	bool is_installed = program && module_load("xml", call->diags) &&
	    module_load("proxy", call->diags) && module_load("pattern", call->diags);
	gateway_log(site, "start", call->diags);
	if (!is_installed)
		return OUTCOME_NOT_INSTALLED;
	struct strings worker = worker_command(call, site, program);
	return daemon_serve(site, &worker) ? OUTCOME_OK : OUTCOME_JOB_FAILED;
}

const struct command blahpd_command = {
	.operands = "",
	.details = "It exits with 0 after QUIT and with 1 at the end of its input, as BLAH does.",
	.options =
	    (const struct command_option[]){
	        { "worker", NULL,
	            "Answer the requests on standard input and exit; sudo mode runs this.", 0 },
	        { 0 } },
	.run = blahpd,
};
