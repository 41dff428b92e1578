#include "jobs/basket/volatility/smile.h"

#include <math.h>

void smile_fit(Smile *smile, Chain *chain, const Label *quotes, const Traced *volatilities, uint count,
               Traced log_forward)
{
    const double time = quotes[0].time;
    Traced variances[MAX_AXIS] = {0};

    smile->time = time;
    smile->log_forward = log_forward;
    smile->count = count;
    for (uint k = 0; k < count; k++) {
        const double volatility = volatilities[k].value;

        smile->knots[k] = log(quotes[k].spot);
        variances[k] = chain_node(chain, volatility * volatility * time,
                                  TERMS({2 * volatility * time, volatilities[k]}));
    }
    cubic_fit(chain, smile->knots, variances, count, true, smile->pieces);

    const uint last_piece = MAX(count, 2) - 2;
    const Traced *last = smile->pieces[last_piece].of_power;
    const double width = smile->knots[count - 1] - smile->knots[last_piece];
    smile->edge_values[0] = variances[0];
    smile->edge_values[1] = variances[count - 1];
    smile->edge_slopes[0] = chain_sum(chain, TERMS({-1, smile->pieces[0].of_power[1]}));
    smile->edge_slopes[1] =
        chain_sum(chain, TERMS({1, last[1]}, {2 * width, last[2]}, {3 * width * width, last[3]}));
}

/* `beyond` is the distance past the last quote on that side. */
static Traced wing_variance(const Smile *smile, Chain *chain, int side, double beyond)
{
    const Traced edge = smile->edge_values[side];
    const Traced slope = smile->edge_slopes[side];
    const double outwards = side ? 1 : -1;
    const double fall = 2 * slope.value * beyond / edge.value;
    const double bent = fall < 0 ? tanh(fall) : fall;
    const double bend = fall < 0 ? 1 - bent * bent : 1;

    return chain_node(chain, edge.value * (1 + bent / 2),
                      TERMS({1 + (bent - bend * fall) / 2, edge}, {bend * beyond, slope},
                            {bend * slope.value * outwards, smile->log_forward}));
}

Traced smile_variance(const Smile *smile, Chain *chain, double moneyness)
{
    const double place = smile->log_forward.value + moneyness;

    if (place <= smile->knots[0])
        return wing_variance(smile, chain, 0, smile->knots[0] - place);
    if (place >= smile->knots[smile->count - 1])
        return wing_variance(smile, chain, 1, place - smile->knots[smile->count - 1]);

    const size_t number = cubic_piece_at(smile->knots, smile->count, place);
    const Cubic *piece = &smile->pieces[number];
    const Traced *c = piece->of_power;
    const double d = place - smile->knots[number];
    return chain_node(chain, cubic_value(piece, d),
                      TERMS({1, c[0]}, {d, c[1]}, {d * d, c[2]}, {d * d * d, c[3]},
                            {cubic_slope(piece, d), smile->log_forward}));
}
