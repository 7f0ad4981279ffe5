#include "cmd/health_checks.h"

#include <errno.h>
#include <sys/statvfs.h>
#include <time.h>

#include "base/files.h"
#include "base/metrics.h"
#include "base/units.h"
#include "cmd/context.h"
#include "cron/heartbeat.h"
#include "jobs/admission.h"

#define GIB_BYTES (1024.0 * MIB_BYTES)

enum { MISSED_RUNS = 3, LATE_MIN_S = 15 * MINUTE_S };

void health_find(
    struct health *h, const char *check, enum health_level level, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	const char *text = arena_vprintf(h->call.arena, format, arguments);
	va_end(arguments);
	VECTOR_PUSH(h->call.arena, h, (struct health_finding){ check, level, text });
}

void health_measure(struct health *h, const char *family, const char *help, double value)
{
	metrics_add_gauge(&h->metrics, family, help);
	metrics_add_sample(&h->metrics, family, NULL, value);
}

void health_check_site(struct health *h)
{
	struct invocation aside = h->call;
	aside.diags = &(struct diags){ .arena = aside.arena };
	const struct site *site = h->call.site = command_load_site(&aside, NULL, NEEDS_NO_RULES);
	const char *mistake = site ? site->mistake : NULL;
	FOR_EACH (diag, aside.diags)
		if (diag->severity == SEVERITY_ERROR && !mistake)
			mistake = diag->at.src
			    ? arena_printf(aside.arena, "%s: %s", span_place(aside.arena, diag->at),
			          diag->message)
			    : diag->message;
	if (mistake)
		health_find(h, "site", HEALTH_CRITICAL, "the site file is wrong: %s", mistake);
	else
		health_find(h, "site", HEALTH_OK, "the site file is valid");
	health_measure(h, "cebatch_site_file_valid",
	    "Whether jobs can be submitted with the site file.", !mistake);
}

void health_check_schedulers(struct health *h)
{
	struct arena *a = h->call.arena;
	metrics_add_gauge(&h->metrics, "cebatch_scheduler_up", "Whether the scheduler answers.");
	for (const struct backend *const *backend = backends; *backend; backend++) {
		const char *name = (*backend)->name;
		if (!site_enables(h->call.site, name) || !(*backend)->query)
			continue;
		const char *failure = backend_ping(a, h->call.site, *backend);
		if (failure) {
			strings_add(a, &h->silent_backends, name);
			health_find(h, "scheduler", HEALTH_CRITICAL,
			    "the scheduler %s does not answer: %s", name, failure);
		} else {
			health_find(h, "scheduler", HEALTH_OK, "the scheduler %s answers", name);
		}
		metrics_add_sample(&h->metrics, "cebatch_scheduler_up",
		    metrics_label(a, "backend", name), !failure);
	}
}

struct room {
	const char *key;
	const char *path;
	bool is_known;
	double free_bytes;
	double free_part; /* of the bytes or of the inodes, whichever is less */
};

static void measure_room(struct health *h, struct room *room)
{
	struct statvfs disk;
	const char *path = room->path;
	/* It is made at the first submission. */
	while (!(room->is_known = statvfs(path, &disk) == 0) && errno == ENOENT &&
	    !string_equals(path, "/"))
		path = path_directory(h->call.arena, path);
	if (!room->is_known) {
		health_find(h, "spool", HEALTH_CRITICAL, "cannot reach %s: %s", room->path,
		    strerror(errno));
		return;
	}
	room->free_bytes = (double)disk.f_bavail * (double)disk.f_frsize;
	double of_bytes = disk.f_blocks ? (double)disk.f_bavail / (double)disk.f_blocks : 1;
	double of_inodes = disk.f_files ? (double)disk.f_favail / (double)disk.f_files : 1;
	room->free_part = of_bytes < of_inodes ? of_bytes : of_inodes;
	/* A small part of a very large file system is still much room. */
	enum health_level level = HEALTH_OK;
	if ((of_bytes < 0.1 && room->free_bytes < 10 * GIB_BYTES) || of_inodes < 0.05)
		level = HEALTH_WARNING;
	if ((of_bytes < 0.02 && room->free_bytes < GIB_BYTES) || of_inodes < 0.01 ||
	    (disk.f_flag & ST_RDONLY))
		level = HEALTH_CRITICAL;
	health_find(h, "spool", level,
	    "%s %s has %.1f GiB (%.0f%%) and %.0f%% of its inodes free%s", room->key, room->path,
	    room->free_bytes / GIB_BYTES, 100 * of_bytes, 100 * of_inodes,
	    disk.f_flag & ST_RDONLY ? ", and is read-only" : "");
}

