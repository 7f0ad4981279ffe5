#include "translators/read/sandbox.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/files.h"
#include "base/name_set.h"
#include "base/uri.h"

struct location {
	const char *address; /* a URI, or a path */
	bool is_remote;
	const char *subject;
};

static size_t scheme_length(const char *text)
{
	size_t length = strspn(text, LETTERS DIGITS "+");
	bool is_uri = string_starts_with(text + length, "://") ||
	    strncasecmp(text, "lfn:", strlen("lfn:")) == 0 ||
	    strncasecmp(text, "file:/", strlen("file:/")) == 0;
	return is_uri ? length : 0;
}

/* A file: URI becomes its path. */
static struct location locate(const struct attribute_reader *r, struct label written)
{
	struct location location = { .address = written.text };
	size_t length = scheme_length(written.text);
	if (!length)
		return location;

	char *uri = arena_strdup(r->arena, written.text);
	for (size_t i = 0; i < length; i++)
		uri[i] = (char)tolower((unsigned char)uri[i]);
	if (string_starts_with(uri, "file://localhost/"))
		return (struct location){ .address = uri + strlen("file://localhost") };
	if (string_starts_with(uri, "file://"))
		return (struct location){ .address = uri + strlen("file://") };
	if (string_starts_with(uri, "file:/"))
		return (struct location){ .address = uri + strlen("file:") };

	char *subject = strstr(uri, "?DN=");
	if (subject) {
		*subject = '\0';
		location.subject = subject + strlen("?DN=");
	}
	if (!uri_is_transferable(uri)) {
		diag_refusal(r->diags, written.from, "bad-uri", "%s cannot use %.*s:", written.how,
		    (int)length, uri);
		diag_hint(
		    r->diags, "a URI must use gsiftp, https, http, davs, root, roots or file");
	} else if (strchr("/", uri[length + strlen("://")])) {
		diag_refusal(r->diags, written.from, "bad-uri", "this URI names no host");
		diag_hint(r->diags, "the host follows exactly two slashes");
	}
	location.address = uri;
	location.is_remote = true;
	return location;
}

static void check_unique(
    const struct attribute_reader *r, struct name_set *names, const char *name, struct label entry)
{
	const char *earlier = name_set_put(names, name, (void *)entry.text);
	if (earlier && !string_equals(earlier, entry.text) && !strpbrk(name, "*?[")) {
		diag_refusal(r->diags, entry.from, "name-clash",
		    "two entries of %s would both be called %s", entry.how,
		    string_excerpt(r->arena, name));
		diag_hint(r->diags, "one would overwrite the other; rename one");
	}
}

/* In a URI these three would start an escape, a query or a fragment. */
static const char *as_uri_path(struct arena *a, const char *path)
{
	path = string_replace(a, path, "%", "%25");
	return string_replace(a, string_replace(a, path, "?", "%3F"), "#", "%23");
}

/* Each level with a wildcard multiplies the search, and .. would start it over. */
static bool is_endless_pattern(struct arena *a, const char *path)
{
	const char *first_wildcard = strpbrk(path, "*?[");
	if (!first_wildcard)
		return false;
	int levels = 0;
	struct strings parts = strings_split(a, first_wildcard, "/");
	FOR_EACH (part, &parts)
		levels += strpbrk(*part, "*?[") != NULL;
	return levels > JOB_MAX_PATTERN_LEVELS || strings_contain(&parts, "..");
}

const char *sandbox_input_name(struct arena *a, const struct input *input)
{
	return input->is_remote ? uri_file_name(a, input->source) : path_base_name(input->source);
}

static void read_inputs(const struct attribute_reader *r, struct payload *payload)
{
	struct labels entries = attribute_paths(r, "InputSandbox");
	struct label base_label = attribute_path(r, "InputSandboxBaseURI");
	struct location base = base_label.text ? locate(r, base_label) : (struct location){ 0 };
	struct name_set names = { .arena = r->arena };

	FOR_EACH (entry, &entries) {
		struct location location = locate(r, *entry);
		if (base.address && !scheme_length(entry->text) && *entry->text != '/') {
			location = base;
			location.address = path_join(r->arena, base.address,
			    base.is_remote ? as_uri_path(r->arena, entry->text) : entry->text);
		}
		const char *name = sandbox_input_name(r->arena,
		    &(struct input){ .source = location.address, .is_remote = location.is_remote });
		if (string_ends_with(location.address, "/"))
			diag_refusal(r->diags, entry->from, "bad-path",
			    "InputSandbox takes files, not directories");
		else if (location.is_remote && strchr(name, '*'))
			diag_refusal(r->diags, entry->from, "bad-path",
			    "a pattern cannot be matched on a remote server");
		else if (!location.is_remote && is_endless_pattern(r->arena, location.address))
			diag_refusal(r->diags, entry->from, "too-complex",
			    "a pattern may have wildcards on %d levels, and no .. after one",
			    JOB_MAX_PATTERN_LEVELS);
		check_unique(r, &names, name, *entry);
		VECTOR_PUSH(r->arena, &payload->inputs,
		    (struct input){
		        .source = location.address,
		        .is_remote = location.is_remote,
		        .subject = location.subject,
		        .from = entry->from,
		    });
	}
}

