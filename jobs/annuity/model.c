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
        .plan_count = (int)arrays_count(job, "plans"),
        .policy_count = (int)arrays_count(job, "policies"),
        .funds = ARRAYS_GET(job, "funds", Fund),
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
    return model->steps * model->settings->generator.periods_per_year / model->steps_per_year;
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

Fees plan_fees(const Plan *plan, double rider_fee, int steps_per_year)
{
    const double on_account = plan->fee_on_account ? rider_fee : 0;
    const double total = plan->base_fee + on_account;
    const double charge_per_fee = total > 0 ? -expm1(-total / steps_per_year) / total : 0;

    return (Fees){
        .base_on_account = plan->base_fee * charge_per_fee,
        .rider_on_account = on_account * charge_per_fee,
        .rider_on_guarantee = (rider_fee - on_account) / steps_per_year,
    };
}

double yearly_death_rate(const Settings *settings, const Mortality *mortality, int sex, int age_now, int age)
{
    const double improved =
        pow(1 - mortality->improvement[sex][age], settings->improvement_years + age - age_now);

    return MIN(settings->mortality_multiplier * mortality->rate[sex][age] * improved, 1);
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
