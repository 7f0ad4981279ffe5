#include "backends/pbs/maui_probe.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "backends/common/commands.h"
#include "backends/pbs/listing.h"
#include "backends/pbs/maui.h"
#include "backends/pbs/nodes.h"
#include "base/files.h"
#include "base/name_set.h"
#include "base/units.h"
#include "translators/cluster/reservations.h"
#include "translators/cluster/usage.h"

struct prober {
	struct arena *arena;
	const struct site *site;
	struct snapshot *snapshot;
	struct name_set nodes_by_host;
	struct name_set groups_by_user;
};

/* Up to a bracket, inside which stands somebody's name. */
static const char *in_capitals(struct arena *a, const char *text)
{
	char *copy = arena_strdup(a, text);
	for (char *c = copy; *c && *c != '['; c++)
		*c = (char)toupper((unsigned char)*c);
	return copy;
}

static void take_config_line(struct arena *a, const char *line, struct configs *limits)
{
	struct strings words = strings_split(a, text_before(a, line, "#"), BLANKS);
	const char *key = words.count ? in_capitals(a, words.items[0]) : "";
	if (words.count < 2)
		return;
	if (!strstr(key, "CFG[")) {
		config_set(a, configs_obtain(a, limits, MAUI_CFG), text_before(a, key, "["),
		    in_capitals(a, words.items[1]));
		return;
	}
	if (string_starts_with(key, "QOSCFG["))
		configs_obtain(a, limits, key);
	for (size_t i = 1; i < words.count; i++) {
		const char *name = in_capitals(a, text_before(a, words.items[i], "="));
		/* The others include the keys that Maui shares with its peers. */
		if (strchr(words.items[i], '=') &&
		    (string_starts_with(name, "MAX") ||
		        word_is_among(name, "GRES " MAUI_DEFAULT_FEATURES)))
			config_set(a, configs_obtain(a, limits, key), name,
			    strchr(words.items[i], '=') + 1);
	}
}

/* Maui's commands read the file too, to find their server, so any user of theirs can. */
bool maui_read_config(struct arena *a, const struct site *site, struct configs *limits)
{
	struct child_result about = maui_run(a, site, CHILD_ARGV("showq", "--about"));
	const char *built_in = strstr(arena_printf(a, "%s%s", about.out, about.err), "homedir=");
	const char *home = getenv("MAUIHOMEDIR");
	if (!home && built_in)
		home = text_before(a, built_in + strlen("homedir="), BLANKS);
	const char *text =
	    home ? file_read(a, path_join(a, home, MAUI_CFG), SOURCE_MAX_BYTES, NULL) : NULL;
	if (!text)
		return false;
	configs_obtain(a, limits, MAUI_CFG);
	struct strings lines = strings_split(a, string_replace(a, text, "\\\n", " "), "\r\n");
	FOR_EACH (line, &lines)
		take_config_line(a, *line, limits);

	struct config *all = configs_find(limits, MAUI_CFG);
	struct config kept = { .name = MAUI_CFG };
	FOR_EACH (entry, all)
		if (word_is_among(entry->name,
		        "ENABLEMULTIREQJOBS JOBNODEMATCHPOLICY NODEACCESSPOLICY "
		        "RESERVATIONPOLICY") ||
		    string_starts_with(entry->name, "SYSTEMMAX"))
			VECTOR_PUSH(a, &kept, *entry);
	*all = kept;
	return true;
}

int64_t maui_limit(struct arena *a, const struct configs *limits, const char *kind,
    const char *name, const char *key)
{
	const char *value =
	    config_value(configs_find(limits, arena_printf(a, "%sCFG[%s]", kind, name)), key);
	if (!value)
		value = config_value(
		    configs_find(limits, arena_printf(a, "%sCFG[DEFAULT]", kind)), key);
	int64_t most;
	/* Of "2,4", the first is a soft limit, which gives way while nodes are free. */
	if (!value || !parse_integer(strchr(value, ',') ? strchr(value, ',') + 1 : value, &most) ||
	    most <= 0)
		return -1;
	return smaller_of(most, CAPACITY_UNBOUNDED);
}

