#include "backends/mesos/offer.h"

#include <string.h>

#include "base/json_path.h"
#include "base/json_text.h"
#include "base/units.h"

const char *good_name(enum good good)
{
	static const char *const names[] = { "cpus", "mem", "gpus" };
	return names[good];
}

int64_t thousandths_of(double amount)
{
	return amount > 0 && amount <= (double)JOB_MOST_MIB ? (int64_t)(amount * THOUSANDTHS + 0.5)
	                                                    : 0;
}

static void add_lot(struct arena *a, struct offer *offer, json_t *entry)
{
	const char *role = json_text_at(entry, "role");
	for (enum good good = 0; good < GOOD_COUNT; good++)
		if (string_equals(json_text_at(entry, "name"), good_name(good)) &&
		    !json_at(entry, "revocable"))
			VECTOR_PUSH(a, &offer->lots,
			    (struct lot){ good, json_to_text(a, json_incref(entry), JSON_COMPACT),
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
		add_lot(a, &offer, entry);
	JSON_FOR_EACH (attribute, json_at(json, "attributes"))
		VECTOR_PUSH(a, &offer.attributes,
		    (struct attribute){ arena_strdup(a, json_text_at(attribute, "name")),
		        json_at(attribute, "scalar")
		            ? arena_printf(a, "%.15g", json_number_at(attribute, "scalar.value"))
		            : arena_strdup(a, json_text_at(attribute, "text.value")) });
	return offer;
}

struct offer offer_copy(struct arena *a, const struct offer *offer)
{
	struct offer copy = { .agent_id = arena_strdup(a, offer->agent_id),
		.host = arena_strdup(a, offer->host),
		.url = arena_strdup(a, offer->url),
		.agent_cpu_thousandths = offer->agent_cpu_thousandths };
	FOR_EACH (id, &offer->ids)
		strings_add(a, &copy.ids, arena_strdup(a, *id));
	FOR_EACH (lot, &offer->lots)
		VECTOR_PUSH(a, &copy.lots,
		    (struct lot){ lot->good, arena_strdup(a, lot->entry_json), lot->thousandths,
		        lot->is_reserved });
	FOR_EACH (attribute, &offer->attributes)
		VECTOR_PUSH(a, &copy.attributes,
		    (struct attribute){
		        arena_strdup(a, attribute->name), arena_strdup(a, attribute->value) });
	return copy;
}

int64_t offer_thousandths(const struct offer *offer, enum good good)
{
	int64_t sum = 0;
	FOR_EACH (lot, &offer->lots)
		sum += lot->good == good ? lot->thousandths : 0;
	return sum;
}

static int64_t needed_thousandths(struct arena *a, const struct offer *offer,
    const struct plan *plan, int64_t cores, enum good good)
{
	bool is_whole = plan->sizes.layout.whole_nodes.is_set;
	if (good == GOOD_GPUS)
		return plan->sizes.gpus.value * THOUSANDTHS;
	if (good == GOOD_CPUS)
		return larger_of(cores * THOUSANDTHS, is_whole ? offer->agent_cpu_thousandths : 0);
	bool takes_all = is_whole && !memory_on_host(a, &plan->sizes.ram, cores).is_set;
	return larger_of(mesos_ram_mib(a, plan, cores).value * THOUSANDTHS,
	    takes_all ? offer_thousandths(offer, GOOD_MEM) : 0);
}

struct shortfall offer_shortfall(
    struct arena *a, const struct offer *offer, const struct plan *plan, int64_t cores)
{
	static const char *const units[] = { "cores", "MiB of RAM", "GPUs" };
	struct text words = { .arena = a };
	double distance = 0;
	for (enum good good = 0; good < GOOD_COUNT; good++) {
		double needed = (double)needed_thousandths(a, offer, plan, cores, good);
		double offered = (double)offer_thousandths(offer, good);
		if (offered >= needed)
			continue;
		distance += 1 - offered / needed;
		text_add_item(&words, " and ",
		    arena_printf(a, "%.15g of the %.15g %s", (needed - offered) / THOUSANDTHS,
		        needed / THOUSANDTHS, units[good]));
	}
	FOR_EACH (property, &plan->node_properties) {
		if (mesos_attributes_meet(a, &offer->attributes, property->text))
			continue;
		distance += GOOD_COUNT;
		text_add_item(&words, " and ", arena_printf(a, "the attribute %s", property->text));
	}
	return (struct shortfall){ distance, text_string(&words) };
}

struct lots offer_take(struct arena *a, struct offer *offer, const struct plan *plan, int64_t cores)
{
	struct lots taken = { 0 };
	for (enum good good = 0; good < GOOD_COUNT; good++) {
		int64_t needed = needed_thousandths(a, offer, plan, cores, good);
		for (int is_reserved = 1; is_reserved >= 0; is_reserved--) {
			FOR_EACH (lot, &offer->lots) {
				struct lot part = *lot;
				part.thousandths = smaller_of(lot->thousandths, needed);
				if (lot->good != good || lot->is_reserved != is_reserved ||
				    !part.thousandths)
					continue;
				VECTOR_PUSH(a, &taken, part);
				lot->thousandths -= part.thousandths;
				needed -= part.thousandths;
			}
		}
	}
	return taken;
}
