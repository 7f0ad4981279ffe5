#include "translators/policy/policy.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/files.h"
#include "base/units.h"
#include "jdl/eval.h"
#include "translators/fields.h"
#include "translators/policy/grant.h"
#include "translators/sizes.h"

static const char *backend_of_batch_system(struct arena *a, const char *batch_system)
{
	static const struct {
		const char *backend;
		const char *batch_systems;
	} rows[] = {
#define BACKEND(name, batch_systems) { #name, batch_systems },
#include "table/backends.def"
	};
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		struct strings names = strings_split(a, rows[i].batch_systems, " ");
		FOR_EACH (name, &names)
			if (strcasecmp(*name, batch_system) == 0)
				return rows[i].backend;
	}
	return NULL;
}

static const char *choose_backend(
    const struct site *site, const struct job *job, const struct choices *choices, struct diags *d)
{
	const struct label *asked = &job->batch_system;
	if (!asked->text)
		return choices->backend ? choices->backend : site->site_backend.text;

	const char *backend = backend_of_batch_system(d->arena, asked->text);
	if (choices->backend) {
		if (!string_equals(backend, choices->backend))
			diag_note(d, asked->from, "replaced",
			    "the job goes to %s instead, as its submitter chose", choices->backend);
		return choices->backend;
	}
	if (backend && site_enables(site, backend))
		return backend;
	diag_error(d, asked->from, "backend-not-enabled",
	    "a job cannot choose the batch system %s here", string_excerpt(d->arena, asked->text));
	diag_hint(d, "leave BatchSystem out to use %s", site->site_backend.text);
	return NULL;
}

static struct label label_from_setting(const struct setting *setting, const char *how)
{
	return (struct label){ setting->text, setting->at, how };
}

static void replace_label(
    struct grant *g, struct label *label, const struct label *asked, struct label new)
{
	if (!new.text)
		return;
	if (asked->text && label->text == asked->text && !string_equals(asked->text, new.text))
		diag_note(g->diags, asked->from, "replaced", "%s replaces %s with %s", new.how,
		    string_excerpt(g->arena, asked->text), new.text);
	*label = new;
}

static void replace_amount(struct amount *amount, const struct setting *setting, const char *how)
{
	if (setting->text)
		*amount = amount_from_setting(setting, how);
}

static void add_labels(
    struct arena *a, struct labels *labels, const struct setting *setting, const char *how)
{
	FOR_EACH (word, &setting->words)
		VECTOR_PUSH(a, labels, (struct label){ *word, setting->at, how });
}

static void apply_rule(struct grant *g, const struct rule *rule)
{
	struct plan *plan = &g->plan;
	const char *how = arena_printf(g->arena, "rule %s", rule->name);
	if (rule->refuse.text) {
		diag_error(g->diags, plan->job->at, "refused-by-rule", "%s", rule->refuse.text);
		diag_hint(
		    g->diags, "this is %s, at %s", how, span_place(g->arena, rule->refuse.at));
		return;
	}
	strings_add(g->arena, &plan->rules, rule->name);
	replace_label(g, &plan->queue, &g->asked_queue, label_from_setting(&rule->queue, how));
	replace_label(
	    g, &plan->project, &plan->job->project, label_from_setting(&rule->project, how));
	replace_label(g, &plan->pe, &(struct label){ 0 }, label_from_setting(&rule->pe, how));
	replace_label(g, &plan->scratch_dir, &(struct label){ 0 },
	    label_from_setting(&rule->scratch_dir, how));
	add_labels(g->arena, &plan->node_properties, &rule->node_property, how);
	add_labels(g->arena, &plan->setup_files, &rule->setup_files, how);
	add_labels(g->arena, &plan->raw_directives, &rule->directive, how);
	replace_amount(&plan->rerun, &rule->rerun, how);
	replace_amount(&plan->reservation, &rule->reservation, how);

	if (g->shape.whole_nodes.value && rule->whole_nodes.text && !rule->whole_nodes.number)
		diag_warning(
		    g->diags, g->shape.whole_nodes.from, "replaced", "%s denies whole nodes", how);
	replace_amount(&g->shape.whole_nodes, &rule->whole_nodes, how);
	replace_amount(&g->shape.spread, &rule->spread, how);
	replace_amount(&g->shape.host_size, &rule->cores_per_host, how);
	if (rule->profile.text && !plan->profile.text)
		grant_take_profile(g, label_from_setting(&rule->profile, how));
	grant_take_limits(g, rule);
}

/* A field that the job did not ask for is undefined, and a rule that depends on it does not apply.
 */
