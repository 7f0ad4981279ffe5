#include "backends/pbs/probe.h"

#include <stdlib.h>

#include "backends/common/xml_records.h"
#include "backends/pbs/commands.h"
#include "backends/pbs/mail.h"
#include "backends/pbs/maui.h"
#include "backends/pbs/maui_probe.h"
#include "backends/pbs/nodes.h"
#include "base/files.h"
#include "base/json_path.h"
#include "base/units.h"

/* "set queue batch route_destinations += long", from its third word or its fourth. */
static void take_assignment(struct arena *a, struct config *config, const char *assignment)
{
	const char *equals = strchr(assignment, '=');
	if (!equals)
		return;
	const char *name = arena_strndup(a, assignment, strcspn(assignment, " \t+="));
	const char *value = string_trim(a, string_replace(a, equals + 1, "\"", ""));
	if (equals > assignment && equals[-1] == '+' && config_value(config, name))
		value = arena_printf(a, "%s,%s", config_value(config, name), value);
	config_set(a, config, name, value);
}

static void take_qmgr_line(struct arena *a, const char *line, struct snapshot *snapshot)
{
	struct strings words = strings_split(a, line, BLANKS);
	if (words.count < 3 ||
	    !(string_equals(words.items[0], "set") || string_equals(words.items[0], "create")))
		return;
	struct config *config = NULL;
	size_t first = 3;
	if (string_equals(words.items[1], "server")) {
		config = &snapshot->settings;
		first = 2;
	} else if (string_equals(words.items[1], "queue")) {
		config = configs_obtain(a, &snapshot->queues, words.items[2]);
	} else if (string_equals(words.items[1], "resource")) {
		config = configs_obtain(a, &snapshot->resources, words.items[2]);
	}
	struct strings rest = { words.items + first, words.count - first, 0 };
	if (config)
		take_assignment(a, config, strings_join(a, &rest, " "));
}

struct node_reader {
	struct arena *arena;
	struct nodes nodes;
};

static void take_xml_node(void *reader, const struct xml_record *record)
{
	struct node_reader *r = reader;
	struct arena *a = r->arena;
	struct config attributes = { .name = arena_strdup(a, xml_record_text(record, "name")) };
	FOR_EACH (field, record)
		config_set(
		    a, &attributes, arena_strdup(a, field->element), arena_strdup(a, field->text));
	VECTOR_PUSH(a, &r->nodes, pbs_node_from(a, &attributes));
}

static void take_json_values(
    struct arena *a, const char *prefix, json_t *object, struct config *attributes)
{
	const char *key;
	json_t *value;
	json_object_foreach (object, key, value)
		config_set(a, attributes, arena_printf(a, "%s%s", prefix, key),
		    json_is_integer(value) ? format_integer(a, json_integer_value(value))
		                           : arena_strdup(a, json_text_at(value, "")));
}

static struct nodes nodes_from_json(struct arena *a, const char *text)
{
	struct nodes nodes = { 0 };
	json_t *root = json_loads(text, 0, NULL);
	const char *name;
	json_t *node;
	json_object_foreach (json_at(root, "nodes"), name, node) {
		struct config attributes = { .name = arena_strdup(a, name) };
		take_json_values(a, "", node, &attributes);
		take_json_values(
		    a, "resources_available.", json_at(node, "resources_available"), &attributes);
		take_json_values(
		    a, "resources_assigned.", json_at(node, "resources_assigned"), &attributes);
		VECTOR_PUSH(a, &nodes, pbs_node_from(a, &attributes));
	}
	json_decref(root);
	return nodes;
}

/* None, if the XML or JSON is cut short: a cluster that seems smaller would refuse good jobs. */
static struct nodes nodes_from_dump(struct arena *a, const char *text)
{
	const char *xml = strstr(text, "<Data>");
	if (text[strspn(text, BLANKS)] == '{')
		return nodes_from_json(a, text);
	if (!xml)
		return pbs_nodes_parse(a, pbs_unwrapped(a, text));
	const char *end = strstr(xml, "</Data>");
	struct node_reader reader = { .arena = a };
	struct xml_records *records = xml_records_open(a, "Node", take_xml_node, &reader);
	xml_records_feed(records, xml, end ? (size_t)(end - xml) + strlen("</Data>") : strlen(xml));
	return xml_records_close(records) ? reader.nodes : (struct nodes){ 0 };
}

static void take_sched_config(struct arena *a, const char *text, struct snapshot *snapshot)
{
	struct strings lines = strings_split(a, text, "\r\n");
	FOR_EACH (line, &lines) {
		size_t length = strcspn(*line, ":");
		const char *key = arena_printf(
		    a, "sched_config.%s", string_trim(a, arena_strndup(a, *line, length)));
		if ((*line)[length] &&
		    (string_equals(key, OPENPBS_SCHEDULED) || string_equals(key, OPENPBS_INFINITE)))
			config_set(a, &snapshot->settings, key,
			    string_trim(a, string_replace(a, *line + length + 1, "\"", "")));
	}
}

