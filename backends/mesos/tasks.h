/* The master's word on tasks, and what it means for a job. */
#pragma once

#include "backends/backend.h"
#include "backends/common/http/http.h"
#include "base/name_set.h"

struct mesos_task {
	const char *id;
	const char *state;
	const char *reason; /* these two are "" until tasks_add_reasons */
	const char *message;
};

struct mesos_tasks {
	VECTOR_OF(struct mesos_task *);
};

/* Start with the first two members, and give the sets their arena. */
struct task_index {
	struct arena *arena;
	struct http_service *master;
	struct name_set by_framework; /* to struct mesos_tasks */
	struct name_set by_full_id;
	bool has_queried_reasons;
};

bool mesos_state_is_terminal(const char *state);

/* Adds the tasks of one framework, or with NULL of all. Returns NULL, or why it failed. */
const char *tasks_read(struct task_index *index, const char *framework_id);
/* Only the operator's call has reasons, for the whole cluster at once, so it is made once at most.
 */
const char *tasks_add_reasons(struct task_index *index);
const struct mesos_tasks *tasks_of(const struct task_index *index, const char *framework_id);

struct task_report report_of_task(
    struct arena *a, const struct record *record, const struct mesos_task *task);
/* Its state, with the master's message. */
const char *task_words(struct arena *a, const struct mesos_task *task);

/* The tasks that cebatch launched for one framework of the master's /state, which may be NULL. */
struct task_counts {
	size_t leads;
	size_t live_leads;
	size_t live_holders;
	size_t failed_holders;
	bool hides_tasks; /* it uses CPUs, but the master's ACLs show us no live task */
	double last_news_epoch_s;
};

struct task_counts mesos_count_tasks(struct arena *a, const json_t *framework);
