#include "base/source.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"

enum { MILESTONE_BYTES = 1024 };

/* From the position at offset `from` to the one at `to`. */
static struct position advance(
    const struct source *src, struct position position, size_t from, size_t to)
{
	const char *text = src->text;
	for (size_t i = from; i < to; i++) {
		position.column += (text[i] & 0xc0) != 0x80;
		if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n')) {
			position.line++;
			position.column = 1;
			position.line_begin = i + 1;
		}
	}
	if (position.line_end <= to)
		position.line_end = to + strcspn(text + to, "\r\n");
	return position;
}

/* Without them, a message about each of many jobs or rules would take quadratic time. */
static const struct source *add_milestones(struct arena *a, struct source *src)
{
	size_t last = src->length / MILESTONE_BYTES;
	if (last < 8)
		return src;
	struct position *milestones = arena_alloc(a, (last + 1) * sizeof *milestones);
	milestones[0] = span_position((struct span){ .src = src });
	for (size_t i = 0; i < last; i++)
		milestones[i + 1] =
		    advance(src, milestones[i], i * MILESTONE_BYTES, (i + 1) * MILESTONE_BYTES);
	src->milestones = milestones;
	return src;
}

const struct source *source_from_text(struct arena *a, const char *name, const char *text)
{
	struct source src = { .name = name, .text = text, .length = strlen(text) };
	return add_milestones(a, arena_copy(a, &src, sizeof src));
}

static bool convert_utf16(struct arena *a, struct source *src)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)converter == -1)
		return false;

	char *in = (char *)src->text;
	size_t room_bytes = src->length * 2;
	char *converted = arena_alloc(a, room_bytes + 1);
	char *out = converted;
	bool ok = iconv(converter, &in, &src->length, &out, &room_bytes) != (size_t)-1;
	iconv_close(converter);
	src->text = converted;
	src->length = (size_t)(out - converted);
	errno = EILSEQ;
	return ok;
}

const struct source *source_read(struct arena *a, const char *path)
{
	struct source *src = ARENA_NEW(a, struct source);
	bool is_stdin = string_equals(path, "-");
	src->name = is_stdin ? "<stdin>" : path;
	src->text = is_stdin ? file_read_descriptor(a, STDIN_FILENO, SOURCE_MAX_BYTES, &src->length)
	                     : file_read(a, path, SOURCE_MAX_BYTES, &src->length);
	if (!src->text)
		return NULL;

	bool is_utf16 =
	    string_starts_with(src->text, "\xff\xfe") || string_starts_with(src->text, "\xfe\xff");
	if (is_utf16 && !convert_utf16(a, src))
		return NULL;
	if (string_starts_with(src->text, BYTE_ORDER_MARK)) {
		src->text += 3;
		src->length -= 3;
	}
	return add_milestones(a, src);
}

struct span span_of_source(const struct source *src)
{
	return (struct span){ src, 0, (uint32_t)src->length };
}

struct span span_join(struct span first, struct span last)
{
	if (first.src == last.src && last.end > first.end)
		first.end = last.end;
	return first;
}

struct position span_position(struct span at)
{
	if (!at.src->milestones)
		return advance(at.src, (struct position){ .line = 1, .column = 1 }, 0, at.begin);
	size_t passed = at.begin / MILESTONE_BYTES;
	return advance(at.src, at.src->milestones[passed], passed * MILESTONE_BYTES, at.begin);
}

const char *span_excerpt(struct arena *a, struct span at)
{
	enum { ENOUGH_BYTES = 400 };
	if (!at.src)
		return "";
	size_t length = at.end - at.begin < ENOUGH_BYTES ? at.end - at.begin : ENOUGH_BYTES;
	struct strings words =
	    strings_split(a, arena_strndup(a, at.src->text + at.begin, length), BLANKS);
	return string_excerpt(a, strings_join(a, &words, " "));
}

const char *span_place(struct arena *a, struct span at)
{
	if (!at.src)
		return "built in";
	return arena_printf(a, "%s:%zu", at.src->name, span_position(at).line);
}
