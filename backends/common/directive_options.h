/* Directives as options. Each scheduler has one function that reads them, built on these. */
#pragma once

#include "translators/cluster/request.h"

/*
 * Adds the options of one directive, which is given without its prefix. Each gets its full name,
 * however it was spelled, and each resource of a -l list becomes an option without a dash.
 */
typedef void option_reader(
    struct arena *a, const char *text, struct span from, struct scheduler_options *options);

/*
 * The options as they are written, each with the words up to the next one as its value.
 * `flag_letters` are the options that take no value, for a scheduler that reads -Vqlong as getopt
 * does; NULL for one whose options are words, such as -pe.
 */
struct scheduler_options options_split(
    struct arena *a, const char *text, struct span from, const char *flag_letters);
/* Adds each item of a value such as "a=1,b=2", with `prefix` before its name. */
void options_add_list(struct arena *a, const struct scheduler_option *list, const char *prefix,
    struct scheduler_options *options);
