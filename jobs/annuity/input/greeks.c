#include "jobs/annuity/input/greeks.h"

#include <math.h>
#include <string.h>

#include "jobs/annuity/shifts.h"

static const double BASIS_POINT = 0.0001;
static const double PERCENT = 0.01;

static bool bump_named(const char *name, const char *const *fund_names, Bump *bump)
{
    const int fund = g_str_has_prefix(name, "delta_") ? name_index(fund_names, name + strlen("delta_")) : -1;

    bump->is_second_order = strcmp(name, "gamma") == 0;
    if (strcmp(name, "rho") == 0)
        bump->up.rate = BASIS_POINT;
    else if (strcmp(name, "vega") == 0)
        bump->up.volatility = PERCENT;
    else if (strcmp(name, "delta") == 0 || bump->is_second_order)
        bump->up.funds = PERCENT;
    else if (fund >= 0)
        bump->up.by_fund[fund] = PERCENT;
    else
        return false;
    return true;
}

static void read_greeks(Draft *draft)
{
    const json_t *list = json_object_get(draft->spec->params, "greeks");
    const size_t count = json_array_size(list);
    g_autofree const char **fund_names = arrays_get_texts(draft->job, "fund_names");
    g_autofree char *known = g_strjoinv(", delta_", (char **)fund_names);
    g_autofree const char **names = g_new0(const char *, count + 1);
    Bump *bumps = ARRAYS_ADD(draft->job, "greeks", Bump, count);

    for (size_t i = 0; i < count; i++) {
        g_autofree char *pointer = g_strdup_printf("/params/greeks/%zu", i);

        names[i] = json_string_value(json_array_get(list, i));
        if (!bump_named(names[i], fund_names, &bumps[i]))
            refuse(draft->err, pointer, "\"%.80s\" is not one of rho, vega, gamma, delta, delta_%s", names[i],
                   known);
        else if (shift_moves_market(&bumps[i].up) && draft->settings->source == SOURCE_FILE)
            refuse(draft->err, pointer, "%s needs built-in scenarios, since a file's cannot be moved",
                   names[i]);
        else if (g_str_has_suffix(names[i], "_stderr"))
            refuse(draft->err, pointer, "would be taken for a standard error; rename the fund");
    }
    arrays_add_texts(draft->job, "greek_names", names, count);
}

/* Past the first year, times in months are whole half-years. Times in years seldom have two multiples of 12,
 * or reach 120. */
static bool could_be_months(const json_t *times)
{
    int whole_years = 0;
    double time = 0;

    for (size_t i = 0; i < json_array_size(times); i++) {
        time = json_number_value(json_array_get(times, i));
        if (time > 12 && fmod(time, 6) != 0)
            return false;
        whole_years += fmod(time, 12) == 0;
    }
    return whole_years >= 2 || time >= 120;
}

static void read_key_rates(Draft *draft)
{
    const json_t *list = json_object_get(draft->spec->params, "key_rates");
    const size_t count = json_array_size(list);
    Bump *bumps = ARRAYS_ADD(draft->job, "key_rates", Bump, count);

    if (count > 0 && draft->settings->source == SOURCE_FILE)
        refuse(draft->err, "/params/key_rates", "need built-in scenarios, since a file's cannot be moved");
    else if (could_be_months(list))
        refuse(draft->err, "/params/key_rates",
               "look like months, but are read as years; divide them by 12, or if they are years, move the "
               "last by 0.01");
    for (size_t i = 0; i < count; i++) {
        g_autofree char *pointer = g_strdup_printf("/params/key_rates/%zu", i);
        const KeyRate key = {BASIS_POINT, i > 0 ? json_number_value(json_array_get(list, i - 1)) : NAN,
                             json_number_value(json_array_get(list, i)),
                             i + 1 < count ? json_number_value(json_array_get(list, i + 1)) : NAN};

        if (key.time <= key.before)
            refuse(draft->err, pointer, "is %g, but must be after the time before it, %g", key.time,
                   key.before);
        bumps[i].up.key = key;
    }
}

bool greeks_read(Draft *draft)
{
    const size_t faults = error_count(draft->err);

    read_greeks(draft);
    read_key_rates(draft);
    return error_count(draft->err) == faults;
}
