#include "backends/pbs/maui.h"

#include <stdlib.h>
#include <time.h>

#include "backends/pbs/commands.h"
#include "base/units.h"

bool maui_schedules(const struct site *site)
{
	return !pbs_is_openpbs(site) && setting_is(&site->pbs_scheduler, "maui");
}

struct child_result maui_run(struct arena *a, const struct site *site, const char *const *argv)
{
	struct child command = pbs_command(a, site, argv);
	struct child_result first = child_run(a, &command);
	const char *places[] = { NULL, "/usr/local/maui/bin" };
	for (size_t i = !command.bin_dir; first.end == CHILD_NOT_STARTED && i < COUNT_OF(places);
	     i++) {
		command.bin_dir = places[i];
		struct child_result result = child_run(a, &command);
		if (result.end != CHILD_NOT_STARTED)
			return result;
	}
	return first;
}

static const char *failure_of(struct arena *a, const struct child_result *result, const char *sign)
{
	if (result->exit_code != 0)
		return result->words;
	return strcasestr(result->out, sign)
	    ? NULL
	    : arena_printf(a, "Maui's reply is not understood: %s",
	          string_excerpt(a, string_one_line(a, result->out)));
}

const char *maui_list_jobs(struct arena *a, const struct site *site, struct maui_jobs *jobs)
{
	enum { NUMBER, OWNER, STATE, CORES, TIME, COLUMN_COUNT };
	struct child_result result = maui_run(a, site, CHILD_ARGV("showq"));
	struct strings lines = strings_split(a, result.out, "\n");
	enum maui_list list = MAUI_ACTIVE;
	FOR_EACH (line, &lines) {
		struct strings words = strings_split(a, *line, BLANKS);
		int64_t cores;
		if (string_starts_with(*line, "IDLE JOBS"))
			list = MAUI_IDLE;
		else if (string_starts_with(*line, "BLOCKED JOBS"))
			list = MAUI_BLOCKED;
		else if (strspn(*line, DIGITS) && words.count > COLUMN_COUNT &&
		    parse_integer(words.items[CORES], &cores))
			VECTOR_PUSH(a, jobs,
			    (struct maui_job){ text_before(a, words.items[NUMBER], "*."),
			        words.items[OWNER], words.items[STATE],
			        smaller_of(cores, JOB_MAX_CORES), list });
	}
	return failure_of(a, &result, "Total Jobs");
}

/* [-][[DD:]HH:]MM:SS; INFINITY is 0. */
static int64_t span_s_of(struct arena *a, const char *text)
{
	static const int64_t units_s[] = { 1, MINUTE_S, HOUR_S, DAY_S };
	struct strings parts = strings_split(a, text + (*text == '-'), ":");
	int64_t span_s = 0;
	for (size_t i = 0; i < parts.count && i < COUNT_OF(units_s); i++)
		span_s += units_s[i] *
		    larger_of(
		        smaller_of(strtoll(parts.items[parts.count - 1 - i], NULL, 10), INT32_MAX),
		        0);
	return *text == '-' ? -span_s : span_s;
}

const char *maui_list_bookings(
    struct arena *a, const struct site *site, struct maui_bookings *bookings)
{
	enum { HOST, TYPE, NAME, STATE, TASKS, START, DURATION };
	struct child_result result = maui_run(a, site, CHILD_ARGV("showres", "-n"));
	struct strings lines = strings_split(a, result.out, "\n");
	FOR_EACH (line, &lines) {
		struct strings words = strings_split(a, *line, BLANKS);
		int64_t tasks;
		if (words.count <= DURATION || !parse_integer(words.items[TASKS], &tasks) ||
		    word_is_among(words.items[STATE], "Running Starting"))
			continue;
		int64_t start_epoch_s = time(NULL) + span_s_of(a, words.items[START]);
		int64_t duration_s = span_s_of(a, words.items[DURATION]);
		if (strchr(words.items[START], 'I') && *words.items[START] != '-')
			continue; /* behind a job that has no wall time */
		VECTOR_PUSH(a, bookings,
		    (struct maui_booking){ words.items[HOST], words.items[NAME],
		        string_equals(words.items[TYPE], "Job"), smaller_of(tasks, JOB_MAX_CORES),
		        start_epoch_s, duration_s ? start_epoch_s + duration_s : 0 });
	}
	return failure_of(a, &result, "reserv");
}

const char *maui_list_planned(struct arena *a, const struct site *site, struct config *starts)
{
	enum { NAME, TYPE, STATE, START };
	struct child_result result = maui_run(a, site, CHILD_ARGV("showres"));
	struct strings lines = strings_split(a, result.out, "\n");
	FOR_EACH (line, &lines) {
		struct strings words = strings_split(a, *line, BLANKS);
		if (words.count <= START || !string_equals(words.items[TYPE], "Job") ||
		    word_is_among(words.items[STATE], "R S"))
			continue;
		int64_t wait_s = span_s_of(a, words.items[START]);
		config_set(a, starts, words.items[NAME],
		    format_integer(a, wait_s > 0 ? time(NULL) + wait_s : 0));
	}
	return failure_of(a, &result, "reserv");
}

/* What follows the mark, up to one of `ends`; NULL if there is no such mark. */
static const char *text_after(struct arena *a, const char *text, const char *mark, const char *ends)
{
	const char *found = strstr(text, mark);
	return found ? string_trim(a, text_before(a, found + strlen(mark), ends)) : NULL;
}

struct maui_account maui_check_job(struct arena *a, const struct site *site, const char *number)
{
	struct child_result result = maui_run(a, site, CHILD_ARGV("checkjob", number));
	const char *violation = text_after(a, result.out, " violates ", "\n");
	const char *refusal = text_after(a, result.out, "\njob cannot run", "\n");
	const char *features = text_after(a, result.out, "Features:", "\n");
	return (struct maui_account){
		.failure = failure_of(a, &result, "checking job"),
		.hold_reason = text_after(a, result.out, "(hold reason:", ")"),
		.message = text_after(a, result.out, "\nMessages:", "\n"),
		.violation = violation
		    ? arena_printf(a, "violates %s", string_replace(a, violation, "  ", " "))
		    : NULL,
		.conclusion = refusal ? arena_printf(a, "job cannot run %s", refusal) : NULL,
		.features = string_equals(features, "[NONE]") ? NULL : features,
		.can_run = !violation && strstr(result.out, "\njob can run in partition"),
	};
}
