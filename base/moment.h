/* Points in time, as people write them. */
#pragma once

#include "base/text.h"

#define MOMENT_EXAMPLES "2026-03-01, 2026-03-01T12:00, 7d or 12h"

enum direction { BACKWARD = -1, FORWARD = 1, NO_DIRECTION = 0 };

/*
 * A date, perhaps with a time, which is local unless a zone or an offset follows; @EPOCH; "now"; or
 * a duration with a unit, which counts from now in that direction.
 */
bool moment_parse(const char *text, enum direction direction, int64_t *epoch_s);

/* 2026-03-01T11:00:00Z */
const char *moment_utc(struct arena *a, int64_t epoch_s);
/* 2026-03-01 12:00:00 CET */
const char *moment_local(struct arena *a, int64_t epoch_s);
/* "40s", "12m", "3h" or "2d", rounded down. */
const char *moment_age(struct arena *a, int64_t duration_s);
