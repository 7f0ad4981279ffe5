%top{
#include "jdl/lexer.h"
#include "jdl/literals.h"
#include "jdl/syntax_errors.h"
#include "jdl/tokens.h"

#define YYSTYPE JDLSTYPE
#define YYLTYPE JDLLTYPE
#define YY_DECL int jdl_scan(JDLSTYPE *yylval_param, JDLLTYPE *yylloc_param, yyscan_t yyscanner)
#define YY_USER_ACTION *yylloc = parser_advance(yyextra, (size_t)yyleng);
#define YY_FATAL_ERROR(message) out_of_memory()
}

%option reentrant bison-bridge bison-locations prefix="jdl" extra-type="struct parser *"
%option nodefault noyywrap nounput noinput never-interactive case-insensitive 8bit warn
%option noyyalloc noyyrealloc noyyfree

NAME		[a-z_][a-z0-9_]*
EXPONENT	e[-+]?[0-9]+
NUMBER		([0-9]+(\.[0-9]*)?|\.[0-9]+){EXPONENT}?
STRING_BODY	([^"\\]|\\(.|\n))*
	/* Also a no-break space, a zero-width space, a stray byte-order mark and DOS's end of file. */
BLANK		[ \t\r\n\f\v\x1a]|\xc2\xa0|\xe2\x80\x8b|\xef\xbb\xbf

%%

({BLANK})+			;
\\[ \t]*[\r\n]			; /* a continued line, as in a shell */
("#"|"//")[^\r\n]*		;
"/*"([^*]|\*+[^*/])*\*+"/"	;
"/*"([^*]|\*+[^*/])*\**		{
		diag_error(yyextra->diags, *yylloc, "unclosed-comment", "this comment is never closed");
		diag_hint(yyextra->diags, "end it with */");
		return TOKEN_JDLerror;
	}

"true"		return TOKEN_TRUE;
"false"		return TOKEN_FALSE;
"undefined"	return TOKEN_UNDEFINED;
"error"		return TOKEN_ERROR_VALUE;
"is"|"=?="	return TOKEN_IS;
"isnt"|"=!="	return TOKEN_IS_NOT;
"?:"		return TOKEN_FALLBACK;
"||"		return TOKEN_OR;
"&&"		return TOKEN_AND;
"=="		return TOKEN_EQUAL;
"!="		return TOKEN_NOT_EQUAL;
"<="		return TOKEN_LESS_OR_EQUAL;
">="		return TOKEN_GREATER_OR_EQUAL;
"<<"		return TOKEN_SHIFT_LEFT;
">>"		return TOKEN_SHIFT_RIGHT;
">>>"		return TOKEN_SHIFT_RIGHT_UNSIGNED;
[-+*/%&|^~!<>?:.,;=(){}\[\]]	return yytext[0];

{NAME}|'[^'\r\n]+'	{
		yylval->node = parser_name(yyextra, *yylloc, yytext, (size_t)yyleng);
		return TOKEN_NAME;
	}
{NUMBER}	{
		yylval->node = parser_number(yyextra, *yylloc, yytext);
		return TOKEN_NUMBER;
	}
{NUMBER}{NAME}	{
		diag_error(yyextra->diags, *yylloc, "bad-number", "%s is not a number",
		    span_excerpt(yyextra->arena, *yylloc));
		diag_hint(yyextra->diags, "numbers are decimal and take no unit; text needs double quotes");
		return TOKEN_JDLerror;
	}
\"{STRING_BODY}\"	{
		yylval->node = parser_string(yyextra, *yylloc, yytext, (size_t)yyleng);
		return TOKEN_STRING;
	}
\"{STRING_BODY}\\?	{
		parser_report_open_string(yyextra, *yylloc);
		return TOKEN_JDLerror;
	}

[\xc0-\xff][\x80-\xbf]*|.	{
		parser_report_character(yyextra, *yylloc, yytext);
		return TOKEN_JDLerror;
	}
<<EOF>>	{
		*yylloc = parser_advance(yyextra, 0);
		return TOKEN_END;
	}

%%

/* The scanner's memory is the job's, like the tree's. */
void *jdlalloc(yy_size_t size, yyscan_t yyscanner)
{
	return arena_alloc(jdlget_extra(yyscanner)->arena, size);
}

/* Only a buffer that is refilled from a file grows, and ours never is. */
void *jdlrealloc(void *memory, yy_size_t size, yyscan_t yyscanner)
{
	(void)memory;
	(void)size;
	(void)yyscanner;
	out_of_memory();
}

void jdlfree(void *memory, yyscan_t yyscanner)
{
	(void)memory;
	(void)yyscanner;
}

void jdl_scanner_start(struct parser *p)
{
	jdllex_init_extra(p, &p->scanner);
	/* The scanner writes in its text, and wants two NULs after it. */
	char *copy = memcpy(arena_alloc(p->arena, p->length + 2), p->text, p->length);
	jdl_scan_buffer(copy, p->length + 2, p->scanner);
}
