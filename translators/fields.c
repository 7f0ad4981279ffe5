#include "translators/fields.h"

#include "translators/sizes.h"
#include "translators/words.h"

enum { DESCRIBE_SCHEMA = 1 };

static struct arena *arena_of(const struct jdl_ad *fields)
{
	return fields->by_name.arena;
}

static void add_node(struct jdl_ad *fields, const char *name, const struct jdl_node *node)
{
	static const struct jdl_node absent = { .kind = JDL_UNDEFINED };
	jdl_ad_set(fields, name, node ? node : &absent);
}

static void add_text(struct jdl_ad *fields, const char *name, const char *text)
{
	add_node(fields, name, text ? jdl_string_new(arena_of(fields), text, NOWHERE) : NULL);
}

static void add_integer(struct jdl_ad *fields, const char *name, bool is_set, int64_t value)
{
	add_node(fields, name, is_set ? jdl_integer_new(arena_of(fields), value, NOWHERE) : NULL);
}

static void add_amount(struct jdl_ad *fields, const char *name, struct amount amount)
{
	add_integer(fields, name, amount.is_set, amount.value);
}

static void add_flag(struct jdl_ad *fields, const char *name, bool value)
{
	add_node(fields, name, jdl_boolean_new(arena_of(fields), value, NOWHERE));
}

static struct jdl_node *add_list(struct jdl_ad *fields, const char *name)
{
	struct jdl_node *list = jdl_node_new(arena_of(fields), JDL_LIST, NOWHERE);
	add_node(fields, name, list);
	return list;
}

static void append(struct arena *a, struct jdl_node *list, const char *text)
{
	VECTOR_PUSH(a, &list->items, jdl_string_new(a, text, NOWHERE));
}

static void add_strings(struct jdl_ad *fields, const char *name, const struct strings *strings)
{
	struct jdl_node *list = add_list(fields, name);
	FOR_EACH (string, strings)
		append(arena_of(fields), list, *string);
}

static void add_sizes(struct jdl_ad *fields, const struct job *job, const struct sizes *sizes)
{
	struct arena *a = arena_of(fields);
	const struct layout *layout = &sizes->layout;
	bool has_asked_for_hosts = layout->hosts > 1 || job->shape.hosts.is_set ||
	    job->shape.cores_on_each_host.is_set || layout->whole_nodes.is_set;

	add_integer(fields, "cores", true, layout->cores);
	add_integer(fields, "hosts", has_asked_for_hosts, layout->hosts);
	add_integer(fields, "cores_per_host", layout->hosts > 0, layout->chunks[0].cores_each);
	add_flag(fields, "whole_nodes", layout->whole_nodes.is_set);
	add_flag(fields, "spread", layout->hosts == 0);
	add_flag(fields, "one_host", layout->hosts == 1);
	add_integer(fields, "gpus", true, sizes->gpus.value);
	add_text(fields, "gpu_model", job->gpu_model.text);
	add_amount(fields, "wall_seconds", sizes->wall_s);
	add_amount(fields, "cpu_seconds", sizes->cpu_s);
	add_amount(fields, "ram_mib", memory_peak(a, &sizes->ram, layout));
	add_amount(fields, "vmem_mib", memory_peak(a, &sizes->vmem, layout));
}

static void add_payload(struct jdl_ad *fields, const struct payload *payload)
{
	struct arena *a = arena_of(fields);
	struct jdl_node *environment = add_list(fields, "environment");
	FOR_EACH (variable, &payload->environment) {
		struct text entry = { .arena = a };
		text_add(&entry, variable->name);
		text_add_item(&entry, "=", word_text(a, &variable->value));
		append(a, environment, text_string(&entry));
	}
	add_text(fields, "stdin", payload->std_input.text);
	add_text(fields, "stdout", payload->std_output.text);
	add_text(fields, "stderr", payload->std_error.text);
	add_text(fields, "prologue", payload->prologue.executable.text);
	add_text(fields, "epilogue", payload->epilogue.executable.text);
	struct jdl_node *inputs = add_list(fields, "inputs");
	FOR_EACH (input, &payload->inputs)
		append(a, inputs, input->source);
	struct jdl_node *outputs = add_list(fields, "outputs");
	FOR_EACH (output, &payload->outputs)
		append(a, outputs, output->pattern);
}

struct plan plan_as_asked(const struct site *site, const struct job *job)
{
	struct plan plan = {
		.site = site,
		.job = job,
		.submitter = submitter_of(site, job),
		.backend = site->site_backend.text,
		.sizes = job->sizes,
		.rerun = amount_from_setting(&site->site_rerun, "site.rerun"),
		.scratch_dir.text = site->site_scratch_dir.text,
		.queue = job->queue,
		.project = job->project,
	};
	if (job->alternatives.count)
		plan.tags = job->alternatives.items[0].tags;
	return plan;
}

