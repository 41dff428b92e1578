/* Routes that describe the service itself. */
#include <string.h>

#include "base/embedded.h"
#include "base/json.h"
#include "base/version.h"
#include "jobs/catalog.h"
#include "server/http/routes.h"

bool get_status(Request *request, Error *err)
{
    json_t *counts = store_count_jobs(request->store, &request->caller, err);

    return counts && reply_json(request, MHD_HTTP_OK,
                                json_pack("{s:s, s:o, s:b, s:o}", "version", THRONG_VERSION, "owner",
                                          json_valid_string(request->caller.owner), "admin",
                                          request->caller.is_admin, "states", counts));
}

bool get_devices(Request *request, Error *err G_GNUC_UNUSED)
{
    json_t *devices = scheduler_devices(request->server->service->scheduler, &request->caller);

    return reply_json(request, MHD_HTTP_OK, json_pack("{s:o}", "devices", devices));
}

static json_t *examples_of(const char *kind)
{
    json_t *examples = json_array();
    const char *name;
    json_t *spec;

    json_object_foreach ((json_t *)catalog_examples(), name, spec) {
        if (json_text_is(spec, "kind", kind))
            json_array_append(examples, spec);
    }
    return examples;
}

/* Its plots or its tables. A kind need not declare any. */
static json_t *declared_by(const char *kind, const char *folder)
{
    g_autofree char *path = g_strdup_printf("schema/%s/%s.json", folder, kind);

    return embedded_find(path) ? embedded_json(path) : json_object();
}

bool get_kinds(Request *request, Error *err G_GNUC_UNUSED)
{
    json_t *kinds = json_array();
    const char *name;
    json_t *schema;

    json_object_foreach ((json_t *)catalog_kind_schemas(), name, schema) {
        json_array_append_new(kinds,
                              json_pack("{s:s, s:s, s:O, s:o, s:o, s:o}", "name", name, "description",
                                        json_get_text(schema, "description"), "schema", schema, "examples",
                                        examples_of(name), "plots", declared_by(name, "plots"), "tables",
                                        declared_by(name, "tables")));
    }
    return reply_json(request, MHD_HTTP_OK, json_pack("{s:o}", "kinds", kinds));
}

/* The spec's schema is the one that validation reads, so the two cannot part. */
bool get_openapi(Request *request, Error *err G_GNUC_UNUSED)
{
    json_t *document = embedded_json("schema/openapi.json");
    json_t *schemas = json_object_get(json_object_get(document, "components"), "schemas");

    json_object_set_new(json_object_get(document, "info"), "version", json_string(THRONG_VERSION));
    json_object_set(schemas, "Spec", (json_t *)catalog_job_schema());
    json_object_set(schemas, "SweepSpec", (json_t *)catalog_sweep_schema());
    return reply_json(request, MHD_HTTP_OK, document);
}

bool get_health(Request *request, Error *err G_GNUC_UNUSED)
{
    return reply_json(request, MHD_HTTP_OK, json_pack("{s:s}", "status", "ok"));
}

bool get_readiness(Request *request, Error *err)
{
    g_auto(Error) why = {0};

    if (!store_check_writable(request->store, &why))
        return fail(err, ERROR_UNAVAILABLE, "%s", error_detail(&why));
    if (!scheduler_is_ready(request->server->service->scheduler))
        return fail(err, ERROR_UNAVAILABLE, "no device is ready; /v1/devices says why");
    return get_health(request, err);
}

bool get_metrics(Request *request, Error *err)
{
    GString *page = metrics_page(request->server->metrics, request->server->service, &request->caller, err);

    return page && reply_text(request, MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", page);
}
