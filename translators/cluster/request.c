#include "translators/cluster/request.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/spelling.h"
#include "base/units.h"

void request_add(struct arena *a, struct batch_request *request, const char *name,
    const char *value, struct origin origin)
{
	VECTOR_PUSH(a, &request->options, (struct scheduler_option){ name, value, origin });
}

static bool is_among(const char *name, const char *names)
{
	size_t length = strlen(name);
	for (; *names; names += strcspn(names, " "), names += *names == ' ')
		if (strcspn(names, " ") == length && strncmp(names, name, length) == 0)
			return true;
	return false;
}

const struct scheduler_option *request_find(const struct batch_request *request, const char *names)
{
	const struct scheduler_option *found = NULL;
	FOR_EACH (option, &request->options)
		found = is_among(option->name, names) ? option : found;
	return found;
}

int64_t option_count(const struct scheduler_option *option, int64_t fallback)
{
	/* Of a range such as 2-4, the least will do. */
	int64_t count = option ? strtoll(option->value, NULL, 10) : 0;
	return count > 0 ? smaller_of(count, JOB_MAX_CORES) : fallback;
}

void assessment_doubt(struct assessment *s, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	const char *doubt = arena_vprintf(s->arena, format, arguments);
	va_end(arguments);
	if (!strings_contain(&s->doubts, doubt))
		strings_add(s->arena, &s->doubts, doubt);
}

struct queue_fit *assessment_add_fit(struct assessment *s, const char *place)
{
	struct queue_fit *fit = ARENA_NEW(s->arena, struct queue_fit);
	fit->place = place;
	fit->piece_noun = "task";
	VECTOR_PUSH(s->arena, &s->fits, fit);
	return fit;
}

void fit_add_cause(struct assessment *s, struct queue_fit *fit, enum verdict verdict,
    struct origin origin, const char *fix, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	const char *text = arena_vprintf(s->arena, format, arguments);
	va_end(arguments);
	VECTOR_PUSH(s->arena, &fit->causes, (struct cause){ verdict, text, origin, NULL, fix });
}

const char *configs_suggest(struct arena *a, const struct configs *known, const char *name)
{
	struct spelling spelling = { .written = name };
	struct strings names = { 0 };
	FOR_EACH (config, known) {
		if (strchr(config->name, QUEUE_VARIANT_MARK))
			continue;
		spelling_offer(&spelling, config->name);
		strings_add(a, &names, config->name);
	}
	if (spelling.best)
		return arena_printf(a, "did you mean %s?", spelling.best);
	return names.count ? arena_printf(a, "the cluster has %s",
	                         string_excerpt(a, strings_join(a, &names, ", ")))
	                   : "the cluster has none";
}

void assessment_add_unknown(struct assessment *s, struct queue_fit *fit, const char *kind,
    const char *name, struct origin origin, const struct configs *known)
{
	fit_add_cause(s, fit, VERDICT_NEVER, origin,
	    arena_printf(s->arena, "name another; %s", configs_suggest(s->arena, known, name)),
	    "there is no %s %s", kind, name);
}

void fit_check_array(
    struct assessment *s, struct queue_fit *fit, const char *setting, int64_t spare)
{
	const struct plan *plan = s->request->plan;
	int64_t most;
	if (!plan || plan->job->parameters.task_count < 2 ||
	    !parse_integer(config_text(&s->snapshot->settings, setting), &most) || most <= 0 ||
	    plan->job->parameters.task_count <= most - spare)
		return;
	fit_add_cause(s, fit, VERDICT_NEVER,
	    (struct origin){ plan->job->parameters.from, "the job's parameters", NULL },
	    arena_printf(s->arena, "split the array, or raise %s", setting),
	    "the array has %" PRId64 " tasks, and %s = %" PRId64 " allows %" PRId64,
	    plan->job->parameters.task_count, setting, most, most - spare);
}

int64_t amount_times(int64_t amount, int64_t times)
{
	return times > 0 && amount > CAPACITY_UNBOUNDED / times ? CAPACITY_UNBOUNDED
	                                                        : amount * times;
}
