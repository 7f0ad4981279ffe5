#include "backends/wrapper/wrapper.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "backends/backend.h"
#include "backends/wrapper/shell.h"
#include "base/units.h"
#include "base/uri.h"
#include "translators/words.h"

enum { BASE64_LINE_INPUT_BYTES = 57 };

extern const char embedded_backends_wrapper_job_sh[];
extern const char embedded_backends_wrapper_claim_sh[];
extern const char embedded_backends_wrapper_reset_sh[];
extern const char embedded_backends_wrapper_setup_sh[];
extern const char embedded_backends_wrapper_cgroup_sh[];
extern const char embedded_backends_wrapper_notice_sh[];
extern const char embedded_backends_wrapper_processes_sh[];
extern const char embedded_backends_wrapper_outputs_sh[];
extern const char embedded_backends_wrapper_limits_sh[];
extern const char embedded_backends_wrapper_archives_sh[];
extern const char embedded_backends_wrapper_transfers_sh[];
extern const char embedded_backends_wrapper_tokens_sh[];
extern const char embedded_backends_wrapper_staging_sh[];
extern const char embedded_backends_wrapper_hosts_sh[];
extern const char embedded_backends_wrapper_other_host_sh[];

/* Which of the wrapper's optional parts a job needs. */
struct parts {
	bool archives;
	bool outputs;
	bool limits;
	bool transfers;
	bool tokens;
	bool staging;
	bool hosts;
};

static void add(struct shell *sh, const char *source)
{
	text_add(&sh->text, source);
}

static void add_if_set(struct shell *sh, const char *source)
{
	add(sh, source ? source : "");
}

static void add_argument(struct shell *sh, const char *text)
{
	add(sh, " ");
	shell_add_quoted(sh, text);
}

static void assign(struct shell *sh, const char *name, const char *text)
{
	text_printf(&sh->text, "cebatch_%s=", name);
	shell_add_quoted(sh, text);
	add(sh, "\n");
}

static void assign_amount(struct shell *sh, const char *name, struct amount amount)
{
	assign(sh, name, amount.is_set ? format_integer(sh->text.arena, amount.value) : "");
}

static void add_task(
    struct shell *sh, const struct parameters *parameters, const struct wrapper_host *host)
{
	/* An array of one task is submitted as a plain job, because OpenPBS refuses it. */
	if (parameters->task_count > 1)
		text_printf(&sh->text, "cebatch_task=$((%s - 1))\n", host->array_index);
	else
		add(sh, "cebatch_task=0\n");
	assign(sh, "is_array", parameters->task_count ? "yes" : "");

	if (parameters->values.count) {
		add(sh, "case $cebatch_task in\n");
		for (size_t task = 0; task < parameters->values.count; task++) {
			text_printf(&sh->text, "%zu) cebatch_parameter=", task);
			shell_add_quoted(sh, parameters->values.items[task]);
			add(sh, " ;;\n");
		}
		add(sh, "esac\n");
	} else if (parameters->task_count) {
		text_printf(&sh->text,
		    "cebatch_parameter=$((%" PRId64 " + cebatch_task * %" PRId64 "))\n",
		    parameters->start, parameters->step);
	}
}

static void add_places(
    struct shell *sh, const struct prepared_job *prepared, const struct wrapper_host *host)
{
	const char *scratch = prepared->plan->scratch_dir.text;
	assign(sh, "tag", prepared->tag);
	assign(sh, "job_dir", prepared->is_shared ? prepared->job_dir : "");
	add(sh, "cebatch_output_dir=");
	shell_add_quoted(sh, prepared->is_shared ? prepared->output_dir : "");
	add(sh,
	    prepared->is_shared && prepared->plan->job->parameters.task_count ? "/$cebatch_task\n"
	                                                                      : "\n");
	if (prepared->stays_on_node)
		text_printf(&sh->text,
		    "cebatch_job_dir=%s\ncebatch_output_dir=$cebatch_job_dir/out%s\n",
		    host->sandbox_dir,
		    prepared->plan->job->parameters.task_count ? "/$cebatch_task" : "");
	add(sh, "cebatch_scratch_dir=");
	struct word scratch_dir = word_with_variables(sh->text.arena, scratch ? scratch : "");
	shell_add_word(sh, &scratch_dir);
	add(sh, "\n");
}

