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

void audit_default_wall(const struct audit *audit, const char *cause)
{
	FOR_EACH (rule, &audit->site->rules)
		if ((*rule)->defaults[MEASURE_wall_seconds].text)
			return;
	diag_warning(audit->diags, NOWHERE, "no-run-time",
	    "no rule gives jobs a wall time and %s, so small jobs overtake a wide one in spite of "
	    "its reservation",
	    cause);
	diag_hint(audit->diags, "set default_wall_seconds in a rule, as cebatch init does");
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

/* A Grid Engine queue that differs between hosts gets what all of them allow. */
static int64_t default_wall_s(struct arena *a, const struct snapshot *snapshot,
    queue_wall_reader *wall_s_of, const struct config *queue)
{
	const char *variants = arena_printf(a, "%s%c", queue->name, QUEUE_VARIANT_MARK);
	int64_t least_s = INT64_MAX;
	FOR_EACH (other, &snapshot->queues) {
		int64_t wall_s = other == queue || string_starts_with(other->name, variants)
		    ? wall_s_of(a, snapshot, other)
		    : 0;
		least_s = wall_s > 0 && wall_s < INT32_MAX ? smaller_of(least_s, wall_s) : least_s;
	}
	return least_s == INT64_MAX ? 0 : least_s;
}

void user_walls_add(struct arena *a, struct user_walls *walls, const char *user, int64_t most_s)
{
	if (!most_s || !string_is_made_of(user, LETTERS DIGITS "_.-"))
		return;
	FOR_EACH (wall, walls) {
		if (wall->most_s == most_s) {
			strings_add(a, &wall->users, user);
			return;
		}
	}
	struct user_wall wall = { .most_s = most_s };
	strings_add(a, &wall.users, user);
	VECTOR_PUSH(a, walls, wall);
}

void audit_user_walls(const struct audit *audit, struct user_walls walls)
{
	FOR_EACH (wall, &walls)
		strings_add(audit->arena, audit->limited_users, wall->users.items[0]);
}

/* `own_s` has the queues whose default differs from the usual one. */
static void draft_user_wall(
    struct text *out, const struct user_wall *wall, int64_t usual_s, const struct config *own_s)
{
	struct arena *a = out->arena;
	bool is_usual_too_long = usual_s > wall->most_s;
	struct strings exceptions = { 0 };
	FOR_EACH (queue, own_s)
		if ((config_number(own_s, queue->name, 0) > wall->most_s) != is_usual_too_long)
			strings_add(a, &exceptions,
			    arena_printf(a, "queue %s \"%s\"", is_usual_too_long ? "isnt" : "is",
			        queue->name));
	if (!is_usual_too_long && !exceptions.count)
		return;
	text_printf(out, "\n[rule wall-time-of-%s]\nwhen = member(user, {\"%s\"})",
	    wall->users.items[0], strings_join(a, &wall->users, "\", \""));
	if (exceptions.count)
		text_printf(out, " && (%s)",
		    strings_join(a, &exceptions, is_usual_too_long ? " && " : " || "));
	text_add(out, "\n");
	draft_key(out, "default_wall_seconds", format_duration(a, wall->most_s),
	    "The scheduler starts no longer job of theirs.");
}

void draft_wall_times(struct text *out, const struct snapshot *snapshot,
    queue_wall_reader *wall_s_of, const struct config *usual, struct user_walls user_walls)
{
	struct arena *a = out->arena;
	int64_t usual_s = usual ? default_wall_s(a, snapshot, wall_s_of, usual) : 0;
	FOR_EACH (queue, &snapshot->queues) {
		int64_t wall_s = default_wall_s(a, snapshot, wall_s_of, queue);
		if (!usual && !strchr(queue->name, QUEUE_VARIANT_MARK))
			usual_s = larger_of(usual_s, wall_s ? wall_s : DAY_S);
	}
	usual_s = usual_s ? usual_s : DAY_S;
	text_add(out,
	    "\n; Unless every job has a wall time, the scheduler cannot keep nodes for a wide job, "
	    "and small\n"
	    "; ones overtake it for ever. A job is killed at its wall time, so choose with "
	    "care.\n[rule wall-time]\n");
	draft_key(out, "default_wall_seconds", format_duration(a, usual_s),
	    "What the queue allows, or else 24 hours.");
	struct config own_s = { 0 };
	FOR_EACH (queue, &snapshot->queues) {
		int64_t wall_s = default_wall_s(a, snapshot, wall_s_of, queue);
		wall_s = wall_s ? wall_s : larger_of(usual_s, DAY_S);
		if (wall_s == usual_s || !string_is_made_of(queue->name, LETTERS DIGITS "_.-"))
			continue;
		config_add_number(a, &own_s, queue->name, wall_s);
		text_printf(out,
		    "\n[rule wall-time-%s]\nwhen = queue == \"%s\"\ndefault_wall_seconds = %s\n",
		    queue->name, queue->name, format_duration(a, wall_s));
	}
	FOR_EACH (wall, &user_walls)
		draft_user_wall(out, wall, usual_s, &own_s);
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
	    "; init did not find out whether the nodes see the spool: cebatch check --config "
	    "--live\n"
	    "; does. If they do not, set staging = scp.\n"
	    "; To refuse jobs that can never start, keep this fresh with cebatch probe --output.\n"
	    ";cluster_file = /var/lib/cebatch/cluster.json\n");
	if (draft_section)
		draft_section(&out, site, snapshot);
	return text_string(&out);
}
