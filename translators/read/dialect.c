#include "translators/read/dialect.h"

#include "base/text.h"

/* docs/dirac.md lists all of these. */
#define DIRAC_NAMES \
	"NumberOfProcessors MinNumberOfProcessors MaxNumberOfProcessors MaxRAM MinRAM " \
	"ParameterFactor ExecutionEnvironment"
#define DIRAC_JOB_TYPES "User Test Hospital"
/* A gLite user might have made these up, or misspelt them. */
#define DIRAC_LIKELY_NAMES \
	"CPUTime Tags Tag WholeNode Site BannedSites OwnerGroup JobGroup OutputPath"
#define GLITE_NAMES \
	"CERequirements Rank VirtualOrganisation Environment Prologue Epilogue StdInput " \
	"CpuNumber " \
	"NodeNumber SMPGranularity HostNumber WholeNodes InputSandboxBaseURI " \
	"OutputSandboxDestURI " \
	"OutputSandboxBaseDestURI RetryCount ShallowRetryCount MyProxyServer BatchSystem Nodes"
#define ALIEN_NAMES \
	"InputDataCollection JDLVariables SplitMaxInputFileNumber SplitArguments OutputArchive " \
	"ValidationCommand WorkDirectorySize MasterResubmitThreshold"
#define ALIEN_LIKELY_NAMES "Packages Split TTL JobTag"
#define ALIEN_CATALOGUE "/alice/cern.ch/"
#define SANDBOX_NAMES "InputSandbox OutputSandbox StdOutput StdError JobType"

static bool holds_text(const struct jdl_node *value, const char *text)
{
	if (value->kind == JDL_LIST)
		FOR_EACH (item, &value->items)
			if (holds_text(*item, text))
				return true;
	if (value->kind == JDL_SELECT && value->left->kind == JDL_NAME) /* std.out, unquoted */
		return string_starts_with(text, value->left->text) &&
		    text[strlen(value->left->text)] == '.' &&
		    string_equals(text + strlen(value->left->text) + 1, value->text);
	return value->kind == JDL_STRING && strstr(value->text, text);
}

static const struct jdl_attribute *find_text(const struct jdl_ad *record, const char *text)
{
	FOR_EACH (entry, record)
		if (holds_text((*entry)->value, text))
			return *entry;
	return NULL;
}

static bool attribute_holds(const struct jdl_ad *record, const char *name, const char *text)
{
	const struct jdl_attribute *attribute = jdl_ad_find(record, name);
	return attribute && holds_text(attribute->value, text);
}

static void add_references(struct name_set *names, const struct jdl_node *node)
{
	if (node->kind == JDL_NAME || node->kind == JDL_SELECT)
		name_set_put(names, node->text, names);
	if (node->kind == JDL_RECORD)
		FOR_EACH (entry, node->record)
			add_references(names, (*entry)->value);
	struct jdl_nodes children = jdl_children(names->arena, node);
	FOR_EACH (child, &children)
		add_references(names, *child);
}

/* A name that an expression uses is the job's own variable, whatever it means to others. */
static bool is_variable(
    struct arena *a, const struct jdl_ad *record, const char *name, struct name_set *references)
{
	if (!references->arena) {
		*references = (struct name_set){ .arena = a, .ignores_case = true };
		FOR_EACH (entry, record)
			add_references(references, (*entry)->value);
	}
	return name_set_get(references, name) || attribute_holds(record, "CERequirements", name);
}

static struct marker find_name(struct arena *a, const struct jdl_ad *record, const char *names)
{
	struct name_set references = { 0 };
	FOR_EACH (entry, record)
		if (string_is_one_of((*entry)->name, names) &&
		    !is_variable(a, record, (*entry)->name, &references))
			return (struct marker){ (*entry)->name, (*entry)->name_at };
	return (struct marker){ 0 };
}

static bool has_name(const struct jdl_ad *record, const char *names)
{
	FOR_EACH (entry, record)
		if (string_is_one_of((*entry)->name, names))
			return true;
	return false;
}

/* Quoted or bare; "" if there is none. */
static const char *job_type(struct arena *a, const struct jdl_ad *record)
{
	const struct jdl_attribute *type = jdl_ad_find(record, "JobType");
	return type && type->value->text ? string_replace(a, type->value->text, "\"", "") : "";
}

static struct marker find_dirac_parameters(const struct jdl_ad *record)
{
	const struct jdl_attribute *parameters = jdl_ad_find(record, "Parameters");
	if (!parameters || find_text(record, "_PARAM_"))
		return (struct marker){ 0 };
	if (find_text(record, "%s") || find_text(record, "%n") || find_text(record, "%(") ||
	    find_text(record, "%j"))
		return (struct marker){ "Parameters with a % placeholder", parameters->name_at };
	return (struct marker){ 0 };
}

