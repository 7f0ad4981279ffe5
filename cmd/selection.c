#include "cmd/selection.h"

#include <unistd.h>

#include "base/module.h"
#include "base/units.h"

static const struct command_option selectors[] = { OPTIONS_TO_SELECT };

static enum outcome read_states(const struct invocation *call, unsigned *states)
{
	struct arena *a = call->arena;
	struct strings names =
	    strings_split(a, strings_join(a, option_values(call, "state"), ","), ", ");
	if (option_is_given(call, "state") && !names.count)
		return usage_error(call, "--state needs a value");
	FOR_EACH (name, &names) {
		enum job_state state = entry_state(&(struct entry){ .state = *name });
		if (!string_equals(job_state_name(state), *name))
			return usage_error(call,
			    "--state takes pending, held, running, done, failed, cancelled and "
			    "unknown, not %s",
			    string_excerpt(a, *name));
		*states |= 1U << state;
	}
	return OUTCOME_OK;
}

enum outcome selection_read(const struct invocation *call, struct selection *selection)
{
	*selection = (struct selection){ .selector = {
		                             .names = call->operands,
		                             .user = option_text(call, "user"),
		                             .vo = option_text(call, "vo"),
		                             .subject = option_text(call, "subject"),
		                             .token_subject = option_text(call, "token-subject"),
		                             .queue = option_text(call, "in-queue"),
		                             .host = option_text(call, "host"),
		                         } };
	struct selector *selector = &selection->selector;
	for (const struct command_option *option = selectors;
	     option < selectors + COUNT_OF(selectors); option++) {
		selection->has_selector |= option_is_given(call, option->name);
		if (!option->value_name || string_equals(option->name, "state"))
			continue;
		/* An unset variable in a script must not widen a cancel. */
		if (string_equals(option_text(call, option->name), ""))
			return usage_error(call, "--%s needs a value", option->name);
		if (option_values(call, option->name)->count > 1)
			return usage_error(call, "--%s can be given only once", option->name);
	}
	if (!option_moment(call, "since", BACKWARD, &selector->since_epoch_s) ||
	    !option_moment(call, "until", BACKWARD, &selector->until_epoch_s))
		return OUTCOME_USAGE;
	if (option_is_given(call, "until"))
		selector->until_epoch_s =
		    larger_of(selector->until_epoch_s, 0) + 1; /* with that second */
	if (selector->until_epoch_s && selector->since_epoch_s >= selector->until_epoch_s)
		return usage_error(call, "--since must not come after --until");
	return read_states(call, &selector->states);
}

static bool is_named(struct arena *a, const struct holder *holder, const char *user)
{
	return string_equals(user, holder->name) ||
	    string_equals(user, format_integer(a, holder->id));
}

enum outcome selection_find_accounts(const struct invocation *call, const struct selector *selector,
    bool is_wide, struct holders *holders)
{
	struct arena *a = call->arena;
	if (!is_wide || geteuid() != 0) {
		VECTOR_PUSH(a, holders, holder_of_caller(a));
		if (option_is_given(call, "all-users") ||
		    (selector->user && !is_named(a, holders->items, selector->user)))
			diag_warning(call->diags, NOWHERE, "other-account",
			    "only root can see the jobs of other accounts");
		return OUTCOME_OK;
	}
	struct holders all = { 0 };
	bool is_whole = holders_find(a, call->site, &all, call->diags);
	FOR_EACH (holder, &all)
		if (!selector->user || is_named(a, holder, selector->user))
			VECTOR_PUSH(a, holders, *holder);
	if (selector->user && !holders->count && is_whole)
		diag_note(call->diags, NOWHERE, "other-account",
		    "no account %s has records of jobs", string_excerpt(a, selector->user));
	/* Once, and not in each account's process. */
	if (all.count > 1)
		module_load("xml", &(struct diags){ .arena = a });
	return is_whole ? OUTCOME_OK : OUTCOME_TRY_LATER;
}
