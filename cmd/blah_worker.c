#include "cmd/blah_worker.h"

#include "base/files.h"
#include "base/module.h"
#include "cmd/context.h"
#include "gateway/blah_config.h"

/* sudo clears the environment, so the worker is told where the configuration is. */
struct strings blah_worker_command(const struct invocation *call, const struct site *site)
{
	struct arena *a = call->arena;
	const char *site_path = command_site_path(call);
	const char *blah_config = blah_config_path(a, call->site);
	struct strings argv = { 0 };
	/* Sites' sudoers files know the program by this name. */
	const char *program = libexec_path(a, "cebatch-full", call->diags);
	if (!program)
		return argv;
	strings_add(a, &argv, program);
	strings_add(a, &argv, "blahpd");
	strings_add(a, &argv, "--worker");
	if (site_path)
		strings_add(a, &argv, arena_printf(a, "--site=%s", path_absolute(a, site_path)));
	if (blah_config)
		strings_add(a, &argv,
		    arena_printf(a, "--set=gateway.blah_config=%s", path_absolute(a, blah_config)));
	if (!site->gateway_blah_libexec_dir.text)
		strings_add(a, &argv,
		    arena_printf(a, "--set=gateway.blah_libexec_dir=%s",
		        path_absolute(a, blah_config_usual_libexec(a))));
	FOR_EACH (setting, option_values(call, "set"))
		strings_add(a, &argv, arena_printf(a, "--set=%s", *setting));
	return argv;
}
