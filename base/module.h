/*
 * Large libraries are slow to load, so each is used only by a module, libexec/cebatch/NAME.so,
 * which is loaded on first use. It exports one table, `struct NAME_module NAME_module`, whose first
 * member is CEBATCH_VERSION. It has its own copy of what it calls in base/.
 *
 * To add one, write NAME_module.c with its header, and put its library in MODULE_PACKAGES in the
 * Makefile.
 */
#pragma once

#include "base/diag.h"

/* For a table's declaration. Its address is NULL except in tests, which link the modules in. */
#define MODULE_TABLE __attribute__((weak))

/* As in MODULE(xml)->open(...). A missing module ends the program with OUTCOME_NOT_INSTALLED. */
#define MODULE(name) \
	(&name##_module ? &name##_module : (const struct name##_module *)module_require(#name))

const void *module_require(const char *name) __attribute__((returns_nonnull));
/* For callers that must not be ended halfway. NULL means that d says what is wrong. */
const void *module_load(const char *name, struct diags *d);

/* A file in the libexec/cebatch beside this program's folder. NULL means that d says why. */
const char *libexec_path(struct arena *a, const char *name, struct diags *d);
