#include "backends/sge/render.h"

#include <inttypes.h>
#include <string.h>

#include "backends/common/directive_clash.h"
#include "backends/sge/options.h"
#include "backends/sge/slots.h"
#include "backends/wrapper/wrapper.h"
#include "base/units.h"

#define RSS_ROLE \
	"Open Cluster Scheduler multiplies it by the slots and enforces it; Son of Grid Engine " \
	"ignores it"

extern const char embedded_backends_sge_hosts_sh[];

struct renderer {
	struct arena *arena;
	struct diags *diags;
	struct submission *submission;
	const struct plan *plan;
	const struct site *site;
	const struct layout *layout;
	struct slots slots;
};

static struct amount for_each_slot(
    const struct renderer *r, struct amount total, int64_t slots, const char *unit)
{
	if (total.is_set && slots > 1) {
		total.value = divide_up(total.value, slots);
		total.how = reason_join(r->arena, total.how,
		    arena_printf(r->arena, "/ %" PRId64 " slots = %" PRId64 "%s for each", slots,
		        total.value, unit));
	}
	return total;
}

static struct amount memory_for_each_slot(
    const struct renderer *r, const struct memory *memory, const char *what)
{
	if (!r->slots.on_each_host)
		warn_charged_per_core(r->diags, memory->per_host_mib, what, "Grid Engine");
	int64_t slots = larger_of(r->slots.on_each_host, 1);
	if (memory->per_core_mib.is_set &&
	    memory->per_core_mib.value * slots >= memory->per_host_mib.value)
		return memory->per_core_mib;
	return for_each_slot(r, memory->per_host_mib, slots, " MiB");
}

/* `name` is the limit without its h_ or s_. */
static void add_limit(const struct renderer *r, const char *name, struct amount limit,
    const char *suffix, int64_t grace)
{
	const struct setting *limits = &r->site->sge_limits;
	if (!limit.is_set)
		return;
	if (!setting_is(limits, "soft")) {
		grace = setting_is(limits, "both") ? grace : 0;
		submission_add(r->submission, limit.from,
		    grace ? reason_join(r->arena, limit.how,
		                setting_cite(
		                    r->arena, "+ sge.grace_seconds", &r->site->sge_grace_seconds))
		          : limit.how,
		    "-l h_%s=%" PRId64 "%s", name, limit.value + grace, suffix);
	}
	if (!setting_is(limits, "hard"))
		submission_add(r->submission, limit.from,
		    reason_join(r->arena, limit.how, setting_cite(r->arena, "sge.limits", limits)),
		    "-l s_%s=%" PRId64 "%s", name, limit.value, suffix);
}

/* A resource that is not multiplied by the slots. */
static struct amount memory_for_job(const struct renderer *r, const struct memory *memory)
{
	struct amount mib = memory_peak(r->arena, memory, r->layout);
	if (mib.is_set && r->layout->hosts != 1 && setting_is(&r->site->sge_ram_per, "job"))
		diag_warning(r->diags, mib.from, "layout-not-expressed",
		    "Grid Engine books a per-job consumable on the first host only");
	/* Cores that may land anywhere may all land there. */
	if (!r->layout->hosts)
		return memory_on_host(r->arena, memory, r->layout->cores);
	return mib;
}

static const char *role_of_resource(const char *name)
{
	if (string_ends_with(name, "_rss"))
		return RSS_ROLE;
	return strstr(name, "_vmem") ? "Grid Engine enforces it"
	                             : "Grid Engine uses it only to choose hosts";
}

static void add_ram(const struct renderer *r, struct amount mib)
{
	const struct setting *resource = &r->site->sge_ram_resource;
	if (!mib.is_set)
		return;
	if (!resource->text) {
		mib.how = reason_for_ram(r->arena, r->plan, mib.how, RSS_ROLE);
		add_limit(r, "rss", mib, "M", 0);
		return;
	}
	const char *why =
	    reason_join(r->arena, mib.how, setting_cite(r->arena, "sge.ram_resource", resource));
	submission_add(r->submission, mib.from,
	    reason_for_ram(r->arena, r->plan, why, role_of_resource(resource->text)),
	    "-l %s=%" PRId64 "M", resource->text, mib.value);
}

static void add_memory(const struct renderer *r)
{
	const struct sizes *sizes = &r->plan->sizes;
	const struct setting *resource = &r->site->sge_ram_resource;
	struct amount ram = setting_is(&r->site->sge_ram_per, "slot")
	    ? memory_for_each_slot(r, &sizes->ram, "MiB of RAM")
	    : memory_for_job(r, &sizes->ram);
	struct amount vmem = memory_for_each_slot(r, &sizes->vmem, "MiB of virtual memory");

	if (ram.is_set && vmem.is_set &&
	    (setting_is(resource, "h_vmem") || setting_is(resource, "s_vmem"))) {
		diag_warning(r->diags, vmem.from, "resource-shared",
		    "this site counts RAM in %s too, so the larger request stands for both",
		    resource->text);
		ram = vmem = ram.value > vmem.value ? ram : vmem;
		/* Of two requests for one resource, qsub would warn and keep the last. */
		ram.is_set = setting_is(
		    &r->site->sge_limits, setting_is(resource, "h_vmem") ? "soft" : "hard");
	}
	add_ram(r, ram);
	vmem.how = reason_join(
	    r->arena, vmem.how, "Grid Engine multiplies it by the slots and enforces it");
	add_limit(r, "vmem", vmem, "M", 0);
}

