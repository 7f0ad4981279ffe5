/*
 * Large libraries are slow to load, so each is used only by a module, libexec/cebatch/NAME.so,
 * which is loaded on first use. It is built from NAME_module.c and exports one table, NAME_module,
 * whose first member is its version. It has its own copy of what it calls in base/.
 */
#pragma once

#include "base/diag.h"

/* For a table's declaration. Its address is NULL except in tests, which link the modules in. */
#define MODULE_TABLE __attribute__((weak))

/* Start with `static struct module module = { "NAME", &NAME_module };`. */
struct module {
	const char *name;
	const void *table;
};

/* False means that d says what is wrong with the installation. */
bool module_load(struct module *module, struct diags *d);
/* Loads the module, or ends the program with OUTCOME_NOT_INSTALLED. */
const void *module_table(struct module *module) __attribute__((returns_nonnull));

/* A file in the libexec/cebatch beside this program's folder. NULL means that d says why. */
const char *libexec_path(struct arena *a, const char *name, struct diags *d);
