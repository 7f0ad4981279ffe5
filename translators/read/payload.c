#include "translators/read/payload.h"

#include <fnmatch.h>
#include <string.h>

#include "translators/read/sandbox.h"
#include "translators/words.h"

static bool is_on_node(const char *path)
{
	return *path == '/' || *path == '$';
}

static bool is_in_sandbox(struct arena *a, const struct payload *payload, const char *path)
{
	if (string_starts_with(path, "./"))
		path += 2;
	FOR_EACH (input, &payload->inputs) {
		const char *name = sandbox_input_name(a, input);
		if (string_equals(name, path) || fnmatch(name, path, 0) == 0)
			return true;
	}
	return false;
}

/* A prologue may create what the sandbox lacks. */
static void check_source(const struct attribute_reader *r, const struct payload *payload,
    struct label path, bool may_come_from_prologue)
{
	if (!path.text || is_on_node(path.text) || is_in_sandbox(r->arena, payload, path.text) ||
	    (may_come_from_prologue && payload->prologue.executable.text))
		return;
	diag_warning(r->diags, path.from, "not-in-sandbox", "InputSandbox does not list %s",
	    string_excerpt(r->arena, path.text));
	diag_hint(r->diags, "list it there, or give its absolute path on the node");
}

/* Counts text that is about to be split into words, which take far more room. */
static bool fits(const struct attribute_reader *r, struct label text, size_t *word_bytes)
{
	bool did_fit = *word_bytes <= JOB_MAX_WORD_BYTES;
	*word_bytes += strlen(text.text);
	if (did_fit && *word_bytes > JOB_MAX_WORD_BYTES)
		diag_error(r->diags, text.from, "too-large",
		    "arguments and environment together pass the limit of %d bytes",
		    JOB_MAX_WORD_BYTES);
	return *word_bytes <= JOB_MAX_WORD_BYTES;
}

static void read_program(const struct attribute_reader *r, const char *name,
    const char *arguments_name, struct program *program, size_t *word_bytes)
{
	program->executable = attribute_path(r, name);
	const char *path = program->executable.text;
	if (!path)
		return;
	program->path =
	    *path == '$' ? word_with_variables(r->arena, path) : word_literal(r->arena, path);
	if (string_ends_with(path, "/"))
		diag_error(
		    r->diags, program->executable.from, "bad-path", "%s names a directory", name);

	struct label arguments = attribute_text(r, arguments_name);
	program->arguments_text = arguments.text;
	if (arguments.text && fits(r, arguments, word_bytes))
		words_split(r->arena, arguments.text, arguments.from,
		    !r->site->site_shell_arguments.number, &program->arguments, r->diags);
}

bool payload_add_variable(struct arena *a, struct payload *payload, const char *name,
    struct word value, struct span at, struct diags *d)
{
	if (!is_variable_name(name) || string_starts_with(name, "cebatch_")) {
		diag_error(d, at, "bad-environment", "\"%s\" cannot name an environment variable",
		    string_excerpt(a, name));
		diag_hint(d, "use letters, digits and _; names that start with cebatch_ are taken");
		return false;
	}
	VECTOR_PUSH(a, &payload->environment, (struct variable){ name, value });
	return true;
}

static void read_variable(
    const struct attribute_reader *r, struct label entry, struct payload *payload)
{
	struct arena *a = r->arena;
	const char *equals = strchr(entry.text, '=');
	if (!equals) {
		diag_error(
		    r->diags, entry.from, "bad-environment", "this Environment entry has no =");
		diag_hint(r->diags, "write \"NAME=value\"");
		return;
	}
	const char *name =
	    string_trim(a, arena_strndup(a, entry.text, (size_t)(equals - entry.text)));
	const char *value = string_trim(a, equals + 1);
	size_t length = strlen(value);
	bool is_quoted = length >= 2 && value[0] == '\'' && value[length - 1] == '\'';
	payload_add_variable(a, payload, name,
	    is_quoted ? word_literal(a, arena_strndup(a, value + 1, length - 2))
	              : word_with_variables(a, value),
	    entry.from, r->diags);
}

static bool is_saved(const struct payload *payload, const char *path)
{
	FOR_EACH (output, &payload->outputs)
		if (string_equals(output->pattern, path) || fnmatch(output->pattern, path, 0) == 0)
			return true;
	return false;
}

static struct label read_output_stream(
    const struct attribute_reader *r, const char *name, const struct payload *payload)
{
	struct label stream = attribute_path(r, name);
	if (string_equals(stream.text, "/dev/null"))
		stream.text = NULL;
	while (stream.text && string_starts_with(stream.text, "./"))
		stream.text += 2;
	if (stream.text && sandbox_check_relative(r, stream) && !is_saved(payload, stream.text))
		diag_note(r->diags, stream.from, "stream-not-saved",
		    "OutputSandbox does not list %s, so it is removed with the working directory",
		    string_excerpt(r->arena, stream.text));
	return stream;
}

void payload_read(const struct attribute_reader *r, struct payload *payload)
{
	size_t word_bytes = 0;
	sandbox_read(r, payload);
	read_program(r, "Executable", "Arguments", &payload->main, &word_bytes);
	read_program(r, "Prologue", "PrologueArguments", &payload->prologue, &word_bytes);
	read_program(r, "Epilogue", "EpilogueArguments", &payload->epilogue, &word_bytes);
	payload->std_input = attribute_path(r, "StdInput");
	payload->std_output = read_output_stream(r, "StdOutput", payload);
	payload->std_error = read_output_stream(r, "StdError", payload);

	check_source(r, payload, payload->prologue.executable, false);
	check_source(r, payload, payload->main.executable, true);
	check_source(r, payload, payload->std_input, true);
	check_source(r, payload, payload->epilogue.executable, true);

	struct labels entries = attribute_list(r, "Environment");
	FOR_EACH (entry, &entries)
		if (fits(r, *entry, &word_bytes))
			read_variable(r, *entry, payload);
	struct label version = attribute_text(r, "MWVersion");
	if (version.text)
		payload_add_variable(r->arena, payload, "EDG_MW_VERSION",
		    word_literal(r->arena, version.text), version.from, r->diags);
}
