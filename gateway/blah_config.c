#include "gateway/blah_config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/name_set.h"
#include "base/units.h"
#include "gateway/assignments.h"
#include "site/keys.h"

#define CONFIG_VARIABLE "BLAHPD_CONFIG_LOCATION"
#define RESTART_INTERVAL "blah_children_restart_interval"
#define BLAH_SGE_ROOT "/usr/local/sge/pro"

enum { MAX_LOG_PARSERS = 16 };

static const struct mapping {
	const char *blah_name;
	const char *section;
	const char *key;
	const char *if_yes; /* for a flag of BLAH's: our value where it is yes */
} mappings[] = {
	{ "sge_rootpath", "sge", "root", NULL },
	{ "sge_cellname", "sge", "cell", NULL },
	{ "sge_binpath", "sge", "bin_dir", NULL },
	{ "sge_pe_policy", "sge", "pe", NULL },
	{ "pbs_binpath", "pbs", "bin_dir", NULL },
	{ "pbs_pro", "pbs", "dialect", "openpbs" },
	{ "slurm_binpath", "slurm", "bin_dir", NULL },
	{ "blah_wn_temporary_home_dir", "site", "scratch_dir", NULL },
	{ "blah_child_poll_timeout", "site", "timeout_seconds", NULL },
	{ "blah_shared_directories", "gateway", "shared_dirs", NULL },
	{ "blah_job_wrapper", "gateway", "job_wrapper", NULL },
	{ "blah_job_env_confs", "gateway", "environment_files", NULL },
	{ "blah_merge_paths", "gateway", "merge_paths", NULL },
	{ "blah_require_proxy_on_submit", "gateway", "require_proxy", "yes" },
	{ "blah_pass_all_submit_attributes", "gateway", "hook_attributes", "all" },
	{ "blah_pass_submit_attributes", "gateway", "hook_attributes", NULL },
	{ "local_submit_attributes_setup_args", "gateway", "hook_expressions", NULL },
	{ "blah_max_threaded_cmds", "gateway", "max_requests", NULL },
	{ "blah_id_mapping_command_sudo", "gateway", "sudo", NULL },
	{ "supported_lrms", "gateway", "batch_systems", NULL },
	{ "BLAHPD_ACCOUNTING_INFO_LOG", "gateway", "accounting_log", NULL },
	{ "blah_accounting_log_umask", "gateway", "accounting_umask", NULL },
	{ "job_registry", "gateway", "job_registry", NULL },
	{ "blah_libexec_directory", "gateway", "blah_libexec_dir", NULL },
	{ "blah_sbin_directory", "gateway", "blah_sbin_dir", NULL },
	{ "async_notification_host", "gateway", "notifier_host", NULL },
	{ "async_notification_port", "gateway", "notifier_port", NULL },
	{ "bnotifier_path", "gateway", "notifier", NULL },
	{ "bnotifier_pidfile", "gateway", "notifier_pid_file", NULL },
	{ "bupdater_path", "gateway", "updater", NULL },
	{ "bupdater_pidfile", "gateway", "updater_pid_file", NULL },
	{ RESTART_INTERVAL, "gateway", "restart_seconds", NULL },
	{ "blah_set_default_workdir_to_home", "gateway", "start_in_home", "yes" },
};

/* Settings that change what BLAH does, and that have no counterpart here. */
static const struct omission {
	const char *blah_name;
	const char *if_value;
	const char *consequence;
	const char *remedy;
} omissions[] = {
	{ "blah_disable_limited_proxy", "no", "cebatch blahpd does not limit proxies",
	    "keep BLAH's daemon, and switch only the scripts" },
	{ "blah_enable_glexec_from_condor", "yes", "cebatch blahpd has no glexec mode",
	    "keep BLAH's daemon, and switch only the scripts" },
	{ "blah_run_in_workdir", "yes", "each job runs in a scratch directory",
	    "have jobs name their inputs and outputs" },
	{ "pbs_set_pvmem", "yes", "jobs get no pvmem", "have the site's hook print it" },
};

