#include "backends/slurm/render.h"

#include <inttypes.h>
#include <string.h>

#include "backends/common/commands.h"
#include "backends/common/directive_clash.h"
#include "backends/slurm/options.h"
#include "backends/wrapper/wrapper.h"
#include "base/units.h"
#include "store/result.h"

extern const char embedded_backends_slurm_hosts_sh[];
extern const char embedded_backends_slurm_login_sh[];

#define JOB_NUMBER "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}"

/* Slurm books as many CPUs on each host, and mpirun would use them all. */
static void add_tasks_on_hosts(struct submission *s, const struct layout *layout, struct diags *d)
{
	int64_t widest = layout->chunks[0].cores_each;
	int64_t tasks = layout->hosts * widest;
	submission_add(s, layout->from,
	    tasks > layout->cores
	        ? "one task for each core; rounded up, as every host gets the same"
	        : "one task for each core",
	    "--ntasks=%" PRId64, tasks);
	if (layout->hosts > 1)
		submission_add(s, layout->from, "the cores of the widest host",
		    "--ntasks-per-node=%" PRId64, widest);
	if (tasks > layout->cores)
		diag_note(d, layout->from, "layout-rounded",
		    "the job takes %" PRId64 " cores instead of %" PRId64
		    ", as Slurm gives every host the same",
		    tasks, layout->cores);
}

static void add_layout(struct submission *s, const struct plan *plan, struct diags *d)
{
	const struct layout *layout = &plan->sizes.layout;
	const struct setting *cores_as = &plan->site->slurm_cores_as;
	bool wants_tasks =
	    cores_as->text ? setting_is(cores_as, "tasks") : plan->job->is_from_cream;
	if (layout->hosts)
		submission_add(s, layout->from, layout->how, "--nodes=%" PRId64, layout->hosts);
	if (!layout->hosts) {
		submission_add(s, layout->from, layout->how, "--ntasks=%" PRId64, layout->cores);
	} else if (layout->is_tasks) {
		add_tasks_on_hosts(s, layout, d);
	} else if (wants_tasks && layout->cores > 1) {
		submission_add(s, layout->from,
		    reason_join(s->arena, "one task for each core",
		        cores_as->text ? setting_cite(s->arena, "slurm.cores_as", cores_as)
		                       : "CREAM's users run MPI so, and slurm.cores_as is not set"),
		    "--ntasks=%" PRId64, layout->cores);
	} else {
		submission_add(s, layout->from, "one process, which may use threads", "--ntasks=1");
		submission_add(
		    s, layout->from, layout->how, "--cpus-per-task=%" PRId64, layout->cores);
	}
	if (layout->whole_nodes.is_set)
		submission_add(s, layout->whole_nodes.from, layout->whole_nodes.how, "--exclusive");
}

/* The narrowest host must get its memory too. */
static struct amount ram_for_each_cpu(struct arena *a, const struct plan *plan, struct diags *d)
{
	const struct layout *layout = &plan->sizes.layout;
	int64_t cores = layout->chunks[layout->chunk_count - 1].cores_each;
	struct amount mib = plan->sizes.ram.per_host_mib;
	if (mib.is_set && cores > 1) {
		mib.value = divide_up(mib.value, cores);
		mib.how = reason_join(a, mib.how,
		    arena_printf(
		        a, "/ %" PRId64 " CPUs = %" PRId64 " MiB for each", cores, mib.value));
	}
	if (mib.is_set && layout->whole_nodes.is_set && !layout->fills_hosts) {
		diag_warning(d, mib.from, "charged-per-core",
		    "a whole node is charged %" PRId64
		    " MiB for each of its CPUs, which may be more than it has",
		    mib.value);
		diag_hint(d, "set site.cores_per_host");
	}
	mib = amount_larger(mib, plan->sizes.ram.per_core_mib);
	mib.how = reason_join(
	    a, mib.how, setting_cite(a, "slurm.memory_as", &plan->site->slurm_memory_as));
	return mib;
}

static void add_ram(struct submission *s, const struct plan *plan, struct diags *d)
{
	const struct memory *ram = &plan->sizes.ram;
	const struct layout *layout = &plan->sizes.layout;
	bool must_be_per_cpu = setting_is(&plan->site->slurm_memory_as, "mem-per-cpu");
	struct amount mib = must_be_per_cpu ? ram_for_each_cpu(s->arena, plan, d)
	                                    : memory_peak(s->arena, ram, layout);
	/* By choice only where the hosts are unknown: --exclusive multiplies it by all a node's
	 * CPUs. */
	bool is_per_cpu = must_be_per_cpu || (!layout->hosts && ram->per_core_mib.is_set);
	if (is_per_cpu && !layout->hosts && ram->per_host_mib.value > ram->per_core_mib.value)
		warn_charged_per_core(d, ram->per_host_mib, "MiB of RAM", "Slurm");
	if (mib.is_set)
		submission_add(s, mib.from,
		    reason_for_ram(s->arena, plan, mib.how, "Slurm enforces it only with cgroups"),
		    "--mem%s=%" PRId64 "M", is_per_cpu ? "-per-cpu" : "", mib.value);
}

