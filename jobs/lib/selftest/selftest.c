#include "jobs/lib/selftest/selftest.h"

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "base/pointer.h"
#include "jobs/catalog.h"

struct Selftest {
    DirectRun *run;
    char *folder;     /* which has a file for each verdict */
    json_t *verdicts; /* a check's name, to why it failed, or "" */
};

/* Verdicts */

static char *path_of(const Selftest *self, const char *name)
{
    g_autofree char *file = g_strdelimit(g_strdup(name), "/", '.');

    return g_build_filename(self->folder, file, NULL);
}

/* Without a cache folder that can be written, a verdict lasts as long as the process. */
static void keep_verdict(Selftest *self, const char *name, const char *verdict)
{
    g_autofree char *path = path_of(self, name);

    json_object_set_new(self->verdicts, name, json_valid_string(verdict));
    g_mkdir_with_parents(self->folder, 0700);
    g_file_set_contents_full(path, verdict, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

/* Another worker may have found it since this one began. NULL when there is none. */
static const char *find_verdict(const Selftest *self, const char *name)
{
    if (!json_object_get(self->verdicts, name)) {
        g_autofree char *path = path_of(self, name);
        g_autofree char *verdict = NULL;

        if (g_file_get_contents(path, &verdict, NULL, NULL))
            json_object_set_new(self->verdicts, name, json_valid_string(verdict));
    }
    return json_get_text(self->verdicts, name);
}

Selftest *selftest_new(DirectRun *run, const char *build)
{
    const DeviceInfo *info = device_info(run->device);
    g_autofree char *identity = g_strdup_printf("%s|%s|%s|%d %u %u", info->name, info->driver, build,
                                                info->is_gpu, info->lanes, info->team);
    Selftest *self = g_new(Selftest, 1);
    const char *name;
    json_t *check;

    *self = (Selftest){run,
                       g_strdup_printf("%s/throng/selftest/%.16s", g_get_user_cache_dir(),
                                       digest_of(identity, strlen(identity)).hex),
                       json_object()};
    json_object_foreach ((json_t *)catalog_checks(), name, check)
        find_verdict(self, name);
    return self;
}

void selftest_free(Selftest *selftest)
{
    if (!selftest)
        return;
    json_decref(selftest->verdicts);
    g_free(selftest->folder);
    g_free(selftest);
}

/* Checks */

static bool compare(const json_t *result, json_t *answers, Error *err)
{
    const char *pointer;
    json_t *answer;

    json_object_foreach (answers, pointer, answer) {
        const json_t *found = pointer_get(result, pointer);
        const double value = json_is_number(found) ? json_number_value(found) : NAN;
        const double expected = json_number_value(json_array_get(answer, 0));

        if (!(fabs(value - expected) <= json_number_value(json_array_get(answer, 1))))
            return fail(err, ERROR_FAILED, "%s is %.12g, and should be %.12g", pointer, value, expected);
    }
    return true;
}

static bool condemn(const Selftest *self, const char *name, const char *why, Error *err)
{
    const DeviceInfo *info = device_info(self->run->device);

    return fail(err, ERROR_UNFIT,
                "%s, with the driver %s, failed the self-test %s: %s. No job of this kind will run on it; "
                "use another "
                "driver or device. `throng selftest` tries it again",
                info->name, info->driver, name, why);
}

bool selftest_run(Selftest *selftest, const char *name, Error *err)
{
    const json_t *check = json_object_get(catalog_checks(), name);
    g_auto(Error) fault = {0};
    json_auto_t *result = direct_run(selftest->run, json_object_get(check, "spec"), &fault);

    if (result && compare(result, json_object_get(check, "answers"), &fault)) {
        keep_verdict(selftest, name, "");
        return true;
    }
    if (fault.code != ERROR_FAILED && fault.code != ERROR_INTERNAL)
        return error_move(err, &fault);
    keep_verdict(selftest, name, error_detail(&fault));
    return condemn(selftest, name, error_detail(&fault), err);
}

static bool has_used_all(const Device *device, const json_t *marks)
{
    for (size_t i = 0; i < json_array_size(marks); i++) {
        if (!device_has_used(device, json_string_value(json_array_get(marks, i))))
            return false;
    }
    return true;
}

GPtrArray *selftest_due(const Selftest *selftest, const char *kind)
{
    GPtrArray *due = g_ptr_array_new();
    const char *name;
    json_t *check;

    json_object_foreach ((json_t *)catalog_checks(), name, check) {
        if (!g_str_has_prefix(name, kind) || name[strlen(kind)] != '/')
            continue;

        const char *verdict = json_get_text(selftest->verdicts, name);
        if (verdict ? *verdict : has_used_all(selftest->run->device, json_object_get(check, "when")))
            g_ptr_array_add(due, (char *)name);
    }
    return due;
}

bool selftest_pass(Selftest *selftest, const GPtrArray *due, Error *err)
{
    for (guint i = 0; i < due->len; i++) {
        const char *name = g_ptr_array_index(due, i);
        const char *verdict = find_verdict(selftest, name);

        if (verdict ? *verdict && !condemn(selftest, name, verdict, err) : !selftest_run(selftest, name, err))
            return false;
    }
    return true;
}