const char *blah_config_path(struct arena *a, const struct site *site)
{
	const char *named = getenv(CONFIG_VARIABLE);
	if (site->gateway_blah_config.text) {
		setenv(
		    CONFIG_VARIABLE, site->gateway_blah_config.text, true); /* for BLAH's tools */
		return site->gateway_blah_config.text;
	}
	if (named && *named)
		return named;
	const char *roots[] = { getenv("BLAHPD_LOCATION"), getenv("GLITE_LOCATION"), "/" };
	for (size_t i = 0; i < COUNT_OF(roots); i++)
		if (roots[i] && *roots[i] && file_exists(path_join(a, roots[i], "etc/blah.config")))
			return path_join(a, roots[i], "etc/blah.config");
	return NULL;
}

const char *blah_config_usual_libexec(struct arena *a)
{
	const char *glite = getenv("GLITE_LOCATION");
	const char *roots[] = { getenv("BLAHPD_LOCATION"), glite && *glite ? glite : "/opt/glite" };
	const char *libexec = NULL;
	for (size_t i = 0; i < COUNT_OF(roots) && !libexec; i++)
		if (roots[i] && *roots[i] && file_exists(path_join(a, roots[i], "libexec")))
			libexec = path_join(a, roots[i], "libexec");
	libexec = libexec ? libexec : "/usr/libexec";
	return file_exists(path_join(a, libexec, "blahp")) ? path_join(a, libexec, "blahp")
	                                                   : libexec;
}

/* Variables are those of earlier lines, then the environment's, unless the node is to fill them. */
static const char *expand(
    struct arena *a, const struct assignment *line, const struct name_set *earlier)
{
	bool is_for_node = string_equals(line->name, "blah_wn_temporary_home_dir");
	struct text value = { .arena = a };
	FOR_EACH (piece, &line->value) {
		const struct label *known = name_set_get(earlier, piece->text);
		const char *inherited = getenv(piece->text);
		if (value.length > SOURCE_MAX_BYTES)
			return "";
		if (piece->kind == PIECE_QUOTED)
			text_add(&value, piece->text);
		else if (known)
			text_add(&value, known->text);
		else if (is_for_node)
			text_printf(&value, "${%s}", piece->text);
		else if (inherited)
			text_add(&value, inherited);
	}
	return text_string(&value);
}

/* Adds to a set that leads from names to labels. The items of an array are joined with blanks. */
static void read_values(struct arena *a, const struct source *src, struct name_set *values)
{
	struct assignments lines = assignments_read(a, src);
	FOR_EACH (line, &lines) {
		if (!line->name)
			continue;
		struct label value = { expand(a, line, values), line->at, NULL };
		const struct label *earlier = name_set_get(values, line->name);
		if (line->index && earlier)
			value.text = arena_printf(a, "%s %s", earlier->text, value.text);
		name_set_put(values, line->name, arena_copy(a, &value, sizeof value));
	}
}

static const char *value_of(const struct name_set *values, const char *name)
{
	const struct label *value = name_set_get(values, name);
	return value && *value->text ? value->text : NULL;
}

/* BLAH's scripts source the file, so the scheduler's commands get what it exports. */
static void export_values(struct arena *a, const struct source *src, const struct name_set *values)
{
	struct assignments lines = assignments_read(a, src);
	FOR_EACH (line, &lines) {
		struct strings words = strings_split(a, line->text, "=;" BLANKS);
		if (!strings_contain(&words, "export"))
			continue;
		if (line->name)
			words = (struct strings){ &line->name, 1, 1 };
		else if (strchr(line->text, '='))
			continue;
		FOR_EACH (name, &words)
			if (value_of(values, *name))
				setenv(*name, value_of(values, *name), true);
	}
}

static struct setting *setting_of(struct site *site, const struct site_key *key)
{
	return (struct setting *)((char *)site + key->offset);
}

