#include "jobs/basket/fit/dupire.h"

#include <glib.h>
#include <math.h>

/* A node lies this share further out than the last, and at the forward this share of a deviation. */
#define SPACING 0.09

/* In deviations at the money. A steep wing has several times their volatility. */
#define GRID_REACH 30.0
#define MOST_MONEYNESS 60.0

/* Steps are even in the root of time. So many reach a date from 0, and later ones are as long in proportion.
 */
#define STEPS_FROM_ZERO 20

static double intrinsic_value(double k)
{
    return 2 * sinh(fabs(k) / 2);
}

/* Numerov's weights make the second difference exact for polynomials of degree four. */
static void weigh_node(Strikes *strikes, uint i)
{
    const double left = strikes->k[i] - strikes->k[i - 1];
    const double right = strikes->k[i + 1] - strikes->k[i];
    const double span = left + right;
    const double below = (left * left + left * right - right * right) / (6 * left * span);
    const double above = (right * right + left * right - left * left) / (6 * right * span);
    const Band weights = {below, 1 - below - above, above};

    strikes->weights[i] = weights;
    strikes->differences[i] =
        (Band){2 / (left * span) - weights.below / 4, -2 / (left * right) - weights.on / 4,
               2 / (right * span) - weights.above / 4};
}

void strikes_lay(Strikes *strikes, double least_deviation, double most_deviation)
{
    const double reach = asinh(fmin(GRID_REACH * most_deviation, MOST_MONEYNESS) / least_deviation);
    const uint each_side = (uint)fmin(ceil(reach / SPACING), MOST_STRIKES / 2.0 - 1);

    *strikes =
        (Strikes){2 * each_side + 1, each_side, least_deviation, .spacing = fmax(SPACING, reach / each_side)};
    for (uint i = 0; i < strikes->count; i++)
        strikes->k[i] = strikes->scale * sinh(strikes->spacing * ((double)i - each_side));
    for (uint i = 1; i + 1 < strikes->count; i++)
        weigh_node(strikes, i);
    strikes->source = strikes->differences[each_side].below * intrinsic_value(strikes->k[each_side - 1]);
}

void dupire_factor(const Strikes *strikes, const double *variances, double length, DupireRow *rows)
{
    const uint last = strikes->count - 1;

    rows[0] = rows[last] = (DupireRow){0};
    for (uint i = 1; i < last; i++)
        rows[i].inertia = 2 / (variances[i] * length);

    for (uint i = 1; i < last; i++) {
        const Band m = strikes->weights[i];
        const Band a = strikes->differences[i];
        const Band heavy = {m.below * rows[i - 1].inertia, m.on * rows[i].inertia,
                            m.above * rows[i + 1].inertia};
        const double below = heavy.below - a.below / 2;
        const double pivot = 1 / (heavy.on - a.on / 2 - below * rows[i - 1].from_above);

        rows[i].pivot = pivot;
        rows[i].right = (Band){pivot * (heavy.below + a.below / 2), pivot * (heavy.on + a.on / 2),
                               pivot * (heavy.above + a.above / 2)};
        rows[i].from_below = pivot * below;
        rows[i].from_above = pivot * (heavy.above - a.above / 2);
    }
}

static double band_times(Band band, const double *around)
{
    return band.below * around[-1] + band.on * around[0] + band.above * around[1];
}

/* `after` comes holding the right side's other terms. */
static void solve(const Strikes *strikes, const DupireRow *rows, const double *before, double *after)
{
    for (uint i = 1; i + 1 < strikes->count; i++)
        after[i] = rows[i].pivot * after[i] + band_times(rows[i].right, &before[i]) -
                   rows[i].from_below * after[i - 1];
    for (uint i = strikes->count - 2; i > 0; i--)
        after[i] -= rows[i].from_above * after[i + 1];
}

