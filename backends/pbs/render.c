#include "backends/pbs/render.h"

#include <inttypes.h>
#include <string.h>

#include "backends/common/directive_clash.h"
#include "backends/pbs/commands.h"
#include "backends/pbs/layout.h"
#include "backends/pbs/options.h"
#include "backends/wrapper/wrapper.h"
#include "base/units.h"

extern const char embedded_backends_pbs_hosts_sh[];

struct renderer {
	struct arena *arena;
	struct diags *diags;
	struct submission *submission;
	const struct plan *plan;
	const struct site *site;
	const struct sizes *sizes;
	const struct layout *layout;
};

static void warn_of_anywhere(const struct renderer *r, bool counts_gpus)
{
	if (r->layout->hosts)
		return;
	warn_charged_per_core(r->diags, r->sizes->ram.per_host_mib, "MiB of RAM", "PBS");
	warn_charged_per_core(
	    r->diags, r->sizes->vmem.per_host_mib, "MiB of virtual memory", "PBS");
	if (counts_gpus)
		warn_charged_per_core(r->diags, r->sizes->gpus, "GPUs", "PBS");
}

static const char *tell_extras(const struct renderer *r, const char *why, bool counts_gpus)
{
	struct arena *a = r->arena;
	if (counts_gpus && r->sizes->gpus.is_set)
		why = reason_join(a, why,
		    arena_printf(
		        a, "%s on each host", format_count(a, r->sizes->gpus.value, "GPU")));
	FOR_EACH (property, &r->plan->node_properties)
		why = reason_join(a, why,
		    arena_printf(a, "%s by %s (%s)", property->text, property->how,
		        span_place(a, property->from)));
	return why;
}

static void warn_of_maui(const struct renderer *r)
{
	if (r->sizes->gpus.is_set && r->plan->node_properties.count) {
		diag_note(r->diags, r->sizes->gpus.from, "gpus-not-counted",
		    "Maui cannot count GPUs, so the node property alone steers the job to them");
	} else if (r->sizes->gpus.is_set) {
		diag_warning(r->diags, r->sizes->gpus.from, "gpus-not-counted",
		    "GPUs are not requested: Maui would take gpus= for a node property and defer "
		    "the job");
		diag_hint(r->diags,
		    "a site rule with when = gpus > 0 can set node_property and whole_nodes");
	}
}

static void add_torque_nodes(const struct renderer *r)
{
	bool is_maui = setting_is(&r->site->pbs_scheduler, "maui");
	struct text nodes = { .arena = r->arena };
	for (size_t i = 0; i < r->layout->chunk_count; i++) {
		const struct chunk *chunk = &r->layout->chunks[i];
		text_printf(&nodes, "%s%" PRId64, i ? "+" : "", chunk->hosts);
		if (r->layout->hosts)
			text_printf(&nodes, ":ppn=%" PRId64, chunk->cores_each);
		if (r->sizes->gpus.is_set && !is_maui)
			text_printf(&nodes, ":gpus=%" PRId64, r->sizes->gpus.value);
		FOR_EACH (property, &r->plan->node_properties)
			text_printf(&nodes, ":%s", property->text);
	}
	submission_add(r->submission, r->layout->from, tell_extras(r, r->layout->how, !is_maui),
	    "-l nodes=%s", text_string(&nodes));
	warn_of_anywhere(r, !is_maui);
	if (is_maui)
		warn_of_maui(r);
	else if (!r->layout->hosts && setting_is(&r->site->pbs_scheduler, "pbs_sched"))
		diag_warning(r->diags, r->layout->from, "layout-not-expressed",
		    "pbs_sched has no request for cores anywhere: it gives each core a host of its "
		    "own");
}

static void add_torque_memory(const struct renderer *r)
{
	struct amount ram = memory_total(r->arena, &r->sizes->ram, r->layout);
	struct amount vmem = memory_total(r->arena, &r->sizes->vmem, r->layout);
	const char *role = r->layout->hosts == 1
	    ? "on one host Torque limits each process but not their sum"
	    : "Torque enforces the sum over all hosts";
	if (ram.is_set)
		submission_add(r->submission, ram.from,
		    reason_for_ram(r->arena, r->plan, ram.how, role), "-l mem=%" PRId64 "mb",
		    ram.value);
	if (vmem.is_set)
		submission_add(r->submission, vmem.from,
		    reason_join(r->arena, vmem.how, "Torque enforces it"), "-l vmem=%" PRId64 "mb",
		    vmem.value);
}

