#include "gateway/node.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backends/wrapper/shell.h"
#include "base/child.h"
#include "base/files.h"
#include "base/host_list.h"
#include "base/units.h"
#include "base/uri.h"
#include "gateway/environment.h"
#include "store/result.h"
#include "translators/words.h"

/* In the job's directory. node.sh makes the second too. */
#define ERR_LINK "err"
#define EXPLAINED_LINK "explained"

extern const char embedded_gateway_node_sh[];

/* A line that calls the first word with the others. */
static void add_call(struct shell *sh, const char *const *words)
{
	text_printf(&sh->text, "\t%s", *words);
	while (*++words) {
		text_add(&sh->text, " ");
		shell_add_quoted(sh, *words);
	}
	text_add(&sh->text, "\n");
}

static const char *code_before_inputs(
    const struct attribute_reader *r, const struct staging *staging)
{
	struct arena *a = r->arena;
	struct shell sh = { .text.arena = a };
	if (request_path(r, "x509UserProxy").text)
		add_call(&sh, CHILD_ARGV("cebatch_take_newest_proxy"));
	for (size_t i = 0; i < staging->directories.count; i++) {
		const char *path = staging->directories.items[i];
		/* As in HTCondor, a slash at the end stands for the contents. */
		add_call(&sh,
		    CHILD_ARGV("cebatch_copy_directory", format_integer(a, (int64_t)i), path,
		        string_ends_with(path, "/") ? "" : path_base_name(path)));
	}
	FOR_EACH (url, &staging->urls) {
		if (uri_is_transferable(*url))
			add_call(
			    &sh, CHILD_ARGV("cebatch_fetch_url", *url, uri_file_name(a, *url)));
		else
			add_call(&sh,
			    CHILD_ARGV("cebatch_go_without", *url,
			        "only http, https and gsiftp can be fetched"));
	}
	add_call(&sh, CHILD_ARGV("cebatch_start_sampler"));
	return text_string(&sh.text);
}

/* No shell can export a name such as my.var, so env starts the program. */
static void pass_odd_variables(
    struct arena *a, const struct strings *settings, struct shell *sh, struct program *program)
{
	const char *path = word_text(a, &program->path);
	if (!settings->count || strchr(path, '='))
		return;
	if (*path == '/' || *path == '.')
		add_call(sh, CHILD_ARGV("cebatch_find_program", path));
	struct words arguments = { 0 };
	VECTOR_PUSH(a, &arguments, word_literal(a, "--"));
	FOR_EACH (setting, settings)
		VECTOR_PUSH(a, &arguments, word_literal(a, *setting));
	VECTOR_PUSH(a, &arguments, program->path);
	FOR_EACH (argument, &program->arguments)
		VECTOR_PUSH(a, &arguments, *argument);
	*program = (struct program){ program->executable, word_literal(a, "/usr/bin/env"),
		arguments, NULL };
}

/* A node's own directory may have the same name, but hardly the same inode number. */
static void add_sight_test(struct shell *sh, const char *name, const struct strings *directories)
{
	text_printf(&sh->text, "%s() {\n\ttrue", name);
	FOR_EACH (directory, directories) {
		struct stat info = { 0 };
		stat(*directory, &info);
		text_add(&sh->text, " && [ \"$(stat -L -c %i ");
		shell_add_quoted(sh, *directory);
		text_printf(&sh->text, " 2>/dev/null)\" = %ju ]", (uintmax_t)info.st_ino);
	}
	text_add(&sh->text, "\n}\n");
}

/* A node that lacks one of these directories stages, even if it sees the spool. */
static void add_places(struct shell *sh, const struct staging *staging)
{
	struct arena *a = sh->text.arena;
	struct strings parents = { 0 };
	FOR_EACH (directory, &staging->assumed_directories) {
		const char *parent = path_directory(a, *directory);
		/* Every host's root has the same number. */
		strings_add(a, &parents, string_equals(parent, "/") ? *directory : parent);
	}
	add_sight_test(sh, "cebatch_sees_places", &staging->assumed_directories);
	add_sight_test(sh, "cebatch_sees_parents", &parents);
	text_add(&sh->text, "cebatch_gateway_host=");
	shell_add_quoted(sh, own_host_name(a));
	text_add(&sh->text, "\n");
}

