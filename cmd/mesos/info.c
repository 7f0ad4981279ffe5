#include "cmd/mesos/info.h"

#include "backends/marathon/apps.h"
#include "backends/marathon/render.h"
#include "backends/mesos/master.h"
#include "backends/mesos/overview.h"
#include "base/host_list.h"
#include "base/json_path.h"
#include "base/units.h"

static const struct column framework_columns[] = {
	{ .heading = "FRAMEWORK", .key = "name", .min_width = 47 },
	{ .heading = "NODES", .key = "nodes", .is_right_aligned = true },
	{ .heading = "CPUS", .key = "cpus", .min_width = 6, .is_right_aligned = true },
	{ .heading = "USER", .key = "user", .min_width = 11 },
	{ .heading = "HOSTS", .key = "hosts" },
	{ 0 },
};

static const struct column app_columns[] = {
	{ .heading = "MARATHON JOB", .key = "id", .min_width = 47 },
	{ .heading = "NODES", .key = "nodes", .is_right_aligned = true },
	{ .heading = "CPUS USED/HELD", .key = "cpus", .is_right_aligned = true },
	{ .heading = "USER", .key = "user", .min_width = 11 },
	{ .heading = "HOSTS", .key = "hosts" },
	{ 0 },
};

static const struct column node_columns[] = {
	{ .heading = "STATE", .key = "state", .min_width = 11 },
	{ .heading = "NODES", .key = "nodes", .is_right_aligned = true },
	{ .heading = "CPUS",
	    .key = "cpus",
	    .min_width = 6,
	    .is_right_aligned = true,
	    .if_absent = "?" },
	{ .heading = "HOSTS", .key = "hosts" },
	{ 0 },
};

static json_t *amount_json(double amount)
{
	bool is_whole = amount >= 0 && amount < INT32_MAX && amount == (double)(json_int_t)amount;
	return is_whole ? json_integer((json_int_t)amount) : json_real(amount);
}

static void print_after_blank_line(const struct table *table)
{
	if (!table->is_json)
		putchar('\n');
	table_print(table);
}

static void print_frameworks(const struct invocation *call, const json_t *state)
{
	struct arena *a = call->arena;
	struct table table = command_table(call, framework_columns);
	/* Not only the active ones: a job's framework is inactive while its tasks run. */
	JSON_FOR_EACH (framework, json_at(state, "frameworks")) {
		struct strings hosts = overview_framework_hosts(a, state, framework);
		json_t *row = json_pack("{s:s, s:s, s:s, s:s, s:I, s:o, s:s}", "kind", "framework",
		    "id", json_text_at(framework, "id"), "name", json_text_at(framework, "name"),
		    "user", json_text_at(framework, "user"), "nodes", (json_int_t)hosts.count,
		    "cpus", amount_json(json_number_at(framework, "used_resources.cpus")), "hosts",
		    host_list_compress(a, &hosts));
		table_add(&table, row, NULL);
	}
	table_print(&table);
}

static void add_app(struct table *table, const json_t *app)
{
	struct arena *a = table->arena;
	struct strings hosts = { 0 };
	JSON_FOR_EACH (task, json_at(app, "tasks"))
		if (!strings_contain(&hosts, json_text_at(task, "host")))
			strings_add(a, &hosts, json_text_at(task, "host"));
	double held = json_number_at(app, "cpus") * (double)json_array_size(json_at(app, "tasks"));
	int64_t requested;
	bool uses_less =
	    parse_integer(json_text_at(app, "labels." MARATHON_LABEL_CPUS), &requested) &&
	    (double)requested < held;
	double used = uses_less ? (double)requested : held;
	const char *user = json_text_at(app, "user");
	json_t *row = json_pack("{s:s, s:s, s:s?, s:I, s:o, s:o, s:s}", "kind", "app", "id",
	    json_text_at(app, "id"), "user", *user ? user : NULL, "nodes", (json_int_t)hosts.count,
	    "cpus_used", amount_json(used), "cpus_held", amount_json(held), "hosts",
	    host_list_compress(a, &hosts));
	table_add(
	    table, row, json_pack("{s:s}", "cpus", arena_printf(a, "%.10g/%.10g", used, held)));
}

static enum outcome print_apps(const struct invocation *call)
{
	struct http_service *marathon = marathon_service(call->arena, call->site, call->diags);
	json_t *listing =
	    marathon ? marathon_list_apps(call->arena, marathon, false, call->diags) : NULL;
	if (!listing)
		return http_failure(marathon);
	struct table table = command_table(call, app_columns);
	JSON_FOR_EACH (app, json_at(listing, "apps"))
		add_app(&table, app);
	print_after_blank_line(&table);
	json_decref(listing);
	return OUTCOME_OK;
}

static void add_group(struct table *table, const char *name, const struct node_group *group)
{
	const char *hosts = host_list_compress(table->arena, &group->hosts);
	json_t *row = json_pack("{s:s, s:s, s:I, s:o, s:o, s:s}", "kind", "nodes", "state", name,
	    "nodes", (json_int_t)group->hosts.count + group->unnamed_count, "cpus",
	    group->has_unknown_cpus ? json_null() : amount_json(group->cpus), "cpus_used",
	    amount_json(group->used_cpus), "hosts", hosts);
	const char *advice = group->unnamed_count ? " (set mesos.nodes to name lost agents)" : "";
	table_add(table, row, json_pack("{s:s+}", "hosts", *hosts ? hosts : "-", advice));
}

static void print_nodes(
    const struct invocation *call, const json_t *state, const struct strings *expected)
{
	struct arena *a = call->arena;
	struct node_group groups[NODE_CLASS_COUNT] = { 0 };
	struct diags unheard = { .arena = a };
	struct http_service *master = mesos_master(a, call->site, &unheard);
	json_t *maintenance =
	    master ? http_get_json(a, master, "/maintenance/status", &unheard) : NULL;
	if (!maintenance)
		diag_note(call->diags, NOWHERE, "scheduler-notice",
		    "machines that are down for maintenance may be missing: %s",
		    diags_summary(&unheard));
	overview_group_nodes(a, state, maintenance, expected, groups);
	struct table table = command_table(call, node_columns);
	for (enum node_class kind = 0; kind < NODE_CLASS_COUNT; kind++)
		add_group(&table, node_class_name(kind), &groups[kind]);
	print_after_blank_line(&table);
	json_decref(maintenance);
}

bool info_is_of_mesos(const struct invocation *call)
{
	const struct setting *backend = &call->site->site_backend;
	return setting_is(backend, "mesos") || setting_is(backend, "marathon");
}

enum outcome info_of_mesos(const struct invocation *call)
{
	const struct site *site = call->site;
	if (setting_is(&site->site_backend, "marathon") && !site->mesos_masters.text)
		return print_apps(call);

	struct strings expected = { 0 };
	enum outcome outcome = OUTCOME_OK;
	if (!overview_expected_hosts(call->arena, site, &expected, call->diags))
		return OUTCOME_BAD_SITE;
	json_t *state = mesos_fetch_state(call->arena, site, &outcome, call->diags);
	if (state)
		print_frameworks(call, state);
	if (site->marathon_urls.text)
		outcome = outcome_combine(outcome, print_apps(call));
	if (state)
		print_nodes(call, state, &expected);
	json_decref(state);
	return outcome;
}
