/* Results for others to read: a page, metrics, a snapshot. */
#pragma once

#include "base/diag.h"
#include "base/outcome.h"

/*
 * Replaces the file in one step, so that no reader sees half of it. It keeps its permissions; a
 * new one follows the umask. "-" is standard output. A dry run only says what it would write.
 */
enum outcome publish(
    struct arena *a, const char *path, const char *contents, bool is_dry_run, struct diags *d);
