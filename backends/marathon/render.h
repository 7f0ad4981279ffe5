/* A plan as a Marathon app. */
#pragma once

#include "backends/backend.h"

#define MARATHON_LABEL_TAG "CEBATCH_TAG"
#define MARATHON_LABEL_JOB_DIR "CEBATCH_JOB_DIR"
#define MARATHON_LABEL_CPUS "CEBATCH_CPUS_USED"
/* In the job's directory: a link for each rank, to "TASK_ID HOST". */
#define MARATHON_RANKS_DIR "instances"

/* The last part of the app's id, which is also the job's native id. */
const char *marathon_app_name(struct arena *a, const char *tag);
const char *marathon_app_id(struct arena *a, const struct site *site, const char *name);
bool marathon_id_is_legal(struct arena *a, const char *app_id);

const struct submission *marathon_render(
    struct arena *a, const struct prepared_job *prepared, struct diags *d);
