#include "store/tidy.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/units.h"
#include "base/uri.h"
#include "store/result.h"
#include "store/salvage.h"

#define LAST_LINE "end\n"

static void tidy_task(struct arena *a, const struct record *record, int64_t task)
{
	struct stat log;
	unlink(task_file(a, record, task, "hosts"));
	unlink(task_file(a, record, task, "times"));
	rmdir(task_file(a, record, task, "work"));
	rmdir(task_file(a, record, task, SALVAGE_REGISTER));
	rmdir(task_file(a, record, task, SALVAGE_UNDELIVERED));
	if (lstat(task_file(a, record, task, "log"), &log) == 0 && !log.st_size)
		unlink(task_file(a, record, task, "log"));
}

/* A log with words in it, an output that is not delivered, or a rerun's marker must stay. */
static bool can_fold(struct arena *a, const struct record *record)
{
	struct strings names = { 0 };
	directory_list(a, task_file(a, record, 0, ""), &names);
	FOR_EACH (name, &names)
		if (!string_is_one_of(*name, "started result usage " SALVAGE_REGISTER) &&
		    !string_starts_with(*name, "by."))
			return false;
	return names.count > 0;
}

/* NULL if the result or the marker cannot be read. */
static const char *folded_text(struct arena *a, const struct record *record)
{
	const char *result = task_result_text(a, record, 0);
	const char *usage = task_usage_text(a, record, 0);
	struct start_marker marker;
	if (!result || !string_ends_with(result, "\n" LAST_LINE) ||
	    !start_marker_find(a, record->job_dir, &marker))
		return NULL;
	struct text text = { .arena = a };
	struct strings kept = { 0 };
	text_add_bytes(&text, result, strlen(result) - strlen(LAST_LINE));
	text_printf(&text, "marker %s %s\nstarted %s\nfinished %s\n", marker.native_id, marker.tag,
	    format_integer(a, marker.epoch_s),
	    format_integer(a, task_finished_epoch_s(a, record, 0)));
	if (usage)
		text_printf(&text, "usage %s\n", string_one_line(a, usage));
	if (spool_output_dir(a, record->job_dir))
		text_printf(&text, "output_dir %s\n", uri_encode(a, record->output_dir, "/"));
	task_list_kept(a, record, 0, &kept);
	FOR_EACH (name, &kept)
		text_printf(&text, "kept %s\n", uri_encode(a, *name, ""));
	text_add(&text, LAST_LINE);
	return text.data;
}

static void fold(struct arena *a, const struct record *record)
{
	const char *text = can_fold(a, record) ? folded_text(a, record) : NULL;
	const char *run = path_join(a, record->job_dir, "run");
	const char *old = path_join(a, record->job_dir, "run.old");
	const char *new = path_join(a, record->job_dir, FOLDED_RUN_DRAFT);
	if (!text || !file_replace(a, new, text) || rename(run, old) != 0)
		return;
	if (rename(new, run) != 0)
		return;
	file_remove_tree(old);
	unlink(path_join(a, record->job_dir, "output_dir"));
}

void tidy_job(struct arena *a, const struct record *record)
{
	FOR_EACH (task, &record->ended)
		if (!task->has_result && (task->runs || task->state != STATE_CANCELLED))
			return;
	for (int64_t task = 0; task < record_task_total(record); task++)
		tidy_task(a, record, task);
	start_log_remove(a, record);
	file_remove_tree(path_join(a, record->job_dir, "in"));
	rmdir(path_join(a, record->job_dir, SPOOL_MARK));
	if (!record->task_count)
		fold(a, record);
}