void fields_update(struct jdl_ad *fields, const struct plan *plan)
{
	const struct job *job = plan->job;
	add_sizes(fields, job, &plan->sizes);
	add_strings(fields, "tags", &plan->tags);
	add_integer(fields, "tasks", job->parameters.task_count > 0, job->parameters.task_count);
	add_text(fields, "backend", plan->backend);
	add_text(fields, "queue", plan->queue.text);
	add_text(fields, "project", plan->project.text);
	add_text(fields, "profile", plan->profile.text);
}

static void add_submitter(struct jdl_ad *fields, const struct plan *plan)
{
	const struct submitter *submitter = &plan->submitter;
	const struct identity *proxy = plan->job->identity;
	add_text(fields, "vo", submitter->vo);
	add_flag(fields, "vo_verified", submitter->source == IDENTITY_PROXY);
	add_flag(fields, "vo_trusted", submitter_is_trusted(submitter));
	add_text(fields, "identity_source", identity_source_name(submitter->source));
	add_strings(fields, "fqans", proxy ? &proxy->fqans : &(struct strings){ 0 });
	add_text(fields, "subject", submitter->subject);
	add_text(fields, "token_issuer", submitter->token_issuer);
	add_text(fields, "token_subject", submitter->token_subject);
	add_strings(fields, "token_groups", &submitter->token_groups);
}

static void add_account(struct jdl_ad *fields, const char *user, const char *group)
{
	add_text(fields, "user", user);
	add_text(fields, "group", group);
}

struct jdl_ad *fields_of_request(struct arena *a, const struct plan *plan)
{
	const struct job *job = plan->job;
	struct jdl_ad *fields = jdl_ad_new(a);

	add_integer(fields, "schema", true, DESCRIBE_SCHEMA);
	add_text(fields, "file", job->at.src ? job->at.src->name : NULL);
	add_text(fields, "type", job->type);
	add_text(fields, "name", job->name.text);
	add_text(fields, "executable", job->payload.main.executable.text);
	struct jdl_node *arguments = add_list(fields, "arguments");
	FOR_EACH (word, &job->payload.main.arguments)
		append(a, arguments, word_text(a, word));
	fields_update(fields, plan);
	add_payload(fields, &job->payload);
	return fields;
}

struct jdl_ad *fields_of(struct arena *a, const struct plan *plan)
{
	struct jdl_ad *fields = fields_of_request(a, plan);
	add_submitter(fields, plan);
	add_account(fields, caller_user(plan->site->caller), caller_group(plan->site->caller));
	return fields;
}

/* Through a record, as in self["user"], any field can be reached. */
static bool may_read_account(struct arena *a, const struct jdl_node *node)
{
	if (node->kind == JDL_RECORD ||
	    (node->kind == JDL_NAME &&
	        string_is_one_of(node->text, "user group self my root parent")))
		return true;
	struct jdl_nodes children = jdl_children(a, node);
	FOR_EACH (child, &children)
		if (may_read_account(a, *child))
			return true;
	return false;
}

struct jdl_ad *fields_for_rules(struct arena *a, const struct plan *plan)
{
	FOR_EACH (rule, &plan->site->rules)
		if ((*rule)->when.expression && may_read_account(a, (*rule)->when.expression))
			return fields_of(a, plan);
	struct jdl_ad *fields = fields_of_request(a, plan);
	add_submitter(fields, plan);
	return fields;
}

struct jdl_ad *fields_sample(struct arena *a, const struct site *site)
{
	const struct label text = { .text = "1" };
	const struct amount number = { .is_set = true, .value = 1 };
	struct job job = {
		.at.src = source_from_text(a, text.text, ""),
		.type = text.text,
		.name = text,
		.queue = text,
		.project = text,
		.gpu_model = text,
		.identity = &(struct identity){ .subject = text.text, .vo = text.text },
		.stated = { .token_issuer = { text.text, IDENTITY_TOKEN },
		    .token_subject = { text.text, IDENTITY_TOKEN } },
		.shape.hosts = number,
		.sizes = { .layout = { .cores = 1,
		               .hosts = 1,
		               .chunks = { { 1, 1 } },
		               .chunk_count = 1 },
		    .gpus = number,
		    .wall_s = number,
		    .cpu_s = number,
		    .ram.per_host_mib = number,
		    .vmem.per_host_mib = number },
		.payload = { .main.executable = text,
		    .prologue.executable = text,
		    .epilogue.executable = text,
		    .std_input = text,
		    .std_output = text,
		    .std_error = text },
		.parameters.task_count = 1,
	};
	struct plan plan = plan_as_asked(site, &job);
	plan.profile = text;
	struct jdl_ad *fields = fields_of_request(a, &plan);
	add_submitter(fields, &plan);
	add_account(fields, text.text, text.text);
	return fields;
}
