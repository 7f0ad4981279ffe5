/* The ClassAd language. Actions only build the tree; what it means is for translators/. */

%require "3.6"
%define api.pure full
%define api.prefix {jdl}
%define api.token.prefix {TOKEN_}
%define api.location.type {struct span}
%define parse.error custom
%locations
%expect 0
%param {struct parser *p}

%code requires {
#include "jdl/parser_state.h"
}

%code {
#include <string.h>

#include "jdl/literals.h"
#include "jdl/nodes.h"
#include "jdl/syntax_errors.h"
#include "jdl/tokens.h"

#define YYLLOC_DEFAULT(at, parts, count) \
	((at) = (count) ? span_join(YYRHSLOC(parts, 1), YYRHSLOC(parts, count)) : YYRHSLOC(parts, 0))
#define YYMAXDEPTH (2 * JDL_MAX_DEPTH)
#define YYMALLOC(size_bytes) arena_alloc(p->arena, size_bytes)
#define YYFREE(memory) ((void)(memory))
#define NODE(kind, at) jdl_node_new(p->arena, kind, at)

/* With custom syntax errors, only a full stack comes here. */
static void jdlerror(const struct span *at, struct parser *p, const char *message)
{
	(void)message;
	parser_report_depth(p, *at);
}
}

%union {
	struct jdl_node *node;
	struct jdl_ad *ad;
}

%token END 0 "the end"
%token START_RECORD START_EXPRESSION
/* A name with = after it. It can only begin an attribute, so a lost ; costs one message. */
%token <node> KEY "an attribute"
%token <node> NAME "a name" NUMBER "a number" STRING "a string"
%token TRUE "true" FALSE "false" UNDEFINED "undefined" ERROR_VALUE "the error value"
%token OR "||" AND "&&" EQUAL "==" NOT_EQUAL "!=" IS "=?=" IS_NOT "=!=" LESS_OR_EQUAL "<=" GREATER_OR_EQUAL ">="
%token FALLBACK "?:" SHIFT_LEFT "<<" SHIFT_RIGHT ">>" SHIFT_RIGHT_UNSIGNED ">>>"

%type <ad> record attributes closed_attributes open_attributes
%type <node> expression strings items some_items

%right '?' ':'
%left "||"
%left "&&"
%left '|'
%left '^'
%left '&'
%left "==" "!=" "=?=" "=!="
%left '<' "<=" '>' ">="
%left "<<" ">>" ">>>"
%left '+' '-'
%left '*' '/' '%'
%precedence UNARY
%right "?:"
%precedence '.' '['

%%

input
	: START_RECORD attributes			{ p->ad = $2; }
	| START_RECORD record semicolons		{ p->ad = $2; }
	| START_EXPRESSION expression			{ p->expression = $2; }
	;

semicolons
	: %empty
	| semicolons ';'
	;

attributes
	: closed_attributes
	| open_attributes
	;

record
	: '[' attributes ']'			{ $$ = $2; }
	| '[' closed_attributes error ']'	{ $$ = $2; }
	| '[' open_attributes error ']'		{ $$ = $2; }
	;

/* Ready for another attribute. */
closed_attributes
	: %empty				{ $$ = jdl_ad_new(p->arena); }
	| closed_attributes ';'
	| open_attributes ';'
	| closed_attributes error ';'		{ yyerrok; }
	| open_attributes error ';'		{ yyerrok; }
	;

/* The last attribute has had no semicolon yet. */
open_attributes
	: closed_attributes KEY '=' expression	{ parser_attribute(p, $1, $2, $4); }
	| open_attributes KEY			{ parser_report_missing_semicolon(p, @1); }
	  '=' expression			{ parser_attribute(p, $1, $2, $5); }
	;

