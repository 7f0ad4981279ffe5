#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/publish.h"
#include "base/units.h"
#include "cmd/context.h"
#include "cmd/report_history.h"
#include "cron/report/accounting.h"
#include "cron/report/exports.h"
#include "cron/report/page.h"
#include "cron/report/running.h"
#include "cron/report/table.h"
#include "jobs/history.h"

enum { ALL_GROUPINGS = (1U << BY_VO) - 1, ONLY_IN_HISTORY = 1U << BY_VO | 1U << BY_HOST };

static const struct format {
	const char *option; /* NULL for the last, which is the default */
	const char *(*write)(struct arena *a, const struct summary *summary, unsigned groupings);
	unsigned groupings; /* without --by */
} formats[] = {
	{ "json", report_as_json, ALL_GROUPINGS },
	{ "csv", report_as_csv, ALL_GROUPINGS },
	{ "prometheus", report_as_prometheus, ALL_GROUPINGS & ~(1U << BY_DAY) },
	{ NULL, report_as_table, 1U << BY_CORES | 1U << BY_USER | 1U << BY_QUEUE },
};

struct request {
	const struct format *format;
	unsigned groupings; /* 0 leaves it to the format */
	struct strings paths;
	const char *output;
	const char *page;
	bool reads_history;
};

/* Adds the groupings that the words name to `list`, each once. */
static enum outcome read_names(
    const struct invocation *call, const char *words, enum grouping *list, size_t *count)
{
	struct strings names = strings_split(call->arena, words, "+, ");
	unsigned seen = 0;
	FOR_EACH (name, &names) {
		enum grouping by = 0;
		while (by < BY_COMBINATION && !string_equals(grouping_names[by], *name))
			by++;
		if (by == BY_COMBINATION)
			return usage_error(call,
			    "--by takes cores, user, group, queue, day, vo, month and host, not %s",
			    string_excerpt(call->arena, *name));
		if (!(seen & 1U << by))
			list[(*count)++] = by;
		seen |= 1U << by;
	}
	return OUTCOME_OK;
}

/* vo+month is a combination. vo,month gives each and, since that is often meant, the combination.
 */
static enum outcome read_groupings(
    const struct invocation *call, struct summary *summary, unsigned *groupings)
{
	struct arena *a = call->arena;
	struct strings items =
	    strings_split(a, strings_join(a, option_values(call, "by"), ","), ", ");
	enum grouping all[BY_COMBINATION];
	size_t count = 0;
	if (read_names(call, strings_join(a, &items, ","), all, &count) != OUTCOME_OK)
		return OUTCOME_USAGE;
	for (size_t i = 0; i < count; i++) {
		summary->wanted |= 1U << all[i];
		*groupings |= (unsigned)strings_contain(&items, grouping_names[all[i]]) << all[i];
	}
	FOR_EACH (item, &items) {
		if (strchr(*item, '+') && summary->combination_count)
			return usage_error(call, "--by takes only one combination");
		if (strchr(*item, '+'))
			read_names(call, *item, summary->combination, &summary->combination_count);
	}
	if (!summary->combination_count && count > 1 && summary->wanted >> BY_VO) {
		memcpy(summary->combination, all, count * sizeof *all);
		summary->combination_count = count;
	}
	if (summary->combination_count == 1)
		return usage_error(
		    call, "--by takes a combination of different groupings, such as vo+month");
	*groupings |= (unsigned)(summary->combination_count > 0) << BY_COMBINATION;
	summary->wanted |= *groupings;
	return OUTCOME_OK;
}

static bool can_read_history(const struct invocation *call)
{
	return geteuid() == 0 && history_is_kept(call->arena, call->site);
}

static enum outcome choose_source(
    const struct invocation *call, struct request *request, unsigned wanted)
{
	bool has_other_source = request->paths.count || option_is_given(call, "running");
	request->reads_history = option_is_given(call, "history") || (wanted & ONLY_IN_HISTORY);
	if (request->reads_history && has_other_source)
		return usage_error(call,
		    "--by takes vo and host from the history, which goes with no accounting file "
		    "and no --running");
	request->reads_history |= (wanted & 1U << BY_MONTH) && !(wanted & 1U << BY_GROUP) &&
	    !has_other_source && can_read_history(call);
	return OUTCOME_OK;
}

static enum outcome read_request(
    const struct invocation *call, struct request *request, struct summary *summary)
{
	request->output = option_text(call, "output");
	request->page = option_text(call, "html");
	for (request->format = formats;
	     request->format->option && !option_is_given(call, request->format->option);)
		request->format++;
	for (const struct format *other = request->format; other->option; other++)
		if (other != request->format && option_is_given(call, other->option))
			return usage_error(call, "give only one of --json, --csv and --prometheus");
	FOR_EACH (path, option_values(call, "accounting"))
		strings_add(call->arena, &request->paths, *path);
	FOR_EACH (path, &call->operands)
		strings_add(call->arena, &request->paths, *path);
	if (request->paths.count && option_is_given(call, "running"))
		return usage_error(call, "--running reads no accounting files");
	if (string_equals(request->output, "") || string_equals(request->page, ""))
		return usage_error(call, "--output and --html need a file");
	enum outcome outcome = read_groupings(call, summary, &request->groupings);
	return outcome == OUTCOME_OK ? choose_source(call, request, summary->wanted) : outcome;
}

