#include "backends/slurm/accounting_lines.h"

#include <string.h>
#include <strings.h>
#include <time.h>

#include "backends/slurm/commands.h"
#include "base/units.h"

#define SACCT_FORMAT \
	"JobID,User,Group,Partition,AllocCPUS,Submit,Start,End,Elapsed,TotalCPU,JobName"

enum sacct_field {
	SACCT_ID,
	SACCT_NAME,
	SACCT_USER,
	SACCT_GROUP,
	SACCT_QUEUE,
	SACCT_CORES,
	SACCT_SUBMIT,
	SACCT_START,
	SACCT_END,
	SACCT_WALL,
	SACCT_CPU,
	SACCT_FIELD_COUNT
};

/* What the header of `sacct --parsable2` says. */
struct sacct_columns {
	size_t count;                       /* 0 until there was a header */
	size_t position[SACCT_FIELD_COUNT]; /* from 1; 0 is absent */
};

static const struct {
	const char *heading;
	enum sacct_field field;
} headings[] = {
	{ "JobID", SACCT_ID },
	{ "JobIDRaw", SACCT_ID },
	{ "JobName", SACCT_NAME },
	{ "User", SACCT_USER },
	{ "Group", SACCT_GROUP },
	{ "Partition", SACCT_QUEUE },
	{ "AllocCPUS", SACCT_CORES },
	{ "NCPUS", SACCT_CORES },
	{ "Submit", SACCT_SUBMIT },
	{ "Start", SACCT_START },
	{ "End", SACCT_END },
	{ "Elapsed", SACCT_WALL },
	{ "ElapsedRaw", SACCT_WALL },
	{ "TotalCPU", SACCT_CPU },
};

/* False, with nothing changed, unless the line is such a header. */
static bool sacct_header_parse(const char *line, struct sacct_columns *columns)
{
	struct sacct_columns found = { 0 };
	if (!strstr(line, "JobID"))
		return false;
	for (const char *next = line; next; next = *line ? line + 1 : NULL) {
		line = strchrnul(next, '|');
		size_t length = (size_t)(line - next);
		found.count++;
		for (size_t i = 0; i < COUNT_OF(headings); i++)
			if (strlen(headings[i].heading) == length &&
			    strncasecmp(headings[i].heading, next, length) == 0)
				found.position[headings[i].field] = found.count;
	}
	if (!found.position[SACCT_ID] || !found.position[SACCT_CORES] || !found.position[SACCT_END])
		return false;
	*columns = found;
	return true;
}

/* Epoch seconds are what SLURM_TIME_FORMAT=%s gives. */
static bool parse_moment(const char *text, int64_t *epoch_s)
{
	*epoch_s = 0;
	return !*text || string_equals(text, "Unknown") || string_equals(text, "None") ||
	    usage_parse_count(text, epoch_s) || usage_parse_time(text, ISO_TIME, epoch_s);
}

static enum line_kind read_fields(const char *const fields[SACCT_FIELD_COUNT], struct usage *usage)
{
	if (strchr(fields[SACCT_ID], '.'))
		return LINE_OTHER; /* a step, which the job's own line includes */
	usage->id = fields[SACCT_ID];
	usage->name = fields[SACCT_NAME];
	usage->user = fields[SACCT_USER];
	usage->group = fields[SACCT_GROUP];
	usage->queue = fields[SACCT_QUEUE];
	usage->has_cpu = *fields[SACCT_CPU];
	if (!*fields[SACCT_END] || !usage_parse_count(fields[SACCT_CORES], &usage->cores) ||
	    !parse_moment(fields[SACCT_SUBMIT], &usage->queued_epoch_s) ||
	    !parse_moment(fields[SACCT_START], &usage->start_epoch_s) ||
	    !parse_moment(fields[SACCT_END], &usage->end_epoch_s) ||
	    (usage->has_cpu && !parse_exact_duration_s(fields[SACCT_CPU], &usage->cpu_s)))
		return LINE_BAD;
	if (!usage->end_epoch_s)
		return LINE_OTHER;

