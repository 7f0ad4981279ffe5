#pragma once

#include "cron/run.h"

/*
 * Replaces the file in one step, so that a web server or a collector never reads half of it. It
 * keeps its permissions; a new one follows the umask. "-" is standard output.
 */
enum outcome report_publish(const struct cron_run *run, const char *path, const char *contents);
