/* A pathwise Greek multiplies the volatility's slopes along the path. On a rough local surface that product
 * is nearly always tiny and very rarely huge, so a sample misses its mean and its spread alike. */
#include <math.h>

#include "jobs/basket/choices/choices.h"
#include "jobs/lib/remarks.h"

enum {
    TIMES = 8,
    PLACES = 128
};

/* In deviations from the forward. */
#define REACH 2.0

/* The variance of the product's logarithm. Smooth surfaces stay under 1. */
#define MOST_VARIANCE 4.0

/* The mean square of the volatility's slope in the log spot, where paths are at a time. */
static double mean_squared_slope(const Market *market, uint asset, double time)
{
    const double spacing = 2 * REACH / PLACES * sqrt(basket_total_variance(market, asset, 0, time));
    double last = basket_volatility(market, asset, time, -spacing * PLACES / 2);
    double sum = 0;

    for (int place = 1; spacing > 0 && place <= PLACES; place++) {
        const double volatility = basket_volatility(market, asset, time, spacing * (place - PLACES / 2.0));

        sum += pow((volatility - last) / spacing, 2);
        last = volatility;
    }
    return sum / PLACES;
}

void draft_check_roughness(Draft *draft)
{
    const double horizon = draft->model.times[draft->setup->steps];

    for (uint asset = 0; basket_sweeps(draft->setup) > 0 && asset < draft->setup->assets; asset++) {
        double variance = 0;

        for (int i = 0; draft->assets[asset].form == VOLATILITY_LOCAL && i < TIMES; i++)
            variance +=
                mean_squared_slope(draft->market, asset, horizon * (i + 0.5) / TIMES) * horizon / TIMES;
        if (variance > MOST_VARIANCE)
            remarks_warn(
                draft->plan,
                "The local_volatility of %s is so rough that its Greeks can be far outside their standard "
                "errors; make its slopes %.2g times gentler, or give the quotes as implied_volatility.",
                draft_asset_name(draft, asset), sqrt(2 * variance / MOST_VARIANCE));
    }
}