/* Returns whether the job may stage. */
static bool add_staging(
    struct shell *sh, const struct prepared_job *prepared, const struct wrapper_host *host)
{
	const struct site *site = prepared->plan->site;
	bool may_stage =
	    host->submit_host && prepared->is_shared && !setting_is(&site->site_staging, "none");
	assign(sh, "staging", may_stage ? site->site_staging.text : "");
	if (!may_stage)
		return false;
	assign(sh, "has_proxy", prepared->plan->job->identity ? "yes" : "");
	if (site->site_submit_host.text)
		assign(sh, "submit_host", site->site_submit_host.text);
	else
		text_printf(&sh->text, "cebatch_submit_host=%s\n", host->submit_host);
	return true;
}

/* On the first host. Where the cores may land anywhere, it may have them all. */
static int64_t planned_cores(const struct layout *layout)
{
	return layout->hosts ? layout->chunks[0].cores_each : layout->cores;
}

/* Returns whether the scheduler must be asked which cores the job has. */
static bool add_cores(struct shell *sh, const struct plan *plan, const struct wrapper_host *host)
{
	struct arena *a = sh->text.arena;
	const struct layout *layout = &plan->sizes.layout;
	const struct memory *ram = &plan->sizes.ram;
	assign(sh, "cores", format_integer(a, layout->cores));
	assign(sh, "planned_cores",
	    layout->hosts != 1 ? format_integer(a, planned_cores(layout)) : "");
	if (layout->hosts == 1 && !layout->whole_nodes.is_set)
		return false;
	assign(sh, "has_whole_nodes", layout->whole_nodes.is_set ? "yes" : "");
	assign(sh, "host_ram_mib", format_integer(a, ram->per_host_mib.value));
	assign(sh, "core_ram_mib", format_integer(a, ram->per_core_mib.value));
	return host->hosts_code != NULL;
}

static void add_helper(struct shell *sh, bool watches_ram)
{
	assign(sh, "watches_other_hosts", watches_ram ? "yes" : "");
	add(sh, "\ncebatch_print_helper() {\n\tcat <<'END_OF_HELPER'\n");
	add(sh, watches_ram ? embedded_backends_wrapper_processes_sh : "");
	add(sh, watches_ram ? embedded_backends_wrapper_limits_sh : "");
	add(sh, embedded_backends_wrapper_other_host_sh);
	add(sh, "END_OF_HELPER\n}\n");
}

/* Returns whether the wrapper has limits of its own to watch. */
static bool add_limits(struct shell *sh, const struct plan *plan, const struct wrapper_host *host)
{
	struct arena *a = sh->text.arena;
	const struct sizes *sizes = &plan->sizes;
	int64_t cores_here = planned_cores(&sizes->layout);
	struct amount ram_mib = memory_on_host(a, &sizes->ram, cores_here);
	struct amount ulimit_kib = memory_on_host(a, &sizes->vmem, cores_here);
	ulimit_kib.is_set &= host->enforces_nothing;
	ulimit_kib.value *= KIB_BYTES;

	struct text enforced = { .arena = a };
	if (host->enforces_nothing && sizes->wall_s.is_set)
		text_add_item(&enforced, " ", "wall");
	if (host->enforces_nothing && sizes->cpu_s.is_set)
		text_add_item(&enforced, " ", "cpu");
	if (plan->site->site_enforce_ram.number && ram_mib.is_set)
		text_add_item(&enforced, " ", "ram");

	assign_amount(sh, "wall_s", sizes->wall_s);
	assign_amount(sh, "cpu_s", sizes->cpu_s);
	assign_amount(sh, "ram_mib", ram_mib);
	assign_amount(sh, "ulimit_kib", ulimit_kib);
	assign(sh, "enforced", text_string(&enforced));
	assign(sh, "soft_signals", host->soft_signals);
	assign(sh, "special_exit_codes", host->special_exit_codes);
	return enforced.length > 0;
}

static void add_transfer_settings(
    struct shell *sh, const struct prepared_job *prepared, bool meets_servers)
{
	const struct site *site = prepared->plan->site;
	assign(sh, "remote_prefix", prepared->remote_prefix);
	assign(sh, "transfer_attempts",
	    format_integer(sh->text.arena, site->site_transfer_attempts.number));
	assign(sh, "transfer_timeout_s",
	    format_integer(sh->text.arena, site->site_transfer_timeout_seconds.number));
	if (meets_servers && site->site_cert_dir.text) {
		add(sh, "export X509_CERT_DIR=");
		shell_add_quoted(sh, site->site_cert_dir.text);
		add(sh, "\n");
	}
}

