#include "jobs/history_module.h"

#include <sqlite3.h>
#include <time.h>

#include "base/host_list.h"
#include "base/units.h"

enum { FORMAT = 1, BUSY_WAIT_MS = 60000 };

/*
 * Millions of jobs have few distinct owners. A search tests the owners first, so any mix of
 * account, VO, subject, queue and state is a few ranges of one index.
 */
#define SCHEMA \
	"CREATE TABLE owners (owner INTEGER PRIMARY KEY, digest%s);" \
	"CREATE INDEX owners_by_digest ON owners (digest);" \
	"CREATE TABLE jobs (job INTEGER PRIMARY KEY, owner, account, number, began_epoch%s);" \
	"CREATE INDEX by_key ON jobs (key);" \
	"CREATE INDEX by_number ON jobs (number);" \
	"CREATE INDEX by_gateway_id ON jobs (gateway_id) WHERE gateway_id IS NOT NULL;" \
	"CREATE INDEX by_owner ON jobs (owner, state, ended_epoch, began_epoch);" \
	"CREATE INDEX by_end ON jobs (ended_epoch, began_epoch);" \
	"CREATE TABLE stays (node, left_epoch, job, stay_owner, came_epoch," \
	"  PRIMARY KEY (node, left_epoch, job)) WITHOUT ROWID;" \
	"PRAGMA user_version = %d"

enum query { FIND_OWNER, ADD_OWNER, FIND_JOB, ADD_JOB, CORRECT_JOB, ADD_STAY, STATEMENT_COUNT };

struct database {
	struct arena *arena;
	sqlite3 *handle;
	sqlite3_stmt *statements[STATEMENT_COUNT];
	const char *problem;
	bool is_empty; /* it was created, and no more */
};

static bool check(struct database *db, int code)
{
	if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE && !db->problem)
		db->problem = arena_strdup(db->arena, sqlite3_errmsg(db->handle));
	return !db->problem;
}

