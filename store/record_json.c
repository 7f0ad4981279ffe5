#include "store/record_json.h"

#include "base/json_text.h"
#include "translators/job.h"

enum field_kind { FIELD_TEXT, FIELD_INTEGER, FIELD_TEXTS };

#define FIELD(name, kind) \
	{ \
#name, FIELD_##kind, offsetof(struct record, name), false \
	}

#define PART_FIELD(part, name, kind) \
	{ \
#name, FIELD_##kind, offsetof(struct record, part.name), true \
	}
#define OPTIONAL_FIELD(name, kind) \
	{ \
#name, FIELD_##kind, offsetof(struct record, name), true \
	}

static const struct field {
	const char *name;
	enum field_kind kind;
	size_t offset;
	bool is_optional; /* left out while it is empty */
} fields[] = {
	FIELD(key, TEXT),
	FIELD(fingerprint, TEXT),
	FIELD(request_digest, TEXT),
	FIELD(group_key, TEXT),
	FIELD(group_size, INTEGER),
	FIELD(tag, TEXT),
	FIELD(backend, TEXT),
	FIELD(stamp, TEXT),
	FIELD(native_id, TEXT),
	FIELD(place, TEXT),
	FIELD(scheduler_name, TEXT),
	FIELD(backend_data, TEXT),
	FIELD(name, TEXT),
	PART_FIELD(origin, vo, TEXT),
	PART_FIELD(origin, vo_source, TEXT),
	PART_FIELD(origin, subject, TEXT),
	PART_FIELD(origin, subject_source, TEXT),
	PART_FIELD(origin, fqans, TEXTS),
	PART_FIELD(origin, token_issuer, TEXT),
	PART_FIELD(origin, token_subject, TEXT),
	PART_FIELD(origin, token_source, TEXT),
	PART_FIELD(origin, gateway, TEXT),
	PART_FIELD(origin, gateway_id, TEXT),
	OPTIONAL_FIELD(queue, TEXT),
	OPTIONAL_FIELD(std_output, TEXT),
	OPTIONAL_FIELD(std_error, TEXT),
	FIELD(job_dir, TEXT),
	FIELD(output_dir, TEXT),
	FIELD(remote_prefix, TEXT),
	FIELD(is_shared, INTEGER),
	FIELD(may_rerun, INTEGER),
	FIELD(wrapper_version, INTEGER),
	FIELD(task_count, INTEGER),
	FIELD(cores, INTEGER),
	FIELD(gpus, INTEGER),
	FIELD(wall_s, INTEGER),
	FIELD(cpu_s, INTEGER),
	FIELD(ram_mib, INTEGER),
	FIELD(vmem_mib, INTEGER),
	FIELD(submitted_epoch_s, INTEGER),
	FIELD(accepted_epoch_s, INTEGER),
	FIELD(cancelled_epoch_s, INTEGER),
	FIELD(missing_epoch_s, INTEGER),
	FIELD(ended_epoch_s, INTEGER),
	OPTIONAL_FIELD(is_in_history, INTEGER),
	PART_FIELD(run, started_epoch_s, INTEGER),
	PART_FIELD(run, finished_epoch_s, INTEGER),
	PART_FIELD(run, used_wall_s, INTEGER),
	PART_FIELD(run, used_cpu_ms, INTEGER),
	PART_FIELD(run, used_ram_mib, INTEGER),
	OPTIONAL_FIELD(hosts, TEXTS),
	OPTIONAL_FIELD(orders, TEXTS),
	FIELD(spared_tasks, TEXTS),
	FIELD(output_patterns, TEXTS),
	FIELD(output_names, TEXTS),
};

/* A path need not be UTF-8; one that is not is stored as an array of bytes. */
static json_t *store_text(const char *text)
{
	if (!text)
		return json_null();
	json_t *string = json_string(text);
	if (string)
		return string;
	json_t *bytes = json_array();
	for (; *text; text++)
		json_array_append_new(bytes, json_integer((unsigned char)*text));
	return bytes;
}

static const char *load_text(struct arena *a, const json_t *value)
{
	if (!json_is_array(value))
		return json_is_string(value) ? arena_strdup(a, json_string_value(value)) : NULL;
	char *text = arena_alloc(a, json_array_size(value) + 1);
	for (size_t i = 0; i < json_array_size(value); i++)
		text[i] = (char)json_integer_value(json_array_get(value, i));
	return text;
}

