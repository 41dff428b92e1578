/* Capital, which is the variable, rented to a Cobb-Douglas firm (Aiyagari 1994). */
#include <math.h>

#include "jobs/economy/market/market.h"

static const double FIRST_SLOPE = 0.9;

/* A life cycle's discount factor may be over 1, where no riskless economy has one. */
static const double MOST_PATIENT_LIFE = 0.97;

static double output(const Model *model, const Conditions *now)
{
    return now->shock * model->productivity[now->state] * now->labor *
           pow(now->variable / now->labor, model->capital_share);
}

static Prices prices(const Model *model, const Conditions *now)
{
    const Government *government = now->government;
    const double wages = (1 - model->capital_share) * output(model, now);
    const double net_return = model->capital_share * output(model, now) / now->variable - model->depreciation;
    Prices result = {
        .price = 1,
        .gross_return = 1 + (1 - government->capital_tax) * net_return,
        .wage = (1 - government->labor_tax) * wages / now->labor,
    };

    result.transfer = balancing_transfer(
        government, government->labor_tax * wages + government->capital_tax * net_return * now->variable,
        &result);
    return result;
}

static double variable_at(const Model *model, const Government *government, double discount, double labor)
{
    const double rent = (1 / discount - 1) / (1 - government->capital_tax) + model->depreciation;

    return labor * pow(model->capital_share * model->productivity[0] / rent, 1 / (1 - model->capital_share));
}

static double riskless_capital(const Model *model)
{
    const double most = model->life.ages ? pow(MOST_PATIENT_LIFE, model->period_years) : 1;

    return variable_at(model, &(Government){0}, fmin(model_highest_discount_factor(model), most),
                       model->labor[0]);
}

static double supply(const Government *government, double capital)
{
    return capital + government->debt;
}

static double highest_discount(const Model *model, const Government *government)
{
    return 1 / (1 - (1 - government->capital_tax) * model->depreciation);
}

/* The forecast is ln(K' / K0) = rule[0] + rule[1] ln(K / K0) (Krusell and Smith 1998). About K = 1, as users
 * state it, the two terms would be nearly collinear. */

static void start_rule(const double *given, double centre, double *rule)
{
    rule[0] = given ? given[0] + (given[1] - 1) * log(centre) : 0;
    rule[1] = given ? given[1] : FIRST_SLOPE;
}

static double predict(const double *rule, double centre, double today)
{
    return centre * exp(rule[0] + rule[1] * log(today / centre));
}

static double capital_saved(const Period *period)
{
    return period->saved - period->budget.next_limit;
}

static Observation observe(const Period *period, double centre)
{
    return (Observation){log((period->wealth - period->budget.limit) / centre),
                         log(capital_saved(period) / centre)};
}

static double miss(double predicted, const Period *period)
{
    return log(capital_saved(period) / predicted);
}

static void describe(const double *rule, double centre, double r_squared, json_t *lists)
{
    append_to_list(lists, "intercept", rule[0] + (1 - rule[1]) * log(centre));
    append_to_list(lists, "slope", rule[1]);
    append_to_list(lists, "r_squared", r_squared);
}

static const ForecastForm forecast = {2,    CLEAR_CAPITAL, "[intercept, slope]", start_rule, predict, observe,
                                      miss, describe};

const Market capital_market = {
    .name = "capital",
    .has_capital = true,
    .prices = prices,
    .output = output,
    .variable_at = variable_at,
    .scale = riskless_capital,
    .supply = supply,
    .highest_discount = highest_discount,
    .forecast = &forecast,
};
