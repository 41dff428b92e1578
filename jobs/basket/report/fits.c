#include "jobs/basket/report/fits.h"

#include <math.h>

#include "jobs/basket/volatility/market.h"

enum {
    SHOWN_SPOTS = 101
};

/* In deviations at the money, either side of the spot and the last forward. */
#define SHOWN_REACH 6.0

static void summarise_fit(const Model *model, const Market *market, uint asset, json_t *fit)
{
    const Asset *shape = &model->assets[asset];
    const Quote *quotes = shape->form == VOLATILITY_IMPLIED ? quotes_kept_fit(model, asset).quotes : NULL;
    double squares = 0;
    double largest = 0;
    double count = 0;

    for (uint i = 0; quotes && i < shape->nodes.count; i++) {
        const double miss =
            quote_is_near(&quotes[i])
                ? quote_miss(&quotes[i]) / quotes_pure(model, &market->curves, asset, i).by_quote
                : 0;

        squares += miss * miss;
        largest = fmax(largest, miss);
        count += quote_is_near(&quotes[i]);
    }
    json_array_append_new(json_object_get(fit, "rms"),
                          quotes ? json_real(sqrt(squares / fmax(count, 1))) : json_null());
    json_array_append_new(json_object_get(fit, "largest"), quotes ? json_real(largest) : json_null());
}

typedef struct QuoteRows {
    const char *names[MAX_QUOTES];
    double times[MAX_QUOTES];
    double strikes[MAX_QUOTES];
    double quoted[MAX_QUOTES];
    double fitted[MAX_QUOTES];
    bool near[MAX_QUOTES];
    bool set_aside[MAX_QUOTES];
} QuoteRows;

static bool write_quotes(const Market *market, uint asset, const char *name, Sink *out, Error *err)
{
    const Model *model = market->model;
    const Span nodes = model->assets[asset].nodes;
    const Quote *quotes = quotes_kept_fit(model, asset).quotes;
    g_autofree QuoteRows *rows = g_new(QuoteRows, 1);
    const Column columns[] = {
        {"name", COLUMN_TEXT, rows->names, NULL},          {"time", COLUMN_REAL, rows->times, NULL},
        {"strike", COLUMN_REAL, rows->strikes, NULL},      {"quoted", COLUMN_REAL, rows->quoted, NULL},
        {"fitted", COLUMN_REAL, rows->fitted, NULL},       {"near", COLUMN_FLAG, rows->near, NULL},
        {"set_aside", COLUMN_FLAG, rows->set_aside, NULL},
    };

    for (uint i = 0; i < nodes.count; i++) {
        rows->names[i] = name;
        rows->times[i] = model->labels[nodes.first + i].time;
        rows->strikes[i] = model->labels[nodes.first + i].spot;
        rows->quoted[i] = model->inputs[nodes.first + i];
        rows->fitted[i] = quotes_fitted(model, &market->curves, asset, quotes, i);
        rows->near[i] = quote_is_near(&quotes[i]);
        rows->set_aside[i] = quotes[i].is_set_aside;
    }
    return sink_series(out, "quotes", columns, G_N_ELEMENTS(columns), nodes.count, err);
}

/* The spots crowd at the money as much as the first slice needs. */
static void choose_spots(const Market *market, uint asset, double *logs)
{
    const double horizon = market->model->times[market->model->setup->steps];
    const double reach = SHOWN_REACH * sqrt(basket_total_variance(market, asset, 0, horizon));
    const double carry = basket_carry(&market->curves, asset, horizon);
    const double scale = fmin(2 * market->surfaces[asset].fitted.spline.slices[0].deviation, reach);

    for (int k = 0; k < SHOWN_SPOTS; k++) {
        const double place = 2.0 * k / (SHOWN_SPOTS - 1) - 1;
        const double end = reach + fmax(place < 0 ? -carry : carry, 0);

        logs[k] = scale * sinh(place * asinh(end / scale));
    }
}

static bool opens_or_ends_patch(const Cells *cells, uint step, uint steps)
{
    return step == 0 || step + 1 == steps ||
           cells->patches[step - 1].first_cell != cells->patches[step + 1].first_cell;
}

/* An escrow has no volatility. */
static double spot_volatility(const Market *market, uint asset, uint step, double spot)
{
    const double pure = spot - basket_escrow(&market->curves, asset, market->model->times[step]);

    if (pure <= 0)
        return 0;
    return pure / spot *
           cells_read(&market->surfaces[asset].cells, step, log(pure / market->pure_spots[asset]));
}

/* Each patch has a grid of its own. The series samples them all on one full grid, so that it can be plotted,
 * or given back as a local_volatility. */
static bool write_surface(const Market *market, uint asset, const char *name, Sink *out, Error *err)
{
    const Model *model = market->model;
    const Cells *cells = &market->surfaces[asset].cells;
    const char *names[SHOWN_SPOTS];
    double logs[SHOWN_SPOTS];
    double times[SHOWN_SPOTS];
    double spots[SHOWN_SPOTS];
    double volatilities[SHOWN_SPOTS];
    const Column columns[] = {
        {"name", COLUMN_TEXT, names, NULL},
        {"time", COLUMN_REAL, times, NULL},
        {"spot", COLUMN_REAL, spots, NULL},
        {"volatility", COLUMN_REAL, volatilities, NULL},
    };

    choose_spots(market, asset, logs);
    for (uint step = 0; step < model->setup->steps; step++) {
        if (!opens_or_ends_patch(cells, step, model->setup->steps))
            continue;
        for (int k = 0; k < SHOWN_SPOTS; k++) {
            names[k] = name;
            times[k] = model->times[step];
            spots[k] = market->inputs[asset] * exp(logs[k]);
            volatilities[k] = spot_volatility(market, asset, step, spots[k]);
        }
        if (!sink_series(out, "local_volatility", columns, G_N_ELEMENTS(columns), SHOWN_SPOTS, err))
            return false;
    }
    return true;
}

bool basket_report_fits(const Model *model, const char *const *names, json_t *summary, Sink *out, Error *err)
{
    g_autoptr(Market) market =
        model->setup->coefficients > 0 ? basket_market_new(model, model->inputs) : NULL;
    json_t *fit = json_pack("{s:[], s:[]}", "rms", "largest");

    json_object_set_new(summary, "fit", fit);
    for (uint asset = 0; asset < model->setup->assets; asset++) {
        summarise_fit(model, market, asset, fit);
        if (market && model->assets[asset].form == VOLATILITY_IMPLIED &&
            !(write_quotes(market, asset, names[asset], out, err) &&
              write_surface(market, asset, names[asset], out, err)))
            return false;
    }
    return true;
}
