/* The page's SVG plots. Their colours and type are in page.css. */
#pragma once

#include "cron/report/summary.h"

/* `points` must not be empty. */
void plot_efficiency(struct text *out, const struct timeline_points *points);
/* What comes after `whole_until_epoch_s` is marked as not known yet, and not drawn. */
void plot_cores_in_use(
    struct text *out, const struct timeline_points *points, double whole_until_epoch_s);
/* The largest, which come first and must have some core time. `names` are escaped for HTML. */
void plot_vos(struct text *out, const struct tallies *vos, const struct strings *names);

/* How the core time of a row by cores is spread over efficiencies. It must have measured some. */
void plot_distribution(struct text *out, const struct tally *row);
