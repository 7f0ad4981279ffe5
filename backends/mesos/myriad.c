#include "backends/mesos/myriad.h"

#include <stdlib.h>
#include <string.h>

#include "backends/mesos/master.h"
#include "base/json_path.h"
#include "base/json_text.h"

const char *const manager_states[] = { "pending", "staging", "active", "killable" };

struct http_service *myriad_service(struct arena *a, const struct site *site, struct diags *d)
{
	return http_service_new(a, site,
	    &(struct http_service_keys){
	        "Myriad", "myriad.url", &site->myriad_url, &site->myriad_credentials_file, NULL },
	    d);
}

/* Myriad writes its sizes as strings. */
static double size_at(const json_t *sizes, const char *name)
{
	double size = json_number_at(sizes, name) + strtod(json_text_at(sizes, name), NULL);
	return size > 0 && size < INT32_MAX ? size : 0;
}

bool myriad_read_profiles(
    struct arena *a, struct http_service *myriad, struct myriad_profiles *profiles, struct diags *d)
{
	json_t *config = http_get_json(a, myriad, "/api/config", d);
	if (!config)
		return false;
	json_t *listed = json_at(config, "profiles");
	bool is_listed = json_is_object(listed);
	const char *name;
	json_t *sizes;
	json_object_foreach (listed, name, sizes)
		VECTOR_PUSH(a, profiles,
		    (struct myriad_profile){ arena_strdup(a, name), size_at(sizes, "cpu"),
		        .ram_mib = size_at(sizes, "mem") });
	json_decref(config);
	return is_listed ||
	    diag_error(d, NOWHERE, "scheduler-unavailable", "%s is no Myriad: it lists no profiles",
	        myriad->leader);
}

static struct myriad_profile *profile_named(
    const struct myriad_profiles *profiles, const char *name)
{
	FOR_EACH (profile, profiles)
		if (string_equals(profile->name, name))
			return profile;
	return NULL;
}

/* An id is nm.PROFILE.UUID; a service's task has another prefix. */
static void count_manager(
    struct arena *a, struct myriad_profiles *profiles, const char *id, int state)
{
	if (!string_starts_with(id, "nm.") || !strchr(id + strlen("nm."), '.'))
		return;
	id += strlen("nm.");
	const char *name = arena_strndup(a, id, (size_t)(strrchr(id, '.') - id));
	if (!profile_named(profiles, name))
		VECTOR_PUSH(a, profiles, (struct myriad_profile){ .name = name });
	profile_named(profiles, name)->managers[state]++;
}

bool myriad_count_managers(
    struct arena *a, struct http_service *myriad, struct myriad_profiles *profiles, struct diags *d)
{
	json_t *listing = http_get_json(a, myriad, "/api/state", d);
	if (!listing)
		return false;
	for (int state = 0; state < MANAGER_STATE_COUNT; state++)
		JSON_FOR_EACH (
		    id, json_at(listing, arena_printf(a, "%sTasks", manager_states[state])))
			count_manager(a, profiles, json_text_at(id, ""), state);
	json_decref(listing);
	return true;
}

const char *myriad_flex_body(struct arena *a, const struct flex *flex)
{
	return json_to_text(a,
	    json_pack("{s:o, s:I, s:o*}", "profile", json_from_text(a, flex->profile), "instances",
	        (json_int_t)flex->instances, "constraints",
	        flex->constraint ? json_pack("[o]", json_from_text(a, flex->constraint)) : NULL),
	    JSON_COMPACT);
}

/* Myriad checks no capacity: what does not fit stays pending for ever. */
static bool check_room(struct arena *a, const struct site *site, const struct flex *flex,
    const struct myriad_profile *profile, struct diags *d)
{
	struct diags problems = { .arena = a };
	json_t *state = mesos_fetch_state(a, site, &(enum outcome){ 0 }, &problems);
	size_t agents = json_array_size(json_at(state, "slaves"));
	int64_t roomy = 0;
	JSON_FOR_EACH (agent, json_at(state, "slaves"))
		roomy += json_number_at(agent, "resources.cpus") >= profile->cpus &&
		    json_number_at(agent, "resources.mem") >= profile->ram_mib;
	json_decref(state);
	if (problems.error_count)
		diag_note(d, NOWHERE, "scheduler-notice", "the agents' sizes are not checked: %s",
		    diags_summary(&problems));
	if (agents && !roomy)
		return diag_error(d, NOWHERE, "profile-too-large",
		    "no agent can hold the profile %s, of %.10g CPUs and %.10g MiB", profile->name,
		    profile->cpus, profile->ram_mib);
	if (agents && roomy < flex->instances)
		diag_note(d, NOWHERE, "profile-too-large",
		    "a host runs one NodeManager and only %jd can hold this profile; the rest will "
		    "stay pending",
		    (intmax_t)roomy);
	return true;
}

static enum outcome check_profile(struct arena *a, const struct site *site,
    struct http_service *myriad, const struct flex *flex, struct diags *d)
{
	struct myriad_profiles profiles = { 0 };
	if (!myriad_read_profiles(a, myriad, &profiles, d))
		return http_failure(myriad);
	const struct myriad_profile *profile = profile_named(&profiles, flex->profile);
	if (profile)
		return !flex->is_up || !site->mesos_masters.text ||
		        check_room(a, site, flex, profile, d)
		    ? OUTCOME_OK
		    : OUTCOME_REFUSED;
	struct text known = { .arena = a };
	FOR_EACH (other, &profiles)
		text_add_item(&known, ", ", other->name);
	diag_error(d, NOWHERE, "unknown-profile", "Myriad has no profile %s",
	    string_excerpt(a, flex->profile));
	diag_hint(d, "it has %s", known.length ? text_string(&known) : "none");
	return OUTCOME_REFUSED;
}

enum outcome myriad_flex(
    struct arena *a, const struct site *site, const struct flex *flex, struct diags *d)
{
	struct http_service *myriad = myriad_service(a, site, d);
	enum outcome outcome = myriad ? check_profile(a, site, myriad, flex, d) : OUTCOME_BAD_SITE;
	if (outcome != OUTCOME_OK)
		return outcome;
	struct http_reply reply = http_send(a, myriad,
	    &(struct http_request){ .method = "PUT",
	        .path = flex->is_up ? "/api/cluster/flexup" : "/api/cluster/flexdown",
	        .json = myriad_flex_body(a, flex),
	        .accepts_text = true, /* all that these two produce; anything else is 406 */
	        .acts_each_time = true });
	if (reply.status == HTTP_ACCEPTED || reply.status == HTTP_OK) {
		if (*string_trim(a, reply.body))
			diag_note(d, NOWHERE, "scheduler-notice", "Myriad says: %.400s",
			    string_one_line(a, reply.body));
		return OUTCOME_OK;
	}
	outcome = http_report(&reply, d);
	if (outcome == OUTCOME_UNKNOWN)
		diag_hint(
		    d, "counts are relative, so look at cebatch flex list before you repeat this");
	return outcome;
}
