#include "gateway/log.h"

#include <stdio.h>
#include <syslog.h>

/* Not to standard error, which a gateway may never read: a full pipe would stop the writer. */
void gateway_log(const struct site *site, const char *occasion, const struct diags *d)
{
	const char *path = site->gateway_log_file.text;
	FILE *log = path && d->count ? fopen(path, "ae") : NULL;
	FOR_EACH (diag, d) {
		const char *line = arena_printf(d->arena, "%s: %s [%s]", occasion,
		    string_printable(d->arena, diag->message), diag->code);
		if (log)
			fprintf(log, "%s\n", line);
		else
			syslog(LOG_USER | LOG_WARNING, "%s", line);
	}
	if (log)
		fclose(log);
}
