#include "translators/read/job_reader.h"

#include <strings.h>

#include "base/files.h"
#include "jdl/dirac_syntax.h"
#include "jdl/parse.h"
#include "translators/read/collection.h"
#include "translators/read/dialect.h"
#include "translators/read/dirac.h"
#include "translators/read/parameters.h"
#include "translators/read/payload.h"
#include "translators/sizes.h"

struct job *job_new(struct arena *a, const struct site *site, struct span at)
{
	struct job *job = ARENA_NEW(a, struct job);
	job->at = at;
	job->type = "normal";
	job->shape.host_size =
	    amount_from_setting(&site->site_cores_per_host, "site.cores_per_host");
	job->shape.spread = amount_from_setting(&site->site_spread, "site.spread");
	return job;
}

bool job_finish(
    const struct term_reader *r, const struct requirements *requirements, struct job *job)
{
	bool has_demand = requirements_apply(r, requirements, job);
	bool has_sizes = sizes_resolve(
	    r->evaluator->arena, &job->shape, &job->alternatives.items[0], &job->sizes, r->diags);
	return has_demand && has_sizes;
}

static void read_job_type(const struct attribute_reader *r, struct job *job)
{
	struct labels types = attribute_list(r, "JobType");
	FOR_EACH (type, &types) {
		if (strcasecmp(type->text, "MPICH") == 0 || strcasecmp(type->text, "MPI") == 0) {
			job->shape.is_mpi = amount_of(true, type->from, "JobType MPICH");
			job->type = job->parameters.task_count ? job->type : "mpi";
		} else if (strcasecmp(type->text, "Parametric") == 0 && !job->parameters.from.src) {
			parameters_read(r, &job->parameters);
			job->type = "parametric";
		} else if (strcasecmp(type->text, "Normal") != 0) {
			diag_refusal(r->diags, type->from, "not-supported",
			    "JobType %s cannot be run", string_excerpt(r->arena, type->text));
			diag_hint(r->diags,
			    "JobType may be Normal, MPICH or Parametric; DIRAC's types need "
			    "--dialect dirac");
		}
	}
}

static void read_shape(const struct attribute_reader *r, struct shape *shape)
{
	struct amount old_style = attribute_integer(r, "NodeNumber", 1, JOB_MAX_CORES);
	shape->cores = attribute_integer(r, "CpuNumber", 1, JOB_MAX_CORES);
	if (!shape->cores.is_set)
		shape->cores = old_style;
	else if (old_style.is_set && old_style.value != shape->cores.value)
		diag_warning(r->diags, old_style.from, "unused-attribute",
		    "NodeNumber is an old name for CpuNumber, which wins; HostNumber counts hosts");
	shape->cores_on_each_host = attribute_integer(r, "SMPGranularity", 1, JOB_MAX_CORES);
	shape->hosts = attribute_integer(r, "HostNumber", 1, JOB_MAX_CORES);
	shape->whole_nodes = attribute_flag(r, "WholeNodes");
	shape->gpus = attribute_integer(r, "GPUNumber", 0, JOB_MAX_CORES);
}

/* Requirements chooses a site. Users often expect it to set limits too. */
static void warn_of_broker_limits(const struct attribute_reader *r)
{
	const struct jdl_scope *scope = r->scope;
	if (scope->parent && !jdl_ad_find(scope->ad, "Requirements"))
		scope = scope->parent;
	struct jdl_attribute *attribute = jdl_ad_find(scope->ad, "Requirements");
	if (!attribute || attribute->is_referenced)
		return;

	struct diags unheard = diags_scratch(r->diags);
	struct jdl_bound expression = requirements_unquote(
	    r->evaluator, (struct jdl_bound){ attribute->value, scope }, &unheard);
	const struct jdl_node *limit =
	    expression.node ? term_find_resource(r->evaluator, expression) : NULL;
	if (!limit)
		return;
	attribute->is_referenced = true;
	diag_warning(r->diags, limit->at, "requirements-unused",
	    "Requirements is for brokers, so its time and memory terms request nothing here");
	diag_hint(r->diags, "put them in CERequirements, or set site.use_requirements = yes");
}

static struct requirements gather_requirements(const struct attribute_reader *r)
{
	struct requirements requirements = { 0 };
	struct jdl_bound own = attribute_take(r, "CERequirements", NULL);
	if (own.node)
		VECTOR_PUSH(r->arena, &requirements, own);
	if (r->site->site_use_requirements.number) {
		struct jdl_bound for_brokers = attribute_take(r, "Requirements", NULL);
		if (for_brokers.node)
			VECTOR_PUSH(r->arena, &requirements, for_brokers);
	}
	return requirements;
}

static void read_names(const struct attribute_reader *r, struct job *job)
{
	struct label node_name = attribute_text(r, "NodeName");
	job->name = attribute_text(r, "JobName");
	if (!job->name.text)
		job->name = node_name;
	job->queue = attribute_text(r, "QueueName");
	job->project = attribute_text(r, "BatchProject");
	job->batch_system = attribute_text(r, "BatchSystem");
	job->claimed_vo = attribute_text(r, "VirtualOrganisation");
	job->gpu_model = attribute_text(r, "GPUModel");
}