/* Returns whether the job has a token. That lies in its directory, and never in the script. */
static bool add_token_settings(struct shell *sh, const struct prepared_job *prepared)
{
	struct arena *a = sh->text.arena;
	if (!prepared->plan->job->token || !prepared->is_shared)
		return false;
	char *hosts =
	    arena_strdup(a, strings_join(a, &prepared->plan->site->site_token_hosts.words, " "));
	for (char *c = hosts; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	assign(sh, "has_token", "yes");
	assign(sh, "token_hosts", hosts);
	return true;
}

static bool needs_transfers(const struct prepared_job *prepared)
{
	const struct payload *payload = &prepared->plan->job->payload;
	bool is_needed = !prepared->is_shared && !prepared->stays_on_node;
	is_needed |= payload->additions.needs_transfers;
	FOR_EACH (input, &payload->inputs)
		is_needed |= input->is_remote;
	FOR_EACH (output, &payload->outputs)
		is_needed |= output->destination != NULL;
	return is_needed;
}

/* The program starts from within this function, or what a file declares would end with it. */
static void add_setup_files(struct shell *sh, const struct labels *files)
{
	if (files->count)
		add(sh, "\tcebatch_step=$1\n\tshift\n");
	FOR_EACH (file, files) {
		struct word path = word_with_variables(sh->text.arena, file->text);
		add(sh, "\tcebatch_begin_setup ");
		shell_add_word(sh, &path);
		add(sh, "\n\t. \"$cebatch_setup_file\"\n\tcebatch_end_setup $?\n");
	}
}

static void add_variable(struct shell *sh, const struct variable *variable)
{
	text_printf(&sh->text, "\texport %s=", variable->name);
	shell_add_word(sh, &variable->value);
	add(sh, "\n");
}

static void add_environment(struct shell *sh, const struct plan *plan)
{
	add(sh, "\ncebatch_environment() {\n");
	add_if_set(sh, plan->job->payload.additions.before_environment);
	text_printf(&sh->text, "\texport CEBATCH_CORES=%" PRId64 "\n", plan->sizes.layout.cores);
	if (sh->has_parameter)
		add(sh, "\texport ParameterValue=\"$cebatch_parameter\"\n");
	FOR_EACH (variable, &plan->job->payload.provided)
		add_variable(sh, variable);
	add_setup_files(sh, &plan->setup_files);
	FOR_EACH (variable, &plan->job->payload.environment)
		add_variable(sh, variable);
	add(sh, plan->setup_files.count ? "\t\"$cebatch_step\"\n}\n\n" : "}\n");
	add(sh, plan->setup_files.count ? embedded_backends_wrapper_setup_sh : "");
}

static void add_stream(
    struct shell *sh, const struct payload *payload, const char *path, bool expands_variables)
{
	path = path ? path : "/dev/null";
	if (!expands_variables && strings_contain(&payload->streams_on_submit_host, path)) {
		add(sh, " ");
		shell_add_path(sh, path, true);
		return;
	}
	add(sh, strchr(expands_variables ? "/$" : "/", *path) ? " " : " ./");
	struct word word = expands_variables && *path == '$'
	    ? word_with_variables(sh->text.arena, path)
	    : word_literal(sh->text.arena, path);
	shell_add_word(sh, &word);
}

static void add_program(
    struct shell *sh, const struct plan *plan, const char *name, const struct program *program)
{
	const struct payload *payload = &plan->job->payload;
	if (!program->executable.text)
		return;
	text_printf(&sh->text, "\ncebatch_%s() {\n", name);
	if (program == &payload->main) {
		if (plan->job->shape.is_mpi.value && plan->site->site_mpi_launcher.text)
			assign(sh, "launcher", plan->site->site_mpi_launcher.text);
		add(sh, "\tcebatch_open_streams");
		add_stream(sh, payload, payload->std_input.text, true);
		add_stream(sh, payload, payload->std_output.text, false);
		add_stream(sh, payload, payload->std_error.text, false);
		add(sh, "\n");
	}
	bool uses_shell = plan->site->site_shell_arguments.number && program->arguments_text;
	add(sh, uses_shell ? "\tcebatch_exec_in_shell " : "\tcebatch_exec ");
	shell_add_word(sh, &program->path);
	if (uses_shell)
		add_argument(sh, program->arguments_text);
	for (size_t i = 0; !uses_shell && i < program->arguments.count; i++) {
		add(sh, " ");
		shell_add_word(sh, &program->arguments.items[i]);
	}
	add(sh, "\n}\n");
}

static void add_staged_input(struct shell *sh, const struct staged_input *input, size_t number)
{
	add(sh, "\t");
	if (input->task != EVERY_TASK)
		text_printf(&sh->text, "[ $cebatch_task != %" PRId64 " ] || ", input->task);
	if (!input->contents) {
		text_printf(&sh->text, "$1 %zu", number);
		add_argument(sh, input->name);
		add_argument(sh, input->path);
		text_printf(&sh->text, " %zu\n", input->length);
		return;
	}
	add(sh, "cebatch_unpack_input");
	add_argument(sh, input->name);
	text_printf(&sh->text, " %s <<'END_OF_INPUT'\n", input->is_executable ? "yes" : "no");
	for (size_t done = 0; done < input->length; done += BASE64_LINE_INPUT_BYTES) {
		size_t length =
		    (size_t)smaller_of(BASE64_LINE_INPUT_BYTES, (int64_t)(input->length - done));
		add(sh, bytes_to_base64(sh->text.arena, input->contents + done, length));
		add(sh, "\n");
	}
	add(sh, "END_OF_INPUT\n");
}

/* Returns whether any input may be one. */
static bool add_archives(struct shell *sh, const struct prepared_job *prepared)
{
	struct strings names = { 0 };
	FOR_EACH (input, &prepared->inputs)
		if (input->may_be_archive)
			strings_add(sh->text.arena, &names, input->name);
	FOR_EACH (input, &prepared->plan->job->payload.inputs)
		if (input->is_remote && input->may_be_tree)
			strings_add(
			    sh->text.arena, &names, uri_file_name(sh->text.arena, input->source));
	FOR_EACH (name, &names) {
		add(sh, "\tcebatch_unpack_archive");
		add_argument(sh, *name);
		add(sh, "\n");
	}
	return names.count > 0;
}

/* Returns whether they need archives.sh. */
static bool add_inputs(struct shell *sh, const struct prepared_job *prepared)
{
	bool has_parameter = sh->has_parameter;
	add(sh, "\ncebatch_local_inputs() {\n\t:\n");
	sh->has_parameter = false; /* these are real names already */
	for (size_t i = 0; i < prepared->inputs.count; i++)
		add_staged_input(sh, &prepared->inputs.items[i], i);
	sh->has_parameter = has_parameter;

	add(sh, "}\n\ncebatch_inputs() {\n");
	add_if_set(sh, prepared->plan->job->payload.additions.before_inputs);
	add(sh, "\tcebatch_local_inputs cebatch_copy_input\n");
	FOR_EACH (input, &prepared->plan->job->payload.inputs) {
		if (!input->is_remote)
			continue;
		add(sh, "\tcebatch_fetch_input");
		add_argument(sh, input->source);
		add_argument(sh, uri_file_name(sh->text.arena, input->source));
		add_argument(sh, input->subject);
		add(sh, "\n");
	}
	bool has_archives = add_archives(sh, prepared);
	add(sh, "}\n");
	return has_archives;
}

/* Only now is it known which VO counts. DIRAC files a job without one under "dirac". */
static const char *destination_of(
    struct arena *a, const struct plan *plan, const struct output *output)
{
	const char *vo = plan->submitter.vo;
	if (!output->is_product)
		return output->destination ? output->destination : output->name;
	return string_replace(a, output->destination, JOB_VO_MARK,
	    vo && *vo != '.' ? uri_encode(a, vo, "") : "dirac");
}

static void add_outputs(struct shell *sh, const struct plan *plan)
{
	const struct payload *payload = &plan->job->payload;
	add(sh, "\ncebatch_outputs() {\n\t:\n");
	add_if_set(sh, payload->additions.before_outputs);
	FOR_EACH (output, &payload->outputs) {
		add(sh, output->is_product ? "\tcebatch_save_product" : "\tcebatch_save");
		add_argument(sh, output->pattern);
		if (output->destination)
			add(sh, output->is_directory ? " directory" : " file");
		else
			add(sh, " keep");
		add(sh, " ");
		shell_add_path(
		    sh, destination_of(sh->text.arena, plan, output), output->is_on_submit_host);
		add_argument(sh, output->subject);
		add(sh, " ./");
		shell_add_pattern(sh, output->pattern);
		add(sh, "\n");
	}
	add(sh, "}\n");
}

/* The code is most of a script, so its room is taken once: a collection has thousands of them. */
static void add_code(struct shell *sh, const struct wrapper_host *host, struct parts needed)
{
	const char *parts[] = { embedded_backends_wrapper_job_sh,
		embedded_backends_wrapper_claim_sh, embedded_backends_wrapper_processes_sh,
		embedded_backends_wrapper_cgroup_sh,
		host->gives_notice ? embedded_backends_wrapper_notice_sh : NULL,
		needed.archives ? embedded_backends_wrapper_archives_sh : NULL,
		needed.outputs ? embedded_backends_wrapper_outputs_sh : NULL,
		needed.limits ? embedded_backends_wrapper_limits_sh : NULL,
		needed.transfers ? embedded_backends_wrapper_transfers_sh : NULL,
		needed.transfers && needed.tokens ? embedded_backends_wrapper_tokens_sh : NULL,
		needed.staging ? embedded_backends_wrapper_staging_sh : NULL,
		needed.hosts ? embedded_backends_wrapper_hosts_sh : NULL,
		needed.hosts ? host->hosts_code : NULL, "cebatch_main\n}\n" };
	size_t length = 0;
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		length += parts[i] ? strlen(parts[i]) + 1 : 0;
	text_reserve(&sh->text, length);
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		add(sh, parts[i] ? "\n" : "");
		add(sh, parts[i] ? parts[i] : "");
	}
}

