#include "backends/slurm/probe_limits.h"

#include <stdlib.h>
#include <unistd.h>

#include "backends/common/commands.h"
#include "backends/slurm/commands.h"
#include "backends/slurm/probe.h"
#include "base/host_list.h"
#include "base/name_set.h"
#include "base/units.h"
#include "translators/cluster/reservations.h"

enum { MAX_PLANNED_JOBS = 20 };

struct prober {
	struct arena *arena;
	const struct site *site;
	struct snapshot *snapshot;
	struct name_set nodes_by_host;
};

const char *slurm_association_name(
    struct arena *a, const char *account, const char *user, const char *partition)
{
	return arena_printf(a, "association %s/%s/%s", account, user, partition);
}

bool slurm_enforces(const struct snapshot *snapshot, const char *what)
{
	const char *enforced = config_text(&snapshot->settings, "AccountingStorageEnforce");
	return word_is_among(what, enforced) || word_is_among("all", enforced);
}

/* `subject` is what stays unjudged if the command fails. */
static struct strings lines_of(const struct prober *p, const char *subject, const char *const *argv)
{
	struct child command = slurm_command(p->arena, p->site, argv);
	struct child_result result = child_run(p->arena, &command);
	if (result.exit_code != 0)
		snapshot_add_unjudged(p->arena, p->snapshot,
		    arena_printf(p->arena, "%s are not judged: %s", subject, result.words));
	return strings_split(p->arena, result.exit_code == 0 ? result.out : "", "\n");
}

/* Of a line such as "a||c", with the empty ones. There are at least `count`. */
static struct strings columns_of(struct arena *a, const char *line, size_t count)
{
	struct strings columns = { 0 };
	while (columns.count < count) {
		strings_add(a, &columns, text_before(a, line, "|"));
		line += strcspn(line, "|");
		line += *line == '|';
	}
	return columns;
}

/* `value` is "5(2)", "N(2)", "300", or a list such as "cpu=10(4),mem=2G". */
static void add_limit(
    struct arena *a, struct config *holder, const char *key, const char *value, const char *whose)
{
	struct strings items = strings_split(a, value, ",");
	FOR_EACH (item, &items) {
		const char *equals = strchr(*item, '=');
		const char *figure = equals ? equals + 1 : *item;
		const char *name =
		    equals ? arena_printf(a, "%s=%s", key, text_before(a, *item, "=")) : key;
		int64_t unit = string_ends_with(name, "=mem") ? MIB_BYTES : 1;
		int64_t most;
		if (!parse_size_bytes(text_before(a, figure, "("), unit, &most))
			continue;
		config_set(a, holder, name, format_integer(a, most / unit));
		if (strchr(figure, '('))
			config_set(a, holder, arena_printf(a, "used %s%s", name, whose),
			    leading_number(a, strchr(figure, '(') + 1));
	}
}

/* A QOS ends with groups such as 1001={MaxJobsPU=3(1) ...}, one for each user and account. */
static void add_limits(struct arena *a, struct config *holder, const char *line)
{
	const char *whose = "";
	struct strings words = strings_split(a, line, " }");
	FOR_EACH (word, &words) {
		const char *entry = *word;
		if (strstr(entry, "={")) {
			whose = arena_printf(a, " %s", text_before(a, entry, "=("));
			const char *id = strchr(entry, '(');
			if (id && id < strstr(entry, "={")) /* later versions write alice(1001) */
				whose = arena_printf(a, " %s", leading_number(a, id + 1));
			entry = strstr(entry, "={") + strlen("={");
		}
		if (strchr(entry, '=') &&
		    (string_starts_with(entry, "Grp") || string_starts_with(entry, "Max") ||
		        string_starts_with(entry, "MinTRES")))
			add_limit(
			    a, holder, text_before(a, entry, "="), strchr(entry, '=') + 1, whose);
	}
}

