#include "jdl/dirac_syntax.h"

#include "base/text.h"

#define NAME_BYTES LETTERS DIGITS "_.-"
#define LINE_ENDS "\r\n"

struct splitter {
	struct arena *arena;
	struct diags *diags;
	const struct source *src;
	const char *rest;
	bool has_brackets; /* the record is open, and a ] will close it */
};

struct value {
	struct text text;
	const char *end;        /* after the last byte that is no blank */
	const char *open_quote; /* NULL outside quotes */
	const char *open_brace; /* the outermost */
	size_t braces;
	size_t brackets;
};

static struct span span_at(const struct splitter *s, const char *begin, size_t length)
{
	uint32_t offset = (uint32_t)(begin - s->src->text);
	return (struct span){ s->src, offset, offset + (uint32_t)length };
}

/* Editors also leave no-break spaces, stray byte-order marks and DOS's end of file. */
static size_t blank_length(const char *text)
{
	if (*text && strchr(BLANKS "\f\v\x1a", *text))
		return 1;
	if (strncmp(text, "\xc2\xa0", 2) == 0)
		return 2;
	return strncmp(text, "\xe2\x80\x8b", 3) == 0 || strncmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3
	                                                                                       : 0;
}

static const char *after_blanks(const char *text)
{
	for (size_t length; (length = blank_length(text));)
		text += length;
	return text;
}

static const char *after_line(const char *text)
{
	return text + strcspn(text, LINE_ENDS);
}

static bool starts_attribute(const char *text)
{
	size_t length = strspn(text, NAME_BYTES);
	return length && text[length + strspn(text + length, " \t")] == '=';
}

/* DIRAC knows only whole lines of #. It takes any other comment for part of the next name. */
static void skip_to_name(struct splitter *s)
{
	bool is_line_start = s->rest == s->src->text;
	for (;;) {
		const char *next = after_blanks(s->rest);
		for (; s->rest < next; s->rest++)
			is_line_start |= strchr(LINE_ENDS, *s->rest) != NULL;
		if (*next != '#' && strncmp(next, "//", 2) != 0)
			return;
		s->rest = after_line(next);
		if (*next != '#' || !is_line_start)
			diag_note(s->diags, span_at(s, next, 1), "dirac-differs",
			    "this is read as a comment, but DIRAC itself would lose the next "
			    "attribute over it");
	}
}

/* At a line break inside a value. False if the next line is plainly another attribute. */
static bool join_lines(struct splitter *s, struct value *v)
{
	const char *next = after_blanks(s->rest);
	while (*next == '#')
		next = after_blanks(after_line(next));
	if (v->text.length && !v->brackets && starts_attribute(next)) {
		if (v->open_quote ? v->end[-1] == ';' : !v->braces) {
			s->rest = next;
			return false;
		}
	}
	/* The indentation stays, as it does in DIRAC. */
	s->rest = next;
	while (!strchr(LINE_ENDS, s->rest[-1]) && strchr(" \t", s->rest[-1]))
		s->rest--;
	text_add_bytes(&v->text, s->rest, v->text.length ? (size_t)(next - s->rest) : 0);
	s->rest = next;
	return true;
}

static void take_byte(struct splitter *s, struct value *v)
{
	char c = *s->rest;
	if (c == '"') {
		v->open_quote = v->open_quote ? NULL : s->rest;
	} else if (!v->open_quote) {
		if (c == '{' && v->braces++ == 0)
			v->open_brace = s->rest;
		v->braces -= c == '}' && v->braces;
		v->brackets += c == '[';
		v->brackets -= c == ']' && v->brackets;
	}
	text_add_char(&v->text, c);
	v->end = ++s->rest;
}

static bool is_at_value_end(const struct splitter *s, const struct value *v)
{
	return !*s->rest ||
	    (!v->open_quote && !v->brackets &&
	        (*s->rest == ';' || (*s->rest == ']' && s->has_brackets)));
}

/* Text after a list is the next attribute, which would be lost in the last entry. */
static bool is_past_list(const struct value *v)
{
	return v->open_brace && !v->braces && *text_string(&v->text) == '{';
}

