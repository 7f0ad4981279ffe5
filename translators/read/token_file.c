#include "translators/read/token_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

struct token *token_read(struct arena *a, const char *path, struct diags *d)
{
	size_t length;
	const char *text = file_read(a, path, TOKEN_MAX_BYTES, &length);
	if (text)
		return token_parse(a, text, length, path, d);
	/* The name is left out, as it may be the token itself. */
	diag_error(d, NOWHERE, "bad-token", "cannot read the token's file: %s", strerror(errno));
	return NULL;
}

static bool is_blank(struct arena *a, const char *text)
{
	return !text || !*string_trim(a, text);
}

/* Anyone can put a file into /tmp. NULL with no error in d means "look further". */
static struct token *read_private(struct arena *a, const char *path, struct diags *d)
{
	struct stat about;
	size_t length;
	const char *text = NULL;
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 && (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG))
		return NULL;
	if (fd < 0 || fstat(fd, &about) != 0 || !S_ISREG(about.st_mode) ||
	    about.st_uid != geteuid() || (about.st_mode & (S_IRWXG | S_IRWXO)))
		diag_error(d, NOWHERE, "bad-token",
		    "%s must be a plain file of this account, and closed to all others", path);
	else if (!(text = file_read_descriptor(a, fd, TOKEN_MAX_BYTES, &length)))
		diag_error(d, NOWHERE, "bad-token", "cannot read %s: %s", path, strerror(errno));
	if (fd >= 0)
		close(fd);
	return is_blank(a, text) ? NULL : token_parse(a, text, length, path, d);
}

static struct token *discover(struct arena *a, struct diags *d)
{
	const char *text = getenv("BEARER_TOKEN");
	if (!is_blank(a, text))
		return token_parse(a, text, strlen(text), "$BEARER_TOKEN", d);
	const char *name = arena_printf(a, "bt_u%u", (unsigned)geteuid());
	const char *runtime_dir = getenv("XDG_RUNTIME_DIR");
	const char *paths[] = { getenv("BEARER_TOKEN_FILE"),
		is_blank(a, runtime_dir) ? NULL : path_join(a, runtime_dir, name),
		path_join(a, "/tmp", name) };
	struct token *token = NULL;
	for (size_t i = 0; i < COUNT_OF(paths) && !token && !d->error_count; i++)
		if (paths[i])
			token = read_private(a, paths[i], d);
	return token;
}

/* The caller did not ask for this token, and the job may need none. */
static const struct token *discover_good(struct arena *a, const struct site *site, struct diags *d)
{
	struct diags found = { .arena = a };
	struct token *token = discover(a, &found);
	if (token && token_check(a, site, token, &found) != OUTCOME_OK)
		token = NULL;
	FOR_EACH (remark, &found)
		diag_warning(d, NOWHERE, remark->code, "%s%s", remark->message,
		    token ? "" : "; the job gets no token");
	return token;
}

enum outcome token_of_caller(struct arena *a, const struct site *site, const char *path,
    const struct token **token, struct diags *d)
{
	size_t errors_before = d->error_count;
	*token = NULL;
	if (path) {
		struct token *named = token_read(a, path, d);
		if (!named)
			return access(path, R_OK) == 0 ? OUTCOME_REFUSED : OUTCOME_NO_INPUT;
		enum outcome outcome = token_check(a, site, named, d);
		if (outcome != OUTCOME_OK)
			return outcome;
		*token = named;
	} else if (site_lists_issuers(site)) {
		*token = discover_good(a, site, d);
	}
	return d->error_count == errors_before ? OUTCOME_OK : OUTCOME_REFUSED;
}

bool token_store(struct arena *a, const struct token *token, const char *job_dir)
{
	return file_replace(
	    a, path_join(a, job_dir, "token"), arena_printf(a, "%s\n", token->secret));
}
