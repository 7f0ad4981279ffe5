#include "backends/sge/probe.h"

#include <stdlib.h>
#include <strings.h>

#include "backends/common/xml_records.h"
#include "backends/sge/access.h"
#include "backends/sge/commands.h"
#include "backends/sge/complexes.h"
#include "backends/sge/probe_limits.h"
#include "backends/sge/qconf.h"
#include "base/files.h"
#include "base/name_set.h"
#include "base/reals.h"
#include "base/units.h"

/* The options that qsub adds to every job. */
static void probe_default_request(struct prober *p)
{
	struct arena *a = p->arena;
	const char *root = p->site->sge_root.text ? p->site->sge_root.text : getenv("SGE_ROOT");
	const char *cell = p->site->sge_cell.text ? p->site->sge_cell.text : getenv("SGE_CELL");
	const char *path = arena_printf(a, "%s/%s/common/sge_request",
	    root ? root : "/var/lib/gridengine", cell ? cell : "default");
	const char *text = file_read(a, path, SOURCE_MAX_BYTES, NULL);
	struct strings lines = strings_split(a, text ? text : "", "\r\n");
	struct text options = { .arena = a };
	FOR_EACH (line, &lines)
		if (**line != '#')
			text_add_item(&options, "\n", arena_strndup(a, *line, strcspn(*line, "#")));
	const char *request = text_string(&options);
	config_set(a, &p->snapshot->settings, "sge_request", request);
	if (strstr(request, "-jsv") && !strstr(request, "cebatch-jsv"))
		p->snapshot->rewriter = "the JSV in sge_request";
	if (!text && file_exists(path))
		strings_add(a, &p->snapshot->unseen, arena_printf(a, "%s is unreadable", path));
}

static void probe_settings(struct prober *p)
{
	struct arena *a = p->arena;
	struct config *settings = &p->snapshot->settings;
	*settings = qconf_object(
	    p, "-ssconf", NULL, "max_reservation default_duration maxujobs schedule_interval");
	struct config global = qconf_object(p, "-sconf", NULL,
	    "max_aj_tasks max_u_jobs max_jobs enforce_project auto_user_default_project jsv_url "
	    "user_lists xuser_lists");
	FOR_EACH (entry, &global)
		config_set(a, settings, entry->name, entry->value);
	struct config host =
	    qconf_object(p, "-se", "global", "complex_values load_values user_lists xuser_lists");
	config_set(a, settings, "complex_values", config_text(&host, "complex_values"));
	config_set(a, settings, SGE_ACCESS, sge_access_of(a, &host));
	p->global_load = sge_parse_values(a, config_text(&host, "load_values"));
	struct strings projects = qconf_names(p, "-sprjl", NULL);
	config_set(a, settings, "projects", strings_join(a, &projects, " "));

	probe_default_request(p);
	const char *jsv = config_text(settings, "jsv_url");
	if (*jsv && strcasecmp(jsv, "none") != 0 && !strstr(jsv, "cebatch-jsv"))
		p->snapshot->rewriter = arena_printf(a, "the JSV %s", jsv);

	struct strings names = qconf_names(p, "-spl", NULL);
	FOR_EACH (name, &names)
		VECTOR_PUSH(a, &p->snapshot->environments,
		    qconf_object(p, "-sp", *name, "slots allocation_rule user_lists xuser_lists"));
}

static int64_t amount_of(const char *text)
{
	return (int64_t)round_up(sge_parse_value(text));
}

/* A load value bounds a job for good only where a total stands behind it. */
static int64_t most_of_load(struct arena *a, const struct config *load, const char *name)
{
	if (string_ends_with(name, "_total") || string_starts_with(name, "m_"))
		return amount_of(config_text(load, name));
	const char *total = config_value(load, string_replace(a, name, "_free", "_total"));
	return total && string_ends_with(name, "_free") ? amount_of(total) : CAPACITY_UNBOUNDED;
}

static void add_load_values(struct prober *p, struct node *node, const struct config *load)
{
	struct arena *a = p->arena;
	FOR_EACH (value, load) {
		struct config *complex = configs_find(&p->snapshot->resources, value->name);
		if (!complex)
			continue;
		config_set(a, complex, "load_value", "yes");
		int64_t most = most_of_load(a, load, value->name);
		if (sge_complex_is_amount(complex))
			node_set_capacity(a, node, value->name,
			    sge_complex_unit(complex) == UNIT_BYTES ? bytes_rounded_up_to_mib(most)
			                                            : most,
			    most == amount_of(value->value) ? INT64_MAX : amount_of(value->value));
		else if (word_is_among(value->name, "arch num_proc"))
			strings_add(a, &node->properties,
			    arena_printf(a, "%s=%s", value->name, value->value));
	}
}

