#include "jdl/parse.h"

#include <string.h>

#include "base/text.h"
#include "jdl/lexer.h"
#include "jdl/literals.h"

static bool run(struct parser *p, int first_token)
{
	p->errors_before = p->diags->error_count;
	struct span start = { p->whole.src, p->whole.begin, p->whole.begin };
	p->upcoming = (struct token){ .kind = first_token, .at = start };
	p->has_upcoming = true;
	p->is_expression = first_token == TOKEN_START_EXPRESSION;
	jdl_scanner_start(p);
	if (setjmp(p->give_up))
		return false;
	return jdlparse(p) == 0 && p->diags->error_count == p->errors_before;
}

static struct parser parser_for(struct arena *a, struct span text, struct diags *d)
{
	return (struct parser){
		.arena = a,
		.diags = d,
		.text = text.src->text + text.begin,
		.length = text.end - text.begin,
		.whole = text,
	};
}

/* Overwrites a string that lacks its closing quote, as in `A = "x;`, with a value of its length. */
static bool mend_open_string(const struct parser *p, char *text)
{
	enum { MAX_REREAD_BYTES = 256 * 1024 }; /* each reading leaves its tree in the arena */
	if (!p->has_open_string || !p->long_string.src || p->length > MAX_REREAD_BYTES)
		return false;
	char *quote = text + p->long_string.begin;
	size_t length = strcspn(quote, "\r\n");
	while (strchr(BLANKS, quote[length - 1]))
		length--;
	if (quote[length - 1] != ';')
		return false;
	memset(quote, ' ', length - 1);
	*quote = '0';
	return true;
}

/* One open string turns all later quotes round, so the rest is read again without it. */
static void find_more_mistakes(struct parser *p, struct diags *d)
{
	enum { MAX_MENDED_STRINGS = 4 };
	char *text = arena_copy(p->arena, p->text, p->length + 1);
	for (int i = 0; i < MAX_MENDED_STRINGS && mend_open_string(p, text); i++) {
		diags_append(d, &p->open_string_error);
		*p->diags = diags_scratch(d);
		*p = parser_for(p->arena, p->whole, p->diags);
		p->text = text;
		run(p, TOKEN_START_RECORD);
	}
	diags_append(d, p->diags);
	/* Nothing else will look into these strings, now that the file is refused. */
	FOR_EACH (string, &p->quoted_expressions)
		if (!d->dropped_count && (*string)->text[strspn((*string)->text, BLANKS)])
			jdl_parse_embedded(p->arena, *string, d);
}

static void sort_by_place(struct diags *d)
{
	for (size_t i = 1; i < d->count; i++) {
		struct diag moved = d->items[i];
		size_t k = i;
		for (; k > 0 && d->items[k - 1].at.begin > moved.at.begin; k--)
			d->items[k] = d->items[k - 1];
		d->items[k] = moved;
	}
}

struct jdl_ad *jdl_parse(struct arena *a, const struct source *src, struct diags *d)
{
	struct diags of_one_reading = diags_scratch(d);
	struct parser p = parser_for(a, span_of_source(src), &of_one_reading);
	if (run(&p, TOKEN_START_RECORD)) {
		p.ad->at = (struct span){ src, 0, 0 };
		return p.ad;
	}
	struct diags mistakes = diags_scratch(d);
	find_more_mistakes(&p, &mistakes);
	sort_by_place(&mistakes);
	diags_append(d, &mistakes);
	return NULL;
}

const struct jdl_node *jdl_parse_expression(struct arena *a, struct span text, struct diags *d)
{
	struct parser p = parser_for(a, text, d);
	return run(&p, TOKEN_START_EXPRESSION) ? p.expression : NULL;
}

/* Decodes the string's literals again, this time noting where each byte came from. */
static void locate_bytes(struct parser *p, const struct jdl_node *string)
{
	size_t room = string->at.end - string->at.begin;
	char *decoded = arena_alloc(p->arena, room);
	uint32_t *origins = arena_alloc(p->arena, room * sizeof *origins);

	p->length = 0;
	FOR_EACH (literal, &string->items) {
		struct span at = (*literal)->at;
		size_t end = p->length +
		    parser_decode_string(at.src->text + at.begin, at.end - at.begin,
		        decoded + p->length, origins + p->length);
		for (; p->length < end; p->length++)
			origins[p->length] += at.begin;
	}
	origins[p->length] = string->at.end - 1;
	p->text = decoded;
	p->origins = origins;
}

const struct jdl_node *jdl_parse_embedded(
    struct arena *a, const struct jdl_node *string, struct diags *d)
{
	struct parser p = {
		.arena = a,
		.diags = d,
		.text = string->text,
		.length = strlen(string->text),
		.whole = string->at,
		.is_computed = string->items.count == 0,
	};
	if (!p.is_computed)
		locate_bytes(&p, string);
	/* A line copied from Requirements brings its semicolon along. */
	while (p.length > 1 && strchr(";" BLANKS, p.text[p.length - 1]))
		p.length--;
	return run(&p, TOKEN_START_EXPRESSION) ? p.expression : NULL;
}
