#include "gateway/request.h"

#include <stdlib.h>
#include <string.h>

#include "backends/backend.h"
#include "base/files.h"
#include "base/units.h"
#include "gateway/ad.h"
#include "gateway/environment.h"
#include "gateway/lists.h"
#include "gateway/staging.h"
#include "gateway/statements.h"
#include "gateway/variables.h"
#include "translators/read/job_reader.h"
#include "translators/read/payload.h"
#include "translators/words.h"

bool is_batch_system(const char *name)
{
	return backend_has(backend_named(name), BACKEND_SERVES_BLAH);
}

struct attribute_reader request_reader(
    struct arena *a, const struct site *site, const struct jdl_ad *ad, struct diags *d)
{
	struct jdl_scope scope = { .ad = ad };
	struct jdl_evaluator evaluator = { .arena = a, .other = site->glue };
	return (struct attribute_reader){ a, d, site, arena_copy(a, &scope, sizeof scope),
		arena_copy(a, &evaluator, sizeof evaluator) };
}

const char *request_resolve(const struct attribute_reader *r, const char *path)
{
	if (*path == '/')
		return path;
	const char *directory = attribute_text(r, "Iwd").text;
	if (!directory && r->site->gateway_start_in_home.number)
		directory = getenv("HOME");
	return path_absolute(r->arena, directory ? path_join(r->arena, directory, path) : path);
}

struct label request_path(const struct attribute_reader *r, const char *name)
{
	struct label path = attribute_text(r, name);
	if (path.text)
		path.text = request_resolve(r, path.text);
	return path;
}

/* Returns false unless the attribute is a real list. Empty strings stay in it. */
static bool read_real_list(const struct attribute_reader *r, const char *name, struct labels *items)
{
	struct span at;
	struct jdl_bound list = attribute_take(r, name, &at);
	if (!list.node || list.node->kind != JDL_LIST)
		return false;
	FOR_EACH (item, &list.node->items) {
		const char *text = attribute_value_text(r, name,
		    jdl_evaluate(r->evaluator, (struct jdl_bound){ *item, list.scope }), at);
		if (text)
			VECTOR_PUSH(r->arena, items, (struct label){ text, at, NULL });
	}
	return true;
}

/* Without separators, a string is in HTCondor's new syntax. */
struct labels request_list(
    const struct attribute_reader *r, const char *name, const char *separators)
{
	struct labels items = { 0 };
	if (read_real_list(r, name, &items))
		return items;
	struct label whole = attribute_text(r, name);
	struct strings parts = { 0 };
	if (whole.text && separators)
		parts = list_split_at(r->arena, whole.text, separators);
	else if (whole.text && !list_split_single_quoted(r->arena, whole.text, &parts))
		diag_error(r->diags, whole.from, "unclosed-quote",
		    "%s opens a ' and never closes it", name);
	FOR_EACH (part, &parts)
		VECTOR_PUSH(r->arena, &items, (struct label){ *part, whole.from, NULL });
	return items;
}

static void read_arguments(const struct attribute_reader *r, struct program *program)
{
	struct labels arguments = request_list(r, "Arguments", NULL);
	FOR_EACH (argument, &arguments)
		VECTOR_PUSH(r->arena, &program->arguments, word_literal(r->arena, argument->text));
	struct label old_style = attribute_text(r, "Args");
	if (arguments.count || !old_style.text)
		return;
	if (ad_is_from_htcondor(r->scope->ad)) {
		struct strings words = strings_split(r->arena, old_style.text, BLANKS);
		FOR_EACH (word, &words)
			VECTOR_PUSH(r->arena, &program->arguments, word_literal(r->arena, *word));
		return;
	}
	program->arguments_text = old_style.text;
	words_split(r->arena, old_style.text, old_style.from, !r->site->site_shell_arguments.number,
	    &program->arguments, r->diags);
}

static void put_wrapper_first(const struct attribute_reader *r, struct program *program)
{
	const struct setting *wrapper = &r->site->gateway_job_wrapper;
	struct words words = { 0 };
	if (!wrapper->text ||
	    !words_split(r->arena, wrapper->text, wrapper->at, true, &words, r->diags) ||
	    !words.count)
		return;
	VECTOR_PUSH(r->arena, &words, program->path);
	FOR_EACH (argument, &program->arguments)
		VECTOR_PUSH(r->arena, &words, *argument);
	program->path = words.items[0];
	program->arguments = (struct words){ words.items + 1, words.count - 1, words.count - 1 };
	program->arguments_text = NULL;
}

