#include "cmd/check_report.h"

#include <stdio.h>

#include "base/json_text.h"
#include "base/name_set.h"

static const char *place_in_file(struct arena *a, const struct origin *origin)
{
	return origin->from.src ? span_place(a, origin->from) : NULL;
}

static json_t *causes_json(struct arena *a, const struct queue_fit *fit)
{
	json_t *causes = json_array();
	FOR_EACH (cause, &fit->causes)
		json_array_append_new(causes,
		    json_pack("{s:s, s:o, s:o, s:o, s:o, s:o, s:o}", "verdict",
		        verdict_name(cause->verdict), "cause", json_from_text(a, cause->text),
		        "from", json_from_text(a, cause->origin.text), "line",
		        json_from_text(a, place_in_file(a, &cause->origin)), "nearest",
		        json_from_text(a, cause->nearest), "fix", json_from_text(a, cause->fix),
		        "until", json_from_text(a, cause->until)));
	return causes;
}

static const char *verdict_word(
    const struct judgement *judgement, const struct batch_request *request)
{
	if (request->has_started)
		return "started";
	return judgement->is_undecided ? "unknown" : verdict_name(judgement->verdict);
}

static void print_json(struct arena *a, const char *subject, const struct judgement *judgement,
    const struct batch_request *request)
{
	json_t *others = json_array();
	FOR_EACH (other, &judgement->others)
		json_array_append_new(others,
		    json_pack("{s:o, s:s, s:o}", "place", json_from_text(a, (*other)->place),
		        "verdict", verdict_name(fit_verdict(*other)), "causes",
		        causes_json(a, *other)));
	const struct cause *wait = judgement->wait;
	table_print_json(json_pack("{s:o, s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "subject",
	    json_from_text(a, subject), "verdict", verdict_word(judgement, request), "place",
	    json_from_text(a, judgement->best->place), "causes", causes_json(a, judgement->best),
	    "elsewhere", others, "doubts", json_from_strings(a, &judgement->doubts),
	    "scheduler_says", json_from_text(a, judgement->comment), "until",
	    json_from_text(a, wait ? wait->until : NULL), "until_epoch_seconds",
	    wait && wait->until_epoch_s ? json_integer(wait->until_epoch_s) : json_null()));
}

static void print_detail(struct arena *a, const char *indent, const char *label, const char *text)
{
	if (text)
		printf("%s%-8s %s\n", indent, label, string_printable(a, text));
}

/* The cause without the name of its queue, so that one that holds in several is known again. */
static const char *gist(struct arena *a, const struct queue_fit *fit, const struct cause *cause)
{
	return fit->place ? string_replace(a, cause->text, fit->place, "") : cause->text;
}

static const char *places_alike(struct arena *a, const struct judgement *judgement,
    const struct queue_fit *fit, const struct cause *cause)
{
	struct strings places = { 0 };
	FOR_EACH (other, &judgement->others)
		FOR_EACH (alike, &(*other)->causes)
			if ((*other)->place && !string_equals((*other)->place, fit->place) &&
			    string_equals(gist(a, *other, alike), gist(a, fit, cause)))
				strings_add(a, &places, (*other)->place);
	return places.count ? strings_join(a, &places, ", ") : NULL;
}

static void print_causes(struct arena *a, const struct judgement *judgement,
    const struct queue_fit *fit, struct name_set *told)
{
	int number = 0;
	FOR_EACH (cause, &fit->causes) {
		const char *line = place_in_file(a, &cause->origin);
		const char *from = cause->origin.text;
		if (name_set_put(told, gist(a, fit, cause), told))
			continue;
		if (!number && fit != judgement->best)
			printf("  Nor in %s:\n",
			    string_printable(a, fit->place ? fit->place : "another"));
		printf("  %d. %s\n", ++number, string_printable(a, cause->text));
		print_detail(a, "     ", "also in:", places_alike(a, judgement, fit, cause));
		if (line || !from || !strstr(cause->text, from) || cause->origin.remedy)
			print_detail(a, "     ",
			    "from:", line && from ? arena_printf(a, "%s (%s)", from, line) : from);
		print_detail(a, "     ", "nearest:", cause->nearest);
		print_detail(a, "     ", "fix:", cause->fix);
	}
}

static const char *headline(
    struct arena *a, const struct judgement *judgement, const struct batch_request *request)
{
	static const char *const headlines[] = { "can start now", "not now: it must wait its turn",
		"only on nodes or queues that are down", "never starts" };
	if (request->has_started)
		return "has started";
	if (judgement->is_undecided)
		return "cannot tell";
	if (judgement->wait)
		return arena_printf(a, "not now: it must wait until %s", judgement->wait->until);
	if (judgement->best->place && judgement->verdict == VERDICT_NOW &&
	    !request->is_only_defaults)
		return arena_printf(a, "can start now, in %s", judgement->best->place);
	return headlines[judgement->verdict];
}

static void print_text(struct arena *a, const char *subject, const struct judgement *judgement,
    const struct batch_request *request)
{
	struct name_set told = { .arena = a };
	printf("%s: %s\n", string_printable(a, subject),
	    string_printable(a, headline(a, judgement, request)));
	if (!request->has_started)
		print_detail(a, "  ", "The scheduler says:", judgement->comment);
	print_causes(a, judgement, judgement->best, &told);
	FOR_EACH (other, &judgement->others)
		print_causes(a, judgement, *other, &told);
	FOR_EACH (doubt, &judgement->doubts)
		print_detail(a, "  ", "note:", *doubt);
}

void check_report(const struct invocation *call, const char *subject,
    const struct judgement *judgement, const struct batch_request *request)
{
	if (option_is_given(call, "json"))
		print_json(call->arena, subject, judgement, request);
	else
		print_text(call->arena, subject, judgement, request);
	fflush(stdout); /* so that it keeps its place among the diagnostics */
}