static void add_explanation(struct shell *sh, const struct payload *payload, const char *err)
{
	text_add(&sh->text, "\tcebatch_explain ");
	shell_add_path(sh, *err == '/' ? err : path_join(sh->text.arena, ".", err),
	    strings_contain(&payload->streams_on_submit_host, err));
	text_add(&sh->text, "\n");
}

void node_add_code(const struct attribute_reader *r, const struct staging *staging,
    const char *site_lines, struct payload *payload)
{
	struct arena *a = r->arena;
	struct shell definitions = { .text.arena = a };
	struct shell environment = { .text.arena = a };
	struct shell ending = { .text.arena = a };
	text_printf(&definitions.text, "\n%s", embedded_gateway_node_sh);
	text_add(&definitions.text, "cebatch_gateway_proxy=");
	shell_add_quoted(&definitions, request_path(r, "x509UserProxy").text);
	text_add(&definitions.text, "\n");
	add_places(&definitions, staging);
	if (site_lines) {
		text_add(&definitions.text, "cebatch_become_bash\n");
		add_call(&environment, CHILD_ARGV("cebatch_run_site_lines", site_lines));
	}
	struct strings odd = environment_odd_settings(r);
	pass_odd_variables(a, &odd, &environment, &payload->main);

	const char *err = payload->std_error.text;
	add_call(&ending, CHILD_ARGV("cebatch_stop_sampler"));
	if (err)
		add_explanation(&ending, payload, err);
	/* Once more, for a job that never had a working directory, or whose outputs failed. */
	if (err && *err == '/') {
		text_add(&definitions.text, "cebatch_before_result() {\n");
		add_explanation(&definitions, payload, err);
		text_add(&definitions.text, "}\n");
	}
	payload->additions = (struct additions){
		.definitions = definitions.text.data,
		.before_inputs = code_before_inputs(r, staging),
		.before_environment = environment.text.data,
		.before_outputs = ending.text.data,
		.needs_transfers = staging->urls.count > 0,
	};
}

bool node_read_usage(struct arena *a, const struct record *record, struct node_usage *usage)
{
	const char *text = record->job_dir ? task_usage_text(a, record, 0) : NULL;
	struct strings numbers = strings_split(a, text ? text : "", BLANKS);
	return numbers.count == 3 && parse_integer(numbers.items[0], &usage->user_cpu_s) &&
	    parse_integer(numbers.items[1], &usage->system_cpu_s) &&
	    parse_integer(numbers.items[2], &usage->memory_kib);
}

void node_remember_err(const struct attribute_reader *r, const struct record *record)
{
	const char *err = request_path(r, "Err").text;
	if (err && record->is_shared && directory_make(r->arena, record->job_dir, S_IRWXU) &&
	    symlink(err, path_join(r->arena, record->job_dir, ERR_LINK)) != 0)
		return; /* a repeated request finds the link there */
}

void node_explain(struct arena *a, const struct record *record, const char *reason)
{
	const char *err =
	    record->job_dir ? file_read_link(a, path_join(a, record->job_dir, ERR_LINK)) : NULL;
	if (!err || symlink("yes", path_join(a, record->job_dir, EXPLAINED_LINK)) != 0)
		return;
	int fd = open(err, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, DEFFILEMODE);
	if (fd < 0)
		return;
	const char *line = arena_printf(a, "cebatch: %s\n", reason);
	file_write_all(fd, line, strlen(line));
	close(fd);
}

void node_tidy(struct arena *a, const struct record *record)
{
	if (!record->job_dir)
		return;
	unlink(path_join(a, record->job_dir, ERR_LINK));
	unlink(path_join(a, record->job_dir, EXPLAINED_LINK));
	file_remove_tree(path_join(a, record->job_dir, "directories"));
}
