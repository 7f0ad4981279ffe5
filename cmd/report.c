#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "base/files.h"
#include "base/publish.h"
#include "base/units.h"
#include "cmd/context.h"
#include "cron/report/accounting.h"
#include "cron/report/exports.h"
#include "cron/report/page.h"
#include "cron/report/running.h"
#include "cron/report/table.h"

enum { ALL_GROUPINGS = (1U << GROUPING_COUNT) - 1 };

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
};

static bool read_moment(const struct invocation *call, const char *option, int64_t *epoch_s)
{
	static const char *const forms[] = { "%F", "%F %R", "%FT%R", "%F %T", ISO_TIME };
	const char *text = option_text(call, option);
	int64_t ago_s;
	if (!text || (*text == '@' && usage_parse_count(text + 1, epoch_s)))
		return true;
	for (size_t i = 0; i < COUNT_OF(forms); i++)
		if (usage_parse_time(text, forms[i], epoch_s))
			return true;
	/* A bare number could as well be a year or a date. */
	if (strpbrk(text, LETTERS) && parse_duration_s(text, &ago_s)) {
		*epoch_s = larger_of(time(NULL) - ago_s, 0);
		return true;
	}
	usage_error(call,
	    "--%s takes a time such as 2026-03-01, 2026-03-01T12:00, 7d or 12h, not %s", option,
	    string_excerpt(call->arena, text));
	return false;
}

static enum outcome read_groupings(const struct invocation *call, unsigned *groupings)
{
	struct arena *a = call->arena;
	struct strings names =
	    strings_split(a, strings_join(a, option_values(call, "by"), ","), ", ");
	FOR_EACH (name, &names) {
		int by = 0;
		while (by < GROUPING_COUNT && !string_equals(grouping_names[by], *name))
			by++;
		if (by == GROUPING_COUNT)
			return usage_error(call,
			    "--by takes cores, user, group, queue and day, not %s",
			    string_excerpt(a, *name));
		*groupings |= 1U << by;
	}
	return OUTCOME_OK;
}

static enum outcome read_request(const struct invocation *call, struct request *request)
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
	return read_groupings(call, &request->groupings);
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

static enum outcome report(struct invocation *call)
{
	struct request request = { 0 };
	struct summary *summary = summary_new(call->arena);
	if (read_request(call, &request) != OUTCOME_OK ||
	    !read_moment(call, "since", &summary->since_epoch_s) ||
	    !read_moment(call, "until", &summary->until_epoch_s))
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
		outcome = option_is_given(call, "running")
		    ? running_jobs_read(&run, summary)
		    : accounting_read(&run, &request.paths, summary);
	if (outcome != OUTCOME_OK)
		return outcome;
	summary_sort(summary);
	return write_results(call, &run, &request, summary);
}

const struct command report_command = {
	.operands = "[FILE]...",
	.details =
	    "Efficiency is CPU time / (wall time x cores), weighted by core time.\n"
	    "Each FILE is read like one given to --accounting. With none, the site's own is.",
	.options =
	    (const struct command_option[]){ { "accounting", "FILE",
	                                         "Accounting of Grid Engine, Torque, OpenPBS or "
	                                         "Slurm: a file, a directory or -.",
	                                         0 },
	        { "running", NULL, "Report on the jobs that are running now.", 0 },
	        { "since", "TIME",
	            "Only jobs that ended from then on: 2026-03-01, 2026-03-01T12:00, 7d, 12h.",
	            0 },
	        { "until", "TIME", "Only jobs that ended before then.", 0 },
	        { "by", "LIST", "Group by some of cores, user, group, queue and day.", 0 },
	        { "json", NULL, "Print one JSON object.", 0 }, { "csv", NULL, "Print CSV.", 0 },
	        { "prometheus", NULL, "Print Prometheus text.", 0 },
	        { "output", "FILE", "Replace this file in one step instead of printing.", 0 },
	        { "html", "FILE", "Write one self-contained page with plots.", 0 },
	        { "title", "TEXT", "The page's title.", 0 }, OPTION_QUIET, OPTION_DRY_RUN, { 0 } },
	.run = report,
};
