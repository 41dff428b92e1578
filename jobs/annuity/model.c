#include "jobs/annuity/model.h"

#include <math.h>
#include <string.h>

Model model_of(const Arrays *job)
{
    const Settings *settings = ARRAYS_GET(job, "settings", Settings);

    return (Model){
        .job = job,
        .settings = settings,
        .steps = settings->generator.steps,
        .steps_per_year = settings->generator.steps_per_year,
        .scenarios = settings->generator.scenarios,
        .fund_count = settings->generator.funds,
        .held_count = settings->generator.held_funds,
        .plan_count = (int)arrays_count(job, "plans"),
        .policy_count = (int)arrays_count(job, "policies"),
        .funds = ARRAYS_GET(job, "funds", Fund),
        .map = arrays_find(job, "fund_map") ? ARRAYS_GET(job, "fund_map", MappedFund) : NULL,
        .plans = ARRAYS_GET(job, "plans", Plan),
        .policies = ARRAYS_GET(job, "policies", Policy),
        .cohorts = ARRAYS_GET(job, "cohorts", Cohort),
    };
}

int model_years(const Model *model)
{
    return divide_up(model->steps, model->steps_per_year);
}

int model_periods(const Model *model)
{
    return scenario_periods(model->settings->generator);
}

int model_cashflow_periods(const Model *model)
{
    return divide_up(model->steps, model->settings->steps_per_period);
}

int model_ledger_rows(const Model *model)
{
    return FLOWS + model_years(model) + model_cashflow_periods(model) * CASHFLOW_COLUMNS;
}

size_t model_scenario_bytes(const Model *model)
{
    const size_t real_bytes = model->settings->single ? sizeof(float) : sizeof(double);

    return real_bytes * scenario_rows(model->settings->generator);
}

size_t model_state_bytes(const Model *model)
{
    return sizeof(double) * model_periods(model) * state_rows(model->settings->generator);
}

double step_rate(double yearly, int steps_per_year)
{
    return -expm1(log1p(-yearly) / steps_per_year);
}

int name_index(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++) {
        if (strcmp(names[i], name) == 0)
            return i;
    }
    return -1;
}
