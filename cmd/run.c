/* Cray's mrun: an ordinary job on whole nodes, whose program starts the ranks. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "backends/wrapper/shell.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/units.h"
#include "cmd/run_watch.h"
#include "jobs/submit.h"
#include "store/store.h"
#include "translators/fingerprint.h"
#include "translators/read/job_reader.h"
#include "translators/sizes.h"
#include "translators/words.h"

enum { MAX_RANKS = 100000 };

extern const char embedded_cmd_run_first_node_sh[];
extern const char embedded_cmd_run_each_node_sh[];

struct request {
	int64_t nodes;
	int64_t ranks_each;
	int64_t wall_s;
	int64_t ram_mib;
	const char *input_to;
	const char *key;
	const char *directory;
};

static enum outcome read_input_options(const struct invocation *call, struct request *r)
{
	const char *to = option_is_given(call, "input-to") ? option_text(call, "input-to") : "all";
	int64_t rank;
	if (option_is_given(call, "input-to") && !option_is_given(call, "input") &&
	    !string_equals(to, "none"))
		return usage_error(call, "--input-to needs --input FILE");
	if (parse_integer(to, &rank) && rank >= 0 && rank < r->nodes * r->ranks_each)
		to = format_integer(call->arena, rank);
	else if (!string_equals(to, "all") && !string_equals(to, "none"))
		return usage_error(call, "--input-to takes all, none or a rank from 0 to %" PRId64,
		    r->nodes * r->ranks_each - 1);
	r->input_to = option_is_given(call, "input") ? to : "none";
	return OUTCOME_OK;
}

static enum outcome read_request(const struct invocation *call, struct request *r)
{
	const char *time = option_text(call, "time");
	const char *memory = option_text(call, "mem");
	int64_t ram_bytes = 0;
	if (!call->operands.count)
		return usage_error(call, "run needs a command");
	if (!option_integer(call, "nodes", 1, JOB_MAX_NODES, &r->nodes) ||
	    !option_integer(call, "ntasks-per-node", 1, MAX_RANKS, &r->ranks_each))
		return OUTCOME_USAGE;
	if (r->nodes * r->ranks_each > MAX_RANKS)
		return usage_error(call, "run starts at most %d tasks", MAX_RANKS);
	if (time &&
	    (!parse_duration_s(time, &r->wall_s) || r->wall_s < 1 || r->wall_s > JOB_MAX_WALL_S))
		return usage_error(call, "--time takes seconds, or a time such as 90m or 48:00:00");
	if (memory &&
	    (!parse_size_bytes(memory, MIB_BYTES, &ram_bytes) || ram_bytes < 1 ||
	        ram_bytes > JOB_MAX_MIB * MIB_BYTES))
		return usage_error(call, "--mem takes MiB, or a size such as 2G");
	r->ram_mib = divide_up(ram_bytes, MIB_BYTES);
	FOR_EACH (variable, option_values(call, "env"))
		if (!is_variable_name(
		        arena_strndup(call->arena, *variable, strcspn(*variable, "="))))
			return usage_error(call, "--env takes NAME or NAME=VALUE");
	r->key = option_is_given(call, "id") ? option_text(call, "id") : key_generate(call->arena);
	if (!key_can_be_chosen(r->key))
		return usage_error(call,
		    "--id takes up to %d letters, digits and . _ -, and starts with no . or -",
		    KEY_CHOSEN_MAX_BYTES);
	const struct store *store = store_of_caller(call->arena, call->site);
	r->directory = path_join(call->arena, store_job_dir(call->arena, store, r->key), "ranks");
	return read_input_options(call, r);
}

static void note_what_stays_here(const struct invocation *call)
{
	int waiting_bytes = 0;
	if (!option_is_given(call, "input") && !option_is_given(call, "input-to") &&
	    !isatty(STDIN_FILENO) && ioctl(STDIN_FILENO, FIONREAD, &waiting_bytes) == 0 &&
	    waiting_bytes > 0)
		diag_note(call->diags, NOWHERE, "not-passed-on",
		    "the tasks do not get this standard input; give them a file with --input");
	FOR_EACH (variable, option_values(call, "env"))
		if (!strchr(*variable, '=') && !getenv(*variable))
			diag_note(call->diags, NOWHERE, "not-passed-on",
			    "--env names %s, which is not set here", *variable);
}

static void add_line(struct shell *sh, const char *source, const char *quoted)
{
	text_add(&sh->text, source);
	shell_add_quoted(sh, quoted);
	text_add(&sh->text, "\n");
}

static const char *node_script(const struct invocation *call, const struct request *r)
{
	struct arena *a = call->arena;
	struct shell sh = { .text.arena = a };
	text_printf(&sh.text, "%scebatch_nodes=%" PRId64 " cebatch_ranks_each=%" PRId64 "\n",
	    shell_preamble, r->nodes, r->ranks_each);
	add_line(&sh, "cebatch_directory=", r->directory);
	add_line(&sh, "cebatch_start_dir=", path_absolute(a, "."));
	add_line(&sh, "cebatch_input_to=", r->input_to);
	text_add(&sh.text, "cebatch_command() {\n");
	FOR_EACH (variable, option_values(call, "env")) {
		if (strchr(*variable, '='))
			add_line(&sh, "\texport ", *variable);
		else if (getenv(*variable))
			add_line(&sh, "\texport ",
			    arena_printf(a, "%s=%s", *variable, getenv(*variable)));
	}
	text_add(&sh.text, "\texec");
	FOR_EACH (word, &call->operands) {
		text_add(&sh.text, " ");
		shell_add_quoted(&sh, *word);
	}
	text_printf(&sh.text, "\n}\n%s", embedded_cmd_run_each_node_sh);
	return text_string(&sh.text);
}

static void fill_payload(
    const struct invocation *call, const struct request *r, struct payload *payload)
{
	struct arena *a = call->arena;
	const char *input = string_equals(r->input_to, "none") ? NULL : option_text(call, "input");
	const char *arguments[] = { "-c", embedded_cmd_run_first_node_sh, "cebatch-run",
		r->directory, format_integer(a, r->nodes),
		format_integer(a, r->nodes * r->ranks_each), input ? path_base_name(input) : "",
		node_script(call, r) };
	payload->main.executable.text = "/bin/sh";
	payload->main.path = word_literal(a, "/bin/sh");
	for (size_t i = 0; i < COUNT_OF(arguments); i++)
		VECTOR_PUSH(a, &payload->main.arguments, word_literal(a, arguments[i]));
	if (input)
		VECTOR_PUSH(a, &payload->inputs, (struct input){ .source = input });
}

static struct job *job_of(const struct invocation *call, const struct request *r)
{
	struct arena *a = call->arena;
	struct job *job = job_new(a, call->site, NOWHERE);
	struct demand demand = { .remarks.arena = a };
	job->name.text = path_base_name(call->operands.items[0]);
	job->shape.hosts = amount_of(r->nodes, NOWHERE, "--nodes");
	job->shape.cores_on_each_host = amount_of(r->ranks_each, NOWHERE, "--ntasks-per-node");
	job->shape.cores =
	    amount_of(r->nodes * r->ranks_each, NOWHERE, "--nodes and --ntasks-per-node");
	if (!option_is_given(call, "shared"))
		job->shape.whole_nodes = amount_of(true, NOWHERE, "run takes whole nodes");
	if (r->wall_s)
		demand.of[RESOURCE_WALL_S][PER_JOB] = amount_of(r->wall_s, NOWHERE, "--time");
	if (r->ram_mib)
		demand.of[RESOURCE_RAM_MIB][PER_HOST] = amount_of(r->ram_mib, NOWHERE, "--mem");
	VECTOR_PUSH(a, &job->alternatives, demand);
	fill_payload(call, r, &job->payload);
	return sizes_resolve(a, &job->shape, &demand, &job->sizes, call->diags) ? job : NULL;
}

static bool check_plan(
    const struct invocation *call, const struct request *r, const struct prepared_job *prepared)
{
	const struct layout *layout = &prepared->plan->sizes.layout;
	if (!prepared->is_shared ||
	    (backend_has(backend_named(prepared->plan->backend), BACKEND_STAGES) &&
	        setting_is(&call->site->site_staging, "scp")))
		return diag_error(call->diags, call->site->site_shared_filesystem.at,
		    "not-supported", "run needs a spool_dir that the nodes share with this host");
	if (r->nodes > 1 &&
	    !backend_has(backend_named(prepared->plan->backend), BACKEND_STARTS_RANKS))
		return diag_error(call->diags, NOWHERE, "not-supported",
		    "run starts tasks on several nodes only with mesos or marathon, not with %s",
		    prepared->plan->backend);
	if (layout->cores > r->nodes * r->ranks_each)
		diag_note(call->diags, NOWHERE, "whole-nodes",
		    "%s asked for will hold %" PRId64 ": %s with %" PRId64 " each",
		    format_count(call->arena, r->nodes * r->ranks_each, "CPU"), layout->cores,
		    format_count(call->arena, layout->hosts,
		        layout->whole_nodes.is_set ? "exclusive node" : "node"),
		    layout->chunks[0].cores_each);
	return true;
}

/* Of the command line, without the job's directory, which the site file chooses. */
static uint64_t command_line_digest(const struct invocation *call, struct request r)
{
	struct arena *a = call->arena;
	r.directory = "";
	struct text written = { .arena = a };
	text_printf(&written, "%s%" PRId64 " %" PRId64 " %d", node_script(call, &r), r.wall_s,
	    r.ram_mib, option_is_given(call, "shared"));
	for (const char *const *name = (const char *const[]){ "input", "queue", "backend", NULL };
	     *name; name++)
		if (option_is_given(call, *name))
			text_printf(&written, "\n%s=%s", *name, option_text(call, *name));
	return string_digest(text_string(&written));
}

