#include "jobs/download.h"

#include <stdlib.h>

#include "base/child.h"
#include "base/files.h"
#include "base/uri.h"

static struct strings curl_command(
    struct arena *a, const char *cert_dir, const char *url, const char *path)
{
	struct strings argv = strings_split(
	    a, "curl --fail --silent --show-error --globoff --location --proto =http,https", " ");
	const char *proxy = getenv("X509_USER_PROXY");
	bool has_proxy = proxy && *proxy;
	const char *options[][2] = {
		{ "--output", path },
		{ "--url", url },
		{ "--capath", file_exists(cert_dir) ? cert_dir : NULL },
		{ "--cert", has_proxy ? string_replace(a, proxy, ":", "\\:") : NULL },
		{ "--key", has_proxy ? proxy : NULL },
	};
	for (size_t i = 0; i < COUNT_OF(options); i++) {
		if (options[i][1]) {
			strings_add(a, &argv, options[i][0]);
			strings_add(a, &argv, options[i][1]);
		}
	}
	strings_add(a, &argv, NULL);
	return argv;
}

struct download download_file(
    struct arena *a, const struct site *site, const char *url, const char *path, int64_t timeout_s)
{
	const char *cert_dir = site_cert_dir(site);
	const char *target = path ? path_absolute(a, path) : "-";
	const char *const *globus_command = CHILD_ARGV("globus-url-copy", url,
	    path ? arena_printf(a, "file://%s", uri_encode(a, target, "/")) : target);
	struct child_result result = child_run(a,
	    &(struct child){
	        .argv = string_starts_with(url, "gsiftp:")
	            ? globus_command
	            : curl_command(a, cert_dir, url, target).items,
	        .settings = CHILD_ARGV(arena_printf(a, "X509_CERT_DIR=%s", cert_dir)),
	        .timeout_s = timeout_s,
	    });
	return (struct download){
		.problem = result.exit_code == 0 ? NULL : result.words,
		.contents = result.out,
		.is_absent =
		    child_said(&result, "error: 404") || child_said(&result, "No such file"),
	};
}
