#include "backends/common/directive_clash.h"

static bool clashes(const struct scheduler_options *own, const struct scheduler_options *raw)
{
	FOR_EACH (ours, own)
		FOR_EACH (theirs, raw)
			if (string_equals(ours->name, theirs->name) &&
			    !string_equals(ours->value, theirs->value))
				return true;
	return false;
}

void warn_of_directive_clashes(const struct submission *s, const struct plan *plan,
    option_reader *read_options, struct diags *d)
{
	FOR_EACH (raw, &plan->raw_directives) {
		struct scheduler_options raw_options = { 0 };
		read_options(
		    s->arena, submission_without_prefix(s, raw->text), raw->from, &raw_options);
		FOR_EACH (own, &s->directives) {
			struct scheduler_options own_options = { 0 };
			read_options(s->arena, own->text, own->from, &own_options);
			/* A directive without a place is housekeeping, which a site may well
			 * override. */
			if (!own->from.src || !clashes(&own_options, &raw_options))
				continue;
			diag_warning(d, raw->from, "directive-clash",
			    "this directive of %s competes with %s, and the scheduler keeps only "
			    "one",
			    raw->how, own->text);
			diag_hint(d, "use the rule's keys, such as queue or default_wall_seconds");
		}
	}
}
