/* Each patch has a grid of its own. The series samples them all on one full grid, so that it can be plotted,
 * or given back as a local_volatility. */
#include "jobs/basket/report/implied_report.h"

#include <math.h>

#include "jobs/basket/volatility/dupire.h"

enum {
    SHOWN_SPOTS = 65,
    FEWEST_STEPS = 10 /* that can build up a steep skew */
};

/* The spots are this much denser at the money than their mean, since early paths are all there. */
#define CROWDING 2.0

static void choose_spots(const Surface *surface, uint steps, double *logs)
{
    const Move last = surface->moves[steps - 1];
    const double low = fmin(last.origin, surface->moves[0].origin);
    const double high = fmax(last.origin + surface->patches[0].cells / last.scale, -surface->moves[0].origin);

    for (int k = 0; k < SHOWN_SPOTS; k++) {
        const double place = 2.0 * k / (SHOWN_SPOTS - 1) - 1;
        logs[k] = (place < 0 ? -low : high) * sinh(CROWDING * place) / sinh(CROWDING);
    }
}

/* The first and last step of each patch, between which the volatility is linear. */
static GArray *choose_steps(const Surface *surface, uint steps)
{
    const Patch *patches = surface->patches;
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(uint));

    for (uint step = 0; step < steps; step++) {
        if (step == 0 || step + 1 == steps || patches[step - 1].first_cell != patches[step + 1].first_cell)
            g_array_append_val(chosen, step);
    }
    return chosen;
}

static bool write_surface(const Market *market, uint asset, const char *name, Sink *out, Error *err)
{
    const Model *model = market->model;
    const Surface *surface = &market->surfaces[asset];
    g_autoptr(GArray) steps = choose_steps(surface, model->setup->steps);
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

    choose_spots(surface, model->setup->steps, logs);
    for (guint i = 0; i < steps->len; i++) {
        const uint step = g_array_index(steps, uint, i);

        for (int k = 0; k < SHOWN_SPOTS; k++) {
            names[k] = name;
            times[k] = model->times[step];
            spots[k] = market->inputs[asset] * exp(logs[k]);
            volatilities[k] = surface_implied_at(surface, step, logs[k]);
        }
        if (!sink_series(out, "local_volatility", columns, G_N_ELEMENTS(columns), SHOWN_SPOTS, err))
            return false;
    }
    return true;
}

static json_t *warning_of(const char *name, const Strays *strays)
{
    return json_sprintf(
        "%s: the local variance had to be bounded at times %.3g to %.3g and spots %.5g to %.5g, "
        "where the surface between or beyond the quotes has arbitrage; quotes near there may "
        "not be repriced",
        name, strays->first_time, strays->last_time, strays->low_spot, strays->high_spot);
}

/* The usual 250 steps a year are too few for an option of under two weeks. */
static void warn_of_few_steps(const Model *model, json_t *warnings)
{
    double soonest = INFINITY;
    uint steps = 0;

    for (uint m = 0; m < model->setup->instruments; m++)
        soonest = fmin(soonest, model->trades[m].maturity);
    while (model->times[steps] < soonest - SAME_TIME)
        steps++;
    if (steps < FEWEST_STEPS && soonest < FEWEST_STEPS / 250.0) {
        json_array_append_new(warnings,
                              json_sprintf("the maturity %.3g is reached in too few steps to reprice a steep "
                                           "skew; set steps_per_year to %.0f or more",
                                           soonest, ceil(FEWEST_STEPS / soonest)));
    }
}

bool basket_report_implied(const Model *model, const char *const *names, json_t *warnings, Sink *out,
                           Error *err)
{
    g_autoptr(Market) market = NULL;

    for (uint asset = 0; asset < model->setup->assets; asset++) {
        if (model->assets[asset].form != VOLATILITY_IMPLIED)
            continue;
        if (!market)
            market = basket_market_new(model, model->inputs);
        if (market->surfaces[asset].strays.count > 0)
            json_array_append_new(warnings, warning_of(names[asset], &market->surfaces[asset].strays));
        if (!write_surface(market, asset, names[asset], out, err))
            return false;
    }
    if (market)
        warn_of_few_steps(model, warnings);
    return true;
}
