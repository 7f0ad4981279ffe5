#include "gateway/scripts.h"

#include <string.h>

#include "backends/backend.h"
#include "gateway/blahp.h"
#include "gateway/flags.h"
#include "gateway/jobs.h"
#include "gateway/notifier.h"
#include "gateway/statements.h"
#include "gateway/submit.h"
#include "gateway/variables.h"
#include "translators/words.h"

enum { MESSAGE_MAX_BYTES = 900 };

struct script {
	struct arena *arena;
	struct diags *diags;
	const struct site *site;
	const char *batch_system;
	const struct strings *argv;
};

static bool submit(const struct script *s)
{
	struct request request = { .batch_system = s->batch_system };
	if (!flags_read(s->arena, s->argv, &request, s->diags))
		return false;
	if (request.is_dry_run) {
		const struct submission *submission =
		    gateway_render(s->arena, s->site, &request, s->diags);
		fputs(submission ? submission->text : "", stdout);
		return submission != NULL;
	}
	const struct record *record = gateway_submit(s->arena, s->site, &request, s->diags);
	if (!record)
		return false;
	printf("BLAHP_JOBID_PREFIX%s\n", record_id(s->arena, record));
	return true;
}

/* Some scripts get ids without the batch system. */
static struct strings read_ids(const struct script *s, size_t max_count)
{
	struct strings ids = { 0 };
	for (size_t i = 1; i < s->argv->count && ids.count < max_count; i++) {
		const char *word = s->argv->items[i];
		size_t parts = strings_split(s->arena, word, "/").count;
		if (!string_equals(word, "-w"))
			strings_add(s->arena, &ids,
			    parts > 2 ? word
			              : arena_printf(s->arena, "%s/%s%s", s->batch_system,
			                    parts == 1 ? "0/" : "", word));
	}
	if (!ids.count)
		diag_error(s->diags, NOWHERE, "usage", "%s needs a job id", s->argv->items[0]);
	return ids;
}

static bool status(const struct script *s)
{
	struct arena *a = s->arena;
	if (strings_contain(s->argv, "-n")) {
		const char *address = notifier_address(a, s->site, s->batch_system, s->diags);
		if (address)
			puts(address);
		return address != NULL;
	}
	struct strings ids = read_ids(s, SIZE_MAX);
	const struct gateway_job *jobs = gateway_jobs_poll(a, s->site, &ids);
	for (size_t i = 0; i < ids.count; i++) {
		if (!jobs[i].number) {
			printf("1Error: %.*s\n", MESSAGE_MAX_BYTES,
			    string_one_line(a, jobs[i].problem));
			continue;
		}
		struct strings attributes =
		    gateway_job_attributes(a, &jobs[i], strings_contain(s->argv, "-w"));
		printf("0[%s]\n", strings_join(a, &attributes, ";"));
	}
	return ids.count > 0;
}

static bool cancel(const struct script *s)
{
	struct strings ids = read_ids(s, SIZE_MAX);
	const struct gateway_job *jobs =
	    gateway_jobs_control(s->arena, s->site, &ids, ACTION_CANCEL);
	for (size_t i = 0; i < ids.count; i++) {
		const char *problem = jobs[i].order_failure;
		if (ids.count > 1)
			printf(".%zu", i);
		printf(" %d %s\n", problem != NULL,
		    blahp_escape(s->arena, problem ? problem : "No error"));
	}
	return ids.count > 0;
}

static bool control(const struct script *s, enum action action)
{
	struct strings ids = read_ids(s, 1);
	if (!ids.count)
		return false;
	const char *problem = gateway_jobs_control(s->arena, s->site, &ids, action)->order_failure;
	if (problem)
		diag_error(s->diags, NOWHERE, "bad-request", "%s", problem);
	return !problem;
}

static bool hold(const struct script *s)
{
	return control(s, ACTION_HOLD);
}

static bool resume(const struct script *s)
{
	return control(s, ACTION_RELEASE);
}

