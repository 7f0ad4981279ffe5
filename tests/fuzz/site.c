/* A site file: whatever loads must also be usable for jobs. */
#include "jobs/translate.h"
#include "tests/fuzz/fuzz.h"
#include "translators/policy/rule_check.h"
#include "translators/read/job_reader.h"

static const char jobs_text[] =
    "Type = \"Collection\"; Nodes = { [ Executable = \"/bin/true\" ],"
    "[ Executable = \"/bin/true\"; CpuNumber = 24; GPUNumber = 1; QueueName = \"long\";"
    "  VirtualOrganisation = \"cms\"; OutputSandbox = \"out\";"
    "  CERequirements = \"other.GlueCEPolicyMaxWallClockTime > 31 &&"
    "    other.GlueCEPolicyMaxCPUTime > 900 && (other.GlueHostMainMemoryRAMSize > 8000 ||"
    "    Member(\\\"MPI\\\", other.GlueHostApplicationSoftwareRunTimeEnvironment))\" ] }";

static void translate_jobs(struct arena *a, const struct site *site, struct diags *d)
{
	struct jobs jobs = { 0 };
	jobs_read(&(struct job_reading){ a, d, site, .missing_files_are_warnings = true },
	    source_from_text(a, "jobs", jobs_text), &jobs);
	FOR_EACH (job, &jobs) {
		struct prepared_job prepared = {
			.submit_key = { .key = "key", .fingerprint = "print" }, .is_dry_run = true
		};
		const struct submission *submission = NULL;
		if (translate_job(a, site, *job, &(struct choices){ 0 }, &prepared, &submission,
		        d) == OUTCOME_OK)
			submission_explain(submission, d);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena *a = arena_new();
	struct diags d = { .arena = a };
	const struct site *site =
	    policy_load_site(a, fuzz_source(a, data, size), &(struct strings){ 0 }, &d);
	REQUIRE(site || d.error_count);
	if (site)
		translate_jobs(a, site, &d);
	fuzz_print(&d);
	arena_free(a);
	return 0;
}