const char *wrapper_render(
    struct arena *a, const struct prepared_job *prepared, const struct wrapper_host *host)
{
	const struct plan *plan = prepared->plan;
	const struct payload *payload = &plan->job->payload;
	struct shell sh = { .text.arena = a };
	struct parts needed = { .outputs = payload->outputs.count > 0,
		.transfers = needs_transfers(prepared) };

	text_printf(&sh.text, "# Written by cebatch for the job with the key %s.\n",
	    prepared->submit_key.key);
	add(&sh, host->login ? "\\unalias -a\n" : ""); /* they would act as the rest is read */
	add(&sh, "{ # so that a script which was cut short fails, and runs nothing\n");
	if (plan->setup_files.count)
		add(&sh, "[ -n \"${BASH_VERSION:-}\" ] || exec /bin/bash \"$0\" \"$@\"\n");
	add_if_set(&sh, host->login);
	add(&sh, host->login || plan->setup_files.count ? embedded_backends_wrapper_reset_sh : "");
	add(&sh, shell_preamble);
	text_printf(&sh.text, "cebatch_job_id=%s\n", host->job_id);
	text_printf(&sh.text, "cebatch_submitter=%s cebatch_restart_count=%s\n",
	    host->submitter ? host->submitter : "''",
	    host->restart_count ? host->restart_count : "0");
	assign(&sh, "may_rerun", plan->rerun.value ? "yes" : "");
	add(&sh, host->setup ? host->setup : "");
	add_task(&sh, &plan->job->parameters, host);
	add_places(&sh, prepared, host);
	needed.staging = add_staging(&sh, prepared, host);
	needed.hosts = add_cores(&sh, plan, host);
	needed.limits = add_limits(&sh, plan, host);
	add_transfer_settings(&sh, prepared, needed.transfers);
	needed.tokens = add_token_settings(&sh, prepared);
	if (needed.hosts)
		add_helper(&sh,
		    needed.limits &&
		        backend_has(backend_named(plan->backend), BACKEND_WATCHES_ALL_HOSTS));

	sh.has_parameter = plan->job->parameters.task_count > 0;
	sh.has_job_id = payload->has_id_marks;
	add_if_set(&sh, payload->additions.definitions);
	add_environment(&sh, plan);
	needed.archives = add_inputs(&sh, prepared);
	add_program(&sh, plan, "prologue", &payload->prologue);
	add_program(&sh, plan, "payload", &payload->main);
	add_program(&sh, plan, "epilogue", &payload->epilogue);
	add_outputs(&sh, plan);

	add_code(&sh, host, needed);
	return text_string(&sh.text);
}
