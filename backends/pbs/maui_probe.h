/* What a snapshot holds of Maui: maui.cfg, its reservations, and what the jobs use. */
#pragma once

#include "backends/backend.h"

/* A config of snapshot->limits, if maui.cfg was read: its parameters, by their names in capitals.
 */
#define MAUI_CFG "maui.cfg"
/*
 * The others are named as in that file, "USERCFG[bob]", and have its attributes, such as "MAXJOB".
 * Entries such as "used MAXJOB" say what is in use.
 */
#define MAUI_USED "used "
#define MAUI_DEFAULT_FEATURES "DEFAULT.FEATURES"
/* An entry of each queue, if the caller is not shown neednodes: the properties that it may be. */
#define MAUI_SUSPECTS "possible neednodes"

/* Adds those configs. False if the file was not found. */
bool maui_read_config(struct arena *a, const struct site *site, struct configs *limits);
/* The hard limit of the credential, or of its kind's DEFAULT; negative if there is none. */
int64_t maui_limit(struct arena *a, const struct configs *limits, const char *kind,
    const char *name, const char *key);

/* The snapshot must have its nodes. */
void maui_probe(struct arena *a, const struct site *site, struct snapshot *snapshot);
