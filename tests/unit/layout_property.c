/* For random layouts and sizes, reads each renderer's directives back as its scheduler would. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "jobs/translate.h"
#include "translators/policy/rule_check.h"
#include "translators/read/job_reader.h"

enum { ROUNDS = 3000, SEED = 20261225 };

struct asked {
	const char *jdl;
	int64_t cores;
	int64_t hosts; /* 0 if the job does not say */
	int64_t width; /* SMPGranularity, or 0 */
	int64_t host_size;
	int64_t wall_s;
	int64_t cpu_s;
	int64_t ram_mib;  /* on each host */
	int64_t vmem_mib; /* on each host */
	int64_t gpus;     /* on each host */
	bool whole_nodes;
	bool is_anywhere;
};

struct granted {
	int64_t cores;
	int64_t hosts; /* 0 if the scheduler decides */
	int64_t wall_s;
	int64_t cpu_s;
	int64_t ram_mib;  /* in all */
	int64_t gpus;     /* in all */
	int64_t vmem_mib; /* in all */
};

struct scheduler {
	const char *settings;
	struct granted (*read)(struct arena *, const char *);
	bool has_equal_hosts; /* narrower hosts are rounded up to the widest */
	bool has_no_gpus;
};

static int64_t pick(unsigned *seed, int64_t least, int64_t most)
{
	return least + rand_r(seed) % (most - least + 1);
}

static struct asked random_job(struct arena *a, unsigned *seed)
{
	struct asked job = { .cores = pick(seed, 1, 200), .host_size = pick(seed, 1, 64) };
	struct text jdl = { .arena = a };
	job.wall_s = pick(seed, 1, 500000);
	job.cpu_s = pick(seed, 1, 5000000);
	job.ram_mib = pick(seed, 1, 300000);
	job.vmem_mib = job.ram_mib + pick(seed, 0, 300000);
	job.gpus = pick(seed, 0, 4);
	int64_t form = pick(seed, 0, 3);
	job.is_anywhere = form == 0 && job.cores > 1;
	job.whole_nodes = form > 0 && pick(seed, 0, 3) == 0;
	job.hosts = job.is_anywhere ? 0 : divide_up(job.cores, job.host_size);

	text_printf(&jdl, "Executable = \"/x\"; CpuNumber = %ld; GPUNumber = %ld; WholeNodes = %d;",
	    (long)job.cores, (long)job.gpus, job.whole_nodes);
	if (form == 0) {
		text_add(&jdl, "JobType = \"MPICH\";");
	} else if (form == 2) {
		job.width = pick(seed, 1, job.host_size);
		job.hosts = divide_up(job.cores, job.width);
		text_printf(&jdl, "SMPGranularity = %ld;", (long)job.width);
	} else if (form == 3) {
		job.hosts = pick(seed, job.hosts, job.cores);
		text_printf(&jdl, "HostNumber = %ld;", (long)job.hosts);
	}
	text_printf(&jdl,
	    "CERequirements = Walltime > %ld && GLUE2ComputingShareMaxTotalCPUTime > %ld && "
	    "GlueHostMainMemoryRAMSize > %ld && GlueHostMainMemoryVirtualSize > %ld",
	    (long)job.wall_s, (long)job.cpu_s, (long)job.ram_mib, (long)job.vmem_mib);
	job.jdl = text_string(&jdl);
	return job;
}

static const char *directives_for(struct arena *a, const struct asked *asked, const char *settings)
{
	struct diags d = { .arena = a };
	struct strings overrides = strings_split(a, settings, " ");
	strings_add(
	    a, &overrides, arena_printf(a, "site.cores_per_host=%ld", (long)asked->host_size));
	const struct site *site = policy_load_site(a, NULL, &overrides, &d);
	struct jobs jobs = { 0 };
	assert_true(
	    jobs_read(&(struct job_reading){ a, &d, site, .missing_files_are_warnings = false },
	        source_from_text(a, "job", asked->jdl), &jobs));

	struct prepared_job prepared = { .submit_key = { .key = "key", .fingerprint = "print" },
		.is_dry_run = true };
	const struct submission *submission;
	assert_int_equal(translate_job(a, site, jobs.items[0], &(struct choices){ 0 }, &prepared,
	                     &submission, &d),
	    OUTCOME_OK);
	return arena_strndup(
	    a, submission->text, (size_t)(strstr(submission->text, "\n\n") - submission->text));
}

static int64_t number_after(const char *text, const char *mark)
{
	const char *at = strstr(text, mark);
	return at ? strtoll(at + strlen(mark), NULL, 10) : 0;
}

static const char *word_after(struct arena *a, const char *text, const char *mark)
{
	const char *at = strstr(text, mark);
	assert_non_null(at);
	return at ? arena_strndup(a, at + strlen(mark), strcspn(at + strlen(mark), "\n")) : "";
}

static struct granted read_sge(struct arena *a, const char *text)
{
	(void)a;
	const char *pe = strstr(text, "-pe ");
	int64_t slots = pe ? number_after(pe + strlen("-pe "), " ") : 1;
	int64_t width = strstr(text, "-pe mpi ") ? 1 : number_after(text, "-pe mpi");
	return (struct granted){ slots, width ? slots / width : 1, number_after(text, "h_rt="),
		number_after(text, "h_cpu=") * slots, number_after(text, "h_rss=") * slots,
		number_after(text, "gpu=") * slots, number_after(text, "h_vmem=") * slots };
}

