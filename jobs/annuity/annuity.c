#include "jobs/annuity/annuity.h"

#include "base/json.h"
#include "jobs/annuity/input/cohorts.h"
#include "jobs/annuity/market.h"
#include "jobs/annuity/pass.h"
#include "jobs/annuity/rounds.h"
#include "jobs/annuity/shards.h"
#include "jobs/annuity/short_steps.h"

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
    settings->steps_per_period = json_text_is(params, "cashflow_period", "step") ? 1 : draft->steps_per_year;
    for (size_t i = 0; i < json_array_size(levels); i++)
        cte_levels[i] = json_number_value(json_array_get(levels, i));
}

/* Reads each part whose own inputs are sound, so that one answer names as many faults as it can. */
static bool read_inputs(Draft *draft)
{
    const bool chosen = scenarios_choose(draft);
    const bool has_funds = funds_read(draft);
    const bool has_rates = interest_read(draft);
    const bool has_greeks = has_funds && greeks_read(draft);
    g_autoptr(Catalogue) catalogue = catalogue_read(draft);
    g_autoptr(CohortBook) book = catalogue ? cohort_book_read(draft, catalogue) : NULL;

    if (!has_funds || !book || !policies_read(draft, catalogue, book))
        return false;

    const bool has_mortality = mortality_read(draft);
    return chosen && scenarios_read(draft) && has_mortality && has_rates && has_greeks;
}

static bool prepare(Spec *spec, Arrays *job, Estimate *estimate, Error *err)
{
    Draft draft = {spec, job, ARRAYS_ADD(job, "settings", Settings, 1), err,
                   (int)json_get_integer(spec->params, "steps_per_year")};

    read_settings(&draft);
    if (!read_inputs(&draft))
        return false;
    if (json_get_flag(spec->params, "sort"))
        policies_sort(job);
    if (!audit_read(&draft))
        return false;
    short_steps_list(job);
    shards_cut(job);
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
