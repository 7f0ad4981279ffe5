#include "backends/sge/options.h"

/* The shortcuts of the complexes that Grid Engine ships. A site's own are known only to a snapshot.
 */
static const char *full_name(const char *resource)
{
	static const struct config_entry shortcuts[] = { { "a", "arch" }, { "h", "hostname" },
		{ "q", "qname" }, { "s", "slots" }, { "p", "num_proc" }, { "mf", "mem_free" },
		{ "mt", "mem_total" }, { "vf", "virtual_free" }, { "vt", "virtual_total" } };
	for (size_t i = 0; i < COUNT_OF(shortcuts); i++)
		if (string_equals(resource, shortcuts[i].name))
			return shortcuts[i].value;
	return resource;
}

void sge_read_options(
    struct arena *a, const char *text, struct span from, struct scheduler_options *options)
{
	struct scheduler_options written = options_split(a, text, from, NULL);
	size_t first_added = options->count;
	bool is_soft = false;
	FOR_EACH (option, &written) {
		bool is_list = string_equals(option->name, "-l");
		is_soft = string_equals(option->name, "-soft") ||
		    (is_soft && !string_equals(option->name, "-hard"));
		if (is_soft && (is_list || string_equals(option->name, "-q")))
			continue;
		if (is_list)
			options_add_list(a, option, "", options);
		else
			VECTOR_PUSH(a, options, *option);
	}
	for (size_t i = first_added; i < options->count; i++)
		options->items[i].name = full_name(options->items[i].name);
}