static bool means_default(const struct mapping *mapping, const char *value)
{
	int64_t number;
	if (string_equals(mapping->blah_name, RESTART_INTERVAL) && parse_integer(value, &number))
		return number <= 0;
	if (string_equals(mapping->blah_name, "blah_merge_paths"))
		return !string_equals(value, "no");
	/* The wildcard is BLAH's default, and ours too, with a warning. */
	return !*value || string_equals(value, "*") ||
	    (mapping->if_yes && !string_equals(value, "yes"));
}

static void apply_mapping(struct arena *a, struct site *site, const struct mapping *mapping,
    const struct label *value, struct diags *d)
{
	const struct site_key *key = site_key_find(mapping->section, mapping->key, NOWHERE, d);
	struct setting *setting = setting_of(site, key);
	if (setting->at.src || means_default(mapping, value->text))
		return;
	struct diags problems = { .arena = a };
	const struct source *text = source_from_text(
	    a, mapping->blah_name, mapping->if_yes ? mapping->if_yes : value->text);
	if (site_key_assign(a, key, site, span_of_source(text), &problems))
		setting->at = value->from;
	else
		diag_error(d, value->from, "blah-config", "%s must be %s", mapping->blah_name,
		    site_key_expectation(a, key));
}

static void warn_of_omissions(const struct name_set *values, struct diags *d)
{
	for (const struct omission *row = omissions; row < omissions + COUNT_OF(omissions); row++) {
		const struct label *value = name_set_get(values, row->blah_name);
		if (!value || !string_equals(value->text, row->if_value))
			continue;
		diag_warning(d, value->from, "blah-config", "%s is not used: %s", row->blah_name,
		    row->consequence);
		diag_hint(d, "%s", row->remedy);
	}
}

/* Whether a shell might get from this line a value that the site file does not give. */
static bool may_matter(struct site *own, const char *line, struct diags *d)
{
	if (string_starts_with(line, ". ") || string_starts_with(line, "source ") ||
	    (string_starts_with(line, "export ") && strchr(line, '=')))
		return true;
	for (const struct mapping *row = mappings; row < mappings + COUNT_OF(mappings); row++) {
		const char *name = strstr(line, row->blah_name);
		if (name && name[strlen(row->blah_name)] == '=')
			return !setting_of(own, site_key_find(row->section, row->key, NOWHERE, d))
			            ->at.src;
	}
	return false;
}

static void warn_of_shell_code(
    struct arena *a, struct site *own, const struct source *src, struct diags *d)
{
	struct assignments lines = assignments_read(a, src);
	FOR_EACH (line, &lines) {
		const char *unread = line->name ? line->rest : line->text;
		if (!may_matter(own, unread, d))
			continue;
		diag_warning(d, line->at, "blah-config", "%s needs a shell, and is not used",
		    string_excerpt(a, unread));
		diag_hint(d, "write out the value, here or in the site file");
	}
}

/* BLAH sources the cell's settings.sh last, for its port and for the commands' directory. */
static void take_cell_settings(struct arena *a, struct site *site, const struct name_set *config)
{
	const char *root = site->sge_root.text ? site->sge_root.text : value_of(config, "SGE_ROOT");
	const char *cell = site->sge_cell.text ? site->sge_cell.text : value_of(config, "SGE_CELL");
	root = root ? root : BLAH_SGE_ROOT;
	cell = cell ? cell : "default";
	const struct source *src =
	    source_read(a, arena_printf(a, "%s/%s/common/settings.sh", root, cell));
	if (!src)
		return;
	site->sge_root.text = root;
	site->sge_cell.text = cell;
	struct name_set values = { .arena = a };
	read_values(a, src, &values);
	if (value_of(&values, "SGE_QMASTER_PORT"))
		setenv("SGE_QMASTER_PORT", value_of(&values, "SGE_QMASTER_PORT"), true);
	struct strings found =
	    paths_matching(a, path_join(a, path_as_pattern(a, root), "bin/*/qsub"));
	if (!site->sge_bin_dir.text && found.count == 1)
		site->sge_bin_dir.text = path_directory(a, found.items[0]);
}

