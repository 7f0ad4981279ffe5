#include "gateway/staging.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/units.h"
#include "jobs/outputs.h"
#include "translators/read/payload.h"
#include "translators/read/sandbox.h"
#include "translators/words.h"

/* In the job's directory: a link named N to the destination of the output named N. */
#define DELIVERIES_DIR "deliveries.1"
/* Starts a destination whose last part is a pattern for the outputs that go to its directory. */
#define EACH_MATCH "each:"

bool staging_is_shared(struct arena *a, const struct site *site, const char *path)
{
	const char *listed = site->gateway_shared_dirs.text;
	struct strings directories = strings_split(a, listed ? listed : "", ":");
	FOR_EACH (directory, &directories) {
		size_t length = strlen(*directory);
		if (string_starts_with(path, *directory) &&
		    ((*directory)[length - 1] == '/' || path[length] == '/' || !path[length]))
			return true;
	}
	return false;
}

enum reach {
	REACH_SHARED,    /* the nodes see it */
	REACH_STAGED,    /* they see it or stage it, as each finds out */
	REACH_DELIVERED, /* it stays in the spool until a status query */
};

static enum reach reach_of(const struct attribute_reader *r, const char *path)
{
	const struct site *site = r->site;
	if (string_equals(path, "/dev/null") || staging_is_shared(r->arena, site, path))
		return REACH_SHARED;
	bool may_be_shared = !site->gateway_shared_dirs.text && site->site_shared_filesystem.number;
	return may_be_shared || setting_is(&site->site_staging, "scp") ? REACH_STAGED
	                                                               : REACH_DELIVERED;
}

static void assume_directory(
    const struct attribute_reader *r, struct staging *staging, const char *path)
{
	enum { ENOUGH = 4 };
	const char *directory = path_directory(r->arena, path);
	if (staging->assumed_directories.count < ENOUGH &&
	    !strings_contain(&staging->assumed_directories, directory) && file_exists(directory))
		strings_add(r->arena, &staging->assumed_directories, directory);
}

/* Returns the file's name on the node. */
static const char *add_input(
    const struct attribute_reader *r, struct payload *payload, struct label path)
{
	const char *source = request_resolve(r, path.text);
	VECTOR_PUSH(
	    r->arena, &payload->inputs, (struct input){ .source = source, .from = path.from });
	return arena_printf(r->arena, "./%s", path_base_name(source));
}

/* CREAM maps a pattern to itself in a directory, and means each file under its own name. */
static bool keeps_names(const char *name, const char *destination)
{
	const char *last = path_base_name(name);
	return strpbrk(last, "*?[") && string_equals(last, path_base_name(destination));
}

static void add_output(const struct attribute_reader *r, struct payload *payload, const char *name,
    struct label destination, struct staging *staging)
{
	struct strings *deliveries = &staging->deliveries;
	enum reach reach = reach_of(r, destination.text);
	struct output output = { .pattern = name, .from = destination.from };
	bool is_many = keeps_names(name, destination.text);
	if (reach == REACH_STAGED)
		assume_directory(r, staging, destination.text);
	if (reach != REACH_DELIVERED) {
		output.is_on_submit_host = reach == REACH_STAGED;
		output.is_directory = is_many;
		output.destination =
		    is_many ? path_directory(r->arena, destination.text) : destination.text;
	} else if (is_many) {
		strings_add(r->arena, deliveries,
		    arena_printf(r->arena, EACH_MATCH "%s", destination.text));
	} else {
		output.name = format_integer(r->arena, (int64_t)deliveries->count);
		strings_add(r->arena, deliveries, destination.text);
	}
	VECTOR_PUSH(r->arena, &payload->outputs, output);
}

static void read_command(const struct attribute_reader *r, struct payload *payload)
{
	struct label command = attribute_text(r, "Cmd");
	struct amount stages = attribute_flag(r, "StageCmd");
	if (!command.text) {
		diag_error(
		    r->diags, r->scope->ad->at, "missing-attribute", "the request has no Cmd");
		return;
	}
	const char *path = command.text;
	if ((!stages.is_set || stages.value) && !staging_is_shared(r->arena, r->site, path))
		path = add_input(r, payload, command);
	payload->main.executable = command;
	payload->main.path = word_literal(r->arena, path);
}

static struct label place_stream(const struct attribute_reader *r, struct payload *payload,
    struct label path, const char *name_on_node, struct staging *staging)
{
	enum reach reach = path.text ? reach_of(r, path.text) : REACH_SHARED;
	if (reach == REACH_STAGED) {
		assume_directory(r, staging, path.text);
		strings_add(r->arena, &payload->streams_on_submit_host, path.text);
	} else if (reach == REACH_DELIVERED) {
		add_output(r, payload, name_on_node, path, staging);
		path.text = name_on_node;
	}
	return path;
}

