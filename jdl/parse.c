#include "jdl/parse.h"

#include <string.h>

#include "base/text.h"
#include "jdl/grammar.h"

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

struct jdl_ad *jdl_parse(struct arena *a, const struct source *src, struct diags *d)
{
	struct parser p = parser_for(a, span_of_source(src), d);
	if (!run(&p, TOKEN_START_RECORD))
		return NULL;
	p.ad->at = (struct span){ src, 0, 0 };
	return p.ad;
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
