/* Preloaded, appends a program's syslog messages to $SYSLOG_FILE. It needs no privilege. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void append(const char *format, va_list arguments)
{
	const char *path = getenv("SYSLOG_FILE");
	FILE *file = path ? fopen(path, "ae") : NULL;
	if (!file)
		abort();
	vfprintf(file, format, arguments);
	fputc('\n', file);
	fclose(file);
}

void syslog(int priority, const char *format, ...);
void syslog(int priority, const char *format, ...)
{
	(void)priority;
	va_list arguments;
	va_start(arguments, format);
	append(format, arguments);
	va_end(arguments);
}

/* What a fortified build calls. */
void fortified_syslog(int priority, int flag, const char *format, ...) __asm__("__syslog_chk");
void fortified_syslog(int priority, int flag, const char *format, ...)
{
	(void)priority, (void)flag;
	va_list arguments;
	va_start(arguments, format);
	append(format, arguments);
	va_end(arguments);
}
