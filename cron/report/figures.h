/* Figures as people read them, for the table and the page. NAN becomes a dash. */
#pragma once

#include "cron/report/summary.h"

/* "1,234,567" */
const char *figure_count(struct arena *a, double count);
const char *figure_hours(struct arena *a, double duration_s);
const char *figure_percent(struct arena *a, double fraction);
/* "40 s", "12 min", "3.5 h", "2.1 d" */
const char *figure_span(struct arena *a, double duration_s);
/* Local time in strftime's format. */
const char *figure_time(struct arena *a, double epoch_s, const char *format);

/* Which jobs the report covers. */
const char *figure_period(struct arena *a, const struct summary *summary);
/* One sentence for each kind of record that the figures leave out. */
struct strings figure_omissions(struct arena *a, const struct summary *summary);

enum { TALLY_COLUMNS = 7, EFFICIENCY_COLUMN = 3, WORST_COLUMNS = 8, WORST_TEXT_COLUMNS = 4 };
extern const char *const tally_headings[TALLY_COLUMNS];
extern const char *const worst_headings[WORST_COLUMNS];
/* Add one cell for each heading. Names are as the accounting has them. */
void figure_tally_cells(struct arena *a, const struct tally *tally, struct strings *cells);
void figure_worst_cells(struct arena *a, const struct worst_job *job, struct strings *cells);