static bool matches(struct grant *g, const struct rule *rule, const struct jdl_ad *fields)
{
	if (!rule->when.expression)
		return true;
	struct jdl_evaluator e = { .arena = g->arena, .other = g->plan.site->glue };
	struct jdl_value value = jdl_evaluate(
	    &e, (struct jdl_bound){ rule->when.expression, &(struct jdl_scope){ .ad = fields } });
	if (value.kind != JDL_UNDEFINED && !jdl_is_true(value) && !jdl_is_false(value))
		diag_error(g->diags, rule->when.at, "bad-rule",
		    "the condition of rule %s cannot be decided for this job: %s", rule->name,
		    value.kind == JDL_ERROR ? value.text : "it is not true or false");
	return jdl_is_true(value);
}

static void apply_rules(struct grant *g, struct jdl_ad *fields)
{
	bool has_used_gpu_model = false;
	bool is_stale = true;

	FOR_EACH (rule, &g->plan.site->rules) {
		if (is_stale)
			fields_update(fields, &g->plan);
		is_stale = false;
		struct jdl_attribute *model_field = jdl_ad_find(fields, "gpu_model");
		model_field->is_referenced = false;
		if (!matches(g, *rule, fields))
			continue;
		has_used_gpu_model |= model_field->is_referenced;
		apply_rule(g, *rule);
		if ((*rule)->refuse.text || !grant_resolve(g))
			return;
		is_stale = true; /* the next rule sees what this one did */
	}
	if (!has_used_gpu_model)
		g->plan.gpu_model = g->plan.job->gpu_model;
}

/* A name that a job or its submitter gives goes into a directive. */
static void check_name(struct diags *d, struct label name, const char *what)
{
	enum { NAME_MAX_BYTES = 200 };
	if (!name.text)
		return;
	if (!string_is_made_of(name.text, LETTERS DIGITS "_.@+-") || *name.text == '-' ||
	    strlen(name.text) > NAME_MAX_BYTES || strstr(name.text, JOB_PARAMETER_MARK)) {
		diag_error(d, name.from, "bad-name", "\"%s\" cannot name a %s",
		    string_excerpt(d->arena, name.text), what);
		diag_hint(d, "use letters, digits and _ . @ + -; an array's tasks all share one");
	}
}

static void place_gpu_model(struct grant *g, bool has_gpu_types)
{
	struct plan *plan = &g->plan;
	struct label model = plan->gpu_model;
	const struct setting *resource = &plan->site->site_gpu_model_resource;
	if (!model.text)
		return;
	plan->gpu_model = (struct label){ 0 };
	if (!plan->sizes.gpus.is_set) {
		diag_warning(g->diags, model.from, "not-supported",
		    "GPUModel is not used: the job asks for no GPU");
	} else if (has_gpu_types) {
		check_name(g->diags, model, "GPU model");
		plan->gpu_model = model;
	} else if (resource->text) {
		check_name(g->diags, model, "GPU model");
		VECTOR_PUSH(g->arena, &plan->node_properties,
		    (struct label){ arena_printf(g->arena, "%s=%s", resource->text, model.text),
		        model.from, "GPUModel, as site.gpu_model_resource" });
	} else {
		diag_warning(g->diags, model.from, "not-supported",
		    "GPUModel is not used: no rule of this site maps it to nodes");
		diag_hint(g->diags, "a site can also set site.gpu_model_resource");
	}
}

static void check_times(const struct plan *plan, struct diags *d)
{
	const struct sizes *sizes = &plan->sizes;
	if (sizes->cpu_s.is_set && sizes->cpu_s.value < sizes->wall_s.value * sizes->layout.cores) {
		diag_warning(d, sizes->cpu_s.from, "cpu-time-short",
		    "%" PRId64 " s of CPU time last %" PRId64
		    " s on %s, less than the wall time of %" PRId64
		    " s: a busy job would be killed early",
		    sizes->cpu_s.value, sizes->cpu_s.value / sizes->layout.cores,
		    format_count(d->arena, sizes->layout.cores, "core"), sizes->wall_s.value);
		diag_hint(d,
		    "ask for wall time x cores; where users mean time for each core, set "
		    "site.cpu_time = core");
	}
}

static void check_memory(const struct plan *plan, struct diags *d)
{
	const struct sizes *sizes = &plan->sizes;
	struct amount ram = memory_peak(d->arena, &sizes->ram, &sizes->layout);
	struct amount vmem = memory_peak(d->arena, &sizes->vmem, &sizes->layout);
	if (vmem.is_set && vmem.value < ram.value) {
		diag_note(d, vmem.from, "vmem-below-ram",
		    "%" PRId64 " MiB of virtual memory are less than the %" PRId64
		    " MiB of RAM: where that limit is enforced, the job cannot use all its RAM",
		    vmem.value, ram.value);
		diag_hint(d, "virtual memory includes RAM");
	}
}

