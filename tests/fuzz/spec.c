/* Any bytes are refused with a cause, or are a spec whose resolved form is valid too. */
#include <stdlib.h>

#include "base/json.h"
#include "jobs/catalog.h"
#include "jobs/prepare.h"
#include "jobs/schema.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static GBytes *fetch_nothing(Files *files G_GNUC_UNUSED, const char *id, Error *err)
{
    fail(err, ERROR_NOT_FOUND, "there is no file %s", id);
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Files files = {fetch_nothing};
    g_auto(Error) err = {0};
    g_auto(Prepared) prepared = {0};
    json_auto_t *spec = spec_parse((const char *)data, size, 64, &err);

    if (spec && spec_prepare(spec, &files, &prepared, &err)) {
        const json_t *schema = catalog_kind_schema(json_get_text(spec, "kind"));

        if (!schema_validate(schema, json_object_get(prepared.spec, "params"), "", &err))
            abort();
    } else if (error_count(&err) == 0 || !*error_detail(&err)) {
        abort();
    }
    return 0;
}