static struct amount reservation_of(const struct renderer *r)
{
	return submission_reservation(
	    r->arena, r->plan, "pbs.reserve_from_cores", &r->site->pbs_reserve_from_cores);
}

/* Maui and Moab read -W x=; Torque keeps only one, so they share it. */
static void add_torque_extensions(const struct renderer *r)
{
	const struct site *site = r->site;
	const struct amount *whole_nodes = &r->layout->whole_nodes;
	if (setting_is(&site->pbs_scheduler, "pbs_sched")) {
		if (whole_nodes->is_set && site->pbs_node_exclusive.number) {
			submission_add(r->submission, whole_nodes->from, whole_nodes->how, "-n");
		} else if (whole_nodes->is_set && !r->layout->fills_hosts) {
			diag_warning(r->diags, whole_nodes->from, "not-enforced",
			    "other jobs may share these hosts");
			diag_hint(r->diags,
			    "set site.cores_per_host or, from Torque 3 on, pbs.node_exclusive = "
			    "yes");
		}
		return;
	}
	struct amount reservation = reservation_of(r);
	struct text extensions = { .arena = r->arena };
	const char *why = whole_nodes->how;
	if (whole_nodes->is_set)
		text_add(&extensions, "NACCESSPOLICY:SINGLEJOB");
	if (reservation.is_set && site->pbs_qos.text) {
		text_add_item(
		    &extensions, ";", arena_printf(r->arena, "QOS:%s", site->pbs_qos.text));
		why = reason_join(r->arena, reason_join(r->arena, why, reservation.how),
		    setting_cite(r->arena, "pbs.qos", &site->pbs_qos));
	}
	if (extensions.length)
		submission_add(r->submission,
		    whole_nodes->is_set ? whole_nodes->from : reservation.from, why,
		    strchr(extensions.data, ';') ? "-W x=\"%s\"" : "-W x=%s", extensions.data);
}

static void add_openpbs_chunk(
    const struct renderer *r, const struct chunk *chunk, struct text *select)
{
	struct amount ram = memory_on_host(r->arena, &r->sizes->ram, chunk->cores_each);
	struct amount vmem = memory_on_host(r->arena, &r->sizes->vmem, chunk->cores_each);
	text_printf(select, "%s%" PRId64 ":ncpus=%" PRId64, select->length ? "+" : "", chunk->hosts,
	    chunk->cores_each);
	if (r->layout->is_tasks)
		text_printf(select, ":mpiprocs=%" PRId64, chunk->cores_each);
	if (ram.is_set)
		text_printf(select, ":mem=%" PRId64 "mb", ram.value);
	if (vmem.is_set)
		text_printf(select, ":vmem=%" PRId64 "mb", vmem.value);
	if (r->sizes->gpus.is_set)
		text_printf(
		    select, ":%s=%" PRId64, r->site->pbs_gpu_resource.text, r->sizes->gpus.value);
	FOR_EACH (property, &r->plan->node_properties)
		text_printf(
		    select, ":%s%s", property->text, strchr(property->text, '=') ? "" : "=true");
}

static void add_openpbs_select(const struct renderer *r)
{
	struct arena *a = r->arena;
	const struct layout *layout = r->layout;
	struct text select = { .arena = a };
	for (size_t i = 0; i < layout->chunk_count; i++)
		add_openpbs_chunk(r, &layout->chunks[i], &select);

	const char *why = tell_extras(r, layout->how, true);
	struct amount ram = memory_peak(a, &r->sizes->ram, layout);
	struct amount vmem = memory_peak(a, &r->sizes->vmem, layout);
	if (ram.is_set)
		why = reason_for_ram(a, r->plan,
		    arena_printf(a, "%s; mem (%s): %s", why, span_place(a, ram.from), ram.how),
		    "OpenPBS enforces mem only with its cgroup hook");
	if (vmem.is_set)
		why = arena_printf(a,
		    "%s; vmem (%s): %s; it counts only if the scheduler's resources: line lists it",
		    why, span_place(a, vmem.from), vmem.how);
	submission_add(r->submission, layout->from, why, "-l select=%s", text_string(&select));
	warn_of_anywhere(r, true);

	if (layout->whole_nodes.is_set)
		submission_add(r->submission, layout->whole_nodes.from, layout->whole_nodes.how,
		    "-l place=%s", layout->hosts > 1 ? "scatter:excl" : "excl");
	else if (layout->hosts > 1)
		submission_add(r->submission, layout->from, "each chunk on a host of its own",
		    "-l place=scatter");
	else if (!layout->hosts)
		submission_add(
		    r->submission, layout->from, "the chunks may share hosts", "-l place=free");
}