static void add_holder(const struct prober *p, const char *line)
{
	struct arena *a = p->arena;
	struct config listed = slurm_parse_line(a, line);
	struct config *holder;
	if (string_starts_with(line, "QOS=")) {
		holder = configs_add(a, &p->snapshot->limits,
		    arena_printf(a, "QOS %s", text_before(a, listed.name, "(")));
	} else if (string_starts_with(line, "ClusterName=")) {
		holder = configs_add(a, &p->snapshot->limits,
		    slurm_association_name(a, config_text(&listed, "Account"),
		        text_before(a, config_text(&listed, "UserName"), "("),
		        config_text(&listed, "Partition")));
		config_set(a, holder, "ParentAccount",
		    text_before(a, config_text(&listed, "ParentAccount"), "("));
	} else {
		if (string_starts_with(line, "UserName="))
			config_set(a,
			    configs_add(a, &p->snapshot->limits,
			        arena_printf(a, "user %s", text_before(a, listed.name, "("))),
			    "DefAccount", config_text(&listed, "DefAccount"));
		return;
	}
	add_limits(a, holder, line);
}

/* The controller shows neither flags, nor who may use a QOS, nor limits that nobody draws on yet.
 */
static void add_from_database(const struct prober *p)
{
	static const char *const keys[] = { "MaxJobsPU", "MaxSubmitJobsPU", "MaxTRESPU",
		"MaxJobsPA", "MaxSubmitJobsPA", "MaxTRESPA" };
	struct arena *a = p->arena;
	const char *format = arena_printf(a, "format=Name,Flags,%s",
	    strings_join(a, &(struct strings){ (const char **)keys, COUNT_OF(keys), 0 }, ","));
	struct name_set holders = { .arena = a };
	FOR_EACH (holder, &p->snapshot->limits)
		name_set_put(&holders, holder->name, holder);
	struct strings lines = lines_of(
	    p, "the limits of each QOS", CHILD_ARGV("sacctmgr", "-nP", "show", "qos", format));
	FOR_EACH (line, &lines) {
		struct strings columns = columns_of(a, *line, 2 + COUNT_OF(keys));
		struct config *qos =
		    name_set_get(&holders, arena_printf(a, "QOS %s", columns.items[0]));
		for (size_t i = 0; qos && i < COUNT_OF(keys); i++)
			add_limit(a, qos, keys[i], columns.items[2 + i], "");
		if (qos)
			config_set(a, qos, "Flags", columns.items[1]);
	}
	lines = lines_of(p, "the QOS of each account",
	    CHILD_ARGV("sacctmgr", "-nP", "show", "associations",
	        arena_printf(a, "cluster=%s", config_text(&p->snapshot->settings, "ClusterName")),
	        "format=Account,User,Partition,QOS,DefaultQOS"));
	FOR_EACH (line, &lines) {
		const char **columns = columns_of(a, *line, 5).items;
		struct config *association = name_set_get(
		    &holders, slurm_association_name(a, columns[0], columns[1], columns[2]));
		if (association) {
			config_set(a, association, "QOS", columns[3]);
			config_set(a, association, "DefaultQOS", columns[4]);
		}
	}
}

static void probe_accounts(const struct prober *p)
{
	struct strings lines = lines_of(p, "the limits of accounts and of each QOS",
	    CHILD_ARGV("scontrol", "--oneliner", "show", "assoc_mgr", "flags=users,assoc,qos"));
	FOR_EACH (line, &lines)
		add_holder(p, *line);
	if (p->snapshot->limits.count)
		add_from_database(p);
}

/* Gives each of the hosts an equal part of the CPUs; false if that may be wrong. */
static bool reserve_hosts(const struct prober *p, const char *name, const char *list, int64_t cpus)
{
	struct strings hosts = { 0 };
	int64_t total = 0;
	if (!host_list_expand(p->arena, list, &hosts))
		return false;
	FOR_EACH (host, &hosts) {
		const struct node *node = name_set_get(&p->nodes_by_host, *host);
		total += node ? node_total(node, NODE_CORES) : 0;
	}
	bool is_whole = !cpus || cpus >= total;
	FOR_EACH (host, &hosts) {
		struct node *node = name_set_get(&p->nodes_by_host, *host);
		if (node)
			reservation_add_node(p->arena, name, node,
			    is_whole ? node_total(node, NODE_CORES)
			             : divide_up(cpus, (int64_t)hosts.count));
	}
	return is_whole || hosts.count == 1;
}

static int64_t period_s_of(const char *flags)
{
	if (word_is_among("WEEKLY", flags))
		return INT64_C(7) * DAY_S;
	if (word_is_among("HOURLY", flags))
		return HOUR_S;
	return word_is_among("DAILY", flags) || strstr(flags, "WEEK") ? DAY_S : 0;
}

