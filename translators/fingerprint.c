#include "translators/fingerprint.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "jdl/parse.h"
#include "translators/fields.h"
#include "translators/fields_json.h"

static void add_program(struct text *all, const struct program *program)
{
	FOR_EACH (word, &program->arguments) {
		FOR_EACH (piece, word)
			text_printf(all, "%d:%s\n", piece->kind, piece->text);
		text_add_char(all, ' ');
	}
}

const char *job_fingerprint(struct arena *a, const struct site *site, const struct job *job)
{
	struct job anonymous = *job;
	anonymous.at = NOWHERE;
	anonymous.identity = NULL;
	struct plan plan = plan_as_asked(site, &anonymous);
	plan.backend = job->batch_system.text;

	/* Fields that a later version adds must not change the fingerprints in stored records. */
	static const char *const names[] = { "name", "executable", "cores", "hosts", "whole_nodes",
		"gpus", "wall_seconds", "cpu_seconds", "ram_mib", "vmem_mib", "tasks", "backend",
		"queue", "project", "environment", "stdin", "stdout", "stderr", "prologue",
		"epilogue", "inputs", "outputs" };
	const struct jdl_ad *fields = fields_of_request(a, &plan);
	struct jdl_ad *chosen = jdl_ad_new(a);
	for (size_t i = 0; i < COUNT_OF(names); i++)
		jdl_ad_set(chosen, names[i], jdl_ad_find(fields, names[i])->value);

	struct text all = { .arena = a };
	text_add(&all, fields_as_json(a, chosen));
	add_program(&all, &job->payload.main);
	add_program(&all, &job->payload.prologue);
	add_program(&all, &job->payload.epilogue);
	FOR_EACH (output, &job->payload.outputs)
		text_printf(&all, "%s %s\n", output->destination ? output->destination : "",
		    output->name ? output->name : "");
	text_printf(&all, "%" PRId64 " %" PRId64 " %s", job->parameters.start, job->parameters.step,
	    strings_join(a, &job->parameters.values, "\n"));
	/* Only where given, so that the other jobs' stored fingerprints stay. */
	if (job->claimed_vo.text)
		text_printf(&all, "\nvo %s", job->claimed_vo.text);
	if (job->gpu_model.text)
		text_printf(&all, "\ngpu_model %s", job->gpu_model.text);
	FOR_EACH (alternative, &job->alternatives)
		FOR_EACH (tag, &alternative->tags)
			text_printf(&all, "\ntag %s", *tag);
	return arena_printf(a, "%016" PRIx64, string_digest(text_string(&all)));
}

static void add_name(struct text *out, const char *name)
{
	for (; *name; name++)
		text_add_char(out, (char)tolower((unsigned char)*name));
}

static void add_expression(struct text *out, const struct jdl_node *node)
{
	text_printf(out, "(%d %d ", node->kind, node->operation);
	if (node->kind == JDL_STRING)
		text_printf(out, "%zu %s", strlen(node->text), node->text);
	else if (node->kind == JDL_INTEGER || node->kind == JDL_BOOLEAN)
		text_printf(out, "%" PRId64, node->integer);
	else if (node->kind == JDL_REAL)
		text_printf(out, "%a", node->real);
	else if (node->kind == JDL_RECORD)
		text_printf(out, "%" PRIx64, attributes_digest(out->arena, node->record, NULL));
	else if (node->text)
		add_name(out, node->text);
	struct jdl_nodes children = jdl_children(out->arena, node);
	FOR_EACH (child, &children)
		add_expression(out, *child);
	text_add_char(out, ')');
}

/* Requirements in quotes are an expression too, whose spacing means nothing. */
static const struct jdl_node *value_as_meant(struct arena *a, const struct jdl_attribute *attribute)
{
	bool is_quoted_expression = attribute->value->kind == JDL_STRING &&
	    string_is_one_of(attribute->name, "CERequirements Requirements");
	const struct jdl_node *parsed = is_quoted_expression
	    ? jdl_parse_embedded(a, attribute->value, &(struct diags){ .arena = a })
	    : NULL;
	return parsed ? parsed : attribute->value;
}

uint64_t attributes_digest(struct arena *a, const struct jdl_ad *ad, const char *ignored)
{
	uint64_t sum = 0;
	FOR_EACH (entry, ad) {
		const struct jdl_attribute *attribute = *entry;
		if (attribute->is_replaced ||
		    (ignored && strncasecmp(attribute->name, ignored, strlen(ignored)) == 0))
			continue;
		struct text written = { .arena = a };
		add_name(&written, attribute->name);
		add_expression(&written, value_as_meant(a, attribute));
		sum += string_digest(
		    arena_printf(a, "%" PRIx64, string_digest(text_string(&written))));
	}
	return sum;
}
