#include "base/metrics.h"

/* A stray byte is spelt out, so that two names in Latin-1 do not become the same series. */
static const char *label_value(struct arena *a, const char *name)
{
	struct text value = { .arena = a };
	while (*name) {
		size_t length = utf8_character_length(name);
		unsigned char first = (unsigned char)*name;
		if (first == '\\' || first == '"')
			text_printf(&value, "\\%c", first);
		else if (!length || first < ' ')
			text_printf(&value, "\\\\x%02x", first);
		else
			text_add_bytes(&value, name, length);
		name += length ? length : 1;
	}
	return text_string(&value);
}

void metrics_add_gauge(struct text *out, const char *family, const char *help)
{
	text_printf(out, "# HELP %s %s\n# TYPE %s gauge\n", family, help, family);
}

const char *metrics_label(struct arena *a, const char *name, const char *value)
{
	return arena_printf(a, "%s=\"%s\"", name, label_value(a, value));
}

void metrics_add_sample(struct text *out, const char *family, const char *labels, double value)
{
	text_add(out, family);
	if (labels)
		text_printf(out, "{%s}", labels);
	text_printf(out, " %.12g\n", value);
}
