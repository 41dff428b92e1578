/* Prices that are given, with no market to clear. */
#include "jobs/economy/market/market.h"

static Prices prices(const Model *model, const Conditions *now G_GNUC_UNUSED)
{
    return model->given_prices;
}

static double output(const Model *model, const Conditions *now)
{
    return model->given_prices.wage * now->labor;
}

static double variable_at(const Model *model G_GNUC_UNUSED, const Government *government G_GNUC_UNUSED,
                          double discount, double labor G_GNUC_UNUSED)
{
    return discount;
}

static double mean_earnings(const Model *model)
{
    return model->given_prices.wage * model->labor[0];
}

const Market no_market = {
    .name = "none",
    .prices = prices,
    .output = output,
    .variable_at = variable_at,
    .scale = mean_earnings,
};