void dupire_step(const Strikes *strikes, const DupireRow *rows, const double *before, double *after)
{
    for (uint i = 0; i < strikes->count; i++)
        after[i] = i == strikes->forward ? strikes->source : 0;
    solve(strikes, rows, before, after);
}

void dupire_step_error(const Strikes *strikes, const DupireRow *rows, const double *added, double *errors)
{
    double before[MOST_STRIKES] = {0};
    double flows[MOST_STRIKES] = {0};

    for (uint i = 1; i + 1 < strikes->count; i++) {
        before[i] = errors[i];
        flows[i] = rows[i].inertia * added[i];
    }
    for (uint i = 1; i + 1 < strikes->count; i++)
        errors[i] = band_times(strikes->weights[i], &flows[i]);
    solve(strikes, rows, before, errors);
}

/* solve(), transposed. */
void dupire_step_back(const Strikes *strikes, const DupireRow *rows, double *adjoints, double *by_flow)
{
    const uint last = strikes->count - 1;
    double solved[MOST_STRIKES] = {0};

    for (uint i = 1; i < last; i++)
        solved[i] = adjoints[i] - rows[i - 1].from_above * solved[i - 1];
    for (uint i = last - 1; i > 0; i--)
        solved[i] -= rows[i + 1].from_below * solved[i + 1];

    for (uint i = 1; i < last; i++) {
        adjoints[i] = rows[i - 1].right.above * solved[i - 1] + rows[i].right.on * solved[i] +
                      rows[i + 1].right.below * solved[i + 1];
        by_flow[i] = -strikes->weights[i - 1].above * rows[i - 1].pivot * solved[i - 1] -
                     strikes->weights[i].on * rows[i].pivot * solved[i] -
                     strikes->weights[i + 1].below * rows[i + 1].pivot * solved[i + 1];
    }
}

uint dupire_step_count(double from, double to)
{
    return (uint)fmax(1, ceil(STEPS_FROM_ZERO * log(2 / (1 + from / to)) / M_LN2 - 1e-6));
}

double dupire_step_end(double from, double to, uint step, uint count)
{
    const double root = sqrt(from) + (sqrt(to) - sqrt(from)) * (step + 1) / count;

    return step + 1 == count ? to : root * root;
}

/* Lagrange's polynomial for node j of the stencil, at a place counted in nodes from its first. */
static double lagrange(uint j, double place, double *slope)
{
    double value = 1;

    *slope = 0;
    for (uint other = 0; other < STENCIL; other++) {
        if (other == j)
            continue;
        *slope = (*slope * (place - other) + value) / ((double)j - other);
        value *= (place - other) / ((double)j - other);
    }
    return value;
}

/* The price has a kink at the forward, where the call takes over from the put. Either alone is smooth. */
Stencil strikes_stencil(const Strikes *strikes, double k)
{
    const double place = strikes->forward + asinh(k / strikes->scale) / strikes->spacing;
    const double first = floor(place) - (STENCIL / 2.0 - 1);
    Stencil stencil = {0};

    if (!(first >= 0 && first + STENCIL <= strikes->count))
        return stencil;
    stencil.first = (uint)first;
    for (uint j = 0; j < STENCIL; j++) {
        const double node = strikes->k[stencil.first + j];
        const double intrinsic = (node < 0) != (k < 0) ? intrinsic_value(node) : 0;

        stencil.weights[j] = lagrange(j, place - first, &stencil.slopes[j]);
        stencil.slopes[j] /= strikes->spacing * hypot(k, strikes->scale);
        stencil.intrinsic += stencil.weights[j] * intrinsic;
        stencil.intrinsic_slope += stencil.slopes[j] * intrinsic;
    }
    return stencil;
}

double stencil_sum(const Stencil *stencil, const double weights[STENCIL], const double *prices)
{
    double sum = 0;

    for (uint j = 0; j < STENCIL; j++)
        sum += weights[j] * prices[stencil->first + j];
    return sum;
}
