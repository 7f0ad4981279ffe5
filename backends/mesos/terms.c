#include "backends/mesos/terms.h"

#include <inttypes.h>
#include <string.h>

#include "backends/common/commands.h"
#include "base/json_text.h"
#include "base/units.h"

extern const char embedded_backends_mesos_node_sh[];

struct label mesos_role(struct arena *a, const struct plan *plan)
{
	const struct setting *role = &plan->site->mesos_role;
	if (plan->queue.text)
		return (struct label){ plan->queue.text, plan->queue.from,
			reason_join(a, plan->queue.how, "a queue is a Mesos role") };
	return (struct label){ role->text, role->at, setting_cite(a, "mesos.role", role) };
}

const char *mesos_user(struct arena *a, const struct site *site)
{
	return site->mesos_user.text ? site->mesos_user.text : own_user_name(a);
}

struct amount mesos_ram_mib(struct arena *a, const struct plan *plan, int64_t cores)
{
	const struct setting *fallback = &plan->site->mesos_default_ram_mib;
	struct amount requested = memory_on_host(a, &plan->sizes.ram, cores);
	if (requested.is_set)
		return requested;
	return (struct amount){ true, fallback->number, fallback->at,
		reason_join(a, "the job asks for none",
		    setting_cite(a, "mesos.default_ram_mib", fallback)) };
}

struct attribute mesos_attribute_of(struct arena *a, const char *property)
{
	size_t length = strcspn(property, ":=");
	return (struct attribute){ arena_strndup(a, property, length),
		property[length] ? property + length + 1 : NULL };
}

bool mesos_attributes_meet(
    struct arena *a, const struct attributes *attributes, const char *property)
{
	struct attribute wanted = mesos_attribute_of(a, property);
	FOR_EACH (attribute, attributes) {
		const char *value = attribute->value;
		bool is_denied = string_equals(value, "false") || string_equals(value, "no") ||
		    string_equals(value, "0");
		bool is_named = string_equals(attribute->name, wanted.name);
		if (wanted.value ? is_named && string_equals(value, wanted.value)
		                 : (is_named && !is_denied) || string_equals(value, wanted.name))
			return true;
	}
	return false;
}

void mesos_add_node_code(struct shell *sh, const struct prepared_job *prepared, const char *task)
{
	text_add(&sh->text, "cebatch_shared_dir=");
	shell_add_quoted(sh, prepared->is_shared ? prepared->job_dir : "");
	if (prepared->is_shared)
		text_printf(&sh->text, "/run/%s", task);
	text_printf(&sh->text, "\n%s\ncebatch_set_account\n", embedded_backends_mesos_node_sh);
}

void mesos_check_script(struct arena *a, const char *script, struct diags *d)
{
	size_t size_bytes = strlen(json_to_text(a, json_from_text(a, script), JSON_ENCODE_ANY));
	if (size_bytes <= MESOS_SCRIPT_MAX_BYTES)
		return;
	diag_error(d, NOWHERE, "too-large",
	    "the job's script takes %" PRId64 " KiB, and a Mesos command can hold %d",
	    divide_up((int64_t)size_bytes, KIB_BYTES), MESOS_SCRIPT_MAX_BYTES / KIB_BYTES);
	diag_hint(d, "give large inputs as URIs, and put long arguments in a file");
}

static void report_unexpressed(const struct prepared_job *prepared, struct diags *d)
{
	const struct plan *plan = prepared->plan;
	if (prepared->starts_held)
		diag_error(d, NOWHERE, "not-supported", "the %s back end cannot hold a job",
		    plan->backend);
	FOR_EACH (raw, &plan->raw_directives)
		diag_warning(d, raw->from, "not-enforced",
		    "the %s back end has no directives, so this is not used", plan->backend);
	if (plan->reservation.value)
		diag_note(d, plan->reservation.from, "not-enforced",
		    "%s asks for a reservation; on Mesos only a role can have one",
		    plan->reservation.how);
}

static void check_user(struct arena *a, const struct prepared_job *prepared, struct diags *d)
{
	const struct setting *user = &prepared->plan->site->mesos_user;
	if (!prepared->is_shared || !user->text || string_equals(user->text, "root") ||
	    string_equals(user->text, own_user_name(a)))
		return;
	diag_warning(d, user->at, "other-user",
	    "the job runs as %s, who cannot write to this account's spool", user->text);
	diag_hint(d, "submit as %s, or set site.shared_filesystem = no", user->text);
}

void mesos_explain_terms(
    struct submission *s, const struct prepared_job *prepared, int64_t cores, struct diags *d)
{
	struct arena *a = s->arena;
	const struct plan *plan = prepared->plan;
	const struct sizes *sizes = &plan->sizes;
	struct amount ram = mesos_ram_mib(a, plan, cores);
	struct amount vmem = memory_on_host(a, &sizes->vmem, cores);

	submission_add(s, sizes->layout.from, sizes->layout.how, "cpus=%" PRId64, cores);
	submission_add(s, ram.from,
	    reason_for_ram(a, plan, ram.how, "Mesos enforces it only with cgroups"), "mem=%" PRId64,
	    ram.value);
	if (sizes->gpus.is_set)
		submission_add(s, sizes->gpus.from,
		    reason_join(a, sizes->gpus.how, "GPUs on each host"), "gpus=%" PRId64,
		    sizes->gpus.value);
	if (sizes->cpu_s.is_set)
		submission_add(s, sizes->cpu_s.from,
		    reason_join(a, sizes->cpu_s.how, "the wrapper enforces it on the first host"),
		    "cpu_seconds=%" PRId64, sizes->cpu_s.value);
	if (vmem.is_set)
		submission_add(s, vmem.from, reason_join(a, vmem.how, "a ulimit for each process"),
		    "vmem_mib=%" PRId64, vmem.value);
	FOR_EACH (property, &plan->node_properties)
		submission_add(s, property->from, property->how, "attribute=%s", property->text);
	if (plan->project.text)
		submission_add(s, plan->project.from,
		    reason_join(a, plan->project.how, "only a label: Mesos keeps no accounts"),
		    "project=%s", plan->project.text);
	report_unexpressed(prepared, d);
	check_user(a, prepared, d);
}
