#include "jobs/basket/volatility/market.h"

#include <math.h>

#include "jobs/basket/volatility/dupire.h"
#include "jobs/market/cholesky.h"

CurveNode *basket_curve_nodes(const double *inputs, const Label *labels, Span last)
{
    CurveNode *nodes = g_new(CurveNode, last.first + last.count);

    for (uint i = 0; i < last.first + last.count; i++)
        nodes[i] = (CurveNode){isnan(labels[i].time) ? 1 : labels[i].time, inputs[i]};
    return nodes;
}

Curve basket_curve(const CurveNode *nodes, Span span)
{
    return (Curve){nodes + span.first, span.count};
}

double basket_carry(const Market *market, uint asset, double time)
{
    const Curve dividend = basket_curve(market->curve_nodes, market->model->assets[asset].dividend);

    return curve_integral(market->rate, time) - curve_integral(dividend, time);
}

void basket_pull_carry(const Market *market, uint asset, double time, double adjoint, double *gradient)
{
    const Span dividend = market->model->assets[asset].dividend;

    curve_pull_back(market->rate, time, adjoint, gradient + market->model->setup->kinds[INPUT_RATE].first);
    curve_pull_back(basket_curve(market->curve_nodes, dividend), time, -adjoint, gradient + dividend.first);
}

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

Market *basket_market_new(const Model *model, const double *inputs)
{
    const Setup *setup = model->setup;
    Market *market = g_new(Market, 1);

    *market = (Market){
        .model = model,
        .inputs = inputs,
        .curve_nodes = basket_curve_nodes(inputs, model->labels, setup->kinds[INPUT_DIVIDEND]),
        .factor = g_memdup2(model->factor, sizeof(double) * setup->assets * setup->assets),
        .surfaces = g_new(Surface, setup->assets),
    };
    market->rate = basket_curve(market->curve_nodes, setup->kinds[INPUT_RATE]);
    for (uint m = 0; m < setup->instruments; m++)
        market->discounts[m] = exp(-curve_integral(market->rate, model->trades[m].maturity));
    market->has_factor = factor_correlations(market);

    for (uint asset = 0; asset < setup->assets; asset++) {
        Surface *surface = &market->surfaces[asset];

        surface_init(surface, setup);
        if (model->assets[asset].form == VOLATILITY_IMPLIED)
            surface_from_implied(surface, market, asset);
        else
            surface_from_local(surface, model, inputs, asset);
        market->cells += surface->cells;
    }
    return market;
}

void basket_market_free(Market *market)
{
    if (!market)
        return;
    for (uint asset = 0; asset < market->model->setup->assets; asset++)
        surface_clear(&market->surfaces[asset]);
    g_free(market->surfaces);
    g_free(market->factor);
    g_free(market->curve_nodes);
    g_free(market);
}
