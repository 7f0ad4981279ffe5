#include "backends/marathon/render.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "backends/mesos/terms.h"
#include "backends/wrapper/wrapper.h"
#include "base/files.h"
#include "base/json_text.h"
#include "base/units.h"

#define ID_CHARACTERS "abcdefghijklmnopqrstuvwxyz" DIGITS "-"
/* The id is part of a Mesos task's, and so of a file's name. */
enum { NAME_MAX_BYTES = 64 };

extern const char embedded_backends_marathon_instance_sh[];

/* The tag ends in a digest, which keeps apart the keys that this makes alike. */
const char *marathon_app_name(struct arena *a, const char *tag)
{
	char *name = arena_strdup(a, tag + strlen(tag) - strnlen(tag, NAME_MAX_BYTES));
	for (char *c = name; *c; c++)
		*c = isalnum((unsigned char)*c) ? (char)tolower((unsigned char)*c) : '-';
	return name + strspn(name, "-");
}

const char *marathon_app_id(struct arena *a, const struct site *site, const char *name)
{
	struct strings parts = strings_split(a, site->marathon_group.text, "/");
	strings_add(a, &parts, name);
	return arena_printf(a, "/%s", strings_join(a, &parts, "/"));
}

bool marathon_id_is_legal(struct arena *a, const char *app_id)
{
	struct strings labels = strings_split(a, app_id, "/.");
	FOR_EACH (label, &labels)
		if (!string_is_made_of(*label, ID_CHARACTERS) || **label == '-' ||
		    string_ends_with(*label, "-"))
			return false;
	/* No label is empty. These last parts would name an app's endpoints. */
	return *app_id == '/' && strlen(app_id) == strlen(strings_join(a, &labels, "/")) + 1 &&
	    labels.count && !string_ends_with(app_id, "/tasks") &&
	    !string_ends_with(app_id, "/restart") && !string_ends_with(app_id, "/versions");
}

static int64_t instance_count(const struct layout *layout)
{
	return layout->hosts ? layout->hosts : layout->cores;
}

static const char *script_of(struct arena *a, const struct prepared_job *prepared)
{
	const struct layout *layout = &prepared->plan->sizes.layout;
	const char *name = marathon_app_name(a, prepared->tag);
	struct shell sh = { .text.arena = a };
	text_printf(&sh.text,
	    "%scebatch_job_id=%s\ncebatch_instances=%" PRId64 "\ncebatch_cores_each=%" PRId64
	    "\ncebatch_ranks_dir=",
	    shell_preamble, name, instance_count(layout), layout->chunks[0].cores_each);
	shell_add_quoted(&sh, path_join(a, prepared->job_dir, MARATHON_RANKS_DIR));
	text_add(&sh.text, "\n");
	mesos_add_node_code(&sh, prepared, "0");
	text_add(&sh.text, embedded_backends_wrapper_processes_sh);
	text_printf(&sh.text, "\ncebatch_job() (\n%s)\n\n%s\ncebatch_serve\n",
	    wrapper_render(
	        a, prepared, &(struct wrapper_host){ .job_id = name, .enforces_nothing = true }),
	    embedded_backends_marathon_instance_sh);
	return text_string(&sh.text);
}

static json_t *constraints_of(struct arena *a, const struct plan *plan)
{
	json_t *constraints = json_array();
	if (plan->sizes.layout.hosts)
		json_array_append_new(constraints, json_pack("[s, s]", "hostname", "UNIQUE"));
	FOR_EACH (property, &plan->node_properties) {
		struct attribute wanted = mesos_attribute_of(a, property->text);
		json_array_append_new(constraints,
		    json_pack("[o, s, o]", json_from_text(a, wanted.name),
		        wanted.value ? "CLUSTER" : "LIKE",
		        json_from_text(a, wanted.value ? wanted.value : "(?!(false|no|0)$).*")));
	}
	return constraints;
}

static json_t *labels_of(struct arena *a, const struct prepared_job *prepared)
{
	const struct plan *plan = prepared->plan;
	const struct amount *requested = &plan->job->shape.cores;
	return json_pack("{s:s, s:o, s:s, s:s, s:o*}", MARATHON_LABEL_TAG, prepared->tag,
	    MARATHON_LABEL_JOB_DIR, json_from_text(a, prepared->job_dir), MARATHON_LABEL_CPUS,
	    format_integer(a, requested->is_set ? requested->value : plan->sizes.layout.cores),
	    "CEBATCH_NAME", submission_job_name(a, plan->job).text, "CEBATCH_PROJECT",
	    plan->project.text ? json_from_text(a, plan->project.text) : NULL);
}