expression
	: NUMBER
	| NAME
	| strings			{ $$ = parser_join_strings(p, $1, @$); }
	| "true"			{ $$ = NODE(JDL_BOOLEAN, @$); $$->integer = true; }
	| "false"			{ $$ = NODE(JDL_BOOLEAN, @$); }
	| "undefined"			{ $$ = NODE(JDL_UNDEFINED, @$); }
	| ERROR_VALUE			{ $$ = NODE(JDL_ERROR, @$); }
	| '(' expression ')'		{ $$ = $2; }
	| '{' items '}'			{ $$ = $2; $$->at = @$; }
	| record			{ $$ = parser_record(p, $1, @$); }
	| NAME '(' items ')'		{ $$ = $3; $$->kind = JDL_CALL; $$->text = $1->text; $$->at = @$; }
	| expression '.' NAME		{ $$ = parser_operation(p, JDL_SELECT, @$, $1, NULL, NULL); $$->text = $3->text; }
	| expression '[' expression ']'	{ $$ = parser_operation(p, JDL_SUBSCRIPT, @$, $1, $3, NULL); }
	| '!' expression %prec UNARY	{ $$ = parser_unary(p, @$, JDL_NOT, $2); }
	| '~' expression %prec UNARY	{ $$ = parser_unary(p, @$, JDL_BIT_NOT, $2); }
	| '-' expression %prec UNARY	{ $$ = parser_unary(p, @$, JDL_NEGATE, $2); }
	| '+' expression %prec UNARY	{ $$ = parser_unary(p, @$, JDL_KEEP_SIGN, $2); }
	| expression '*' expression	{ $$ = parser_binary(p, @$, JDL_MULTIPLY, $1, $3); }
	| expression '/' expression	{ $$ = parser_binary(p, @$, JDL_DIVIDE, $1, $3); }
	| expression '%' expression	{ $$ = parser_binary(p, @$, JDL_REMAINDER, $1, $3); }
	| expression '+' expression	{ $$ = parser_binary(p, @$, JDL_ADD, $1, $3); }
	| expression '-' expression	{ $$ = parser_binary(p, @$, JDL_SUBTRACT, $1, $3); }
	| expression "<<" expression	{ $$ = parser_binary(p, @$, JDL_SHIFT_LEFT, $1, $3); }
	| expression ">>" expression	{ $$ = parser_binary(p, @$, JDL_SHIFT_RIGHT, $1, $3); }
	| expression ">>>" expression	{ $$ = parser_binary(p, @$, JDL_SHIFT_RIGHT_UNSIGNED, $1, $3); }
	| expression '<' expression	{ $$ = parser_binary(p, @$, JDL_LESS, $1, $3); }
	| expression "<=" expression	{ $$ = parser_binary(p, @$, JDL_LESS_OR_EQUAL, $1, $3); }
	| expression '>' expression	{ $$ = parser_binary(p, @$, JDL_GREATER, $1, $3); }
	| expression ">=" expression	{ $$ = parser_binary(p, @$, JDL_GREATER_OR_EQUAL, $1, $3); }
	| expression "==" expression	{ $$ = parser_binary(p, @$, JDL_EQUAL, $1, $3); }
	| expression "!=" expression	{ $$ = parser_binary(p, @$, JDL_NOT_EQUAL, $1, $3); }
	| expression "=?=" expression	{ $$ = parser_binary(p, @$, JDL_IS, $1, $3); }
	| expression "=!=" expression	{ $$ = parser_binary(p, @$, JDL_IS_NOT, $1, $3); }
	| expression '&' expression	{ $$ = parser_binary(p, @$, JDL_BIT_AND, $1, $3); }
	| expression '^' expression	{ $$ = parser_binary(p, @$, JDL_BIT_XOR, $1, $3); }
	| expression '|' expression	{ $$ = parser_binary(p, @$, JDL_BIT_OR, $1, $3); }
	| expression "&&" expression	{ $$ = parser_binary(p, @$, JDL_AND, $1, $3); }
	| expression "||" expression	{ $$ = parser_binary(p, @$, JDL_OR, $1, $3); }
	| expression '?' expression ':' expression
					{ $$ = parser_operation(p, JDL_CHOICE, @$, $3, $5, $1); }
	| expression "?:" expression	{ $$ = parser_operation(p, JDL_CHOICE, @$, NULL, $3, $1); }
	| expression '?' ':' expression	{ $$ = parser_operation(p, JDL_CHOICE, @$, NULL, $4, $1); }
	;

strings
	: STRING		{ $$ = parser_append(p, NODE(JDL_STRING, @$), $1); }
	| strings STRING	{ $$ = parser_append(p, $1, $2); }
	;

items
	: %empty		{ $$ = NODE(JDL_LIST, @$); }
	| some_items
	| some_items ','
	;

some_items
	: expression			{ $$ = parser_append(p, NODE(JDL_LIST, @$), $1); }
	| some_items ',' expression	{ $$ = parser_append(p, $1, $3); }
	;

%%

static int yyreport_syntax_error(const yypcontext_t *context, struct parser *p)
{
	yysymbol_kind_t symbols[YYNTOKENS];
	int count = yypcontext_expected_tokens(context, symbols, YYNTOKENS);
	struct expectation expected = { 0 };

	for (int i = 0; i < count; i++) {
		const char *name = yysymbol_name(symbols[i]);
		expected.value |= symbols[i] == YYSYMBOL_NUMBER;
		expected.name |= symbols[i] == YYSYMBOL_KEY;
		expected.semicolon |= strcmp(name, "';'") == 0;
		expected.comma |= strcmp(name, "','") == 0;
		if (name[0] == '\'' && strchr(")}]:", name[1]))
			expected.closer = name;
	}
	parser_report_syntax(p, &expected);
	return 0;
}