static struct granted read_pbs(struct arena *a, const char *text)
{
	bool is_select = strstr(text, "select=");
	struct granted granted = { .ram_mib = number_after(text, "-l mem="),
		.vmem_mib = number_after(text, "-l vmem=") };
	struct strings chunks =
	    strings_split(a, word_after(a, text, is_select ? "select=" : "nodes="), "+");
	FOR_EACH (chunk, &chunks) {
		int64_t hosts = number_after(*chunk, "");
		int64_t cores_each = is_select || strstr(*chunk, "ppn=")
		    ? number_after(*chunk, is_select ? "ncpus=" : "ppn=")
		    : 1;
		assert_true(hosts > 0 && cores_each > 0);
		granted.hosts += hosts;
		granted.cores += hosts * cores_each;
		granted.gpus += hosts * number_after(*chunk, "gpus=");
		granted.ram_mib += hosts * number_after(*chunk, ":mem=");
		granted.vmem_mib += hosts * number_after(*chunk, ":vmem=");
	}
	assert_true(parse_duration_s(word_after(a, text, "walltime="), &granted.wall_s));
	assert_true(parse_duration_s(word_after(a, text, "cput="), &granted.cpu_s));
	return granted;
}

static struct granted read_slurm(struct arena *a, const char *text)
{
	(void)a;
	int64_t tasks = number_after(text, "--ntasks=");
	int64_t hosts = strstr(text, "--nodes=") ? number_after(text, "--nodes=") : tasks;
	int64_t tasks_each = number_after(text, "--ntasks-per-node=");
	assert_true(hosts > 0 && tasks >= hosts && (!tasks_each || tasks_each * hosts >= tasks));
	return (struct granted){ tasks * larger_of(number_after(text, "--cpus-per-task="), 1),
		hosts, number_after(text, "--time=") * MINUTE_S, 0,
		number_after(text, "--mem=") * hosts, number_after(text, "--gres=gpu:") * hosts,
		0 };
}

static void check_job(struct arena *a, const struct scheduler *scheduler, struct asked asked)
{
	struct granted granted = scheduler->read(a, directives_for(a, &asked, scheduler->settings));
	bool is_slurm = scheduler->read == read_slurm;
	/* Cores that may land anywhere must be ready to land on a host each. */
	/* Maui, which alone has no GPUs, has no request for cores anywhere either. */
	int64_t hosts = asked.hosts;
	if (asked.is_anywhere)
		hosts =
		    scheduler->has_no_gpus ? divide_up(asked.cores, asked.host_size) : asked.cores;
	int64_t cores = asked.whole_nodes ? hosts * asked.host_size : asked.cores;
	int64_t widest = asked.width && !asked.whole_nodes ? smaller_of(asked.width, cores)
	                                                   : divide_up(cores, hosts);
	int64_t gpus = scheduler->has_no_gpus ? 0 : asked.gpus * hosts;
	/* Grid Engine takes whole figures for each slot. */
	int64_t slack = scheduler->read == read_sge ? granted.cores - 1 : 0;

	assert_int_equal(granted.hosts, hosts);
	assert_int_equal(granted.cores, scheduler->has_equal_hosts ? hosts * widest : cores);
	assert_in_range(granted.wall_s, asked.wall_s, asked.wall_s + (is_slurm ? MINUTE_S - 1 : 0));
	assert_in_range(granted.ram_mib, asked.ram_mib * hosts, asked.ram_mib * hosts + slack);
	assert_in_range(granted.gpus, gpus, gpus + slack);
	if (is_slurm)
		return;
	assert_in_range(granted.cpu_s, asked.cpu_s, asked.cpu_s + slack);
	assert_in_range(granted.vmem_mib, asked.vmem_mib * hosts, asked.vmem_mib * hosts + slack);
}

static void check(struct scheduler scheduler)
{
	unsigned seed = SEED;
	for (int round = 0; round < ROUNDS; round++) {
		struct arena *a = arena_new();
		check_job(a, &scheduler, random_job(a, &seed));
		arena_free(a);
	}
}

static void grid_engine_grants_what_was_asked(void **state)
{
	(void)state;
	check((struct scheduler){
	    "sge.pe=smp sge.pe_multi_host=mpi{n},mpi", read_sge, .has_equal_hosts = true });
}

static void torque_grants_what_was_asked(void **state)
{
	(void)state;
	check((struct scheduler){ "site.backend=pbs pbs.scheduler=moab", .read = read_pbs });
	check((struct scheduler){ "site.backend=pbs pbs.scheduler=maui pbs.exact_layout=yes",
	    read_pbs, .has_no_gpus = true });
	check((struct scheduler){
	    "site.backend=pbs pbs.scheduler=pbs_sched", read_pbs, .has_equal_hosts = true });
}

static void openpbs_grants_what_was_asked(void **state)
{
	(void)state;
	check((struct scheduler){ "site.backend=pbs pbs.dialect=openpbs", .read = read_pbs });
}

static void slurm_grants_what_was_asked(void **state)
{
	(void)state;
	check((struct scheduler){
	    "site.backend=slurm", .read = read_slurm, .has_equal_hosts = true });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(grid_engine_grants_what_was_asked),
		cmocka_unit_test(torque_grants_what_was_asked),
		cmocka_unit_test(openpbs_grants_what_was_asked),
		cmocka_unit_test(slurm_grants_what_was_asked),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