static struct node probe_host(struct prober *p, const char *name)
{
	struct arena *a = p->arena;
	struct node node = { .hosts = name, .count = 1, .is_down = true };
	struct config host =
	    qconf_object(p, "-se", name, "complex_values load_values user_lists xuser_lists");
	if (*sge_access_of(a, &host))
		strings_add(a, &node.properties,
		    arena_printf(a, SGE_ACCESS "=%s", sge_access_of(a, &host)));
	struct config load = sge_parse_values(a, config_text(&host, "load_values"));
	struct config values = sge_parse_values(a, config_text(&host, "complex_values"));
	add_load_values(p, &node, &p->global_load);
	add_load_values(p, &node, &load);
	FOR_EACH (value, &load) {
		struct config *complex = configs_find(&p->snapshot->resources, value->name);
		if (sge_complex_is_consumable(complex) && !config_value(&values, value->name))
			config_set(a, complex, SGE_ONLY_MEASURED, name);
	}
	FOR_EACH (value, &values) {
		const struct config *complex = sge_complex(p->snapshot, value->name);
		const struct capacity *loaded = node_capacity(&node, value->name);
		if (complex && sge_complex_is_amount(complex))
			node_set_capacity(a, &node, complex->name, amount_of(value->value),
			    loaded ? loaded->free : INT64_MAX);
		else
			strings_add(a, &node.properties,
			    arena_printf(a, "%s=%s", value->name, value->value));
	}
	return node;
}

static void probe_hosts(struct prober *p)
{
	struct strings names = qconf_names(p, "-sel", NULL);
	FOR_EACH (name, &names)
		VECTOR_PUSH(p->arena, &p->snapshot->nodes, probe_host(p, *name));
	FOR_EACH (node, &p->snapshot->nodes)
		name_set_put(&p->nodes_by_host, node->hosts, node);

	struct strings groups = qconf_names(p, "-shgrpl", NULL);
	FOR_EACH (group, &groups) {
		struct strings members = qconf_names(p, "-shgrp_resolved", *group);
		FOR_EACH (member, &members) {
			struct node *node = name_set_get(&p->nodes_by_host, *member);
			if (node)
				strings_add(p->arena, &node->properties, *group);
		}
	}
}

static bool is_alike(const struct config *variant, const struct config *instance)
{
	FOR_EACH (entry, variant)
		if (!string_equals(entry->value, config_value(instance, entry->name)))
			return false;
	return true;
}

static const struct config *variant_for(struct prober *p, const struct config *instance)
{
	struct arena *a = p->arena;
	int namesakes = 0;
	FOR_EACH (variant, &p->snapshot->queues) {
		if (is_alike(variant, instance))
			return variant;
		namesakes += string_equals(config_value(variant, "qname"), instance->name);
	}
	struct config *variant = configs_obtain(a, &p->snapshot->queues,
	    namesakes ? arena_printf(a, "%s%c%d", instance->name, QUEUE_VARIANT_MARK, namesakes + 1)
	              : instance->name);
	FOR_EACH (entry, instance)
		if (!string_equals(entry->name, "hostname") && !string_equals(entry->name, "slots"))
			config_set(a, variant, entry->name, entry->value);
	return variant;
}

/* Asking for the instances leaves it to qmaster to resolve what hosts and groups override. */
static void probe_queues(struct prober *p)
{
	struct arena *a = p->arena;
	struct configs instances = qconf_parse(a, qconf(p, "-sq", "*@*"), "qname",
	    "qname hostname slots qtype pe_list complex_values projects xprojects s_rt h_rt s_cpu "
	    "h_cpu s_fsize h_fsize s_data h_data s_stack h_stack s_core h_core s_rss h_rss s_vmem "
	    "h_vmem user_lists xuser_lists calendar");
	FOR_EACH (instance, &instances) {
		struct node *node =
		    name_set_get(&p->nodes_by_host, config_text(instance, "hostname"));
		if (!node)
			continue;
		const struct config *queue = variant_for(p, instance);
		strings_add(a, &node->queues, queue->name);
		name_set_put(&p->queues_by_instance,
		    arena_printf(a, "%s@%s", instance->name, node->hosts), (void *)queue->name);
		struct config values = sge_parse_values(a, config_text(instance, "complex_values"));
		config_set(a, &values, "slots", config_text(instance, "slots"));
		FOR_EACH (value, &values)
			if (sge_complex_is_amount(sge_complex(p->snapshot, value->name)))
				node_set_capacity(a, node, sge_in_queue(a, value->name, queue),
				    amount_of(value->value), INT64_MAX);
	}
}

