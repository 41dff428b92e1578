/* With strike and price both over the forward, a call's price starts at 1, falls, is convex in the strike,
 * and does not fall with time. */
#include "jobs/basket/volatility/arbitrage.h"

#include <math.h>

/* Of the forward. Far from the money, quotes differ by less than this through their rounding alone. */
#define TOLERANCE 1e-7

typedef struct Call {
    double strike;
    double price;
    const Label *quote; /* NULL for the call of strike 0 */
} Call;

/* The calls of one expiry, after that of strike 0. */
typedef struct Expiry {
    double time;
    uint count;
    Call calls[MAX_AXIS + 1];
} Expiry;

typedef struct Checker {
    const char *pointer;
    Error *err;
} Checker;

static double normal_below(double z)
{
    return erfc(-z / G_SQRT2) / 2;
}

static double call_price(double strike, double deviation)
{
    const double d = -log(strike) / deviation + deviation / 2;

    return normal_below(d) - strike * normal_below(d - deviation);
}

/* A lone strike stands for a flat smile, so it is priced at the money. */
static void price_expiry(const Market *market, uint asset, uint first, Expiry *expiry)
{
    const Label *quotes = &market->model->labels[first];
    const uint strikes = market->model->assets[asset].spots;
    const double forward = market->inputs[asset] * exp(basket_carry(market, asset, quotes->time));

    expiry->time = quotes->time;
    expiry->count = strikes + 1;
    expiry->calls[0] = (Call){.price = 1};
    for (uint k = 0; k < strikes; k++) {
        const double strike = strikes > 1 ? quotes[k].spot / forward : 1;
        const double deviation = market->inputs[first + k] * sqrt(quotes->time);

        expiry->calls[k + 1] = (Call){strike, call_price(strike, deviation), &quotes[k]};
    }
}

static double quoted_strike(const Call *call)
{
    return call->quote ? call->quote->spot : 0;
}

/* The straight line through a call and another, at any strike. */
static double line_at(const Call *left, const Call *right, double strike)
{
    return left->price +
           (right->price - left->price) * (strike - left->strike) / (right->strike - left->strike);
}

static void check_butterflies(const Checker *checker, const Expiry *expiry)
{
    for (uint k = 2; k < expiry->count; k++) {
        const Call *c = &expiry->calls[k - 2];

        if (c[2].price > c[1].price + TOLERANCE)
            refuse(checker->err, checker->pointer,
                   "butterfly arbitrage at time %.6g: the call at strike %.6g costs more than that at %.6g",
                   expiry->time, quoted_strike(&c[2]), quoted_strike(&c[1]));
        else if (c[1].price > line_at(&c[0], &c[2], c[1].strike) + TOLERANCE)
            refuse(checker->err, checker->pointer,
                   "butterfly arbitrage at time %.6g: the quote at strike %.6g is too high beside those at "
                   "%.6g and %.6g",
                   expiry->time, quoted_strike(&c[1]), quoted_strike(&c[0]), quoted_strike(&c[2]));
    }
}

/* The last call whose strike is not above this one. */
static uint call_below(const Expiry *expiry, double strike)
{
    uint k = 0;

    while (k + 1 < expiry->count && expiry->calls[k + 1].strike <= strike)
        k++;
    return k;
}

static const Call *nearest_call(const Expiry *expiry, double strike)
{
    const uint k = call_below(expiry, strike);
    const Call *c = &expiry->calls[k];

    return k == 0 || (k + 1 < expiry->count && c[1].strike - strike < strike - c[0].strike) ? &c[1] : c;
}

/* A convex price lies below the chord between its neighbours, and above the chords beside that. */
static double highest_price(const Expiry *expiry, double strike)
{
    const uint k = call_below(expiry, strike);
    const Call *c = &expiry->calls[k];

    return k + 1 < expiry->count ? line_at(&c[0], &c[1], strike) : c->price;
}

static double lowest_price(const Expiry *expiry, double strike)
{
    const uint k = call_below(expiry, strike);
    const Call *c = &expiry->calls[k];

    return fmax(k > 0 ? line_at(&c[-1], &c[0], strike) : 0,
                k + 2 < expiry->count ? line_at(&c[1], &c[2], strike) : 0);
}

static void refuse_calendar(const Checker *checker, const Call *early, const Call *late)
{
    refuse(checker->err, checker->pointer,
           "calendar arbitrage: total variance falls from the quote at time %.6g and strike %.6g to that at "
           "time %.6g and strike %.6g",
           early->quote->time, early->quote->spot, late->quote->time, late->quote->spot);
}

/* Forwards move between expiries, so a quote is held against the bounds that the other expiry's set. */
static void check_calendar(const Checker *checker, const Expiry *early, const Expiry *late)
{
    for (uint k = 1; k < early->count; k++) {
        const Call *sooner = &early->calls[k];
        const Call *later = &late->calls[k];

        if (sooner->price > highest_price(late, sooner->strike) + TOLERANCE)
            refuse_calendar(checker, sooner, nearest_call(late, sooner->strike));
        else if (later->price < lowest_price(early, later->strike) - TOLERANCE)
            refuse_calendar(checker, nearest_call(early, later->strike), later);
    }
}

/* Those bounds hold only for convex prices, so a butterfly is reported alone. */
static void check_asset(const Market *market, uint asset, Error *err)
{
    const Asset *shape = &market->model->assets[asset];
    const uint count = shape->nodes.count / shape->spots;
    const size_t faults = error_count(err);
    g_autofree char *pointer = g_strdup_printf("/params/assets/%u/implied_volatility", asset);
    g_autofree Expiry *expiries = g_new(Expiry, count);
    const Checker checker = {pointer, err};

    for (uint e = 0; e < count; e++) {
        price_expiry(market, asset, shape->nodes.first + e * shape->spots, &expiries[e]);
        check_butterflies(&checker, &expiries[e]);
    }
    if (error_count(err) > faults)
        return;
    for (uint e = 1; e < count; e++)
        check_calendar(&checker, &expiries[e - 1], &expiries[e]);
}

bool basket_check_quotes(const Market *market, Error *err)
{
    for (uint asset = 0; asset < market->model->setup->assets; asset++) {
        if (market->model->assets[asset].form == VOLATILITY_IMPLIED)
            check_asset(market, asset, err);
    }
    return error_count(err) == 0;
}
