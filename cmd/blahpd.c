#include <unistd.h>

#include "base/files.h"
#include "base/module.h"
#include "base/units.h"
#include "cmd/blahpd_site.h"
#include "cmd/context.h"
#include "gateway/answers.h"
#include "gateway/blah_config.h"
#include "gateway/daemon.h"
#include "gateway/log.h"
#include "gateway/sudo.h"

enum { REQUESTS_MAX_BYTES = 128 * MIB_BYTES };

static void print_event(void *context, const char *line)
{
	(void)context;
	printf(EVENT_LINE "%s\n", line);
	fflush(stdout);
}

static enum outcome be_worker(const struct invocation *call)
{
	struct arena *a = call->arena;
	struct briefing briefing = { 0 };
	const char *input = file_read_descriptor(a, STDIN_FILENO, REQUESTS_MAX_BYTES, NULL);
	if (!input)
		return OUTCOME_NO_INPUT;
	const char *requests = sudo_take_briefing(a, input, &briefing);
	struct log_relay relay = { briefing.daemon_account, print_event, NULL };
	struct site *own = relay.actor ? command_make_site(call, &briefing.files, NEEDS_NO_RULES)
	                               : command_load_site(call, NULL, NEEDS_NO_RULES);
	if (own && relay.actor)
		own->relay = &relay;
	const struct site *site = own ? blah_config_apply(a, own, call->diags) : NULL;
	if (!site)
		return OUTCOME_BAD_SITE;
	fputs(answers_give(a, site, requests), stdout);
	return OUTCOME_OK;
}

static enum outcome blahpd(struct invocation *call)
{
	if (call->operands.count)
		return usage_error(call, "blahpd takes its requests on standard input");
	if (option_is_given(call, "worker"))
		return be_worker(call);
	struct kept_site kept;
	enum outcome outcome = kept_site_open(call, &kept);
	if (outcome != OUTCOME_OK)
		return outcome;
	/* Forked workers inherit the modules, so an upgrade does not disturb a running daemon. */
	bool is_installed = module_load("xml", call->diags) && module_load("proxy", call->diags) &&
	    module_load("pattern", call->diags);
	gateway_log(kept.setup.site, "start", call->diags);
	if (!is_installed)
		return OUTCOME_NOT_INSTALLED;
	outcome = daemon_serve(&kept.setup) ? OUTCOME_OK : OUTCOME_JOB_FAILED;
	kept_site_close(&kept);
	return outcome;
}

const struct command blahpd_command = {
	.operands = "",
	.details = "It exits with 0 after QUIT and with 1 at the end of its input, as BLAH does.\n"
	           "It takes a changed site file by itself, and on SIGHUP.",
	.options =
	    (const struct command_option[]){
	        { "worker", NULL,
	            "Answer the requests on standard input and exit; sudo mode runs this.", 0 },
	        { 0 } },
	.site_need = LOADS_SITE_ITSELF,
	.run = blahpd,
};
