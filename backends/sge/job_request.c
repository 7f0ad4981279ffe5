#include "backends/sge/job_request.h"

#include <strings.h>

#include "backends/sge/complexes.h"
#include "backends/sge/offer.h"
#include "backends/sge/options.h"
#include "backends/sge/probe_limits.h"

const struct scheduler_option *sge_job_resource(const struct sge_job *job, const char *name)
{
	FOR_EACH (option, &job->resources)
		if (string_equals(option->name, name))
			return option;
	return NULL;
}

bool sge_job_has_by_default(const struct sge_job *job, const struct scheduler_option *resource)
{
	return resource >= job->resources.items + job->requested_count;
}

bool sge_job_lacks_forced(const struct sge_job *job, const struct config *complex)
{
	return string_equals(config_value(complex, "requestable"), "FORCED") &&
	    !sge_job_resource(job, complex->name);
}

static void apply_sge_request(struct sge_job *job)
{
	struct arena *a = job->assessment->arena;
	const struct batch_request *own = job->assessment->request;
	const char *defaults = config_text(&job->assessment->snapshot->settings, "sge_request");
	job->request = (struct batch_request){ .site = own->site, .is_queued = own->is_queued };
	struct strings lines = strings_split(a, own->is_queued ? "" : defaults, "\n");
	FOR_EACH (line, &lines)
		sge_read_options(a, *line, NOWHERE, &job->request.options);
	FOR_EACH (option, &job->request.options)
		option->origin = (struct origin){ NOWHERE,
			arena_printf(a, "%s in sge_request", option->origin.text),
			"change the cell's common/sge_request" };
	FOR_EACH (option, &own->options) {
		if (string_equals(option->name, "-clear"))
			job->request.options.count = 0;
		VECTOR_PUSH(a, &job->request.options, *option);
	}
}

/* The last request for a complex wins. `refusals` gets what qsub would refuse. */
static void collect_resources(struct sge_job *job, struct queue_fit *refusals)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	for (size_t i = job->request.options.count; i-- > 0;) {
		struct scheduler_option option = job->request.options.items[i];
		const struct config *complex = sge_complex(s->snapshot, option.name);
		if (*option.name == '-' || (complex && sge_job_resource(job, complex->name)))
			continue;
		if (!complex)
			assessment_add_unknown(s, refusals, "resource", option.name, option.origin,
			    &s->snapshot->resources);
		else if (string_equals(config_value(complex, "requestable"), "NO"))
			fit_add_cause(s, refusals, VERDICT_NEVER, option.origin,
			    "do without it, or make it requestable with qconf -mc",
			    "jobs may not request %s", complex->name);
		else
			VECTOR_PUSH(a, &job->resources,
			    (struct scheduler_option){
			        complex->name, option.value, option.origin });
	}
}

/* A consumable's default is charged only where the consumable is set. */
static bool is_set_everywhere(const struct snapshot *snapshot, const char *name)
{
	FOR_EACH (node, &snapshot->nodes)
		if (node->queues.count && !node_capacity(node, name))
			return false;
	return true;
}

static void apply_consumable_defaults(struct sge_job *job)
{
	struct arena *a = job->assessment->arena;
	const struct snapshot *snapshot = job->assessment->snapshot;
	FOR_EACH (complex, &snapshot->resources) {
		const char *value = config_text(complex, "default");
		if (!string_equals(sge_complex_counting(complex), "NO") &&
		    sge_complex_is_amount(complex) && sge_parse_value(value) > 0 &&
		    !string_equals(complex->name, "slots") &&
		    !sge_job_resource(job, complex->name) &&
		    is_set_everywhere(snapshot, complex->name))
			VECTOR_PUSH(a, &job->resources,
			    (struct scheduler_option){ complex->name, value,
			        { NOWHERE,
			            arena_printf(a, "the default %s of the consumable %s", value,
			                complex->name),
			            "lower that default with qconf -mc" } });
	}
}

/* A job's several -q add up, and replace those of sge_request. -masterq opens one more. */
static const struct scheduler_option *collect_queues(const struct sge_job *job)
{
	struct arena *a = job->assessment->arena;
	const struct scheduler_option *last = request_find(&job->request, "-q");
	if (!last)
		return NULL;
	const struct batch_request *own = job->assessment->request;
	const struct batch_request *source = request_find(own, "-q") ? own : &job->request;
	struct text queues = { .arena = a };
	FOR_EACH (option, &source->options)
		if (string_equals(option->name, "-q") || string_equals(option->name, "-masterq"))
			text_add_item(&queues, ",", option->value);
	struct scheduler_option all = { last->name, text_string(&queues), last->origin };
	return arena_copy(a, &all, sizeof all);
}

/* qmaster gives a job without -P its owner's default project. */
static void find_project(struct sge_job *job, struct queue_fit *refusals)
{
	struct assessment *s = job->assessment;
	struct arena *a = s->arena;
	const struct config *settings = &s->snapshot->settings;
	const char *user = s->request->owner.name;
	const char *usual = config_value(settings, "auto_user_default_project");
	job->project = request_find(&job->request, "-P");
	job->knows_project = job->project || job->request.is_queued || (user && usual);
	if (job->project || job->request.is_queued || !job->knows_project)
		return;
	const char *own =
	    config_value(configs_find(&s->snapshot->limits, SGE_DEFAULT_PROJECTS), user);
	struct scheduler_option project = { "-P", own ? own : usual,
		{ .text = arena_printf(a, "the default project of %s", user) } };
	if (strcasecmp(project.value, "none") != 0)
		job->project = arena_copy(a, &project, sizeof project);
	else if (strcasecmp(config_text(settings, "enforce_project"), "true") == 0)
		fit_add_cause(s, refusals, VERDICT_NEVER,
		    (struct origin){ .text = "enforce_project true" },
		    arena_printf(a, "name one, or set a default with qconf -muser %s", user),
		    "the job has no project, and the cluster demands one");
}

struct sge_job sge_job_read(struct assessment *s, struct queue_fit *refusals)
{
	struct sge_job job = {
		.assessment = s, .slots = 1, .slots_origin.text = "the default of one slot"
	};
	apply_sge_request(&job);
	collect_resources(&job, refusals);
	job.requested_count = job.resources.count;
	apply_consumable_defaults(&job);
	fit_check_array(s, refusals, "max_aj_tasks", 0);
	job.queues = collect_queues(&job);
	find_project(&job, refusals);
	if (job.project &&
	    !sge_list_has(
	        s->arena, config_text(&s->snapshot->settings, "projects"), job.project->value))
		fit_add_cause(s, refusals, VERDICT_NEVER, job.project->origin,
		    "name another, or add it with qconf -aprj", "there is no project %s",
		    job.project->value);
	return job;
}
