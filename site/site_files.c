#include "site/site_files.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/spelling.h"
#include "base/units.h"

/* Only *.conf, so that what editors and package managers leave behind does not count. */
static bool list_paths(struct arena *a, const char *path, struct strings *paths)
{
	const char *directory = arena_printf(a, "%s.d", path);
	struct strings names = { 0 };
	strings_add(a, paths, path);
	if (!directory_list(a, directory, &names))
		return errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG;
	FOR_EACH (name, &names)
		if (**name != '.' && string_ends_with(*name, ".conf"))
			strings_add(a, paths, path_join(a, directory, *name));
	return true;
}

static bool report_unreadable(const char *path, struct diags *d)
{
	if (errno == EFBIG)
		return diag_error(d, NOWHERE, "too-large", "%s is larger than the limit of %d MiB",
		    path, SOURCE_MAX_BYTES / MIB_BYTES);
	return diag_error(d, NOWHERE, "unreadable", "cannot read %s: %s", path, strerror(errno));
}

bool site_files_read(
    struct arena *a, const char *path, bool is_optional, struct site_files *files, struct diags *d)
{
	struct strings paths = { 0 };
	int listing_error = list_paths(a, path, &paths) ? 0 : errno;
	FOR_EACH (each, &paths) {
		const struct source *src = source_read(a, *each);
		if (src)
			VECTOR_PUSH(a, files, src);
		else if (!is_optional || each != paths.items || errno != ENOENT)
			return report_unreadable(*each, d);
	}
	errno = listing_error;
	return !listing_error || report_unreadable(arena_printf(a, "%s.d", path), d);
}

uint64_t site_files_signature(const char *path)
{
	struct text facts = { .arena = arena_new() };
	struct strings paths = { 0 };
	text_add(&facts, list_paths(facts.arena, path, &paths) ? "" : "hidden");
	FOR_EACH (each, &paths) {
		struct stat info;
		if (stat(*each, &info) == 0)
			text_printf(&facts, "%s %ju %jd %jd.%ld\n", *each, (uintmax_t)info.st_ino,
			    (intmax_t)info.st_size, (intmax_t)info.st_ctim.tv_sec,
			    info.st_ctim.tv_nsec);
	}
	uint64_t signature = string_digest(text_string(&facts));
	arena_free(facts.arena);
	return signature;
}

/* The header itself may be the mistake, so it is read loosely. */
static bool is_policy_header(struct arena *a, const char *header)
{
	static const char *const kinds[] = { "rule", "profile", "vo", "glue" };
	struct strings words =
	    strings_split(a, arena_strndup(a, header, strcspn(header, "]\n")), BLANKS);
	if (!words.count)
		return false;
	struct spelling spelling = { .written = words.items[0] };
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		spelling_offer(&spelling, kinds[i]);
	return string_is_one_of(words.items[0], "rule profile vo glue") ||
	    (words.count > 1 && spelling.best);
}

bool site_place_is_policy(struct arena *a, struct span at)
{
	const char *header = NULL;
	for (const char *line = at.src ? at.src->text : NULL;
	     line && line <= at.src->text + at.begin;) {
		const char *first = line + strspn(line, " \t");
		if (*first == '[')
			header = first + 1;
		line = strchr(line, '\n');
		line = line ? line + 1 : NULL;
	}
	return header && is_policy_header(a, header);
}
