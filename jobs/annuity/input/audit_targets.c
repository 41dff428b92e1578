#include "jobs/annuity/input/audit_targets.h"

#include "base/json.h"

enum {
    MAX_TRACES = 800, /* each keeps a file open while the workbook is written */
    MAX_TRACED_STEPS = 500000
};

static int find_policy(const Model *model, const char *const *ids, const char *id)
{
    const int place = name_index(ids, id);

    for (int i = 0; place >= 0 && i < model->policy_count; i++) {
        if (model->policies[i].place == place)
            return i;
    }
    return -1;
}

static char *requested_id(const json_t *request)
{
    const char *text = json_get_text(request, "policy");

    return text ? g_utf8_normalize(text, -1, G_NORMALIZE_NFC)
                : g_strdup_printf("%.0f", json_get_number(request, "policy"));
}

static int by_cohort_number(const void *a, const void *b, void *cohorts)
{
    const Cohort *all = cohorts;

    return all[((const Trace *)a)->cohort].number - all[((const Trace *)b)->cohort].number;
}

static bool refuse_request(Draft *draft, size_t index, const char *field, char *detail)
{
    g_autofree char *pointer = g_strdup_printf("/params/audit/%zu/%s", index, field);

    refuse(draft->err, pointer, "%s", detail);
    g_free(detail);
    return false;
}

static bool add_traces(Draft *draft, const Model *model, const char *const *ids, size_t index, GArray *traces)
{
    const json_t *request = json_array_get(json_object_get(draft->spec->params, "audit"), index);
    const json_t *number = json_object_get(request, "cohort");
    g_autofree char *id = requested_id(request);
    Trace trace = {find_policy(model, ids, id), .scenario = (int)json_get_integer(request, "scenario") - 1};

    if (trace.policy < 0)
        return refuse_request(draft, index, "policy",
                              g_strdup_printf("no policy in force has the id \"%.80s\"", id));
    if (trace.scenario >= model->scenarios)
        return refuse_request(draft, index, "scenario",
                              g_strdup_printf("there are only %d scenarios", model->scenarios));

    const Policy *policy = &model->policies[trace.policy];
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Trace));
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (int i = 0; i < policy->cohort_count; i++) {
        trace.cohort = policy->first_cohort + i;
        g_string_append_printf(numbers, "%s%d", i ? ", " : "", model->cohorts[trace.cohort].number);
        if (!number || json_integer_value(number) == model->cohorts[trace.cohort].number)
            g_array_append_val(found, trace);
    }
    if (found->len == 0)
        return refuse_request(draft, index, "cohort",
                              g_strdup_printf("the policy's cohorts are %.200s", numbers->str));

    g_array_sort_with_data(found, by_cohort_number, (void *)model->cohorts);
    g_array_append_vals(traces, found->data, found->len);
    return true;
}

bool audit_read(Draft *draft)
{
    const Model model = model_of(draft->job);
    const size_t requests = json_array_size(json_object_get(draft->spec->params, "audit"));
    g_autofree const char **ids = arrays_get_texts(draft->job, "ids");
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Trace));
    bool valid = true;

    for (size_t i = 0; i < requests; i++)
        valid &= add_traces(draft, &model, ids, i, found);

    const size_t count = found->len;
    const Trace *traces = draft_take(draft, "traces", found);
    size_t steps = 0;
    for (size_t i = 0; i < count; i++)
        steps += model.policies[traces[i].policy].steps;
    if (count > MAX_TRACES || steps > MAX_TRACED_STEPS)
        return refuse(draft->err, "/params/audit",
                      "would trace %zu cohorts over %zu steps, and %d over %d are allowed; name a `cohort`",
                      count, steps, MAX_TRACES, MAX_TRACED_STEPS);
    return valid;
}
