#include "backends/slurm/probe.h"

#include <stdlib.h>

#include "backends/slurm/commands.h"
#include "backends/slurm/probe_limits.h"
#include "base/units.h"

/* Free text such as Reason= may imitate more words, so the first of a key counts. */
struct config slurm_parse_line(struct arena *a, const char *line)
{
	struct config config = { 0 };
	struct strings words = strings_split(a, line, BLANKS);
	FOR_EACH (word, &words) {
		const char *equals = strchr(*word, '=');
		const char *key = arena_strndup(a, *word, strcspn(*word, "="));
		if (equals && !config_value(&config, key))
			config_set(
			    a, &config, key, string_equals(equals, "=(null)") ? "" : equals + 1);
	}
	config.name = config.count ? config.items[0].value : NULL;
	return config;
}

static struct config only(struct arena *a, const struct config *config, const char *keys)
{
	struct config kept = { .name = config->name };
	struct strings wanted = strings_split(a, keys, " ");
	FOR_EACH (entry, config)
		if (strings_contain(&wanted, entry->name))
			config_set(a, &kept, entry->name, entry->value);
	return kept;
}

int64_t slurm_number(const struct config *config, const char *key)
{
	return larger_of(smaller_of(strtoll(config_text(config, key), NULL, 10), INT32_MAX), 0);
}

const char *slurm_parse_gres(struct arena *a, const char *text, int64_t *count)
{
	text += string_starts_with(text, "gres:") || string_starts_with(text, "gres/")
	    ? strlen("gres:")
	    : 0;
	struct strings words = strings_split(a, arena_strndup(a, text, strcspn(text, "(")), ":=");
	*count = 1;
	if (words.count > 1 && parse_size_bytes(words.items[words.count - 1], 1, count))
		words.count--;
	return arena_printf(a, SLURM_GRES "%s", strings_join(a, &words, ":"));
}

static void add_gres(
    struct arena *a, struct node *node, const char *name, int64_t count, const struct config *used)
{
	int64_t total = node_total(node, name) + smaller_of(count, CAPACITY_UNBOUNDED);
	node_set_capacity(a, node, name, total, total - slurm_number(used, name));
}

static struct node node_from(struct arena *a, const struct config *listed)
{
	static const char *const down_states[] = { "DOWN", "DRAIN", "FAIL", "FUTURE", "INVAL",
		"NOT_RESPONDING", "UNKNOWN", "*" };
	struct node node = { .hosts = listed->name, .count = 1 };
	const char *state = string_replace(a, config_text(listed, "State"), "POWERED_DOWN", "");
	state = string_replace(a, string_replace(a, state, "POWERING_DOWN", ""), "POWER_DOWN", "");
	for (size_t i = 0; i < COUNT_OF(down_states); i++)
		node.is_down |= strstr(state, down_states[i]) != NULL;
	if (!node.is_down && strstr(state, "MAINT")) {
		node.is_down = true;
		node_set_capacity(a, &node, SLURM_IN_MAINTENANCE, 1, 1);
	}
	const char *owner_id = strchr(config_text(listed, "Owner"), '(');
	if (owner_id)
		node_set_capacity(
		    a, &node, SLURM_KEPT_FOR, strtoll(owner_id + 1, NULL, 10), INT64_MAX);
	int64_t cores =
	    slurm_number(listed, config_value(listed, "CPUEfctv") ? "CPUEfctv" : "CPUTot");
	int64_t ram_mib = slurm_number(listed, "RealMemory") - slurm_number(listed, "MemSpecLimit");
	node_set_capacity(a, &node, NODE_CORES, cores, cores - slurm_number(listed, "CPUAlloc"));
	node_set_capacity(a, &node, NODE_RAM, ram_mib * MIB_BYTES,
	    (ram_mib - slurm_number(listed, "AllocMem")) * MIB_BYTES);
	node.properties = strings_split(a, config_text(listed, "AvailableFeatures"), ",");
	node.queues = strings_split(a, config_text(listed, "Partitions"), ",");

