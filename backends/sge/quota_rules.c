#include "backends/sge/quota_rules.h"

#include <fnmatch.h>
#include <strings.h>

#include "backends/sge/access.h"
#include "backends/sge/complexes.h"
#include "base/units.h"

struct matcher {
	struct arena *arena;
	const struct snapshot *snapshot;
	const struct quota_subject *subject;
};

static const char *value_of(const struct quota_subject *subject, const char *filter)
{
	if (string_equals(filter, "users"))
		return subject->owner->name;
	if (string_equals(filter, "projects"))
		return subject->project;
	if (string_equals(filter, "pes"))
		return subject->pe;
	return string_equals(filter, "queues") ? subject->queue : subject->node->hosts;
}

static bool matches_host(const struct matcher *m, const char *pattern)
{
	const struct node *node = m->subject->node;
	FOR_EACH (property, &node->properties)
		if (**property == '@' && *pattern == '@' && fnmatch(pattern, *property, 0) == 0)
			return true;
	return fnmatch(pattern, node->hosts, FNM_CASEFOLD) == 0 ||
	    fnmatch(pattern, arena_strndup(m->arena, node->hosts, strcspn(node->hosts, ".")),
	        FNM_CASEFOLD) == 0;
}

static bool matches(const struct matcher *m, const char *filter, const char *pattern)
{
	const char *value = value_of(m->subject, filter);
	if (string_equals(filter, "hosts"))
		return matches_host(m, pattern);
	if (!value || *pattern != '@')
		return value && fnmatch(pattern, value, 0) == 0;
	FOR_EACH (list, &m->snapshot->access_lists)
		if (fnmatch(pattern + 1, list->name, 0) == 0 &&
		    sge_access_list_has(m->arena, m->snapshot, list->name, m->subject->owner))
			return true;
	return false;
}

static bool passes(const struct matcher *m, const struct config *rule, const char *filter)
{
	struct strings patterns = strings_split(m->arena, config_text(rule, filter), "{},");
	bool names_any = false;
	bool is_named = false;
	FOR_EACH (pattern, &patterns) {
		if (**pattern == '!' && matches(m, filter, *pattern + 1))
			return false;
		names_any |= **pattern != '!';
		is_named |= **pattern != '!' && matches(m, filter, *pattern);
	}
	return is_named || !names_any;
}

/* The mark keeps hosts that a rule tells apart out of one group of the snapshot. */
static void mark_hosts(struct arena *a, const struct config *rule, struct snapshot *snapshot)
{
	FOR_EACH (node, &snapshot->nodes) {
		struct matcher m = { a, snapshot, &(struct quota_subject){ .node = node } };
		if (config_value(rule, "hosts") && passes(&m, rule, "hosts"))
			strings_add(
			    a, &node->properties, arena_printf(a, SGE_QUOTA_HOST "%s", rule->name));
	}
}

/* `words` are "limit", then pairs such as "users {*}" and "to slots=4". */
static void add_rule(struct arena *a, const char *set, int64_t number, const struct strings *words,
    struct snapshot *snapshot)
{
	struct config rule = { 0 };
	for (size_t i = 1; i + 1 < words->count; i += 2)
		config_set(a, &rule, words->items[i], words->items[i + 1]);
	const char *name = config_value(&rule, "name");
	rule.name = arena_printf(a, "%s/%s", set, name ? name : format_integer(a, number));
	config_set(a, &rule, "set", set);
	mark_hosts(a, &rule, snapshot);
	VECTOR_PUSH(a, &snapshot->limits, rule);
}

void sge_quotas_parse(struct arena *a, const char *text, struct snapshot *snapshot)
{
	const char *set = "";
	bool is_enabled = false;
	int64_t number = 0;
	struct strings lines = strings_split(a, text, "\n");
	FOR_EACH (line, &lines) {
		struct strings words = strings_split(a, *line, BLANKS);
		words = strings_split(
		    a, string_replace(a, strings_join(a, &words, " "), ", ", ","), " ");
		if (words.count < 2)
			continue;
		if (string_equals(words.items[0], "name")) {
			set = words.items[1];
			number = 0;
		} else if (string_equals(words.items[0], "enabled")) {
			is_enabled = strcasecmp(words.items[1], "TRUE") == 0;
		} else if (string_equals(words.items[0], "limit") && is_enabled) {
			add_rule(a, set, ++number, &words, snapshot);
		}
	}
}

static bool applies(const struct matcher *m, const struct config *rule)
{
	return passes(m, rule, "users") && passes(m, rule, "projects") && passes(m, rule, "pes") &&
	    passes(m, rule, "queues") &&
	    (!config_value(rule, "hosts") ||
	        strings_contain(&m->subject->node->properties,
	            arena_printf(m->arena, SGE_QUOTA_HOST "%s", rule->name)));
}

/* A filter in braces counts each of its members apart. */
static void add_counters(const struct matcher *m, struct config *rule, struct quota_counters *all)
{
	static const char *const filters[] = { "users", "projects", "pes", "queues", "hosts" };
	struct arena *a = m->arena;
	struct text whose = { .arena = a };
	for (size_t i = 0; i < COUNT_OF(filters); i++)
		if (*config_text(rule, filters[i]) == '{' && value_of(m->subject, filters[i]))
			text_printf(&whose, " %s", value_of(m->subject, filters[i]));
	struct config limits = sge_parse_values(a, config_text(rule, "to"));
	FOR_EACH (limit, &limits) {
		const struct config *complex = sge_complex(m->snapshot, limit->name);
		if (complex)
			VECTOR_PUSH(a, all,
			    (struct quota_counter){ rule, complex->name, limit->value,
			        arena_printf(a, "used %s%s", complex->name, text_string(&whose)) });
	}
}

struct quota_counters sge_quota_counters(
    struct arena *a, const struct snapshot *snapshot, const struct quota_subject *subject)
{
	struct matcher m = { a, snapshot, subject };
	struct quota_counters counters = { 0 };
	const char *settled = NULL;
	FOR_EACH (rule, &snapshot->limits) {
		const char *set = config_value(rule, "set");
		if (!set || string_equals(set, settled) || !applies(&m, rule))
			continue;
		settled = set;
		add_counters(&m, rule, &counters);
	}
	return counters;
}
