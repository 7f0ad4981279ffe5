#include "base/diag.h"

#include <string.h>

#include "base/text.h"

enum {
	MAX_KEPT = 100,
	MESSAGE_MAX_BYTES = 1500,
	SHOWN_BEFORE_BYTES = 60, /* of a long line, around the caret */
	SHOWN_BYTES = 160,
};

const char *const severity_names[] = { "note", "warning", "error" };

/* Counts a diagnostic, and says whether there is room for it. */
static bool admit(struct diags *d, enum severity severity)
{
	bool is_first_error = severity == SEVERITY_ERROR && d->error_count++ == 0;
	bool has_room = d->count < MAX_KEPT || is_first_error;
	d->dropped_count += !has_room;
	return has_room;
}

static const char *shortened(struct arena *a, const char *message)
{
	if (strnlen(message, MESSAGE_MAX_BYTES + 1) <= MESSAGE_MAX_BYTES)
		return message;
	return arena_printf(a, "%.*s...", MESSAGE_MAX_BYTES, message);
}

__attribute__((format(printf, 5, 0))) static void add(struct diags *d, enum severity severity,
    struct span at, const char *code, const char *format, va_list arguments)
{
	struct diag diag = { .severity = severity, .at = at, .code = code };
	if (severity == SEVERITY_WARNING && d->warnings_are_errors)
		diag.severity = SEVERITY_ERROR;
	if (!admit(d, diag.severity))
		return;
	diag.message = shortened(d->arena, arena_vprintf(d->arena, format, arguments));
	VECTOR_PUSH(d->arena, d, diag);
}

#define ADD_WITH_ARGUMENTS(severity) \
	va_list arguments; \
	va_start(arguments, format); \
	add(d, (severity), at, code, format, arguments); \
	va_end(arguments)

bool diag_error(struct diags *d, struct span at, const char *code, const char *format, ...)
{
	ADD_WITH_ARGUMENTS(SEVERITY_ERROR);
	return false;
}

void diag_refusal(struct diags *d, struct span at, const char *code, const char *format, ...)
{
	ADD_WITH_ARGUMENTS(d->refusals_are_warnings ? SEVERITY_WARNING : SEVERITY_ERROR);
}

void diag_warning(struct diags *d, struct span at, const char *code, const char *format, ...)
{
	ADD_WITH_ARGUMENTS(SEVERITY_WARNING);
}

void diag_note(struct diags *d, struct span at, const char *code, const char *format, ...)
{
	ADD_WITH_ARGUMENTS(SEVERITY_NOTE);
}

void diag_hint(struct diags *d, const char *format, ...)
{
	if (!d->count || d->dropped_count)
		return;
	va_list arguments;
	va_start(arguments, format);
	d->items[d->count - 1].hint =
	    shortened(d->arena, arena_vprintf(d->arena, format, arguments));
	va_end(arguments);
}

void diag_reason(struct diags *d, const char *reason)
{
	diag_hint(d, "%s", reason);
	if (d->count && !d->dropped_count)
		d->items[d->count - 1].hint_is_reason = true;
}

struct diags diags_scratch(const struct diags *model)
{
	return (struct diags){
		.arena = model->arena,
		.warnings_are_errors = model->warnings_are_errors,
		.refusals_are_warnings = model->refusals_are_warnings,
	};
}

void diags_add(struct diags *d, const struct diag *diag)
{
	struct diag copy = *diag;
	if (copy.severity == SEVERITY_WARNING && d->warnings_are_errors)
		copy.severity = SEVERITY_ERROR;
	if (admit(d, copy.severity))
		VECTOR_PUSH(d->arena, d, copy);
}

void diags_append(struct diags *d, const struct diags *more)
{
	size_t error_count = d->error_count + more->error_count;
	FOR_EACH (diag, more)
		if (admit(d, diag->severity))
			VECTOR_PUSH(d->arena, d, *diag);
	d->error_count = error_count;
	d->dropped_count += more->dropped_count;
}

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

static void add_source_line(struct text *out, struct span at, struct position position)
{
	const char *text = at.src->text;
	size_t begin = position.line_begin;
	size_t end = position.line_end;
	if (end - begin > SHOWN_BYTES && at.begin - begin > SHOWN_BEFORE_BYTES)
		begin = at.begin - SHOWN_BEFORE_BYTES;
	if (end - begin > SHOWN_BYTES)
		end = begin + SHOWN_BYTES;

	struct text line = { .arena = out->arena };
	struct text marks = { .arena = out->arena };
	if (begin > position.line_begin) {
		text_add(&line, "...");
		text_add(&marks, "   ");
	}
	for (size_t i = begin; i < end; i++) {
		bool is_control = (unsigned char)text[i] < ' ' || text[i] == 0x7f;
		text_add_bytes(&line, is_control ? " " : &text[i], 1);
		if (i < at.begin && !continues_character(text[i]))
			text_add_char(&marks, ' ');
	}
	text_add_char(&marks, '^');
	for (size_t i = at.begin + 1; i < at.end && i < end; i++)
		if (!continues_character(text[i]))
			text_add_char(&marks, '~');
	text_printf(out, "    %s%s\n    %s\n", string_as_utf8(out->arena, text_string(&line)),
	    end < position.line_end ? "..." : "", text_string(&marks));
}

static void add_diag(struct text *out, const struct diag *diag)
{
	struct arena *a = out->arena;
	struct position position = { 0 };
	if (diag->at.src) {
		position = span_position(diag->at);
		text_printf(out, "%s:%zu:%zu", string_printable(a, diag->at.src->name),
		    position.line, position.column);
	} else {
		text_add(out, "cebatch");
	}
	text_printf(out, ": %s: %s [%s]\n", severity_names[diag->severity],
	    string_printable(a, diag->message), diag->code);
	if (position.line_end > position.line_begin)
		add_source_line(out, diag->at, position);
	if (diag->hint)
		text_printf(out, "    %s: %s\n", diag->hint_is_reason ? "because" : "hint",
		    string_printable(a, diag->hint));
}

void diags_print(struct diags *d, FILE *out)
{
	if (!d->count && !d->dropped_count)
		return;
	struct text printed = { .arena = arena_new() };
	FOR_EACH (diag, d)
		add_diag(&printed, diag);
	if (d->dropped_count)
		text_printf(&printed,
		    "cebatch: note: %zu more messages are not shown [more-messages]\n",
		    d->dropped_count);
	fflush(stdout); /* so that the two streams keep their order where they are merged */
	fputs(text_string(&printed), out);
	arena_free(printed.arena);
	d->count = 0;
	d->dropped_count = 0;
}

const char *diags_summary(const struct diags *d)
{
	struct text summary = { .arena = d->arena };
	FOR_EACH (diag, d)
		if (diag->severity == SEVERITY_ERROR)
			text_add_item(&summary, "; ", string_printable(d->arena, diag->message));
	return text_string(&summary);
}
