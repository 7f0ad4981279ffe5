#include "store/prepared_job.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/compat.h"
#include "base/files.h"
#include "base/name_set.h"
#include "base/units.h"
#include "base/uri.h"

struct input_finder {
	struct arena *arena;
	struct diags *diags;
	struct prepared_job *prepared;
	struct name_set paths_by_name;
	int64_t inline_bytes;
	size_t missing_count;
	size_t tree_entries;
};

bool key_is_valid(const char *key)
{
	return string_is_made_of(key, LETTERS DIGITS "._-") && !strchr(".-", *key) &&
	    strlen(key) <= KEY_MAX_BYTES;
}

bool key_can_be_chosen(const char *key)
{
	return key_is_valid(key) && strlen(key) <= KEY_CHOSEN_MAX_BYTES;
}

const char *key_generate(struct arena *a)
{
	uint64_t random[2] = { (uint64_t)monotonic_ms(), (uint64_t)getpid() };
	compat_fill_randomly(random, sizeof random);
	return arena_printf(a, "%016" PRIx64 "%08" PRIx32, random[0], (uint32_t)random[1]);
}

static void report_missing(
    struct input_finder *f, const struct input *input, const char *path, const char *why)
{
	const char *problem = arena_printf(f->arena, "cannot read the input %s: %s", path, why);
	if (f->prepared->is_dry_run)
		diag_warning(f->diags, input->from, "unreadable", "%s", problem);
	else
		diag_error(f->diags, input->from, "unreadable", "%s", problem);
	f->missing_count += !f->prepared->is_dry_run;
	if (*path == '~' || strchr(path, '$'))
		diag_hint(
		    f->diags, "variables and ~ do not expand in InputSandbox; write the path out");
}

static void load_inline(
    struct input_finder *f, const struct input *input, struct staged_input *staged)
{
	const struct setting *limit = &f->prepared->plan->site->site_inline_input_kib;
	size_t room_bytes = (size_t)(limit->number * KIB_BYTES - f->inline_bytes);
	staged->contents = file_read(f->arena, staged->path, room_bytes, &staged->length);
	if (!staged->contents && errno != EFBIG) {
		report_missing(f, input, staged->path, strerror(errno));
	} else if (!staged->contents) {
		diag_error(f->diags, input->from, "input-too-large",
		    "with %s the local inputs pass the %" PRId64 " KiB that can travel in a script",
		    staged->path, limit->number);
		diag_hint(f->diags,
		    "the nodes share no file system with this host; give an https or gsiftp URI, "
		    "or set site.staging = scp");
	} else if (memmem(staged->contents, staged->length, "PRIVATE KEY-----",
	               strlen("PRIVATE KEY-----"))) {
		staged->contents = NULL;
		diag_error(f->diags, input->from, "key-in-script",
		    "%s holds a private key, which must not travel in a script", staged->path);
	} else {
		f->inline_bytes += (int64_t)staged->length;
	}
}

/* False if the name is taken: by this very file, or by another, which is an error. */
static bool take_name(struct input_finder *f, const struct input *input, const char *source,
    const char *name, int64_t task)
{
	struct arena *a = f->arena;
	const char *earlier = task == EVERY_TASK ? NULL : name_set_get(&f->paths_by_name, name);
	if (!earlier)
		earlier = name_set_put(&f->paths_by_name,
		    task == EVERY_TASK ? name : arena_printf(a, "%" PRId64 "/%s", task, name),
		    (void *)source);
	if (earlier && !string_equals(earlier, source) && !file_is_same(earlier, source))
		diag_error(f->diags, input->from, "name-clash", "%s and %s would both be called %s",
		    earlier, source, name);
	return !earlier;
}

static void stage(struct input_finder *f, const struct input *input, const char *path,
    const char *name, int64_t task);

