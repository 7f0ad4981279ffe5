/* What `health` looks at. Each check leaves findings, and its figures as Prometheus gauges. */
#pragma once

#include "cmd/command.h"

/* The values are a Nagios plug-in's exit statuses. */
enum health_level { HEALTH_OK, HEALTH_WARNING, HEALTH_CRITICAL, HEALTH_UNKNOWN };

struct health_finding {
	const char *check;
	enum health_level level;
	const char *text;
};

struct health {
	struct invocation call;
	int64_t recent_s;
	int64_t max_wait_s;
	int64_t max_refusals;

	VECTOR_OF(struct health_finding);
	struct text metrics;
	struct text performance; /* Nagios's name=value words */
	struct strings silent_backends;
};

void health_find(struct health *h, const char *check, enum health_level level, const char *format,
    ...) __attribute__((format(printf, 4, 5)));
/* A gauge with one sample. */
void health_measure(struct health *h, const char *family, const char *help, double value);

/* Sets the call's site. It stays NULL if the file is too wrong for the other checks. */
void health_check_site(struct health *h);
void health_check_schedulers(struct health *h);
void health_check_room(struct health *h);
void health_check_admission(struct health *h);
void health_check_cron(struct health *h);
