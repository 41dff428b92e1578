#include "base/error.h"

#include <stdarg.h>

#include "base/json.h"

/* One slot past the limit takes each further fault, so error_locate() never marks a kept one by mistake. */
static void append_fault(Error *err, ErrorCode code, json_t *fault)
{
    if (!err->faults) {
        err->faults = json_array();
        err->code = code;
    }
    if (json_array_size(err->faults) > MAX_FAULTS)
        json_array_remove(err->faults, MAX_FAULTS);
    json_array_append_new(err->faults, fault);
}

G_GNUC_PRINTF(4, 0)
static void add_fault(Error *err, ErrorCode code, const char *pointer, const char *format, va_list values)
{
    g_autofree char *detail = g_strdup_vprintf(format, values);
    json_t *fault = json_object();

    if (pointer)
        json_object_set_new(fault, "pointer", json_valid_string(pointer));
    json_object_set_new(fault, "detail", json_valid_string(detail));
    append_fault(err, code, fault);
}

bool fail(Error *err, ErrorCode code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_fault(err, code, NULL, format, values);
    va_end(values);
    return false;
}

bool refuse(Error *err, const char *pointer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_fault(err, ERROR_INVALID, pointer, format, values);
    va_end(values);
    return false;
}

void error_locate(Error *err, const char *field, json_t *value)
{
    json_object_set_new(json_array_get(err->faults, json_array_size(err->faults) - 1), field, value);
}

static void copy_faults(Error *err, ErrorCode code, const json_t *faults)
{
    for (size_t i = 0; i < MIN(json_array_size(faults), MAX_FAULTS); i++)
        append_fault(err, code, json_deep_copy(json_array_get(faults, i)));
}

bool error_move(Error *err, Error *from)
{
    copy_faults(err, from->code, from->faults);
    error_clear(from);
    return false;
}

size_t error_count(const Error *err)
{
    return MIN(json_array_size(err->faults), MAX_FAULTS);
}

const char *error_detail(const Error *err)
{
    const char *detail = json_get_text(json_array_get(err->faults, 0), "detail");
    return detail ? detail : "unknown error";
}

char *fault_text(const json_t *fault)
{
    const char *pointer = json_get_text(fault, "pointer");
    const char *detail = json_get_text(fault, "detail");

    return pointer && *pointer ? g_strdup_printf("%s: %s", pointer, detail) : g_strdup(detail);
}

json_t *error_to_json(const Error *err)
{
    json_t *faults = json_array();

    for (size_t i = 0; i < error_count(err); i++)
        json_array_append(faults, json_array_get(err->faults, i));
    return json_pack("{s:i, s:o}", "code", (int)err->code, "faults", faults);
}

bool error_from_json(Error *err, const json_t *json)
{
    const json_t *faults = json_object_get(json, "faults");
    const int64_t code = json_get_integer(json, "code");

    if (code <= ERROR_NONE || code > ERROR_INTERNAL || !json_get_text(json_array_get(faults, 0), "detail"))
        return fail(err, ERROR_INTERNAL, "a step failed without saying why");
    copy_faults(err, (ErrorCode)code, faults);
    return false;
}

void error_clear(Error *err)
{
    json_decref(err->faults);
    *err = (Error){0};
}
