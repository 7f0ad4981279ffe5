/* A JDL file holds one job or, with Type = "Collection", a list of them. */
#pragma once

#include "translators/read/attributes.h"
#include "translators/read/job_reader.h"

/* Adds a job for each of the Nodes of r's record. */
void collection_read(const struct job_reading *reading, const struct attribute_reader *r,
    struct span type_at, struct jobs *jobs);