/* Links to directories inside it are not followed, so that no circle of them is. */
static bool stage_directory(
    struct input_finder *f, const struct input *input, const char *path, const char *name)
{
	struct arena *a = f->arena;
	struct stat info;
	struct strings entries = { 0 };
	if (!input->may_be_tree || (strchr(name, '/') ? lstat : stat)(path, &info) != 0 ||
	    !S_ISDIR(info.st_mode) || string_equals(name, "..") ||
	    !directory_list(a, path, &entries))
		return false;
	FOR_EACH (entry, &entries)
		if (++f->tree_entries <= JOB_MAX_SANDBOX_ENTRIES)
			stage(f, input, path_join(a, path, *entry),
			    string_equals(name, ".") ? *entry : path_join(a, name, *entry),
			    EVERY_TASK);
		else if (f->tree_entries == JOB_MAX_SANDBOX_ENTRIES + 1)
			diag_error(f->diags, input->from, "too-large",
			    "the input directories have more than %d entries",
			    JOB_MAX_SANDBOX_ENTRIES);
	return true;
}

static void stage(struct input_finder *f, const struct input *input, const char *path,
    const char *name, int64_t task)
{
	struct arena *a = f->arena;
	struct staged_input staged = { .path = path_absolute(a, path),
		.name = name,
		.task = task,
		.may_be_archive = input->may_be_tree && !strchr(name, '/') };
	if (!take_name(f, input, staged.path, name, task) || stage_directory(f, input, path, name))
		return;

	struct stat info = { 0 };
	if (stat(path, &info) != 0 || access(path, R_OK) != 0)
		report_missing(f, input, path, strerror(errno));
	else if (!S_ISREG(info.st_mode))
		report_missing(f, input, path, "it is not a regular file");
	else if (!f->prepared->is_shared)
		load_inline(f, input, &staged);
	else
		staged.length = (size_t)info.st_size;
	staged.is_executable = info.st_mode & S_IXUSR;
	VECTOR_PUSH(a, &f->prepared->inputs, staged);
}

/* The file of that very name, or else the files that match it as a pattern. */
static struct strings find_files(
    struct input_finder *f, const struct input *input, const char *directory, const char *source)
{
	struct arena *a = f->arena;
	struct strings files = { 0 };
	const char *path = directory ? path_join(a, directory, source) : source;
	if (file_exists(path)) {
		strings_add(a, &files, path);
		return files;
	}
	struct strings matches = paths_matching(
	    a, directory ? path_join(a, path_as_pattern(a, directory), source) : source);
	const char *left_out = NULL;
	FOR_EACH (match, &matches) {
		struct stat info;
		if (stat(*match, &info) == 0 && (input->may_be_tree || !S_ISDIR(info.st_mode)))
			strings_add(a, &files, *match);
		else
			left_out = *match;
	}
	if (files.count && left_out)
		diag_note(f->diags, input->from, "input-left-out",
		    "the pattern also matches %s, which is no file and is left out", left_out);
	return files;
}

static void find_input(
    struct input_finder *f, const struct input *input, const char *source, int64_t task)
{
	const char *base_dir = f->prepared->plan->job->payload.base_dir;
	struct strings files = find_files(f, input, NULL, source);
	if (!files.count && *source != '/' && base_dir)
		files = find_files(f, input, base_dir, source);
	if (!files.count)
		stage(f, input, source, path_base_name(source), task);
	FOR_EACH (file, &files)
		stage(f, input, *file, path_base_name(*file), task);
}

static bool differs_by_task(const struct job *job, const struct input *input)
{
	return job->parameters.task_count && strstr(input->source, JOB_PARAMETER_MARK);
}

