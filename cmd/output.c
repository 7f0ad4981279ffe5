#include <stdio.h>
#include <stdlib.h>

#include "backends/json_text.h"
#include "backends/outputs.h"
#include "base/files.h"
#include "base/units.h"
#include "cmd/job_list.h"

static void print_fetched(
    const struct invocation *call, const struct record *record, const struct strings *paths)
{
	struct arena *a = call->arena;
	FOR_EACH (path, paths) {
		if (option_is_given(call, "json"))
			puts(json_to_text(a,
			    json_pack("{s:s, s:o}", "id", record_id(a, record), "path",
			        json_from_text(a, *path)),
			    JSON_COMPACT));
		else
			puts(string_printable(a, *path));
	}
}

static enum outcome output(struct invocation *call)
{
	struct arena *a = call->arena;
	const char *root =
	    option_is_given(call, "output-dir") ? option_text(call, "output-dir") : ".";
	struct job_list jobs = { 0 };
	if (option_is_given(call, "proxy"))
		setenv("X509_USER_PROXY", option_text(call, "proxy"), true);
	enum outcome outcome = job_list_from_operands(call, &jobs);
	if (outcome != OUTCOME_OK)
		return outcome;

	for (size_t i = 0; i < jobs.count; i++) {
		struct strings fetched = { 0 };
		const char *directory =
		    jobs.count > 1 ? path_join(a, root, format_integer(a, (int64_t)i)) : root;
		outcome = outcome_combine(outcome,
		    outputs_fetch(a, call->site, &jobs.items[i], directory,
		        option_is_given(call, "dry-run"), &fetched, call->diags));
		print_fetched(call, jobs.items[i].record, &fetched);
	}
	return outcome;
}

const struct command output_command = {
	.operands = "ID...",
	.details = "Prints the path of each file. Several jobs, and an array's tasks, get a folder "
	           "each,\nnumbered from 0.",
	.options =
	    (const struct command_option[]){
	        { "output-dir", "DIR", "Where to put the files. Default: the current directory.",
	            0 },
	        OPTION_PROXY, OPTION_DRY_RUN, OPTION_JSON, { 0 } },
	.run = output,
};