static void count_use(
    struct prober *p, const char *kind, const char *name, bool is_idle, int64_t cores)
{
	struct arena *a = p->arena;
	const char *const keys[2][2] = { { "MAXJOB", "MAXPROC" }, { "MAXIJOB", "MAXIPROC" } };
	for (int of_cores = 0; of_cores <= 1; of_cores++)
		if (maui_limit(a, &p->snapshot->limits, kind, name, keys[is_idle][of_cores]) > 0)
			config_add_number(a,
			    configs_obtain(
			        a, &p->snapshot->limits, arena_printf(a, "%sCFG[%s]", kind, name)),
			    arena_printf(a, MAUI_USED "%s", keys[is_idle][of_cores]),
			    of_cores ? cores : 1);
}

static void count_owner(struct prober *p, const char *user, bool is_idle, int64_t cores)
{
	const char *group = name_set_get(&p->groups_by_user, user);
	if (!group) {
		struct owner owner = owner_named(p->arena, user);
		group = owner_primary_group(&owner);
		name_set_put(&p->groups_by_user, owner.name, (void *)group);
	}
	count_use(p, "USER", user, is_idle, cores);
	count_use(p, "GROUP", group, is_idle, cores);
}

static bool is_shown_neednodes(struct arena *a, const struct snapshot *snapshot)
{
	bool is_shown = geteuid() == 0;
	FOR_EACH (queue, &snapshot->queues)
		is_shown |= config_value(queue, "resources_default.neednodes") != NULL;
	struct strings managers =
	    strings_split(a, config_text(&snapshot->settings, "managers"), ",");
	FOR_EACH (manager, &managers)
		is_shown |= owner_named(a, text_before(a, *manager, "@")).id == geteuid();
	return is_shown;
}

/* Any property, except that no site ties its default queue to one that most nodes lack. */
static void suspect_properties(struct arena *a, struct snapshot *snapshot)
{
	struct config counts = { 0 };
	FOR_EACH (node, &snapshot->nodes)
		FOR_EACH (property, &node->properties)
			if (!strchr(*property, '='))
				config_add_number(a, &counts, *property, 1);
	struct strings all = { 0 };
	struct strings common = { 0 };
	FOR_EACH (count, &counts) {
		strings_add(a, &all, count->name);
		if (2 * (size_t)config_number(&counts, count->name, 0) >= snapshot->nodes.count)
			strings_add(a, &common, count->name);
	}
	const char *usual = config_text(&snapshot->settings, "default_queue");
	FOR_EACH (queue, &snapshot->queues)
		config_set(a, queue, MAUI_SUSPECTS,
		    strings_join(a, string_equals(queue->name, usual) ? &common : &all, ","));
}

/* The queue has a job on the node, so it needs no property that the node lacks. */
static void clear_suspects(
    struct prober *p, struct arena *scratch, struct config *queue, const struct node *node)
{
	struct strings suspects = strings_split(scratch, config_text(queue, MAUI_SUSPECTS), ",");
	struct strings left = { 0 };
	FOR_EACH (property, &suspects)
		if (node_has_property(node, *property))
			strings_add(scratch, &left, *property);
	if (left.count < suspects.count)
		config_set(p->arena, queue, MAUI_SUSPECTS,
		    arena_strdup(p->arena, strings_join(scratch, &left, ",")));
}

/* Torque books no memory, but Maui does. */
static void take_running_job(void *prober, const struct listed_job *job)
{
	struct prober *p = prober;
	struct arena *a = arena_new();
	int64_t total_bytes = 0;
	int64_t each_bytes = 0;
	count_use(p, "CLASS", job->queue, false, job->cores);
	pbs_parse_number(config_text(&job->resources, "mem"), &total_bytes);
	pbs_parse_number(config_text(&job->resources, "pmem"), &each_bytes);
	each_bytes = larger_of(each_bytes, total_bytes / larger_of(job->cores, 1));
	struct strings slots = strings_split(a, config_text(&job->attributes, "exec_host"), "+");
	FOR_EACH (slot, &slots) {
		struct node *node = name_set_get(&p->nodes_by_host, text_before(a, *slot, "/"));
		struct capacity *ram = node ? node_capacity(node, NODE_RAM) : NULL;
		if (node)
			clear_suspects(p, a, configs_find(&p->snapshot->queues, job->queue), node);
		if (ram)
			ram->free = larger_of(
			    ram->free - amount_times(each_bytes, usage_count_pbs_cores(*slot)), 0);
	}
	arena_free(a);
}

