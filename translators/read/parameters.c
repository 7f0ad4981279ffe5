#include "translators/read/parameters.h"

#include <inttypes.h>
#include <string.h>

#include "base/units.h"
#include "translators/read/sandbox.h"

#define MAX_PARAMETER INT64_C(1000000000000)

static const char *read_value(
    const struct attribute_reader *r, struct jdl_value list, size_t position)
{
	const struct jdl_node *item = list.origin.node->items.items[position];
	struct jdl_value value = jdl_list_item(r->evaluator, list, position);
	/* The WMS guide writes the values without quotes. */
	const char *bare_word =
	    value.kind == JDL_UNDEFINED ? jdl_dotted_name(r->arena, item) : NULL;
	if (bare_word)
		return bare_word;
	if (item->kind == JDL_INTEGER && item->text[0] == '0' && item->text[1]) {
		diag_warning(r->diags, item->at, "leading-zeros", "%s is the number %" PRId64,
		    string_excerpt(r->arena, item->text), item->integer);
		diag_hint(r->diags, "put it in double quotes to keep the zeros");
	}
	return attribute_value_text(r, "Parameters", value, item->at);
}

void parameters_read(const struct attribute_reader *r, struct parameters *parameters)
{
	size_t errors_before = r->diags->error_count;
	struct jdl_bound written = attribute_take(r, "Parameters", &parameters->from);
	if (!written.node) {
		diag_error(r->diags, r->scope->ad->at, "missing-attribute",
		    "a parametric job needs Parameters");
		diag_hint(r->diags, "give a list of values, or their exclusive upper bound");
		return;
	}
	struct jdl_value list = jdl_evaluate(r->evaluator, written);
	bool is_list = list.kind == JDL_LIST;
	struct amount step = attribute_integer(r, "ParameterStep", 1, MAX_PARAMETER);
	parameters->step = step.is_set ? step.value : 1;
	parameters->start =
	    attribute_integer(r, "ParameterStart", is_list ? 0 : -MAX_PARAMETER, MAX_PARAMETER)
	        .value;
	int64_t bound = is_list
	    ? (int64_t)list.origin.node->items.count
	    : attribute_integer(r, "Parameters", -MAX_PARAMETER, MAX_PARAMETER).value;
	if (r->diags->error_count > errors_before)
		return;

	int64_t count = divide_up(larger_of(bound - parameters->start, 0), parameters->step);
	if (count < 1 || count > JOB_MAX_TASKS) {
		diag_error(r->diags, parameters->from, "out-of-range",
		    "an array must have between 1 and %d tasks, not %" PRId64, JOB_MAX_TASKS,
		    count);
		diag_hint(
		    r->diags, "a number in Parameters is an exclusive upper bound, not a count");
		return;
	}
	parameters->task_count = count;
	for (int64_t task = 0; is_list && task < count && !r->evaluator->is_exhausted; task++)
		strings_add(r->arena, &parameters->values,
		    read_value(r, list, (size_t)(parameters->start + task * parameters->step)));
}

bool parameters_count_inputs(const struct job *job, struct task_inputs *total)
{
	int64_t tasks = job->parameters.task_count;
	int64_t value_bytes =
	    job->parameters.values.count ? 0 : tasks * (int64_t)sizeof "-1000000000000";
	FOR_EACH (value, &job->parameters.values)
		value_bytes += *value ? (int64_t)strlen(*value) : 0;

	FOR_EACH (input, &job->payload.inputs) {
		const char *mark = strstr(input->source, JOB_PARAMETER_MARK);
		if (input->is_remote || !mark)
			continue;
		total->files += tasks;
		total->path_bytes += tasks * (int64_t)strlen(input->source);
		for (; mark; mark = strstr(mark + 1, JOB_PARAMETER_MARK))
			total->path_bytes += value_bytes;
	}
	return total->files <= JOB_MAX_TASK_INPUTS && total->path_bytes <= JOB_MAX_TASK_INPUT_BYTES;
}

static void check_targets(const struct attribute_reader *r, const struct job *job)
{
	FOR_EACH (output, &job->payload.outputs) {
		const char *target = sandbox_fixed_target(r->arena, output);
		if (!target)
			continue;
		diag_warning(r->diags, output->from, "output-overwritten",
		    "every task sends this file to %s, so only the last one's is left", target);
		diag_hint(r->diags, "put " JOB_PARAMETER_MARK " in its name or its destination");
	}
}

void parameters_check_inputs(const struct attribute_reader *r, const struct job *job)
{
	if (job->parameters.task_count > 1)
		check_targets(r, job);
	if (parameters_count_inputs(job, &(struct task_inputs){ 0 }))
		return;
	diag_refusal(r->diags, job->parameters.from, "too-large",
	    "the tasks' own inputs pass the limit of %d files or %d MiB of paths",
	    JOB_MAX_TASK_INPUTS, JOB_MAX_TASK_INPUT_BYTES / MIB_BYTES);
	diag_hint(r->diags, "split the array, or give URIs, which each task fetches itself");
}
