/* Marathon's REST API. */
#pragma once

#include "backends/backend.h"
#include "backends/common/http/http.h"

/* NULL means that d says what is wrong with the site file. */
struct http_service *marathon_service(struct arena *a, const struct site *site, struct diags *d);

/* An object with the list `apps`, tasks included, which the caller releases. NULL: d says why. */
json_t *marathon_list_apps(
    struct arena *a, struct http_service *marathon, bool only_jobs, struct diags *d);
struct http_reply marathon_request(
    struct arena *a, struct http_service *marathon, const char *method, const char *app_id);
/* An app that is gone already is no failure. */
enum outcome marathon_delete_app(
    struct arena *a, struct http_service *marathon, const char *app_id, struct diags *d);

const char *marathon_app_id_of(
    struct arena *a, const struct site *site, const struct record *record);
/* This account's record of the job that the app is, or NULL. */
struct record *marathon_record_of(struct arena *a, const struct site *site, const json_t *app);

enum outcome marathon_submit(
    struct arena *a, const struct submit_call *submit_call, struct diags *d);
enum search marathon_find(struct arena *a, const struct site *site, struct record *record,
    struct name_set *tag_lists, struct diags *d);
enum outcome marathon_control(struct arena *a, const struct site *site, const struct record *record,
    enum action action, struct diags *d);
