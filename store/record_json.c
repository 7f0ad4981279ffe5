#include "store/record_json.h"

#include "base/json_scan.h"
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
	OPTIONAL_FIELD(starts_held, INTEGER),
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

static const char *load_text(struct arena *a, const struct scanned *value)
{
	if (value->kind != SCANNED_LIST)
		return value->text ? arena_strdup(a, value->text) : NULL;
	struct text text = { .arena = a };
	for (const struct scanned *byte = value->first; byte; byte = byte->next)
		text_add_char(&text, (char)byte->number);
	return text_string(&text);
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
    struct arena *a, const struct field *field, const struct scanned *value, void *member)
{
	if (field->kind == FIELD_TEXT)
		*(const char **)member = load_text(a, value);
	else if (field->kind == FIELD_INTEGER)
		*(int64_t *)member = value->number;
	for (const struct scanned *item = value->first; field->kind == FIELD_TEXTS && item;
	     item = item->next) {
		const char *text = load_text(a, item);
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

static struct task_status load_task(struct arena *a, const struct scanned *object)
{
	const struct scanned *exit_code = scanned_member(object, "exit_code");
	struct task_status task = {
		.has_exit_code = exit_code->kind == SCANNED_NUMBER,
		.exit_code = (int)exit_code->number,
		.reason = load_text(a, scanned_member(object, "reason")),
		.host = load_text(a, scanned_member(object, "host")),
		.has_result = scanned_member(object, "has_result")->number,
		.is_settled = true,
	};
	const struct scanned *runs = scanned_member(object, "runs"); /* older records lack it */
	task.runs = runs->kind == SCANNED_NUMBER ? runs->number : task.host || task.has_exit_code;
	for (enum job_state state = STATE_DONE; state <= STATE_CANCELLED; state++)
		if (string_equals(job_state_name(state), scanned_member(object, "state")->text))
			task.state = state;
	return task;
}

/* Members are stored in the table's order, so the search goes on from the last one found. */
static void load_fields(struct arena *a, const struct scanned *object, struct record *record)
{
	size_t last = 0;
	for (const struct scanned *member = object->first; member; member = member->next)
		for (size_t step = 0; step < COUNT_OF(fields); step++) {
			size_t i = (last + step) % COUNT_OF(fields);
			if (*fields[i].name != *member->name ||
			    strcmp(fields[i].name, member->name) != 0)
				continue;
			load_field(a, &fields[i], member, (char *)record + fields[i].offset);
			last = i;
			break;
		}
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
	struct arena *scratch = arena_new();
	const struct scanned *object = json_scan(scratch, json);
	struct record *record = ARENA_NEW(a, struct record);
	int64_t format = scanned_member(object, "format")->number;
	if (object)
		load_fields(a, object, record);
	for (const struct scanned *task = scanned_member(object, "ended")->first; task;
	     task = task->next)
		VECTOR_PUSH(a, &record->ended, load_task(a, task));
	arena_free(scratch);

	*problem = format > RECORD_FORMAT ? RECORD_IS_TOO_NEW : RECORD_IS_DAMAGED;
	return format == RECORD_FORMAT && is_whole(record) ? record : NULL;
}
