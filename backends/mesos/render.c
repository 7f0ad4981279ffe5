#include "backends/mesos/render.h"

#include <inttypes.h>

#include "backends/mesos/calls.h"
#include "base/units.h"

/* All of them are launched at once, and a master remembers 1000 ended tasks of a framework. */
enum { MAX_ARRAY_TASKS = 1000, MAX_PARTS = 4096 };

static void add_placeholder(
    struct arena *a, const struct plan *plan, struct placement *placement, struct part part)
{
	struct offer *offer = ARENA_NEW(a, struct offer);
	const char *number = format_integer(a, (int64_t)placement->count);
	const int64_t amounts[KIND_COUNT] = { part.cores, mesos_ram_mib(a, plan, part.cores).value,
		plan->sizes.gpus.value };
	offer->agent_id = arena_printf(a, "<agent-%s>", number);
	offer->host = arena_printf(a, "<host-%s>", number);
	strings_add(a, &offer->ids, arena_printf(a, "<offer-%s>", number));
	for (enum resource_kind kind = 0; kind < KIND_COUNT; kind++)
		if (amounts[kind])
			VECTOR_PUSH(a, &part.resources,
			    (struct offered_resource){ kind,
			        arena_printf(a, "{\"name\":\"%s\",\"type\":\"SCALAR\"}",
			            resource_kind_name(kind)),
			        amounts[kind] * THOUSANDTHS, false });
	part.offer = offer;
	VECTOR_PUSH(a, placement, part);
}

static struct placement placeholders(struct arena *a, const struct plan *plan)
{
	const struct layout *layout = &plan->sizes.layout;
	struct placement placement = { 0 };
	for (int64_t task = 0; task < larger_of(plan->job->parameters.task_count, 1); task++) {
		for (int64_t rank = 0; rank < larger_of(layout->hosts, 1); rank++) {
			const struct chunk *chunk =
			    &layout->chunks[rank >= layout->chunks[0].hosts];
			add_placeholder(a, plan, &placement,
			    (struct part){ task, rank,
			        .cores = layout->hosts ? chunk->cores_each : layout->cores });
		}
	}
	return placement;
}

static bool check_width(const struct plan *plan, struct diags *d)
{
	const struct parameters *parameters = &plan->job->parameters;
	int64_t parts =
	    larger_of(parameters->task_count, 1) * larger_of(plan->sizes.layout.hosts, 1);
	if (parameters->task_count > MAX_ARRAY_TASKS)
		return diag_error(d, parameters->from, "out-of-range",
		    "Mesos has no queue, so an array starts all at once and may have %d tasks",
		    MAX_ARRAY_TASKS);
	return parts <= MAX_PARTS ||
	    diag_error(d, plan->sizes.layout.from, "out-of-range",
	        "the job needs %" PRId64 " Mesos tasks, and the limit is %d", parts, MAX_PARTS);
}

static void explain(struct submission *s, const struct prepared_job *prepared, struct diags *d)
{
	struct arena *a = s->arena;
	const struct sizes *sizes = &prepared->plan->sizes;
	const struct layout *layout = &sizes->layout;
	struct label role = mesos_role(a, prepared->plan);

	mesos_explain_terms(
	    s, prepared, layout->hosts ? layout->chunks[0].cores_each : layout->cores, d);
	if (layout->hosts > 1)
		submission_add(s, layout->from,
		    "the job runs on the first, once the others are held for it", "agents=%" PRId64,
		    layout->hosts);
	if (!layout->hosts)
		submission_add(s, layout->from,
		    "the offers decide; a dry run shows one agent with all the cores",
		    "agents=any");
	if (layout->whole_nodes.is_set)
		submission_add(s, layout->whole_nodes.from,
		    reason_join(
		        a, layout->whole_nodes.how, "only idle agents, with all their CPUs"),
		    "whole_nodes=yes");
	if (sizes->wall_s.is_set)
		submission_add(s, sizes->wall_s.from,
		    prepared_job_needs_notice(prepared)
		        ? reason_join(a, sizes->wall_s.how,
		              "the wrapper ends the job then, and has a minute to save its output")
		        : sizes->wall_s.how,
		    "max_completion_time=%" PRId64 "s", mesos_time_limit_s(prepared));
	submission_add(s, role.from, role.how, "role=%s", role.text);
}

const struct submission *mesos_render(
    struct arena *a, const struct prepared_job *prepared, struct diags *d)
{
	struct submission *s = submission_new(a, "mesos: ");
	struct task_scripts scripts = mesos_scripts(a, prepared);
	struct text calls = { .arena = a };
	size_t errors_before = d->error_count;
	explain(s, prepared, d);
	mesos_check_script(a, scripts.lead, d);
	if (check_width(prepared->plan, d) && d->error_count == errors_before) {
		struct placement placement = placeholders(a, prepared->plan);
		FOR_EACH (part, &placement)
			text_printf(&calls, "%s\n",
			    mesos_accept_call(
			        a, prepared, &scripts, "<framework>", &placement, part->offer));
	}
	s->text = text_string(&calls);
	return s;
}
