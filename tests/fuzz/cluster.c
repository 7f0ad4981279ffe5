/*
 * A cluster as a file, and jobs checked against it. The input is a snapshot or, if it has a form
 * feed, the output of qmgr and then of pbsnodes. After a vertical tab come the options of one more
 * job.
 */
#include <string.h>

#include "backends/common/cluster_file.h"
#include "backends/pbs/probe.h"
#include "tests/fuzz/fuzz.h"
#include "translators/cluster/advice.h"
#include "translators/cluster/judgement.h"
#include "translators/cluster/snapshot_json.h"
#include "translators/policy/rule_check.h"

/* The "path" is the file's text. */
char *read_text(struct arena *a, const char *path, size_t max_bytes, size_t *length)
    STANDS_IN_FOR(file_read);
char *read_text(struct arena *a, const char *path, size_t max_bytes, size_t *length)
{
	(void)max_bytes;
	if (length)
		*length = strlen(path);
	return arena_strdup(a, path);
}

static const struct snapshot *read_cluster(struct arena *a, const char *text, struct diags *d)
{
	const char *feed = strchr(text, '\f');
	if (!feed)
		return string_equals(text, "-") ? NULL : cluster_file_read(a, text, d);
	const struct source *qmgr =
	    source_from_text(a, "qmgr", arena_strndup(a, text, (size_t)(feed - text)));
	struct pbs_dump dump = { qmgr, source_from_text(a, "pbsnodes", feed + 1), qmgr };
	struct snapshot *snapshot = ARENA_NEW(a, struct snapshot);
	return pbs_read_dump(a, &dump, snapshot, d) ? snapshot : NULL;
}

/* Whatever keeps a job back is told, with a fix. */
static void check_causes(struct arena *a, const struct snapshot *snapshot,
    struct batch_request request, const char *options)
{
	const struct backend *backend = backend_named(snapshot->backend);
	if (backend->read_options)
		backend->read_options(a, options, NOWHERE, &request.options);
	struct judgement judgement = judgement_of(a, snapshot, &request, backend->assess);
	REQUIRE((judgement.verdict == VERDICT_NOW) == !judgement.best->causes.count);
	FOR_EACH (cause, &judgement.best->causes)
		REQUIRE(*cause->text && cause->fix);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena *a = arena_new();
	struct diags d = { .arena = a };
	const char *text = fuzz_source(a, data, size)->text;
	const char *options = text + strcspn(text, "\v");
	const struct snapshot *snapshot =
	    read_cluster(a, arena_strndup(a, text, (size_t)(options - text)), &d);
	if (snapshot) {
		const struct site *site = policy_load_site(a, NULL, &(struct strings){ 0 }, &d);
		options += *options != '\0';
		check_causes(a, snapshot, (struct batch_request){ .site = site }, "");
		check_causes(a, snapshot, (struct batch_request){ .site = site }, options);
		check_causes(a, snapshot, (struct batch_request){ .site = site, .is_queued = true },
		    options);
		const struct backend *backend = backend_named(snapshot->backend);
		struct audit audit = { a, site, snapshot, &d,
			backend_has(backend, BACKEND_HAS_QUEUE_PROPERTIES),
			&(struct strings){ 0 } };
		if (backend->audit)
			backend->audit(&audit);
		audit_site(&audit);
		draft_site(a, site, snapshot, backend->draft);
		REQUIRE(snapshot_read(a, snapshot_to_text(a, snapshot), &d));
	}
	fuzz_print(&d);
	arena_free(a);
	return 0;
}
