#include "translators/read/requirements.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/units.h"
#include "jdl/parse.h"

/* Terms that must all hold: one term, or two conjunctions. Joining copies nothing. */
struct conjunction {
	const struct term *term;
	const struct conjunction *left;
	const struct conjunction *right;
	enum truth truth;
	bool is_about_resources;
	const struct term *request;     /* the first among them, or NULL */
	const struct term *passed_over; /* a request that only another alternative makes */
};

/* Any one of them will do. None means that a mistake has been reported. */
struct alternatives {
	VECTOR_OF(const struct conjunction *);
};

struct term_list {
	VECTOR_OF(const struct term *);
};

struct candidate {
	struct demand demand;
	bool is_impossible;
	int no_limit_count;
	int unknown_count;
	size_t position;
};

static struct alternatives expand(
    const struct term_reader *r, struct jdl_bound expression, bool is_negated);

static struct alternatives just(struct arena *a, const struct term *term)
{
	struct alternatives one = { 0 };
	if (!term)
		return one;
	struct conjunction *alone = ARENA_NEW(a, struct conjunction);
	alone->term = term;
	alone->truth = term->truth;
	alone->is_about_resources = term->kind != TERM_CONDITION;
	alone->request = term->kind == TERM_REQUEST ? term : NULL;
	VECTOR_PUSH(a, &one, alone);
	return one;
}

static void collect(struct jdl_evaluator *e, const struct conjunction *all, struct term_list *terms)
{
	if (!jdl_spend(e, 1))
		return;
	if (all->term) {
		VECTOR_PUSH(e->arena, terms, all->term);
	} else {
		collect(e, all->left, terms);
		collect(e, all->right, terms);
	}
}

static bool has_room(const struct term_reader *r, size_t count, struct span at)
{
	if (count > REQUIREMENTS_MAX_ALTERNATIVES)
		return diag_error(r->diags, at, "too-complex",
		    "the || of these requirements give more than %d alternatives",
		    REQUIREMENTS_MAX_ALTERNATIVES);
	jdl_spend(r->evaluator, count);
	return true;
}

static const struct term *first_of(const struct term *left, const struct term *right)
{
	return left ? left : right;
}

static struct alternatives both(const struct term_reader *r, struct alternatives left,
    struct alternatives right, struct span at)
{
	struct arena *a = r->evaluator->arena;
	struct alternatives product = { 0 };
	if (!has_room(r, left.count * right.count, at))
		return product;
	FOR_EACH (first, &left) {
		FOR_EACH (second, &right) {
			struct conjunction joined = {
				.left = *first,
				.right = *second,
				.truth = (enum truth)smaller_of((*first)->truth, (*second)->truth),
				.is_about_resources =
				    (*first)->is_about_resources || (*second)->is_about_resources,
				.request = first_of((*first)->request, (*second)->request),
				.passed_over =
				    first_of((*first)->passed_over, (*second)->passed_over),
			};
			VECTOR_PUSH(a, &product, arena_copy(a, &joined, sizeof joined));
		}
	}
	return product;
}

/* An || without resources, such as a list of host names, is one question to the site. */
static const struct term *merge_conditions(struct jdl_evaluator *e, const struct conjunction *left,
    const struct conjunction *right, struct span at)
{
	const struct conjunction *better = right->truth > left->truth ? right : left;
	struct term *merged = ARENA_NEW(e->arena, struct term);
	*merged = (struct term){ .kind = TERM_CONDITION, .truth = better->truth, .at = at };

	struct term_list terms = { 0 };
	collect(e, better, &terms);
	FOR_EACH (term, &terms) {
		if (!merged->complaint)
			merged->complaint = (*term)->complaint;
		FOR_EACH (tag, &(*term)->tags)
			strings_add(e->arena, &merged->tags, *tag);
	}
	return merged;
}

static const struct term *first_request(const struct alternatives *alternatives)
{
	FOR_EACH (alternative, alternatives)
		if ((*alternative)->request)
			return (*alternative)->request;
	return NULL;
}

static void pass_over(struct arena *a, struct alternatives *chosen, const struct term *request)
{
	FOR_EACH (alternative, chosen) {
		if (!request || (*alternative)->passed_over)
			continue;
		struct conjunction *marked = arena_copy(a, *alternative, sizeof **alternative);
		marked->passed_over = request;
		*alternative = marked;
	}
}

static struct alternatives either(const struct term_reader *r, struct alternatives left,
    struct alternatives right, struct span at)
{
	struct arena *a = r->evaluator->arena;
	if (!left.count || !right.count || !has_room(r, left.count + right.count, at))
		return (struct alternatives){ 0 };
	if (left.count + right.count == 2 && !left.items[0]->is_about_resources &&
	    !right.items[0]->is_about_resources)
		return just(a, merge_conditions(r->evaluator, left.items[0], right.items[0], at));
	pass_over(a, &left, first_request(&right));
	pass_over(a, &right, first_request(&left));
	FOR_EACH (alternative, &right)
		VECTOR_PUSH(a, &left, *alternative);
	return left;
}