static enum outcome run(struct invocation *call)
{
	struct arena *a = call->arena;
	struct request request = { .nodes = 1, .ranks_each = 1 };
	enum outcome outcome = read_request(call, &request);
	if (outcome != OUTCOME_OK)
		return outcome;
	note_what_stays_here(call);
	struct submit_request job = {
		.site = call->site,
		.job = job_of(call, &request),
		.choices.queue = { option_text(call, "queue"), NOWHERE, "--queue" },
		.prepared.is_dry_run = option_is_given(call, "dry-run"),
		.has_chosen_key = option_is_given(call, "id"),
	};
	if (!job.job)
		return OUTCOME_REFUSED;
	job.prepared.submit_key = submit_key_of(
	    a, &job, request.key, command_line_digest(call, request), &(struct choices){ 0 });
	outcome = submit_prepare(a, &job, call->diags);
	if (outcome != OUTCOME_OK || (job.submission && !check_plan(call, &request, &job.prepared)))
		return outcome_combine(outcome, OUTCOME_REFUSED);
	if (job.submission && option_is_given(call, "explain"))
		submission_explain(job.submission, call->diags);
	diags_print(call->diags, stderr);
	if (job.submission && job.prepared.is_dry_run) {
		fputs(job.submission->text, stdout);
		return OUTCOME_OK;
	}