/* Returns false for a type that has no executable of its own. */
static bool read_type(const struct attribute_reader *r, struct job *job)
{
	struct label type = attribute_text(r, "Type");
	if (!type.text || strcasecmp(type.text, "Job") == 0)
		return true;
	if (strcasecmp(type.text, "DAG") == 0) {
		job->type = "dag";
		diag_refusal(r->diags, type.from, "not-supported", "a DAG cannot be run");
		diag_hint(r->diags,
		    "submit its nodes in order with --wait, or as a Collection if they are "
		    "independent");
	} else if (strcasecmp(type.text, "Collection") == 0) {
		job->type = "collection";
		diag_refusal(
		    r->diags, type.from, "not-supported", "a collection cannot hold a collection");
	} else {
		diag_error(r->diags, type.from, "wrong-type",
		    "Type must be Job, Collection or DAG, not \"%s\"",
		    string_excerpt(r->arena, type.text));
		diag_hint(r->diags, "Normal, MPICH and Parametric belong in JobType");
	}
	return false;
}

struct job *job_read(
    const struct job_reading *reading, struct jdl_evaluator *e, const struct jdl_scope *scope)
{
	struct diags *d = reading->diags;
	size_t errors_before = d->error_count;
	struct attribute_reader r = { reading->arena, d, reading->site, scope, e };
	struct term_reader terms = { e, reading->site, d };
	struct job *job = job_new(r.arena, r.site, scope->ad->at);
	struct requirements requirements = { 0 };
	job->attributes = scope->ad;

	bool is_runnable = read_type(&r, job);
	if (is_runnable) {
		read_job_type(&r, job);
		read_names(&r, job);
		read_shape(&r, &job->shape);
		size_t errors_before_payload = d->error_count;
		payload_read(&r, &job->payload);
		parameters_check_inputs(&r, job);
		job->payload.base_dir = path_directory(r.arena, job->at.src->name);
		if (!job->payload.main.executable.text && d->error_count == errors_before_payload) {
			diag_error(d, job->at, "missing-attribute", "the job has no Executable");
			diag_hint(d, "add Executable = \"/path/to/program\";");
		}
		requirements = gather_requirements(&r);
	}
	job_finish(&terms, &requirements, job);
	if (is_runnable) {
		warn_of_broker_limits(&r);
		attributes_report_unused(&r);
	}
	if (d->error_count == errors_before)
		return job;
	diags_append(d, &job->alternatives.items[0].remarks);
	return NULL;
}

static void glite_read(
    const struct job_reading *reading, const struct jdl_ad *ad, struct jobs *jobs)
{
	struct arena *a = reading->arena;
	struct diags *d = reading->diags;
	size_t errors_before = d->error_count;
	const struct jdl_scope *scope = jdl_scope_new(a, ad, NULL);
	struct jdl_evaluator e = { .arena = a, .other = reading->site->glue };
	struct attribute_reader r = { a, d, reading->site, scope, &e };
	struct label type = attribute_text(&r, "Type");
	if (d->error_count > errors_before)
		return;
	if (type.text && strcasecmp(type.text, "Collection") == 0) {
		collection_read(reading, &r, type.from, jobs);
	} else {
		struct job *job = job_read(reading, &e, scope);
		if (job)
			VECTOR_PUSH(a, jobs, job);
	}
}

static bool refuse_alien(const struct jdl_ad *record, bool is_guessing, struct diags *d)
{
	struct marker marker = dialect_find_alien(d->arena, record, !is_guessing);
	if (!marker.what)
		return false;
	diag_error(d, marker.at, "alien-jdl",
	    "this is AliEn's JDL, as %s shows, and cannot be run here", marker.what);
	diag_hint(d,
	    "its programs, software and data are names in ALICE's catalogue; submit it to AliEn");
	return true;
}

bool jobs_read(const struct job_reading *reading, const struct source *src, struct jobs *jobs)
{
	struct arena *a = reading->arena;
	struct diags *d = reading->diags;
	size_t errors_before = d->error_count;
	const char *dialect = reading->is_glite ? "glite" : reading->site->site_dialect.text;
	bool is_guessing = string_equals(dialect, "auto");
	bool is_dirac = string_equals(dialect, "dirac");

	/* DIRAC's parser takes nearly anything, so it finds the markers of a malformed file. */
	struct diags of_glite = diags_scratch(d), of_dirac = diags_scratch(d);
	const struct jdl_ad *glite = is_dirac ? NULL : jdl_parse(a, src, &of_glite);
	const struct jdl_ad *record = glite ? glite : dirac_parse(a, src, &of_dirac);
	if (refuse_alien(record, is_guessing, d))
		return false;
	struct marker marker = is_guessing ? dialect_find_dirac(a, record) : (struct marker){ 0 };
	if (marker.what)
		diag_note(
		    d, marker.at, "dialect", "read as DIRAC's JDL, because of %s", marker.what);

	if (is_dirac || marker.what) {
		record = glite ? dirac_parse(a, src, &of_dirac) : record;
		diags_append(d, &of_dirac);
		if (!of_dirac.error_count)
			dirac_read(reading, record, jobs);
		return d->error_count == errors_before;
	}
	diags_append(d, &of_glite);
	if (glite)
		glite_read(reading, glite, jobs);
	if (is_guessing)
		dialect_suggest_dirac(record, d);
	return d->error_count == errors_before;
}
