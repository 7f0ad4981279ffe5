#include "backends/mesos/tasks.h"

#include <signal.h>
#include <string.h>

#include "backends/common/commands.h"
#include "backends/common/queries.h"
#include "backends/mesos/calls.h"
#include "base/json_path.h"
#include "base/units.h"
#include "base/uri.h"
#include "store/result.h"

enum { PAGE_TASKS = 500, SHELL_SIGNAL_BASE = 128 };

static const char *const task_lists[] = { "tasks", "completed_tasks", "unreachable_tasks" };

bool mesos_state_is_terminal(const char *state)
{
	return string_is_one_of(state,
	    "TASK_FINISHED TASK_FAILED TASK_KILLED TASK_ERROR TASK_LOST "
	    "TASK_DROPPED TASK_GONE TASK_GONE_BY_OPERATOR");
}

const struct mesos_tasks *tasks_of(const struct task_index *index, const char *framework_id)
{
	static const struct mesos_tasks none = { 0 };
	const struct mesos_tasks *tasks = name_set_get(&index->by_framework, framework_id);
	return tasks ? tasks : &none;
}

/* Pages overlap when tasks come and go between them. Returns whether this one is new. */
static bool add_task(struct task_index *index, const json_t *json)
{
	struct arena *a = index->arena;
	const char *framework_id = json_text_at(json, "framework_id");
	const char *full_id = arena_printf(a, "%s/%s", framework_id, json_text_at(json, "id"));
	if (name_set_get(&index->by_full_id, full_id))
		return false;
	struct mesos_tasks *tasks = name_set_get(&index->by_framework, framework_id);
	if (!tasks) {
		tasks = ARENA_NEW(a, struct mesos_tasks);
		name_set_put(&index->by_framework, arena_strdup(a, framework_id), tasks);
	}
	struct mesos_task *task = ARENA_NEW(a, struct mesos_task);
	*task = (struct mesos_task){ arena_strdup(a, json_text_at(json, "id")),
		arena_strdup(a, json_text_at(json, "state")), "", "" };
	VECTOR_PUSH(a, tasks, task);
	name_set_put(&index->by_full_id, full_id, task);
	return true;
}

const char *tasks_read(struct task_index *index, const char *framework_id)
{
	struct arena *a = index->arena;
	const char *filter = framework_id
	    ? arena_printf(a, "&framework_id=%s", uri_encode(a, framework_id, ""))
	    : "";
	for (size_t offset = 0;; offset += PAGE_TASKS) {
		struct http_reply reply = http_send(a, index->master,
		    &(struct http_request){ .method = "GET",
		        .path = arena_printf(a, "/tasks?order=asc&limit=%d&offset=%zu%s",
		            PAGE_TASKS, offset, filter) });
		json_t *page = http_reply_json(a, &reply);
		json_t *tasks = json_at(page, "tasks");
		bool is_list = json_is_array(tasks);
		bool has_news = false;
		JSON_FOR_EACH (task, tasks)
			has_news |= add_task(index, task);
		bool is_last = json_array_size(tasks) < PAGE_TASKS || !has_news;
		json_decref(page);
		if (is_last)
			return is_list ? NULL : reply.words;
	}
}

/* A teardown appends TASK_KILLED to tasks that had ended, so the last status may not be the one. */
static void add_reason(struct task_index *index, const json_t *json)
{
	struct arena *a = index->arena;
	struct mesos_task *task = name_set_get(&index->by_full_id,
	    arena_printf(a, "%s/%s", json_text_at(json, "framework_id.value"),
	        json_text_at(json, "task_id.value")));
	JSON_FOR_EACH (status, task ? json_at(json, "statuses") : NULL) {
		if (!string_equals(json_text_at(status, "state"), task->state))
			continue;
		task->reason = arena_strdup(a, json_text_at(status, "reason"));
		task->message = arena_strdup(a, json_text_at(status, "message"));
		break;
	}
}

