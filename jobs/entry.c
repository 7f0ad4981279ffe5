#include "jobs/entry.h"

#include "base/json_path.h"
#include "base/json_text.h"
#include "base/units.h"
#include "store/run_facts.h"

/* Far beyond any real figure, and small enough for sums of many not to overflow. */
#define NUMBER_MAX (INT64_C(1) << 38)

const struct entry_field entry_fields[] = {
#define ENTRY(name, kind, part) \
	{ #name, ENTRY_##kind, ENTRY_OF_##part, offsetof(struct entry, name) },
#include "jobs/entry.def"
#undef ENTRY
	{ 0 },
};

static int64_t if_set(int64_t value)
{
	return value > 0 && value < NUMBER_MAX ? value : NOT_KNOWN;
}

struct entry entry_of_record(struct arena *a, const struct record *record)
{
	const struct provenance *origin = &record->origin;
	const struct run_facts *run = &record->run;
	const char *user = store_owner_name(record->store);
	bool has_run = run->started_epoch_s && run->finished_epoch_s;
	return (struct entry){
		.id = record_id(a, record),
		.state = job_state_name(STATE_UNKNOWN),
		.exit_code = NOT_KNOWN,
		.key = record->key,
		.name = record->name,
		.user = !record->key ? NULL
		    : *user          ? user
		                     : format_integer(a, record->store->owner),
		.uid = record->key ? (int64_t)record->store->owner : NOT_KNOWN,
		.vo = origin->vo,
		.vo_source = origin->vo_source,
		.subject = origin->subject,
		.subject_source = origin->subject_source,
		.fqans = origin->fqans,
		.token_issuer = origin->token_issuer,
		.token_subject = origin->token_subject,
		.token_source = origin->token_source,
		.gateway = origin->gateway,
		.gateway_id = origin->gateway_id,
		.queue = record->queue,
		.hosts = record->hosts,
		.cores = if_set(record->cores),
		.gpus = larger_of(if_set(record->gpus), 0),
		.task_count = record_task_total(record),
		.wall_seconds = if_set(record->wall_s),
		.cpu_seconds = if_set(record->cpu_s),
		.ram_mib = if_set(record->ram_mib),
		.submitted_epoch = if_set(record->submitted_epoch_s),
		.started_epoch = if_set(run->started_epoch_s),
		.ended_epoch = if_set(run->finished_epoch_s
		        ? smaller_of(run->finished_epoch_s, record->ended_epoch_s)
		        : record->ended_epoch_s),
		.used_wall_seconds = has_run ? larger_of(if_set(run->used_wall_s), 0) : NOT_KNOWN,
		.used_cpu_seconds =
		    if_set(run->used_cpu_ms) > 0 ? (run->used_cpu_ms + 500) / 1000 : NOT_KNOWN,
		.used_ram_mib = if_set(run->used_ram_mib),
	};
}

struct entry entry_of_job(struct arena *a, const struct job_status *job)
{
	/* An earlier release stored the end, but not the rest. */
	if (job->record->ended.count && !job->record->run.finished_epoch_s) {
		run_facts_complete(a, job->record);
		job_note_hosts(a, job);
	}
	struct entry entry = entry_of_record(a, job->record);
	entry.state = job_state_name(job->whole.state);
	entry.exit_code = job->whole.has_exit_code ? job->whole.exit_code : NOT_KNOWN;
	entry.reason = job->whole.reason;
	entry.host = job->whole.host;
	entry.runs = job->whole.runs;
	if (!entry.hosts.count && entry.host)
		strings_add(a, &entry.hosts, entry.host);
	return entry;
}

json_t *entry_to_json(struct arena *a, const struct entry *entry)
{
	json_t *object = json_object();
	for (const struct entry_field *field = entry_fields; field->name; field++) {
		const void *member = (const char *)entry + field->offset;
		json_t *value = json_null();
		if (field->kind == ENTRY_TEXT)
			value = json_from_text(a, *(const char *const *)member);
		else if (field->kind == ENTRY_TEXTS)
			value = json_from_strings(a, member);
		else if (*(const int64_t *)member != NOT_KNOWN)
			value = json_integer(*(const int64_t *)member);
		json_object_set_new_nocheck(object, field->name, value);
	}
	return object;
}

struct entry entry_from_json(struct arena *a, const json_t *object)
{
	struct entry entry = { 0 };
	for (const struct entry_field *field = entry_fields; field->name; field++) {
		void *member = (char *)&entry + field->offset;
		const json_t *value = json_object_get(object, field->name);
		if (field->kind == ENTRY_NUMBER)
			*(int64_t *)member =
			    json_is_integer(value) ? json_integer_value(value) : NOT_KNOWN;
		else if (field->kind == ENTRY_TEXT && json_is_string(value))
			*(const char **)member = arena_strdup(a, json_string_value(value));
		for (size_t i = 0; field->kind == ENTRY_TEXTS && i < json_array_size(value); i++)
			strings_add(
			    a, member, arena_strdup(a, json_text_at(json_array_get(value, i), "")));
	}
	return entry;
}

enum job_state entry_state(const struct entry *entry)
{
	enum job_state state = STATE_CANCELLED;
	while (state > STATE_UNKNOWN && !string_equals(job_state_name(state), entry->state))
		state--;
	return state;
}

int64_t entry_began_epoch_s(const struct entry *entry)
{
	return entry->started_epoch != NOT_KNOWN ? entry->started_epoch : entry->submitted_epoch;
}
