#include "translators/read/dirac.h"

#include <strings.h>

#include "base/spelling.h"
#include "base/uri.h"
#include "translators/read/dirac_files.h"
#include "translators/read/dirac_parameters.h"
#include "translators/read/dirac_sizes.h"
#include "translators/read/known_attributes.h"
#include "translators/read/payload.h"
#include "translators/read/sandbox.h"
#include "translators/sizes.h"
#include "translators/words.h"

#define APPLIED_NAMES \
	"Executable Arguments StdOutput StdError InputSandbox OutputSandbox InputData OutputData " \
	"OutputPath ExecutionEnvironment JobName JobType VirtualOrganization CPUTime " \
	"NumberOfProcessors MinNumberOfProcessors MaxNumberOfProcessors WholeNode MaxRAM MinRAM " \
	"Tags " \
	"Tag Parameters ParameterStart ParameterStep ParameterFactor CPUNumber QueueName " \
	"BatchProject GPUNumber"
/* Placement and bookkeeping. */
#define SERVER_NAMES \
	"Site Sites BannedSites BannedSite GridCE Platform SystemConfig SubmitPools OutputSE " \
	"JobGroup " \
	"Priority LogLevel Owner OwnerName OwnerDN OwnerGroup DIRACSetup Origin JobID " \
	"InputDataPolicy " \
	"InputDataModule Parameter ParameterNumber JobRequirements"

enum { MAX_WORK_BYTES = 2 * JDL_MAX_WORK_BYTES };

static void translate_type(const struct dirac_pass *p)
{
	struct label type = dirac_text(p, "Type");
	if (type.text && strcasecmp(type.text, "Job") != 0)
		diag_error(p->diags, type.from, "wrong-type", "DIRAC has no Type but Job");
	/* Each VO has types of its own, which only DIRAC's server tells apart. */
	struct label job_type = dirac_text(p, "JobType");
	if (job_type.text && strcasecmp(job_type.text, "MPI") == 0)
		dirac_put_text(p, "JobType", job_type);
}

/* DIRAC joins the two for a shell, so an Executable may hold the first arguments. */
static void translate_command(const struct dirac_pass *p)
{
	struct label executable = dirac_text(p, "Executable");
	struct label arguments = dirac_text(p, "Arguments");
	const char *blank = executable.text ? strpbrk(executable.text, " \t") : NULL;
	if (blank) {
		arguments.from = arguments.text ? arguments.from : executable.from;
		arguments.text = arena_printf(
		    p->arena, "%s %s", blank + 1, arguments.text ? arguments.text : "");
		executable.text =
		    arena_strndup(p->arena, executable.text, (size_t)(blank - executable.text));
	}
	dirac_put_text(p, "Executable", executable);
	dirac_put_text(p, "Arguments", arguments);
}

static void translate_stream(const struct dirac_pass *p, const char *name, const char *fallback)
{
	struct label stream = dirac_text(p, name);
	dirac_put_text(
	    p, name, stream.text ? stream : (struct label){ fallback, p->from->at, name });
}

static void translate_environment(const struct dirac_pass *p)
{
	struct arena *a = p->arena;
	struct labels entries = dirac_list(p, "ExecutionEnvironment");
	FOR_EACH (entry, &entries) {
		const char *equals = strchr(entry->text, '=');
		const char *value = equals ? uri_decode(a, equals + 1) : NULL;
		if (!value) {
			diag_error(p->diags, entry->from, "bad-environment",
			    "%s is not NAME=value, or holds %%00", string_excerpt(a, entry->text));
			diag_hint(
			    p->diags, "a comma ends an entry; inside a value, write it as %%2C");
			return;
		}
		/* The quotes keep a $ as text. */
		entry->text =
		    arena_printf(a, "%.*s='%s'", (int)(equals - entry->text), entry->text, value);
	}
	dirac_put_list(p, "Environment", &entries);
}

static void report_unknown(const struct dirac_pass *p, const struct jdl_attribute *attribute)
{
	struct spelling spelling = { .written = attribute->name };
	struct strings names = strings_split(p->arena, APPLIED_NAMES " " SERVER_NAMES, " ");
	const char *in_other_case = NULL;
	FOR_EACH (name, &names) {
		spelling_offer(&spelling, *name);
		in_other_case = strcasecmp(*name, attribute->name) == 0 ? *name : in_other_case;
	}
	if (string_equals(in_other_case, attribute->name)) {
		diag_warning(p->diags, attribute->name_at, "unused-attribute",
		    "%s has no effect in this job", attribute->name);
		return;
	}
	diag_warning(p->diags, attribute->name_at, "unknown-attribute",
	    "%s is not an attribute of DIRAC's and is not used",
	    string_excerpt(p->arena, attribute->name));
	if (in_other_case)
		diag_hint(
		    p->diags, "did you mean %s? DIRAC's names keep their case", in_other_case);
	else if (known_attribute_find(attribute->name))
		diag_hint(p->diags, "it is gLite's; --dialect glite reads the file that way");
	else if (spelling.best)
		diag_hint(p->diags, "did you mean %s?", spelling.best);
}

