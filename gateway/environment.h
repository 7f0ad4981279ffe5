/* The variables of a gateway's job: a scratch home, the request's own, then the site's. */
#pragma once

#include "gateway/request.h"

void environment_read(const struct attribute_reader *r, struct payload *payload);
/* Adds what a repeated request is not compared by: NODE_COUNT. */
void environment_complete(const struct attribute_reader *r, struct job *job);
/* The request's NAME=value whose names no shell can export. environment_read leaves them out. */
struct strings environment_odd_settings(const struct attribute_reader *r);
