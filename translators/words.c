#include "translators/words.h"

#include <string.h>

struct splitter {
	struct arena *arena;
	const char *rest;
	struct word word;
	bool has_no_break_space; /* unquoted, where it looks like a blank between words */
	char shell_syntax;       /* the first character that only a shell would act on */
};

static size_t name_length(const char *text)
{
	return *text && strchr(LETTERS "_", *text) ? strspn(text, LETTERS DIGITS "_") : 0;
}

bool is_variable_name(const char *name)
{
	return *name && !name[name_length(name)];
}

static void add_piece(struct splitter *s, enum piece_kind kind, const char *text, size_t length)
{
	VECTOR_PUSH(
	    s->arena, &s->word, (struct piece){ kind, arena_strndup(s->arena, text, length) });
}

static void take(struct splitter *s, enum piece_kind kind, size_t length)
{
	add_piece(s, kind, s->rest, length);
	s->rest += length;
}

/* At a $: takes the variable, or else the $ as text. */
static void take_dollar(struct splitter *s, enum piece_kind kind)
{
	size_t brace_length = s->rest[1] == '{';
	const char *name = s->rest + 1 + brace_length;
	size_t length = name_length(name);
	if (!length || (brace_length && name[length] != '}')) {
		take(s, PIECE_QUOTED, 1);
		return;
	}
	add_piece(s, kind, name, length);
	s->rest = name + length + brace_length;
}

/* At a backslash, which protects the next character. Before a line break both vanish. */
static void take_escaped(struct splitter *s)
{
	if (s->rest[1])
		s->rest++;
	if (*s->rest == '\n')
		s->rest++;
	else
		take(s, PIECE_QUOTED, 1);
}

static bool take_double_quoted(struct splitter *s)
{
	s->rest++;
	if (*s->rest == '"')
		add_piece(s, PIECE_QUOTED, "", 0);
	while (*s->rest && *s->rest != '"') {
		if (*s->rest == '$')
			take_dollar(s, PIECE_VARIABLE);
		else if (*s->rest == '\\' && s->rest[1] && strchr("$`\"\\\n", s->rest[1]))
			take_escaped(s);
		else
			take(s, PIECE_QUOTED, 1 + strcspn(s->rest + 1, "\"$\\"));
	}
	return *s->rest && *s->rest++;
}

static bool take_single_quoted(struct splitter *s)
{
	s->rest++;
	take(s, PIECE_QUOTED, strcspn(s->rest, "'"));
	return *s->rest && *s->rest++;
}

static void take_unquoted(struct splitter *s)
{
	const char *start = s->rest;
	if (*start == '$') {
		take_dollar(s, PIECE_SPLIT_VARIABLE);
		if (s->rest == start + 1 && *s->rest && strchr("({", *s->rest) && !s->shell_syntax)
			s->shell_syntax = '$';
		return;
	}
	take(s, PIECE_BARE, strcspn(start, " \t\n'\"\\$"));
	const char *taken = s->word.items[s->word.count - 1].text;
	s->has_no_break_space |= strstr(taken, "\xc2\xa0") != NULL;
	const char *syntax = strpbrk(taken, ";&|<>`");
	if (syntax && !s->shell_syntax)
		s->shell_syntax = *syntax;
}

/* Returns the quote that is never closed, or 0. */
static char take_word(struct splitter *s)
{
	s->word = (struct word){ 0 };
	while (*s->rest && !strchr(" \t\n", *s->rest)) {
		char first = *s->rest;
		if (first == '\\')
			take_escaped(s);
		else if (first != '"' && first != '\'')
			take_unquoted(s);
		else if (!(first == '"' ? take_double_quoted(s) : take_single_quoted(s)))
			return first;
	}
	return 0;
}

bool words_split(struct arena *a, const char *text, struct span at, bool warns_of_shell_syntax,
    struct words *words, struct diags *d)
{
	struct splitter s = { .arena = a, .rest = text };
	while (*(s.rest += strspn(s.rest, " \t\n"))) {
		char open_quote = take_word(&s);
		if (open_quote) {
			diag_error(d, at, "unclosed-quote",
			    "the arguments open a %c and never close it", open_quote);
			diag_hint(d,
			    "to pass the character itself, put it inside the other kind of quotes");
			return false;
		}
		if (s.word.count)
			VECTOR_PUSH(a, words, s.word);
	}
	if (s.has_no_break_space) {
		diag_warning(d, at, "bad-character",
		    "the arguments hold a no-break space, which does not separate them");
		diag_hint(d, "type a plain space, or quote it to keep it");
	}
	if (s.shell_syntax && warns_of_shell_syntax) {
		diag_warning(d, at, "shell-syntax",
		    "the unquoted %c is passed to the program as text; no shell acts on it",
		    s.shell_syntax);
		diag_hint(d, "quote it to say so, or run /bin/sh -c '...'");
	}
	return true;
}

struct word word_literal(struct arena *a, const char *text)
{
	struct word word = { 0 };
	VECTOR_PUSH(a, &word, (struct piece){ PIECE_QUOTED, text });
	return word;
}

struct word word_with_variables(struct arena *a, const char *text)
{
	if (!strchr(text, '$'))
		return word_literal(a, text);
	struct splitter s = { .arena = a, .rest = text };
	while (*s.rest) {
		if (*s.rest == '$')
			take_dollar(&s, PIECE_VARIABLE);
		else
			take(&s, PIECE_QUOTED, strcspn(s.rest, "$"));
	}
	return s.word;
}

const char *word_text(struct arena *a, const struct word *word)
{
	if (word->count == 1 && word->items[0].kind <= PIECE_BARE)
		return word->items[0].text;

	struct text shown = { .arena = a };
	for (size_t i = 0; i < word->count; i++) {
		const struct piece *piece = &word->items[i];
		bool runs_on = i + 1 < word->count && piece[1].kind <= PIECE_BARE &&
		    strspn(piece[1].text, LETTERS DIGITS "_");
		if (piece->kind <= PIECE_BARE)
			text_add(&shown, piece->text);
		else
			text_printf(&shown, runs_on ? "${%s}" : "$%s", piece->text);
	}
	return text_string(&shown);
}
