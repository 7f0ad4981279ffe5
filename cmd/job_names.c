#include "cmd/job_names.h"

#include <unistd.h>

#include "base/json_path.h"
#include "base/json_text.h"
#include "base/name_set.h"
#include "jobs/visit.h"

enum { MAX_LISTED_CANDIDATES = 20 };

struct name_search {
	struct arena *arena;
	const struct selector *selector;
	struct name_set candidates; /* for each name that is sought, its struct named_jobs */
	struct strings ids;         /* those among the names that a link may lead from */
	bool needs_scan;
};

static void offer(struct visit *visit, const char *name, const struct record *record)
{
	struct arena *a = visit->arena;
	visit_send(visit,
	    json_pack("{s:o, s:o, s:o}", "name", json_from_text(a, name), "key",
	        json_from_text(a, record->key), "id", json_from_text(a, record_id(a, record))));
}

static void offer_if_named(struct arena *a, struct visit *visit, const struct record *record)
{
	const struct name_search *search = visit->visitor->context;
	struct entry entry = entry_of_record(a, record);
	size_t length = 0;
	const char *number = entry.id ? id_number(entry.id, &length) : NULL;
	const char *names[] = { entry.key, record->group_key, entry.gateway_id, number,
		number ? arena_strndup(a, number, length) : NULL };
	struct strings offered = { 0 };
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (!names[i] || !name_set_get(&search->candidates, names[i]) ||
		    strings_contain(&offered, names[i]) ||
		    !selector_matches_person(a, search->selector, &entry))
			continue;
		strings_add(a, &offered, names[i]);
		offer(visit, names[i], record);
	}
}

static enum outcome look_in_account(struct visit *visit)
{
	const struct name_search *search = visit->visitor->context;
	if (!store_check(visit->arena, visit->store, visit->diags))
		return OUTCOME_TRY_LATER;
	FOR_EACH (id, &search->ids) {
		struct record *record = NULL;
		record_for_id(visit->arena, visit->store, *id, &record,
		    &(struct diags){ .arena = visit->arena });
		if (record && record->key)
			offer(visit, *id, record);
	}
	struct strings keys =
	    search->needs_scan ? record_keys(visit->arena, visit->store) : (struct strings){ 0 };
	FOR_EACH (key, &keys) {
		struct arena *a = arena_new();
		const struct record *record = record_open(a, visit->store, *key);
		if (record)
			offer_if_named(a, visit, record);
		arena_free(a);
	}
	return OUTCOME_OK;
}

static void take_candidate(void *context, const struct holder *holder, json_t *row)
{
	struct name_search *search = context;
	struct arena *a = search->arena;
	struct named_jobs *found = name_set_get(&search->candidates, json_text_at(row, "name"));
	const char *id = json_text_at(row, "id");
	if (found)
		VECTOR_PUSH(a, found,
		    (struct named_job){ 0, *holder, arena_strdup(a, json_text_at(row, "key")),
		        *id ? arena_strdup(a, id) : NULL });
}

/* Only root looks further than its own account for an id, and only if that has no such job. */
static bool is_own_id(const struct invocation *call, const char *id)
{
	struct arena *a = call->arena;
	struct record *record = NULL;
	if (geteuid() == 0)
		record_for_id(
		    a, store_of_caller(a, call->site), id, &record, &(struct diags){ .arena = a });
	return geteuid() != 0 || (record && record->key);
}

static enum outcome find_candidates(const struct invocation *call, struct name_search *search)
{
	struct arena *a = call->arena;
	FOR_EACH (name, &search->selector->names) {
		bool is_id = is_job_id(a, *name);
		if ((is_id && !search->selector->user && is_own_id(call, *name)) ||
		    name_set_add(&search->candidates, *name, ARENA_NEW(a, struct named_jobs)))
			continue;
		if (is_id)
			strings_add(a, &search->ids, *name);
		search->needs_scan |= !is_id;
	}
	if (!search->candidates.name_count)
		return OUTCOME_OK;
	struct holders holders = { 0 };
	struct visitor visitor = { look_in_account, take_candidate, NULL, search };
	enum outcome outcome = selection_find_accounts(call, search->selector, true, &holders);
	FOR_EACH (holder, &holders)
		outcome = outcome_combine(
		    outcome, visit_account(a, call->site, holder, &visitor, call->diags));
	return outcome;
}

static void report_ambiguous(
    const struct invocation *call, const char *name, const struct named_jobs *found)
{
	struct arena *a = call->arena;
	diag_error(call->diags, NOWHERE, "ambiguous-id", "%s could mean %zu jobs",
	    string_excerpt(a, name), found->count);
	diag_hint(call->diags, "give the whole id, or add --user");
	for (size_t i = 0; i < found->count && i < MAX_LISTED_CANDIDATES; i++) {
		const struct named_job *job = &found->items[i];
		diag_note(call->diags, NOWHERE, "ambiguous-id", "%s of %s (key %s)",
		    job->id ? job->id : "a broken-off submission", job->holder.name, job->key);
	}
}

enum outcome job_names_resolve(const struct invocation *call, const struct selection *selection,
    bool may_miss, struct named_jobs *jobs)
{
	struct arena *a = call->arena;
	const struct strings *names = &selection->selector.names;
	struct name_search search = { a, &selection->selector, .candidates.arena = a };
	enum outcome of_search = find_candidates(call, &search);
	enum outcome outcome = OUTCOME_OK;
	for (size_t i = 0; i < names->count; i++) {
		const char *name = names->items[i];
		const struct named_jobs *found = name_set_get(&search.candidates, name);
		bool is_id = is_job_id(a, name);
		if (found && found->count > 1) {
			report_ambiguous(call, name, found);
			outcome = OUTCOME_USAGE;
		} else if (found && of_search != OUTCOME_OK && !(is_id && found->count)) {
			return of_search; /* the account that could not be searched may have it too
			                   */
		} else if (found && found->count) {
			struct named_job job = found->items[0];
			job.position = i;
			job.key = is_id ? NULL : job.key;
			job.id = is_id ? name : job.id;
			VECTOR_PUSH(a, jobs, job);
		} else if (is_id && !(found && may_miss)) {
			VECTOR_PUSH(
			    a, jobs, (struct named_job){ i, { .id = geteuid() }, NULL, name });
		} else if (!may_miss) {
			diag_error(call->diags, NOWHERE, "bad-id",
			    "%s is not a job id, nor any job's number, key or gateway's id",
			    string_excerpt(a, name));
			diag_hint(call->diags, "submit prints ids such as sge/20261225151924/4711");
			outcome = OUTCOME_USAGE;
		}
	}
	return outcome;
}
