#include "cron/heartbeat.h"

#include <sys/stat.h>
#include <time.h>

#include "base/files.h"
#include "base/pairs.h"
#include "base/units.h"
#include "cron/run.h"
#include "store/store.h"

static bool read_number(const struct pairs *fields, const char *name, int64_t *value)
{
	return pairs_get(fields, name) && parse_integer(pairs_get(fields, name), value) &&
	    *value >= 0 && *value <= UINT32_MAX;
}

bool heartbeat_read(
    struct arena *a, const struct site *site, const char *command, struct heartbeat *beat)
{
	beat->path = cron_run_path(
	    &(struct cron_run){ .arena = a, .site = site }, arena_printf(a, "%s.ran", command));
	const char *line =
	    file_read_owned(a, beat->path, store_of_caller(a, site)->owner, KIB_BYTES);
	struct pairs fields = { .arena = a };
	return line && !pairs_read(&fields, line) &&
	    read_number(&fields, "run", &beat->run_epoch_s) &&
	    read_number(&fields, "success", &beat->success_epoch_s) &&
	    read_number(&fields, "interval", &beat->interval_s) &&
	    read_number(&fields, "status", &beat->outcome);
}

void heartbeat_note(
    struct arena *a, const struct site *site, const char *command, enum outcome outcome)
{
	struct heartbeat last = { 0 };
	struct pairs fields = { .arena = a };
	int64_t now = time(NULL);
	bool has_run = heartbeat_read(a, site, command, &last);
	pairs_set_number(&fields, "run", now);
	pairs_set_number(
	    &fields, "success", has_run && outcome != OUTCOME_OK ? last.success_epoch_s : now);
	pairs_set_number(&fields, "interval", has_run ? larger_of(now - last.run_epoch_s, 0) : 0);
	pairs_set_number(&fields, "status", outcome);
	if (store_prepare(a, store_of_caller(a, site), &(struct diags){ .arena = a }) &&
	    directory_make(a, path_directory(a, last.path), S_IRWXU))
		file_replace(a, last.path, arena_printf(a, "%s\n", pairs_for_file(&fields)));
}
