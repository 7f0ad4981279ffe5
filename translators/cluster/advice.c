#include "translators/cluster/advice.h"

#include <inttypes.h>

#include "base/units.h"
#include "translators/cluster/groups.h"
#include "translators/cluster/request.h"

const struct config *audit_name(const struct audit *audit, const char *kind,
    const struct setting *setting, const struct configs *known)
{
	const struct config *found = configs_find(known, setting->text);
	if (found)
		return found;
	diag_error(
	    audit->diags, setting->at, "site-mismatch", "there is no %s %s", kind, setting->text);
	diag_hint(audit->diags, "%s", configs_suggest(audit->arena, known, setting->text));
	return NULL;
}

static void audit_queue(const struct audit *audit, const struct setting *queue)
{
	/* Mesos has roles, which need not be declared; lists and patterns are left to check. */
	if (queue->text && audit->snapshot->queues.count && !strpbrk(queue->text, "*?@,"))
		audit_name(audit, "queue", queue, &audit->snapshot->queues);
}

static void audit_host_size(const struct audit *audit, const struct setting *cores)
{
	int64_t widest = 0;
	bool is_a_size = false;
	FOR_EACH (node, &audit->snapshot->nodes) {
		widest = larger_of(widest, node_total(node, NODE_CORES));
		is_a_size |= node_total(node, NODE_CORES) == cores->number;
	}
	if (!cores->text || is_a_size)
		return;
	if (cores->number > widest)
		diag_error(audit->diags, cores->at, "site-mismatch",
		    "the largest node has %" PRId64 " cores, so whole-node jobs would never start",
		    widest);
	else
		diag_warning(audit->diags, cores->at, "site-mismatch",
		    "no node has exactly %" PRId64 " cores; the largest has %" PRId64,
		    cores->number, widest);
}

static bool is_anywhere(const struct audit *audit, const char *property)
{
	struct arena *a = audit->arena;
	const struct snapshot *snapshot = audit->snapshot;
	const char *name = arena_strndup(a, property, strcspn(property, "="));
	if (audit->has_queue_properties)
		return configs_find(&snapshot->resources, name);
	bool is_true = strcasecmp(property + strlen(name), "=true") == 0;
	FOR_EACH (node, &snapshot->nodes)
		if (node_has_property(node, is_true ? name : property) ||
		    node_capacity(node, name) || node_includes_host(node, property))
			return true;
	return strpbrk(property, "|&[") != NULL;
}

void audit_site(const struct audit *audit)
{
	const struct site *site = audit->site;
	/* With several back ends, a rule may be meant for another one. */
	struct diags *d = audit->diags;
	struct audit of_rules = *audit;
	struct diags doubtful = { .arena = d->arena };
	of_rules.diags = site->site_backends.words.count > 1 ? &doubtful : d;
	audit_queue(audit, &site->site_queue);
	audit_host_size(audit, &site->site_cores_per_host);
	FOR_EACH (rule, &site->rules) {
		audit_queue(&of_rules, &(*rule)->queue);
		audit_host_size(&of_rules, &(*rule)->cores_per_host);
		FOR_EACH (property, &(*rule)->node_property.words)
			if (!is_anywhere(audit, *property))
				diag_error(of_rules.diags, (*rule)->node_property.at,
				    "site-mismatch", "no node has the property %s", *property);
	}
	FOR_EACH (diag, &doubtful)
		diag_warning(d, diag->at, "site-mismatch", "on %s, %s", audit->snapshot->backend,
		    diag->message);
}

void draft_key(struct text *out, const char *key, const char *value, const char *comment)
{
	text_printf(out, "; %s%s\n%s%s =%s%s\n", comment, value ? "" : " None was found.",
	    value ? "" : ";", key, value ? " " : "",
	    value ? string_printable(out->arena, value) : "");
}

void draft_given(struct text *out, const char *key, const char *value)
{
	if (value)
		text_printf(out, "%s = %s\n", key, string_printable(out->arena, value));
}

const char *snapshot_gpu_capacity(const struct snapshot *snapshot)
{
	const char *found = NULL;
	FOR_EACH (node, &snapshot->nodes)
		FOR_EACH (capacity, &node->capacities)
			if (strcasestr(capacity->name, "gpu") && capacity->total &&
			    (!found || strlen(capacity->name) < strlen(found)))
				found = capacity->name;
	return found;
}

/* The size that most of the cores are in. */
static void draft_host_size(struct text *out, const struct snapshot *snapshot)
{
	struct nodes groups = nodes_grouped(out->arena, &snapshot->nodes);
	int64_t best_size = 0;
	int64_t best_count = 0;
	int64_t node_count = 0;
	FOR_EACH (candidate, &groups) {
		int64_t size = node_total(candidate, NODE_CORES);
		int64_t count = 0;
		FOR_EACH (group, &groups)
			count += node_total(group, NODE_CORES) == size ? group->count : 0;
		node_count += candidate->count;
		if (size <= JOB_MAX_CORES && count * size > best_count * best_size) {
			best_size = size;
			best_count = count;
		}
	}
	draft_key(out, "cores_per_host", best_size ? format_integer(out->arena, best_size) : NULL,
	    arena_printf(out->arena,
	        "Nodes of this size: %" PRId64 " of %" PRId64 ". Wider jobs span hosts.",
	        best_count, node_count));
}

const char *draft_site(struct arena *a, const struct site *site, const struct snapshot *snapshot,
    section_drafter *draft_section)
{
	struct text out = { .arena = a };
	text_add(&out, "; Drafted by cebatch init. After a change, run cebatch check --config.\n");
	FOR_EACH (unseen, &snapshot->unseen)
		text_printf(&out, "; Not seen: %s.\n", string_printable(a, *unseen));
	text_printf(&out, "\n[site]\nformat = 1\nbackend = %s\n", snapshot->backend);
	draft_host_size(&out, snapshot);
	text_add(&out,
	    "; Behind a gateway: directories of mode 1777, of which the nodes must see the "
	    "second.\n"
	    ";state_dir = /var/lib/cebatch\n"
	    ";spool_dir = /shared/cebatch\n"
	    "; To refuse jobs that can never start, keep this fresh with cebatch probe --output.\n"
	    ";cluster_file = /var/lib/cebatch/cluster.json\n");
	if (draft_section)
		draft_section(&out, site, snapshot);
	return text_string(&out);
}
