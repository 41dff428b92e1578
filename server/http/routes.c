#include "server/http/routes.h"

#include <string.h>

const Route routes[] = {
    {"POST", "/v1/jobs", post_job, .options = "wait", .body = BODY_SPEC},
    {"POST", "/v1/validate", post_validate, .body = BODY_SPEC},
    {"GET", "/v1/jobs", get_jobs, .options = "state kind sweep search fold owner limit cursor"},
    {"GET", "/v1/jobs/{id}", get_job, .options = "wait"},
    {"POST", "/v1/jobs/{id}/cancel", .handle = post_cancel},
    {"DELETE", "/v1/jobs/{id}", .handle = delete_job},
    {"GET", "/v1/jobs/{id}/log", get_log, .options = "after limit wait format"},
    {"GET", "/v1/jobs/{id}/result", .handle = get_result},
    {"GET", "/v1/jobs/{id}/series/{name}", get_series,
     .options = "format columns where offset limit points sample"},
    {"GET", "/v1/jobs/{id}/series/{name}/tally", get_tally, .options = "by weight bins where"},
    {"GET", "/v1/jobs/{id}/artifacts/{name}", .handle = get_artifact},
    {"POST", "/v1/sweeps", post_sweep, .options = "wait", .body = BODY_SPEC},
    {"GET", "/v1/sweeps", get_sweeps, .options = "owner limit cursor"},
    {"GET", "/v1/sweeps/{id}", get_sweep, .options = "wait format columns offset limit"},
    {"POST", "/v1/sweeps/{id}/cancel", .handle = post_sweep_cancel},
    {"DELETE", "/v1/sweeps/{id}", .handle = delete_sweep},
    {"POST", "/v1/files", post_file, .body = BODY_FILE},
    {"GET", "/v1/files", get_files, .options = "owner limit cursor"},
    {"GET", "/v1/files/{id}", .handle = get_file},
    {"DELETE", "/v1/files/{id}", .handle = delete_file},
    {"GET", "/v1/status", .handle = get_status},
    {"GET", "/v1/devices", .handle = get_devices},
    {"GET", "/v1/kinds", .handle = get_kinds},
    {"GET", "/v1/openapi.json", .handle = get_openapi},
    {"GET", "/metrics", .handle = get_metrics},
    {"GET", "/healthz", get_health, .is_public = true},
    {"GET", "/readyz", get_readiness, .is_public = true},
    {"GET", "/", get_dashboard, .is_public = true},
    {"GET", "/assets/{folder}/{name}", get_asset, .is_public = true},
    {0},
};

static bool matches(const char *pattern, const char *path, GPtrArray *parts)
{
    g_ptr_array_set_size(parts, 0);
    while (*pattern) {
        if (*pattern == '{') {
            const size_t length = strcspn(path, "/");

            if (length == 0)
                return false;
            g_ptr_array_add(parts, g_strndup(path, length));
            path += length;
            pattern = strchr(pattern, '}') + 1;
        } else if (*pattern++ != *path++) {
            return false;
        }
    }
    return *path == '\0' || strcmp(path, "/") == 0;
}

const Route *route_find(const char *method, const char *path, GPtrArray *parts, GString *allowed)
{
    if (strcmp(method, "HEAD") == 0)
        method = "GET";
    for (const Route *route = routes; route->path; route++) {
        if (!matches(route->path, path, parts))
            continue;
        if (strcmp(route->method, method) == 0)
            return route;
        g_string_append_printf(allowed, "%s%s", allowed->len ? ", " : "", route->method);
    }
    return NULL;
}
