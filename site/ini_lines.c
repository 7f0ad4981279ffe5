/*
 * inih gives no line numbers, cuts long lines and takes an indented key for a continuation. So it
 * is fed each line only up to its =, without indentation, and the value is taken from the file.
 */
#include "site/ini_lines.h"

#include <ini.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

struct reader {
	struct arena *arena;
	struct diags *diags;
	const struct source *src;
	char *text; /* of src; comments inside values are blanked */
	size_t offset;
	struct span header;
	struct span key;
	struct span value;
	bool awaits_handler;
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

/* inih would drop whatever follows the bracket. */
static void check_header(struct reader *r)
{
	const char *start = r->text + r->header.begin;
	const char *bracket = memchr(start, ']', r->header.end - r->header.begin);
	if (!bracket) {
		report_line(r, r->header);
		return;
	}
	struct span rest = trimmed_span(r, (size_t)(bracket + 1 - r->text), r->header.end);
	if (rest.begin < rest.end && !strchr(";#", r->text[rest.begin])) {
		diag_error(r->diags, rest, "syntax", "nothing but a comment may follow a header");
		diag_hint(r->diags, "put each key on a line of its own");
	}
}

static char *next_line(char *line, int room_bytes, void *stream)
{
	struct reader *r = stream;
	if (r->awaits_handler)
		report_line(r, r->key);
	r->offset += strspn(r->text + r->offset, BLANKS "\x1a");
	const char *start = r->text + r->offset;
	if (!*start)
		return NULL;

	size_t begin = r->offset;
	size_t length = strcspn(start, "\r\n");
	size_t key_length = strcspn(start, "=:\r\n");
	r->offset += length;
	r->awaits_handler = !strchr("[;#", *start);
	if (*start == '[') {
		r->header = trimmed_span(r, begin, r->offset);
		check_header(r);
	} else if (r->awaits_handler) {
		r->key = trimmed_span(r, begin, begin + key_length);
		if (key_length < length) {
			r->value = read_value(r, begin + key_length + 1);
			length = key_length + 1;
		}
	}
	snprintf(line, (size_t)room_bytes, "%.*s", (int)length, start);
	return line;
}

static int add_entry(void *stream, const char *section, const char *key, const char *cut_value)
{
	(void)cut_value;
	struct reader *r = stream;
	r->awaits_handler = false;
	VECTOR_PUSH(r->arena, &r->entries,
	    (struct ini_entry){
	        .section = arena_strdup(r->arena, section),
	        .section_at = r->header,
	        .key = arena_strdup(r->arena, key),
	        .key_at = r->key,
	        .value = r->value,
	    });
	return true;
}

struct ini_entries ini_entries_read(struct arena *a, const struct source *file, struct diags *d)
{
	struct reader r = { .arena = a, .diags = d, .text = arena_strdup(a, file->text) };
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
	ini_parse_stream(next_line, &r, add_entry, &r);
	return r.entries;
}