static void execute(struct database *db, const char *sql)
{
	if (!db->problem)
		check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

/* NULL after a failure, which SQLite's other calls take without harm. */
static sqlite3_stmt *prepare(struct database *db, const char *sql)
{
	sqlite3_stmt *statement = NULL;
	if (!db->problem)
		check(db, sqlite3_prepare_v2(db->handle, sql, -1, &statement, NULL));
	return statement;
}

static bool next_row(struct database *db, sqlite3_stmt *statement)
{
	int code = db->problem ? SQLITE_DONE : sqlite3_step(statement);
	return check(db, code) && code == SQLITE_ROW;
}

/* Runs it, and returns the first column of its first row, or 0. */
static int64_t run(struct database *db, sqlite3_stmt *statement)
{
	int64_t value = next_row(db, statement) ? sqlite3_column_int64(statement, 0) : 0;
	sqlite3_reset(statement);
	return value;
}

/* A parameter that the statement lacks is passed over. */
static void bind_text(sqlite3_stmt *statement, const char *name, const char *text)
{
	int place = sqlite3_bind_parameter_index(statement, name);
	if (place)
		sqlite3_bind_text(statement, place, text, -1, SQLITE_TRANSIENT);
}

static void bind_number(sqlite3_stmt *statement, const char *name, int64_t number)
{
	int place = sqlite3_bind_parameter_index(statement, name);
	if (place)
		sqlite3_bind_int64(statement, place, number);
}

static void bind_job_number(struct arena *a, sqlite3_stmt *statement, const char *id)
{
	size_t length = 0;
	const char *number = id ? id_number(id, &length) : NULL;
	bind_text(statement, ":number", number ? arena_strndup(a, number, length) : NULL);
}

/* `pattern` gets the name of each of the part's columns, twice. */
static const char *columns(struct arena *a, enum entry_part part, const char *pattern)
{
	struct text list = { .arena = a };
	for (const struct entry_field *field = entry_fields; field->name; field++)
		if (field->part == part)
			text_printf(&list, pattern, field->name, field->name);
	return text_string(&list);
}

static sqlite3_stmt *with_entry(
    struct arena *a, const struct database *db, enum query which, const struct entry *entry)
{
	sqlite3_stmt *statement = db->statements[which];
	for (const struct entry_field *field = entry_fields; field->name; field++) {
		const void *member = (const char *)entry + field->offset;
		const char *name = arena_printf(a, ":%s", field->name);
		if (field->kind == ENTRY_TEXT)
			bind_text(statement, name, *(const char *const *)member);
		else if (field->kind == ENTRY_TEXTS)
			bind_text(statement, name, strings_join(a, member, "\n"));
		else if (*(const int64_t *)member == NOT_KNOWN)
			bind_text(statement, name, NULL);
		else
			bind_number(statement, name, *(const int64_t *)member);
	}
	return statement;
}

/* Returns the next column. */
static int read_part(
    struct arena *a, sqlite3_stmt *row, int column, enum entry_part part, struct entry *entry)
{
	for (const struct entry_field *field = entry_fields; field->name; field++) {
		if (field->part != part)
			continue;
		void *member = (char *)entry + field->offset;
		bool is_null = sqlite3_column_type(row, column) == SQLITE_NULL;
		if (field->kind == ENTRY_NUMBER) {
			*(int64_t *)member =
			    is_null ? NOT_KNOWN : sqlite3_column_int64(row, column);
		} else if (!is_null) {
			const char *text = (const char *)sqlite3_column_text(row, column);
			if (field->kind == ENTRY_TEXT)
				*(const char **)member = text;
			else
				*(struct strings *)member = strings_split(a, text, "\n");
		}
		column++;
	}
	return column;
}

static void prepare_statements(struct database *db)
{
	struct arena *a = db->arena;
	const char *sql[STATEMENT_COUNT] = {
		[FIND_OWNER] = arena_printf(a, "SELECT owner FROM owners WHERE digest = :digest%s",
		    columns(a, ENTRY_OF_OWNER, " AND %s IS :%s")),
		[ADD_OWNER] = arena_printf(a, "INSERT INTO owners VALUES (NULL, :digest%s)",
		    columns(a, ENTRY_OF_OWNER, ", :%s")),
		[FIND_JOB] = "SELECT job FROM jobs WHERE key = :key AND account = :uid"
		             " AND submitted_epoch IS :submitted_epoch AND id IS :id",
		[ADD_JOB] = arena_printf(a,
		    "INSERT INTO jobs VALUES (NULL, :owner, :uid, :number, :began%s)",
		    columns(a, ENTRY_OF_JOB, ", :%s")),
		[CORRECT_JOB] = "UPDATE jobs SET state = :state, exit_code = :exit_code,"
		                " reason = :reason WHERE job = :job AND state != 'done'"
		                " AND (state != :state OR reason IS NOT :reason)",
		[ADD_STAY] =
		    "INSERT OR IGNORE INTO stays VALUES (:node, :left, :job, :owner, :began)",
	};
	for (size_t i = 0; i < STATEMENT_COUNT; i++)
		db->statements[i] = prepare(db, sql[i]);
}

static void begin(struct database *db)
{
	if (sqlite3_get_autocommit(db->handle))
		execute(db, "BEGIN IMMEDIATE");
}

static void commit(struct database *db)
{
	if (!sqlite3_get_autocommit(db->handle))
		execute(db, "COMMIT");
}

static struct database *open_database(struct arena *a, const char *path, bool may_write)
{
	struct database *db = arena_copy(a, &(struct database){ .arena = a }, sizeof *db);
	check(db, sqlite3_open_v2(path, &db->handle, SQLITE_OPEN_READWRITE, NULL));
	sqlite3_busy_timeout(db->handle, BUSY_WAIT_MS);
	/* With a write-ahead log, a long search does not hold up a purge. */
	if (may_write) {
		execute(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
		begin(db);
	}
	sqlite3_stmt *query = prepare(db, "PRAGMA user_version");
	int64_t format = run(db, query);
	sqlite3_finalize(query);
	if (format > FORMAT)
		db->problem = "a later version of cebatch wrote it";
	if (!format && may_write)
		execute(db,
		    arena_printf(a, SCHEMA, columns(a, ENTRY_OF_OWNER, ", %s"),
		        columns(a, ENTRY_OF_JOB, ", %s"), FORMAT));
	commit(db);
	db->is_empty = !format && !may_write;
	if (!db->is_empty)
		prepare_statements(db);
	return db;
}

static void close_database(struct database *db)
{
	for (size_t i = 0; i < STATEMENT_COUNT; i++)
		sqlite3_finalize(db->statements[i]);
	sqlite3_close(db->handle);
}

static const char *problem(const struct database *db)
{
	return db->problem;
}

static int64_t find_or_add_owner(struct arena *a, struct database *db, const struct entry *entry)
{
	const char *parts[] = { entry->user, entry->subject, entry->token_subject };
	uint64_t digest = 0;
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		digest ^= string_digest(parts[i] ? parts[i] : "") >> (i + 1);
	bind_number(db->statements[FIND_OWNER], ":digest", (int64_t)digest);
	bind_number(db->statements[ADD_OWNER], ":digest", (int64_t)digest);
	int64_t owner = run(db, with_entry(a, db, FIND_OWNER, entry));
	if (owner)
		return owner;
	run(db, with_entry(a, db, ADD_OWNER, entry));
	return sqlite3_last_insert_rowid(db->handle);
}

static void add_job(struct arena *a, struct database *db, const struct entry *entry)
{
	sqlite3_stmt *job = with_entry(a, db, ADD_JOB, entry);
	sqlite3_stmt *stay = db->statements[ADD_STAY];
	int64_t owner = find_or_add_owner(a, db, entry);
	bind_number(job, ":owner", owner);
	bind_number(job, ":began", entry_began_epoch_s(entry));
	bind_job_number(a, job, entry->id);
	run(db, job);
	bind_number(stay, ":job", sqlite3_last_insert_rowid(db->handle));
	bind_number(stay, ":owner", owner);
	bind_number(stay, ":began", entry_began_epoch_s(entry));
	bind_number(stay, ":left", entry->ended_epoch);
	FOR_EACH (host, &entry->hosts) {
		bind_text(stay, ":node", host_short_name(a, *host));
		run(db, stay);
	}
}

static void enter(struct database *db, const struct entry *given)
{
	struct arena *a = arena_new();
	struct entry entry = *given;
	/* An end in the future would never expire. */
	if (entry.ended_epoch == NOT_KNOWN || entry.ended_epoch > time(NULL))
		entry.ended_epoch = time(NULL);
	begin(db);
	int64_t job = run(db, with_entry(a, db, FIND_JOB, &entry));
	if (job) {
		bind_number(db->statements[CORRECT_JOB], ":job", job);
		run(db, with_entry(a, db, CORRECT_JOB, &entry));
	} else {
		add_job(a, db, &entry);
	}
	arena_free(a);
}

static bool contains(struct database *db, const struct entry *entry)
{
	struct arena *a = arena_new();
	bool is_there = !db->is_empty && run(db, with_entry(a, db, FIND_JOB, entry));
	arena_free(a);
	return is_there;
}

/* Subjects are personal data, so they are overwritten and not merely unlinked. */
static void expire(struct database *db, int64_t before_epoch_s)
{
	const char *before = format_integer(db->arena, before_epoch_s);
	execute(db, "PRAGMA secure_delete = ON");
	begin(db);
	execute(db, arena_printf(db->arena, "DELETE FROM jobs WHERE ended_epoch < %s", before));
	if (db->problem || !sqlite3_changes(db->handle))
		return;
	execute(db,
	    arena_printf(db->arena,
	        "DELETE FROM stays WHERE left_epoch < %s; DELETE FROM owners WHERE NOT EXISTS"
	        " (SELECT 1 FROM jobs WHERE jobs.owner = owners.owner)",
	        before));
}

/* Fills the table `wanted` with the owners that the selector allows. */
static void choose_owners(struct database *db, const struct selector *s)
{
	execute(db, "CREATE TEMP TABLE wanted (owner INTEGER PRIMARY KEY)");
	sqlite3_stmt *add = prepare(db, "INSERT INTO wanted VALUES (:owner)");
	sqlite3_stmt *all = prepare(db,
	    arena_printf(db->arena, "SELECT owner%s FROM owners",
	        columns(db->arena, ENTRY_OF_OWNER, ", %s")));
	while (next_row(db, all)) {
		struct arena *a = arena_new();
		struct entry entry = { 0 };
		read_part(a, all, 1, ENTRY_OF_OWNER, &entry);
		if (selector_matches_person(a, s, &entry) &&
		    (!s->queue || queue_is_same(a, s->queue, entry.queue))) {
			bind_number(add, ":owner", sqlite3_column_int64(all, 0));
			run(db, add);
		}
		arena_free(a);
	}
	sqlite3_finalize(all);
	sqlite3_finalize(add);
}

static void choose_named_jobs(struct database *db, const struct selector *s)
{
	execute(db, "CREATE TEMP TABLE named (job INTEGER PRIMARY KEY)");
	sqlite3_stmt *add = prepare(db,
	    "INSERT OR IGNORE INTO named SELECT job FROM jobs"
	    " WHERE key = :name OR gateway_id = :name OR number = :number");
	FOR_EACH (name, &s->names) {
		bind_text(add, ":name", *name);
		bind_job_number(db->arena, add, *name);
		run(db, add);
	}
	sqlite3_finalize(add);
}

/* The part of the query from FROM on. It only narrows; selector_matches has the last word. */
static const char *plan_search(struct database *db, const struct selector *s)
{
	struct arena *a = db->arena;
	bool has_owner = s->user || s->vo || s->subject || s->token_subject || s->queue;
	struct text states = { .arena = a };
	for (enum job_state state = STATE_UNKNOWN; state <= STATE_CANCELLED; state++)
		if (!s->states || s->states & 1U << state)
			text_add_item(
			    &states, ", ", arena_printf(a, "'%s'", job_state_name(state)));
	if (s->names.count) {
		choose_named_jobs(db, s);
		return "named CROSS JOIN jobs USING (job) CROSS JOIN owners USING (owner)"
		       " ORDER BY ended_epoch, job";
	}
	if (has_owner || s->states)
		choose_owners(db, s);
	if (s->host)
		return arena_printf(a,
		    "stays CROSS JOIN jobs USING (job) CROSS JOIN owners USING (owner)"
		    " WHERE node = :node AND left_epoch >= :since AND came_epoch < :until %s"
		    " AND +state IN (%s) ORDER BY left_epoch",
		    has_owner ? "AND +stay_owner IN wanted" : "", states.data);
	if (has_owner || s->states)
		return arena_printf(a,
		    "jobs INDEXED BY by_owner CROSS JOIN owners USING (owner)"
		    " WHERE jobs.owner IN wanted AND state IN (%s) AND ended_epoch >= :since"
		    " AND began_epoch < :until ORDER BY ended_epoch, job",
		    states.data);
	return "jobs INDEXED BY by_end CROSS JOIN owners USING (owner)"
	       " WHERE ended_epoch >= :since AND began_epoch < :until ORDER BY ended_epoch";
}

static void search(struct database *db, const struct selector *s, entry_taker *take, void *context)
{
	if (db->is_empty)
		return;
	execute(db, "BEGIN"); /* until it is closed, so that `contains` sees the same jobs */
	sqlite3_stmt *query = prepare(db,
	    arena_printf(db->arena, "SELECT job%s%s FROM %s",
	        columns(db->arena, ENTRY_OF_JOB, ", %s"),
	        columns(db->arena, ENTRY_OF_OWNER, ", %s"), plan_search(db, s)));
	bind_text(query, ":node", s->host ? host_short_name(db->arena, s->host) : NULL);
	bind_number(query, ":since", s->since_epoch_s);
	bind_number(query, ":until", s->until_epoch_s ? s->until_epoch_s : INT64_MAX);
	for (bool goes_on = true; goes_on && next_row(db, query);) {
		struct arena *a = arena_new();
		struct entry entry = { 0 };
		read_part(
		    a, query, read_part(a, query, 1, ENTRY_OF_JOB, &entry), ENTRY_OF_OWNER, &entry);
		goes_on = !selector_matches(a, s, &entry) || take(context, a, &entry);
		arena_free(a);
	}
	sqlite3_finalize(query);
}

const struct history_module history_module = { CEBATCH_VERSION, open_database, close_database,
	problem, enter, expire, commit, contains, search };
