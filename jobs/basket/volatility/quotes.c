#include "jobs/basket/volatility/quotes.h"

#include <math.h>
#include <string.h>

PureQuote quotes_pure(const Model *model, const Curves *curves, uint asset, uint quote)
{
    const double spot = (model->setup->sticky_moneyness ? model->inputs : curves->inputs)[asset];

    return basket_pure_quote(curves, asset, model->assets[asset].nodes.first + quote, spot);
}

void quotes_follow_inputs(const Model *model, const Curves *curves, uint asset, Quote *quotes)
{
    for (uint i = 0; i < model->assets[asset].nodes.count; i++) {
        const PureQuote pure = quotes_pure(model, curves, asset, i);

        quotes[i].volatility = pure.volatility;
        quotes[i].k = pure.k;
    }
}

double quotes_fitted(const Model *model, const Curves *curves, uint asset, const Quote *quotes, uint quote)
{
    const double miss = quotes[quote].fitted - quotes[quote].volatility;

    if (model->assets[asset].cash.count == 0)
        return quotes[quote].fitted;
    return model->inputs[model->assets[asset].nodes.first + quote] +
           miss / quotes_pure(model, curves, asset, quote).by_quote;
}

/* A rise in the logarithm of the pure spot lowers every moneyness by as much, and vega raises every quote. */
static void find_tangents(const Model *model, const Curves *curves, uint asset, const LeastSquares *problem,
                          double *tangents)
{
    const Asset *shape = &model->assets[asset];
    const double moves = model->setup->sticky_moneyness ? 0 : 1;
    g_autofree double *by_quote = g_new(double, shape->nodes.count);
    g_autofree double *by_forward = g_new(double, shape->nodes.count);
    g_autofree double *moneyness = g_new(double, shape->nodes.count);

    for (uint i = 0; i < shape->nodes.count; i++) {
        const PureQuote pure = quotes_pure(model, curves, asset, i);

        by_quote[i] = pure.by_quote;
        by_forward[i] = moves * pure.by_forward;
        moneyness[i] = -moves;
    }
    least_squares_push(problem, by_quote, NULL, &tangents[TANGENT_VEGA * shape->coefficients.count]);
    least_squares_push(problem, by_forward, moneyness, &tangents[TANGENT_DELTA * shape->coefficients.count]);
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

void quotes_keep_fit(Arrays *plan, const Curves *curves, uint asset, const Fit *fit)
{
    const Model model = basket_model(plan);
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
    find_tangents(&model, curves, asset, fit->problem,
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
        if (fabs(quotes[i].volatility - before[i].volatility) > 1e-14 ||
            fabs(quotes[i].k - before[i].k) > 1e-14)
            return true;
    }
    return false;
}

void quotes_refit(const Model *model, const Curves *curves, uint asset, double *coefficients,
                  double *tangents)
{
    const Asset *shape = &model->assets[asset];
    const KeptFit kept = quotes_kept_fit(model, asset);
    g_autofree Quote *quotes = g_memdup2(kept.quotes, shape->nodes.count * sizeof *quotes);

    memcpy(coefficients, kept.coefficients, sizeof *coefficients * shape->coefficients.count);
    memcpy(tangents, kept.tangents, sizeof *tangents * TANGENTS * shape->coefficients.count);
    quotes_follow_inputs(model, curves, asset, quotes);
    if (!have_moved(quotes, kept.quotes, shape->nodes.count))
        return;

    g_autoptr(LeastSquares) problem = least_squares_new(kept.spline, quotes, shape->nodes.count);
    least_squares_solve(problem, shape->penalty, coefficients);
    find_tangents(model, curves, asset, problem, tangents);
}

/* On entry the quote's place in the gradient holds the adjoint of its pure volatility. */
static void pull_quote(const Curves *curves, uint asset, uint input, const PureQuote *pure, double by_k,
                       double *gradient)
{
    const double time = curves->labels[input].time;
    const double by_volatility = gradient[input];
    const double by_forward = by_volatility * pure->by_forward - by_k;

    gradient[input] = by_volatility * pure->by_quote;
    basket_pull_carry(curves, asset, time, by_forward, gradient);
    basket_pull_escrow(curves, asset, 0,
                       -by_forward / (curves->inputs[asset] - basket_escrow(curves, asset, 0)), gradient);
    basket_pull_escrow(curves, asset, time, by_volatility * pure->by_escrow + by_k * pure->k_by_escrow,
                       gradient);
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
    g_autofree PureQuote *pure = g_new(PureQuote, nodes.count);

    for (uint i = 0; i < nodes.count; i++)
        pure[i] = quotes_pure(model, &curves, asset, i);
    least_squares_solve(problem, shape->penalty, optimum);
    for (size_t k = 0; k < count; k++) {
        double *gradient = gradients[k];

        least_squares_pull(problem, gradient + model->setup->inputs + shape->coefficients.first,
                           gradient + nodes.first, by_moneyness);
        for (uint i = 0; i < nodes.count; i++)
            pull_quote(&curves, asset, nodes.first + i, &pure[i], by_moneyness[i], gradient);
    }
}
