#include "translators/job.h"

#include <inttypes.h>

#include "base/units.h"

void job_take_credentials(struct job *job, struct caller_credentials credentials)
{
	const struct token *token = credentials.token;
	job->identity = credentials.proxy;
	job->token = token;
	if (!token || !token->issuer)
		return;
	enum identity_source source = token->is_verified ? IDENTITY_TOKEN : IDENTITY_CLAIMED;
	job->stated.token_issuer = (struct statement){ token->issuer, source };
	job->stated.token_subject = (struct statement){ token->subject, source };
}

struct amount amount_larger(struct amount left, struct amount right)
{
	return right.is_set && (!left.is_set || right.value > left.value) ? right : left;
}

struct amount amount_for_cores(struct arena *a, struct amount each, int64_t cores, const char *unit)
{
	if (each.is_set && cores > 1) {
		each.value *= cores;
		each.how = arena_printf(a, "%s; x %" PRId64 " cores = %" PRId64 " %s", each.how,
		    cores, each.value, unit);
	}
	return each;
}

struct amount memory_on_host(struct arena *a, const struct memory *memory, int64_t cores)
{
	return amount_larger(
	    memory->per_host_mib, amount_for_cores(a, memory->per_core_mib, cores, "MiB"));
}

struct amount memory_peak(struct arena *a, const struct memory *memory, const struct layout *layout)
{
	return memory_on_host(a, memory, layout->chunks[0].cores_each);
}

struct amount memory_total(
    struct arena *a, const struct memory *memory, const struct layout *layout)
{
	struct amount total = memory_peak(a, memory, layout);
	if (!total.is_set || layout->hosts == 1)
		return total;
	total.value = 0;
	for (size_t i = 0; i < layout->chunk_count; i++)
		total.value += layout->chunks[i].hosts *
		    memory_on_host(a, memory, layout->chunks[i].cores_each).value;
	total.how = arena_printf(a, "%s; over %s = %" PRId64 " MiB", total.how,
	    layout->hosts ? format_count(a, layout->hosts, "host")
	                  : format_count(a, layout->cores, "core"),
	    total.value);
	return total;
}

const char *parameters_value(struct arena *a, const struct parameters *parameters, int64_t task)
{
	if (parameters->values.count)
		return parameters->values.items[task];
	return format_integer(a, parameters->start + task * parameters->step);
}
