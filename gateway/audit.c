#include "gateway/audit.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "gateway/ad.h"
#include "gateway/audit_access.h"
#include "gateway/audit_sudo.h"
#include "gateway/blah_config.h"
#include "gateway/jobs.h"
#include "gateway/notifier.h"
#include "gateway/registry.h"
#include "gateway/site_hook.h"
#include "gateway/staging.h"
#include "gateway/submit.h"
#include "translators/policy/trust.h"

/* It has the limits that BLAH's stock hooks act on. */
#define SAMPLE_AD \
	"[Cmd = \"/bin/true\"; StageCmd = false; CERequirements = Walltime == 60 && " \
	"other.GlueCEPolicyMaxWallClockTime >= 1 && other.GlueHostMainMemoryRAMSize >= 100]"

static bool serves_cream(const struct site *site)
{
	return site->gateway_job_registry.text || site->gateway_log_parsers.words.count ||
	    site->gateway_notifier_port.text;
}

static bool uses_sudo(const struct gateway_audit *audit)
{
	return serves_cream(audit->site) || audit->site->gateway_sudo.at.src || audit->account;
}

/* Rules may well refuse a job that has no VO, so only the hook's words count in full. */
static void try_sample_job(const struct gateway_audit *audit, const char *batch_system)
{
	struct arena *a = audit->arena;
	struct diags *d = audit->findings;
	struct diags said = { .arena = a };
	struct site site = *audit->site;
	site.gateway_require_proxy = (struct setting){ 0 };
	struct request request = { .batch_system = batch_system,
		.ad = ad_parse(a, SAMPLE_AD, &said),
		.is_dry_run = true };
	struct site_hook hook =
	    site_hook_find(a, &site, batch_system, &(struct diags){ .arena = a });
	size_t errors_before = d->error_count;
	if (hook.path)
		audit_access_of_jobs(audit, hook.path);
	if (hook.path && d->error_count == errors_before)
		diag_note(d, NOWHERE, "gateway-site", "the site's hook %s will be run", hook.path);
	gateway_render(a, &site, &request, &said);
	FOR_EACH (diag, &said) {
		bool is_of_hook = string_equals(diag->code, "site-hook");
		if (diag->severity == SEVERITY_ERROR && is_of_hook) {
			diag_error(d, diag->at, diag->code, "%s", diag->message);
			diag_hint(
			    d, "mend the hook, or set gateway.site_hook to another or to none");
		} else if (diag->severity == SEVERITY_ERROR) {
			diag_warning(d, NOWHERE, "gateway-site",
			    "a small %s job without a proxy would be refused: %s", batch_system,
			    diag->message);
		} else if (is_of_hook || string_equals(diag->code, "blah-config")) {
			VECTOR_PUSH(a, d, *diag);
		}
	}
}

static void check_batch_system(const struct gateway_audit *audit, const char *name)
{
	struct arena *a = audit->arena;
	struct diags *d = audit->findings;
	const struct site *site = audit->site;
	if (!is_batch_system(name)) {
		diag_error(d, site->gateway_batch_systems.at, "gateway-site",
		    "cebatch takes no gateway's jobs for the batch system %s", name);
		diag_hint(d,
		    "if no job goes there, take it out of supported_lrms; else keep BLAH for it, "
		    "and "
		    "in HTCondor set only SGE_GAHP, PBS_GAHP or SLURM_GAHP");
		return;
	}
	const char *problem = gateway_ping(a, site, name);
	if (problem && string_starts_with(problem, "cannot run ")) {
		diag_error(d, NOWHERE, "gateway-site", "no job would reach %s: %s", name, problem);
		diag_hint(d,
		    "set %s_binpath; or, if no job goes there, take it out of supported_lrms",
		    name);
	} else if (problem) {
		diag_warning(d, NOWHERE, "gateway-site",
		    "%s does not answer, and takes no job until it does: %s", name, problem);
		diag_hint(
		    d, "if it is running, check %s_binpath and what blah.config exports", name);
	}
	struct diags silence = { .arena = a };
	if (serves_cream(site) && !notifier_address(a, site, name, &silence)) {
		diag_error(d, NOWHERE, "gateway-site", "CREAM would submit nothing to %s: %s", name,
		    diags_summary(&silence));
		diag_hint(d,
		    "set async_notification_port, or start the BLParser with its port for CREAM");
	}
	try_sample_job(audit, name);
}

static void check_store(
    const struct gateway_audit *audit, const char *key, const struct setting *dir)
{
	struct diags *d = audit->findings;
	const mode_t open_to_all = S_ISVTX | S_IWOTH | S_IXOTH;
	struct stat info = { 0 };
	bool exists = stat(dir->text, &info) == 0 && S_ISDIR(info.st_mode);
	if (exists && info.st_uid == 0 && (info.st_mode & open_to_all) == open_to_all) {
		audit_access_of_jobs(audit, dir->text);
		return;
	}
	bool is_own = exists && info.st_uid != 0 && info.st_uid == geteuid();
	if (is_own && !serves_cream(audit->site))
		diag_warning(
		    d, dir->at, "gateway-site", "only this account can use %s, %s", key, dir->text);
	else if (exists && info.st_uid == 0 && !(info.st_mode & S_IWOTH) &&
	    store_root_is_handed_out(audit->arena, dir->text))
		diag_warning(d, dir->at, "gateway-site",
		    "only accounts that already have a directory in %s can use it", dir->text);
	else
		diag_error(d, dir->at, "gateway-site",
		    "the jobs' accounts cannot use %s, %s: it %s", key, dir->text,
		    exists ? "is not root's with mode 1777" : "does not exist");
	diag_hint(d, "as root, run: install -d -o root -m 1777 %s", dir->text);
}

