#include "translators/cluster/request.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "base/spelling.h"
#include "base/units.h"

void request_add(struct arena *a, struct batch_request *request, const char *name,
    const char *value, struct origin origin)
{
	VECTOR_PUSH(a, &request->options, (struct scheduler_option){ name, value, origin });
}

struct cause *request_add_said(struct arena *a, struct batch_request *request, enum verdict verdict,
    const char *fix, const char *text)
{
	VECTOR_PUSH(a, &request->said, (struct cause){ verdict, text, .fix = fix });
	return &request->said.items[request->said.count - 1];
}

void request_add_hold(struct arena *a, struct batch_request *request)
{
	request_add_said(a, request, VERDICT_LATER, "release it, or wait for that job",
	    "the job is held, or waits for another job")
	    ->until = "it is released";
}

bool word_is_among(const char *word, const char *list)
{
	size_t length = strlen(word);
	for (; *(list += strspn(list, " ,")); list += strcspn(list, " ,"))
		if (strcspn(list, " ,") == length && strncmp(list, word, length) == 0)
			return true;
	return false;
}

const struct scheduler_option *request_find(const struct batch_request *request, const char *names)
{
	const struct scheduler_option *found = NULL;
	FOR_EACH (option, &request->options)
		found = word_is_among(option->name, names) ? option : found;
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

void fit_doubt(struct assessment *s, struct queue_fit *fit, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	const char *doubt = arena_vprintf(s->arena, format, arguments);
	va_end(arguments);
	if (!strings_contain(&fit->doubts, doubt))
		strings_add(s->arena, &fit->doubts, doubt);
}

void assessment_doubt_options(
    struct assessment *s, const struct batch_request *request, const char *names)
{
	FOR_EACH (option, &request->options)
		if (word_is_among(option->name, names))
			assessment_doubt(s, "%s is not judged",
			    option->origin.text ? option->origin.text : option->name);
}

struct queue_fit *assessment_add_fit(struct assessment *s, const char *place)
{
	struct queue_fit *fit = ARENA_NEW(s->arena, struct queue_fit);
	fit->place = place;
	fit->piece_noun = "task";
	VECTOR_PUSH(s->arena, &s->fits, fit);
	return fit;
}

struct queue_fit *assessment_copy_fit(struct assessment *s, const struct queue_fit *fit)
{
	struct arena *a = s->arena;
	struct queue_fit *copy = assessment_add_fit(s, NULL);
	*copy = *fit;
	copy->nodes = (struct nodes){ 0 };
	copy->causes = (struct causes){ 0 };
	copy->doubts = (struct strings){ 0 };
	memset(&copy->piece_groups, 0, sizeof copy->piece_groups);
	FOR_EACH (node, &fit->nodes)
		VECTOR_PUSH(a, &copy->nodes, node_copy(a, node));
	FOR_EACH (cause, &fit->causes)
		VECTOR_PUSH(a, &copy->causes, *cause);
	FOR_EACH (doubt, &fit->doubts)
		strings_add(a, &copy->doubts, *doubt);
	FOR_EACH (group, &fit->piece_groups)
		VECTOR_PUSH(a, &copy->piece_groups, *group);
	return copy;
}

struct cause *fit_add_cause(struct assessment *s, struct queue_fit *fit, enum verdict verdict,
    struct origin origin, const char *fix, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	const char *text = arena_vprintf(s->arena, format, arguments);
	va_end(arguments);
	VECTOR_PUSH(s->arena, &fit->causes, (struct cause){ verdict, text, origin, .fix = fix });
	return &fit->causes.items[fit->causes.count - 1];
}

static const char *tell_share(struct arena *a, const struct quota *quota, int64_t amount)
{
	return quota->is_amount
	    ? arena_printf(a, "%s of %s", format_amount(a, amount, quota->unit), quota->noun)
	    : format_count(a, amount, quota->noun);
}

void fit_check_quota(
    struct assessment *s, struct queue_fit *fit, const struct quota *quota, int64_t asked)
{
	struct arena *a = s->arena;
	const char *wanted = tell_share(a, quota, asked);
	const char *most = format_amount(a, quota->most, quota->unit);
	struct origin origin = { .text = quota->text };
	if (asked > quota->most)
		fit_add_cause(s, fit, VERDICT_NEVER, origin,
		    quota->most ? arena_printf(a, "ask for at most %s, or %s",
		                      tell_share(a, quota, quota->most), quota->fix)
		                : quota->fix,
		    "the job counts as %s, and %s allows %s", wanted, quota->text, most);
	else if (asked && asked + quota->used > quota->most && !s->request->is_only_defaults)
		fit_add_cause(s, fit, VERDICT_LATER, origin,
		    arena_printf(a, "wait, or %s", quota->fix),
		    "the job counts as %s, and other jobs have %s of the %s that %s allows", wanted,
		    format_amount(a, quota->used, quota->unit), most, quota->text)
		    ->until = quota->whose ? owner_jobs_end(a, quota->whose) : NULL;
}

int64_t request_task_count(const struct batch_request *request)
{
	return request->plan ? larger_of(request->plan->job->parameters.task_count, 1) : 1;
}

const char *format_moment(struct arena *a, int64_t epoch_s, int64_t now_epoch_s)
{
	struct tm then = { 0 };
	struct tm now = { 0 };
	char text[sizeof "-2147483648-12-31 23:59"] = "";
	localtime_r(&(time_t){ epoch_s }, &then);
	localtime_r(&(time_t){ now_epoch_s }, &now);
	bool is_today = then.tm_year == now.tm_year && then.tm_yday == now.tm_yday;
	strftime(text, sizeof text, is_today ? "%H:%M" : "%Y-%m-%d %H:%M", &then);
	return arena_strdup(a, text);
}

void cause_set_until(struct arena *a, struct cause *cause, int64_t epoch_s, int64_t now_epoch_s)
{
	cause->until = format_moment(a, epoch_s, now_epoch_s);
	cause->until_epoch_s = epoch_s;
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
