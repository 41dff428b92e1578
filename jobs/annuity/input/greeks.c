#include "jobs/annuity/input/greeks.h"

#include <string.h>

static bool bump_named(const char *name, const char *const *fund_names, Bump *bump)
{
    const int fund = g_str_has_prefix(name, "delta_") ? name_index(fund_names, name + strlen("delta_")) : -1;

    if (strcmp(name, "rho") == 0) {
        bump->rate = 0.0001;
    } else if (strcmp(name, "vega") == 0) {
        bump->volatility = 0.01;
    } else {
        bump->funds = fund < 0 ? UINT32_MAX : 1U << fund;
        bump->fund_share = 0.01;
        return fund >= 0 || strcmp(name, "delta") == 0;
    }
    return true;
}

bool greeks_read(Draft *draft)
{
    const json_t *list = json_object_get(draft->spec->params, "greeks");
    const size_t count = json_array_size(list);
    const size_t faults = error_count(draft->err);
    g_autofree const char **fund_names = arrays_get_texts(draft->job, "fund_names");
    g_autofree char *known = g_strjoinv(", delta_", (char **)fund_names);
    g_autofree const char **names = g_new0(const char *, count + 1);
    Bump *bumps = ARRAYS_ADD(draft->job, "bumps", Bump, count);

    for (size_t i = 0; i < count; i++) {
        g_autofree char *pointer = g_strdup_printf("/params/greeks/%zu", i);

        names[i] = json_string_value(json_array_get(list, i));
        if (!bump_named(names[i], fund_names, &bumps[i]))
            refuse(draft->err, pointer, "\"%.80s\" is not one of rho, vega, delta, delta_%s", names[i],
                   known);
        else if (!bumps[i].funds && draft->settings->source == SOURCE_FILE)
            refuse(draft->err, pointer, "%s needs built-in scenarios, since a file's cannot be moved",
                   names[i]);
        else if (g_str_has_suffix(names[i], "_stderr"))
            refuse(draft->err, pointer, "would be taken for a standard error; rename the fund");
    }
    arrays_add_texts(draft->job, "greek_names", names, count);
    return error_count(draft->err) == faults;
}