/* What all tasks share comes first, so that each task's own names can be checked against it. */
static void find_inputs(struct input_finder *f)
{
	const struct job *job = f->prepared->plan->job;
	FOR_EACH (input, &job->payload.inputs) {
		if (differs_by_task(job, input))
			continue;
		if (input->is_remote)
			take_name(f, input, input->source, uri_file_name(f->arena, input->source),
			    EVERY_TASK);
		else
			find_input(f, input, input->source, EVERY_TASK);
	}
	FOR_EACH (input, &job->payload.inputs) {
		if (input->is_remote || !differs_by_task(job, input))
			continue;
		for (int64_t task = 0;
		     task < job->parameters.task_count && !f->diags->dropped_count; task++) {
			const char *value = parameters_value(f->arena, &job->parameters, task);
			find_input(f, input,
			    string_replace(f->arena, input->source, JOB_PARAMETER_MARK, value),
			    task);
		}
	}
}

static void check_unshared(const struct prepared_job *prepared, struct diags *d)
{
	const struct job *job = prepared->plan->job;
	const struct setting *output_uri = &prepared->plan->site->site_output_uri;
	if (output_uri->text &&
	    (!uri_is_transferable(output_uri->text) ||
	        string_starts_with(output_uri->text, "root") ||
	        string_starts_with(output_uri->text, "davs")))
		diag_error(d, output_uri->at, "bad-setting",
		    "site.output_uri must start with https://, http:// or gsiftp://");
	if (job->token)
		diag_warning(d, NOWHERE, "token-not-sent",
		    "the job gets no token: the nodes share no file system with this host, and a "
		    "token never travels in a script");
	if (job->identity) {
		diag_warning(d, NOWHERE, "proxy-not-sent",
		    "the job gets no proxy: the nodes share no file system with this host, and a "
		    "proxy never travels in a script");
	}
	FOR_EACH (output, &job->payload.outputs) {
		if (!output->destination && !prepared->remote_prefix && !prepared->stays_on_node) {
			diag_error(
			    d, output->from, "no-output-place", "this output has nowhere to go");
			diag_hint(d,
			    "give OutputSandboxBaseDestURI; or, for the site, set site.output_uri");
			return;
		}
	}
}

static void check_credentials(const struct job *job, struct diags *d)
{
	const struct span *from = NULL;
	FOR_EACH (output, &job->payload.outputs)
		if (output->destination && string_starts_with(output->destination, "gsiftp://"))
			from = &output->from;
	FOR_EACH (input, &job->payload.inputs)
		if (string_starts_with(input->source, "gsiftp://"))
			from = &input->from;
	if (!from || job->identity)
		return;
	diag_note(d, *from, "no-proxy", "GridFTP needs a proxy, and the job has none");
	diag_hint(
	    d, "give --proxy or X509_USER_PROXY, unless the nodes have credentials of their own");
}

enum outcome prepared_job_complete(struct arena *a, struct prepared_job *prepared, struct diags *d)
{
	size_t errors_before = d->error_count;
	const struct site *site = prepared->plan->site;
	prepared->job_dir = store_job_dir(a, prepared->store, prepared->submit_key.key);
	prepared->tag = store_tag(a, prepared->job_dir, prepared->submit_key.fingerprint);
	if (!prepared->output_dir)
		prepared->output_dir = path_join(a, prepared->job_dir, "out");
	if (!prepared->is_shared) {
		if (site->site_output_uri.text)
			prepared->remote_prefix =
			    path_join(a, site->site_output_uri.text, prepared->tag);
		check_unshared(prepared, d);
	} else if (!prepared->is_dry_run) {
		check_credentials(prepared->plan->job, d);
	}
	struct input_finder finder = { a, d, prepared, .paths_by_name.arena = a };
	find_inputs(&finder);
	if (d->error_count > errors_before + finder.missing_count)
		return OUTCOME_REFUSED;
	return finder.missing_count ? OUTCOME_NO_INPUT : OUTCOME_OK;
}

bool prepared_job_needs_notice(const struct prepared_job *prepared)
{
	bool is_on_node =
	    (!prepared->is_shared && !prepared->stays_on_node) || prepared->plan->scratch_dir.text;
	FOR_EACH (output, &prepared->plan->job->payload.outputs)
		if (is_on_node || output->destination)
			return true;
	return false;
}
