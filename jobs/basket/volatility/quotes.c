#include "jobs/basket/volatility/quotes.h"

#include <math.h>
#include <string.h>

void quotes_follow_inputs(const Model *model, const double *inputs, const Curves *curves, uint asset,
                          Quote *quotes)
{
    const Span nodes = model->assets[asset].nodes;
    const double spot = (model->setup->sticky_moneyness ? model->inputs : inputs)[asset];

    for (uint i = 0; i < nodes.count; i++) {
        const Label *label = &model->labels[nodes.first + i];

        quotes[i].volatility = inputs[nodes.first + i];
        quotes[i].k = log(label->spot / spot) - basket_carry(curves, asset, label->time);
    }
}

/* A rise in ln(spot) lowers every moneyness by as much, and vega raises every quote. */
static void find_tangents(const Setup *setup, const Asset *shape, const LeastSquares *problem,
                          double *tangents)
{
    g_autofree double *ones = g_new(double, shape->nodes.count);
    double *by_spot = &tangents[TANGENT_DELTA * shape->coefficients.count];

    for (uint i = 0; i < shape->nodes.count; i++)
        ones[i] = 1;
    least_squares_push(problem, ones, NULL, &tangents[TANGENT_VEGA * shape->coefficients.count]);
    least_squares_push(problem, NULL, ones, by_spot);
    for (uint i = 0; i < shape->coefficients.count; i++)
        by_spot[i] = setup->sticky_moneyness ? 0 : -by_spot[i];
}

typedef struct ArrayName {
    char text[32];
} ArrayName;

static ArrayName name_of(const char *noun, uint asset)
{
    ArrayName name;

    g_snprintf(name.text, sizeof name.text, "%s %u", noun, asset);
    return name;
}

void quotes_keep_fit(Arrays *plan, uint asset, const Fit *fit)
{
    Setup *setup = ARRAYS_GET(plan, "setup", Setup);
    Asset *shape = &ARRAYS_GET(plan, "assets", Asset)[asset];
    const uint size = fit->coefficients->len;

    shape->coefficients = (Span){setup->coefficients, size};
    shape->penalty = fit->penalty;
    setup->coefficients += size;
    ARRAYS_COPY(plan, name_of("quotes", asset).text, fit->quotes, fit->count);
    ARRAYS_COPY(plan, name_of("slices", asset).text, (Slice *)fit->slices->data, fit->slices->len);
    ARRAYS_COPY(plan, name_of("coefficients", asset).text, (double *)fit->coefficients->data, size);
    ARRAYS_ADD(plan, name_of("corrections", asset).text, double, size);
    find_tangents(setup, shape, fit->problem,
                  ARRAYS_ADD(plan, name_of("tangents", asset).text, double, TANGENTS *size));
}

KeptFit quotes_kept_fit(const Model *model, uint asset)
{
    const Arrays *plan = model->plan;

    return (KeptFit){
        .spline = {ARRAYS_GET(plan, name_of("slices", asset).text, Slice),
                   (uint)arrays_count(plan, name_of("slices", asset).text)},
        .quotes = ARRAYS_GET(plan, name_of("quotes", asset).text, Quote),
        .coefficients = ARRAYS_GET(plan, name_of("coefficients", asset).text, double),
        .tangents = ARRAYS_GET(plan, name_of("tangents", asset).text, double),
        .corrections = ARRAYS_GET(plan, name_of("corrections", asset).text, double),
    };
}

/* Another machine's logarithm may differ in its last bit. */
static bool have_moved(const Quote *quotes, const Quote *before, uint count)
{
    for (uint i = 0; i < count; i++) {
        if (quotes[i].volatility != before[i].volatility || fabs(quotes[i].k - before[i].k) > 1e-14)
            return true;
    }
    return false;
}

void quotes_refit(const Model *model, const double *inputs, const Curves *curves, uint asset,
                  double *coefficients, double *tangents)
{
    const Asset *shape = &model->assets[asset];
    const KeptFit kept = quotes_kept_fit(model, asset);
    g_autofree Quote *quotes = g_memdup2(kept.quotes, shape->nodes.count * sizeof *quotes);

    memcpy(coefficients, kept.coefficients, sizeof *coefficients * shape->coefficients.count);
    memcpy(tangents, kept.tangents, sizeof *tangents * TANGENTS * shape->coefficients.count);
    quotes_follow_inputs(model, inputs, curves, asset, quotes);
    if (!have_moved(quotes, kept.quotes, shape->nodes.count))
        return;

    g_autoptr(LeastSquares) problem = least_squares_new(kept.spline, quotes, shape->nodes.count);
    least_squares_solve(problem, shape->penalty, coefficients);
    find_tangents(model->setup, shape, problem, tangents);
}

void quotes_pull_back(const Model *model, uint asset, double *const *gradients, size_t count)
{
    const Asset *shape = &model->assets[asset];
    const Span nodes = shape->nodes;
    const KeptFit kept = quotes_kept_fit(model, asset);
    g_auto(Curves) curves = basket_curves(model->setup, model->assets, model->inputs, model->labels);
    g_autoptr(LeastSquares) problem = least_squares_new(kept.spline, kept.quotes, nodes.count);
    g_autofree double *optimum = g_memdup2(kept.coefficients, shape->coefficients.count * sizeof *optimum);
    g_autofree double *by_moneyness = g_new(double, nodes.count);

    least_squares_solve(problem, shape->penalty, optimum);
    for (size_t k = 0; k < count; k++) {
        double *gradient = gradients[k];

        least_squares_pull(problem, gradient + model->setup->inputs + shape->coefficients.first,
                           gradient + nodes.first, by_moneyness);
        for (uint i = 0; i < nodes.count; i++)
            basket_pull_carry(&curves, asset, model->labels[nodes.first + i].time, -by_moneyness[i],
                              gradient);
    }
}