static bool is_regular_file(const char *path)
{
	struct stat info;
	return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

static void read_streams(
    const struct attribute_reader *r, struct payload *payload, struct staging *staging)
{
	struct label out = request_path(r, "Out");
	struct label err = request_path(r, "Err");
	payload->std_input = request_path(r, "In");
	const char *in = payload->std_input.text;
	enum reach reach = in ? reach_of(r, in) : REACH_SHARED;
	if (reach == REACH_DELIVERED || (reach == REACH_STAGED && is_regular_file(in)))
		payload->std_input.text = add_input(r, payload, payload->std_input);
	payload->std_output = place_stream(r, payload, out, "_cebatch_stdout", staging);
	payload->std_error = string_equals(out.text, err.text)
	    ? payload->std_output
	    : place_stream(r, payload, err, "_cebatch_stderr", staging);
}

static void read_outputs(
    const struct attribute_reader *r, struct payload *payload, struct staging *staging)
{
	struct arena *a = r->arena;
	struct name_set new_names = { .arena = a };
	struct labels remaps = request_list(r, "TransferOutputRemaps", ";");
	FOR_EACH (remap, &remaps) {
		const char *old = arena_strndup(a, remap->text, strcspn(remap->text, "="));
		const char *rest = remap->text + strlen(old);
		if (*rest && rest[1])
			name_set_put(
			    &new_names, string_trim(a, old), (void *)string_trim(a, rest + 1));
		else
			diag_error(r->diags, remap->from, "bad-request",
			    "the remap %s is not name=destination", string_excerpt(a, remap->text));
	}
	struct labels outputs = request_list(r, "TransferOutput", ",");
	FOR_EACH (output, &outputs) {
		const char *new_name = name_set_get(&new_names, output->text);
		struct label destination = *output;
		destination.text = request_resolve(r, new_name ? new_name : output->text);
		output->how = arena_printf(a, "the output %s", string_excerpt(a, output->text));
		if (sandbox_check_relative(r, *output))
			add_output(r, payload, output->text, destination, staging);
	}
}

static void read_input(const struct attribute_reader *r, struct payload *payload,
    struct label input, struct staging *staging)
{
	if (string_starts_with(input.text, "file:///"))
		input.text += strlen("file://");
	const char *path = request_resolve(r, input.text);
	struct stat info;
	if (string_starts_with(input.text + strspn(input.text, LETTERS DIGITS "+.-"), "://"))
		strings_add(r->arena, &staging->urls, input.text);
	else if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
		strings_add(r->arena, &staging->directories, path);
	else
		add_input(r, payload, input);
}

void staging_read(
    const struct attribute_reader *r, struct payload *payload, struct staging *staging)
{
	read_command(r, payload);
	read_streams(r, payload, staging);
	struct labels inputs = request_list(r, "TransferInput", ",");
	FOR_EACH (input, &inputs)
		read_input(r, payload, *input, staging);
	read_outputs(r, payload, staging);
}

bool staging_capture(struct arena *a, const struct prepared_job *prepared,
    const struct staging *staging, struct diags *d)
{
	if (!prepared->is_shared || !staging->directories.count)
		return true;
	if (!store_prepare(a, prepared->store, d))
		return false;
	const char *copies = path_join(a, prepared->job_dir, "directories");
	for (size_t i = 0; i < staging->directories.count; i++) {
		const char *original = staging->directories.items[i];
		if (directory_make(a, copies, S_IRWXU) &&
		    file_copy_tree(a, original, arena_printf(a, "%s/%zu", copies, i)))
			continue;
		diag_error(d, NOWHERE, "unreadable", "cannot copy the input %s: %s", original,
		    strerror(errno));
		file_remove_tree(copies);
		rmdir(prepared->job_dir);
		return false;
	}
	return true;
}

bool staging_remember(
    struct arena *a, const struct record *record, const struct strings *deliveries, struct diags *d)
{
	const char *directory = path_join(a, record->job_dir, DELIVERIES_DIR);
	for (size_t i = 0; i < deliveries->count; i++) {
		const char *link = arena_printf(a, "%s/%zu", directory, i);
		if (!directory_make(a, directory, S_IRWXU) ||
		    (symlink(deliveries->items[i], link) != 0 && errno != EEXIST)) {
			diag_warning(d, NOWHERE, "not-delivered", "%s will stay in %s: %s",
			    deliveries->items[i], record->output_dir, strerror(errno));
			return false;
		}
	}
	return true;
}

static bool deliver_file(
    struct arena *a, const char *file, const char *destination, struct diags *d)
{
	return !file_exists(file) ||
	    (directory_make(a, path_directory(a, destination), ACCESSPERMS) &&
	        file_copy_tree(a, file, destination)) ||
	    diag_error(d, NOWHERE, "not-delivered", "cannot copy %s to %s: %s", file, destination,
	        strerror(errno));
}

static bool deliver_matches(
    struct arena *a, const struct record *record, const char *destination, struct diags *d)
{
	const char *pattern = path_base_name(destination);
	struct strings names = { 0 };
	directory_list(a, record->output_dir, &names);
	FOR_EACH (name, &names) {
		bool is_match = string_equals(pattern, *name) || fnmatch(pattern, *name, 0) == 0;
		if (is_match && !strings_contain(&record->output_names, *name) &&
		    !deliver_file(a, path_join(a, record->output_dir, *name),
		        path_join(a, path_directory(a, destination), *name), d))
			return false;
	}
	return true;
}

bool staging_deliver(
    struct arena *a, const struct site *site, const struct job_status *job, struct diags *d)
{
	const struct record *record = job->record;
	if (!record->job_dir)
		return true;
	const char *directory = path_join(a, record->job_dir, DELIVERIES_DIR);
	struct strings names = { 0 };
	if (!directory_list(a, directory, &names) || !names.count)
		return true;
	if (!record->is_shared &&
	    outputs_fetch(a, site, job, record->output_dir, false, &(struct strings){ 0 }, d) !=
	        OUTCOME_OK)
		return false;
	FOR_EACH (name, &names) {
		const char *link = path_join(a, directory, *name);
		const char *file = path_join(a, record->output_dir, *name);
		const char *destination = file_read_link(a, link);
		if (destination &&
		    !(string_starts_with(destination, EACH_MATCH)
		            ? deliver_matches(a, record, destination + strlen(EACH_MATCH), d)
		            : deliver_file(a, file, destination, d)))
			return false;
		unlink(link);
	}
	rmdir(directory);
	return true;
}
