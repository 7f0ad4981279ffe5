#include "base/module.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "base/files.h"
#include "base/outcome.h"

const char *libexec_path(struct arena *a, const char *name, struct diags *d)
{
	const char *program = file_read_link(a, "/proc/self/exe");
	if (!program) {
		diag_error(d, NOWHERE, "installation", "cannot find %s without /proc/self/exe: %s",
		    name, strerror(errno));
		return NULL;
	}
	const char *prefix = path_directory(a, path_directory(a, program));
	return path_join(a, path_join(a, prefix, "libexec/cebatch"), name);
}

bool module_load(struct module *module, struct diags *d)
{
	if (module->table)
		return true;
	struct arena *a = d->arena;
	const char *path = libexec_path(a, arena_printf(a, "%s.so", module->name), d);
	if (!path)
		return false;
	void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	const char *const *version =
	    handle ? dlsym(handle, arena_printf(a, "%s_module", module->name)) : NULL;
	if (!version)
		diag_error(d, NOWHERE, "installation", "cannot load the %s module: %s",
		    module->name, dlerror());
	else if (!string_equals(*version, CEBATCH_VERSION))
		diag_error(d, NOWHERE, "installation",
		    "%s belongs to cebatch %s, and this is " CEBATCH_VERSION, path, *version);
	else
		module->table = version;
	if (!module->table)
		diag_hint(d,
		    "install cebatch again; bin/cebatch needs the libexec/cebatch that came with "
		    "it");
	return module->table != NULL;
}

const void *module_table(struct module *module)
{
	if (module->table)
		return module->table;
	struct diags d = { .arena = arena_new() };
	module_load(module, &d);
	diags_print(&d, stderr);
	arena_free(d.arena);
	if (!module->table)
		exit(OUTCOME_NOT_INSTALLED);
	return module->table;
}