static void add_common(const struct renderer *r)
{
	const struct plan *plan = r->plan;
	struct submission *s = r->submission;
	const struct sizes *sizes = r->sizes;
	if (sizes->wall_s.is_set)
		submission_add(s, sizes->wall_s.from, sizes->wall_s.how, "-l walltime=%s",
		    format_duration(r->arena, sizes->wall_s.value));
	if (sizes->cpu_s.is_set)
		submission_add(s, sizes->cpu_s.from, sizes->cpu_s.how, "-l cput=%s",
		    format_duration(r->arena, sizes->cpu_s.value));
	if (plan->queue.text)
		submission_add(s, plan->queue.from, plan->queue.how, "-q %s", plan->queue.text);
	if (plan->project.text)
		submission_add(
		    s, plan->project.from, plan->project.how, "-A %s", plan->project.text);
}

static void note_missing_reservation(const struct renderer *r)
{
	const struct site *site = r->site;
	const struct amount *by_rule = &r->plan->reservation;
	bool reads_qos = !pbs_is_openpbs(site) && !setting_is(&site->pbs_scheduler, "pbs_sched");
	if (by_rule->value && !(reads_qos && site->pbs_qos.text))
		diag_note(r->diags, by_rule->from, "not-enforced",
		    "%s asks for a reservation, but PBS has one only through pbs.qos under Maui or "
		    "Moab",
		    by_rule->how);
	else if (!reads_qos && site->pbs_qos.text && reservation_of(r).is_set)
		diag_note(r->diags, site->pbs_qos.at, "not-enforced",
		    "only Maui and Moab read a QOS, so this job gets no reservation");
}

static void add_housekeeping(
    struct submission *s, const struct prepared_job *prepared, bool is_openpbs)
{
	const struct parameters *parameters = &prepared->plan->job->parameters;
	bool is_array = parameters->task_count > 1;
	if (is_array)
		submission_add(s, parameters->from, REASON_ARRAY, "-%c 1-%" PRId64,
		    is_openpbs ? 'J' : 't', parameters->task_count);
	if (prepared->starts_held)
		submission_add(s, NOWHERE, REASON_HELD, "-h");
	submission_add(s, NOWHERE, REASON_TAG, "-v CEBATCH_TAG=%s", prepared->tag);
	/* OpenPBS refuses -r n for arrays; the wrapper's start marker covers them. */
	const char *no_rerun = is_openpbs && is_array ? "" : " -r n";
	submission_add_wrapper(s, prepared->plan, REASON_WRAPPER,
	    arena_printf(s->arena, "-S /bin/bash%s -m n -j oe -o /dev/null",
	        prepared->plan->rerun.value ? " -r y" : no_rerun));
}

const struct submission *pbs_render(
    struct arena *a, const struct prepared_job *prepared, struct diags *d)
{
	const struct plan *plan = prepared->plan;
	struct submission *s = submission_new(a, "#PBS ");
	struct renderer r = { a, d, s, plan, plan->site, &plan->sizes, &plan->sizes.layout };
	struct label name = submission_job_name(a, plan->job);
	bool is_openpbs = pbs_is_openpbs(plan->site);

	submission_add(s, name.from, name.how, "-N %s", name.text);
	if (is_openpbs) {
		add_openpbs_select(&r);
	} else {
		r.layout = torque_layout(a, plan, d);
		add_torque_nodes(&r);
		add_torque_memory(&r);
		add_torque_extensions(&r);
	}
	add_common(&r);
	note_missing_reservation(&r);
	add_housekeeping(s, prepared, is_openpbs);
	warn_of_directive_clashes(s, plan, pbs_read_options, d);
	submission_add_raw(s, plan);
	const char *queue = submission_option(s, pbs_read_options, "-q");
	s->place = queue && strchr(queue, '@') ? strchr(queue, '@') + 1 : NULL;
	s->job_name = submission_option(s, pbs_read_options, "-N");
	submission_finish_script(s,
	    wrapper_render(a, prepared,
	        &(struct wrapper_host){
	            .job_id = "${PBS_JOBID%%[!0-9]*}",
	            .login = "",
	            .submit_host = "$PBS_O_HOST",
	            .hosts_code = embedded_backends_pbs_hosts_sh,
	            .submitter = "$PBS_O_MAIL",
	            .array_index = is_openpbs ? "PBS_ARRAY_INDEX" : "PBS_ARRAYID",
	        }));
	return s;
}
