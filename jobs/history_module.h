/* The history's database. Only jobs/history.c calls this. */
#pragma once

#include "base/module.h"
#include "jobs/selector.h"

struct database;

/* The entry lives only during the call. False stops the search. */
typedef bool entry_taker(void *context, struct arena *a, const struct entry *entry);

/* After a failure, every call does nothing and `problem` says why. */
struct history_module {
	const char *version;
	struct database *(*open)(struct arena *a, const char *path, bool may_write);
	void (*close)(struct database *db);
	const char *(*problem)(const struct database *db);
	/* Of a job that is there already, only the way that it ended can change. */
	void (*enter)(struct database *db, const struct entry *entry);
	void (*expire)(struct database *db, int64_t before_epoch_s);
	/* Makes the changes last, even through a power cut. */
	void (*commit)(struct database *db);
	bool (*contains)(struct database *db, const struct entry *entry);
	/* In the order of their ends. Once for each opening. */
	void (*search)(
	    struct database *db, const struct selector *selector, entry_taker *take, void *context);
};

extern const struct history_module history_module MODULE_TABLE;
