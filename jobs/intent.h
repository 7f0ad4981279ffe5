/* What is written down about a job before the scheduler gets it. */
#pragma once

#include "jobs/submit.h"

/* The request need not be translated for this one, nor even have a job. */
struct provenance intent_origin(const struct submit_request *request);
/* The queue in the directives; NULL where the scheduler chooses. */
const char *intent_queue(const struct submit_request *request);
struct record *intent_record(struct arena *a, const struct submit_request *request);
/* Packed, for record_save_intent. */
struct text intent_story(struct arena *a, const struct submit_request *request);
