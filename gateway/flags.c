#include "gateway/flags.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "gateway/lists.h"
#include "gateway/variables.h"

/* -T, -r, -p and -l are about BLAH's own wrapper: they are taken and have no effect. */
#define FLAGS "+:a:i:o:e:c:s:v:V:dw:q:n:N:z:h:g:G:M:P:S:r:p:l:x:u:j:T:I:O:R:C:D:m:A:t:"

static const char *const attribute_names[UCHAR_MAX] = {
	['a'] = "BatchExtraSubmitArgs",
	['A'] = "BatchProject",
	['c'] = "Cmd",
	['D'] = "JobDirectory",
	['e'] = "Err",
	['g'] = "GPUNumber",
	['G'] = "GPUMode",
	['h'] = "HostNumber",
	['i'] = "In",
	['j'] = "ClientJobId",
	['m'] = "RequestMemory",
	['M'] = "GPUModel",
	['n'] = "NodeNumber",
	['N'] = "HostSMPSize",
	['o'] = "Out",
	['P'] = "MICNumber",
	['q'] = "Queue",
	['s'] = "StageCmd",
	['S'] = "SMPGranularity",
	['t'] = "BatchRuntime",
	['u'] = "x509UserProxySubject",
	['v'] = "Env",
	['V'] = "Environment",
	['w'] = "Iwd",
	['x'] = "x509UserProxy",
	['z'] = "WholeNodes",
};

struct reader {
	struct arena *arena;
	struct diags *diags;
	struct jdl_ad *ad;
	const char *values[UCHAR_MAX];
};

static void add_text(struct reader *r, const char *name, const char *text)
{
	struct span at = span_of_source(source_from_text(r->arena, name, text));
	jdl_ad_add(r->ad, at, name, jdl_string_new(r->arena, text, at));
}

static void add_list(struct reader *r, const char *name, const struct strings *items)
{
	struct span at =
	    span_of_source(source_from_text(r->arena, name, strings_join(r->arena, items, " ")));
	struct jdl_node *list = jdl_node_new(r->arena, JDL_LIST, at);
	FOR_EACH (item, items)
		VECTOR_PUSH(r->arena, &list->items, jdl_string_new(r->arena, *item, at));
	jdl_ad_add(r->ad, at, name, list);
}

static const struct source *read_file(struct reader *r, int flag)
{
	const char *path = r->values[flag];
	const struct source *src = path ? source_read(r->arena, path) : NULL;
	if (path && !src)
		diag_error(
		    r->diags, NOWHERE, "unreadable", "cannot read %s: %s", path, strerror(errno));
	return src ? src : source_from_text(r->arena, "", "");
}

static void read_transfers(struct reader *r)
{
	struct arena *a = r->arena;
	struct strings inputs = list_split_at(a, read_file(r, 'I')->text, "\n");
	struct strings outputs = { 0 };
	struct strings remaps = { 0 };
	char *names = arena_strdup(a, read_file(r, 'O')->text);
	char *destinations = arena_strdup(a, read_file(r, 'R')->text);
	while (names) {
		const char *name = string_trim(a, strsep(&names, "\n"));
		const char *destination =
		    destinations && *name ? string_trim(a, strsep(&destinations, "\n")) : "";
		if (*name)
			strings_add(a, &outputs, name);
		if (*destination && !string_equals(name, destination))
			strings_add(a, &remaps, arena_printf(a, "%s=%s", name, destination));
	}
	add_list(r, "TransferInput", &inputs);
	add_list(r, "TransferOutput", &outputs);
	add_list(r, "TransferOutputRemaps", &remaps);
}

/* As in BLAH the words are joined first: its daemon cuts old-style Args at their quotes. */
static void read_arguments(struct reader *r, const struct strings *operands)
{
	const char *text = strings_join(r->arena, operands, " ");
	struct strings words = { 0 };
	if (list_split_double_quoted(r->arena, text, &words))
		add_list(r, "Arguments", &words);
	else
		add_text(r, "Args", text);
}

static const struct assignments *read_variables(struct reader *r)
{
	struct assignments variables = assignments_read(r->arena, read_file(r, 'C'));
	FOR_EACH (variable, &variables) {
		if (!variable->name) {
			diag_error(r->diags, variable->at, "bad-request", "expected NAME='value'");
			return NULL;
		}
	}
	variables_add_to_ad(r->arena, &variables, r->ad);
	return arena_copy(r->arena, &variables, sizeof variables);
}

bool flags_read(
    struct arena *a, const struct strings *argv, struct request *request, struct diags *d)
{
	size_t errors_before = d->error_count;
	struct reader r = { .arena = a, .diags = d, .ad = jdl_ad_new(a) };
	optind = 0;
	for (int flag;
	     (flag = getopt((int)argv->count, (char *const *)argv->items, FLAGS)) != -1;) {
		if (flag == '?' || flag == ':')
			return diag_error(d, NOWHERE, "usage", "-%c %s", optopt,
			    flag == ':' ? "needs a value" : "is not a flag of BLAH's");
		request->is_dry_run |= flag == 'd';
		r.values[flag] = flag != 'd' && *optarg ? optarg : NULL;
	}
	struct strings settings = { 0 };
	for (size_t flag = 0; flag < COUNT_OF(attribute_names); flag++)
		if (attribute_names[flag] && r.values[flag])
			add_text(&r, attribute_names[flag], r.values[flag]);
	if (r.values['V'] && list_split_double_quoted(a, r.values['V'], &settings))
		add_list(&r, "Environment", &settings);
	read_arguments(&r,
	    &(struct strings){
	        .items = argv->items + optind, .count = argv->count - (size_t)optind });
	read_transfers(&r);
	request->variables = read_variables(&r);
	request->ad = r.ad;
	return d->error_count == errors_before;
}