/* In diagnose -r, "ACL: RES==maint= USER==bob+" and "Task Resources: PROCS: 2" follow the name. */
static const char *detail_of(
    struct arena *a, const char *diagnosis, const char *name, const char *mark)
{
	const char *start = strstr(diagnosis, arena_printf(a, "\n%s ", name));
	const char *found = start ? strstr(start, mark) : NULL;
	return found ? string_trim(a, text_before(a, found + strlen(mark), "\n")) : NULL;
}

static void add_booking(struct prober *p, const struct maui_booking *booking, const char *diagnosis)
{
	struct arena *a = p->arena;
	struct node *node = name_set_get(&p->nodes_by_host, booking->host);
	const char *access =
	    booking->is_for_a_job ? "" : detail_of(a, diagnosis, booking->name, "ACL:");
	const char *task =
	    booking->is_for_a_job ? "1" : detail_of(a, diagnosis, booking->name, "PROCS:");
	struct reservation reservation = { arena_printf(a, "%s %s",
		                               booking->is_for_a_job ? "the nodes kept for job"
		                                                     : "reservation",
		                               booking->name),
		booking->start_epoch_s, booking->end_epoch_s, .is_for_a_job = booking->is_for_a_job,
		.is_uncertain = !access };
	struct strings entries = strings_split(a, access ? access : "", " ");
	FOR_EACH (entry, &entries)
		reservation.is_uncertain |=
		    !word_is_among(text_before(a, *entry, "="), "RES USER GROUP CLASS");
	config_set(a, reservation_add(a, p->snapshot, &reservation), "ACL", access ? access : "");
	int64_t task_cores = task ? strtoll(task, NULL, 10) : 0;
	if (node)
		reservation_add_node(a, reservation.name, node,
		    task_cores > 0 ? amount_times(task_cores, booking->tasks)
		                   : node_total(node, NODE_CORES));
}

static const char *probe_reservations(struct prober *p)
{
	struct maui_bookings bookings = { 0 };
	const char *failure = maui_list_bookings(p->arena, p->site, &bookings);
	const char *diagnosis = NULL;
	FOR_EACH (booking, &bookings) {
		if (!diagnosis && !booking->is_for_a_job) /* only Maui's admins may ask */
			diagnosis = maui_run(p->arena, p->site, CHILD_ARGV("diagnose", "-r")).out;
		add_booking(p, booking, diagnosis);
	}
	return failure;
}

void maui_probe(struct arena *a, const struct site *site, struct snapshot *snapshot)
{
	struct prober p = { a, site, snapshot, { .arena = a }, { .arena = a } };
	struct maui_jobs jobs = { 0 };
	const char *failure = maui_list_jobs(a, site, &jobs);
	if (failure) {
		snapshot_add_unjudged(a, snapshot,
		    arena_printf(a, "Maui's limits and reservations are not judged: %s", failure));
		return;
	}
	FOR_EACH (node, &snapshot->nodes)
		name_set_put(&p.nodes_by_host, node->hosts, node);
	if (!is_shown_neednodes(a, snapshot))
		suspect_properties(a, snapshot);
	if (!maui_read_config(a, site, &snapshot->limits))
		snapshot_add_unjudged(a, snapshot,
		    "Maui's limits are not judged: maui.cfg was not found; set MAUIHOMEDIR");
	FOR_EACH (job, &jobs)
		if (job->list != MAUI_BLOCKED)
			count_owner(&p, job->owner, job->list == MAUI_IDLE, job->cores);
	struct child_result reply;
	struct listing running = { site, LIST_RUNNING, .take = take_running_job, .context = &p };
	failure = pbs_list_jobs(a, &running, &reply) ? probe_reservations(&p) : reply.words;
	if (failure)
		snapshot_add_unjudged(a, snapshot,
		    arena_printf(a, "what Maui has booked is not judged: %s", failure));
}