/* The branch of ?: or ifThenElse that the job and the site decide on; else NULL. */
static const struct jdl_node *chosen_branch(struct jdl_evaluator *e, struct jdl_bound choice)
{
	const struct jdl_node *node = choice.node;
	if (node->kind != JDL_CHOICE &&
	    (node->kind != JDL_CALL || strcasecmp(node->text, "ifThenElse") != 0))
		return NULL;
	struct jdl_nodes parts = jdl_children(e->arena, node);
	if (parts.count != 3)
		return NULL;
	struct jdl_value condition =
	    jdl_evaluate(e, (struct jdl_bound){ parts.items[0], choice.scope });
	if (jdl_is_true(condition))
		return parts.items[1];
	return jdl_is_false(condition) ? parts.items[2] : NULL;
}

static struct alternatives expand_node(
    const struct term_reader *r, struct jdl_bound expression, bool is_negated)
{
	const struct jdl_node *node = expression.node;
	const struct jdl_scope *scope = expression.scope;
	struct jdl_bound target;
	if (jdl_follow(r->evaluator, expression, &target))
		return expand(r, target, is_negated);
	if (node->kind == JDL_UNARY && node->operation == JDL_NOT)
		return expand(r, (struct jdl_bound){ node->left, scope }, !is_negated);
	const struct jdl_node *branch = chosen_branch(r->evaluator, expression);
	if (branch)
		return expand(r, (struct jdl_bound){ branch, scope }, is_negated);
	if (node->kind != JDL_BINARY || node->operation > JDL_AND)
		return just(r->evaluator->arena, term_read(r, expression, is_negated));

	struct alternatives left = expand(r, (struct jdl_bound){ node->left, scope }, is_negated);
	struct alternatives right = expand(r, (struct jdl_bound){ node->right, scope }, is_negated);
	bool needs_both = (node->operation == JDL_AND) != is_negated;
	return needs_both ? both(r, left, right, node->at) : either(r, left, right, node->at);
}

static struct alternatives expand(
    const struct term_reader *r, struct jdl_bound expression, bool is_negated)
{
	struct jdl_evaluator *e = r->evaluator;
	struct alternatives result = { 0 };
	e->is_exhausted |= ++e->depth > JDL_MAX_DEPTH + JDL_MAX_DEPTH / 2;
	if (jdl_spend(e, 1))
		result = expand_node(r, expression, is_negated);
	e->depth--;
	return result;
}

static void weigh_condition(struct candidate *candidate, const struct term *term)
{
	struct diags *remarks = &candidate->demand.remarks;
	if (term->truth == TRUTH_TRUE)
		return;
	const char *text = span_excerpt(remarks->arena, term->at);
	if (term->truth == TRUTH_FALSE) {
		candidate->is_impossible = true;
		diag_refusal(
		    remarks, term->at, "requirement-not-met", "this site rules out %s", text);
	} else {
		candidate->unknown_count++;
		diag_warning(remarks, term->at, "requirement-unknown",
		    "this cannot be checked and is not used: %s", text);
	}
	if (term->complaint)
		diag_hint(remarks, "%s", term->complaint);
}

static void weigh_bound(
    struct candidate *candidate, const struct term *bound, const struct term *request)
{
	struct diags *remarks = &candidate->demand.remarks;
	struct arena *a = remarks->arena;
	bool contradicts = bound->kind == TERM_UPPER_BOUND && request &&
	    (request->exact > bound->exact ||
	        (request->exact == bound->exact && (request->is_strict || bound->is_strict)));
	if (contradicts) {
		candidate->is_impossible = true;
		diag_error(remarks, bound->at, "contradiction", "no %s satisfies both %s and %s",
		    resource_name(bound->resource), span_excerpt(a, request->at),
		    span_excerpt(a, bound->at));
		diag_hint(remarks, "to ask for n, write the attribute >= n once");
	} else if (!request && bound->kind == TERM_NO_LIMIT) {
		diag_note(remarks, bound->at, "no-request",
		    "no %s is requested, so the site's default applies",
		    resource_name(bound->resource));
	} else if (!request) {
		diag_warning(remarks, bound->at, "no-request", "this requests no %s: %s",
		    resource_name(bound->resource), span_excerpt(a, bound->at));
		diag_hint(remarks, "the attribute is the site's limit, so ask for n with >= n");
	}
}

