#include "translators/read/collection.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/name_set.h"
#include "jdl/parse.h"
#include "translators/fingerprint.h"
#include "translators/read/parameters.h"
#include "translators/read/sandbox.h"

/* So that a small collection cannot name one large file ten thousand times. */
enum {
	COLLECTION_MAX_BYTES = 4 * SOURCE_MAX_BYTES,
	COLLECTION_MAX_STEPS = 10 * JDL_MAX_STEPS,
	COLLECTION_MAX_WORK_BYTES = 2 * JDL_MAX_WORK_BYTES
};

struct collection {
	const struct job_reading *reading;
	struct attribute_reader attributes;
	size_t read_bytes;
	int64_t spent_steps;
	struct task_inputs task_inputs;
	bool has_too_many_inputs;
	struct name_set targets; /* of outputs, to the job that sends there */
	uint64_t digest;         /* of what the nodes inherit */
	struct jobs *jobs;
};

static struct jdl_ad *read_node_file(struct collection *c, struct label file)
{
	struct arena *a = c->reading->arena;
	struct diags *d = c->reading->diags;
	const char *path =
	    file.text + (string_starts_with(file.text, "file://") ? strlen("file://") : 0);
	if (*path != '/' && (!file_exists(path) || string_equals(path, "-")))
		path = path_join(a, path_directory(a, file.from.src->name), path);

	/* A pipe or a terminal could keep us waiting for ever. */
	struct stat info;
	bool is_special = stat(path, &info) == 0 && !S_ISREG(info.st_mode);
	const struct source *src = is_special ? NULL : source_read(a, path);
	if (src) {
		c->read_bytes += src->length;
		return jdl_parse(a, src, d);
	}
	bool is_too_large = !is_special && errno == EFBIG;
	const char *why = is_special ? "it is not a regular file" : strerror(errno);
	const char *problem =
	    arena_printf(a, "cannot read %s: %s", string_excerpt(a, file.text), why);
	if (c->reading->missing_files_are_warnings && !is_too_large)
		diag_warning(d, file.from, "unreadable", "%s", problem);
	else
		diag_error(d, file.from, "unreadable", "%s", problem);
	return NULL;
}

/* [File = "x.jdl"; ...] is the file's record, with the entry's other attributes laid over it. */
static const struct jdl_ad *node_record(
    struct collection *c, struct jdl_evaluator *e, const struct jdl_ad *entry)
{
	struct attribute_reader r = c->attributes;
	r.scope = jdl_scope_new(r.arena, entry, c->attributes.scope);
	r.evaluator = e;
	struct label file = attribute_text(&r, "File");
	if (!file.text)
		return entry;

	struct jdl_ad *ad = read_node_file(c, file);
	FOR_EACH (attribute, entry)
		if (ad && strcasecmp((*attribute)->name, "File") != 0)
			jdl_ad_add(
			    ad, (*attribute)->name_at, (*attribute)->name, (*attribute)->value);
	return ad;
}

/* Easily done, since nodes inherit OutputSandboxBaseDestURI. */
static void check_targets(struct collection *c, struct job *job)
{
	struct arena *a = c->reading->arena;
	FOR_EACH (output, &job->payload.outputs) {
		const char *target = sandbox_fixed_target(a, output);
		const struct job *earlier = target ? name_set_put(&c->targets, target, job) : NULL;
		if (!earlier || earlier == job)
			continue;
		diag_warning(c->reading->diags, output->from, "output-overwritten",
		    "an earlier node also sends a file to %s, so only one of them is left", target);
		diag_hint(c->reading->diags, "give each node names or a destination of its own");
	}
}

static void read_node(struct collection *c, struct jdl_value nodes, size_t position)
{
	struct arena *a = c->reading->arena;
	struct jdl_evaluator e = { .arena = a, .other = c->reading->site->glue };
	struct jdl_value entry = jdl_list_item(&e, nodes, position);
	if (entry.kind != JDL_RECORD) {
		diag_error(c->reading->diags, nodes.origin.node->items.items[position]->at,
		    "wrong-type", "a node must be a record in [ ], not %s",
		    jdl_kind_name(entry.kind));
		return;
	}
	const struct jdl_ad *ad = node_record(c, &e, entry.origin.node->record);
	struct job *job =
	    ad ? job_read(c->reading, &e, jdl_scope_new(a, ad, c->attributes.scope)) : NULL;
	if (job) {
		job->inherited_digest = c->digest;
		VECTOR_PUSH(a, c->jobs, job);
		check_targets(c, job);
		c->has_too_many_inputs = !parameters_count_inputs(job, &c->task_inputs);
	}
	c->spent_steps += e.steps + (ad ? (int64_t)ad->count : 0);
}

void collection_read(const struct job_reading *reading, const struct attribute_reader *r,
    struct span type_at, struct jobs *jobs)
{
	struct collection c = { reading, *r, .targets.arena = r->arena, .jobs = jobs };
	struct diags *d = reading->diags;
	struct span at = type_at;
	struct jdl_bound written = attribute_take(r, "Nodes", &at);
	struct jdl_value nodes = { 0 };
	if (written.node)
		nodes = jdl_evaluate(r->evaluator, written);
	size_t count = nodes.kind == JDL_LIST ? nodes.origin.node->items.count : 0;
	if (count < 1 || count > JOB_MAX_NODES) {
		diag_error(d, at, "out-of-range",
		    "a collection needs a list of between 1 and %d Nodes", JOB_MAX_NODES);
		diag_hint(d, "write Nodes = { [ Executable = ...; ], [ File = \"x.jdl\"; ] };");
		return;
	}
	struct arena *a = reading->arena;
	c.digest = attributes_digest(a, r->scope->ad, "Nodes");
	size_t arena_bytes_before = arena_used_bytes(a);
	for (size_t position = 0; position < count; position++) {
		if (c.has_too_many_inputs || c.read_bytes > COLLECTION_MAX_BYTES ||
		    c.spent_steps > COLLECTION_MAX_STEPS ||
		    arena_used_bytes(a) - arena_bytes_before > COLLECTION_MAX_WORK_BYTES) {
			diag_error(
			    d, at, "too-complex", "the collection's nodes are too large in all");
			return;
		}
		read_node(&c, nodes, position);
		if (d->error_count && d->dropped_count)
			return;
	}
	attributes_report_unused(r);
}
