#include "jobs/basket/volatility/dividends.h"

#include <math.h>

#include "jobs/basket/fit/black.h"

/* A quote that says nothing of the pure part is put so many deviations below it, where it has no weight. */
#define OUT_OF_REACH (2 * BLACK_REACH)

static bool is_escrowed(const Curves *curves, uint asset, uint input)
{
    const Asset *shape = &curves->assets[asset];

    return shape->form == VOLATILITY_IMPLIED &&
           curves->labels[input].time <=
               curves->labels[shape->nodes.first + shape->nodes.count - 1].time + SAME_TIME;
}

static bool is_after(const Curves *curves, uint input, double time)
{
    return curves->labels[input].time > time + SAME_TIME;
}

/* What a unit of that dividend is worth at a time. */
static double carried_to(const Curves *curves, uint asset, uint input, double time)
{
    return exp(basket_carry(curves, asset, time) - basket_carry(curves, asset, curves->labels[input].time));
}

double basket_escrow(const Curves *curves, uint asset, double time)
{
    const Span cash = curves->assets[asset].cash;
    double sum = 0;

    for (uint input = cash.first; input < cash.first + cash.count; input++) {
        if (is_escrowed(curves, asset, input) && is_after(curves, input, time))
            sum += curves->inputs[input] * carried_to(curves, asset, input, time);
    }
    return sum;
}

void basket_pull_escrow(const Curves *curves, uint asset, double time, double adjoint, double *gradient)
{
    const Span cash = curves->assets[asset].cash;

    for (uint input = cash.first; adjoint != 0 && input < cash.first + cash.count; input++) {
        if (!is_escrowed(curves, asset, input) || !is_after(curves, input, time))
            continue;

        const double by_amount = adjoint * carried_to(curves, asset, input, time);
        gradient[input] += by_amount;
        basket_pull_carry(curves, asset, time, by_amount * curves->inputs[input], gradient);
        basket_pull_carry(curves, asset, curves->labels[input].time, -by_amount * curves->inputs[input],
                          gradient);
    }
}

double basket_forward(const Curves *curves, uint asset, double time)
{
    const Span cash = curves->assets[asset].cash;
    double forward = curves->inputs[asset] * exp(basket_carry(curves, asset, time));

    for (uint input = cash.first; input < cash.first + cash.count && !is_after(curves, input, time); input++)
        forward -= curves->inputs[input] * carried_to(curves, asset, input, time);
    return fmax(forward, LEAST_GROWTH * curves->inputs[asset]);
}

/* Past the last end if the book ends first. */
static uint end_of(const Model *model, uint input)
{
    return times_before((Times){model->times, model->setup->steps + 1},
                        model->labels[input].time - SAME_TIME);
}

void basket_lay_cash(const Model *model, const Curves *curves, uint asset, Cash *cash)
{
    const Span paid = model->assets[asset].cash;
    const uint n = model->setup->assets;

    for (uint end = 0; end <= model->setup->steps; end++)
        cash[end * n + asset].escrow = basket_escrow(curves, asset, model->times[end]);
    for (uint input = paid.first;
         input < paid.first + paid.count && end_of(model, input) <= model->setup->steps; input++) {
        Cash *at = &cash[end_of(model, input) * n + asset];

        *(is_escrowed(curves, asset, input) ? &at->released : &at->drop) += curves->inputs[input];
    }
}

void basket_pull_cash(const Model *model, const Curves *curves, uint asset, const Cash *adjoints,
                      double *gradient)
{
    const Span paid = model->assets[asset].cash;
    const uint n = model->setup->assets;

    for (uint end = 0; end <= model->setup->steps; end++)
        basket_pull_escrow(curves, asset, model->times[end], adjoints[end * n + asset].escrow, gradient);
    for (uint input = paid.first;
         input < paid.first + paid.count && end_of(model, input) <= model->setup->steps; input++) {
        const Cash *at = &adjoints[end_of(model, input) * n + asset];

        gradient[input] += is_escrowed(curves, asset, input) ? at->released : at->drop;
    }
}

/* An option as Black's formula takes it. */
typedef struct Option {
    double forward;
    double strike;
    double k;
    double deviation;
} Option;

/* Both options have one price, sqrt(forward strike) black_price(k, deviation), as the inputs move. */
static void differentiate(Option quoted, Option pure, double root_time, PureQuote *quote)
{
    const double ratio = sqrt(quoted.forward * quoted.strike / (pure.forward * pure.strike));
    const double half_price = black_price(pure.k, pure.deviation) / 2;
    const double vega = black_vega(pure.k, pure.deviation) * root_time;
    const double pure_slope = black_slope(pure.k, pure.deviation);
    const double by_whole_forward =
        (half_price - ratio * black_slope(quoted.k, quoted.deviation)) / quoted.forward;

    quote->by_quote = ratio * black_vega(quoted.k, quoted.deviation) * root_time / vega;
    quote->by_forward = (by_whole_forward * pure.forward - half_price + pure_slope) / vega;
    quote->by_escrow = (by_whole_forward + (half_price + pure_slope) / pure.strike) / vega;
}

PureQuote basket_pure_quote(const Curves *curves, uint asset, uint input, double spot)
{
    const Label *label = &curves->labels[input];
    const double pure_spot = spot - basket_escrow(curves, asset, 0);
    const double carry = basket_carry(curves, asset, label->time);
    const double escrow = basket_escrow(curves, asset, label->time);
    const double root_time = sqrt(label->time);
    const double volatility = curves->inputs[input];
    Option pure = {pure_spot * exp(carry), label->spot - escrow,
                   .k = log((label->spot - escrow) / pure_spot) - carry};
    const Option quoted = {pure.forward + escrow, label->spot, log(label->spot / (pure.forward + escrow)),
                           volatility * root_time};
    PureQuote quote = {pure.k, volatility, .by_quote = 1, .k_by_escrow = -1 / pure.strike};

    if (escrow == 0)
        return quote;
    pure.deviation =
        black_deviation(pure.k, black_price(quoted.k, quoted.deviation) *
                                    sqrt(quoted.forward * quoted.strike / (pure.forward * pure.strike)));
    if (!(pure.strike > 0 && pure.deviation > 0))
        return (PureQuote){copysign(OUT_OF_REACH * quoted.deviation, quoted.k), volatility,
                           .is_impossible = fabs(quoted.k) < 2 * quoted.deviation, .by_quote = 1};
    quote.volatility = pure.deviation / root_time;
    differentiate(quoted, pure, root_time, &quote);
    return quote;
}
