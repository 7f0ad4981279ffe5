#include "backends/common/listing_cache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"
#include "base/units.h"
#include "base/uri.h"
#include "store/prepared_job.h"

/* The first line is "FORMAT EDITION EPOCH". Each job then has a line, with tabs between these. */
#define FORMAT "listing-1"
#define FAILED \
	"failed " /* in its place, with a word that is new each time, and then the reason \
	           */
enum { NUMBER, ID, TASK, STATE, REASON, OWNER, NAME, TAG, QUEUE, HOST, FIGURES, COLUMN_COUNT };
enum { LISTING_MAX_BYTES = 256 * MIB_BYTES };

struct kept_listing {
	int64_t epoch_s; /* 0 if the scheduler gave none */
	const char *rows;
	const char *failure; /* so there is no use in asking again */
};

struct row_writer {
	struct text rows;
	const struct store *store;
};

static const char *file_of(struct arena *a, const struct record *record, const char *suffix)
{
	const char *place = record_place(record);
	return arena_printf(a, "%s/.listing-%s%s%s%s", record->store->state_dir, record->backend,
	    place ? "@" : "", uri_encode(a, place ? place : "", ""), suffix);
}

/* It changes with each order that cebatch gives. */
static const char *read_edition(struct arena *a, const struct record *record)
{
	const char *edition = file_read(a, file_of(a, record, "+edition"), KIB_BYTES, NULL);
	return edition ? edition : "first";
}

/* Whoever is making a list now holds the lock file. */
void listing_cache_outdate(struct arena *a, const struct record *record)
{
	if (file_exists(file_of(a, record, "+busy")))
		file_replace(a, file_of(a, record, "+edition"), key_generate(a));
	unlink(file_of(a, record, ""));
}

static void add_row(void *context, const struct listed_job *job)
{
	struct row_writer *writer = context;
	struct text *rows = &writer->rows;
	const char *const columns[] = { job->number, job->id, job->task, job->state, job->reason,
		job->owner, job->name, job->tag, job->queue, job->host };
	if (listed_job_is_anothers(job, writer->store))
		return;
	for (size_t i = 0; i < COUNT_OF(columns); i++) {
		text_add_bytes(rows, columns[i], strcspn(columns[i], "\t\n"));
		text_add_char(rows, '\t');
	}
	text_printf(rows, "%" PRId64 " %" PRId64 " %" PRId64 " %d\n", job->submitted_epoch_s,
	    job->started_epoch_s, job->restart_count, job->is_untagged);
}

static struct kept_listing ask_scheduler(
    struct arena *a, const struct site *site, const struct record *record, const char *edition)
{
	int64_t epoch_s = time(NULL);
	struct arena *scratch = arena_new();
	struct row_writer writer = { { .arena = scratch }, record->store };
	struct listing listing = { site, LIST_STATES, .place = record_place(record),
		.take = add_row, .context = &writer };
	text_printf(&writer.rows, FORMAT " %s %" PRId64 "\n", edition, epoch_s);
	struct child_result reply;
	bool is_whole = backend_named(record->backend)->list_jobs(scratch, &listing, &reply);
	struct kept_listing kept = { 0 };
	if (is_whole)
		kept = (struct kept_listing){ epoch_s, .rows = arena_strdup(a, writer.rows.data) };
	else if (reply.end == CHILD_EXITED) /* a question about fewer jobs may yet end in time */
		kept.failure = arena_strdup(a, reply.words);
	arena_free(scratch);
	return kept;
}

static struct kept_listing read_if_current(
    struct arena *a, const struct record *record, int64_t max_age_s)
{
	const char *rows =
	    file_read_owned(a, file_of(a, record, ""), record->store->owner, LISTING_MAX_BYTES);
	const char *start = arena_printf(a, FORMAT " %s ", read_edition(a, record));
	int64_t epoch_s =
	    rows && string_starts_with(rows, start) ? strtoll(rows + strlen(start), NULL, 10) : 0;
	bool is_current = epoch_s <= time(NULL) && epoch_s > time(NULL) - max_age_s;
	return (struct kept_listing){ is_current ? epoch_s : 0, .rows = rows };
}

