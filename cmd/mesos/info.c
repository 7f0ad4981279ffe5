#include "cmd/mesos/info.h"

#include <inttypes.h>
#include <stdlib.h>

#include "backends/marathon/apps.h"
#include "backends/marathon/marathon.h"
#include "backends/mesos/master.h"
#include "backends/mesos/overview.h"
#include "base/host_list.h"
#include "base/json_path.h"
#include "base/json_text.h"
#include "base/units.h"

static const char *shown(struct arena *a, const char *text)
{
	return *text ? string_printable(a, text) : "-";
}

static json_t *amount_json(double amount)
{
	bool is_whole = amount >= 0 && amount < INT32_MAX && amount == (double)(json_int_t)amount;
	return is_whole ? json_integer((json_int_t)amount) : json_real(amount);
}

static void print_json(struct arena *a, json_t *row)
{
	puts(json_to_text(a, row, JSON_COMPACT | JSON_REAL_PRECISION(12)));
}

static void print_frameworks(const struct invocation *call, const json_t *state)
{
	struct arena *a = call->arena;
	if (!option_is_given(call, "json"))
		printf("%-48s %5s %7s  %-12s %s\n", "FRAMEWORK", "NODES", "CPUS", "USER", "HOSTS");
	/* Not only the active ones: a job's framework is inactive while its tasks run. */
	JSON_FOR_EACH (framework, json_at(state, "frameworks")) {
		struct strings hosts = overview_framework_hosts(a, state, framework);
		const char *name = json_text_at(framework, "name");
		const char *user = json_text_at(framework, "user");
		double cpus = json_number_at(framework, "used_resources.cpus");
		if (option_is_given(call, "json"))
			print_json(a,
			    json_pack("{s:s, s:s, s:s, s:s, s:I, s:o, s:s}", "kind", "framework",
			        "id", json_text_at(framework, "id"), "name", name, "user", user,
			        "nodes", (json_int_t)hosts.count, "cpus", amount_json(cpus),
			        "hosts", host_list_compress(a, &hosts)));
		else
			printf("%-48s %5zu %7.10g  %-12s %s\n", shown(a, name), hosts.count, cpus,
			    shown(a, user), shown(a, host_list_compress(a, &hosts)));
	}
}

static void print_app(const struct invocation *call, const json_t *app)
{
	struct arena *a = call->arena;
	struct strings hosts = { 0 };
	JSON_FOR_EACH (task, json_at(app, "tasks"))
		if (!strings_contain(&hosts, json_text_at(task, "host")))
			strings_add(a, &hosts, json_text_at(task, "host"));
	double held = json_number_at(app, "cpus") * (double)json_array_size(json_at(app, "tasks"));
	int64_t asked;
	bool uses_less = parse_integer(json_text_at(app, "labels." MARATHON_LABEL_CPUS), &asked) &&
	    (double)asked < held;
	double used = uses_less ? (double)asked : held;
	const char *id = json_text_at(app, "id");
	const char *user = json_text_at(app, "user");
	if (option_is_given(call, "json"))
		print_json(a,
		    json_pack("{s:s, s:s, s:s?, s:I, s:o, s:o, s:s}", "kind", "app", "id", id,
		        "user", *user ? user : NULL, "nodes", (json_int_t)hosts.count, "cpus_used",
		        amount_json(used), "cpus_held", amount_json(held), "hosts",
		        host_list_compress(a, &hosts)));
	else
		printf("%-48s %5zu %14s  %-12s %s\n", shown(a, id), hosts.count,
		    arena_printf(a, "%.10g/%.10g", used, held), shown(a, user),
		    shown(a, host_list_compress(a, &hosts)));
}

static enum outcome print_apps(const struct invocation *call)
{
	struct http_service *marathon = marathon_service(call->arena, call->site, call->diags);
	json_t *listing =
	    marathon ? marathon_list_apps(call->arena, marathon, false, call->diags) : NULL;
	if (!listing)
		return http_failure(marathon);
	if (!option_is_given(call, "json"))
		printf("\n%-48s %5s %14s  %-12s %s\n", "MARATHON JOB", "NODES", "CPUS USED/HELD",
		    "USER", "HOSTS");
	JSON_FOR_EACH (app, json_at(listing, "apps"))
		print_app(call, app);
	json_decref(listing);
	return OUTCOME_OK;
}

static void print_group(
    const struct invocation *call, const char *name, const struct node_group *group)
{
	struct arena *a = call->arena;
	const char *hosts = host_list_compress(a, &group->hosts);
	int64_t count = (int64_t)group->hosts.count + group->unnamed_count;
	if (option_is_given(call, "json"))
		print_json(a,
		    json_pack("{s:s, s:s, s:I, s:o, s:o, s:s}", "kind", "nodes", "state", name,
		        "nodes", (json_int_t)count, "cpus",
		        group->has_unknown_cpus ? json_null() : amount_json(group->cpus),
		        "cpus_used", amount_json(group->used_cpus), "hosts", hosts));
	else
		printf("%-12s %5" PRId64 " %7s  %s%s\n", name, count,
		    group->has_unknown_cpus ? "?" : arena_printf(a, "%.10g", group->cpus),
		    shown(a, hosts),
		    group->unnamed_count ? " (set mesos.nodes to name lost agents)" : "");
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
	if (!option_is_given(call, "json"))
		printf("\n%-12s %5s %7s  %s\n", "STATE", "NODES", "CPUS", "HOSTS");
	for (enum node_class class = 0; class < NODE_CLASS_COUNT; class ++)
		print_group(call, node_class_name(class), &groups[class]);
	json_decref(maintenance);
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
