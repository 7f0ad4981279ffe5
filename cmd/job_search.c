#include "cmd/job_search.h"

#include "cmd/job_walk.h"

struct searcher {
	struct history history;
	entry_taker *take;
	void *context;
};

/* An account can edit its record, but not what the history already has of it. */
static void take_live(void *context, const struct holder *holder, json_t *row)
{
	const struct searcher *searcher = context;
	struct arena *a = arena_new();
	struct entry entry = entry_from_json(a, row);
	entry.uid = holder->id;
	if (!history_contains(&searcher->history, &entry))
		searcher->take(searcher->context, a, &entry);
	arena_free(a);
}

enum outcome job_search(const struct invocation *call, const struct selector *selector,
    entry_taker *take, void *context)
{
	struct searcher searcher = { .take = take, .context = context };
	enum outcome outcome =
	    history_open(call->arena, call->site, false, &searcher.history, call->diags);
	history_search(&searcher.history, selector, take, context);
	struct job_walk walk = {
		.selection = { *selector, .has_selector = true, .takes_every_namesake = true },
		.work = job_batch_send_entries,
		.take = take_live,
		.context = &searcher,
	};
	outcome = outcome_combine(outcome, job_walk_run(call, &walk));
	return outcome_combine(history_close(&searcher.history, call->diags), outcome);
}
