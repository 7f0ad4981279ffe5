#include "backends/mesos/launch.h"

#include "base/json_path.h"
#include "base/json_text.h"

const char *launch_to_json(struct arena *a, const struct launch *launch)
{
	json_t *leads = json_array();
	FOR_EACH (lead, launch)
		json_array_append_new(leads,
		    json_pack("{s:s, s:s, s:s, s:s}", "agent", lead->agent_id, "host", lead->host,
		        "url", lead->url, "refusal", lead->refusal));
	return json_to_text(a,
	    json_pack(
	        "{s:i, s:s, s:o}", "format", 1, "framework", launch->framework_id, "leads", leads),
	    JSON_COMPACT);
}

struct launch launch_of(struct arena *a, const struct record *record)
{
	json_t *data = record->backend_data ? json_loads(record->backend_data, 0, NULL) : NULL;
	struct launch launch = { .framework_id = arena_strdup(a, json_text_at(data, "framework")) };
	JSON_FOR_EACH (lead, json_at(data, "leads"))
		VECTOR_PUSH(a, &launch,
		    (struct lead){ arena_strdup(a, json_text_at(lead, "agent")),
		        arena_strdup(a, json_text_at(lead, "host")),
		        arena_strdup(a, json_text_at(lead, "url")),
		        arena_strdup(a, json_text_at(lead, "refusal")) });
	json_decref(data);
	return launch;
}
