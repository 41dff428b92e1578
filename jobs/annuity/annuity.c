#include "jobs/annuity/annuity.h"

#include "base/json.h"
#include "jobs/annuity/device/legs.h"
#include "jobs/annuity/device/pass.h"
#include "jobs/annuity/device/shards.h"
#include "jobs/annuity/input/audit_targets.h"
#include "jobs/annuity/input/fund_map.h"
#include "jobs/annuity/input/funds.h"
#include "jobs/annuity/input/greeks.h"
#include "jobs/annuity/input/interest.h"
#include "jobs/annuity/input/mortality/cutoffs.h"
#include "jobs/annuity/input/mortality/holders.h"
#include "jobs/annuity/input/plan_rates.h"
#include "jobs/annuity/input/policies/policies.h"
#include "jobs/annuity/input/scenarios/hull_white.h"
#include "jobs/annuity/input/scenarios/scenarios.h"
#include "jobs/annuity/input/stresses.h"
#include "jobs/annuity/rounds.h"
#include "jobs/annuity/scenarios/market.h"
#include "jobs/annuity/scenarios/short_steps.h"

static void read_settings(Draft *draft)
{
    const json_t *params = draft->spec->params;
    const json_t *levels = json_object_get(params, "cte_levels");
    double *cte_levels = ARRAYS_ADD(draft->job, "cte_levels", double, json_array_size(levels));
    Settings *settings = draft->settings;

    settings->seed = draft->spec->seed;
    settings->single = draft->spec->single;
    settings->fair_fee = json_get_flag(params, "fair_fee");
    settings->years = (int)json_get_integer(params, "years");
    settings->max_age = draft->max_age;
    settings->steps_per_period = json_text_is(params, "cashflow_period", "step") ? 1 : draft->steps_per_year;
    for (size_t i = 0; i < json_array_size(levels); i++)
        cte_levels[i] = json_number_value(json_array_get(levels, i));
}

static bool read_valuation_date(Draft *draft)
{
    const char *text = json_get_text(draft->spec->params, "valuation_date");
    if (!text)
        return true;

    const Readings readings = date_readings(text);
    if (!readings_exist(&readings))
        return refuse(draft->err, "/params/valuation_date", "\"%.40s\" is not a date; write it as YYYY-MM-DD",
                      text);
    if (readings_differ(&readings) && !draft_has(draft, "date_order"))
        return refuse(draft->err, "/params/valuation_date",
                      "\"%.40s\" could have the day or the month first; write it as YYYY-MM-DD", text);

    const bool month_first = readings_differ(&readings)
                                 ? json_text_is(draft->spec->params, "date_order", "mdy")
                                 : readings.valid[MONTH_FIRST];
    draft->valuation = date_of(readings.value[month_first]);
    return true;
}

/* Reads each part whose own inputs are sound, so that one answer names as many faults as it can. */
static bool read_inputs(Draft *draft)
{
    MortalitySources mortality = {0};
    const bool has_date = read_valuation_date(draft);
    const bool chosen = scenarios_choose(draft);
    const bool has_funds = funds_read(draft);
    const bool has_held_funds = has_funds && fund_map_read(draft);
    const bool has_rates = interest_read(draft) && has_funds && hull_white_read(draft);
    const bool has_greeks = has_funds && greeks_read(draft);
    const bool has_stresses = has_funds && stresses_read(draft);
    const bool has_mortality = has_date && mortality_read(draft, &mortality);
    g_autoptr(Catalogue) catalogue = catalogue_read(draft);
    const bool has_plans = catalogue && plan_rates_read(draft, catalogue);
    g_autoptr(CohortBook) book = has_plans ? cohort_book_read(draft, catalogue) : NULL;

    if (!has_date || !has_held_funds || !book || !policies_read(draft, catalogue, book, &mortality))
        return false;
    if (has_mortality)
        holders_list(draft);

    const bool is_covered =
        has_mortality && mortality_check_holders(draft, &mortality) && cutoffs_check(draft, &mortality);
    return chosen && scenarios_read(draft) && is_covered && has_rates && has_greeks && has_stresses;
}

static bool prepare(Spec *spec, Arrays *job, Estimate *estimate, Error *err)
{
    Draft draft = {spec,
                   job,
                   ARRAYS_ADD(job, "settings", Settings, 1),
                   err,
                   .steps_per_year = (int)json_get_integer(spec->params, "steps_per_year"),
                   .max_age = (int)json_get_integer(spec->params, "max_age")};

    read_settings(&draft);
    if (!read_inputs(&draft))
        return false;
    interest_settle(&draft);
    if (json_get_flag(spec->params, "sort"))
        policies_sort(job);
    if (!audit_read(&draft))
        return false;
    short_steps_list(job);
    shards_cut(job);
    stresses_group(job);
    market_prepare(job);

    const Model model = model_of(job);
    *estimate = pass_estimate(&model);
    return true;
}

const Kind annuity_kind = {
    .name = "annuity",
    .prepare = prepare,
    .advance = annuity_advance,
    .run = pass_run,
    .fold = annuity_fold,
};