bool sandbox_check_relative(const struct attribute_reader *r, struct label path)
{
	const char *text = path.text;
	if (*text != '/' && !string_equals(text, "..") && !string_starts_with(text, "../") &&
	    !strstr(text, "/../") && !string_ends_with(text, "/.."))
		return true;
	diag_refusal(r->diags, path.from, "bad-path",
	    "%s must stay inside the job's working directory", path.how);
	diag_hint(r->diags,
	    "give a relative path without ..; OutputSandboxDestURI can send the file elsewhere");
	return false;
}

static void set_destination(
    const struct attribute_reader *r, struct label written, struct output *output)
{
	struct location location = locate(r, written);
	const char *address = location.address;
	/* Not a host: CREAM's way to say "keep it for me". With a port it is a real server. */
	if (string_equals(address, OUTPUT_DIRECTORY_URI) ||
	    string_starts_with(address, OUTPUT_DIRECTORY_URI "/")) {
		const char *name = path_base_name(address + strlen(OUTPUT_DIRECTORY_URI));
		output->name = *name && !output->is_directory ? name : NULL;
		if (string_equals(output->name, ".") || string_equals(output->name, ".."))
			diag_refusal(
			    r->diags, written.from, "bad-uri", "a file cannot be called %s", name);
		return;
	}
	if (!location.is_remote && *address != '/') {
		diag_refusal(r->diags, written.from, "bad-uri",
		    "%s must be a URI or an absolute path", written.how);
		diag_hint(
		    r->diags, "\"" OUTPUT_DIRECTORY_URI "\" keeps the files for cebatch output");
	}
	output->destination = address;
	output->subject = location.subject;
	output->is_directory |= string_ends_with(address, "/");
}

static bool check_destinations(const struct attribute_reader *r, const struct labels *entries,
    const struct labels *destinations, struct label base)
{
	if (!destinations->count)
		return true;
	if (base.text)
		diag_refusal(r->diags, base.from, "output-destinations",
		    "give OutputSandboxDestURI or OutputSandboxBaseDestURI, not both");
	else if (destinations->count != entries->count)
		diag_refusal(r->diags, destinations->items[0].from, "output-destinations",
		    "OutputSandbox has %zu entries, but OutputSandboxDestURI has %zu",
		    entries->count, destinations->count);
	return !base.text && destinations->count == entries->count;
}

/* "./logs/" is "logs", and the working directory itself is all that it holds. */
static const char *plain_relative_path(struct arena *a, const char *path)
{
	struct strings parts = strings_split(a, path, "/");
	struct strings named = { 0 };
	FOR_EACH (part, &parts)
		if (!string_equals(*part, "."))
			strings_add(a, &named, *part);
	return named.count ? strings_join(a, &named, "/") : "*";
}

static void read_outputs(const struct attribute_reader *r, struct payload *payload)
{
	struct labels entries = attribute_paths(r, "OutputSandbox");
	struct labels destinations = attribute_paths(r, "OutputSandboxDestURI");
	struct label base = attribute_path(r, "OutputSandboxBaseDestURI");
	struct name_set names = { .arena = r->arena };
	struct output model = { .is_directory = base.text != NULL };
	if (!check_destinations(r, &entries, &destinations, base))
		destinations.count = 0;
	if (base.text)
		set_destination(r, base, &model);

	for (size_t i = 0; i < entries.count; i++) {
		struct label entry = entries.items[i];
		struct output output = model;
		output.pattern = plain_relative_path(r->arena, entry.text);
		output.from = entry.from;
		sandbox_check_relative(r, entry);
		if (destinations.count)
			set_destination(r, destinations.items[i], &output);

		bool has_own_name = output.name || (output.destination && !output.is_directory);
		if (has_own_name && strpbrk(output.pattern, "*?"))
			diag_refusal(r->diags, entry.from, "output-destinations",
			    "a pattern may match many files, so it needs a directory as its "
			    "destination");
		if (!output.destination || output.is_directory)
			check_unique(r, &names,
			    output.name ? output.name : path_base_name(output.pattern), entry);
		else if (!string_equals(output.destination, "/dev/null"))
			check_unique(r, &names, output.destination, entry);
		VECTOR_PUSH(r->arena, &payload->outputs, output);
	}
}

const char *sandbox_fixed_target(struct arena *a, const struct output *output)
{
	const char *name = path_base_name(output->pattern);
	if (!output->destination || string_equals(output->destination, "/dev/null") ||
	    (output->is_directory && strpbrk(name, "*?[")))
		return NULL;
	const char *target =
	    output->is_directory ? path_join(a, output->destination, name) : output->destination;
	return strstr(target, JOB_PARAMETER_MARK) ? NULL : target;
}

void sandbox_read(const struct attribute_reader *r, struct payload *payload)
{
	read_inputs(r, payload);
	read_outputs(r, payload);
}
