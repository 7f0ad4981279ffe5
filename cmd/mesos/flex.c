#include <string.h>

#include "backends/mesos/myriad.h"
#include "base/units.h"
#include "cmd/command.h"

static const struct column columns[] = {
	{ .heading = "PROFILE", .key = "profile", .min_width = 15 },
	{ .heading = "CPUS", .key = "cpus", .min_width = 6, .is_right_aligned = true },
	{ .heading = "MIB", .key = "ram_mib", .min_width = 7, .is_right_aligned = true },
	{ .heading = "PENDING", .key = "pending", .is_right_aligned = true },
	{ .heading = "STAGING", .key = "staging", .is_right_aligned = true },
	{ .heading = "ACTIVE", .key = "active", .min_width = 7, .is_right_aligned = true },
	{ .heading = "KILLABLE", .key = "killable", .is_right_aligned = true },
	{ 0 },
};

static json_t *profile_as_json(const struct myriad_profile *profile)
{
	json_t *row = json_pack("{s:s, s:f, s:I}", "profile", profile->name, "cpus", profile->cpus,
	    "ram_mib", (json_int_t)profile->ram_mib);
	for (int state = 0; state < MANAGER_STATE_COUNT; state++)
		json_object_set_new(
		    row, manager_states[state], json_integer(profile->managers[state]));
	return row;
}

static enum outcome list(const struct invocation *call)
{
	struct arena *a = call->arena;
	struct myriad_profiles profiles = { 0 };
	if (option_is_given(call, "profile") || option_is_given(call, "instances") ||
	    option_is_given(call, "constraint"))
		return usage_error(
		    call, "--profile, --instances and --constraint are for flex up and down");
	struct http_service *myriad = myriad_service(a, call->site, call->diags);
	if (!myriad || !myriad_read_profiles(a, myriad, &profiles, call->diags) ||
	    !myriad_count_managers(a, myriad, &profiles, call->diags))
		return http_failure(myriad);
	struct table table = command_table(call, columns);
	FOR_EACH (profile, &profiles)
		table_add(&table, profile_as_json(profile), NULL);
	table_print(&table);
	return OUTCOME_OK;
}

static enum outcome change(const struct invocation *call, bool is_up)
{
	struct flex flex = { is_up, option_text(call, "profile"), 1,
		option_text(call, "constraint") };
	if (!flex.profile || !*flex.profile)
		return usage_error(call, "flex needs --profile NAME, to go down as well as up");
	if (!option_integer(call, "instances", 1, JOB_MAX_NODES, &flex.instances))
		return OUTCOME_USAGE;
	if (option_values(call, "constraint")->count > 1 ||
	    (flex.constraint && !strstr(flex.constraint, " LIKE ")))
		return usage_error(
		    call, "Myriad takes one --constraint, such as 'hostname LIKE n[0-9]+'");
	if (option_is_given(call, "dry-run")) {
		puts(myriad_flex_body(call->arena, &flex));
		return OUTCOME_OK;
	}
	enum outcome outcome = myriad_flex(call->arena, call->site, &flex, call->diags);
	if (outcome == OUTCOME_OK && option_is_given(call, "json"))
		puts(myriad_flex_body(call->arena, &flex));
	else if (outcome == OUTCOME_OK)
		printf("Myriad will %s %s of the profile %s\n", is_up ? "add" : "remove up to",
		    format_count(call->arena, flex.instances, "NodeManager"),
		    string_printable(call->arena, flex.profile));
	return outcome;
}

static enum outcome flex(struct invocation *call)
{
	const char *verb = call->operands.count == 1 ? call->operands.items[0] : NULL;
	if (string_equals(verb, "list"))
		return list(call);
	if (string_equals(verb, "up") || string_equals(verb, "down"))
		return change(call, string_equals(verb, "up"));
	return usage_error(call, "flex takes one of up, down and list");
}

const struct command flex_command = {
	.operands = "up|down|list",
	.details = "Counts are relative, so a request is sent once. After exit status 76, look at\n"
	           "flex list before you repeat it.",
	.options =
	    (const struct command_option[]){
	        { "profile", "NAME", "The NodeManagers' size: one of Myriad's profiles.", 0 },
	        { "instances", "N", "How many to add or remove. Default: 1.", 0 },
	        { "constraint", "TEXT", "Only on such hosts: FIELD LIKE REGEX.", 0 },
	        { "dry-run", NULL, "Print the request's body, and send nothing.", 0 }, OPTION_JSON,
	        { 0 } },
	.run = flex,
};