static void add_gpus(struct submission *s, const struct plan *plan)
{
	const struct amount *gpus = &plan->sizes.gpus;
	const char *resource = plan->site->slurm_gpu_resource.text;
	const char *why = reason_join(s->arena, gpus->how, "GPUs on each host");
	if (plan->gpu_model.text) {
		resource = arena_printf(
		    s->arena, "%s:%s", text_before(s->arena, resource, ":"), plan->gpu_model.text);
		why = reason_join(s->arena, why, "GPUModel is their type");
	}
	if (gpus->is_set)
		submission_add(s, gpus->from, why, "--gres=%s:%" PRId64, resource, gpus->value);
}

static void add_limits(struct submission *s, const struct plan *plan, struct diags *d)
{
	const struct sizes *sizes = &plan->sizes;
	struct amount vmem = memory_peak(s->arena, &sizes->vmem, &sizes->layout);
	if (sizes->wall_s.is_set)
		submission_add(s, sizes->wall_s.from,
		    reason_join(s->arena, sizes->wall_s.how, "in minutes, rounded up"),
		    "--time=%" PRId64, divide_up(sizes->wall_s.value, MINUTE_S));
	if (sizes->cpu_s.is_set)
		diag_warning(d, sizes->cpu_s.from, "not-enforced",
		    "Slurm has no limit on CPU time, so this is not used");
	if (vmem.is_set)
		diag_warning(d, vmem.from, "not-enforced",
		    "Slurm has no request for virtual memory, so this is not used");
	add_ram(s, plan, d);
	add_gpus(s, plan);
}

static void add_placement(struct submission *s, const struct plan *plan, struct diags *d)
{
	struct text features = { .arena = s->arena };
	struct text causes = { .arena = s->arena };
	const char *queue = plan->queue.text ? plan->queue.text : "";
	const char *at = strchr(queue, '@'); /* PARTITION@CLUSTER, as BLAH has it */
	if (*queue && at != queue)
		submission_add(s, plan->queue.from, plan->queue.how, "--partition=%s",
		    text_before(s->arena, queue, "@"));
	if (at && at[1])
		submission_add(s, plan->queue.from, plan->queue.how, "--clusters=%s", at + 1);
	if (plan->project.text)
		submission_add(
		    s, plan->project.from, plan->project.how, "--account=%s", plan->project.text);
	FOR_EACH (property, &plan->node_properties) {
		text_add_item(&features, "&", property->text);
		text_add_item(&causes, "; ", property->how);
	}
	if (features.length)
		submission_add(s, plan->node_properties.items[0].from, causes.data,
		    "--constraint=%s", features.data);
	if (plan->reservation.value)
		diag_note(d, plan->reservation.from, "not-enforced",
		    "%s asks for a reservation; Slurm's backfill scheduler makes its own",
		    plan->reservation.how);
}

const struct submission *slurm_render(
    struct arena *a, const struct prepared_job *prepared, struct diags *d)
{
	const struct plan *plan = prepared->plan;
	const struct parameters *parameters = &plan->job->parameters;
	struct submission *s = submission_new(a, "#SBATCH ");
	struct label name = submission_job_name(a, plan->job);

	submission_add(s, name.from, name.how, "--job-name=%s", name.text);
	add_layout(s, plan, d);
	add_limits(s, plan, d);
	add_placement(s, plan, d);
	if (parameters->task_count > 1)
		submission_add(s, parameters->from, REASON_ARRAY, "--array=1-%" PRId64,
		    parameters->task_count);
	if (prepared->starts_held)
		submission_add(s, NOWHERE, REASON_HELD, "--hold");
	submission_add(s, NOWHERE, REASON_TAG, "--comment=cebatch:%s", prepared->tag);
	submission_add(s, NOWHERE,
	    "the submitter's variables and ulimits stay out of the job; unlike NONE, NIL serves "
	    "accounts that may not log in",
	    "--export=NIL --propagate=NONE");
	submission_add_wrapper(s, plan, REASON_WRAPPER,
	    arena_printf(
	        a, "--%srequeue --chdir=/ --output=/dev/null", plan->rerun.value ? "" : "no-"));
	warn_of_directive_clashes(s, plan, slurm_read_options, d);
	submission_add_raw(s, plan);
	s->job_name = submission_option(s, slurm_read_options, "--job-name");
	s->place = submission_option(s, slurm_read_options, "--clusters");
	submission_finish_script(s,
	    wrapper_render(a, prepared,
	        &(struct wrapper_host){
	            .job_id = s->place ? JOB_NUMBER "@$SLURM_CLUSTER_NAME" : JOB_NUMBER,
	            .submit_host = "$SLURM_SUBMIT_HOST",
	            .hosts_code = embedded_backends_slurm_hosts_sh,
	            .submitter = "$SLURM_CEBATCH_SUBMITTER",
	            .restart_count = "${SLURM_RESTART_COUNT:-0}",
	            .array_index = "SLURM_ARRAY_TASK_ID",
	            .login = embedded_backends_slurm_login_sh,
	            /* Or srun would inherit --export=NIL, and what was meant for sbatch. */
	            .setup = "export SLURM_EXPORT_ENV=ALL\nunset SLURM_CLUSTERS SLURM_JWT\n"
	                     "cebatch_spool_mark=" SPOOL_MARK "\n",
	        }));
	return s;
}