static void add_gpus(const struct renderer *r)
{
	struct amount gpus = r->plan->sizes.gpus;
	const struct setting *counting = &r->site->sge_gpu_per;
	if (!gpus.is_set)
		return;
	int64_t asked = gpus.value;
	gpus.how = reason_join(r->arena, gpus.how,
	    arena_printf(r->arena, "%s on each host", format_count(r->arena, asked, "GPU")));
	if (setting_is(counting, "job") && r->layout->hosts != 1) {
		diag_warning(r->diags, gpus.from, "layout-not-expressed",
		    "Grid Engine books a per-job consumable on the first host only");
	} else if (setting_is(counting, "slot") && !r->slots.on_each_host) {
		warn_charged_per_core(r->diags, gpus, "GPUs", "Grid Engine");
	} else if (setting_is(counting, "slot")) {
		gpus = for_each_slot(r, gpus, r->slots.on_each_host, "");
		if (gpus.value * r->slots.on_each_host > asked) {
			diag_warning(r->diags, gpus.from, "gpus-rounded",
			    "GPUs are counted for each slot here, so the job takes %" PRId64
			    " on a host instead of %" PRId64,
			    gpus.value * r->slots.on_each_host, asked);
			diag_hint(r->diags,
			    "a site avoids this with a HOST or JOB consumable, and sge.gpu_per to "
			    "match");
		}
	}
	submission_add(r->submission, gpus.from,
	    reason_join(r->arena, gpus.how, setting_cite(r->arena, "sge.gpu_per", counting)),
	    "-l %s=%" PRId64, r->site->sge_gpu_resource.text, gpus.value);
}

static void add_placement(const struct renderer *r)
{
	const struct plan *plan = r->plan;
	struct submission *s = r->submission;
	struct amount reservation = submission_reservation(
	    r->arena, plan, "sge.reserve_from_cores", &r->site->sge_reserve_from_cores);
	if (reservation.is_set)
		submission_add(s, reservation.from, reservation.how, "-R y");
	else if (plan->reservation.is_set)
		submission_add(s, plan->reservation.from, plan->reservation.how, "-R n");
	if (r->layout->whole_nodes.is_set)
		submission_add(s, r->layout->whole_nodes.from, r->layout->whole_nodes.how,
		    "-l %s=true", r->site->sge_exclusive_resource.text);
	if (plan->queue.text)
		submission_add(s, plan->queue.from, plan->queue.how, "-q %s", plan->queue.text);
	struct label project = plan->project;
	if (plan->job->project_is_account && project.text &&
	    project.text == plan->job->project.text) {
		submission_add(s, project.from, project.how, "-A %s", project.text);
		const struct setting *usual = &r->site->site_project;
		project = (struct label){ usual->text, usual->at, "site.project" };
	}
	if (project.text)
		submission_add(s, project.from, project.how, "-P %s", project.text);
	FOR_EACH (property, &plan->node_properties)
		submission_add(s, property->from, property->how, "-l %s%s", property->text,
		    strchr(property->text, '=') ? "" : "=true");
}

static void add_housekeeping(struct submission *s, const struct prepared_job *prepared)
{
	const struct parameters *parameters = &prepared->plan->job->parameters;
	if (parameters->task_count > 1)
		submission_add(
		    s, parameters->from, REASON_ARRAY, "-t 1-%" PRId64, parameters->task_count);
	if (prepared->starts_held)
		submission_add(s, NOWHERE, REASON_HELD, "-h");
	submission_add(s, NOWHERE, REASON_TAG, "-ac cebatch=%s", prepared->tag);
	submission_add_wrapper(s, prepared->plan,
	    REASON_WRAPPER "; a signal before a kill lets it end every process and save the output",
	    arena_printf(s->arena, "-S /bin/bash -wd / -r %c -j y -o /dev/null -notify",
	        prepared->plan->rerun.value ? 'y' : 'n'));
}

const struct submission *sge_render(
    struct arena *a, const struct prepared_job *prepared, struct diags *d)
{
	const struct plan *plan = prepared->plan;
	struct submission *s = submission_new(a, "#$ ");
	struct renderer r = { a, d, s, plan, plan->site, &plan->sizes.layout, { 0 } };
	struct label name = submission_job_name(a, plan->job);

	submission_add(s, name.from, name.how, "-N %s", name.text);
	r.slots = sge_add_slots(s, plan, d);
	add_placement(&r);
	add_limit(&r, "rt", plan->sizes.wall_s, "", plan->site->sge_grace_seconds.number);
	add_limit(&r, "cpu", for_each_slot(&r, plan->sizes.cpu_s, r.slots.count, " s"), "", 0);
	add_memory(&r);
	add_gpus(&r);
	add_housekeeping(s, prepared);
	warn_of_directive_clashes(s, plan, sge_read_options, d);
	submission_add_raw(s, plan);
	s->job_name = submission_option(s, sge_read_options, "-N");
	submission_finish_script(s,
	    wrapper_render(a, prepared,
	        &(struct wrapper_host){
	            .job_id = "$JOB_ID",
	            .login = "",
	            .array_index = "SGE_TASK_ID",
	            .setup = "trap '' USR1\n", /* the notice of a suspension may come at once */
	            .submit_host = "$SGE_O_HOST",
	            .hosts_code = embedded_backends_sge_hosts_sh,
	            .submitter = "$SGE_O_MAIL",
	            .restart_count = "${RESTARTED:-0}",
	            .soft_signals = "USR1 XCPU",
	            /* Rerun, and park in Eqw: sge_shepherd(8). 140 is our own sign of a qdel. */
	            .special_exit_codes = "99 100 140",
	            .gives_notice = true,
	        }));
	return s;
}
