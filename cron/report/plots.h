/* The page's SVG plots. Their colours and type are in page.css. They hold no text from a job. */
#pragma once

#include "cron/report/summary.h"

/* `points` must not be empty. */
void plot_efficiency(struct text *out, const struct timeline_points *points);
void plot_cores_in_use(struct text *out, const struct timeline_points *points);

/* How the core time of a row by cores is spread over efficiencies. It must have measured some. */
void plot_distribution(struct text *out, const struct tally *row);
