#include <unistd.h>

#include "base/files.h"
#include "base/module.h"
#include "base/units.h"
#include "cmd/blah_worker.h"
#include "gateway/answers.h"
#include "gateway/blah_config.h"
#include "gateway/daemon.h"
#include "gateway/log.h"

enum { REQUESTS_MAX_BYTES = 128 * MIB_BYTES };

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
	struct strings worker = blah_worker_command(call, site);
	/* Forked workers inherit the modules, so an upgrade does not disturb a running daemon. */
	bool is_installed = worker.count && module_load("xml", call->diags) &&
	    module_load("proxy", call->diags) && module_load("pattern", call->diags);
	gateway_log(site, "start", call->diags);
	if (!is_installed)
		return OUTCOME_NOT_INSTALLED;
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
