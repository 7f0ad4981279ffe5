#include "site/ini_lines.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"

struct reader {
	struct arena *arena;
	struct diags *diags;
	const struct source *src;
	char *text; /* of src; comments inside values are blanked */
	size_t offset;
	const char *section;
	struct span header;
	struct span key;
	struct ini_entries entries;
};

static struct span trimmed_span(const struct reader *r, size_t begin, size_t end)
{
	while (begin < end && strchr(BLANKS, r->text[begin]))
		begin++;
	while (end > begin && strchr(BLANKS, r->text[end - 1]))
		end--;
	return (struct span){ r->src, (uint32_t)begin, (uint32_t)end };
}

/* The value is a sentence, in which "wide; see #12" holds no comment and brackets need not pair. */
static bool is_message(const struct reader *r)
{
	static const char key[] = "refuse";
	return r->key.end - r->key.begin == strlen(key) &&
	    strncasecmp(r->text + r->key.begin, key, strlen(key)) == 0;
}

static bool starts_comment(const struct reader *r, size_t at, size_t value_begin)
{
	const char *c = r->text + at;
	if (*c != '#' && *c != ';')
		return false;
	bool follows_blank = strchr(BLANKS, c[-1]) != NULL;
	bool precedes_blank = strchr(BLANKS, c[1]) != NULL;
	if (*c == '#')
		return at > value_begin && follows_blank && (precedes_blank || !is_message(r));
	if (is_message(r))
		return follows_blank || (c[-1] == '"' && r->text[value_begin] == '"');
	return follows_blank || precedes_blank;
}

static const char *skip_comments(const char *c)
{
	for (c += strspn(c, BLANKS); *c == ';' || *c == '#'; c += strspn(c, BLANKS))
		c += strcspn(c, "\r\n");
	return c;
}

static bool starts_entry(const char *line)
{
	size_t name_length = strspn(line, LETTERS DIGITS "_ \t");
	return *line == '[' ||
	    (name_length && line[name_length] == '=' && !strchr("=?!", line[name_length + 1]));
}

static bool is_logical_operator(const char *c)
{
	return string_starts_with(c, "&&") || string_starts_with(c, "||");
}

/* A value goes on over the next line while a bracket is open, around && and ||, and after a \. */
static struct span read_value(struct reader *r, size_t begin)
{
	int open_brackets = 0;
	bool is_quoted = false;
	bool is_unfinished = false;
	const char *next_text = NULL;
	size_t at = begin + strspn(r->text + begin, " \t");
	begin = at;

	for (; r->text[at]; at++) {
		char *c = r->text + at;
		if (!is_quoted && starts_comment(r, at, begin))
			memset(c, ' ', strcspn(c, "\r\n"));
		if (*c == '\r' || *c == '\n') {
			if (next_text && c < next_text)
				continue;
			next_text = skip_comments(c);
			bool goes_on =
			    open_brackets > 0 || is_unfinished || is_logical_operator(next_text);
			if (!goes_on || is_quoted || is_message(r) || starts_entry(next_text))
				break;
		} else if (*c == '\\' && !is_quoted && strchr("\r\n", c[1])) {
			*c = ' ';
			is_unfinished = true;
		} else if (is_quoted && *c == '\\' && c[1] && strchr("\"\\", c[1])) {
			at++;
		} else if (*c == '"') {
			is_quoted = !is_quoted;
		} else if (!is_quoted) {
			open_brackets += (*c == '(' || *c == '{') - (*c == ')' || *c == '}');
		}
		if (!strchr(BLANKS, *c))
			is_unfinished = is_logical_operator(c - 1);
	}
	r->offset = at;
	return trimmed_span(r, begin, at);
}

static void report_line(struct reader *r, struct span line)
{
	diag_error(r->diags, line, "syntax", "expected [section] or key = value");
	diag_hint(r->diags, "a comment starts with ; or #");
}

static const char *text_of(const struct reader *r, struct span at)
{
	return arena_strndup(r->arena, r->text + at.begin, at.end - at.begin);
}

/* The first of `marks` in the line, or the line's end if there is none before a comment. */
static size_t find_mark(const struct reader *r, struct span line, const char *marks)
{
	for (size_t at = line.begin + 1; at < line.end; at++) {
		if (strchr(marks, r->text[at]))
			return at;
		if (r->text[at] == ';' && strchr(BLANKS, r->text[at - 1]))
			break;
	}
	return line.end;
}

static void read_header(struct reader *r, struct span line)
{
	size_t bracket = find_mark(r, line, "]");
	r->header = line;
	if (bracket == line.end) {
		report_line(r, line);
		return;
	}
	r->section = text_of(r, trimmed_span(r, line.begin + 1, bracket));
	struct span rest = trimmed_span(r, bracket + 1, line.end);
	if (rest.begin < rest.end && !strchr(";#", r->text[rest.begin])) {
		diag_error(r->diags, rest, "syntax", "nothing but a comment may follow a header");
		diag_hint(r->diags, "put each key on a line of its own");
	}
}

static void read_entry(struct reader *r, struct span line)
{
	size_t equals = find_mark(r, line, "=:");
	if (equals == line.end) {
		report_line(r, line);
		return;
	}
	r->key = trimmed_span(r, line.begin, equals);
	struct ini_entry entry = {
		.section = r->section,
		.section_at = r->header,
		.key = text_of(r, r->key),
		.key_at = r->key,
		.value = read_value(r, equals + 1),
	};
	VECTOR_PUSH(r->arena, &r->entries, entry);
}

static bool read_line(struct reader *r)
{
	size_t begin = r->offset + strspn(r->text + r->offset, BLANKS "\x1a");
	char first = r->text[begin];
	r->offset = begin + strcspn(r->text + begin, "\r\n");
	if (first == '[')
		read_header(r, trimmed_span(r, begin, r->offset));
	else if (first && first != ';' && first != '#')
		read_entry(r, trimmed_span(r, begin, r->offset));
	return first != '\0';
}

struct ini_entries ini_entries_read(struct arena *a, const struct source *file, struct diags *d)
{
	struct reader r = {
		.arena = a, .diags = d, .text = arena_strdup(a, file->text), .section = ""
	};
	r.src = source_from_text(a, file->name, r.text);
	if (r.src->length < file->length) {
		uint32_t at = (uint32_t)r.src->length;
		diag_error(d, (struct span){ r.src, at, at }, "bad-character",
		    "the file holds a NUL byte");
		diag_hint(d, "save it as plain text in UTF-8");
		return r.entries;
	}
	/* Text pasted from a web page has no-break spaces. */
	for (char *c = strstr(r.text, "\xc2\xa0"); c; c = strstr(c, "\xc2\xa0"))
		memset(c, ' ', 2);
	while (read_line(&r))
		continue;
	return r.entries;
}
