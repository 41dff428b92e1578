#include "jobs/basket/volatility/curves.h"

#include <math.h>

Curves basket_curves(const Setup *setup, const Asset *assets, const double *inputs, const Label *labels)
{
    const Span last = setup->kinds[INPUT_DIVIDEND];
    const Curves curves = {assets, g_new(CurveNode, last.first + last.count), setup->kinds[INPUT_RATE],
                           inputs, labels};

    for (uint i = 0; i < last.first + last.count; i++)
        curves.nodes[i] = (CurveNode){isnan(labels[i].time) ? 1 : labels[i].time, inputs[i]};
    return curves;
}

void basket_curves_clear(Curves *curves)
{
    g_clear_pointer(&curves->nodes, g_free);
}

static Curve curve_of(const Curves *curves, Span span)
{
    return (Curve){curves->nodes + span.first, span.count};
}

Curve basket_rate_curve(const Curves *curves)
{
    return curve_of(curves, curves->rate);
}

double basket_carry(const Curves *curves, uint asset, double time)
{
    return curve_integral(basket_rate_curve(curves), time) -
           curve_integral(curve_of(curves, curves->assets[asset].dividend), time);
}

void basket_pull_carry(const Curves *curves, uint asset, double time, double adjoint, double *gradient)
{
    const Span dividend = curves->assets[asset].dividend;

    curve_pull_back(basket_rate_curve(curves), time, adjoint, gradient + curves->rate.first);
    curve_pull_back(curve_of(curves, dividend), time, -adjoint, gradient + dividend.first);
}