	if (backend_has(backend_named(call->site->site_backend.text), BACKEND_STARTS_NO_PROGRAMS))
		interrupt_defer();
	outcome = submit_send(a, &job, call->diags);
	interrupt_defer();
	diags_print(call->diags, stderr);
	return outcome == OUTCOME_OK
	    ? run_watch(call, job.record, request.directory, request.nodes * request.ranks_each)
	    : outcome;
}

const struct command run_command = {
	.operands = "COMMAND [ARGUMENT]...",
	.details = "Each task starts in this directory, with its number from 0 in CEBATCH_RANK.\n"
	           "Ctrl-C cancels the job. The exit status is 1 if any task fails.",
	.options = (const struct command_option[]){ { "nodes", "N", "How many nodes. Default: 1.",
	                                                'N' },
	    { "ntasks-per-node", "N", "How many tasks start on each. Default: 1.", 0 },
	    { "shared", NULL, "Take one core for each task, instead of whole nodes.", 0 },
	    { "time", "TIME", "The wall time: seconds, or a time such as 90m.", 't' },
	    { "mem", "SIZE", "RAM on each node: MiB, or a size such as 2G.", 0 },
	    { "queue", "QUEUE", "Use this queue; on Mesos, this role.", 0 },
	    { "input", "FILE", "The tasks' standard input. Default: none.", 'i' },
	    { "input-to", "WHO", "Who reads it: all, none, or one rank. Default: all.", 0 },
	    { "env", "NAME[=VALUE]", "Give the tasks this variable. The option may repeat.", 0 },
	    { "label", NULL, "Start each line of output with its task's rank.", 'l' },
	    { "id", "KEY", "Run at most once for this key; a repeat shows the same job.", 0 },
	    { "explain", NULL, "Say for each request where it comes from.", 0 }, OPTION_STRICT,
	    OPTION_DRY_RUN, { 0 } },
	.stops_at_operand = true,
	.run = run,
};