	struct config used =
	    slurm_parse_line(a, string_replace(a, config_text(listed, "AllocTRES"), ",", " "));
	struct strings entries = strings_split(a, config_text(listed, "Gres"), ",");
	FOR_EACH (entry, &entries) {
		int64_t count;
		const char *name =
		    slurm_parse_gres(a, string_replace(a, *entry, ":no_consume", ""), &count);
		if (!strchr(LETTERS, **entry))
			continue; /* the rest of a list of sockets, such as (S:0,1) */
		add_gres(a, &node, name, count, &used);
		if (strchr(name, ':'))
			add_gres(
			    a, &node, arena_strndup(a, name, strcspn(name, ":")), count, &used);
	}
	return node;
}

struct child_result slurm_show(
    struct arena *a, const struct site *site, const char *what, const char *id)
{
	struct child scontrol =
	    slurm_command(a, site, CHILD_ARGV("scontrol", "--all", "--oneliner", "show", what, id));
	return child_run(a, &scontrol);
}

static void take_config(struct arena *a, const char *text, struct snapshot *snapshot)
{
	struct config config = slurm_parse_line(a, string_replace(a, text, " ", ""));
	snapshot->settings = only(a, &config,
	    "SelectType SelectTypeParameters DefMemPerCPU DefMemPerNode MaxMemPerCPU MaxMemPerNode "
	    "MaxArraySize EnforcePartLimits AccountingStorageEnforce GresTypes SchedulerType "
	    "ClusterName AccountingStorageType PrivateData PriorityType");
	struct config plugins = only(a, &config, "CliFilterPlugins JobSubmitPlugins");
	FOR_EACH (plugin, &plugins)
		if (*plugin->value)
			snapshot->rewriter =
			    arena_printf(a, "%s = %s", plugin->name, plugin->value);
}

bool slurm_hides_nodes(const struct snapshot *snapshot, const struct config *partition)
{
	int64_t shown = 0;
	FOR_EACH (node, &snapshot->nodes)
		shown += strings_contain(&node->queues, partition->name) ? node->count : 0;
	return shown < slurm_number(partition, "TotalNodes");
}

enum outcome slurm_probe(
    struct arena *a, const struct site *site, struct snapshot *snapshot, struct diags *d)
{
	static const char *const subjects[] = { "config", "partition", "node" };
	const char *texts[COUNT_OF(subjects)];
	for (size_t i = 0; i < COUNT_OF(subjects); i++) {
		struct child_result result = slurm_show(a, site, subjects[i], NULL);
		if (result.exit_code != 0) {
			diag_error(d, NOWHERE, "scheduler-unavailable", "%s", result.words);
			return OUTCOME_TRY_LATER;
		}
		texts[i] = result.out;
	}
	take_config(a, texts[0], snapshot);
	struct strings lines =
	    strings_split(a, arena_printf(a, "%s\n%s", texts[1], texts[2]), "\n");
	FOR_EACH (line, &lines) {
		struct config listed = slurm_parse_line(a, *line);
		if (string_starts_with(*line, "NodeName="))
			VECTOR_PUSH(a, &snapshot->nodes, node_from(a, &listed));
		else if (string_starts_with(*line, "PartitionName="))
			VECTOR_PUSH(a, &snapshot->queues,
			    only(a, &listed,
			        "Default State MaxTime DefaultTime MinNodes MaxNodes "
			        "MaxCPUsPerNode DefMemPerCPU DefMemPerNode MaxMemPerCPU "
			        "MaxMemPerNode OverSubscribe TotalNodes AllowGroups AllowAccounts "
			        "DenyAccounts AllowQos DenyQos QoS RootOnly DisableRootJobs "
			        "ReqResv "
			        "AllocNodes ExclusiveUser TRESBillingWeights"));
	}
	FOR_EACH (partition, &snapshot->queues)
		if (slurm_hides_nodes(snapshot, partition))
			strings_add(a, &snapshot->unseen,
			    arena_printf(a,
			        "scontrol hides nodes of partition %s, as it does cloud nodes that "
			        "are off; any job is taken to fit them",
			        partition->name));
	slurm_probe_limits(a, site, snapshot);
	return OUTCOME_OK;
}
