#include "backends/pbs/options.h"

void pbs_read_options(
    struct arena *a, const char *text, struct span from, struct scheduler_options *options)
{
	struct scheduler_options written = options_split(a, text, from, "fhInVxXz");
	FOR_EACH (option, &written) {
		if (string_equals(option->name, "-l"))
			options_add_list(a, option, "", options);
		else if (string_equals(option->name, "-W"))
			options_add_list(a, option, "-W", options);
		else
			VECTOR_PUSH(a, options, *option);
	}
}
