/*
 * A launch on several agents is not atomic. So the tasks that only hold hosts go first, and the
 * lead, which runs the job, follows once they all run: until then, giving up leaves no trace.
 */
#pragma once

#include "backends/backend.h"

enum outcome mesos_submit(struct arena *a, const struct submit_call *submit_call, struct diags *d);