/* pbs_BLPserver and pbs_BLPport, then the same with the numbers up to pbs_num_BLParser. */
static void take_log_parsers(struct arena *a, struct site *site, const struct name_set *values)
{
	struct strings names = blah_config_batch_systems(a, site);
	FOR_EACH (name, &names) {
		if (!string_equals(value_of(values, arena_printf(a, "%s_BLParser", *name)), "yes"))
			continue;
		const char *written = value_of(values, arena_printf(a, "%s_num_BLParser", *name));
		int64_t count = 0;
		if (written)
			parse_integer(written, &count);
		for (int64_t i = 0; i <= smaller_of(count, MAX_LOG_PARSERS); i++) {
			const char *number = i ? format_integer(a, i) : "";
			const char *host =
			    value_of(values, arena_printf(a, "%s_BLPserver%s", *name, number));
			const char *port =
			    value_of(values, arena_printf(a, "%s_BLPport%s", *name, number));
			if (host && port)
				strings_add(a, &site->gateway_log_parsers.words,
				    arena_printf(a, "%s/%s:%s", *name, host, port));
		}
	}
}

struct strings blah_config_batch_systems(struct arena *a, const struct site *site)
{
	const char *listed = site->gateway_batch_systems.text;
	return strings_split(a, listed ? listed : site->site_backend.text, ", ");
}

struct strings blah_config_paths(struct arena *a, const struct site *site)
{
	struct strings paths = { 0 };
	const char *first = blah_config_path(a, site);
	if (!first)
		return paths;
	struct strings more =
	    paths_matching(a, arena_printf(a, "%s.d/*", path_as_pattern(a, first)));
	strings_add(a, &paths, first);
	FOR_EACH (path, &more)
		strings_add(a, &paths, *path);
	return paths;
}

static struct name_set read_files(struct arena *a, struct site *own, struct diags *d)
{
	struct name_set values = { .arena = a };
	struct strings paths = blah_config_paths(a, own);
	FOR_EACH (path, &paths) {
		const struct source *src = source_read(a, *path);
		if (src) {
			read_values(a, src, &values);
			export_values(a, src, &values);
			warn_of_shell_code(a, own, src, d);
		} else if (errno != EISDIR || path == paths.items) {
			diag_error(d, NOWHERE, "blah-config", "cannot read %s: %s", *path,
			    strerror(errno));
		}
	}
	return values;
}

const struct site *blah_config_take(struct arena *a, const struct site *site, struct diags *d)
{
	struct site *filled = arena_copy(a, site, sizeof *site);
	struct name_set values = read_files(a, filled, d);
	warn_of_omissions(&values, d);
	for (size_t i = 0; i < COUNT_OF(mappings); i++) {
		const struct label *value = name_set_get(&values, mappings[i].blah_name);
		if (value)
			apply_mapping(a, filled, &mappings[i], value, d);
	}
	/* BLAH has one parallel environment for jobs of every width. */
	if (!site->sge_pe.text && !site->sge_pe_multi_host.text && filled->sge_pe.text) {
		filled->sge_pe_multi_host = filled->sge_pe;
		strings_add(a, &filled->sge_pe_multi_host.words, filled->sge_pe.text);
	}
	if (!site->gateway_log_parsers.words.count && !filled->gateway_job_registry.text)
		take_log_parsers(a, filled, &values);
	take_cell_settings(a, filled, &values);
	if (!string_is_made_of(filled->gateway_accounting_umask.text, "01234567"))
		diag_error(d, filled->gateway_accounting_umask.at, "blah-config",
		    "the accounting log's umask must be an octal number, such as 007");
	return filled;
}

const struct site *blah_config_apply(struct arena *a, const struct site *site, struct diags *d)
{
	size_t errors_before = d->error_count;
	const struct site *filled = blah_config_take(a, site, d);
	return d->error_count == errors_before ? filled : NULL;
}