/* With staging = scp there is none: jobs then copy their files as they do under BLAH. */
static void check_sharing(const struct gateway_audit *audit, const struct setting *spool)
{
	struct diags *d = audit->findings;
	const struct site *site = audit->site;
	const struct setting *shared_dirs = &site->gateway_shared_dirs;
	bool may_stage = setting_is(&site->site_staging, "auto");
	if (!site->site_shared_filesystem.number)
		diag_warning(d, site->site_shared_filesystem.at, "gateway-site",
		    "without a shared spool, a job gets only a proxy that its node can read in "
		    "place");
	else if (!may_stage && !spool->text)
		diag_warning(d, NOWHERE, "gateway-site",
		    "each job's files will be kept in its account's home, which the nodes must "
		    "see");
	else if (!may_stage && shared_dirs->text &&
	    !staging_is_shared(audit->arena, site, spool->text))
		diag_error(d, spool->at, "gateway-site",
		    "the nodes must see %s, but it is not among the shared directories",
		    spool->text);
	else if (!may_stage && !shared_dirs->text)
		diag_warning(d, NOWHERE, "gateway-site",
		    "BLAH copies files to and from the nodes, but cebatch will take it that they "
		    "see the gateway's sandboxes");
	else if (shared_dirs->text && serves_cream(site) &&
	    !staging_is_shared(audit->arena, site, "/"))
		diag_warning(d, shared_dirs->at, "gateway-site",
		    "outputs for places that the nodes do not see wait for a status query, which "
		    "CREAM does not send");
	else if (may_stage &&
	    !staging_is_shared(audit->arena, site, spool->text ? spool->text : "/"))
		diag_note(d, NOWHERE, "gateway-site",
		    "a node that does not see the spool or the gateway's sandboxes will copy files "
		    "by sftp");
	else
		return;
	diag_hint(d,
	    "set site.staging = scp if the nodes have ssh to this host, as BLAH needs; or share "
	    "site.spool_dir and the gateway's sandboxes, and list them in blah_shared_directories");
}

static void check_directories(const struct gateway_audit *audit)
{
	const struct site *site = audit->site;
	const struct setting *spool =
	    site->site_spool_dir.text ? &site->site_spool_dir : &site->site_state_dir;
	if (site->site_state_dir.text)
		check_store(audit, "site.state_dir", &site->site_state_dir);
	if (site->site_spool_dir.text)
		check_store(audit, "site.spool_dir", &site->site_spool_dir);
	if (!setting_is(&site->site_staging, "scp"))
		check_sharing(audit, spool);
}

static void check_files(const struct gateway_audit *audit)
{
	struct diags *d = audit->findings;
	const struct site *site = audit->site;
	const struct setting *log = &site->gateway_accounting_log;
	const char *log_dir = log->text ? path_directory(audit->arena, log->text) : NULL;
	const char *account = uses_sudo(audit) ? audit_sudo_account(audit) : NULL;
	if (log_dir && !audit_access_can_create(account, log_dir)) {
		diag_warning(d, log->at, "gateway-site", "no job would be accounted for: %s: %s",
		    log_dir, strerror(errno));
		diag_hint(d, "create it, and let the gateway's account write in it");
	}
	const char *fault =
	    site->gateway_job_registry.text ? registry_find_fault(audit->arena, site) : NULL;
	if (fault) {
		diag_error(d, site->gateway_job_registry.at, "gateway-site",
		    "no job would reach BLAH's registry, so CREAM would never hear of it: %s",
		    fault);
		diag_hint(d, "keep BLAH installed, or set gateway.blah_sbin_dir");
	}
	const struct setting *programs[] = { &site->gateway_updater, &site->gateway_notifier };
	for (size_t i = 0; i < COUNT_OF(programs); i++) {
		if (!programs[i]->text || access(programs[i]->text, X_OK) == 0)
			continue;
		diag_warning(d, programs[i]->at, "gateway-site",
		    "%s cannot be started, and without it CREAM does not learn how jobs stand",
		    programs[i]->text);
		diag_hint(d, "keep BLAH installed");
	}
}

/* The daemon or its worker reads them as the job's account. */
static void check_settings_files(const struct gateway_audit *audit)
{
	FOR_EACH (file, &audit->site->files)
		audit_access_of_jobs(audit, (*file)->name);
	struct strings paths = blah_config_paths(audit->arena, audit->site);
	FOR_EACH (path, &paths)
		audit_access_of_jobs(audit, *path);
}

/* No file shows whether routes set it. */
static void note_raw_directives(const struct gateway_audit *audit)
{
	struct diags *d = audit->findings;
	if (!audit->site->gateway_raw_directives.number) {
		diag_note(
		    d, NOWHERE, "gateway-site", "jobs with BatchExtraSubmitArgs will be refused");
		diag_hint(d, "if your routes set it, set gateway.raw_directives = yes");
	}
}

void gateway_audit(const struct gateway_audit *audit)
{
	const struct site *site = audit->site;
	if (!blah_config_path(audit->arena, site)) {
		diag_warning(audit->findings, NOWHERE, "gateway-site", "there is no blah.config");
		diag_hint(audit->findings, "if BLAH has one, name it in gateway.blah_config");
	}
	check_settings_files(audit);
	struct strings names = blah_config_batch_systems(audit->arena, site);
	FOR_EACH (name, &names)
		check_batch_system(audit, *name);
	check_directories(audit);
	check_files(audit);
	const struct rule *verifying = trust_first_rule(audit->arena, site);
	if (verifying)
		trust_check_directories(site, verifying, audit->findings);
	if (uses_sudo(audit))
		audit_sudo(audit);
	note_raw_directives(audit);
}
