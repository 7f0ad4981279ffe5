/* A report's figures from the history and the records, which know VOs and hosts. */
#pragma once

#include "cmd/command.h"
#include "cron/report/summary.h"

enum outcome report_read_history(const struct invocation *call, struct summary *summary);
