#include "cron/sge/jsv.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "cron/sge/reserve_rule.h"

struct verification {
	struct arena *arena;
	struct sge_request request;
	bool has_flag; /* the submitter gave -R */
};

static void take_parameter(
    struct verification *v, const struct site *site, const char *name, const char *value)
{
	if (string_equals(name, "pe_min"))
		parse_integer(value, &v->request.slots);
	else if (string_equals(name, "N"))
		v->request.name = arena_strdup(v->arena, value);
	else if (string_equals(name, "q_hard"))
		v->request.queue = arena_strdup(v->arena, value);
	else if (string_equals(name, "R"))
		v->has_flag = *value == 'y';
	if (!string_equals(name, "l_hard"))
		return;
	struct strings resources = strings_split(v->arena, value, ",");
	FOR_EACH (resource, &resources) {
		const char *equals = strchrnul(*resource, '=');
		sge_request_add(&v->request, site,
		    arena_strndup(v->arena, *resource, (size_t)(equals - *resource)),
		    *equals ? equals + 1 : "true");
	}
}

static const char *verdict(const struct verification *v, const struct site *site, bool is_dry_run)
{
	if (v->has_flag || !sge_request_needs_reservation(&v->request, site))
		return "RESULT STATE ACCEPT\n";
	return is_dry_run ? "LOG INFO cebatch would add -R y\nRESULT STATE ACCEPT\n"
	                  : "PARAM R y\nRESULT STATE CORRECT reservation added\n";
}

void jsv_serve(const struct site *site, bool is_dry_run, FILE *in, FILE *out)
{
	struct verification v = { .arena = arena_new(), .request.slots = 1 };
	char *line = NULL;
	size_t capacity = 0;
	while (getline(&line, &capacity, in) > 0) {
		char *rest = line;
		line[strcspn(line, "\r\n")] = '\0';
		const char *command = strsep(&rest, " ");
		const char *name = strsep(&rest, " ");
		if (string_equals(command, "QUIT"))
			break;
		if (string_equals(command, "START")) {
			arena_free(v.arena);
			v = (struct verification){ .arena = arena_new(), .request.slots = 1 };
			fputs("STARTED\n", out);
		} else if (string_equals(command, "PARAM") && rest) {
			take_parameter(&v, site, name, rest);
		} else if (string_equals(command, "BEGIN")) {
			fputs(verdict(&v, site, is_dry_run), out);
		}
		fflush(out);
	}
	free(line);
	arena_free(v.arena);
}