/* Reports for different files may run side by side. */
static enum outcome lock_file(struct cron_run *run, const char *path)
{
	if (!path || string_equals(path, "-"))
		return OUTCOME_OK;
	uint64_t digest = string_digest(path_absolute(run->arena, path));
	return cron_run_lock(run, arena_printf(run->arena, "report-%016" PRIx64, digest));
}

static enum outcome write_results(const struct invocation *call, const struct cron_run *run,
    const struct request *request, const struct summary *summary)
{
	const struct format *format = request->format;
	const char *title = option_text(call, "title");
	enum outcome outcome = OUTCOME_OK;
	if (request->page)
		outcome = publish(run->arena, request->page,
		    report_as_page(run->arena, summary,
		        request->groupings ? request->groupings : ALL_GROUPINGS,
		        title ? title : "Batch efficiency"),
		    run->is_dry_run, run->diags);
	if (!request->output && !format->option && (request->page || run->is_quiet))
		return outcome;
	const char *text = format->write(
	    run->arena, summary, request->groupings ? request->groupings : format->groupings);
	return outcome_combine(outcome,
	    publish(run->arena, request->output ? request->output : "-", text, run->is_dry_run,
	        run->diags));
}

static enum outcome read_jobs(const struct invocation *call, const struct cron_run *run,
    const struct request *request, struct summary *summary)
{
	if (option_is_given(call, "running"))
		return running_jobs_read(run, summary);
	if (!request->reads_history)
		return accounting_read(run, &request->paths, summary);
	summary->wanted |= 1U << BY_VO;
	return report_read_history(call, summary);
}

static void complete_for_page(const struct invocation *call, const struct cron_run *run,
    const struct request *request, struct summary *summary)
{
	if (summary->is_of_running_jobs) {
		waiting_jobs_count(run, summary);
	} else if (request->reads_history) {
		summary->vos = summary->rows[BY_VO];
	} else {
		if (!request->paths.count && !option_is_given(call, "until"))
			running_jobs_fill_timeline(run, summary);
		if (!can_read_history(call))
			return;
		struct summary *by_vo = summary_new(call->arena);
		by_vo->since_epoch_s = summary->since_epoch_s;
		by_vo->until_epoch_s = summary->until_epoch_s;
		by_vo->wanted = 1U << BY_VO;
		report_read_history(call, by_vo);
		summary_sort(by_vo);
		summary->vos = by_vo->rows[BY_VO];
	}
}

static enum outcome report(struct invocation *call)
{
	struct request request = { 0 };
	struct summary *summary = summary_new(call->arena);
	if (read_request(call, &request, summary) != OUTCOME_OK ||
	    !option_moment(call, "since", BACKWARD, &summary->since_epoch_s) ||
	    !option_moment(call, "until", BACKWARD, &summary->until_epoch_s))
		return OUTCOME_USAGE;
	if (summary->since_epoch_s >= summary->until_epoch_s)
		return usage_error(call, "--since must come before --until");
	if (request.page && string_equals(request.page, request.output))
		return usage_error(call, "--html and --output need different files");

	struct cron_run run = command_start_cron_run(call);
	enum outcome outcome = lock_file(&run, request.page);
	if (outcome == OUTCOME_OK)
		outcome = lock_file(&run, request.output);
	if (outcome == OUTCOME_OK)
		outcome = read_jobs(call, &run, &request, summary);
	if (outcome != OUTCOME_OK)
		return outcome;
	summary_sort(summary);
	if (request.page)
		complete_for_page(call, &run, &request, summary);
	return write_results(call, &run, &request, summary);
}

const struct command report_command = {
	.operands = "[FILE]...",
	.details =
	    "Efficiency is CPU time / (wall time x cores), weighted by core time.\n"
	    "Each FILE is read like one given to --accounting. With none, the site's own is.",
	.options = (const struct command_option
	        []){ { "accounting", "FILE",
	                 "Accounting of Grid Engine, Torque, OpenPBS or "
	                 "Slurm: a file, a directory or -.",
	                 0 },
	    { "running", NULL, "Report on the jobs that are running now.", 0 },
	    { "since", "TIME",
	        "Only jobs that ended from then on: 2026-03-01, 2026-03-01T12:00, 7d, 12h.", 0 },
	    { "until", "TIME", "Only jobs that ended before then.", 0 },
	    { "by", "LIST",
	        "Group by cores, user, group, queue, day, vo, month or host. vo+month combines.",
	        0 },
	    { "history", NULL, "Read the history and the job records instead of the accounting.",
	        0 },
	    { "json", NULL, "Print one JSON object.", 0 }, { "csv", NULL, "Print CSV.", 0 },
	    { "prometheus", NULL, "Print Prometheus text.", 0 },
	    { "output", "FILE", "Replace this file in one step instead of printing.", 0 },
	    { "html", "FILE", "Write one self-contained page with plots.", 0 },
	    { "title", "TEXT", "The page's title.", 0 }, OPTION_QUIET, OPTION_DRY_RUN, { 0 } },
	.site_need = NEEDS_NO_RULES,
	.cron_period_s = HOUR_S,
	.run = report,
};