static void report_unused(const struct dirac_pass *p, bool is_first_job)
{
	struct text for_server = { .arena = p->arena };
	struct span first = NOWHERE;
	FOR_EACH (entry, p->from) {
		const struct jdl_attribute *attribute = *entry;
		if (attribute->is_referenced || !is_first_job)
			continue;
		if (attribute->is_replaced) {
			diag_warning(p->diags, attribute->name_at, "repeated-attribute",
			    "%s is given again further down, so this value is not used",
			    string_excerpt(p->arena, attribute->name));
		} else if (string_is_one_of(attribute->name, SERVER_NAMES)) {
			first = for_server.length ? first : attribute->name_at;
			text_add_item(&for_server, ", ", attribute->name);
		} else {
			report_unknown(p, attribute);
		}
	}
	if (for_server.length)
		diag_note(p->diags, first, "broker-attributes", "only DIRAC's server uses %s",
		    text_string(&for_server));
	FOR_EACH (entry, p->from)
		if (is_first_job && strstr((*entry)->value->text, JOB_PARAMETER_MARK))
			diag_warning(p->diags, (*entry)->at, "dirac-differs",
			    JOB_PARAMETER_MARK " is gLite's, and stays as it is; DIRAC has %%s");
}

static void provide(struct arena *a, struct payload *payload, const char *name, const char *value)
{
	VECTOR_PUSH(
	    a, &payload->provided, (struct variable){ name, word_with_variables(a, value) });
}

static void complete(const struct dirac_pass *p, const struct demand *demand, struct job *job)
{
	struct arena *a = p->arena;
	struct payload *payload = &job->payload;
	job->alternatives.items[0] = *demand;
	sizes_resolve(a, &job->shape, demand, &job->sizes, p->diags);
	payload->has_id_marks = true;
	payload->main.path = word_with_variables(a, payload->main.executable.text);
	provide(a, payload, "DIRACJOBID", JOB_ID_MARK);
	provide(a, payload, "DIRACSITE", p->site->dirac_site_name.text);
	provide(a, payload, "DIRAC_PROCESSORS", "$CEBATCH_CORES");
	provide(a, payload, "DIRAC_JOB_PROCESSORS", "$CEBATCH_CORES");
	provide(a, payload, "DIRAC_WHOLENODE", job->shape.whole_nodes.value ? "True" : "False");
}

static bool is_named_like_archive(const char *name)
{
	return strstr(name, ".tar") || strstr(name, ".tgz") || strstr(name, ".tbz") ||
	    strstr(name, ".txz");
}

/* A DIRAC job often runs a command from PATH, or a program out of one of its archives. */
static bool may_find_program(const struct jdl_ad *glite)
{
	const struct jdl_attribute *inputs = jdl_ad_find(glite, "InputSandbox");
	const char *program = jdl_ad_find(glite, "Executable")->value->text;
	if (inputs)
		FOR_EACH (input, &inputs->value->items)
			if (is_named_like_archive((*input)->text) || strchr(program, '/'))
				return true;
	return !strpbrk(program, "./") && !string_starts_with(program, "dirac-");
}

/* To the gLite reader, data is part of a sandbox. */
static void name_data(
    const struct dirac_pass *p, struct diag *remark, const char *data, const char *sandbox)
{
	const struct jdl_attribute *attribute = jdl_ad_find(p->from, data);
	if (attribute && remark->at.begin == attribute->at.begin &&
	    remark->at.end == attribute->at.end)
		remark->message = string_replace(p->arena, remark->message, sandbox, data);
}

/* What the gLite reader says, as far as it holds for DIRAC. */
static void pass_on_remarks(const struct dirac_pass *p, struct diags *remarks)
{
	FOR_EACH (remark, remarks) {
		bool is_about_default = remark->at.begin == remark->at.end;
		if ((string_equals(remark->code, "stream-not-saved") && is_about_default) ||
		    (string_equals(remark->code, "not-in-sandbox") && may_find_program(p->to)))
			continue;
		if (string_equals(remark->code, "shell-syntax"))
			remark->hint = "DIRAC gives Arguments to a shell; here that needs "
			               "site.shell_arguments = yes";
		if (remark->hint && strstr(remark->hint, "OutputSandboxDestURI"))
			remark->hint = "give a relative path without ..; in OutputData, "
			               "LFN:/path names the place in storage";
		name_data(p, remark, "InputData", "InputSandbox");
		name_data(p, remark, "OutputData", "OutputSandbox");
		diags_add(p->diags, remark);
	}
}

