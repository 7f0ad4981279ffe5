#include "backends/backend.h"

#define BACKEND(name, batch_systems) extern const struct backend name##_backend;
#include "backends/backends.def"
#undef BACKEND

const struct backend *const backends[] = {
#define BACKEND(name, batch_systems) &name##_backend,
#include "backends/backends.def"
	NULL,
};

const struct backend *backend_named(const char *name)
{
	for (const struct backend *const *backend = backends; *backend; backend++)
		if (string_equals((*backend)->name, name))
			return *backend;
	return NULL;
}

bool backend_has(const struct backend *backend, enum backend_capability capability)
{
	return backend && (backend->capabilities & capability);
}

bool backend_reaches_spool(const struct backend *backend, const struct site *site)
{
	return site->site_shared_filesystem.number ||
	    backend_has(backend, BACKEND_RUNS_ON_THIS_HOST) ||
	    (backend_has(backend, BACKEND_STAGES) && setting_is(&site->site_staging, "scp"));
}

/* Any answer about any job shows that the scheduler is there. */
const char *backend_ping(struct arena *a, const struct site *site, const struct backend *backend)
{
	struct record any = { .backend = backend->name, .stamp = "0", .native_id = "1" };
	struct status_query query = { .record = &any };
	struct status_queries queries = { 0 };
	VECTOR_PUSH(a, &queries, &query);
	backend->query(a, site, &queries);
	return query.failure;
}
