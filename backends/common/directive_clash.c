#include "backends/common/directive_clash.h"

#include <string.h>

/* What a directive sets: "-q" and "-l mem" for "-q long -l mem=2gb", "--time" for "--time=5". */
static struct strings subjects_of(struct arena *a, const char *directive)
{
	struct strings subjects = { 0 };
	struct strings words = strings_split(a, directive, BLANKS ",");
	const char *list_option = NULL;
	FOR_EACH (word, &words) {
		const char *name = arena_strndup(a, *word, strcspn(*word, "="));
		if (string_equals(name, "-l") || string_equals(name, "-W")) {
			list_option = name;
		} else if (*name == '-') {
			list_option = NULL;
			strings_add(a, &subjects, name);
		} else if (list_option) {
			strings_add(a, &subjects, arena_printf(a, "%s %s", list_option, name));
		}
	}
	return subjects;
}

static bool clashes(struct arena *a, const struct directive *own, const char *raw)
{
	/* A directive without a place is housekeeping, which a site may well override. */
	if (!own->from.src || string_ends_with(raw, own->text))
		return false;
	struct strings own_subjects = subjects_of(a, own->text);
	struct strings raw_subjects = subjects_of(a, raw);
	FOR_EACH (subject, &own_subjects)
		if (strings_contain(&raw_subjects, *subject))
			return true;
	return false;
}

void warn_of_directive_clashes(const struct submission *s, const struct plan *plan, struct diags *d)
{
	FOR_EACH (raw, &plan->raw_directives) {
		FOR_EACH (own, &s->directives) {
			if (!clashes(s->arena, own, raw->text))
				continue;
			diag_warning(d, raw->from, "directive-clash",
			    "this directive of %s competes with %s, and the scheduler keeps only "
			    "one",
			    raw->how, own->text);
			diag_hint(d, "use the rule's keys, such as queue or default_wall_seconds");
		}
	}
}