static void report_open_ends(struct splitter *s, const struct value *v, bool is_cut_short)
{
	if (v->open_quote)
		diag_error(s->diags, span_at(s, v->open_quote, 1), "unclosed-string",
		    "this string is never closed");
	else if (v->braces)
		diag_error(
		    s->diags, span_at(s, v->open_brace, 1), "syntax", "this { is never closed");
	else if (v->brackets)
		diag_error(s->diags, span_at(s, v->end - 1, 1), "syntax",
		    "a [ in this value is never closed");
	else if (is_cut_short)
		diag_error(s->diags, span_at(s, v->end - 1, 1), "missing-semicolon",
		    "a ; is missing after this value");
}

static const struct jdl_node *take_value(struct splitter *s)
{
	struct value v = { .text.arena = s->arena, .end = s->rest };
	const char *begin = after_blanks(s->rest);
	bool is_cut_short = false;
	while (!is_cut_short && !is_at_value_end(s, &v)) {
		size_t blank = blank_length(s->rest);
		if (strchr(LINE_ENDS, *s->rest)) {
			is_cut_short = !join_lines(s, &v);
		} else if (blank && !v.open_quote) {
			text_add(&v.text, v.text.length ? " " : "");
			s->rest += blank;
		} else if (blank == 1) {
			text_add_char(&v.text, *s->rest++);
		} else if (is_past_list(&v)) {
			is_cut_short = true;
		} else {
			take_byte(s, &v);
		}
	}
	report_open_ends(s, &v, is_cut_short);
	begin = begin < v.end ? begin : v.end;
	return jdl_string_new(s->arena, string_trim(s->arena, text_string(&v.text)),
	    span_at(s, begin, (size_t)(v.end - begin)));
}

static void take_attribute(struct splitter *s, struct jdl_ad *record)
{
	const char *name = s->rest;
	size_t length = strspn(name, NAME_BYTES);
	const char *equals = after_blanks(name + length);
	if (!length || *equals != '=') {
		diag_error(s->diags, span_at(s, name, length ? length : 1), "syntax",
		    "expected a name and =");
		s->rest += 1 + strcspn(name + 1, ";" LINE_ENDS);
		return;
	}
	s->rest = equals + 1;
	const struct jdl_node *value = take_value(s);
	jdl_ad_add(record, span_at(s, name, length), arena_strndup(s->arena, name, length), value);
}

struct jdl_ad *dirac_record_new(struct arena *a, struct span at)
{
	struct jdl_ad *record = jdl_ad_new(a);
	record->by_name.ignores_case = false;
	record->at = at;
	return record;
}

static void check_end(struct splitter *s, const char *first)
{
	if (s->has_brackets && *s->rest != ']') {
		diag_error(s->diags, span_at(s, first, 1), "syntax", "this [ is never closed");
		return;
	}
	s->rest += s->has_brackets;
	skip_to_name(s);
	s->rest = after_blanks(s->rest + (*s->rest == ';'));
	if (*s->rest)
		diag_error(s->diags, span_at(s, s->rest, 1), "syntax",
		    "nothing may follow the ] that ends the job");
}

struct jdl_ad *dirac_parse(struct arena *a, const struct source *src, struct diags *d)
{
	struct splitter s = { a, d, src, src->text, false };
	struct jdl_ad *record = dirac_record_new(a, (struct span){ src, 0, 0 });
	if (strlen(src->text) < src->length) {
		diag_error(d, span_at(&s, src->text + strlen(src->text), 1), "bad-character",
		    "a job cannot hold a NUL byte");
		return record;
	}
	skip_to_name(&s);
	const char *first = s.rest;
	s.has_brackets = *first == '[';
	s.rest += s.has_brackets;
	for (skip_to_name(&s); *s.rest && !(s.has_brackets && *s.rest == ']'); skip_to_name(&s)) {
		if (d->error_count && d->dropped_count)
			return record;
		if (*s.rest == ';') {
			s.rest++;
		} else if (record->count < DIRAC_MAX_ATTRIBUTES) {
			take_attribute(&s, record);
		} else {
			diag_error(d, span_at(&s, s.rest, 1), "too-large",
			    "a DIRAC job may have %d attributes", DIRAC_MAX_ATTRIBUTES);
			return record;
		}
	}
	check_end(&s, first);
	return record;
}