static json_t *store_field(const struct field *field, const void *member)
{
	if (field->kind == FIELD_TEXT)
		return store_text(*(const char *const *)member);
	if (field->kind == FIELD_INTEGER)
		return json_integer(*(const int64_t *)member);
	json_t *array = json_array();
	FOR_EACH (text, (const struct strings *)member)
		json_array_append_new(array, store_text(*text));
	return array;
}

static void load_field(
    struct arena *a, const struct field *field, const json_t *value, void *member)
{
	if (field->kind == FIELD_TEXT)
		*(const char **)member = load_text(a, value);
	else if (field->kind == FIELD_INTEGER)
		*(int64_t *)member = json_integer_value(value);
	for (size_t i = 0; field->kind == FIELD_TEXTS && i < json_array_size(value); i++) {
		const char *text = load_text(a, json_array_get(value, i));
		strings_add(a, member, text ? text : "");
	}
}

const char *record_to_json(struct arena *a, const struct record *record)
{
	json_t *object = json_pack(
	    "{s:i, s:o}", "format", RECORD_FORMAT, "id", store_text(record_id(a, record)));
	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		json_t *value = store_field(&fields[i], (const char *)record + fields[i].offset);
		if (!fields[i].is_optional || json_is_string(value) || json_integer_value(value) ||
		    json_array_size(value))
			json_object_set(object, fields[i].name, value);
		json_decref(value);
	}

	json_t *ended = json_array();
	FOR_EACH (task, &record->ended)
		json_array_append_new(ended,
		    json_pack("{s:s, s:o, s:o, s:o, s:I, s:b}", "state",
		        job_state_name(task->state), "exit_code",
		        task->has_exit_code ? json_integer(task->exit_code) : json_null(), "reason",
		        store_text(task->reason), "host", store_text(task->host), "runs",
		        (json_int_t)task->runs, "has_result", task->has_result));
	json_object_set_new(object, "ended", ended);
	return arena_printf(a, "%s\n", json_to_text(a, object, JSON_INDENT(1)));
}

static struct task_status load_task(struct arena *a, const json_t *object)
{
	const json_t *exit_code = json_object_get(object, "exit_code");
	struct task_status task = {
		.has_exit_code = json_is_integer(exit_code),
		.exit_code = (int)json_integer_value(exit_code),
		.reason = load_text(a, json_object_get(object, "reason")),
		.host = load_text(a, json_object_get(object, "host")),
		.has_result = json_is_true(json_object_get(object, "has_result")),
		.is_settled = true,
	};
	const json_t *runs = json_object_get(object, "runs"); /* older records lack it */
	task.runs = runs ? json_integer_value(runs) : task.host || task.has_exit_code;
	for (enum job_state state = STATE_DONE; state <= STATE_CANCELLED; state++)
		if (string_equals(
		        job_state_name(state), json_string_value(json_object_get(object, "state"))))
			task.state = state;
	return task;
}

static bool is_whole(const struct record *record)
{
	return record->key && record->fingerprint && record->tag && record->backend &&
	    record->stamp && record->job_dir && record->output_dir && record->task_count >= 0 &&
	    record->task_count <= JOB_MAX_TASKS &&
	    record->output_names.count == record->output_patterns.count &&
	    (!record->ended.count || (int64_t)record->ended.count == record_task_total(record));
}

struct record *record_from_json(struct arena *a, const char *json, const char **problem)
{
	json_t *object = json_loads(json, 0, NULL);
	struct record *record = ARENA_NEW(a, struct record);
	json_int_t format = json_integer_value(json_object_get(object, "format"));
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		load_field(a, &fields[i], json_object_get(object, fields[i].name),
		    (char *)record + fields[i].offset);
	const json_t *ended = json_object_get(object, "ended");
	for (size_t i = 0; i < json_array_size(ended); i++)
		VECTOR_PUSH(a, &record->ended, load_task(a, json_array_get(ended, i)));
	json_decref(object);

	*problem = format > RECORD_FORMAT ? RECORD_IS_TOO_NEW : RECORD_IS_DAMAGED;
	return format == RECORD_FORMAT && is_whole(record) ? record : NULL;
}
