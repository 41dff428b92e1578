#include "tests/models/basket_quadrature.h"

#include <math.h>

enum {
    POINTS_A_DEVIATION = 6, /* of one gap between dates */
    REACH = 7               /* in deviations */
};

/* The undiscounted value at the log spot x of what is paid a time later, between two log spots. */
static double paid_between(const Exotic *exotic, double x, double time, double low, double high)
{
    const European *o = &exotic->option;
    const double deviation = o->volatility * sqrt(time);
    const double mean = x + (o->rate - o->dividend) * time - deviation * deviation / 2;
    const double from = ((o->side > 0 ? fmax(low, log(o->strike)) : low) - mean) / deviation;
    const double to = fmax(((o->side < 0 ? fmin(high, log(o->strike)) : high) - mean) / deviation, from);
    const double chance = normal_cdf(to) - normal_cdf(from);
    const double asset =
        exp(mean + deviation * deviation / 2) * (normal_cdf(to - deviation) - normal_cdf(from - deviation));

    return exotic->is_digital ? chance : o->side * (asset - o->strike * chance);
}

/* The value on the barrier's safe side, at points that start on the level. */
typedef struct Lattice {
    double level;
    double spacing; /* negative for an up barrier */
    double drift;
    int count;
    double *values;
} Lattice;

/* By Simpson's rule. */
static double expected_from(const Lattice *lattice, double x)
{
    const double centre = (x + lattice->drift - lattice->level) / lattice->spacing;
    const int last = (int)fmin(centre + REACH * POINTS_A_DEVIATION, lattice->count - 1);
    double sum = 0;

    for (int i = (int)fmax(centre - REACH * POINTS_A_DEVIATION, 0); i <= last; i++) {
        const double z = (i - centre) / POINTS_A_DEVIATION;
        sum += (i == 0 ? 1 : i % 2 ? 4 : 2) * exp(-z * z / 2) * lattice->values[i];
    }
    return sum / (3 * POINTS_A_DEVIATION * sqrt(2 * M_PI));
}

static double knock_out_value(const Exotic *exotic)
{
    const European *o = &exotic->option;
    const double gap = o->maturity / exotic->dates;
    const double deviation = o->volatility * sqrt(gap);
    const double level = log(exotic->level);
    const double low = exotic->safe_side > 0 ? level : -INFINITY;
    const double high = exotic->safe_side > 0 ? INFINITY : level;
    const double span = fabs(log(o->spot) - level) / deviation + REACH * sqrt(exotic->dates);
    const int count = (int)(POINTS_A_DEVIATION * span);
    g_autofree double *both = g_new0(double, 2 * count);
    Lattice lattice = {level, exotic->safe_side * deviation / POINTS_A_DEVIATION,
                       (o->rate - o->dividend) * gap - deviation * deviation / 2, count, both};

    if (exotic->dates == 1)
        return paid_between(exotic, log(o->spot), gap, low, high);
    for (int i = 0; i < count; i++)
        lattice.values[i] = paid_between(exotic, level + i * lattice.spacing, gap, low, high);
    for (int date = 1; date + 1 < exotic->dates; date++) {
        double *earlier = both + date % 2 * count;

        for (int i = 0; i < count; i++)
            earlier[i] = expected_from(&lattice, level + i * lattice.spacing);
        lattice.values = earlier;
    }
    return expected_from(&lattice, log(o->spot));
}

static double price_moved(Exotic exotic, double spot_share, double volatility_share)
{
    European *o = &exotic.option;

    o->spot *= 1 + spot_share;
    o->volatility *= 1 + volatility_share;

    const double plain = paid_between(&exotic, log(o->spot), o->maturity, -INFINITY, INFINITY);
    const double out = exotic.dates > 0 ? knock_out_value(&exotic) : plain;
    return exp(-o->rate * o->maturity) * (exotic.knocks_in ? plain - out : out);
}

BlackScholes basket_quadrature(Exotic exotic)
{
    const double price = price_moved(exotic, 0, 0);

    return (BlackScholes){price, (price_moved(exotic, 1e-7, 0) - price) / (1e-7 * exotic.option.spot),
                          .vega = (price_moved(exotic, 0, 1e-5) - price) / (1e-5 * exotic.option.volatility)};
}
