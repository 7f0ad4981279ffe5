/* DIRAC's JDL, whatever its markers: split, expanded, and made into jobs. */
#include "tests/fuzz/fuzz.h"
#include "translators/policy/rule_check.h"
#include "translators/read/job_reader.h"

#define SITE "[site]\nstate_dir = /state\ndialect = dirac\n"

/* The input's length chooses one. */
static const char *const site_files[] = {
	SITE,
	SITE
	"shell_arguments = yes\n[dirac]\ncpu_power = 12.5\nstorage_uri = https://se.example/d\n",
	SITE "cores_per_host = 16\n[dirac]\ncpu_power = 0.01\nstorage_uri = /storage\n",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena *a = arena_new();
	struct diags d = { .arena = a };
	const struct site *site = policy_load_site(a,
	    source_from_text(a, "site.conf", site_files[size % COUNT_OF(site_files)]),
	    &(struct strings){ 0 }, &d);
	REQUIRE(site);

	struct jobs jobs = { 0 };
	bool is_read = jobs_read(&(struct job_reading){ .arena = a, .diags = &d, .site = site },
	    fuzz_source(a, data, size), &jobs);
	REQUIRE(is_read == !d.error_count);
	REQUIRE(!is_read || jobs.count);
	for (size_t i = 0; is_read && i < jobs.count; i++)
		REQUIRE(jobs.items[i]->payload.main.executable.text);
	fuzz_print(&d);
	arena_free(a);
	return 0;
}
