#include "gateway/log.h"

#include <stdio.h>
#include <syslog.h>
#include <time.h>

#include "base/moment.h"
#include "base/pairs.h"

/* Not to standard error, which a gateway may never read: a full pipe would stop the writer. */
void gateway_log(const struct site *site, const char *occasion, const struct diags *d)
{
	struct arena *a = d->arena;
	const char *path = site->gateway_log_file.text;
	FILE *log = path && d->count ? fopen(path, "ae") : NULL;
	FOR_EACH (diag, d) {
		const char *message = diag->at.src && string_equals(occasion, RELOAD_OCCASION)
		    ? arena_printf(a, "%s: %s", span_place(a, diag->at), diag->message)
		    : diag->message;
		struct pairs fields = { .arena = a };
		pairs_set(&fields, "user", caller_user(site->caller));
		if (log) {
			fprintf(log, "%s %s %s: %s [%s]\n", moment_utc(a, time(NULL)),
			    pairs_for_log(&fields), string_printable(a, occasion),
			    string_printable(a, message), diag->code);
			fflush(log); /* so that no line is torn by another process's */
			continue;
		}
		/* Beside the lines that trace jobs, no text may pass for a field. */
		pairs_set(&fields, "code", diag->code);
		pairs_set(&fields, "occasion", occasion);
		pairs_set(&fields, "message", message);
		syslog(LOG_USER | LOG_WARNING, "warning %s", pairs_for_log(&fields));
	}
	if (log)
		fclose(log);
}
