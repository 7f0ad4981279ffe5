#include "store/run_facts.h"

#include <stdlib.h>
#include <time.h>

#include "base/units.h"
#include "store/result.h"

enum { CPU_MAX_S = INT32_MAX };

struct task_numbers {
	VECTOR_OF(int64_t);
};

static struct task_numbers started_tasks(struct arena *a, const struct record *record)
{
	struct strings names = { 0 };
	struct task_numbers tasks = { 0 };
	spool_list_started(a, record, &names);
	FOR_EACH (name, &names)
		VECTOR_PUSH(a, &tasks, strtoll(*name, NULL, 10));
	return tasks;
}

static int64_t earlier_of(int64_t left_epoch_s, int64_t right_epoch_s)
{
	return left_epoch_s && right_epoch_s ? smaller_of(left_epoch_s, right_epoch_s)
	                                     : larger_of(left_epoch_s, right_epoch_s);
}

int64_t run_facts_first_start(struct arena *a, const struct record *record)
{
	struct task_numbers tasks = started_tasks(a, record);
	int64_t first_epoch_s = 0;
	FOR_EACH (task, &tasks)
		first_epoch_s = earlier_of(first_epoch_s, task_started_epoch_s(a, record, *task));
	return first_epoch_s;
}

/* The shell's `times` prints its own on one line and its children's on the next: 0m1.5s 0m0.1s */
static int64_t cpu_ms_in(struct arena *a, const char *result)
{
	const char *own = strstr(result, "\ntimes ");
	const char *children = own ? strchr(own + 1, '\n') : NULL;
	if (!children)
		return 0;
	const char *line = arena_strndup(a, children + 1, strcspn(children + 1, "\n"));
	struct strings numbers = strings_split(a, string_replace(a, line, ",", "."), "ms ");
	double cpu_s = 0;
	for (size_t i = 0; i < numbers.count; i++)
		cpu_s += strtod(numbers.items[i], NULL) * (i % 2 ? 1 : MINUTE_S);
	return numbers.count == 4 && cpu_s >= 0 && cpu_s < CPU_MAX_S
	    ? larger_of((int64_t)(cpu_s * 1000), 1)
	    : 0;
}

/* A gateway's job is sampled while it runs: user and system seconds, and KiB. */
static void add_samples(struct arena *a, const char *text, struct run_facts *facts, int64_t cpu_ms)
{
	struct strings words = strings_split(a, text ? text : "", BLANKS);
	int64_t numbers[3] = { 0 };
	for (size_t i = 0; i < COUNT_OF(numbers) && i < words.count; i++)
		if (!parse_integer(words.items[i], &numbers[i]) || numbers[i] < 0 ||
		    numbers[i] > CPU_MAX_S)
			numbers[i] = 0;
	facts->used_cpu_ms += larger_of(cpu_ms, (numbers[0] + numbers[1]) * 1000);
	facts->used_ram_mib = larger_of(facts->used_ram_mib, divide_up(numbers[2], KIB_BYTES));
}

/* Without a result, the end is known only to lie before each of these. */
static int64_t latest_end_epoch_s(const struct record *record, int64_t start_epoch_s)
{
	int64_t end_epoch_s = earlier_of(record->cancelled_epoch_s, record->missing_epoch_s);
	end_epoch_s = earlier_of(end_epoch_s, earlier_of(record->ended_epoch_s, time(NULL)));
	if (start_epoch_s && record->wall_s > 0 && record->wall_s < CPU_MAX_S && !record->may_rerun)
		end_epoch_s = smaller_of(end_epoch_s, start_epoch_s + record->wall_s);
	return larger_of(end_epoch_s, start_epoch_s);
}

void run_facts_complete(struct arena *a, struct record *record)
{
	struct run_facts facts = { .started_epoch_s = record->run.started_epoch_s };
	struct task_numbers tasks = started_tasks(a, record);
	FOR_EACH (task, &tasks) {
		const char *result = task_result_text(a, record, *task);
		const char *queue = result ? strstr(result, "\nqueue ") : NULL;
		int64_t start_epoch_s = task_started_epoch_s(a, record, *task);
		int64_t end_epoch_s = result ? task_finished_epoch_s(a, record, *task)
		                             : latest_end_epoch_s(record, start_epoch_s);
		facts.started_epoch_s = earlier_of(facts.started_epoch_s, start_epoch_s);
		facts.finished_epoch_s = larger_of(facts.finished_epoch_s, end_epoch_s);
		facts.used_wall_s += start_epoch_s ? larger_of(end_epoch_s - start_epoch_s, 0) : 0;
		add_samples(a, task_usage_text(a, record, *task), &facts,
		    result ? cpu_ms_in(a, result) : 0);
		if (!record->queue && queue && strcspn(queue += strlen("\nqueue "), "\n"))
			record->queue = arena_strndup(a, queue, strcspn(queue, "\n"));
	}
	if (!facts.finished_epoch_s)
		facts.finished_epoch_s = latest_end_epoch_s(record, facts.started_epoch_s);
	/* Nodes that do not see the spool leave no marker; the scheduler showed the start. */
	if (!facts.used_wall_s && facts.started_epoch_s > 0)
		facts.used_wall_s = larger_of(facts.finished_epoch_s - facts.started_epoch_s, 0);
	record->run = facts;
}