static struct job *read_job(const struct job_reading *reading, const struct jdl_ad *record,
    bool is_first_job, struct diags *d)
{
	struct arena *a = reading->arena;
	struct dirac_pass p = { a, d, reading->site, record, jdl_ad_new(a) };
	p.to->at = record->at;
	translate_type(&p);
	translate_command(&p);
	translate_stream(&p, "StdOutput", "std.out");
	translate_stream(&p, "StdError", "std.err");
	translate_environment(&p);
	dirac_put_text(&p, "JobName", dirac_text(&p, "JobName"));
	dirac_put_text(&p, "VirtualOrganisation", dirac_text(&p, "VirtualOrganization"));
	dirac_put_text(&p, "QueueName", dirac_text(&p, "QueueName"));
	dirac_put_text(&p, "BatchProject", dirac_text(&p, "BatchProject"));
	dirac_put_text(&p, "GPUNumber", dirac_text(&p, "GPUNumber"));
	struct demand demand = dirac_sizes_translate(&p);
	struct dirac_files files = dirac_files_translate(&p);
	report_unused(&p, is_first_job);

	/* --strict acts when the remarks are passed on. */
	struct diags remarks = { .arena = a, .refusals_are_warnings = d->refusals_are_warnings };
	struct job_reading as_glite = *reading;
	as_glite.diags = &remarks;
	struct job *job = job_read(
	    &as_glite, &(struct jdl_evaluator){ .arena = a }, jdl_scope_new(a, p.to, NULL));
	pass_on_remarks(&p, &remarks);
	if (!job || d->error_count)
		return NULL;
	demand.remarks = diags_scratch(d);
	complete(&p, &demand, job);
	dirac_files_complete(files, &job->payload);
	return job;
}

/* The jobs of one file mostly share their mistakes. */
static void add_new_remarks(struct diags *d, const struct diags *remarks, struct name_set *seen)
{
	FOR_EACH (remark, remarks) {
		const char *key = arena_printf(d->arena, "%s %d %u %s", remark->code,
		    remark->severity, remark->at.begin, remark->message);
		const char *place = arena_printf(d->arena, "%s %u", remark->code, remark->at.begin);
		const struct diags *first = name_set_add(seen, place, (void *)remarks);
		if ((!first || first == remarks || remark->severity == SEVERITY_ERROR) &&
		    !name_set_put(seen, key, seen))
			diags_add(d, remark);
	}
}

static void check_targets(struct job *job, struct name_set *targets, struct diags *d)
{
	FOR_EACH (output, &job->payload.outputs) {
		const char *target = sandbox_fixed_target(d->arena, output);
		const struct job *earlier = target && !strstr(target, JOB_ID_MARK)
		    ? name_set_put(targets, target, job)
		    : NULL;
		if (!earlier || earlier == job)
			continue;
		diag_warning(d, output->from, "output-overwritten",
		    "several of the jobs upload %s to one place", output->pattern);
		diag_hint(d, "put %%s, %%n or %%j in its name or in OutputPath");
	}
}

void dirac_read(const struct job_reading *reading, const struct jdl_ad *record, struct jobs *jobs)
{
	struct arena *a = reading->arena;
	struct dirac_parameters parameters = { 0 };
	struct name_set seen = { .arena = a }, targets = { .arena = a };
	struct dirac_pass whole = { a, reading->diags, reading->site, record, NULL };
	if (!dirac_parameters_read(&whole, &parameters))
		return;
	size_t arena_bytes_before = arena_used_bytes(a);
	for (int64_t i = 0; i == 0 || i < parameters.job_count; i++) {
		whole.diags = ARENA_NEW(a, struct diags);
		*whole.diags = diags_scratch(reading->diags);
		const struct jdl_ad *own =
		    parameters.job_count ? dirac_parameters_apply(&whole, &parameters, i) : record;
		if (!own || arena_used_bytes(a) - arena_bytes_before > MAX_WORK_BYTES) {
			diag_error(reading->diags, parameters.from, "too-complex",
			    "the parametric jobs are too large in all");
			return;
		}
		struct job *job = read_job(reading, own, i == 0, whole.diags);
		if (job)
			check_targets(job, &targets, whole.diags);
		add_new_remarks(reading->diags, whole.diags, &seen);
		if (!job)
			return;
		job->attributes = own;
		VECTOR_PUSH(a, jobs, job);
	}
}
