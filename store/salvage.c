#include "store/salvage.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/name_set.h"
#include "base/units.h"
#include "store/result.h"
#include "translators/job.h"

struct salvage {
	struct arena *arena;
	const char *work_dir;
	const char *register_dir;
	const char *undelivered_dir;
	const char *parameter; /* NULL for a job that is no array */
	struct strings *preview;
	struct name_set takers; /* what the preview would have added to the register */
	int failure;            /* an errno, or 0 */
};

const char *task_output_dir(
    struct arena *a, const struct record *record, const char *root, int64_t task)
{
	return record->task_count ? path_join(a, root, format_integer(a, task)) : root;
}

static const char *with_parameter(const struct salvage *s, const char *text, bool is_pattern)
{
	if (!s->parameter)
		return text;
	return string_replace(s->arena, text, JOB_PARAMETER_MARK,
	    is_pattern && *s->parameter != '*' ? path_as_pattern(s->arena, s->parameter)
	                                       : s->parameter);
}

/* The file of that very name, or else those that match it as a pattern. */
static struct strings find_files(const struct salvage *s, const char *entry)
{
	struct arena *a = s->arena;
	struct strings files = { 0 };
	const char *path = path_join(a, s->work_dir, with_parameter(s, entry, false));
	if (!file_exists(path))
		return paths_matching(a,
		    path_join(a, path_as_pattern(a, s->work_dir), with_parameter(s, entry, true)));
	strings_add(a, &files, path);
	return files;
}

/* `source` is the file's path in the working directory. */
static const char *take_name(struct salvage *s, const char *source, const char *wanted)
{
	struct arena *a = s->arena;
	const char *own_entry = path_join(a, ".", source);
	const char *flattened = string_replace(a, source, "/", "_");
	for (const char *name = wanted;;) {
		const char *path = path_join(a, s->register_dir, name);
		const char *taker = file_read(a, path, JOB_MAX_PATH_BYTES, NULL);
		if (!taker && s->preview)
			taker = name_set_add(&s->takers, name, (void *)own_entry);
		else if (!taker)
			file_replace(a, path, own_entry);
		if (!taker || string_equals(taker, own_entry))
			return name;
		bool can_flatten = name == wanted && !string_equals(flattened, wanted);
		name = can_flatten ? flattened : arena_printf(a, "%s_", name);
	}
}

static bool move(struct arena *a, const char *from, const char *to, bool is_link)
{
	return (!is_link && rename(from, to) == 0) ||
	    (file_copy_tree(a, from, to) && file_remove_tree(from));
}

static void gather_file(struct salvage *s, const char *file, const char *new_name, bool wants_link)
{
	struct arena *a = s->arena;
	struct stat info;
	bool is_link = file_read_link(a, file) != NULL;
	if (is_link != wants_link || stat(file, &info) != 0)
		return;
	const char *source = file + strlen(s->work_dir) + strlen("/");
	const char *name = take_name(s, source, path_base_name(*new_name ? new_name : source));
	if (s->preview) {
		strings_add(a, s->preview, name);
		return;
	}
	bool is_moved = directory_make(a, s->undelivered_dir, S_IRWXU) &&
	    move(a, file, path_join(a, s->undelivered_dir, name), is_link);
	/* A file that has gone was taken by another command at the same moment. */
	if (!is_moved && errno != ENOENT)
		s->failure = errno;
}

static void gather(struct salvage *s, const struct record *record, bool wants_links)
{
	for (size_t i = 0; i < record->output_patterns.count; i++) {
		struct strings files = find_files(s, record->output_patterns.items[i]);
		FOR_EACH (file, &files)
			gather_file(s, *file,
			    with_parameter(s, record->output_names.items[i], false), wants_links);
	}
}

static void deliver(const struct salvage *s, const char *directory)
{
	struct arena *a = s->arena;
	struct strings names = { 0 };
	directory_list(a, s->undelivered_dir, &names);
	FOR_EACH (name, &names)
		if (directory_make(a, directory, ACCESSPERMS))
			move(a, path_join(a, s->undelivered_dir, *name),
			    path_join(a, directory, *name), false);
}

bool salvage_task(
    struct arena *a, const struct record *record, int64_t task, struct strings *preview)
{
	if (!record->output_patterns.count)
		return true;
	struct salvage s = {
		.arena = a,
		.preview = preview,
		.takers.arena = a,
		.work_dir = task_file(a, record, task, "work"),
		.register_dir = task_file(a, record, task, SALVAGE_REGISTER),
		.undelivered_dir = task_file(a, record, task, SALVAGE_UNDELIVERED),
	};
	if (file_exists(s.work_dir)) {
		if (record->task_count) {
			const char *value = file_read(
			    a, task_file(a, record, task, "parameter"), JOB_MAX_PATH_BYTES, NULL);
			s.parameter = value ? value : "*";
		}
		if (!preview)
			directory_make(a, s.register_dir, S_IRWXU);
		/* Links first, while what they lead to is still there. */
		gather(&s, record, true);
		gather(&s, record, false);
	}
	if (!preview)
		deliver(&s, task_output_dir(a, record, record->output_dir, task));
	errno = s.failure;
	return !s.failure;
}
