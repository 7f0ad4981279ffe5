/* The normalized job: what was asked for, in seconds and MiB, with where each value came from. */
#pragma once

#include "base/diag.h"
#include "base/text.h"
#include "site/resources.h"

#define JOB_PARAMETER_MARK "_PARAM_"
/* Where a payload has_id_marks: the scheduler's id, and in a destination the submitter's VO. */
#define JOB_ID_MARK "%j"
#define JOB_VO_MARK "%(vo)"

enum { JOB_MAX_TASKS = 100000, JOB_MAX_NODES = 10000 };
enum {
	JOB_MAX_WORD_BYTES = 1 << 20, /* arguments and environment together */
	JOB_MAX_PATH_BYTES = 4096,
	JOB_MAX_SANDBOX_ENTRIES = 10000,
	JOB_MAX_PATTERN_LEVELS = 4,
	JOB_MAX_TASK_INPUTS = 300000,        /* tasks x the local inputs that differ between them */
	JOB_MAX_TASK_INPUT_BYTES = 32 << 20, /* their paths together */
};

/* A number that may be absent. `how` is the arithmetic or rule that gave it, for --explain. */
struct amount {
	bool is_set;
	int64_t value;
	struct span from;
	const char *how;
};

/* A name that may be absent (NULL). */
struct label {
	const char *text;
	struct span from;
	const char *how;
};

struct labels {
	VECTOR_OF(struct label);
};

/* Times and memory as they were written, before the cores are known. */
struct demand {
	struct amount of[RESOURCE_COUNT][SCOPE_COUNT];
	struct strings tags;  /* software that the job needs */
	struct diags remarks; /* to report if this demand is the one used */
};

/* The parallel attributes as they were written. */
struct shape {
	struct amount cores;
	struct amount cores_on_each_host;
	struct amount hosts;
	struct amount whole_nodes;
	struct amount gpus; /* on each host */
	struct amount is_mpi;
	/* From the site file or a rule. */
	struct amount host_size;
	struct amount spread;
};

struct chunk {
	int64_t hosts;
	int64_t cores_each;
};

struct layout {
	int64_t cores;
	int64_t hosts;          /* 0 where the cores may land anywhere */
	struct chunk chunks[2]; /* the wider first; anywhere, one chunk of single cores */
	size_t chunk_count;
	bool is_tasks;             /* one process for each core, as MPI has, rather than threads */
	struct amount whole_nodes; /* set only if true */
	int64_t host_size;         /* 0 if it is not known */
	bool fills_hosts;          /* whole nodes of a known size */
	struct span from;
	const char *how;
};

/* A host needs the larger of the two. */
struct memory {
	struct amount per_host_mib;
	struct amount per_core_mib;
};

/* A shape and a demand, worked out. */
struct sizes {
	struct layout layout;
	struct amount gpus; /* on each host; set only above 0 */
	struct amount wall_s;
	struct amount cpu_s; /* of the whole job */
	struct memory ram;
	struct memory vmem;
};

enum piece_kind {
	PIECE_QUOTED,         /* text, whatever it holds */
	PIECE_BARE,           /* text in which * ? and [] are patterns */
	PIECE_VARIABLE,       /* "$NAME" */
	PIECE_SPLIT_VARIABLE, /* $NAME, which may become several words */
};

struct piece {
	enum piece_kind kind;
	const char *text;
};

/* A word that is completed on the node. */
struct word {
	VECTOR_OF(struct piece);
};

struct words {
	VECTOR_OF(struct word);
};

struct program {
	struct label executable; /* absent for a prologue or epilogue that the job lacks */
	struct word path;
	struct words arguments;
	const char *arguments_text; /* as written; NULL where the arguments came already split */
};

struct variable {
	const char *name;
	struct word value;
};

struct input {
	const char *source; /* a path or pattern on this machine, or a URI for the node to fetch */
	bool is_remote;
	bool may_be_tree;    /* a directory is copied, and a tar archive unpacked */
	const char *subject; /* the server's certificate subject, from ?DN= */
	struct span from;
};

struct output {
	const char *pattern; /* in the working directory */
	const char
	    *destination;  /* a URI or a path on the node; NULL for the job's output directory */
	bool is_directory; /* `destination` receives files under their base names */
	bool is_on_submit_host; /* the path is that host's, which the node may reach by staging */
	bool is_product;  /* sent only if the job succeeds, which it does not without this file */
	const char *name; /* a new name in the job's output directory */
	const char *subject;
	struct span from;
};

