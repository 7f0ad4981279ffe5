/* Prometheus's text format. */
#pragma once

#include "base/text.h"

/* The two comment lines that come before a gauge's samples. */
void metrics_add_gauge(struct text *out, const char *family, const char *help);
/* name="value" */
const char *metrics_label(struct arena *a, const char *name, const char *value);
/* `labels` is NULL, or such labels with commas between them. */
void metrics_add_sample(struct text *out, const char *family, const char *labels, double value);
