#include "backends/mesos/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backends/common/http/http.h"
#include "backends/mesos/calls.h"
#include "base/files.h"
#include "base/json_path.h"
#include "base/units.h"
#include "base/uri.h"
#include "store/result.h"

enum { MAX_DEPTH = 32 };

struct sandbox {
	struct arena *arena;
	struct http_service *agent;
	const char *job_dir; /* as the agent names it */
	const char *problem; /* the first; nothing is done after it */
};

static struct sandbox sandbox_open(
    struct arena *a, const struct site *site, const struct launch *launch, int64_t task)
{
	struct diags problems = { .arena = a };
	struct sandbox s = { .arena = a, .job_dir = "" };
	if (task >= (int64_t)launch->count) {
		s.problem = "the job's record does not name its agent";
		return s;
	}
	s.job_dir = arena_printf(a, "/frameworks/%s/executors/%s/runs/latest/job",
	    launch->framework_id, mesos_task_id(a, task, 0));
	s.agent = http_service_new(a, site,
	    &(struct http_service_keys){ "the Mesos agent", "the agent's address",
	        &(struct setting){ .text = launch->items[task].url },
	        &site->mesos_agent_credentials_file, NULL },
	    &problems);
	s.problem = s.agent ? NULL : diags_summary(&problems);
	return s;
}

static struct http_reply request_from_agent(
    struct sandbox *s, const char *verb, const char *path, int body_fd)
{
	struct arena *a = s->arena;
	struct http_reply reply = http_send(a, s->agent,
	    &(struct http_request){ .method = "GET",
	        .path = arena_printf(a, "/files/%s?path=%s", verb, uri_encode(a, path, "/")),
	        .body_fd = body_fd });
	if (reply.status != HTTP_OK && reply.status != HTTP_NOT_FOUND)
		s->problem = reply.words;
	return reply;
}

/* A file that the agent does not have is no problem. */
static void copy_file(struct sandbox *s, const char *path, const char *target, mode_t mode)
{
	struct arena *a = s->arena;
	const char *unfinished =
	    arena_printf(a, "%s/.%s", path_directory(a, target), key_generate(a));
	if (s->problem)
		return;
	int fd = directory_make(a, path_directory(a, target), ACCESSPERMS)
	    ? open(unfinished, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)
	    : -1;
	bool is_there = fd >= 0 && request_from_agent(s, "download", path, fd).status == HTTP_OK;
	if (fd < 0 || close(fd) != 0 || (is_there && rename(unfinished, target) != 0))
		s->problem = arena_printf(a, "cannot write %s: %s", target, strerror(errno));
	unlink(unfinished);
}

struct entry {
	const char *name;
	const char *mode; /* as ls shows it */
};

struct entries {
	VECTOR_OF(struct entry);
	bool exists;
};

static struct entries list(struct sandbox *s, const char *path)
{
	struct arena *a = s->arena;
	struct entries entries = { 0 };
	if (s->problem)
		return entries;
	struct http_reply reply = request_from_agent(s, "browse", path, 0);
	json_t *listing = json_loadb(reply.body, reply.length, JSON_DECODE_INT_AS_REAL, NULL);
	entries.exists = reply.status == HTTP_OK;
	if (entries.exists && !json_is_array(listing))
		s->problem = arena_printf(a, "%s, but not with a list of files", reply.words);
	JSON_FOR_EACH (file, listing) {
		const char *name = arena_strdup(a, path_base_name(json_text_at(file, "path")));
		if (*name && !strchr(name, '/') && !string_is_one_of(name, ". .."))
			VECTOR_PUSH(a, &entries,
			    (struct entry){ name, arena_strdup(a, json_text_at(file, "mode")) });
	}
	json_decref(listing);
	return entries;
}

/* Copies what matches the pattern, which may have several parts, and all that is below it. */
static void copy_matches(
    struct sandbox *s, const char *path, const char *pattern, const char *target_dir, int depth)
{
	struct arena *a = s->arena;
	while (string_starts_with(pattern, "./"))
		pattern += strlen("./");
	const char *first = arena_strndup(a, pattern, strcspn(pattern, "/"));
	const char *rest = pattern + strlen(first) + (pattern[strlen(first)] == '/');
	struct entries entries = list(s, path);
	if (depth > MAX_DEPTH)
		s->problem =
		    arena_printf(a, "the output is more than %d directories deep", MAX_DEPTH);
	FOR_EACH (entry, &entries) {
		const char *from = path_join(a, path, entry->name);
		const char *to = path_join(a, target_dir, entry->name);
		if (*first && !string_equals(first, entry->name) &&
		    fnmatch(first, entry->name, FNM_PERIOD) != 0)
			continue;
		if (*entry->mode == 'd' && !*rest)
			directory_make(a, to, ACCESSPERMS); /* it may be empty */
		if (*entry->mode == 'd')
			copy_matches(s, from, rest, to, depth + 1);
		else if (!*rest)
			copy_file(
			    s, from, to, strchr(entry->mode, 'x') ? ACCESSPERMS : DEFFILEMODE);
	}
}

static const char *run_file(const struct sandbox *s, int64_t task, const char *name)
{
	return arena_printf(s->arena, "%s/run/%" PRId64 "/%s", s->job_dir, task, name);
}

const char *sandbox_fetch_result(struct arena *a, const struct site *site,
    const struct record *record, const struct launch *launch, int64_t task)
{
	if (!record->key || record->is_shared || record->remote_prefix ||
	    result_read(a, record, task).weight)
		return NULL;
	struct sandbox s = sandbox_open(a, site, launch, task);
	if (s.problem)
		return s.problem;
	struct http_reply reply =
	    request_from_agent(&s, "download", run_file(&s, task, "result"), 0);
	if (reply.status == HTTP_OK)
		record->fetched_results[task] = arena_strndup(a, reply.body, reply.length);
	return s.problem;
}

enum outcome mesos_fetch_outputs(struct arena *a, const struct site *site,
    const struct record *record, int64_t task, struct diags *d)
{
	const char *receipt = task_file(a, record, task, "fetched");
	const char *own_part = record->task_count ? format_integer(a, task) : ".";
	struct launch launch = launch_of(a, record);
	if (file_exists(receipt) || !record->output_patterns.count ||
	    (task < (int64_t)launch.count && *launch.items[task].refusal))
		return OUTCOME_OK;

	struct sandbox s = sandbox_open(a, site, &launch, task);
	if (!list(&s, s.job_dir).exists && !s.problem) {
		diag_error(d, NOWHERE, "transfer", "the agent %s no longer has the job's sandbox",
		    launch.items[task].host);
		return OUTCOME_NO_INPUT;
	}
	copy_matches(&s,
	    path_join(a, s.job_dir, record->task_count ? path_join(a, "out", own_part) : "out"), "",
	    path_join(a, record->output_dir, own_part), 0);
	/* A job that was killed has left its files where it wrote them. */
	FOR_EACH (pattern, &record->output_patterns)
		copy_matches(&s, run_file(&s, task, "work"),
		    string_replace(a, *pattern, JOB_PARAMETER_MARK, "*"),
		    task_file(a, record, task, "work"), 0);
	if (s.problem) {
		diag_error(d, NOWHERE, "transfer", "%s", s.problem);
		return OUTCOME_TRY_LATER;
	}
	file_replace(a, receipt, "");
	return OUTCOME_OK;
}
