#include "translators/read/dirac_parameters.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/units.h"
#include "jdl/dirac_syntax.h"

#define SEQUENCE_ATTRIBUTES "Parameters ParameterStart ParameterStep ParameterFactor"

struct number {
	bool is_real;
	int64_t integer;
	double real;
};

/* "" or ".name" for an attribute that defines a sequence; else NULL. */
static const char *sequence_suffix(struct arena *a, const char *name)
{
	size_t length = strcspn(name, ".");
	struct strings stems = { 0 };
	if (string_starts_with(name, "Parameter"))
		stems = strings_split(a, SEQUENCE_ATTRIBUTES, " ");
	return strings_contain(&stems, arena_strndup(a, name, length)) ? name + length : NULL;
}

/* An inner list is one value. DIRAC deletes the blanks, even those in quotes. */
static struct strings read_list(const struct dirac_pass *p, struct jdl_attribute *list)
{
	struct strings values = { 0 };
	struct text value = { .arena = p->arena };
	bool is_quoted = false, has_value = false, has_lost_blank = false;
	size_t depth = 0;
	list->is_referenced = true;
	for (const char *c = list->value->text; *c && values.count <= JOB_MAX_NODES; c++) {
		depth -= !is_quoted && *c == '}' && depth;
		if (!is_quoted && (depth == 0 || (depth == 1 && *c == ','))) {
			if (has_value)
				strings_add(p->arena, &values, text_string(&value));
			value = (struct text){ .arena = p->arena };
			has_value = false;
		} else if (*c == ' ') {
			has_lost_blank |=
			    is_quoted || (value.length && !strchr(" ,{}", c[1]) && depth == 1);
		} else {
			has_value = true;
			text_add_bytes(&value, c, *c != '"');
		}
		depth += !is_quoted && *c == '{';
		is_quoted ^= *c == '"';
	}
	if (has_lost_blank) {
		diag_warning(p->diags, list->at, "dirac-differs",
		    "DIRAC deletes the blanks inside the values of %s", list->name);
		diag_hint(p->diags, "give each word a sequence of its own, as Parameters.NAME");
	}
	return values;
}

static struct number read_number(
    const struct dirac_pass *p, const char *stem, const char *suffix, int64_t fallback)
{
	struct label written = dirac_text(p, arena_printf(p->arena, "%s%s", stem, suffix));
	struct number number = { .integer = fallback };
	if (!written.text || parse_integer(written.text, &number.integer)) {
		number.real = (double)number.integer;
		return number;
	}
	char *end;
	number = (struct number){ .is_real = true, .real = strtod(written.text, &end) };
	if (*end || !string_is_made_of(written.text, DIGITS "+-.eE") ||
	    !strpbrk(written.text, ".eE"))
		diag_error(p->diags, written.from, "wrong-type",
		    "%s must be a number that fits 64 bits, not %s", written.how,
		    string_excerpt(p->arena, written.text));
	return number;
}

/* As Python prints it: the fewest digits that give the number back, and 2.0 rather than 2. */
static const char *format_real(struct arena *a, double value)
{
	enum { MOST_DECIMALS = 16, LEAST_PLAIN_EXPONENT = -4, MOST_PLAIN_EXPONENT = 15 };
	char text[32];
	int decimals = -1;
	do
		snprintf(text, sizeof text, "%.*e", ++decimals, value);
	while (decimals < MOST_DECIMALS && strtod(text, NULL) != value);
	long exponent = strtol(strchr(text, 'e') + 1, NULL, 10);
	if (exponent < LEAST_PLAIN_EXPONENT || exponent > MOST_PLAIN_EXPONENT)
		return arena_strdup(a, text);
	return arena_printf(a, "%.*f", (int)larger_of(decimals - exponent, 1), value);
}

static struct strings compute_values(
    const struct dirac_pass *p, const struct dirac_parameters *parameters, const char *suffix)
{
	struct number value = read_number(p, "ParameterStart", suffix, 1);
	struct number step = read_number(p, "ParameterStep", suffix, 0);
	struct number factor = read_number(p, "ParameterFactor", suffix, 1);
	bool is_real = value.is_real || step.is_real || factor.is_real;
	bool has_overflowed = false;
	struct strings values = { 0 };
	value.real += 0.0; /* no -0.0 */
	for (int64_t i = 0; i < parameters->job_count; i++) {
		if (is_real ? !isfinite(value.real) : has_overflowed) {
			diag_error(p->diags, parameters->from, "out-of-range",
			    "the parameter of job %" PRId64 " does not fit 64 bits", i);
			break;
		}
		strings_add(p->arena, &values,
		    is_real ? format_real(p->arena, value.real)
		            : format_integer(p->arena, value.integer));
		/* Two steps, so that each is rounded. */
		value.real *= factor.real;
		value.real += step.real;
		has_overflowed =
		    __builtin_mul_overflow(value.integer, factor.integer, &value.integer) ||
		    __builtin_add_overflow(value.integer, step.integer, &value.integer);
	}
	return values;
}

