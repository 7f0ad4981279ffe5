/* Whole numbers with units. Nothing here overflows: it fails instead. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

enum { MINUTE_S = 60, HOUR_S = 3600, DAY_S = 86400, KIB_BYTES = 1024, MIB_BYTES = 1024 * 1024 };

/* The one place where a division is rounded: always up, so that nobody gets less than was asked. */
int64_t divide_up(int64_t total, int64_t parts);

int64_t larger_of(int64_t left, int64_t right);
int64_t smaller_of(int64_t left, int64_t right);

/* Decimal, whatever zeros lead; the whole text must be the number. */
bool parse_integer(const char *text, int64_t *value);
/* Seconds, M:S, [D-]H:M:S, or a number with s, m, h or d. */
bool parse_exact_duration_s(const char *text, double *duration_s);
/* The same, rounded up. */
bool parse_duration_s(const char *text, int64_t *duration_s);
/* A number of `unit_bytes`, or a number with b, k, m, g or t (binary; "b" or "iB" may follow). */
bool parse_size_bytes(const char *text, int64_t unit_bytes, int64_t *size_bytes);

/* HH:MM:SS, where the hours may pass 24. */
const char *format_duration(struct arena *a, int64_t duration_s);
const char *format_integer(struct arena *a, int64_t value);
/* "1 core", "4 cores" */
const char *format_count(struct arena *a, int64_t count, const char *noun);

int64_t monotonic_ms(void);
void sleep_ms(int64_t duration_ms);