const char *tasks_add_reasons(struct task_index *index)
{
	if (index->has_queried_reasons)
		return NULL;
	struct http_reply reply = http_send(index->arena, index->master,
	    &(struct http_request){
	        .method = "POST", .path = "/api/v1", .json = "{\"type\":\"GET_TASKS\"}" });
	/* This account may never be allowed the call; then states alone must do. */
	index->has_queried_reasons = reply.status && reply.status < HTTP_SERVER_ERROR;
	json_t *body = http_reply_json(index->arena, &reply);
	for (size_t i = 0; i < COUNT_OF(task_lists); i++)
		JSON_FOR_EACH (task, json_at(json_at(body, "get_tasks"), task_lists[i]))
			add_reason(index, task);
	json_decref(body);
	return index->has_queried_reasons ? NULL : reply.words;
}

const char *task_words(struct arena *a, const struct mesos_task *task)
{
	return *task->message ? arena_printf(a, "%s: %s", task->state, task->message) : task->state;
}

/* The code exists only as text, and a signal only as its description. */
static bool parse_exit_code(const char *message, int64_t *code)
{
	static const char exited[] = "Command exited with status ";
	static const char killed[] = "Command terminated with signal ";
	if (string_starts_with(message, exited))
		return parse_integer(message + strlen(exited), code) && *code > 0 &&
		    *code <= UINT8_MAX;
	for (int signal = 1; string_starts_with(message, killed) && signal < NSIG; signal++) {
		*code = SHELL_SIGNAL_BASE + signal;
		if (string_starts_with(message + strlen(killed), strsignal(signal)))
			return true;
	}
	return false;
}

static struct task_report report_of_state(enum job_state state, const char *reason)
{
	return (struct task_report){ .status = { .state = state, .reason = reason } };
}

static struct task_report report_of_failure(
    struct arena *a, const struct record *record, const struct mesos_task *task)
{
	int64_t code;
	if (string_equals(task->reason, "REASON_MAX_COMPLETION_TIME_REACHED"))
		return report_of_verdict(STATE_FAILED, reason_wall_time(a, record));
	if (string_equals(task->reason, "REASON_CONTAINER_LIMITATION_MEMORY"))
		return report_of_verdict(STATE_FAILED, reason_memory(a, record->ram_mib));
	if (parse_exit_code(task->message, &code))
		return report_of_exit((int)code);
	if (string_equals(task->reason, "REASON_EXECUTOR_TERMINATED"))
		return report_of_state(STATE_FAILED,
		    "its executor ended and left no exit code, and the job recorded no result");
	return report_of_state(STATE_FAILED, task_words(a, task));
}

struct task_report report_of_task(
    struct arena *a, const struct record *record, const struct mesos_task *task)
{
	const char *state = task->state;
	if (string_equals(state, "TASK_FINISHED"))
		return report_of_exit(0);
	if (string_equals(state, "TASK_KILLED"))
		return report_of_verdict(STATE_CANCELLED,
		    arena_printf(a, "killed through Mesos (%s)", task_words(a, task)));
	if (mesos_state_is_terminal(state))
		return report_of_failure(a, record, task);
	if (string_equals(state, "TASK_STAGING"))
		return report_of_state(STATE_PENDING, "its agent is preparing it");
	if (string_equals(state, "TASK_UNREACHABLE") || string_equals(state, "TASK_UNKNOWN"))
		return report_of_state(
		    STATE_UNKNOWN, "its agent is unreachable; the job may still be running");
	return report_of_state(STATE_RUNNING, NULL);
}

struct task_counts mesos_count_tasks(struct arena *a, const json_t *framework)
{
	struct task_counts counts = { 0 };
	for (size_t i = 0; i < COUNT_OF(task_lists); i++) {
		JSON_FOR_EACH (json, json_at(framework, task_lists[i])) {
			int64_t task;
			int64_t rank;
			bool is_live = !mesos_state_is_terminal(json_text_at(json, "state"));
			if (!mesos_task_id_parse(a, json_text_at(json, "id"), &task, &rank))
				continue;
			counts.leads += !rank;
			counts.live_leads += !rank && is_live;
			counts.live_holders += rank && is_live;
			counts.failed_holders += rank && !is_live &&
			    !string_equals(json_text_at(json, "state"), "TASK_FINISHED");
			JSON_FOR_EACH (status, json_at(json, "statuses"))
				if (json_number_at(status, "timestamp") > counts.last_news_epoch_s)
					counts.last_news_epoch_s =
					    json_number_at(status, "timestamp");
		}
	}
	counts.hides_tasks = !counts.live_leads && !counts.live_holders &&
	    json_number_at(framework, "used_resources.cpus") > 0;
	return counts;
}
