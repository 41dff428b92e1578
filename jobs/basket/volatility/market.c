#include "jobs/basket/volatility/market.h"

#include <math.h>

#include "jobs/lib/market/cholesky.h"

static bool factor_correlations(const Market *market)
{
    const uint n = market->model->setup->assets;
    const Span pairs = market->model->setup->kinds[INPUT_CORRELATION];
    g_autofree double *matrix = g_new0(double, n *n);

    if (pairs.count == 0)
        return true;
    for (uint i = 0; i < n; i++)
        matrix[i * n + i] = 1;
    for (uint input = pairs.first; input < pairs.first + pairs.count; input++) {
        const Label *pair = &market->model->labels[input];
        matrix[pair->other * n + pair->name] = market->inputs[input];
    }
    return cholesky_factor(matrix, n, market->factor).semidefinite;
}

static bool is_fitted(const Market *market, uint asset)
{
    return market->model->assets[asset].form == VOLATILITY_IMPLIED;
}

double basket_discount(const Market *market, double time)
{
    return exp(-curve_integral(basket_rate_curve(&market->curves), time));
}

Market *basket_market_new(const Model *model, const double *inputs)
{
    const Setup *setup = model->setup;
    Market *market = g_new(Market, 1);

    *market = (Market){
        .model = model,
        .inputs = inputs,
        .curves = basket_curves(setup, model->assets, inputs, model->labels),
        .factor = g_memdup2(model->factor, sizeof(double) * setup->assets * setup->assets),
        .discounts = g_new(double, setup->instruments),
        .surfaces = g_new0(Surface, setup->assets),
    };
    for (uint m = 0; m < setup->instruments; m++)
        market->discounts[m] =
            basket_is_script(model, m) ? 1 : basket_discount(market, model->trades[m].maturity);
    market->has_factor = factor_correlations(market);

    for (uint asset = 0; asset < setup->assets; asset++) {
        Surface *surface = &market->surfaces[asset];

        market->pure_spots[asset] = inputs[asset] - basket_escrow(&market->curves, asset, 0);
        cells_init(&surface->cells, setup);
        if (is_fitted(market, asset))
            fitted_surface_build(&surface->fitted, &surface->cells, model, &market->curves, asset);
        else
            local_surface_build(&surface->local, &surface->cells, model, inputs, asset);
        market->cells += surface->cells.count;
    }
    return market;
}

void basket_market_free(Market *market)
{
    if (!market)
        return;
    for (uint asset = 0; asset < market->model->setup->assets; asset++) {
        cells_clear(&market->surfaces[asset].cells);
        fitted_surface_clear(&market->surfaces[asset].fitted);
        g_free(market->surfaces[asset].local.pieces);
    }
    g_free(market->surfaces);
    g_free(market->discounts);
    g_free(market->factor);
    basket_curves_clear(&market->curves);
    g_free(market);
}

double basket_volatility(const Market *market, uint asset, double time, double k)
{
    const Surface *surface = &market->surfaces[asset];

    if (is_fitted(market, asset))
        return fitted_surface_at(&surface->fitted, time, nextafter(time, INFINITY), k, false);
    return local_surface_at(&surface->local, &surface->cells, time,
                            k + basket_carry(&market->curves, asset, time));
}

double basket_simulated_volatility(const Market *market, uint asset, double from, double to, double k)
{
    if (is_fitted(market, asset))
        return fitted_surface_at(&market->surfaces[asset].fitted, from, to, k, true);
    return basket_volatility(market, asset, from, k);
}

void basket_volatility_times(const Market *market, uint asset, GArray *times)
{
    const Surface *surface = &market->surfaces[asset];

    for (uint s = 0; s < surface->fitted.spline.count; s++)
        g_array_append_val(times, surface->fitted.spline.slices[s].end);
    for (uint row = 0; surface->local.rows > 1 && row < surface->local.rows; row++) {
        if (surface->local.times[row] > SAME_TIME)
            g_array_append_val(times, surface->local.times[row]);
    }
}

double basket_total_variance(const Market *market, uint asset, double from, double to)
{
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(double));
    double sum = 0;

    basket_volatility_times(market, asset, ends);
    g_array_append_val(ends, to);
    for (guint i = 0; i < ends->len; i++) {
        const double end = fmin(g_array_index(ends, double, i), to);

        if (end > from) {
            sum += pow(basket_volatility(market, asset, (from + end) / 2, 0), 2) * (end - from);
            from = end;
        }
    }
    return sum;
}
