/* Until the zero is bracketed, the gap above the floor is multiplied or divided by the leap, or less if a
 * known slope says so. Then, as in Brent's method, interpolation is used while it makes progress, and else
 * bisection. Both work on the logarithm of the gap, in which excess saving is far straighter than in the
 * price. */
#include "jobs/economy/numerics/price_search.h"

#include <math.h>

static const double CLOSING = 3;

void price_search_record(PriceSearch *search, Trial trial)
{
    search->widths[1] = search->count ? search->widths[0] : INFINITY;
    search->widths[0] = price_search_width(search);
    search->recent[2] = search->recent[1];
    search->recent[1] = search->recent[0];
    search->recent[0] = trial;
    if (trial.excess > 0)
        search->low = trial;
    else
        search->high = trial;
    if (++search->count > 1)
        search->slope = (trial.excess - search->recent[1].excess) / (trial.price - search->recent[1].price);
}

double price_search_width(const PriceSearch *search)
{
    return search->low.price > 0 && search->high.price > 0 ? search->high.price - search->low.price
                                                           : INFINITY;
}

static double reach_out(const PriceSearch *search)
{
    const Trial last = search->recent[0];
    const double gap = last.price - search->floor;
    const double highest = fmin(search->floor + gap * search->leap, (last.price + search->ceiling) / 2);
    const double lowest = search->floor + gap / search->leap;
    const bool is_closing =
        search->count == 1 || fabs(last.excess) < fabs(search->recent[1].excess) / CLOSING;

    /* Steps that close in slowly are doubled, so that they soon overshoot and give a bracket. */
    if (search->slope < 0)
        return fmax(lowest, fmin(highest, last.price - (is_closing ? 1 : 2) * last.excess / search->slope));
    return last.excess > 0 ? highest : lowest;
}

/* The price at zero of the polynomial, in excess, through the latest trials. */
static double interpolate(const PriceSearch *search)
{
    const unsigned count = search->count < 3 ? search->count : 3;
    double log_gap = 0;

    for (unsigned i = 0; i < count; i++) {
        double term = log(search->recent[i].price - search->floor);

        for (unsigned k = 0; k < count; k++)
            term *=
                k == i ? 1 : search->recent[k].excess / (search->recent[k].excess - search->recent[i].excess);
        log_gap += term;
    }
    return search->floor + exp(log_gap);
}

double price_search_next(PriceSearch *search)
{
    const double width = price_search_width(search);

    if (isinf(width))
        return reach_out(search);

    const double guess = interpolate(search);
    const bool is_progressing = width <= search->widths[1] / 2 ||
                                fabs(search->recent[0].excess) <= fabs(search->recent[1].excess) / 2;
    if (is_progressing && search->low.price < guess && guess < search->high.price)
        return guess;
    return search->floor + sqrt((search->low.price - search->floor) * (search->high.price - search->floor));
}
