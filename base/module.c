#include "base/module.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "base/files.h"
#include "base/outcome.h"

/* Where the program was given to the loader as an argument, the kernel knows only the loader. */
static const char *own_path(struct arena *a)
{
	char path[PATH_MAX];
	if (getauxval(AT_BASE))
		return file_read_link(a, "/proc/self/exe");
	return realpath(program_invocation_name, path) ? arena_strdup(a, path) : NULL;
}

const char *libexec_path(struct arena *a, const char *name, struct diags *d)
{
	const char *program = own_path(a);
	if (!program) {
		diag_error(d, NOWHERE, "installation", "cannot find %s without /proc/self/exe: %s",
		    name, strerror(errno));
		return NULL;
	}
	const char *prefix = path_directory(a, path_directory(a, program));
	return path_join(a, path_join(a, prefix, "libexec/cebatch"), name);
}

/* dlopen remembers the path, so a loaded module stays in use even if its file is replaced. */
const void *module_load(const char *name, struct diags *d)
{
	struct arena *a = d->arena;
	const char *path = libexec_path(a, arena_printf(a, "%s.so", name), d);
	if (!path)
		return NULL;
	void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	const char *const *version =
	    handle ? dlsym(handle, arena_printf(a, "%s_module", name)) : NULL;
	if (!version)
		diag_error(
		    d, NOWHERE, "installation", "cannot load the %s module: %s", name, dlerror());
	else if (!string_equals(*version, CEBATCH_VERSION))
		diag_error(d, NOWHERE, "installation",
		    "%s belongs to cebatch %s, and this is " CEBATCH_VERSION, path, *version);
	else
		return version;
	diag_hint(d, "install cebatch again; the program needs the modules that came with it");
	return NULL;
}

const void *module_require(const char *name)
{
	struct diags d = { .arena = arena_new() };
	const void *table = module_load(name, &d);
	diags_print(&d, stderr);
	arena_free(d.arena);
	if (!table)
		exit(OUTCOME_NOT_INSTALLED);
	return table;
}