/* DIRAC has no functions, records or choices. Its bare words may look like other expressions. */
static bool is_computed(struct arena *a, const struct jdl_node *node)
{
	struct jdl_nodes children = jdl_children(a, node);
	FOR_EACH (child, &children)
		if (is_computed(a, *child))
			return true;
	return node->kind == JDL_CALL || node->kind == JDL_RECORD || node->kind == JDL_CHOICE;
}

static bool looks_like_glite(struct arena *a, const struct jdl_ad *record)
{
	FOR_EACH (entry, record)
		if (is_computed(a, (*entry)->value))
			return true;
	return has_name(record, GLITE_NAMES " Requirements") ||
	    string_is_one_of(job_type(a, record), "Normal Parametric MPICH");
}

/* A marker only in a file that has nothing of gLite's own. */
static struct marker find_likely_dirac(struct arena *a, const struct jdl_ad *record)
{
	struct marker marker = find_dirac_parameters(record);
	if (!marker.what)
		marker = find_name(a, record, DIRAC_LIKELY_NAMES);
	if (!marker.what && attribute_holds(record, "InputSandbox", "LFN:/"))
		marker = (struct marker){ "LFN: in InputSandbox",
			jdl_ad_find(record, "InputSandbox")->name_at };
	return marker;
}

struct marker dialect_find_dirac(struct arena *a, const struct jdl_ad *record)
{
	const char *type = job_type(a, record);
	if (jdl_ad_find(record, "Nodes"))
		return (struct marker){ 0 };
	if (string_is_one_of(type, DIRAC_JOB_TYPES) && !jdl_ad_find(record, type))
		return (struct marker){ arena_printf(a, "JobType %s", type),
			jdl_ad_find(record, "JobType")->at };
	struct marker marker = find_name(a, record, DIRAC_NAMES);
	if (marker.what)
		return marker;
	marker = find_likely_dirac(a, record);
	return marker.what && !looks_like_glite(a, record) ? marker : (struct marker){ 0 };
}

struct marker dialect_find_alien(struct arena *a, const struct jdl_ad *record, bool is_sure)
{
	static const char *const texts[] = { "LF:/", "#alien", "VO_ALICE@" };
	if (has_name(record, SANDBOX_NAMES " " GLITE_NAMES " " DIRAC_NAMES))
		return (struct marker){ 0 };
	struct marker marker = find_name(a, record, ALIEN_NAMES);
	for (size_t i = 0; !marker.what && i < COUNT_OF(texts); i++) {
		const struct jdl_attribute *holder = find_text(record, texts[i]);
		if (holder)
			marker = (struct marker){ texts[i], holder->name_at };
	}
	if (marker.what || is_sure)
		return marker;
	if (attribute_holds(record, "Executable", ALIEN_CATALOGUE))
		return (
		    struct marker){ ALIEN_CATALOGUE, jdl_ad_find(record, "Executable")->name_at };
	return attribute_holds(record, "OutputDir", "/alice/")
	    ? find_name(a, record, "OutputDir")
	    : find_name(a, record, ALIEN_LIKELY_NAMES);
}

static const struct jdl_attribute *find_lost_stream(const struct jdl_ad *record)
{
	bool is_lost = (!jdl_ad_find(record, "StdOutput") &&
	                   attribute_holds(record, "OutputSandbox", "std.out")) ||
	    (!jdl_ad_find(record, "StdError") &&
	        attribute_holds(record, "OutputSandbox", "std.err"));
	return is_lost ? jdl_ad_find(record, "OutputSandbox") : NULL;
}

static bool remark_on_plain_file(const struct jdl_ad *record, struct diags *d)
{
	const struct jdl_attribute *streams = find_lost_stream(record);
	const struct jdl_attribute *data = jdl_ad_find(record, "InputData");
	if (!data)
		data = jdl_ad_find(record, "OutputData");
	if (streams)
		diag_warning(d, streams->name_at, "maybe-dirac",
		    "in gLite's JDL std.out and std.err are no default streams, so the output is "
		    "discarded");
	else if (data)
		diag_note(
		    d, data->name_at, "maybe-dirac", "in gLite's JDL %s moves no file", data->name);
	else if (attribute_holds(record, "OutputSandbox", "%j"))
		diag_note(d, jdl_ad_find(record, "OutputSandbox")->name_at, "maybe-dirac",
		    "in gLite's JDL %%j is plain text");
	else
		return false;
	return true;
}

static bool remark_on_mixed_file(const struct jdl_ad *record, struct diags *d)
{
	struct marker marker = find_likely_dirac(d->arena, record);
	if (marker.what)
		diag_note(d, marker.at, "maybe-dirac",
		    "%s is DIRAC's, but the file is read as gLite's, like the rest of it",
		    marker.what);
	return marker.what != NULL;
}

void dialect_suggest_dirac(const struct jdl_ad *record, struct diags *d)
{
	if (looks_like_glite(d->arena, record) ? remark_on_mixed_file(record, d)
	                                       : remark_on_plain_file(record, d))
		diag_hint(d, "if this job was written for DIRAC, give --dialect dirac");
}
