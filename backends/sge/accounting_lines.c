#include "backends/sge/accounting_lines.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/json_path.h"
#include "base/units.h"

enum {
	QUEUE = 0,
	GROUP = 2,
	OWNER = 3,
	NAME = 4,
	NUMBER = 5,
	SUBMITTED = 8,
	STARTED = 9,
	ENDED = 10,
	WALL = 13,
	SLOTS = 34,
	ARRAY_TASK = 35,
	CPU = 36,     /* not ru_utime, which misses the processes of a killed job */
	IO_WAIT = 40, /* these two come later if the requests before them hold a colon */
	PE_TASK = 41,
	FEWEST_FIELDS = 43, /* later versions add more */
	MAX_FIELDS = 96,
	SECOND_US = 1000000,
};

/* Fields are a few bytes long, so a loop without branches beats a search for each colon. */
static size_t split(char *line, size_t length, const char *fields[MAX_FIELDS])
{
	size_t colons[MAX_FIELDS];
	size_t count = 0;
	for (size_t i = 0; i < length && count < MAX_FIELDS - 1; i++) {
		colons[count] = i;
		count += line[i] == ':';
	}
	fields[0] = line;
	for (size_t i = 0; i < count; i++) {
		line[colons[i]] = '\0';
		fields[i + 1] = line + colons[i] + 1;
	}
	return count + 1;
}

/* Grid Engine does not escape `-l arch=a:b`. The I/O wait is known by its decimals. */
static const char *find_pe_task(const char *const *fields, size_t count)
{
	double io_wait_s;
	for (size_t i = IO_WAIT; i + 1 < count; i++)
		if (strchr(fields[i], '.') && usage_parse_number(fields[i], &io_wait_s))
			return fields[i + 1];
	return fields[PE_TASK];
}

/* Univa's versions count milliseconds. */
static bool parse_epoch_s(const char *text, int64_t *epoch_s)
{
	if (!usage_parse_count(text, epoch_s))
		return false;
	if (*epoch_s > INT64_C(100000000000))
		*epoch_s /= 1000;
	return true;
}

/*
 * Without accounting_summary, each task of a tightly integrated job has a record before the job's
 * own. Its CPU time is the job's; its slots are counted there already.
 */
static enum line_kind join_tasks(const char *pe_task, json_t *task_cpu_s, struct usage *usage)
{
	bool is_task = strcmp(pe_task, "NONE") != 0;
	if (!is_task && !json_object_size(task_cpu_s))
		return LINE_JOB;
	char key[64];
	snprintf(key, sizeof key, "%s.%s", usage->id, usage->task ? usage->task : "");
	usage->cpu_s += json_real_value(json_object_get(task_cpu_s, key));
	if (is_task)
		json_object_set_new_nocheck(task_cpu_s, key, json_real(usage->cpu_s));
	else
		json_object_del(task_cpu_s, key);
	return is_task ? LINE_OTHER : LINE_JOB;
}

static enum line_kind parse_record(
    char *line, size_t length, json_t *task_cpu_s, struct usage *usage)
{
	const char *fields[MAX_FIELDS];
	size_t count = split(line, length, fields);
	if (count < FEWEST_FIELDS)
		return LINE_BAD;
	usage->id = fields[NUMBER];
	usage->task = strcmp(fields[ARRAY_TASK], "0") == 0 ? NULL : fields[ARRAY_TASK];
	usage->name = fields[NAME];
	usage->user = fields[OWNER];
	usage->group = fields[GROUP];
	usage->queue = fields[QUEUE];
	usage->has_cpu = true;
	if (!parse_epoch_s(fields[SUBMITTED], &usage->queued_epoch_s) ||
	    !parse_epoch_s(fields[STARTED], &usage->start_epoch_s) ||
	    !parse_epoch_s(fields[ENDED], &usage->end_epoch_s) ||
	    !usage_parse_count(fields[SLOTS], &usage->cores) ||
	    !usage_parse_number(fields[WALL], &usage->wall_s) ||
	    !usage_parse_number(fields[CPU], &usage->cpu_s))
		return LINE_BAD;
	return join_tasks(find_pe_task(fields, count), task_cpu_s, usage);
}

/* A usage borrows its strings from the line, so they go back there: each was a part of it. */
static const char *keep_text(char **room, const char *text)
{
	const char *kept = *room;
	*room = stpcpy(*room, text) + 1;
	return kept;
}

static int64_t integer_at(const json_t *record, const char *key)
{
	return json_integer_value(json_object_get(record, key));
}

static const char *keep_integer(char **room, int64_t value)
{
	char digits[sizeof "-9223372036854775808"];
	snprintf(digits, sizeof digits, "%" PRId64, value);
	return keep_text(room, digits);
}