static void read_shape(const struct attribute_reader *r, struct shape *shape)
{
	struct amount host_size = attribute_integer(r, "HostSMPSize", 0, JOB_MAX_CORES);
	shape->cores = attribute_integer(r, "NodeNumber", 1, JOB_MAX_CORES);
	shape->cores_on_each_host = attribute_integer(r, "SMPGranularity", 1, JOB_MAX_CORES);
	shape->hosts = attribute_integer(r, "HostNumber", 1, JOB_MAX_CORES);
	shape->whole_nodes = attribute_flag(r, "WholeNodes");
	shape->gpus = attribute_integer(r, "GPUNumber", 0, JOB_MAX_CORES);
	if (!shape->host_size.is_set && host_size.value)
		shape->host_size = host_size;
}

/* The attribute as one more requirement, so that the largest request wins as it does in &&. */
static void require_at_least(const struct attribute_reader *r, const char *name,
    const char *glue_name, struct requirements *requirements)
{
	struct amount least = attribute_integer(r, name, 0, JOB_MAX_WALL_S);
	if (!least.value)
		return;
	struct jdl_node *resource = jdl_node_new(r->arena, JDL_NAME, least.from);
	struct jdl_node *comparison = jdl_node_new(r->arena, JDL_BINARY, least.from);
	resource->text = glue_name;
	comparison->operation = JDL_GREATER_OR_EQUAL;
	comparison->left = resource;
	comparison->right = jdl_integer_new(r->arena, least.value, least.from);
	VECTOR_PUSH(r->arena, requirements, (struct jdl_bound){ comparison, NULL });
}

struct jdl_bound request_expression(const struct attribute_reader *r, const char *name)
{
	struct arena *a = r->arena;
	struct jdl_ad *implied = jdl_ad_new(a);
	const struct jdl_attribute *cores = jdl_ad_find(r->scope->ad, "NodeNumber");
	jdl_ad_add(
	    implied, NOWHERE, "CpuNumber", cores ? cores->value : jdl_integer_new(a, 1, NOWHERE));
	jdl_ad_add(implied, NOWHERE, HTCONDOR_CE_MARK, jdl_integer_new(a, 1, NOWHERE));
	struct jdl_scope outer = { .ad = implied };
	struct jdl_scope scope = { r->scope->ad, arena_copy(a, &outer, sizeof outer) };
	return (struct jdl_bound){ attribute_take(r, name, NULL).node,
		arena_copy(a, &scope, sizeof scope) };
}

static struct requirements read_requirements(const struct attribute_reader *r)
{
	struct requirements requirements = { 0 };
	struct jdl_bound own = request_expression(r, "CERequirements");
	if (own.node && own.node->kind != JDL_UNDEFINED)
		VECTOR_PUSH(r->arena, &requirements, own);
	/* HTCondor-CE gives every job a BatchRuntime, and a route that knows better sets Walltime.
	 */
	if (!variables_give_walltime(r))
		require_at_least(r, "BatchRuntime", "Walltime", &requirements);
	/* Where the ad has a Walltime of its own, "Walltime == 600" is merely true. */
	require_at_least(r, "Walltime", "Walltime", &requirements);
	require_at_least(
	    r, "RequestMemory", "GLUE2ExecutionEnvironmentMainMemorySize", &requirements);
	return requirements;
}

static void read_names(const struct attribute_reader *r, struct job *job)
{
	job->name = attribute_text(r, "ClientJobId");
	job->is_from_cream = job->name.text != NULL;
	if (job->name.text && !strchr(job->name.text, '_'))
		job->name.text = arena_printf(r->arena, "cream_%s", job->name.text);
	job->queue = attribute_text(r, "Queue");
	job->project = attribute_text(r, "BatchProject");
	job->project_is_account = true;
	job->claimed_vo = attribute_text(r, "VirtualOrganisation");
	if (!job->claimed_vo.text)
		job->claimed_vo = attribute_text(r, CLAIMED_VO);
	job->stated = statements_read(r);
	job->gpu_model = attribute_text(r, "GPUModel");
}

static void warn_of_unsupported(const struct attribute_reader *r)
{
	static const char *const names[] = { "GPUMode", "MICNumber" };
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct span at;
		if (attribute_take(r, names[i], &at).node)
			diag_warning(r->diags, at, "not-supported", "%s is not used", names[i]);
	}
}

struct job *request_job(const struct attribute_reader *r, struct staging *staging)
{
	size_t errors_before = r->diags->error_count;
	struct job *job = job_new(r->arena, r->site, r->scope->ad->at);
	read_names(r, job);
	read_shape(r, &job->shape);
	staging_read(r, &job->payload, staging);
	read_arguments(r, &job->payload.main);
	put_wrapper_first(r, &job->payload.main);
	environment_read(r, &job->payload);
	warn_of_unsupported(r);

	struct requirements requirements = read_requirements(r);
	job_finish(&(struct term_reader){ r->evaluator, r->site, r->diags }, &requirements, job);
	return r->diags->error_count == errors_before ? job : NULL;
}