static bool ping(const struct script *s)
{
	const char *problem = gateway_ping(s->arena, s->site, s->batch_system);
	printf(
	    "%d %s\n", problem != NULL, problem ? string_one_line(s->arena, problem) : "No error");
	return true;
}

/* BLAH itself writes the name, the queue and the cores. */
static bool is_option_for_hook(const struct scheduler_option *option)
{
	static const char *const starts[] = { "-R", "-W", "--time", "--mem" };
	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (string_starts_with(option->name, starts[i]))
			return true;
	if (string_equals(option->name, "select"))
		return strstr(option->value, "mem=");
	return *option->name != '-' && !string_equals(option->name, "nodes");
}

static bool is_for_hook(const struct script *s, const char *directive)
{
	struct scheduler_options options = { 0 };
	backend_named(s->batch_system)->read_options(s->arena, directive, NOWHERE, &options);
	FOR_EACH (option, &options)
		if (is_option_for_hook(option))
			return true;
	return false;
}

/* What gateway/hook.in runs, with its shell's variables on standard input. */
static bool hook(const struct script *s)
{
	struct arena *a = s->arena;
	const struct source *src = source_read(a, "-");
	struct assignments all = src ? assignments_read(a, src) : (struct assignments){ 0 };
	struct assignments wanted = { 0 };
	struct request request = {
		.batch_system = s->batch_system, .ad = jdl_ad_new(a), .is_dry_run = true
	};
	FOR_EACH (variable, &all) {
		if (string_equals(variable->name, "blah_opt_mpinodes"))
			jdl_ad_add(request.ad, variable->at, "NodeNumber",
			    jdl_string_new(a, word_text(a, &variable->value), variable->at));
		else if (variable->name &&
		    (is_statement_attribute(variable->name) ||
		        variable_is_limit(a, variable->name)))
			VECTOR_PUSH(a, &wanted, *variable);
	}
	variables_add_to_ad(a, &wanted, request.ad);
	jdl_ad_add(request.ad, NOWHERE, "Cmd", jdl_string_new(a, "job", NOWHERE));
	jdl_ad_add(request.ad, NOWHERE, "StageCmd", jdl_boolean_new(a, false, NOWHERE));

	/* A hook is shown no proxy, and must not call itself. */
	struct site site = *s->site;
	site.gateway_require_proxy = (struct setting){ 0 };
	site.gateway_site_hook = (struct setting){ .text = "none" };
	const struct submission *submission = gateway_render(a, &site, &request, s->diags);
	if (!submission)
		return false;
	FOR_EACH (directive, &submission->directives)
		if (is_for_hook(s, directive->text))
			printf("%s%s\n", submission->prefix, directive->text);
	return true;
}

static const struct kind {
	const char *ending;
	bool (*run)(const struct script *s);
} kinds[] = {
	{ "_submit.sh", submit },
	{ "_status.sh", status },
	{ "_status.py", status },
	{ "_cancel.sh", cancel },
	{ "_hold.sh", hold },
	{ "_resume.sh", resume },
	{ "_ping.sh", ping },
	{ "_hook", hook },
};

static const struct kind *find_kind(struct arena *a, const char *name, const char **batch_system)
{
	*batch_system = arena_strndup(a, name, strcspn(name, "_"));
	for (size_t i = 0; is_batch_system(*batch_system) && i < COUNT_OF(kinds); i++)
		if (string_equals(name + strlen(*batch_system), kinds[i].ending))
			return &kinds[i];
	return NULL;
}

bool is_script_name(struct arena *a, const char *name)
{
	const char *batch_system;
	return find_kind(a, name, &batch_system) != NULL;
}

bool script_run(
    struct arena *a, const struct site *site, const struct strings *argv, struct diags *d)
{
	struct script s = { a, d, site, NULL, argv };
	const struct kind *kind = find_kind(a, argv->items[0], &s.batch_system);
	return kind && kind->run(&s);
}
