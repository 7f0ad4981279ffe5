#include "jdl/tokens.h"

#include "jdl/lexer.h"

struct span parser_advance(struct parser *p, size_t length)
{
	size_t begin = p->offset;
	p->offset += length;
	if (p->is_computed)
		return p->whole;
	if (p->origins)
		return (struct span){ p->whole.src, p->origins[begin], p->origins[p->offset] };
	return (struct span){ p->whole.src, p->whole.begin + (uint32_t)begin,
		p->whole.begin + (uint32_t)p->offset };
}

static struct token scan(struct parser *p)
{
	JDLSTYPE value = { 0 };
	struct token token = { 0 };
	token.kind = jdl_scan(&value, &token.at, p->scanner);
	token.node = value.node;
	if (token.kind != TOKEN_END && ++p->token_count > JDL_MAX_TOKENS) {
		diag_error(p->diags, token.at, "too-large",
		    "there are more than %d names, values and signs", JDL_MAX_TOKENS);
		longjmp(p->give_up, 1);
	}
	/* Mistakes that nobody will be shown are not worth finding. */
	if (p->diags->dropped_count && p->diags->error_count > p->errors_before)
		longjmp(p->give_up, 1);
	return token;
}

int jdllex(JDLSTYPE *value, JDLLTYPE *at, struct parser *p)
{
	p->previous = p->current;
	p->current = p->has_upcoming ? p->upcoming : scan(p);
	p->has_upcoming = p->current.kind == TOKEN_NAME;
	if (p->has_upcoming) {
		p->upcoming = scan(p);
		/* In other.X = 1 the mistake is the =, not the X. */
		if (p->upcoming.kind == '=' && p->previous.kind != '.')
			p->current.kind = TOKEN_KEY;
	}
	value->node = p->current.node;
	*at = p->current.at;
	return p->current.kind;
}
