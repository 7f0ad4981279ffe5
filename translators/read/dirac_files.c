#include "translators/read/dirac_files.h"

#include <strings.h>

#include "base/files.h"
#include "base/uri.h"
#include "translators/read/sandbox.h"

#define LOGICAL_PREFIX "LFN:"

static bool is_logical(const char *name)
{
	return strncasecmp(name, LOGICAL_PREFIX, strlen(LOGICAL_PREFIX)) == 0;
}

static const char *logical_path(const char *name)
{
	return name + (is_logical(name) ? strlen(LOGICAL_PREFIX) : 0);
}

static bool has_storage(const struct dirac_pass *p, struct label user)
{
	if (p->site->dirac_storage_uri.text)
		return true;
	diag_refusal(p->diags, user.from, "no-storage",
	    "%s needs DIRAC's storage, and this site has not set dirac.storage_uri", user.how);
	return false;
}

/* The part of a URI, or of a path, for these names. JOB_ID_MARK is left for the node. */
static const char *storage_path(const struct dirac_pass *p, struct label entry, const char *path)
{
	struct arena *a = p->arena;
	const char *storage = p->site->dirac_storage_uri.text;
	struct strings names = strings_split(a, path, "/");
	if (strings_contain(&names, ".."))
		diag_error(p->diags, entry.from, "bad-path", "a logical name cannot hold ..");
	path = strings_join(a, &names, "/");
	if (*storage == '/' || string_starts_with(storage, "file:"))
		return path;
	return string_replace(a, uri_encode(a, path, "/*"), "%25j", JOB_ID_MARK);
}

/* Without storage the name stays, for describe to show. */
static struct label in_storage(const struct dirac_pass *p, struct label entry)
{
	const char *path = logical_path(entry.text);
	if (*path != '/' || string_ends_with(path, "/"))
		diag_error(p->diags, entry.from, "bad-path",
		    "%s is no logical name of a file, such as /VO/path/file",
		    string_excerpt(p->arena, entry.text));
	entry.text = has_storage(p, entry)
	    ? path_join(p->arena, p->site->dirac_storage_uri.text, storage_path(p, entry, path))
	    : path;
	return entry;
}

static size_t translate_inputs(const struct dirac_pass *p)
{
	struct labels inputs = dirac_list(p, "InputSandbox");
	size_t sandbox_count = inputs.count;
	FOR_EACH (entry, &inputs) {
		size_t length = strlen(entry->text);
		if (is_logical(entry->text)) {
			*entry = in_storage(p, *entry);
		} else if (string_starts_with(entry->text, "SB:")) {
			diag_refusal(p->diags, entry->from, "not-supported",
			    "a sandbox in DIRAC's own store cannot be fetched");
			diag_hint(p->diags, "list its files instead");
		} else if (length > 1 && entry->text[length - 1] == '/') {
			entry->text = arena_strndup(p->arena, entry->text, length - 1);
		}
	}
	struct labels data = dirac_list(p, "InputData");
	FOR_EACH (entry, &data)
		VECTOR_PUSH(p->arena, &inputs, in_storage(p, *entry));
	dirac_put_list(p, "InputSandbox", &inputs);
	return sandbox_count;
}

/* /VO/user/INITIAL/OWNER/, then OutputPath or else the job's id. After LFN: the path is whole. */
static const char *user_directory(const struct dirac_pass *p, struct label entry)
{
	struct arena *a = p->arena;
	const char *owner = dirac_text(p, "Owner").text;
	struct label output_path = dirac_text(p, "OutputPath");
	if (!has_storage(p, entry))
		return "/";
	if (output_path.text && is_logical(output_path.text))
		return arena_printf(a, "%s/",
		    path_join(a, p->site->dirac_storage_uri.text,
		        storage_path(p, output_path, logical_path(output_path.text))));
	owner = owner ? owner : caller_user(p->site->caller);
	const char *path = arena_printf(
	    a, "user/%.1s/%s/%s", owner, owner, output_path.text ? output_path.text : JOB_ID_MARK);
	return arena_printf(a, "%s/%s/", path_join(a, p->site->dirac_storage_uri.text, JOB_VO_MARK),
	    storage_path(p, output_path.text ? output_path : entry, path));
}

static size_t translate_outputs(const struct dirac_pass *p)
{
	struct labels outputs = dirac_list(p, "OutputSandbox");
	struct labels data = dirac_list(p, "OutputData");
	struct labels destinations = { 0 };
	size_t sandbox_count = outputs.count;
	FOR_EACH (entry, &outputs)
		VECTOR_PUSH(p->arena, &destinations,
		    (struct label){ OUTPUT_DIRECTORY_URI, entry->from, entry->how });
	FOR_EACH (entry, &data) {
		struct label destination = *entry;
		if (*entry->text == '[' && strchr(entry->text, '=')) {
			diag_error(p->diags, entry->from, "wrong-type",
			    "DIRAC's OutputData lists names; records are gLite's");
			break;
		}
		if (is_logical(entry->text)) {
			destination = in_storage(p, *entry);
			entry->text = path_base_name(entry->text);
			entry->text = *entry->text ? entry->text : ".";
		} else {
			destination.text = user_directory(p, *entry);
		}
		VECTOR_PUSH(p->arena, &outputs, *entry);
		VECTOR_PUSH(p->arena, &destinations, destination);
	}
	dirac_put_list(p, "OutputSandbox", &outputs);
	if (data.count)
		dirac_put_list(p, "OutputSandboxDestURI", &destinations);
	return sandbox_count;
}

struct dirac_files dirac_files_translate(const struct dirac_pass *p)
{
	size_t sandbox_inputs = translate_inputs(p);
	return (struct dirac_files){ sandbox_inputs, translate_outputs(p) };
}

void dirac_files_complete(struct dirac_files files, struct payload *payload)
{
	for (size_t i = 0; i < files.sandbox_inputs && i < payload->inputs.count; i++)
		payload->inputs.items[i].may_be_tree = true;
	for (size_t i = files.sandbox_outputs; i < payload->outputs.count; i++)
		payload->outputs.items[i].is_product = true;
}
