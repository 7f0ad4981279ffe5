#include "cmd/check_report.h"

#include <stdio.h>

#include "base/json_text.h"

static const char *place_in_file(struct arena *a, const struct origin *origin)
{
	return origin->from.src ? span_place(a, origin->from) : NULL;
}

static json_t *causes_json(struct arena *a, const struct queue_fit *fit)
{
	json_t *causes = json_array();
	FOR_EACH (cause, &fit->causes)
		json_array_append_new(causes,
		    json_pack("{s:s, s:o, s:o, s:o, s:o, s:o}", "verdict",
		        verdict_name(cause->verdict), "cause", json_from_text(a, cause->text),
		        "from", json_from_text(a, cause->origin.text), "line",
		        json_from_text(a, place_in_file(a, &cause->origin)), "nearest",
		        json_from_text(a, cause->nearest), "fix", json_from_text(a, cause->fix)));
	return causes;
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
	table_print_json(json_pack("{s:o, s:s, s:o, s:o, s:o, s:o, s:o}", "subject",
	    json_from_text(a, subject), "verdict",
	    request->has_started ? "started" : verdict_name(judgement->verdict), "place",
	    json_from_text(a, judgement->best->place), "causes", causes_json(a, judgement->best),
	    "elsewhere", others, "doubts", json_from_strings(a, &judgement->doubts),
	    "scheduler_says", json_from_text(a, request->comment)));
}

static void print_detail(struct arena *a, const char *indent, const char *label, const char *text)
{
	if (text)
		printf("%s%-8s %s\n", indent, label, string_printable(a, text));
}

static void print_causes(struct arena *a, const struct queue_fit *fit)
{
	int number = 0;
	FOR_EACH (cause, &fit->causes) {
		const char *line = place_in_file(a, &cause->origin);
		const char *from = cause->origin.text;
		printf("  %d. %s\n", ++number, string_printable(a, cause->text));
		print_detail(a, "     ",
		    "from:", line && from ? arena_printf(a, "%s (%s)", from, line) : from);
		print_detail(a, "     ", "nearest:", cause->nearest);
		print_detail(a, "     ", "fix:", cause->fix);
	}
}

static void print_text(struct arena *a, const char *subject, const struct judgement *judgement,
    const struct batch_request *request)
{
	static const char *const headlines[] = { "can start now", "not now: it must wait its turn",
		"only on nodes or queues that are down", "never starts" };
	const char *place = judgement->best->place;
	bool tells_place = place && judgement->verdict == VERDICT_NOW && !request->is_only_defaults;
	printf("%s: %s%s%s\n", string_printable(a, subject),
	    request->has_started ? "has started" : headlines[judgement->verdict],
	    tells_place ? ", in " : "", tells_place ? string_printable(a, place) : "");
	print_causes(a, judgement->best);
	FOR_EACH (other, &judgement->others) {
		printf("  Nor in %s:\n",
		    string_printable(a, (*other)->place ? (*other)->place : "another"));
		print_causes(a, *other);
	}
	FOR_EACH (doubt, &judgement->doubts)
		print_detail(a, "  ", "note:", *doubt);
	if (!request->has_started)
		print_detail(a, "  ", "The scheduler says:", request->comment);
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
