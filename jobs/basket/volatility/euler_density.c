#include "jobs/basket/volatility/euler_density.h"

#include <math.h>
#include <string.h>

#include "jobs/basket/fit/black.h"

/* In deviations: of the horizon for the grid, and of a step for a point's reach. */
#define GRID_REACH 25.0
#define STEP_REACH 6.0

#define NEGLIGIBLE_MASS 1e-13
#define LEAST_DEVIATION 1e-12

void euler_density_init(EulerDensity *density, const Market *market, uint asset, Times steps, double horizon)
{
    const double whole = sqrt(basket_total_variance(market, asset, 0, horizon)) + LEAST_DEVIATION;
    const double first = sqrt(basket_total_variance(market, asset, 0, steps.at[1]));
    const double scale = CLAMP(12 * first, whole / 10, 1.5 * whole);
    const int middle = EULER_POINTS / 2;
    const double spacing = asinh(GRID_REACH * whole / scale) / middle;

    *density = (EulerDensity){market, asset, .steps = steps};
    for (int i = 0; i < EULER_POINTS; i++) {
        density->points[i] = scale * sinh(spacing * (i - middle));
        density->widths[i] = cosh(spacing * (i - middle));
    }
    density->masses[middle] = 1;
}

static double deviation_until(const EulerDensity *density, uint point, double end)
{
    const double start = density->steps.at[density->taken];
    const double volatility =
        basket_simulated_volatility(density->market, density->asset, start, end, density->points[point]);

    return fmax(volatility * sqrt(end - start), LEAST_DEVIATION);
}

/* A point's own share is never quite 0, so a step too short for the grid leaves its mass where it is. */
static void spread_point(const EulerDensity *density, uint point, double *masses)
{
    const double deviation = deviation_until(density, point, density->steps.at[density->taken + 1]);
    const double mean = density->points[point] - deviation * deviation / 2;
    const Times points = {density->points, EULER_POINTS};
    const uint first = MIN(times_before(points, mean - STEP_REACH * deviation), point);
    const uint end = MAX(times_before(points, mean + STEP_REACH * deviation), point + 1);
    double shares[EULER_POINTS];
    double sum = 0;

    for (uint i = first; i < end; i++) {
        const double z = (density->points[i] - mean) / deviation;

        shares[i] = density->widths[i] * exp(-z * z / 2) + (i == point) * NEGLIGIBLE_MASS;
        sum += shares[i];
    }
    for (uint i = first; i < end; i++)
        masses[i] += density->masses[point] * shares[i] / sum;
}

static void take_step(EulerDensity *density)
{
    double masses[EULER_POINTS] = {0};

    for (uint point = 0; point < EULER_POINTS; point++) {
        if (density->masses[point] > NEGLIGIBLE_MASS)
            spread_point(density, point, masses);
    }
    memcpy(density->masses, masses, sizeof masses);
    density->taken++;
}

/* The last step is Black's formula from each point. */
void euler_density_prices(EulerDensity *density, double time, const double *k, uint count, double *prices)
{
    while (density->steps.at[density->taken + 1] < time - SAME_TIME)
        take_step(density);

    memset(prices, 0, count * sizeof *prices);
    for (uint point = 0; point < EULER_POINTS; point++) {
        if (density->masses[point] <= NEGLIGIBLE_MASS)
            continue;

        const double x = density->points[point];
        const double deviation = deviation_until(density, point, time);
        const double weight = density->masses[point] * exp(x / 2);

        for (uint i = 0; i < count; i++) {
            const double gain = k[i] < 0 ? k[i] - x : x - k[i];

            if (gain > 0)
                prices[i] += weight * 2 * sinh(gain / 2);
            if (fabs(gain) < STEP_REACH * deviation)
                prices[i] += weight * black_price(gain, deviation);
        }
    }
}
