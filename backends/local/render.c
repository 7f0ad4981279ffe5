#include "backends/local/render.h"

#include <inttypes.h>

#include "backends/wrapper/shell.h"
#include "backends/wrapper/wrapper.h"
#include "base/files.h"

static void report_ignored(const struct plan *plan, struct diags *d)
{
	const struct sizes *sizes = &plan->sizes;
	if (sizes->layout.hosts > 1 || sizes->layout.whole_nodes.is_set)
		diag_warning(d, sizes->layout.from, "layout-not-expressed",
		    "the local back end has only this machine, and shares it");
	if (sizes->gpus.is_set)
		diag_warning(
		    d, sizes->gpus.from, "not-enforced", "the local back end books no GPUs");
	if (plan->queue.text || plan->project.text || plan->node_properties.count ||
	    plan->raw_directives.count)
		diag_note(d, plan->queue.from, "not-enforced",
		    "the local back end has no queues, projects, node properties or directives");
}

const struct submission *local_render(
    struct arena *a, const struct prepared_job *prepared, struct diags *d)
{
	const struct plan *plan = prepared->plan;
	const struct sizes *sizes = &plan->sizes;
	struct submission *s = submission_new(a, "# local: ");
	struct amount ram = memory_peak(a, &sizes->ram, &sizes->layout);
	struct amount vmem = memory_peak(a, &sizes->vmem, &sizes->layout);

	submission_add(s, sizes->layout.from,
	    reason_join(a, sizes->layout.how, "nothing is booked"), "cores=%" PRId64,
	    sizes->layout.cores);
	if (sizes->wall_s.is_set)
		submission_add(s, sizes->wall_s.from, sizes->wall_s.how, "wall_seconds=%" PRId64,
		    sizes->wall_s.value);
	if (sizes->cpu_s.is_set)
		submission_add(s, sizes->cpu_s.from, sizes->cpu_s.how, "cpu_seconds=%" PRId64,
		    sizes->cpu_s.value);
	if (ram.is_set)
		submission_add(s, ram.from, reason_for_ram(a, plan, ram.how, "nothing is booked"),
		    "ram_mib=%" PRId64, ram.value);
	if (vmem.is_set)
		submission_add(s, vmem.from, reason_join(a, vmem.how, "a ulimit for each process"),
		    "vmem_mib=%" PRId64, vmem.value);
	report_ignored(plan, d);

	/* The script is its own scheduler: it waits while it is held, and runs an array's tasks in
	 * turn. */
	struct shell setup = { .text.arena = a };
	text_add(&setup.text, "while [ -e ");
	shell_add_quoted(&setup, path_join(a, prepared->job_dir, LOCAL_HOLD_FILE));
	text_add(&setup.text, " ]; do sleep 0.2; done\n");
	if (plan->job->parameters.task_count > 1)
		text_printf(&setup.text,
		    "if [ $# = 0 ]; then\n\ttrap exit TERM\n\tfor cebatch_number in $(seq %" PRId64
		    "); do /bin/sh \"$0\" \"$cebatch_number\" $$; done\n\texit\nfi\n",
		    plan->job->parameters.task_count);
	submission_finish_script(s,
	    wrapper_render(a, prepared,
	        &(struct wrapper_host){
	            .job_id = "${2:-$$}",
	            .array_index = "$1",
	            .submitter = "${CEBATCH_SUBMITTER:-}",
	            .setup = text_string(&setup.text),
	            .enforces_nothing = true,
	        }));
	return s;
}
