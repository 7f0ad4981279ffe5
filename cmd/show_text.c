#include "cmd/show_text.h"

#include "base/json_path.h"
#include "base/json_text.h"
#include "base/moment.h"
#include "base/table.h"
#include "base/units.h"

/* "" if it is absent. */
static const char *value_text(struct arena *a, const json_t *value)
{
	struct text items = { .arena = a };
	if (json_is_integer(value))
		return format_integer(a, json_integer_value(value));
	for (size_t i = 0; i < json_array_size(value); i++)
		text_add_item(&items, ", ", json_text_at(json_array_get(value, i), ""));
	return json_is_string(value) ? json_string_value(value) : text_string(&items);
}

static void add_facts(struct text *out, const json_t *story)
{
	static const struct {
		const char *label;
		const char *key;
		const char *aside_label;
		const char *aside_key;
	} lines[] = {
		{ "Job", "id", "key ", "key" },
		{ "Name", "name", NULL, NULL },
		{ "Executable", "executable", NULL, NULL },
		{ "State", "state", "exit code ", "exit_code" },
		{ "Reason", "reason", NULL, NULL },
		{ "Account", "user", "uid ", "uid" },
		{ "VO", "vo", "source: ", "vo_source" },
		{ "Subject", "subject", "source: ", "subject_source" },
		{ "FQANs", "fqans", NULL, NULL },
		{ "Token issuer", "token_issuer", NULL, NULL },
		{ "Token subject", "token_subject", "source: ", "token_source" },
		{ "Gateway", "gateway", "its id: ", "gateway_id" },
		{ "Hosts", "hosts", NULL, NULL },
		{ "Rules", "rules", NULL, NULL },
	};
	struct arena *a = out->arena;
	for (size_t i = 0; i < COUNT_OF(lines); i++) {
		const char *value = value_text(a, json_at(story, lines[i].key));
		const char *aside =
		    lines[i].aside_key ? value_text(a, json_at(story, lines[i].aside_key)) : "";
		if (*aside)
			value = arena_printf(
			    a, "%s (%s%s)", *value ? value : "-", lines[i].aside_label, aside);
		if (*value)
			text_printf(out, "%-14s %s\n", lines[i].label, string_printable(a, value));
	}
}

static json_t *cell(struct arena *a, const json_t *value, const char *key)
{
	if (json_is_integer(value) && string_ends_with(key, "_seconds"))
		return json_string(format_duration(a, json_integer_value(value)));
	return json_from_text(a, value_text(a, value));
}

static void add_resources(struct text *out, const json_t *story)
{
	static const struct column columns[] = { { .heading = "RESOURCE", .key = "label" },
		{ .heading = "ASKED", .key = "asked" }, { .heading = "GRANTED", .key = "granted" },
		{ .heading = "USED", .key = "used" }, { 0 } };
	static const char *const rows[][2] = { { "queue", "queue" }, { "cores", "cores" },
		{ "GPUs", "gpus" }, { "wall time", "wall_seconds" }, { "CPU time", "cpu_seconds" },
		{ "RAM (MiB)", "ram_mib" }, { "virtual (MiB)", "vmem_mib" } };
	struct arena *a = out->arena;
	struct table table = { .arena = a, .columns = columns };
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		const char *key = rows[i][1];
		const json_t *asked = json_at(json_at(story, "asked"), key);
		const json_t *granted = json_at(story, key);
		const json_t *used = json_at(story, arena_printf(a, "used_%s", key));
		if (!granted || (json_is_integer(granted) && !json_integer_value(granted)))
			granted = json_at(json_at(story, "granted"), key);
		if (*value_text(a, asked) || *value_text(a, granted) || *value_text(a, used))
			table_add(&table,
			    json_pack("{s:s, s:o, s:o, s:o}", "label", rows[i][0], "asked",
			        cell(a, asked, key), "granted", cell(a, granted, key), "used",
			        cell(a, used, key)),
			    NULL);
	}
	if (table.cells.count)
		text_printf(out, "\n%s", table_as_text(&table));
	double core_s = json_number_at(story, "used_wall_seconds") * json_number_at(story, "cores");
	if (core_s > 0 && json_is_integer(json_at(story, "used_cpu_seconds")))
		text_printf(out, "Its cores were busy %.0f%% of the time.\n",
		    100 * json_number_at(story, "used_cpu_seconds") / core_s);
}

const char *show_as_text(struct arena *a, const json_t *story)
{
	struct text out = { .arena = a };
	add_facts(&out, story);
	add_resources(&out, story);
	text_add(&out, json_array_size(json_at(story, "events")) ? "\nEvents\n" : "");
	JSON_FOR_EACH (event, json_at(story, "events")) {
		const char *actor = json_text_at(event, "actor");
		text_printf(&out, "  %s  %s%s%s\n",
		    moment_local(a, json_integer_value(json_at(event, "epoch"))),
		    string_printable(a, json_text_at(event, "event")), *actor ? " by " : "",
		    string_printable(a, actor));
	}
	text_add(&out, json_array_size(json_at(story, "directives")) ? "\nDirectives\n" : "");
	JSON_FOR_EACH (directive, json_at(story, "directives"))
		text_printf(&out, "  %s\n      because: %s\n",
		    string_printable(a, json_text_at(directive, "text")),
		    string_printable(a, json_text_at(directive, "because")));
	return text_string(&out);
}
