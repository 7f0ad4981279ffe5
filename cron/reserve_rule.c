/* Puts a Grid Engine request through the site's rules, as submit does with a JDL job. */
#include <strings.h>

#include "backends/submission.h"
#include "base/units.h"
#include "cron/reserve.h"
#include "translators/job_reader.h"
#include "translators/policy.h"
#include "translators/sizes.h"

void sge_request_add(
    struct sge_request *request, const struct site *site, const char *name, const char *value)
{
	int64_t wall_s;
	if (string_equals(name, "h_rt") || string_equals(name, "s_rt")) {
		if (parse_duration_s(value, &wall_s) &&
		    (!request->wall_s || wall_s < request->wall_s))
			request->wall_s = wall_s;
	} else if (string_equals(name, site->sge_gpu_resource.text)) {
		parse_integer(value, &request->gpus);
	} else if (string_equals(name, site->sge_exclusive_resource.text)) {
		request->is_exclusive = strcasecmp(value, "true") == 0 || string_equals(value, "1");
	}
}

static struct amount if_positive(int64_t value, int64_t most)
{
	return value > 0 ? amount_of(smaller_of(value, most), NOWHERE, "qsub")
	                 : (struct amount){ 0 };
}

static bool is_reserved(struct arena *a, const struct sge_request *request, const struct site *site)
{
	struct diags unheard = { .arena = a };
	struct jdl_evaluator evaluator = { .arena = a, .other = site->glue };
	struct job *job = job_new(a, site, NOWHERE);
	job->name.text = request->name;
	job->queue.text = request->queue;
	job->shape.cores = if_positive(request->slots, JOB_MOST_CORES);
	job->shape.whole_nodes = if_positive(request->is_exclusive, 1);
	job->shape.gpus = if_positive(request->gpus, JOB_MOST_CORES);
	if (setting_is(&site->sge_gpu_per, "slot"))
		job->shape.gpus = if_positive(
		    job->shape.gpus.value * larger_of(job->shape.cores.value, 1), JOB_MOST_CORES);
	if (!job_finish(&(struct term_reader){ &evaluator, site, &unheard },
	        &(struct requirements){ 0 }, job))
		return false;
	job->alternatives.items[0].of[RESOURCE_WALL_S][PER_JOB] =
	    if_positive(request->wall_s, JOB_MOST_WALL_S);
	const struct plan *plan =
	    policy_apply(a, site, job, &(struct choices){ .backend = "sge" }, &unheard);
	return plan &&
	    submission_reservation(a, plan, "sge.reserve_from_cores", &site->sge_reserve_from_cores)
	        .is_set;
}

bool sge_request_needs_reservation(const struct sge_request *request, const struct site *site)
{
	struct sge_request plain = *request;
	/* A list of queues, or a pattern, is nothing that a rule could name. */
	if (plain.queue && !string_is_made_of(plain.queue, LETTERS DIGITS "_.@+-"))
		plain.queue = NULL;
	struct arena *a = arena_new();
	bool needs_one = is_reserved(a, &plain, site);
	arena_free(a);
	return needs_one;
}
