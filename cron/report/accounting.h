/* Streams accounting files, line by line, into a summary. */
#pragma once

#include "cron/report/summary.h"
#include "cron/run.h"

/*
 * Files, directories of files, or "-". Each line's format is told from the line. Without paths,
 * the site's own accounting is read.
 */
enum outcome accounting_read(
    const struct cron_run *run, const struct strings *paths, struct summary *summary);
