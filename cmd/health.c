#include <time.h>
#include <unistd.h>

#include "base/json_text.h"
#include "base/metrics.h"
#include "base/name_set.h"
#include "base/publish.h"
#include "base/units.h"
#include "cmd/health_jobs.h"

enum { USUAL_MAX_REFUSALS = 100 };

static const char *const level_names[] = { "OK", "WARNING", "CRITICAL", "UNKNOWN" };

/* Of one check, or with NULL of all. */
static enum health_level worst_level(const struct health *h, const char *check)
{
	enum health_level worst = HEALTH_OK;
	FOR_EACH (finding, h)
		if (finding->level > worst && (!check || string_equals(finding->check, check)))
			worst = finding->level;
	return worst;
}

/* A bar would start the performance data. */
static const char *for_nagios(struct arena *a, const char *text)
{
	return string_replace(a, string_printable(a, text), "|", "/");
}

static const char *as_plugin_output(const struct health *h)
{
	struct arena *a = h->call.arena;
	struct text out = { .arena = a };
	struct text problems = { .arena = a };
	for (enum health_level level = HEALTH_CRITICAL; level > HEALTH_OK; level--)
		FOR_EACH (finding, h)
			if (finding->level == level)
				text_add_item(&problems, "; ", for_nagios(a, finding->text));
	text_printf(&out, "CEBATCH %s - %s%s%s\n", level_names[worst_level(h, NULL)],
	    problems.length ? problems.data : "all checks pass", h->performance.length ? " |" : "",
	    text_string(&h->performance));
	FOR_EACH (finding, h)
		text_printf(&out, "%s %s: %s\n", level_names[finding->level], finding->check,
		    for_nagios(a, finding->text));
	return out.data;
}

static const char *as_json(const struct health *h)
{
	struct arena *a = h->call.arena;
	struct text out = { .arena = a };
	FOR_EACH (finding, h)
		text_printf(&out, "%s\n",
		    json_to_text(a,
		        json_pack("{s:s, s:s, s:o}", "check", finding->check, "status",
		            level_names[finding->level], "text", json_from_text(a, finding->text)),
		        JSON_COMPACT));
	return text_string(&out);
}

static const char *as_metrics(struct health *h)
{
	struct name_set seen = { .arena = h->call.arena };
	metrics_add_gauge(&h->metrics, "cebatch_check_status",
	    "Each check: 0 is OK, 1 a warning and 2 critical.");
	FOR_EACH (finding, h)
		if (!name_set_put(&seen, finding->check, &seen))
			metrics_add_sample(&h->metrics, "cebatch_check_status",
			    metrics_label(h->call.arena, "check", finding->check),
			    worst_level(h, finding->check));
	health_measure(
	    h, "cebatch_health_timestamp_seconds", "When these checks ran.", (double)time(NULL));
	return text_string(&h->metrics);
}

static bool read_duration(const struct invocation *call, const char *name, int64_t *duration_s)
{
	const char *text = option_text(call, name);
	if (!text || (parse_duration_s(text, duration_s) && *duration_s > 0))
		return true;
	usage_error(call, "--%s takes a duration such as 30m, 12h or 2d", name);
	return false;
}

static bool read_options(const struct invocation *call, struct health *h)
{
	if (call->operands.count ||
	    (option_is_given(call, "json") && option_is_given(call, "prometheus")))
		return !usage_error(
		    call, "health takes no operands, and only one of --json and --prometheus");
	return read_duration(call, "recent", &h->recent_s) &&
	    read_duration(call, "max-wait", &h->max_wait_s) &&
	    option_integer(call, "max-refusals", 0, INT32_MAX, &h->max_refusals);
}

static enum outcome health(struct invocation *call)
{
	struct arena *a = call->arena;
	struct health h = { *call, HOUR_S, DAY_S, USUAL_MAX_REFUSALS, .metrics.arena = a,
		.performance.arena = a };
	if (!read_options(call, &h))
		return OUTCOME_USAGE;
	health_check_site(&h);
	if (h.call.site) {
		health_check_schedulers(&h);
		health_check_room(&h);
		health_check_admission(&h);
		health_check_cron(&h);
		health_check_jobs(&h);
	}
	if (geteuid() != 0)
		health_find(
		    &h, "jobs", HEALTH_OK, "only this account's jobs are counted; root sees all");
	const char *path = option_text(call, "output");
	const char *text = option_is_given(call, "json") ? as_json(&h) : as_plugin_output(&h);
	if (option_is_given(call, "prometheus"))
		text = as_metrics(&h);
	if (!path && option_is_given(call, "quiet") && worst_level(&h, NULL) == HEALTH_OK)
		return OUTCOME_OK;
	return outcome_combine(publish(a, path ? path : "-", text, false, call->diags),
	    (enum outcome)worst_level(&h, NULL));
}

const struct command health_command = {
	.operands = "",
	.details = "Exits with 0 (OK), 1 (warning), 2 (critical) or 3 (it could not check).\n"
	           "Run it as root, which sees every account's jobs.",
	.options =
	    (const struct command_option[]){
	        { "prometheus", NULL, "Print gauges for node_exporter's textfile collector.", 0 },
	        { "output", "FILE", "Replace this file in one step instead of printing.", 0 },
	        { "recent", "DURATION", "How far back failures and refusals count. Default: 1h.",
	            0 },
	        { "max-wait", "DURATION",
	            "Warn of a job that has been pending for longer. Default: 24h.", 0 },
	        { "max-refusals", "N", "Warn of more recent refusals than these. Default: 100.",
	            0 },
	        OPTION_QUIET, OPTION_JSON, { 0 } },
	.site_need = LOADS_SITE_ITSELF,
	.highest_status = HEALTH_UNKNOWN,
	.run = health,
};