static void check_launcher(const struct plan *plan, struct diags *d)
{
	const struct job *job = plan->job;
	const struct setting *launcher = &plan->site->site_mpi_launcher;
	const char *executable = job->payload.main.executable.text;
	if (!job->shape.is_mpi.value || plan->sizes.layout.cores == 1 || launcher->text ||
	    !executable ||
	    string_is_one_of(path_base_name(executable), "mpirun mpiexec srun mpi-start"))
		return;
	diag_note(d, job->shape.is_mpi.from, "mpi-not-launched",
	    "the executable is started once, and must itself call mpirun to use all %" PRId64
	    " cores",
	    plan->sizes.layout.cores);
	diag_hint(d, "a site has MPI programs started for their users with site.mpi_launcher");
}

static void check_proxy(const struct plan *plan, struct diags *d)
{
	const struct identity *identity = plan->job->identity;
	if (!identity)
		return;
	int64_t left_s = identity->expires_epoch_s - time(NULL);
	if (left_s <= 0) {
		diag_error(d, NOWHERE, "proxy-expired", "the proxy %s expired %s ago",
		    identity->proxy_path, format_duration(d->arena, -left_s));
		diag_hint(d, "make a new one with voms-proxy-init");
	} else if (left_s < plan->sizes.wall_s.value) {
		diag_warning(d, plan->sizes.wall_s.from, "proxy-short",
		    "the proxy ends in %s, before the wall time of %s does",
		    format_duration(d->arena, left_s),
		    format_duration(d->arena, plan->sizes.wall_s.value));
	}
}

static void check_claimed_vo(const struct plan *plan, struct diags *d)
{
	const struct submitter *submitter = &plan->submitter;
	const struct label *claimed = &plan->job->claimed_vo;
	const struct identity *proxy = plan->job->identity;
	if (!claimed->text || strcasecmp(submitter->vo, claimed->text) == 0)
		return;
	const char *witness = "token";
	if (proxy && submitter->vo == proxy->vo)
		witness = "proxy";
	else if (submitter->source == IDENTITY_ACCOUNT)
		witness = "account";
	else if (submitter->vo == plan->job->stated.vo.text)
		witness = "request";
	diag_warning(d, claimed->from, "replaced", "the %s is for the VO %s, which counts instead",
	    witness, submitter->vo);
}

static struct plan try_demand(struct arena *a, const struct plan *asked,
    const struct demand *demand, const struct choices *choices, struct jdl_ad *fields,
    struct diags *d)
{
	const struct site *site = asked->site;
	struct grant g = { .arena = a,
		.diags = d,
		.plan = *asked,
		.shape = asked->job->shape,
		.demand = *demand };
	g.plan.tags = demand->tags;
	diags_append(d, &demand->remarks);
	check_name(d, choices->queue.text ? choices->queue : g.plan.queue, "queue");
	check_name(d, g.plan.project, "project");
	replace_label(&g, &g.plan.queue, &asked->job->queue, choices->queue);
	g.asked_queue = g.plan.queue;
	if (!g.plan.queue.text)
		g.plan.queue = label_from_setting(&site->site_queue, "site.queue");
	if (!g.plan.project.text)
		g.plan.project = label_from_setting(&site->site_project, "site.project");

	add_labels(a, &g.plan.setup_files, &site->site_setup_files, "site.setup_files");

	grant_resolve(&g);
	if (choices->profile.text) {
		grant_take_profile(&g, choices->profile);
		grant_resolve(&g);
	}
	apply_rules(&g, fields);
	grant_enforce_limits(&g);
	place_gpu_model(&g, choices->has_gpu_types && choices->has_gpu_types(g.plan.backend));
	return g.plan;
}

const struct plan *policy_apply(struct arena *a, const struct site *site, const struct job *job,
    const struct choices *choices, struct diags *d)
{
	size_t errors_before = d->error_count;
	struct plan asked = plan_as_asked(site, job);
	asked.backend = choose_backend(site, job, choices, d);
	if (!asked.backend)
		return NULL;

	/* The first alternative of || that the site can satisfy; failing that, the first one's
	 * errors. */
	struct plan plan = asked;
	struct diags remarks = { 0 };
	struct jdl_ad *fields = site->rules.count ? fields_for_rules(a, &asked) : NULL;
	for (size_t i = 0; i < job->alternatives.count && (i == 0 || remarks.error_count); i++) {
		struct diags trial_remarks = diags_scratch(d);
		struct plan trial = try_demand(
		    a, &asked, &job->alternatives.items[i], choices, fields, &trial_remarks);
		if (i == 0 || !trial_remarks.error_count) {
			plan = trial;
			remarks = trial_remarks;
		}
	}
	diags_append(d, &remarks);
	check_times(&plan, d);
	check_memory(&plan, d);
	check_launcher(&plan, d);
	check_proxy(&plan, d);
	check_claimed_vo(&plan, d);
	return d->error_count == errors_before ? arena_copy(a, &plan, sizeof plan) : NULL;
}