static void add_sequence(
    const struct dirac_pass *p, struct dirac_parameters *parameters, const char *suffix)
{
	struct arena *a = p->arena;
	struct jdl_attribute *list = jdl_ad_find(p->from, arena_printf(a, "Parameters%s", suffix));
	struct dirac_sequence sequence = {
		.placeholder = *suffix ? arena_printf(a, "%%(%s)s", suffix + 1) : "%s"
	};
	if (list && *list->value->text == '{') {
		sequence.values = read_list(p, list);
		if ((int64_t)sequence.values.count != parameters->job_count)
			diag_error(p->diags, list->at, "out-of-range",
			    "%s has %s, but Parameters makes %s", list->name,
			    format_count(a, (int64_t)sequence.values.count, "value"),
			    format_count(a, parameters->job_count, "job"));
	} else if (list && *suffix) {
		diag_error(
		    p->diags, list->at, "wrong-type", "%s must be a list in { }", list->name);
	} else {
		sequence.values = compute_values(p, parameters, suffix);
	}
	VECTOR_PUSH(a, parameters, sequence);
}

static int64_t count_jobs(const struct dirac_pass *p, struct jdl_attribute *plain)
{
	struct diags unheard = { .arena = p->arena };
	struct dirac_pass quiet = *p;
	quiet.diags = &unheard;
	int64_t count = *plain->value->text == '{'
	    ? (int64_t)read_list(&quiet, plain).count
	    : dirac_integer(&quiet, "Parameters", 1, JOB_MAX_NODES).value;
	if (count >= 1 && count <= JOB_MAX_NODES)
		return count;
	diag_error(p->diags, plain->at, "out-of-range",
	    "Parameters must be a list in { } or a count, for between 1 and %d jobs",
	    JOB_MAX_NODES);
	return 0;
}

bool dirac_parameters_read(const struct dirac_pass *p, struct dirac_parameters *parameters)
{
	size_t errors_before = p->diags->error_count;
	struct jdl_attribute *plain = jdl_ad_find(p->from, "Parameters");
	struct strings suffixes = { 0 };
	if (plain) {
		parameters->from = plain->at;
		parameters->job_count = count_jobs(p, plain);
	}
	FOR_EACH (entry, p->from) {
		const char *suffix = sequence_suffix(p->arena, (*entry)->name);
		if (p->diags->error_count > errors_before)
			return false;
		if (!suffix || strings_contain(&suffixes, suffix) || (!plain && !*suffix))
			continue;
		if (!plain)
			return diag_error(p->diags, (*entry)->name_at, "missing-attribute",
			    "%s needs a plain Parameters too, which gives the number of jobs",
			    (*entry)->name);
		if (suffixes.count == DIRAC_MAX_SEQUENCES)
			return diag_error(p->diags, (*entry)->name_at, "too-large",
			    "a job may have %d sequences of parameters", DIRAC_MAX_SEQUENCES);
		strings_add(p->arena, &suffixes, suffix);
		add_sequence(p, parameters, suffix);
	}
	return p->diags->error_count == errors_before;
}

/* Counts before it copies, since a value may hold placeholders of its own. NULL past the limit. */
static const char *fill_in(struct arena *a, struct dirac_parameters *parameters, const char *text,
    const char *placeholder, const char *value)
{
	size_t count = 0;
	for (const char *at = text; (at = strstr(at, placeholder)); at += strlen(placeholder))
		count++;
	parameters->expanded_bytes += strlen(text) + count * strlen(value);
	if (parameters->expanded_bytes > DIRAC_MAX_EXPANDED_BYTES)
		return NULL;
	return count ? string_replace(a, text, placeholder, value) : text;
}

static const char *expand(
    struct arena *a, struct dirac_parameters *parameters, const char *text, int64_t position)
{
	int width = (int)strlen(format_integer(a, parameters->job_count - 1));
	text = fill_in(a, parameters, text, "%n", arena_printf(a, "%0*" PRId64, width, position));
	FOR_EACH (sequence, parameters) {
		if (!text || !strchr(text, '%'))
			break;
		const char *value = sequence->values.items[position];
		if (*text == '{' && *value == '{' && string_ends_with(value, "}"))
			value = arena_strndup(a, value + 1, strlen(value) - 2);
		text = fill_in(a, parameters, text, sequence->placeholder, value);
	}
	return text;
}

const struct jdl_ad *dirac_parameters_apply(
    const struct dirac_pass *p, struct dirac_parameters *parameters, int64_t position)
{
	struct jdl_ad *record = dirac_record_new(p->arena, p->from->at);
	FOR_EACH (entry, p->from) {
		const struct jdl_node *value = (*entry)->value;
		if ((*entry)->is_referenced)
			continue;
		const char *text = expand(p->arena, parameters, value->text, position);
		if (!text)
			return NULL;
		const char *left = strstr(text, "%(");
		if (left && strstr(left, ")s"))
			diag_warning(p->diags, value->at, "undefined-name",
			    "no sequence of parameters fills in %s",
			    string_excerpt(p->arena,
			        arena_strndup(
			            p->arena, left, (size_t)(strstr(left, ")s") - left) + 2)));
		jdl_ad_add(record, (*entry)->name_at, (*entry)->name,
		    jdl_string_new(p->arena, text, value->at));
	}
	return record;
}