static void tell_unseen(struct arena *a, struct snapshot *snapshot)
{
	bool is_torque = string_equals(snapshot->dialect, "torque");
	bool has_neednodes = false;
	struct strings silent = { 0 };
	FOR_EACH (queue, &snapshot->queues)
		has_neednodes |= config_value(queue, "resources_default.neednodes") != NULL;
	FOR_EACH (node, &snapshot->nodes)
		if (!node_total(node, NODE_RAM))
			strings_add(a, &silent, node->hosts);
	if (is_torque && !has_neednodes)
		strings_add(a, &snapshot->unseen,
		    "no queue shows resources_default.neednodes, which Torque hides from all but "
		    "managers");
	if (is_torque && !configs_find(&snapshot->limits, MAUI_CFG))
		strings_add(a, &snapshot->unseen,
		    "the configuration of Maui or Moab, and a submit filter, are not read");
	if (!is_torque && !config_value(&snapshot->settings, OPENPBS_SCHEDULED))
		strings_add(a, &snapshot->unseen,
		    "the resources: line of sched_config, which only root on the server can read, "
		    "is taken to be the shipped one");
	if (silent.count)
		strings_add(a, &snapshot->unseen,
		    arena_printf(a,
		        "%s, such as %s, reported no memory; any amount is taken to fit there",
		        format_count(a, (int64_t)silent.count, "node"), silent.items[0]));
}

static void take_server(struct arena *a, const char *qmgr, struct snapshot *snapshot)
{
	struct strings lines = strings_split(a, qmgr, "\r\n");
	FOR_EACH (line, &lines)
		take_qmgr_line(a, *line, snapshot);
	bool is_openpbs = strstr(qmgr, "default_chunk.") || strstr(qmgr, "pbs_license_") ||
	    strstr(qmgr, "resv_enable");
	snapshot->backend = "pbs";
	snapshot->dialect = is_openpbs ? "openpbs" : "torque";
}

bool pbs_read_dump(
    struct arena *a, const struct pbs_dump *dump, struct snapshot *snapshot, struct diags *d)
{
	take_server(a, pbs_unwrapped(a, pbs_unquoted(a, dump->qmgr->text)), snapshot);
	if (!snapshot->queues.count)
		return diag_error(d, NOWHERE, "bad-snapshot",
		    "%s has no queue; it should be the output of qmgr -c 'print server'",
		    dump->qmgr->name);
	snapshot->nodes = nodes_from_dump(a, pbs_unquoted(a, dump->pbsnodes->text));
	if (!snapshot->nodes.count)
		return diag_error(d, NOWHERE, "bad-snapshot",
		    "%s has no node, or is cut short; it should be the output of pbsnodes -a, -x "
		    "or -F json",
		    dump->pbsnodes->name);
	FOR_EACH (node, &snapshot->nodes)
		if (!node->is_down && !node_capacity(node, NODE_CORES))
			return diag_error(d, NOWHERE, "bad-snapshot",
			    "%s does not say how many cores %s has; is it cut short?",
			    dump->pbsnodes->name, string_excerpt(a, node->hosts));
	if (strstr(dump->pbsnodes->text, "resources_available"))
		snapshot->dialect = "openpbs";
	if (dump->sched_config)
		take_sched_config(a, pbs_unquoted(a, dump->sched_config->text), snapshot);
	tell_unseen(a, snapshot);
	return true;
}

static void probe_sched_config(struct arena *a, const struct site *site, struct snapshot *snapshot)
{
	struct child qmgr =
	    pbs_command(a, site, CHILD_ARGV("qmgr", "-c", "list sched default sched_priv"));
	const char *found = strstr(child_run(a, &qmgr).out, "sched_priv = ");
	if (!found)
		return;
	const char *directory =
	    string_trim(a, string_replace(a, strchr(found, '=') + 1, "\n\t", ""));
	const char *text =
	    file_read(a, path_join(a, directory, "sched_config"), SOURCE_MAX_BYTES, NULL);
	if (text)
		take_sched_config(a, text, snapshot);
}

enum outcome pbs_probe(
    struct arena *a, const struct site *site, struct snapshot *snapshot, struct diags *d)
{
	struct child qmgr = pbs_command(a, site, CHILD_ARGV("qmgr", "-c", "print server"));
	struct child_result result = child_run(a, &qmgr);
	if (result.exit_code != 0) {
		diag_error(d, NOWHERE, "scheduler-unavailable", "%s", result.words);
		return OUTCOME_TRY_LATER;
	}
	take_server(a, result.out, snapshot);
	if (!pbs_nodes_probe(a, site, &snapshot->nodes, d))
		return OUTCOME_TRY_LATER;
	if (string_equals(snapshot->dialect, "openpbs"))
		probe_sched_config(a, site, snapshot);
	else if (maui_schedules(site))
		maui_probe(a, site, snapshot);
	tell_unseen(a, snapshot);
	return OUTCOME_OK;
}
