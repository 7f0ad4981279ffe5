#include "gateway/registry.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "base/child.h"
#include "base/files.h"
#include "base/units.h"
#include "gateway/accounting.h"
#include "gateway/credentials.h"

#define REGISTRY_PROGRAM "blah_job_registry_add"
/* In the job's directory. It holds the subject, since each change must give the whole entry. */
#define MARKER "registered"

struct entry {
	const struct record *record;
	enum blah_status status;
	int64_t changed_epoch_s;
	const char *client_id;
	const char *subject;
	bool is_change;
};

static const char *registry_dir(struct arena *a, const struct site *site)
{
	if (site->gateway_blah_sbin_dir.text)
		return site->gateway_blah_sbin_dir.text;
	const char *roots[] = { getenv("BLAHPD_LOCATION"), getenv("GLITE_LOCATION"), "/usr" };
	for (size_t i = 0; i < COUNT_OF(roots); i++)
		if (roots[i] && file_exists(path_join(a, roots[i], "sbin/" REGISTRY_PROGRAM)))
			return path_join(a, roots[i], "sbin");
	return NULL;
}

const char *registry_find_fault(struct arena *a, const struct site *site)
{
	/* With no arguments it only prints how to use it. */
	struct child_result result = child_run(a,
	    &(struct child){ .argv = CHILD_ARGV(REGISTRY_PROGRAM),
	        .bin_dir = registry_dir(a, site),
	        .timeout_s = site->site_timeout_seconds.number });
	return result.end == CHILD_NOT_STARTED ? result.words : NULL;
}

static struct child_result run_program(
    struct arena *a, const struct site *site, const struct entry *entry)
{
	const struct record *record = entry->record;
	const char *proxy = credentials_of_job(a, record);
	const char *argv[] = { REGISTRY_PROGRAM, "-u", record_id(a, record),
		accounting_batch_id(a, record), format_integer(a, entry->status),
		format_integer(a, entry->changed_epoch_s), entry->client_id ? entry->client_id : "",
		proxy ? proxy : "", "0", entry->subject ? entry->subject : "", NULL };
	if (!entry->is_change)
		argv[1] = REGISTRY_PROGRAM;
	return child_run(a,
	    &(struct child){
	        .argv = entry->is_change ? argv : argv + 1,
	        .bin_dir = registry_dir(a, site),
	        .timeout_s = site->site_timeout_seconds.number,
	    });
}

static const char *write_entry(struct arena *a, const struct site *site, struct entry entry)
{
	struct child_result result = run_program(a, site, &entry);
	/* It crashes, before it adds the job, for an account that may not record subjects. */
	if (entry.subject && result.end == CHILD_KILLED) {
		entry.subject = NULL;
		result = run_program(a, site, &entry);
	}
	return result.exit_code == 0 ? NULL : result.words;
}

void registry_add(struct arena *a, const struct site *site, const struct record *record,
    const char *client_id, const char *subject, struct diags *d)
{
	const char *marker = path_join(a, record->job_dir, MARKER);
	if (file_exists(marker))
		return;
	/* A second early, so that the updater takes every later change for news. */
	const char *problem = write_entry(a, site,
	    (struct entry){
	        record, BLAH_IDLE, record->submitted_epoch_s - 1, client_id, subject, false });
	if (problem)
		diag_warning(d, NOWHERE, "not-registered",
		    "%s is submitted, but CREAM's notifier will not see it: %s",
		    record_id(a, record), problem);
	else if (record->is_shared || directory_make(a, record->job_dir, S_IRWXU))
		file_replace(a, marker, subject ? subject : "");
}

const char *registry_set_status(
    struct arena *a, const struct site *site, const struct record *record, enum blah_status status)
{
	const char *subject =
	    file_read(a, path_join(a, record->job_dir, MARKER), SOURCE_MAX_BYTES, NULL);
	return write_entry(
	    a, site, (struct entry){ record, status, time(NULL), record->key, subject, true });
}
