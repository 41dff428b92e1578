/* A one-period bond, whose price is the variable (Huggett 1993). */
#include <math.h>

#include "jobs/economy/market/market.h"

static double output(const Model *model, const Conditions *now)
{
    return now->shock * model->productivity[now->state] * now->labor;
}

static Prices prices(const Model *model, const Conditions *now)
{
    const double tax = now->government->labor_tax;
    Prices result = {
        .price = now->variable,
        .gross_return = 1,
        .wage = (1 - tax) * now->shock * model->productivity[now->state],
    };

    result.transfer = balancing_transfer(now->government, tax * output(model, now), &result);
    return result;
}

static double variable_at(const Model *model G_GNUC_UNUSED, const Government *government G_GNUC_UNUSED,
                          double discount, double labor G_GNUC_UNUSED)
{
    return discount;
}

static double mean_income(const Model *model)
{
    return model->productivity[0] * model->labor[0];
}

static double supply(const Government *government, double price G_GNUC_UNUSED)
{
    return government->debt;
}

static double highest_discount(const Model *model G_GNUC_UNUSED, const Government *government G_GNUC_UNUSED)
{
    return INFINITY;
}

/* The forecast is a price for each macro state. */

static void start_rule(const double *given, double centre, double *rule)
{
    rule[0] = given ? given[0] : centre;
}

static double predict(const double *rule, double centre G_GNUC_UNUSED, double today G_GNUC_UNUSED)
{
    return rule[0];
}

static Observation observe(const Period *period, double centre G_GNUC_UNUSED)
{
    return (Observation){0, period->budget.price};
}

static double miss(double predicted, const Period *period)
{
    return period->budget.price / predicted - 1;
}

static void describe(const double *rule, double centre G_GNUC_UNUSED, double r_squared G_GNUC_UNUSED,
                     json_t *lists)
{
    append_to_list(lists, "price", rule[0]);
}

static const ForecastForm forecast = {1,       CLEAR_BONDS, "a price", start_rule,
                                      predict, observe,     miss,      describe};

const Market bond_market = {
    .name = "bond",
    .default_limit = 1,
    .prices = prices,
    .output = output,
    .variable_at = variable_at,
    .scale = mean_income,
    .supply = supply,
    .highest_discount = highest_discount,
    .forecast = &forecast,
};