static void add_reservation(const struct prober *p, const struct config *listed)
{
	static const char *const kept[] = { "Users", "Groups", "Accounts", "Flags" };
	struct arena *a = p->arena;
	const char *flags = config_text(listed, "Flags");
	const char *cpus = strstr(config_text(listed, "TRES"), "cpu=");
	struct reservation reservation = { arena_printf(a, "reservation %s", listed->name),
		listed_epoch_s(config_text(listed, "StartTime")),
		listed_epoch_s(config_text(listed, "EndTime")), .period_s = period_s_of(flags) };
	bool is_exact = reserve_hosts(p, reservation.name, config_text(listed, "Nodes"),
	    cpus ? strtoll(cpus + strlen("cpu="), NULL, 10) : 0);
	reservation.is_uncertain = !is_exact || !reservation.start_epoch_s ||
	    word_is_among("WEEKDAY", flags) || word_is_among("WEEKEND", flags);
	if (word_is_among("TIME_FLOAT", flags)) /* it moves on with the clock */
		reservation.end_epoch_s = 0;
	struct config *config = reservation_add(a, p->snapshot, &reservation);
	for (size_t i = 0; i < COUNT_OF(kept); i++)
		config_set(a, config, kept[i], config_text(listed, kept[i]));
}

/* The backfill scheduler keeps whole nodes for the jobs that it has planned. */
static void add_waiting_job(const struct prober *p, const char *const *columns)
{
	enum { ID, REASON, START, NODES, PARTITIONS };
	struct arena *a = p->arena;
	bool is_planned =
	    listed_epoch_s(columns[START]) && *columns[NODES] && *columns[NODES] != '(';
	bool is_in_order =
	    string_equals(config_value(&p->snapshot->settings, "PriorityType"), "priority/basic");
	struct reservation held = { arena_printf(a, "the nodes kept for job %s", columns[ID]),
		is_planned ? listed_epoch_s(columns[START]) : p->snapshot->taken_epoch_s,
		.is_for_a_job = true, .is_uncertain = !is_planned || !is_in_order };
	if (!string_equals(columns[REASON], "Resources") &&
	    !(is_planned && string_equals(columns[REASON], "Priority")))
		return;
	reservation_add(a, p->snapshot, &held);
	if (is_planned)
		reserve_hosts(p, held.name, columns[NODES], 0);
	FOR_EACH (node, &p->snapshot->nodes)
		FOR_EACH (partition, &node->queues)
			if (!is_planned && word_is_among(*partition, columns[PARTITIONS]))
				reservation_add_node(
				    a, held.name, node, node_total(node, NODE_CORES));
}

static void probe_reservations(const struct prober *p)
{
	struct arena *a = p->arena;
	struct strings lines = lines_of(
	    p, "reservations", CHILD_ARGV("scontrol", "--oneliner", "show", "reservation"));
	FOR_EACH (line, &lines) {
		struct config listed = slurm_parse_line(a, *line);
		if (string_starts_with(*line, "ReservationName="))
			add_reservation(p, &listed);
	}
	size_t most = p->snapshot->reservations.count + MAX_PLANNED_JOBS;
	lines = lines_of(p, "the nodes kept for waiting jobs",
	    CHILD_ARGV(
	        "squeue", "--all", "--noheader", "--states=PENDING", "--format=%i|%r|%S|%Y|%P"));
	FOR_EACH (line, &lines)
		if (p->snapshot->reservations.count < most)
			add_waiting_job(p, columns_of(a, *line, 5).items);
}

void slurm_probe_limits(struct arena *a, const struct site *site, struct snapshot *snapshot)
{
	struct prober p = { a, site, snapshot, { .arena = a } };
	FOR_EACH (node, &snapshot->nodes)
		name_set_put(&p.nodes_by_host, node->hosts, node);
	probe_reservations(&p);
	if (slurm_enforces(snapshot, "associations") ||
	    strstr(config_text(&snapshot->settings, "AccountingStorageType"), "slurmdbd"))
		probe_accounts(&p);

	const char *hidden = config_text(&snapshot->settings, "PrivateData");
	bool hides_limits = slurm_enforces(snapshot, "associations") &&
	    (strstr(hidden, "usage") || strstr(hidden, "users") || strstr(hidden, "accounts"));
	if (geteuid() != 0 && (hides_limits || strstr(hidden, "reservations")))
		snapshot_add_unjudged(a, snapshot,
		    arena_printf(a, "PrivateData = %s may hide limits or reservations; ask as root",
		        hidden));
}