static void note_passed_over(struct diags *remarks, const struct term *request)
{
	diag_note(remarks, request->at, "alternative-unused",
	    "another alternative of || is taken, so this is not used: %s",
	    span_excerpt(remarks->arena, request->at));
	diag_hint(remarks, "%s",
	    request->complaint
	        ? request->complaint
	        : "the first one that the site can satisfy counts; && asks for both");
}

static struct candidate weigh(const struct term_reader *r, const struct conjunction *all)
{
	struct arena *a = r->evaluator->arena;
	struct candidate candidate = { .demand.remarks = diags_scratch(r->diags) };
	const struct term *largest[RESOURCE_COUNT][SCOPE_COUNT] = { 0 };
	struct term_list terms = { 0 };
	collect(r->evaluator, all, &terms);

	FOR_EACH (entry, &terms) {
		const struct term *term = *entry;
		const struct term **rival = &largest[term->resource][term->scope];
		if (term->kind == TERM_REQUEST && (!*rival || term->exact > (*rival)->exact)) {
			*rival = term;
			candidate.demand.of[term->resource][term->scope] = term->amount;
		}
		candidate.no_limit_count += term->kind == TERM_NO_LIMIT;
		FOR_EACH (tag, &term->tags)
			strings_add(a, &candidate.demand.tags, *tag);
		if (term->truth != TRUTH_TRUE && jdl_spend(r->evaluator, JDL_STEP_BYTES * 4))
			weigh_condition(&candidate, term);
	}
	FOR_EACH (term, &terms)
		if ((*term)->kind != TERM_REQUEST && (*term)->kind != TERM_CONDITION &&
		    jdl_spend(r->evaluator, JDL_STEP_BYTES * 4))
			weigh_bound(&candidate, *term, largest[(*term)->resource][(*term)->scope]);
	if (all->passed_over && !candidate.is_impossible &&
	    jdl_spend(r->evaluator, JDL_STEP_BYTES * 4))
		note_passed_over(&candidate.demand.remarks, all->passed_over);
	return candidate;
}

static int compare_candidates(const void *left_candidate, const void *right_candidate)
{
	const struct candidate *left = left_candidate;
	const struct candidate *right = right_candidate;
	if (left->is_impossible != right->is_impossible)
		return left->is_impossible - right->is_impossible;
	if (left->no_limit_count != right->no_limit_count)
		return left->no_limit_count - right->no_limit_count;
	if (left->unknown_count != right->unknown_count)
		return left->unknown_count - right->unknown_count;
	return left->position < right->position ? -1 : 1;
}

static void rank(const struct term_reader *r, struct alternatives alternatives, struct job *job)
{
	struct arena *a = r->evaluator->arena;
	struct candidate *candidates = arena_alloc(a, alternatives.count * sizeof *candidates);
	for (size_t i = 0; i < alternatives.count; i++) {
		candidates[i] = weigh(r, alternatives.items[i]);
		candidates[i].position = i;
	}
	qsort(candidates, alternatives.count, sizeof *candidates, compare_candidates);
	for (size_t i = 0; i < alternatives.count && (i == 0 || !candidates[i].is_impossible); i++)
		VECTOR_PUSH(a, &job->alternatives, candidates[i].demand);
}

struct jdl_bound requirements_unquote(
    struct jdl_evaluator *e, struct jdl_bound expression, struct diags *d)
{
	const struct jdl_node *node = expression.node;
	if (node->kind == JDL_BINARY || node->kind == JDL_UNARY)
		return expression;
	struct jdl_value value = jdl_evaluate(e, expression);
	if (value.kind != JDL_STRING)
		return expression;

	const struct jdl_node *string =
	    value.origin.node ? value.origin.node : jdl_string_new(e->arena, value.text, node->at);
	bool is_empty = !value.text[strspn(value.text, BLANKS)];
	expression.node = is_empty ? NULL : jdl_parse_embedded(e->arena, string, d);
	return expression;
}

bool requirements_apply(
    const struct term_reader *r, const struct requirements *expressions, struct job *job)
{
	struct jdl_evaluator *e = r->evaluator;
	size_t errors_before = r->diags->error_count;
	struct alternatives all = { 0 };
	struct span at = job->at;

	FOR_EACH (written, expressions) {
		struct jdl_bound expression = requirements_unquote(e, *written, r->diags);
		if (!expression.node)
			continue;
		at = expression.node->at;
		struct alternatives more = expand(r, expression, false);
		all = all.count ? both(r, all, more, at) : more;
	}
	if (all.count)
		rank(r, all, job);
	else
		VECTOR_PUSH(e->arena, &job->alternatives,
		    (struct demand){ .remarks = diags_scratch(r->diags) });
	if (e->is_exhausted && r->diags->error_count == errors_before)
		diag_error(r->diags, at, "too-complex",
		    "the requirements refer to each other in a cycle, or take too much work");
	return r->diags->error_count == errors_before;
}
