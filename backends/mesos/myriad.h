/* Myriad's REST API, which grows and shrinks a YARN cluster inside Mesos. It takes no jobs. */
#pragma once

#include "backends/common/http/http.h"

struct flex {
	bool is_up;
	const char *profile;
	int64_t instances;      /* to add or remove */
	const char *constraint; /* FIELD LIKE REGEX, or NULL */
};

enum { MANAGER_STATE_COUNT = 4 };
extern const char *const manager_states[MANAGER_STATE_COUNT];

struct myriad_profile {
	const char *name;
	double cpus;
	double ram_mib;
	int64_t managers[MANAGER_STATE_COUNT];
};

struct myriad_profiles {
	VECTOR_OF(struct myriad_profile);
};

/* NULL means that d says what is wrong with the site file. */
struct http_service *myriad_service(struct arena *a, const struct site *site, struct diags *d);

/* False means that d says why, in these two. */
bool myriad_read_profiles(struct arena *a, struct http_service *myriad,
    struct myriad_profiles *profiles, struct diags *d);
bool myriad_count_managers(struct arena *a, struct http_service *myriad,
    struct myriad_profiles *profiles, struct diags *d);

const char *myriad_flex_body(struct arena *a, const struct flex *flex);
/* Checks the profile, and sends the request once at most. */
enum outcome myriad_flex(
    struct arena *a, const struct site *site, const struct flex *flex, struct diags *d);
