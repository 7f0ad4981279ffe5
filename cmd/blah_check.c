#include "cmd/blah_check.h"

#include "base/json_text.h"
#include "base/table.h"
#include "cmd/blah_worker.h"
#include "gateway/audit.h"
#include "gateway/blah_config.h"

static void print_json(struct arena *a, const struct diag *finding)
{
	table_print_json(json_pack("{s:s, s:s, s:s, s:o, s:o, s:o}", "subject", "gateway",
	    "severity", severity_names[finding->severity], "code", finding->code, "message",
	    json_from_text(a, finding->message), "line",
	    json_from_text(a, finding->at.src ? span_place(a, finding->at) : NULL), "fix",
	    json_from_text(a, finding->hint)));
}

static const char *verdict(const struct diags *findings)
{
	if (findings->error_count)
		return "jobs would fail behind this gateway";
	FOR_EACH (finding, findings)
		if (finding->severity == SEVERITY_WARNING)
			return "no certain failure was found, but read the warnings before you "
			       "switch";
	return "nothing was found that would make a job fail behind this gateway";
}

enum outcome blah_check(struct invocation *call)
{
	struct arena *a = call->arena;
	if (call->operands.count || option_is_given(call, "job") ||
	    option_is_given(call, "config") || option_is_given(call, "all-queues"))
		return usage_error(call, "--gateway is a check of its own; run the others apart");
	struct diags findings = diags_scratch(call->diags);
	const struct site *site = blah_config_take(a, call->site, &findings);
	struct strings worker = blah_worker_command(call, site);
	if (!worker.count)
		return OUTCOME_NOT_INSTALLED;
	const struct strings *users = option_values(call, "user");
	gateway_audit(&(struct gateway_audit){
	    a, site, &worker, users->count ? users->items[0] : NULL, &findings });
	if (option_is_given(call, "json")) {
		FOR_EACH (finding, &findings)
			print_json(a, finding);
	} else {
		diags_append(call->diags, &findings);
		diags_print(call->diags, stderr);
		puts(verdict(&findings));
	}
	return findings.error_count ? OUTCOME_BAD_SITE : OUTCOME_OK;
}
