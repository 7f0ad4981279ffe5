#include "backends/sge/offer.h"

#include <fnmatch.h>
#include <strings.h>

#include "backends/sge/complexes.h"
#include "base/units.h"
#include "translators/cluster/reservations.h"

#define OPERATORS "!&()"
#define WILDCARDS "*?[|"

/* Expressions with ! & ( ) are taken to match: see sge_types(5). */
static bool matches(struct arena *a, const char *expression, const char *text)
{
	struct strings patterns = strings_split(a, expression, "|");
	FOR_EACH (pattern, &patterns)
		if (strpbrk(*pattern, OPERATORS) || fnmatch(*pattern, text, FNM_CASEFOLD) == 0)
			return true;
	return false;
}

/* A name may lack the domain that the cell uses, or have one that it ignores. */
static bool is_host(struct arena *a, const struct node *node, const char *host)
{
	if (strpbrk(host, WILDCARDS OPERATORS))
		return true;
	if (*host == '@')
		return node_has_property(node, host);
	const char *first = node_first_host(a, node);
	const char *domain = first + strcspn(first, ".");
	return node_includes_host(node, host) ||
	    node_includes_host(
	        node, arena_printf(a, "%.*s%s", (int)strcspn(host, "."), host, domain));
}

static bool is_chosen(const struct sge_job *job, const char *queue_name, const struct node *node)
{
	struct arena *a = job->assessment->arena;
	struct strings choices = strings_split(a, job->queues ? job->queues->value : "*", ", ");
	FOR_EACH (choice, &choices) {
		size_t length = strcspn(*choice, "@");
		const char *host = (*choice)[length] ? *choice + length + 1 : NULL;
		if (matches(a, length ? arena_strndup(a, *choice, length) : "*", queue_name) &&
		    (!host || !node || is_host(a, node, host)))
			return true;
	}
	return false;
}

void sge_doubt_queue_patterns(const struct sge_job *job)
{
	struct assessment *s = job->assessment;
	struct strings choices =
	    strings_split(s->arena, job->queues ? job->queues->value : "", ", ");
	FOR_EACH (choice, &choices) {
		const char *host = *choice + strcspn(*choice, "@");
		if (strpbrk(*choice, OPERATORS) ||
		    (strpbrk(host, WILDCARDS) && !string_equals(host, "@*")))
			assessment_doubt(s, "the pattern %s is not judged", *choice);
	}
}

bool sge_job_may_use(const struct sge_job *job, const char *queue_name)
{
	return is_chosen(job, queue_name, NULL);
}

const char *sge_host_value(const struct node *node, const char *name)
{
	FOR_EACH (property, &node->properties)
		if (string_starts_with(*property, name) && (*property)[strlen(name)] == '=')
			return *property + strlen(name) + 1;
	return NULL;
}

/* What the queue, else the host, else the cluster sets a complex to; NULL if none does. */
static const char *fixed_value(const struct sge_job *job, const struct node *node,
    const struct config *queue, const char *name)
{
	struct arena *a = job->assessment->arena;
	struct config of_queue = sge_parse_values(a, config_text(queue, "complex_values"));
	struct config of_cluster = sge_parse_values(
	    a, config_text(&job->assessment->snapshot->settings, "complex_values"));
	if (config_value(&of_queue, name))
		return config_value(&of_queue, name);
	const char *of_host = sge_host_value(node, name);
	return of_host ? of_host : config_value(&of_cluster, name);
}

static bool is_true(const char *value)
{
	return strcasecmp(value, "true") == 0 || sge_parse_value(value) > 0;
}

/* What cannot be judged is taken to be met, and leaves a doubt in `fit`. */
static bool meets(const struct sge_job *job, const struct node *node, const struct config *queue,
    const struct scheduler_option *option, struct queue_fit *fit)
{
	struct arena *a = job->assessment->arena;
	const struct config *complex = sge_complex(job->assessment->snapshot, option->name);
	const char *type = config_text(complex, "type");
	const char *relation = config_text(complex, "relop");
	bool is_hostname = string_equals(option->name, "hostname");
	const char *value = string_equals(option->name, "qname")
	    ? config_text(queue, "qname")
	    : fixed_value(job, node, queue, option->name);
	/* Most load values are not kept, and a queue has some values of its own. */
	if (!value && !is_hostname && !config_value(complex, "load_value") &&
	    !sge_list_has(a, "calendar tmpdir seq_no rerun min_cpu_interval", option->name))
		return false;
	if (string_equals(relation, "EXCL"))
		return true;
	if (is_hostname && !strpbrk(option->value, WILDCARDS OPERATORS))
		return is_host(a, node, option->value);
	if (!value || is_hostname || !string_equals(relation, "==") ||
	    strpbrk(option->value, OPERATORS)) {
		if (value || !node->is_down)
			fit_doubt(job->assessment, fit, "%s=%s is not judged", option->name,
			    option->value);
		return true;
	}
	if (string_equals(type, "BOOL"))
		return !is_true(option->value) || is_true(value);
	if (strstr(type, "STRING") || string_equals(type, "HOST"))
		return matches(a, option->value, value);
	return sge_parse_value(option->value) == sge_parse_value(value);
}