/* Of the processes that find it old, one asks. The others wait, and take its list or its failure.
 */
static struct kept_listing share(
    struct arena *a, const struct site *site, const struct record *record, int64_t max_age_s)
{
	struct kept_listing old = read_if_current(a, record, max_age_s);
	if (old.epoch_s || !store_prepare(a, record->store, &(struct diags){ .arena = a }))
		return old;
	int lock_fd =
	    file_lock(file_of(a, record, "+busy"), site->site_timeout_seconds.number * 1000);
	if (lock_fd < 0)
		return old;
	struct kept_listing kept = read_if_current(a, record, max_age_s);
	if (kept.rows && string_starts_with(kept.rows, FAILED) &&
	    !string_equals(kept.rows, old.rows)) {
		const char *words = kept.rows + strcspn(kept.rows, "\n");
		kept.failure = *words && words[1] ? words + 1 : NULL;
	} else if (!kept.epoch_s) {
		kept = ask_scheduler(a, site, record, read_edition(a, record));
		file_replace(a, file_of(a, record, ""),
		    kept.epoch_s ? kept.rows
		                 : arena_printf(a, FAILED "%s\n%s", key_generate(a),
		                       kept.failure ? kept.failure : ""));
	}
	close(lock_fd);
	return kept;
}

static bool parse_row(struct arena *a, const char *row, struct listed_job *job)
{
	char *rest = arena_strndup(a, row, strcspn(row, "\n"));
	char *columns[COLUMN_COUNT];
	for (size_t i = 0; i < COLUMN_COUNT; i++)
		if (!(columns[i] = strsep(&rest, "\t")))
			return false;
	*job = (struct listed_job){ columns[ID], columns[NUMBER], columns[TASK], columns[STATE],
		columns[REASON], columns[OWNER], .group = "", .name = columns[NAME],
		.tag = columns[TAG], .queue = columns[QUEUE], .host = columns[HOST] };
	char *figures = columns[FIGURES];
	job->submitted_epoch_s = strtoll(figures, &figures, 10);
	job->started_epoch_s = strtoll(figures, &figures, 10);
	job->restart_count = strtoll(figures, &figures, 10);
	job->is_untagged = strtoll(figures, &figures, 10) != 0;
	return true;
}

static void take_rows(
    const char *rows, const struct backend *backend, const struct query_batch *batch)
{
	for (const char *end = strchr(rows, '\n'); end; end = strchr(end + 1, '\n')) {
		char number[sizeof "18446744073709551615"] = "";
		size_t length = 0;
		struct listed_job job;
		while (length < sizeof number - 1 && end[length + 1] >= '0' &&
		    end[length + 1] <= '9') {
			number[length] = end[length + 1];
			length++;
		}
		if (batch_queries_about(batch, number)->count &&
		    parse_row(batch->arena, end + 1, &job))
			backend->take_state((void *)batch, &job);
	}
}

int64_t listing_cache_answer(
    struct listing_cache *cache, const struct site *site, const struct query_batch *batch)
{
	struct arena *a = cache->by_server.arena;
	const struct record *record = batch->queries.items[0]->record;
	const char *server = file_of(a, record, "");
	struct kept_listing *kept = name_set_get(&cache->by_server, server);
	if (!kept) {
		kept = ARENA_NEW(a, struct kept_listing);
		*kept = cache->max_age_s ? share(a, site, record, cache->max_age_s)
		                         : ask_scheduler(a, site, record, "own");
		name_set_put(&cache->by_server, server, kept);
	}
	if (kept->epoch_s)
		take_rows(kept->rows, backend_named(record->backend), batch);
	queries_fail(&batch->queries, kept->failure);
	return kept->epoch_s;
}
