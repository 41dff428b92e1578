#include "jobs/program/program.h"

#include <string.h>

#include "base/json.h"
#include "jobs/lib/table/cells.h"
#include "jobs/program/plan.h"

static const char source_pointer[] = "/params/source";

static char *checked_source(const char *text, size_t size, Error *err)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const size_t skipped = size >= 3 && memcmp(text, byte_order_mark, 3) == 0 ? 3 : 0;

    if (size > MAX_SOURCE_BYTES)
        source_fault(err, ERROR_INVALID, (Place){1, 1},
                     "the source is over 256 KiB; move its data into inputs and tables");
    else if (size > 0 && memchr(text, '\0', size))
        source_fault(err, ERROR_INVALID, (Place){1, 1}, "the source is not text; save it as UTF-8");
    else
        return size > 0 ? g_strndup(text + skipped, size - skipped) : g_strdup("");
    return NULL;
}

static char *read_source(Spec *spec, Error *err)
{
    const json_t *value = json_object_get(spec->params, "source");

    if (json_is_string(value))
        return checked_source(json_string_value(value), json_string_length(value), err);

    g_autoptr(GBytes) file = spec_read_file(spec, value, source_pointer, err);
    g_autoptr(GBytes) bytes = file ? cells_as_utf8(file, source_pointer, err) : NULL;
    return bytes ? checked_source(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), err) : NULL;
}

static bool prepare(Spec *spec, Arrays *plan, Estimate *estimate, Error *err)
{
    json_t *gradient = json_object_get(spec->params, "gradient");
    ProgramSettings settings = program_settings(spec);

    settings.max_turns = json_get_integer(spec->params, "max_iterations");
    settings.emit.gradient = gradient != NULL;

    g_autofree char *source = read_source(spec, err);
    g_autoptr(Code) code = source ? program_compile(source, &settings, gradient, err) : NULL;
    g_autoptr(Kernels) kernels = code ? emit_kernels(code, settings.emit, err) : NULL;
    if (!kernels)
        return false;

    const bool has_inputs = inputs_check(code, spec->params, err);
    if (!tables_read(spec, code, plan, err) || !has_inputs)
        return false;

    json_auto_t *data =
        json_pack("{s:O, s:O*}", "inputs", json_object_get(spec->params, "inputs"), "gradient", gradient);
    plan_write(plan, source, &settings, data, &code->symbols);
    *estimate = plan_estimate(plan, 0);
    return true;
}

static bool run(const Arrays *plan, const Round *round G_GNUC_UNUSED, Range shards G_GNUC_UNUSED,
                Device *device, Sink *out, Error *err)
{
    return program_run(plan, device, out, err);
}

const Kind program_kind = {.name = "program", .prepare = prepare, .run = run};
