#include "backends/pbs/accounting_lines.h"

#include <string.h>

#include "base/units.h"

enum { TYPE_OFFSET = sizeof "MM/DD/YYYY HH:MM:SS;" - 1, ID_OFFSET = TYPE_OFFSET + 2 };

enum key {
	USER,
	GROUP,
	NAME,
	QUEUE,
	QUEUED,
	START,
	END,
	HOSTS,
	SLOTS,
	NCPUS,
	CPU,
	WALL,
	KEY_COUNT
};

#define KEY(name) \
	{ \
		name, sizeof(name) - 1 \
	}
static const struct {
	const char *name;
	size_t length;
} keys[KEY_COUNT] = {
	[USER] = KEY("user"),
	[GROUP] = KEY("group"),
	[NAME] = KEY("jobname"),
	[QUEUE] = KEY("queue"),
	[QUEUED] = KEY("qtime"),
	[START] = KEY("start"),
	[END] = KEY("end"),
	[HOSTS] = KEY("exec_host"),
	[SLOTS] = KEY("total_execution_slots"),
	[NCPUS] = KEY("Resource_List.ncpus"),
	[CPU] = KEY("resources_used.cput"),
	[WALL] = KEY("resources_used.walltime"),
};

static bool is_record(const char *line, size_t length)
{
	return length >= ID_OFFSET && line[2] == '/' && line[5] == '/' &&
	    line[TYPE_OFFSET - 1] == ';' && line[ID_OFFSET - 1] == ';';
}

/* OpenPBS quotes a value with spaces. Torque lets a name begin with a quote that never ends. */
static char *end_of_value(char *value, bool may_be_quoted)
{
	char *closing =
	    may_be_quoted && (*value == '"' || *value == '\'') ? strchr(value + 1, *value) : NULL;
	return strchrnul(closing ? closing : value, ' ');
}

static void split(char *pairs, const char *values[KEY_COUNT])
{
	for (size_t key = 0; key < KEY_COUNT; key++)
		values[key] = "";
	for (char *equals; (equals = strchr(pairs, '='));) {
		char *space = memrchr(pairs, ' ', (size_t)(equals - pairs));
		const char *name = space ? space + 1 : pairs;
		size_t length = (size_t)(equals - name);
		size_t key = 0;
		while (key < KEY_COUNT &&
		    (keys[key].length != length || memcmp(keys[key].name, name, length) != 0))
			key++;
		if (key < KEY_COUNT)
			values[key] = equals + 1;
		pairs = end_of_value(equals + 1, key == KEY_COUNT);
		if (*pairs)
			*pairs++ = '\0';
	}
}

static int64_t count_cores(const char *const values[KEY_COUNT])
{
	int64_t cores = usage_count_pbs_cores(values[HOSTS]);
	int64_t stated = 0;
	/* To Torque, ncpus=3 is one slot of three cores. */
	if (usage_parse_count(values[NCPUS], &stated) && stated > cores)
		cores = stated;
	if (usage_parse_count(values[SLOTS], &stated) && stated > cores)
		cores = stated;
	return cores;
}

static enum line_kind parse_record(char *line, struct usage *usage)
{
	bool is_rerun = line[TYPE_OFFSET] == 'R';
	if (line[TYPE_OFFSET] != 'E' && !is_rerun)
		return LINE_OTHER;
	char *pairs = strchr(line + ID_OFFSET, ';');
	if (!pairs)
		return LINE_BAD;
	*pairs++ = '\0';
	usage->id = line + ID_OFFSET;
	if (strstr(usage->id, "[]"))
		return LINE_OTHER; /* an array's tasks have records of their own */

	const char *values[KEY_COUNT];
	split(pairs, values);
	if (is_rerun && (!*values[START] || !*values[WALL]))
		return LINE_OTHER; /* Torque 2 does not say what the run used */
	usage->name = values[NAME];
	usage->user = values[USER];
	usage->group = values[GROUP];
	usage->queue = values[QUEUE];
	usage->cores = count_cores(values);
	usage->has_cpu = *values[CPU];
	if (!usage_parse_count(values[START], &usage->start_epoch_s) ||
	    (!is_rerun && !usage_parse_count(values[END], &usage->end_epoch_s)) ||
	    (*values[QUEUED] && !usage_parse_count(values[QUEUED], &usage->queued_epoch_s)) ||
	    (usage->has_cpu && !parse_exact_duration_s(values[CPU], &usage->cpu_s)))
		return LINE_BAD;
	if (!*values[WALL])
		usage->wall_s = (double)(usage->end_epoch_s - usage->start_epoch_s);
	else if (!parse_exact_duration_s(values[WALL], &usage->wall_s))
		return LINE_BAD;
	if (is_rerun && !usage_parse_count(values[END], &usage->end_epoch_s))
		usage->end_epoch_s = usage->start_epoch_s + (int64_t)usage->wall_s;
	return usage->wall_s >= 0 ? LINE_JOB : LINE_BAD;
}

enum line_kind pbs_parse_accounting(struct accounting_line *line, struct usage *usage)
{
	return is_record(line->text, line->length) ? parse_record(line->text, usage) : LINE_FOREIGN;
}
