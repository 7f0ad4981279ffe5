#include "gateway/environment.h"

#include <string.h>

#include "base/units.h"
#include "translators/read/payload.h"
#include "translators/words.h"

static void add_own(const struct attribute_reader *r, struct payload *payload, const char *name,
    const char *text, struct span at)
{
	struct arena *a = r->arena;
	struct word value = word_literal(a, text);
	if (string_equals(name, "PATH") && *text && r->site->gateway_merge_paths.number) {
		VECTOR_PUSH(a, &value, (struct piece){ PIECE_QUOTED, ":" });
		VECTOR_PUSH(a, &value, (struct piece){ PIECE_VARIABLE, "PATH" });
	}
	payload_add_variable(a, payload, name, value, at, r->diags);
}

static struct labels own_settings(const struct attribute_reader *r)
{
	struct labels settings = request_list(r, "Environment", NULL);
	return settings.count ? settings : request_list(r, "Env", ";");
}

static bool has_odd_name(struct arena *a, const char *setting)
{
	size_t length = strcspn(setting, "=");
	return length && setting[length] && !is_variable_name(arena_strndup(a, setting, length));
}

struct strings environment_odd_settings(const struct attribute_reader *r)
{
	struct strings odd = { 0 };
	struct labels settings = own_settings(r);
	FOR_EACH (setting, &settings)
		if (has_odd_name(r->arena, setting->text))
			strings_add(r->arena, &odd, setting->text);
	return odd;
}

static void read_own(const struct attribute_reader *r, struct payload *payload)
{
	struct arena *a = r->arena;
	struct labels settings = own_settings(r);
	FOR_EACH (setting, &settings) {
		if (has_odd_name(a, setting->text))
			continue;
		const char *equals = strchr(setting->text, '=');
		if (equals)
			add_own(r, payload,
			    arena_strndup(a, setting->text, (size_t)(equals - setting->text)),
			    equals + 1, setting->from);
		else if (*setting->text)
			diag_error(r->diags, setting->from, "bad-request",
			    "the environment entry %s is not NAME=value",
			    string_excerpt(a, setting->text));
	}
}

/* Every variable is exported anyway, so "export NAME" asks for nothing more. */
static bool only_exports(const char *line)
{
	return string_starts_with(line, "export ") && string_is_made_of(line, LETTERS DIGITS "_ ");
}

static void read_site_file(
    const struct attribute_reader *r, const struct source *src, struct payload *payload)
{
	struct assignments lines = assignments_read(r->arena, src);
	FOR_EACH (line, &lines) {
		if (line->name && !line->index)
			payload_add_variable(
			    r->arena, payload, line->name, line->value, line->at, r->diags);
		else if (!only_exports(line->text))
			diag_warning(r->diags, line->at, "blah-config",
			    "%s is no plain assignment, and is left out of the job's environment",
			    string_excerpt(r->arena, line->text));
	}
}

void environment_read(const struct attribute_reader *r, struct payload *payload)
{
	struct arena *a = r->arena;
	/* BLAH's jobs have a scratch home, and gateways' wrappers write in it. */
	payload_add_variable(a, payload, "HOME", word_with_variables(a, "$PWD"), NOWHERE, r->diags);
	read_own(r, payload);

	/* BLAH's template names files that most sites lack, so those are skipped. */
	const char *listed = r->site->gateway_environment_files.text;
	struct strings paths = strings_split(a, listed ? listed : "", "," BLANKS);
	FOR_EACH (path, &paths) {
		const struct source *src = source_read(a, *path);
		if (src)
			read_site_file(r, src, payload);
	}
}

void environment_complete(const struct attribute_reader *r, struct job *job)
{
	const char *cores = format_integer(r->arena, job->sizes.layout.cores);
	payload_add_variable(r->arena, &job->payload, "NODE_COUNT", word_literal(r->arena, cores),
	    NOWHERE, r->diags);
}