static void lower_free(struct capacity *capacity, int64_t free)
{
	if (capacity)
		capacity->free = larger_of(smaller_of(capacity->free, free), 0);
}

/* qstat shows what is left of the tightest of the queue's limit, its own value and the host's. */
static void take_consumable(
    struct prober *p, struct node *node, const struct config *queue, const struct xml_field *field)
{
	const struct config *complex = sge_complex(p->snapshot, field->name);
	if (!sge_complex_is_consumable(complex))
		return;
	int64_t left = amount_of(field->text);
	if (sge_complex_unit(complex) == UNIT_BYTES)
		left += left / 1000; /* it is rounded to three decimals */
	if (sge_complex_is_limit(complex) && amount_of(config_text(queue, field->name)) <= left)
		return;
	struct capacity *own = node_capacity(node, sge_in_queue(p->arena, field->name, queue));
	struct capacity *counted = own ? own : node_capacity(node, field->name);
	lower_free(counted, left);
	if (!counted && !sge_complex_is_limit(complex))
		config_set(p->arena, configs_find(&p->snapshot->resources, complex->name),
		    SGE_LEFT_IN_CLUSTER, format_integer(p->arena, left));
}

static void take_instance(void *prober, const struct xml_record *record)
{
	struct prober *p = prober;
	struct arena *a = p->arena;
	const char *name = xml_record_text(record, "name");
	const struct config *queue =
	    configs_find(&p->snapshot->queues, name_set_get(&p->queues_by_instance, name));
	if (!queue)
		return;
	struct node *node = name_set_get(&p->nodes_by_host, strchr(name, '@') + 1);
	const char *state = xml_record_text(record, "state");
	if (strpbrk(state, "udDsSCEco"))
		strings_add(a, &node->closed_queues, queue->name);
	else
		node->is_down = false;

	int64_t used = amount_of(xml_record_text(record, "slots_used"));
	struct capacity *slots = node_capacity(node, sge_in_queue(a, "slots", queue));
	/* A queue in alarm is over a load threshold, and takes nothing for now. */
	lower_free(slots, strpbrk(state, "aA") || !slots ? 0 : slots->total - used);
	node->group_used_cores += used;
	FOR_EACH (field, record)
		if (field->name && !string_equals(field->name, "slots"))
			take_consumable(p, node, queue, field);
}

/* Queues may overlap, so a host without a limit on slots counts as large as its largest queue. */
static void count_cores(struct arena *a, struct node *node)
{
	int64_t widest = 0;
	int64_t together = 0;
	FOR_EACH (capacity, &node->capacities) {
		if (string_starts_with(capacity->name, "slots@")) {
			widest = larger_of(widest, capacity->total);
			together += capacity->total;
		}
	}
	struct capacity *slots = node_capacity(node, "slots");
	int64_t cores = slots ? smaller_of(slots->total, together) : widest;
	lower_free(slots, slots ? slots->total - node->group_used_cores : 0);
	node_set_capacity(a, node, NODE_CORES, cores, cores - node->group_used_cores);
	node->group_used_cores = 0;
}

static void probe_states(struct prober *p)
{
	struct arena *a = p->arena;
	struct xml_records *records = xml_records_open(a, "Queue-List", take_instance, p);
	/* Running jobs would appear inside the queues, with a name and a state of their own. */
	struct child qstat = sge_command(
	    a, p->site, CHILD_ARGV("qstat", "-f", "-F", "-xml", "-s", "p", "-u", "nobody"));
	qstat.consume = xml_records_feed;
	qstat.consumer = records;
	struct child_result result = child_run(a, &qstat);
	if (!string_equals(xml_records_close(records), "job_info") || result.exit_code != 0)
		p->failure = result.words;
	FOR_EACH (node, &p->snapshot->nodes)
		count_cores(a, node);
}

enum outcome sge_probe(
    struct arena *a, const struct site *site, struct snapshot *snapshot, struct diags *d)
{
	struct prober p = { .arena = a,
		.site = site,
		.snapshot = snapshot,
		.nodes_by_host = { .arena = a, .ignores_case = true },
		.queues_by_instance = { .arena = a, .ignores_case = true } };
	qconf_complexes(&p);
	probe_settings(&p);
	probe_hosts(&p);
	probe_queues(&p);
	if (!p.failure)
		probe_states(&p);
	if (!p.failure)
		sge_probe_limits(&p);
	if (!p.failure)
		return OUTCOME_OK;
	diag_error(d, NOWHERE, "scheduler-unavailable", "%s", p.failure);
	return OUTCOME_TRY_LATER;
}
