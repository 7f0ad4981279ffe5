#include "backends/mesos/offer.h"

#include "base/json_path.h"
#include "base/json_text.h"
#include "base/units.h"

const char *resource_kind_name(enum resource_kind kind)
{
	static const char *const names[] = { "cpus", "mem", "gpus" };
	return names[kind];
}

int64_t thousandths_of(double amount)
{
	return amount > 0 && amount <= (double)JOB_MAX_MIB ? (int64_t)(amount * THOUSANDTHS + 0.5)
	                                                   : 0;
}

static void add_resource(struct arena *a, struct offer *offer, json_t *entry)
{
	const char *role = json_text_at(entry, "role");
	for (enum resource_kind kind = 0; kind < KIND_COUNT; kind++)
		if (string_equals(json_text_at(entry, "name"), resource_kind_name(kind)) &&
		    !json_at(entry, "revocable"))
			VECTOR_PUSH(a, &offer->resources,
			    (struct offered_resource){ kind,
			        json_to_text(a, json_incref(entry), JSON_COMPACT),
			        thousandths_of(json_number_at(entry, "scalar.value")),
			        (*role && !string_equals(role, "*")) ||
			            json_array_size(json_at(entry, "reservations")) });
}

/* The address, because an agent's name need not resolve here; but a certificate is for the name. */
static const char *agent_url(struct arena *a, const json_t *url)
{
	bool is_secure = string_equals(json_text_at(url, "scheme"), "https");
	const char *ip = json_text_at(url, "address.ip");
	return arena_printf(a, "%s://%s:%.0f", is_secure ? "https" : "http",
	    *ip && !is_secure ? ip : json_text_at(url, "address.hostname"),
	    json_number_at(url, "address.port"));
}

struct offer offer_from_json(struct arena *a, const json_t *json)
{
	struct offer offer = {
		.agent_id = arena_strdup(a, json_text_at(json, "agent_id.value")),
		.host = arena_strdup(a, json_text_at(json, "hostname")),
		.url = agent_url(a, json_at(json, "url")),
	};
	strings_add(a, &offer.ids, arena_strdup(a, json_text_at(json, "id.value")));
	JSON_FOR_EACH (entry, json_at(json, "resources"))
		add_resource(a, &offer, entry);
	JSON_FOR_EACH (attribute, json_at(json, "attributes"))
		VECTOR_PUSH(a, &offer.attributes,
		    (struct attribute){ arena_strdup(a, json_text_at(attribute, "name")),
		        json_at(attribute, "scalar")
		            ? arena_printf(a, "%.15g", json_number_at(attribute, "scalar.value"))
		            : arena_strdup(a, json_text_at(attribute, "text.value")) });
	return offer;
}

int64_t offer_thousandths(const struct offer *offer, enum resource_kind kind)
{
	int64_t sum = 0;
	FOR_EACH (resource, &offer->resources)
		sum += resource->kind == kind ? resource->thousandths : 0;
	return sum;
}

static int64_t needed_thousandths(struct arena *a, const struct offer *offer,
    const struct plan *plan, int64_t cores, enum resource_kind kind)
{
	bool is_whole = plan->sizes.layout.whole_nodes.is_set;
	if (kind == KIND_GPUS)
		return plan->sizes.gpus.value * THOUSANDTHS;
	if (kind == KIND_CPUS)
		return larger_of(cores * THOUSANDTHS, is_whole ? offer->agent_cpu_thousandths : 0);
	bool takes_all = is_whole && !memory_on_host(a, &plan->sizes.ram, cores).is_set;
	return larger_of(mesos_ram_mib(a, plan, cores).value * THOUSANDTHS,
	    takes_all ? offer_thousandths(offer, KIND_MEM) : 0);
}

struct shortfall offer_shortfall(
    struct arena *a, const struct offer *offer, const struct plan *plan, int64_t cores)
{
	static const char *const units[] = { "cores", "MiB of RAM", "GPUs" };
	struct text words = { .arena = a };
	double distance = 0;
	for (enum resource_kind kind = 0; kind < KIND_COUNT; kind++) {
		double needed = (double)needed_thousandths(a, offer, plan, cores, kind);
		double offered = (double)offer_thousandths(offer, kind);
		if (offered >= needed)
			continue;
		distance += 1 - offered / needed;
		text_add_item(&words, " and ",
		    arena_printf(a, "%.15g of the %.15g %s", (needed - offered) / THOUSANDTHS,
		        needed / THOUSANDTHS, units[kind]));
	}
	FOR_EACH (property, &plan->node_properties) {
		if (mesos_attributes_meet(a, &offer->attributes, property->text))
			continue;
		distance += KIND_COUNT;
		text_add_item(&words, " and ", arena_printf(a, "the attribute %s", property->text));
	}
	return (struct shortfall){ distance, text_string(&words) };
}

struct offered_resources offer_take(
    struct arena *a, struct offer *offer, const struct plan *plan, int64_t cores)
{
	struct offered_resources taken = { 0 };
	for (enum resource_kind kind = 0; kind < KIND_COUNT; kind++) {
		int64_t needed = needed_thousandths(a, offer, plan, cores, kind);
		for (int is_reserved = 1; is_reserved >= 0; is_reserved--) {
			FOR_EACH (resource, &offer->resources) {
				struct offered_resource part = *resource;
				part.thousandths = smaller_of(resource->thousandths, needed);
				if (resource->kind != kind ||
				    resource->is_reserved != is_reserved || !part.thousandths)
					continue;
				VECTOR_PUSH(a, &taken, part);
				resource->thousandths -= part.thousandths;
				needed -= part.thousandths;
			}
		}
	}
	return taken;
}
