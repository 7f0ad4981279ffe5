#include "backends/sge/qconf.h"

#include <strings.h>

#include "backends/sge/commands.h"

const char *qconf(struct prober *p, const char *option, const char *operand)
{
	if (p->failure)
		return "";
	struct child child = sge_command(p->arena, p->site, CHILD_ARGV("qconf", option, operand));
	struct child_result result = child_run(p->arena, &child);
	if (result.exit_code == 0)
		return string_replace(p->arena, result.out, "\\\n", "");
	/* An empty list is an error to qconf, in words that begin with "no". */
	if (result.end != CHILD_EXITED || strncasecmp(result.err, "no ", strlen("no ")) != 0)
		p->failure = result.words;
	return "";
}

struct strings qconf_names(struct prober *p, const char *option, const char *operand)
{
	return strings_split(p->arena, qconf(p, option, operand), BLANKS);
}

struct configs qconf_parse(
    struct arena *a, const char *text, const char *first_key, const char *wanted)
{
	struct configs objects = { 0 };
	struct strings keys = strings_split(a, wanted, " ");
	struct strings lines = strings_split(a, text, "\n");
	FOR_EACH (line, &lines) {
		const char *key = arena_strndup(a, *line, strcspn(*line, BLANKS));
		struct strings words = strings_split(a, *line + strlen(key), BLANKS);
		const char *value = strings_join(a, &words, " ");
		if (!objects.count || string_equals(key, first_key))
			VECTOR_PUSH(a, &objects, (struct config){ .name = value });
		if (strings_contain(&keys, key))
			config_set(a, &objects.items[objects.count - 1], key, value);
	}
	return objects;
}

struct config qconf_object(
    struct prober *p, const char *option, const char *operand, const char *wanted)
{
	struct configs objects = qconf_parse(p->arena, qconf(p, option, operand), NULL, wanted);
	return objects.count ? objects.items[0] : (struct config){ .name = operand };
}

void qconf_complexes(struct prober *p)
{
	static const char *const columns[] = { "name", "shortcut", "type", "relop", "requestable",
		"consumable", "default" };
	struct strings lines = strings_split(p->arena, qconf(p, "-sc", NULL), "\n");
	FOR_EACH (line, &lines) {
		struct strings words = strings_split(p->arena, *line, BLANKS);
		if (**line == '#' || words.count < COUNT_OF(columns))
			continue;
		struct config *complex =
		    configs_obtain(p->arena, &p->snapshot->resources, words.items[0]);
		for (size_t i = 1; i < COUNT_OF(columns); i++)
			config_set(p->arena, complex, columns[i], words.items[i]);
	}
}