/* Shell code that a gateway adds to the wrapper, with its values already quoted. Each may be NULL.
 */
struct additions {
	const char *definitions;
	const char *before_inputs;
	const char *before_environment; /* in the program's own subshell */
	const char *before_outputs;
	bool needs_transfers;
};

/* What runs on the node. In an array, any text here may hold JOB_PARAMETER_MARK. */
struct payload {
	struct program main;
	struct program prologue;
	struct program epilogue;
	struct {
		VECTOR_OF(struct variable);
	} environment, provided; /* the job's own; those that its dialect promises */
	bool has_id_marks;
	struct label std_input; /* variables in it expand on the node */
	struct label std_output;
	struct label std_error;
	struct strings streams_on_submit_host; /* as struct output has it */
	struct {
		VECTOR_OF(struct input);
	} inputs;
	struct {
		VECTOR_OF(struct output);
	} outputs;
	const char *base_dir; /* where relative inputs are sought after the working directory */
	struct additions additions;
};

/* The values of an array's tasks: `values`, or else start, start + step, ... */
struct parameters {
	int64_t task_count; /* 0 for a job that is no array */
	int64_t start;
	int64_t step;
	struct strings values;
	struct span from;
};

/* Who submits, as a proxy shows. */
struct identity {
	const char *proxy_path;
	const char *subject;
	const char *vo; /* NULL without VOMS attributes */
	struct strings fqans;
	bool is_verified; /* the chain and the attributes are signed by parties that the site trusts
	                   */
	int64_t expires_epoch_s;
};

/* A bearer token for storage. The claims are absent unless it is a JWT that has them. */
struct token {
	const char *secret; /* for the job's private copy only */
	const char *name;   /* where it was found, for messages */
	const char *issuer;
	const char *subject;
	struct strings groups;
	struct strings audiences;
	int64_t expires_epoch_s;
	bool is_verified; /* signed by an issuer that the site lists, and meant for this site */
};

/* What the caller of a command shows. Either may be NULL. */
struct caller_credentials {
	const struct identity *proxy;
	const struct token *token;
};

/* What stands behind a statement about the submitter. Each beats those before it. */
enum identity_source {
	IDENTITY_NONE,
	IDENTITY_CLAIMED, /* the job's owner may have written it */
	IDENTITY_GATEWAY, /* one of gateway.trusted_attributes */
	IDENTITY_ACCOUNT,
	IDENTITY_TOKEN, /* a token that was verified here */
	IDENTITY_PROXY,
};

struct statement {
	const char *text;
	enum identity_source source;
};

/* What a gateway or a token says about the submitter. submitter.h decides what counts. */
struct statements {
	struct statement vo;
	struct statement subject;
	struct statement token_issuer;
	struct statement token_subject;
};

struct job {
	struct span at;
	const struct jdl_ad *attributes; /* as written; NULL for a job that is no JDL */
	uint64_t inherited_digest;       /* of the attributes of its collection */
	const char *type;                /* normal, mpi, parametric, or one that cannot be run */
	struct label name;
	struct label batch_system;
	struct label queue;
	struct label project;
	bool project_is_account; /* a name for the accounting, which no admin need have created */
	bool is_from_cream;
	struct label claimed_vo;
	struct label gpu_model;
	const struct identity *identity; /* NULL without a proxy */
	const struct token *token;       /* NULL without one */
	struct statements stated;

	struct shape shape;
	struct {
		VECTOR_OF(struct demand);
	} alternatives;     /* at least one; the best first */
	struct sizes sizes; /* with the first alternative */

	struct payload payload;
	struct parameters parameters;
};

void job_take_credentials(struct job *job, struct caller_credentials credentials);

/* The larger of those that are set. */
struct amount amount_larger(struct amount left, struct amount right);
struct amount amount_for_cores(
    struct arena *a, struct amount each, int64_t cores, const char *unit);

/* What a host with that many of the job's cores needs. Unset if the job asked for nothing. */
struct amount memory_on_host(struct arena *a, const struct memory *memory, int64_t cores);
/* On the widest host; where the cores may land anywhere, on a host with one. */
struct amount memory_peak(
    struct arena *a, const struct memory *memory, const struct layout *layout);
/* Over all hosts. Where the cores may land anywhere, each counts as a host. */
struct amount memory_total(
    struct arena *a, const struct memory *memory, const struct layout *layout);

const char *parameters_value(struct arena *a, const struct parameters *parameters, int64_t task);
