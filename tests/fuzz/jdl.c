/* JDL, all the way: read, described, granted and rendered by every back end. */
#include <errno.h>
#include <string.h>

#include "base/json_text.h"
#include "jobs/translate.h"
#include "tests/fuzz/fuzz.h"
#include "translators/fields.h"
#include "translators/fields_json.h"
#include "translators/fingerprint.h"
#include "translators/policy/rule_check.h"
#include "translators/read/job_reader.h"

#define RULES \
	"[site]\nstate_dir = /state\ncores_per_host = 16\n" \
	"[glue]\nGlueHostApplicationSoftwareRunTimeEnvironment = {\"MPI-START\"}\n" \
	"[rule gpu]\nwhen = gpus > 0\nqueue = GPU\nnode_property = GPU\nwhole_nodes = yes\n"

/* The input's length chooses one. */
static const char *const site_files[] = {
	"[site]\nstate_dir = /state\n",
	RULES "[sge]\npe = smp\npe_multi_host = mpi\nlimits = both\n",
	RULES "[pbs]\ndialect = openpbs\n[site]\ncpu_time = core\nmemory = core\nspread = yes\n",
	RULES "[site]\nuse_requirements = yes\nshell_arguments = yes\nshared_filesystem = no\n",
};

const struct source *node_file(struct arena *a, const char *path) STANDS_IN_FOR(source_read);
const struct source *node_file(struct arena *a, const char *path)
{
	errno = ENOENT;
	return string_ends_with(path, ".jdl")
	    ? source_from_text(a, path, "Executable = \"a\"; CpuNumber = root.Width;")
	    : NULL;
}

char *input_file(struct arena *a, const char *path, size_t max_bytes, size_t *length)
    STANDS_IN_FOR(file_read);
char *input_file(struct arena *a, const char *path, size_t max_bytes, size_t *length)
{
	*length = strnlen(path, max_bytes);
	return arena_strndup(a, path, *length);
}

struct strings no_matches(void) STANDS_IN_FOR(paths_matching);
struct strings no_matches(void)
{
	return (struct strings){ 0 };
}

/* The only lines that a scheduler could take for directives are the listed ones. */
static void check_directives(struct arena *a, const struct submission *submission)
{
	if (!submission->prefix || *submission->prefix != '#')
		return;
	const char *start = arena_printf(a, "\n%s", string_trim(a, submission->prefix));
	size_t count = 0;
	for (const char *at = submission->text; (at = strstr(at, start)); at++)
		count++;
	REQUIRE(count <= submission->directives.count);
	FOR_EACH (directive, &submission->directives)
		REQUIRE(!strpbrk(directive->text, "\r\n"));
}

static void describe(struct arena *a, const struct site *site, const struct job *job)
{
	struct plan plan = plan_as_asked(site, job);
	const char *line = fields_as_json(a, fields_of(a, &plan));
	json_t *json = json_loads(line, 0, NULL);
	REQUIRE(json && string_equals(line, json_to_text(a, json, JSON_COMPACT)));
}

static void render(struct arena *a, const struct site *site, const struct job *job)
{
	const char *fingerprint = job_fingerprint(a, site, job);
	for (const struct backend *const *row = backends; *row; row++) {
		const struct backend *backend = *row;
		struct diags d = { .arena = a };
		struct prepared_job prepared = { .submit_key = { .key = "key",
			                             .fingerprint = fingerprint },
			.is_dry_run = true };
		const struct submission *submission = NULL;
		if (translate_job(a, site, job, &(struct choices){ .backend = backend->name },
		        &prepared, &submission, &d) == OUTCOME_OK) {
			check_directives(a, submission);
			submission_explain(submission, &d);
		} else {
			REQUIRE(d.error_count);
		}
		fuzz_print(&d);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	enum { ENOUGH_JOBS = 3 };
	struct arena *a = arena_new();
	struct diags d = { .arena = a };
	const struct site *site = policy_load_site(a,
	    source_from_text(a, "site.conf", site_files[size % COUNT_OF(site_files)]),
	    &(struct strings){ 0 }, &d);
	REQUIRE(site);

	struct jobs jobs = { 0 };
	bool is_read =
	    jobs_read(&(struct job_reading){ a, &d, site, .missing_files_are_warnings = true },
	        fuzz_source(a, data, size), &jobs);
	REQUIRE(is_read == !d.error_count);
	for (size_t i = 0; is_read && i < jobs.count && i < ENOUGH_JOBS; i++) {
		describe(a, site, jobs.items[i]);
		render(a, site, jobs.items[i]);
	}
	fuzz_print(&d);
	arena_free(a);
	return 0;
}
