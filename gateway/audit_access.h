/* Whether other accounts can reach the site's files. Root, who runs the check, reaches them all. */
#pragma once

#include "gateway/audit.h"

/* Reports a file that the jobs' accounts cannot read, or a directory that they cannot enter. */
void audit_access_of_jobs(const struct gateway_audit *audit, const char *path);
/* Whether it can create files there, with errno if not. Only root can ask for another account. */
bool audit_access_can_create(const char *name, const char *directory);
