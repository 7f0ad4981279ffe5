#include "cron/sge/reserve_rule.h"

#include <strings.h>

#include "backends/common/submission.h"
#include "base/units.h"
#include "translators/policy/policy.h"
#include "translators/read/job_reader.h"
#include "translators/sizes.h"

/* Of a soft and a hard limit, the lower is what the job asks for. */
static void lower_to(int64_t *limit, int64_t value)
{
	if (value > 0 && (!*limit || value < *limit))
		*limit = value;
}

static int64_t mib_of(const char *size)
{
	int64_t size_bytes;
	return parse_size_bytes(size, 1, &size_bytes) ? divide_up(size_bytes, MIB_BYTES) : 0;
}

static bool is_limit(const char *name, const char *kind)
{
	return (*name == 'h' || *name == 's') && name[1] == '_' && string_equals(name + 2, kind);
}

void sge_request_add(
    struct sge_request *request, const struct site *site, const char *name, const char *value)
{
	const char *ram_resource = site->sge_ram_resource.text;
	int64_t wall_s;
	if (ram_resource ? string_equals(name, ram_resource) : is_limit(name, "rss"))
		lower_to(&request->ram_mib, mib_of(value));
	if (is_limit(name, "vmem")) {
		lower_to(&request->vmem_mib, mib_of(value));
	} else if (is_limit(name, "rt") && parse_duration_s(value, &wall_s)) {
		lower_to(&request->wall_s, wall_s);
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

/* Unset if no rule speaks of a reservation. The job is queued already, so a refusal is no verdict.
 */
static struct amount verdict_of_rules(
    struct arena *a, const struct sge_request *request, const struct site *site)
{
	struct diags unheard = { .arena = a };
	struct jdl_evaluator evaluator = { .arena = a, .other = site->glue };
	struct job *job = job_new(a, site, NOWHERE);
	job->name.text = request->name;
	/* A list of queues, or a pattern, is nothing that a rule could name. */
	if (request->queue && string_is_made_of(request->queue, LETTERS DIGITS "_.@+-"))
		job->queue.text = request->queue;
	job->shape.cores = if_positive(request->slots, JOB_MAX_CORES);
	job->shape.whole_nodes = if_positive(request->is_exclusive, 1);
	job->shape.gpus = if_positive(request->gpus, JOB_MAX_CORES);
	if (setting_is(&site->sge_gpu_per, "slot"))
		job->shape.gpus = if_positive(
		    job->shape.gpus.value * larger_of(job->shape.cores.value, 1), JOB_MAX_CORES);
	if (!job_finish(&(struct term_reader){ &evaluator, site, &unheard },
	        &(struct requirements){ 0 }, job))
		return (struct amount){ 0 };

	struct demand *demand = &job->alternatives.items[0];
	enum scope ram_scope = setting_is(&site->sge_ram_per, "job") ? PER_JOB : PER_CORE;
	demand->of[RESOURCE_WALL_S][PER_JOB] = if_positive(request->wall_s, JOB_MAX_WALL_S);
	demand->of[RESOURCE_RAM_MIB][ram_scope] = if_positive(request->ram_mib, INT32_MAX);
	demand->of[RESOURCE_VMEM_MIB][PER_CORE] = if_positive(request->vmem_mib, INT32_MAX);
	const struct plan *plan =
	    policy_apply(a, site, job, &(struct choices){ .backend = "sge" }, &unheard);
	return plan ? plan->reservation : (struct amount){ 0 };
}

bool sge_request_needs_reservation(const struct sge_request *request, const struct site *site)
{
	struct arena *a = arena_new();
	/* A rule may widen a job that cebatch submits, but this one keeps the slots that it has. */
	struct plan plan = { .sizes.layout = { .cores = request->slots,
		                 .whole_nodes = if_positive(request->is_exclusive, 1) } };
	if (site->rules.count)
		plan.reservation = verdict_of_rules(a, request, site);
	bool needs_one = submission_reservation(
	    a, &plan, "sge.reserve_from_cores", &site->sge_reserve_from_cores)
	                     .is_set;
	arena_free(a);
	return needs_one;
}