static enum line_kind take_json_record(
    const json_t *record, struct accounting_line *line, struct usage *usage)
{
	const json_t *wall_s = json_at(record, "usage.rusage.ru_wallclock");
	const json_t *cpu_s = json_at(record, "usage.eusage.cpu");
	const char *pe_task = json_text_at(record, "pe_taskid");
	int64_t task = integer_at(record, "task_number");
	char *room = line->text;
	cpu_s = cpu_s ? cpu_s : json_at(record, "usage.usage.cpu"); /* its name in 9.0 */
	if (integer_at(record, "job_number") <= 0 ||
	    !json_is_integer(json_at(record, "start_time")) || !json_is_number(wall_s) ||
	    !json_is_number(cpu_s) || json_number_value(wall_s) < 0 || json_number_value(cpu_s) < 0)
		return LINE_BAD;
	usage->id = keep_integer(&room, integer_at(record, "job_number"));
	usage->task = task ? keep_integer(&room, task) : NULL;
	usage->name = keep_text(&room, json_text_at(record, "job_name"));
	usage->user = keep_text(&room, json_text_at(record, "owner"));
	usage->group = keep_text(&room, json_text_at(record, "group"));
	usage->queue = keep_text(&room, json_text_at(record, "qname"));
	usage->cores = integer_at(record, "slots");
	usage->queued_epoch_s = larger_of(integer_at(record, "submission_time") / SECOND_US, 0);
	usage->start_epoch_s = integer_at(record, "start_time") / SECOND_US;
	usage->end_epoch_s = integer_at(record, "end_time") / SECOND_US;
	usage->wall_s = json_number_value(wall_s);
	usage->cpu_s = json_number_value(cpu_s);
	usage->has_cpu = true;
	return join_tasks(*pe_task ? pe_task : "NONE", line->carried, usage);
}

enum line_kind sge_parse_accounting(struct accounting_line *line, struct usage *usage)
{
	if (*line->text == '{') { /* Open Cluster Scheduler's accounting.jsonl */
		json_t *record = json_loadb(line->text, line->length, 0, NULL);
		enum line_kind kind = take_json_record(record, line, usage);
		json_decref(record);
		return kind;
	}
	/* It starts with a queue's name. */
	if (line->text[strcspn(line->text, ": |=")] != ':')
		return LINE_FOREIGN;
	return parse_record(line->text, line->length, line->carried, usage);
}

struct accounting_source sge_find_accounting(
    struct arena *a, const struct site *site, int64_t since_epoch_s)
{
	(void)since_epoch_s;
	const char *root = site->sge_root.text ? site->sge_root.text : getenv("SGE_ROOT");
	const char *cell = site->sge_cell.text ? site->sge_cell.text : getenv("SGE_CELL");
	if (!root)
		return (struct accounting_source){ 0 };
	const char *classic =
	    arena_printf(a, "%s/%s/common/accounting", root, cell ? cell : "default");
	const char *json_lines = arena_printf(a, "%s.jsonl", classic);
	if (!file_exists(json_lines))
		return (struct accounting_source){ .path = classic };
	return (struct accounting_source){ .path = json_lines,
		.earlier_path = file_exists(classic) ? classic : NULL };
}

static bool is_line_of(const char *line, const struct name_set *numbers)
{
	static const char json_key[] = "\"job_number\":";
	char number[sizeof "18446744073709551615"] = "";
	const char *start = *line == '{' ? strstr(line, json_key) : line;
	for (int field = 0; start && field < (*line == '{' ? 1 : NUMBER); field++)
		start = strchr(start, ':') ? strchr(start, ':') + 1 : NULL;
	size_t digit_count = start ? strspn(start, DIGITS) : 0;
	return digit_count && digit_count < sizeof number &&
	    name_set_get(numbers, memcpy(number, start, digit_count));
}

const char *sge_accounting_excerpt(
    struct arena *a, const struct site *site, const struct name_set *numbers)
{
	const char *path = sge_find_accounting(a, site, 0).path;
	FILE *file = path ? fopen(path, "re") : NULL;
	if (!file)
		return NULL;
	struct text excerpt = { .arena = a };
	char *line = NULL;
	size_t capacity_bytes = 0;
	/* The master may be half way through the last line. */
	for (ssize_t length; (length = getline(&line, &capacity_bytes, file)) > 0;)
		if (is_line_of(line, numbers) && line[length - 1] == '\n')
			text_add(&excerpt, line);
	bool is_whole = !ferror(file);
	free(line);
	fclose(file);
	return is_whole ? text_string(&excerpt) : NULL;
}