static void offer_amount(const struct sge_job *job, const struct node *node,
    const struct config *queue, const struct config *complex, struct node *offer)
{
	struct arena *a = job->assessment->arena;
	const char *name = complex->name;
	const struct capacity *of_host = node_capacity(node, name);
	const struct capacity *of_queue = node_capacity(node, sge_in_queue(a, name, queue));
	if (sge_complex_is_limit(complex)) {
		int64_t limit = (int64_t)sge_parse_value(config_text(queue, name));
		node_set_capacity(a, offer, arena_printf(a, SGE_LIMIT "%s", name),
		    limit < 0 ? INT64_MAX : limit, INT64_MAX);
	}
	bool is_unheard = node->is_down && config_value(complex, "load_value");
	if (!of_host && !of_queue && !sge_complex_is_limit(complex) && !is_unheard &&
	    !fixed_value(job, node, queue, name))
		return;
	const struct capacity any = { name, INT64_MAX, INT64_MAX, 0 };
	of_host = of_host ? of_host : &any;
	of_queue = of_queue ? of_queue : &any;
	node_set_capacity(a, offer, name, smaller_of(of_host->total, of_queue->total),
	    smaller_of(of_host->free, of_queue->free));
}

/* A FORCED resource keeps jobs out only where it has a value, as a limit has in every queue. */
static bool is_set(const struct sge_job *job, const struct node *node, const struct config *queue,
    const struct config *complex)
{
	return sge_complex_is_limit(complex) || node_capacity(node, complex->name) ||
	    fixed_value(job, node, queue, complex->name);
}

static bool admits_project(
    const struct sge_job *job, const struct config *queue, struct queue_fit *fit)
{
	struct arena *a = job->assessment->arena;
	const char *project = job->project ? job->project->value : "";
	const char *admitted = config_text(queue, "projects");
	if (!job->knows_project) {
		if (job->assessment->request->owner.name && !string_equals(admitted, "NONE"))
			fit_doubt(job->assessment, fit, "the owner's default project is not known");
		return true;
	}
	return !sge_list_has(a, config_text(queue, "xprojects"), project) &&
	    (string_equals(admitted, "NONE") || sge_list_has(a, admitted, project));
}

static void allow(struct arena *a, struct node *offer, const char *name, bool is_allowed)
{
	if (is_allowed)
		strings_add(a, &offer->properties, arena_printf(a, SGE_ALLOWS "%s", name));
}

bool sge_offer(const struct sge_job *job, const struct node *node, const struct config *queue,
    struct queue_fit *fit, struct node *offer)
{
	struct arena *a = job->assessment->arena;
	const struct snapshot *snapshot = job->assessment->snapshot;
	const struct capacity *slots = node_capacity(node, sge_in_queue(a, "slots", queue));
	const struct capacity *of_host = node_capacity(node, "slots");
	if (!slots || !is_chosen(job, config_text(queue, "qname"), node))
		return false;
	*offer = (struct node){ .hosts = node->hosts,
		.count = node->count,
		.is_down = strings_contain(&node->closed_queues, queue->name) };
	reservations_copy(a, node, offer);
	of_host = of_host ? of_host : slots;
	node_set_capacity(a, offer, NODE_CORES, smaller_of(slots->total, of_host->total),
	    smaller_of(slots->free, of_host->free));

	FOR_EACH (option, &job->resources) {
		const struct config *complex = sge_complex(snapshot, option->name);
		if (sge_complex_is_amount(complex))
			offer_amount(job, node, queue, complex, offer);
		else
			allow(a, offer, option->name, meets(job, node, queue, option, fit));
	}
	allow(a, offer, "-pe",
	    job->pe && sge_list_has(a, config_text(queue, "pe_list"), job->pe->name));
	allow(a, offer, SGE_BATCH, strstr(config_text(queue, "qtype"), "BATCH"));
	FOR_EACH (complex, &snapshot->resources)
		if (sge_job_lacks_forced(job, complex))
			allow(a, offer, complex->name, !is_set(job, node, queue, complex));
	allow(a, offer, SGE_PROJECT, admits_project(job, queue, fit));
	return true;
}
