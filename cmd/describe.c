#include <stdio.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/context.h"
#include "translators/fields.h"
#include "translators/fields_json.h"
#include "translators/read/job_reader.h"

static enum outcome describe_file(struct arena *a, const struct invocation *call,
    struct caller_credentials credentials, const char *path)
{
	struct diags d = { .arena = a,
		.warnings_are_errors = call->diags->warnings_are_errors,
		.refusals_are_warnings = true };
	struct jobs jobs = { 0 };
	enum outcome outcome = OUTCOME_OK;
	const struct source *src = command_read_source(a, path, &outcome, &d);
	if (src)
		jobs_read(
		    &(struct job_reading){ a, &d, call->site, .missing_files_are_warnings = true },
		    src, &jobs);
	FOR_EACH (job, &jobs)
		diags_append(&d, &(*job)->alternatives.items[0].remarks);
	if (d.error_count)
		outcome = outcome_combine(outcome, OUTCOME_REFUSED);

	diags_print(&d, stderr);

	for (size_t i = 0; outcome == OUTCOME_OK && i < jobs.count; i++) {
		job_take_credentials(jobs.items[i], credentials);
		struct plan plan = plan_as_asked(call->site, jobs.items[i]);
		puts(fields_as_json(a, fields_of(a, &plan)));
	}
	return outcome;
}

static enum outcome describe(struct invocation *call)
{
	/* For fewer writes. It must last until the program ends. */
	static char output_buffer[64 * 1024];
	struct caller_credentials credentials;
	if (!call->operands.count)
		return usage_error(call, "describe needs a JDL file, or - for standard input");
	enum outcome outcome = command_read_credentials(call, &credentials);
	if (outcome != OUTCOME_OK)
		return outcome;
	diags_print(call->diags, stderr);
	if (!isatty(STDOUT_FILENO))
		setvbuf(stdout, output_buffer, _IOFBF, sizeof output_buffer);
	FOR_EACH (path, &call->operands) {
		struct arena *a = arena_new();
		outcome = outcome_combine(outcome, describe_file(a, call, credentials, *path));
		arena_free(a);
	}
	return outcome;
}

const struct command describe_command = {
	.operands = "FILE...",
	.details = "Shows what a job asks for, before site rules. Rules test these same fields.",
	.options = (const struct command_option[]){ OPTION_STRICT, OPTION_DIALECT, OPTION_PROXY,
	    OPTION_TOKEN, OPTION_JSON, { 0 } },
	.run = describe,
};