	usage->wall_s = (double)(usage->end_epoch_s - usage->start_epoch_s);
	if (*fields[SACCT_WALL] ? !parse_exact_duration_s(fields[SACCT_WALL], &usage->wall_s)
	                        : !*fields[SACCT_START] || usage->wall_s < 0)
		return LINE_BAD;
	if (!*fields[SACCT_START])
		usage->start_epoch_s = usage->end_epoch_s - (int64_t)usage->wall_s;
	if (!usage->cores)
		usage->start_epoch_s = 0; /* cancelled while it waited */
	return LINE_JOB;
}

static enum line_kind sacct_line_parse(
    char *line, const struct sacct_columns *columns, struct usage *usage)
{
	size_t count = 1;
	for (const char *bar = line; (bar = strchr(bar, '|')); bar++)
		count++;
	if (count < columns->count || (count > columns->count && !columns->position[SACCT_NAME]))
		return LINE_BAD;

	const char *fields[SACCT_FIELD_COUNT];
	for (size_t field = 0; field < SACCT_FIELD_COUNT; field++)
		fields[field] = "";
	for (size_t position = 1; position <= columns->count; position++) {
		char *end = strchrnul(line, '|');
		/* sacct does not escape the bars in a job's name. */
		for (; position == columns->position[SACCT_NAME] && count > columns->count; count--)
			end = strchrnul(end + 1, '|');
		*end = '\0';
		for (size_t field = 0; field < SACCT_FIELD_COUNT; field++)
			if (columns->position[field] == position)
				fields[field] = line;
		line = end + 1;
	}
	return read_fields(fields, usage);
}

/* The job completion log has no CPU times. */
static enum line_kind jobcomp_line_parse(char *line, struct usage *usage)
{
	/* In the order of the line. A value ends at `until`. */
	static const struct {
		const char *key;
		const char *until;
		enum sacct_field field;
	} parts[] = {
		{ "JobId=", " ", SACCT_ID },
		{ "UserId=", "(", SACCT_USER },
		{ "GroupId=", "(", SACCT_GROUP },
		{ "Name=", " JobState=", SACCT_NAME },
		{ "Partition=", " ", SACCT_QUEUE },
		{ "StartTime=", " ", SACCT_START },
		{ "EndTime=", " ", SACCT_END },
		{ "ProcCnt=", " ", SACCT_CORES },
		{ "SubmitTime=", " ", SACCT_SUBMIT },
	};
	const char *fields[SACCT_FIELD_COUNT] = { [SACCT_WALL] = "", [SACCT_CPU] = "" };
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		char *key = strstr(line, parts[i].key);
		char *end = key ? strstr(key, parts[i].until) : NULL;
		if (!end)
			return LINE_BAD;
		*end = '\0';
		fields[parts[i].field] = key + strlen(parts[i].key);
		line = end + 1;
	}
	return read_fields(fields, usage);
}

enum line_kind slurm_parse_accounting(struct accounting_line *line, struct usage *usage)
{
	struct sacct_columns columns;
	if (string_starts_with(line->text, "JobId="))
		return jobcomp_line_parse(line->text, usage);
	if (!memchr(line->text, '|', line->length))
		return LINE_FOREIGN;
	if (!sacct_header_parse(line->text, &columns))
		return line->header ? sacct_line_parse(line->text, line->header, usage)
		                    : LINE_FOREIGN;
	line->header = arena_copy(line->arena, &columns, sizeof columns);
	return LINE_OTHER;
}

struct accounting_source slurm_find_accounting(
    struct arena *a, const struct site *site, int64_t since_epoch_s)
{
	char since[32];
	struct tm local;
	time_t start_epoch_s = larger_of(since_epoch_s, DAY_S);
	strftime(since, sizeof since, ISO_TIME, localtime_r(&start_epoch_s, &local));
	/* Not --allocations: without its steps a job shows no CPU time. */
	const char *argv[] = { "sacct", "--allusers", "--parsable2", "--duplicates", "--starttime",
		arena_strdup(a, since), "--format", (SACCT_FORMAT), NULL };
	return (struct accounting_source){ .command = slurm_command(
		                               a, site, arena_copy(a, argv, sizeof argv)) };
}