static json_t *app_of(
    struct arena *a, const struct prepared_job *prepared, const char *id, const char *script)
{
	const struct plan *plan = prepared->plan;
	const struct layout *layout = &plan->sizes.layout;
	json_int_t cores = layout->chunks[0].cores_each;
	const char *role = mesos_role(a, plan).text;
	json_t *app = json_pack("{s:o, s:I, s:I, s:I, s:o, s:[], s:s, s:o, s:o}", "id",
	    json_from_text(a, id), "instances", (json_int_t)instance_count(layout), "cpus", cores,
	    "mem", (json_int_t)mesos_ram_mib(a, plan, cores).value, "constraints",
	    constraints_of(a, plan), "portDefinitions", "unreachableStrategy", "disabled", "user",
	    json_from_text(a, mesos_user(a, plan->site)), "labels", labels_of(a, prepared));
	if (plan->sizes.gpus.is_set)
		json_object_set_new(app, "gpus", json_integer(plan->sizes.gpus.value));
	/* Since 1.9 an app accepts only the resources of its own role; older versions ignore
	 * `role`. */
	if (!string_equals(role, "*")) {
		json_object_set_new(app, "role", json_from_text(a, role));
		json_object_set_new(app, "acceptedResourceRoles",
		    json_pack("[o, s]", json_from_text(a, role), "*"));
	}
	if (plan->setup_files.count)
		json_object_set_new(app, "args",
		    json_pack("[s, s, o]", "/bin/bash", "-c", json_from_text(a, script)));
	else
		json_object_set_new(app, "cmd", json_from_text(a, script));
	return app;
}

static void report_unexpressed(const struct prepared_job *prepared, struct diags *d)
{
	const struct plan *plan = prepared->plan;
	const struct layout *layout = &plan->sizes.layout;
	if (!prepared->is_shared)
		diag_error(d, plan->site->site_shared_filesystem.at, "not-supported",
		    "Marathon restarts what exits, and only a shared spool_dir keeps a job from "
		    "running again");
	if (plan->job->parameters.task_count > 1)
		diag_error(d, plan->job->parameters.from, "not-supported",
		    "an array cannot be a Marathon app: a task that has ended would keep its CPUs");
	if (layout->chunk_count > 1)
		diag_warning(d, layout->from, "layout-not-expressed",
		    "an app's instances are all alike, so each host holds %" PRId64 " cores",
		    layout->chunks[0].cores_each);
	if (layout->whole_nodes.is_set && !layout->fills_hosts) {
		diag_warning(d, layout->whole_nodes.from, "layout-not-expressed",
		    "Marathon gives a whole node only to an app that asks for all its CPUs");
		diag_hint(d, "set site.cores_per_host");
	}
	if (!layout->hosts) {
		warn_charged_per_core(d, plan->sizes.ram.per_host_mib, "MiB of RAM", "Marathon");
		warn_charged_per_core(d, plan->sizes.gpus, "GPUs", "Marathon");
	}
}

const struct submission *marathon_render(
    struct arena *a, const struct prepared_job *prepared, struct diags *d)
{
	const struct plan *plan = prepared->plan;
	const struct sizes *sizes = &plan->sizes;
	struct submission *s = submission_new(a, "marathon: ");
	struct label role = mesos_role(a, plan);
	const char *id = marathon_app_id(a, plan->site, marathon_app_name(a, prepared->tag));
	const char *script = script_of(a, prepared);

	submission_add(s, NOWHERE, REASON_TAG, "id=%s", id);
	submission_add(s, sizes->layout.from,
	    "the job runs once, on the first, when all have started", "instances=%" PRId64,
	    instance_count(&sizes->layout));
	mesos_explain_terms(s, prepared, sizes->layout.chunks[0].cores_each, d);
	if (sizes->wall_s.is_set)
		submission_add(s, sizes->wall_s.from,
		    reason_join(a, sizes->wall_s.how, "the wrapper enforces it"),
		    "wall_seconds=%" PRId64, sizes->wall_s.value);
	if (!string_equals(role.text, "*"))
		submission_add(s, role.from, role.how, "role=%s acceptedResourceRoles=%s,*",
		    role.text, role.text);
	if (!marathon_id_is_legal(a, id))
		diag_error(d, plan->site->marathon_group.at, "bad-id",
		    "marathon.group takes small letters, digits and inner hyphens, between . and "
		    "/");
	report_unexpressed(prepared, d);
	mesos_check_script(a, script, d);
	s->text =
	    arena_printf(a, "%s\n", json_to_text(a, app_of(a, prepared, id, script), JSON_COMPACT));
	return s;
}
