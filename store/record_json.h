/* The stored form of a job record. */
#pragma once

#include "store/record.h"

#define RECORD_IS_DAMAGED "it is damaged"
#define RECORD_IS_TOO_NEW "a later version of cebatch wrote it"

const char *record_to_json(struct arena *a, const struct record *record);
/* NULL, with `problem` set, for damaged text or a format from a later version. */
struct record *record_from_json(struct arena *a, const char *json, const char **problem);
