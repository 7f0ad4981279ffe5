#include "gateway/hook_limits.h"

/* The options for one limit. The stock hook for Grid Engine asks for RAM with s_vmem. */
static const char *const rivals[] = {
	"h_rt s_rt walltime --time",
	"h_cpu s_cpu cput pcput",
	"h_rss s_rss s_vmem mem pmem --mem --mem-per-cpu --mem-per-gpu",
	"h_vmem s_vmem vmem pvmem",
};

static bool competes(const char *name, const struct scheduler_option *own)
{
	bool holds_memory = string_equals(own->name, "select") && strstr(own->value, ":mem=");
	const char *own_name = holds_memory ? "mem" : own->name;
	/* Every PBS job has one of these, and hooks set them to ask for cores or a kind of node. */
	bool is_shape = string_is_one_of(own_name, "nodes select");
	/* Resources have no dash. A site may count RAM with any of them. */
	if (*name != '-' && !is_shape && string_equals(name, own->name))
		return true;
	for (size_t i = 0; i < COUNT_OF(rivals); i++)
		if (string_is_one_of(name, rivals[i]) && string_is_one_of(own_name, rivals[i]))
			return true;
	return false;
}

static bool is_taken(const struct scheduler_option *option, const struct scheduler_options *own)
{
	FOR_EACH (ours, own)
		if (competes(option->name, ours))
			return true;
	return false;
}

size_t hook_option_length(const char *text)
{
	char quote = 0;
	const char *c = text;
	for (; *c && (quote || !strchr(BLANKS, *c) || c[1] != '-' || strspn(c + 2, DIGITS)); c++) {
		if (*c == quote)
			quote = 0;
		else if (!quote && strchr("\"'", *c))
			quote = *c;
	}
	return (size_t)(c - text) + (*c != '\0');
}

const char *hook_limits_remove(struct arena *a, const struct backend *backend,
    const char *directive, const struct scheduler_options *own, struct diags *d)
{
	struct text kept = { .arena = a };
	for (size_t length; *directive; directive += length) {
		length = hook_option_length(directive);
		const char *written = arena_strndup(a, directive, length);
		struct scheduler_options options = { 0 };
		struct text others = { .arena = a };
		bool has_lost = false;
		backend->read_options(a, written, NOWHERE, &options);
		FOR_EACH (option, &options) {
			if (!is_taken(option, own)) {
				text_printf(&others, "%s ", option->origin.text);
				continue;
			}
			has_lost = true;
			diag_note(d, NOWHERE, "site-hook",
			    "%s from the site's hook is left out, as cebatch sets that limit",
			    option->origin.text);
		}
		text_add(&kept, has_lost ? text_string(&others) : written);
	}
	return string_trim(a, text_string(&kept));
}