void health_check_room(struct health *h)
{
	struct arena *a = h->call.arena;
	const struct store *store = store_of_caller(a, h->call.site);
	struct room rooms[] = {
		{ .key = "state_dir", .path = path_directory(a, store->state_dir) },
		{ .key = "spool_dir",
		    .path = path_directory(a, path_directory(a, store->spool_dir)) },
		{ .key = "admin_dir", .path = h->call.site->site_admin_dir.text },
	};
	struct text parts = { .arena = a };
	metrics_add_gauge(
	    &h->metrics, "cebatch_free_bytes", "Room in the directory's file system.");
	metrics_add_gauge(&parts, "cebatch_free_ratio",
	    "The free part of its bytes or of its inodes, whichever is less.");
	for (struct room *room = rooms; room < rooms + COUNT_OF(rooms); room++) {
		const char *label = metrics_label(a, "directory", room->key);
		measure_room(h, room);
		if (!room->is_known)
			continue;
		metrics_add_sample(&h->metrics, "cebatch_free_bytes", label, room->free_bytes);
		metrics_add_sample(&parts, "cebatch_free_ratio", label, room->free_part);
	}
	text_add(&h->metrics, text_string(&parts));
}

/* A drain is the admin's will, and no fault. */
void health_check_admission(struct health *h)
{
	struct arena *a = h->call.arena;
	struct diags problems = { .arena = a };
	struct admin_lines bans = { 0 };
	struct admin_lines drains = { 0 };
	if (!admin_file_read(a, h->call.site, &bans_file, &bans, &problems) ||
	    !admin_file_read(a, h->call.site, &drains_file, &drains, &problems)) {
		health_find(h, "admission", HEALTH_CRITICAL, "no job is taken: %s",
		    diags_summary(&problems));
		return;
	}
	int64_t ban_count = 0;
	int64_t drain_count = 0;
	FOR_EACH (line, &bans)
		ban_count += line->fields.count > 0;
	health_find(h, "admission", HEALTH_OK, "%s", format_count(a, ban_count, "ban"));
	FOR_EACH (line, &drains) {
		struct drain drain = drain_of(&line->fields);
		if (!drain.queue || drain.until_epoch_s <= time(NULL))
			continue;
		drain_count++;
		health_find(h, "admission", HEALTH_OK, "%s", drain_in_words(a, &drain));
	}
	health_measure(h, "cebatch_bans", "Bans in force.", (double)ban_count);
	health_measure(h, "cebatch_drains", "Drains in force or planned.", (double)drain_count);
}

void health_check_cron(struct health *h)
{
	struct arena *a = h->call.arena;
	const char *family = "cebatch_cron_last_success_timestamp_seconds";
	metrics_add_gauge(&h->metrics, family, "When a periodic command last succeeded.");
	for (const struct command_entry *entry = commands; entry->name; entry++) {
		struct heartbeat beat;
		if (!entry->command->cron_period_s ||
		    !heartbeat_read(a, h->call.site, entry->name, &beat))
			continue;
		/* A site may run it less often than the shipped crontab does. */
		int64_t period_s = larger_of(entry->command->cron_period_s, beat.interval_s);
		int64_t age_s = time(NULL) - beat.success_epoch_s;
		if (age_s > larger_of(MISSED_RUNS * period_s, LATE_MIN_S))
			health_find(h, "cron", HEALTH_WARNING,
			    "%s has not succeeded for %s; if it is retired, remove %s", entry->name,
			    moment_age(a, age_s), beat.path);
		else
			health_find(h, "cron", HEALTH_OK, "%s ran %s ago, with exit status %s",
			    entry->name, moment_age(a, time(NULL) - beat.run_epoch_s),
			    format_integer(a, beat.outcome));
		metrics_add_sample(&h->metrics, family, metrics_label(a, "command", entry->name),
		    (double)beat.success_epoch_s);
	}
}
