#include "jobs/basket/device/figures.h"

#include "jobs/lib/market/cholesky.h"

/* One sweep of one range of paths. */
typedef struct Adjoints {
    const double *sums;
    const double *script_sums;
    const double *cell_sums;
    const double *seeds;
    const double *prices;
    double *gradient;
} Adjoints;

static Adjoints adjoints_of(const Setup *setup, const Slots *slots, const KernelSums *range, uint sweep)
{
    return (Adjoints){
        .sums = range->sums + slots->first_sweep + sweep * slots->per_sweep,
        .script_sums = range->sums + slots->first_script_sum + sweep * slots->script_sums_per_sweep,
        .cell_sums = range->sums + slots->first_cell + sweep * slots->cells_per_sweep,
        .seeds = range->seeds + sweep * setup->instruments,
        .prices = range->figures,
        .gradient = range->figures + basket_figure_count(setup, sweep, false),
    };
}

static void pull_instruments(const Market *market, const Slots *slots, const Adjoints *adjoints)
{
    const Model *model = market->model;
    const uint n = model->setup->assets;
    double *gradient = adjoints->gradient;

    for (uint m = 0; m < model->setup->instruments; m++) {
        const Trade *trade = &model->trades[m];

        if (basket_is_script(model, m))
            continue;
        gradient[trade->strike] -= adjoints->sums[slots->offsets + m];
        if (trade->safe_side != 0)
            gradient[trade->level] = adjoints->sums[slots->levels + m];
        for (uint asset = 0; asset < n; asset++)
            gradient[trade->weights + asset] = adjoints->sums[slots->weights + m * n + asset];
        curve_pull_back(basket_rate_curve(&market->curves), trade->maturity,
                        -adjoints->seeds[m] * adjoints->prices[m], gradient + market->curves.rate.first);
    }
}

static void pull_discounts(const Market *market, const Slots *slots, const Adjoints *adjoints)
{
    for (uint end = 0; end <= market->model->setup->steps; end++)
        curve_pull_back(basket_rate_curve(&market->curves), market->model->times[end],
                        -adjoints->sums[slots->discounts + end],
                        adjoints->gradient + market->curves.rate.first);
}

static void pull_scripts(const GArray *partials, const Adjoints *adjoints)
{
    for (guint i = 0; i < partials->len; i++) {
        const ScriptPartial *by = &g_array_index(partials, ScriptPartial, i);

        adjoints->gradient[by->input] +=
            adjoints->seeds[by->instrument] * by->partial * adjoints->script_sums[by->sum];
    }
}

/* A period's forward rate is the rise of the carry over its length. */
static void pull_drifts(const Market *market, const Slots *slots, const Adjoints *adjoints)
{
    const Model *model = market->model;
    const uint n = model->setup->assets;
    double start = 0;

    for (uint step = 0; step < model->setup->steps; step++) {
        const uint period = model->steps[step].period;
        const double end = model->times[step + 1];

        if (step + 1 < model->setup->steps && model->steps[step + 1].period == period)
            continue;
        for (uint asset = 0; asset < n; asset++) {
            const double adjoint = adjoints->sums[slots->drifts + period * n + asset] / (end - start);

            basket_pull_carry(&market->curves, asset, end, adjoint, adjoints->gradient);
            basket_pull_carry(&market->curves, asset, start, -adjoint, adjoints->gradient);
        }
        start = end;
    }
}

/* The factor's adjoint pairs each shock's adjoint with the independent increments. The tape has the shocks
 * instead, which are the factor times those, so each row of products is solved for them. */
static void pull_correlations(const Market *market, const Slots *slots, const Adjoints *adjoints)
{
    const uint n = market->model->setup->assets;
    const Span pairs = market->model->setup->kinds[INPUT_CORRELATION];
    const double *factor = market->factor;
    g_autofree double *adjoint = g_new0(double, n *n);

    for (uint i = 0; i < n; i++) {
        for (uint j = 0; j <= i; j++) {
            double rest = adjoints->sums[slots->shocks + i * (i + 1) / 2 + j];

            for (uint k = 0; k < j; k++)
                rest -= factor[j * n + k] * adjoint[i * n + k];
            adjoint[i * n + j] = rest / factor[j * n + j];
        }
    }
    cholesky_pull_back(factor, n, adjoint);

    for (uint input = pairs.first; input < pairs.first + pairs.count; input++) {
        const Label *pair = &market->model->labels[input];
        adjoints->gradient[input] = adjoint[pair->other * n + pair->name];
    }
}

static void pull_assets(const Market *market, const Slots *slots, const Adjoints *adjoints)
{
    const Model *model = market->model;

    for (uint asset = 0; asset < model->setup->assets; asset++) {
        adjoints->gradient[asset] = adjoints->sums[slots->spots + asset] / market->pure_spots[asset];
        if (model->assets[asset].cash.count > 0) {
            basket_pull_escrow(&market->curves, asset, 0, -adjoints->gradient[asset], adjoints->gradient);
            basket_pull_cash(model, &market->curves, asset, (const Cash *)(adjoints->sums + slots->cash),
                             adjoints->gradient);
        }
        if (!model->setup->powers)
            adjoints->gradient[model->assets[asset].nodes.first] =
                adjoints->sums[slots->volatilities + asset];
    }
}

/* `inputs` are the adjoints of the cells' inputs, and `place` this gradient's among each bundle. Those of a
 * fit go on to its quotes only at the end of the job, but the spot's share is needed sooner. */
static void take_surface_adjoints(const Market *market, uint asset, const Bundle *inputs, size_t place,
                                  double *gradient)
{
    const Asset *shape = &market->model->assets[asset];
    const double *tangents = market->surfaces[asset].fitted.tangents;

    for (uint node = 0; shape->form != VOLATILITY_IMPLIED && node < shape->nodes.count; node++)
        gradient[shape->nodes.first + node] = inputs[node].of[place];
    for (uint i = 0; i < shape->coefficients.count; i++) {
        const double by_spot =
            tangents[TANGENT_DELTA * shape->coefficients.count + i] / market->pure_spots[asset];

        gradient[market->model->setup->inputs + shape->coefficients.first + i] = inputs[i].of[place];
        gradient[asset] += inputs[i].of[place] * by_spot;
    }
}

static void pull_surfaces(const Market *market, const Adjoints *each, size_t count)
{
    size_t first = 0;

    for (uint asset = 0; asset < market->model->setup->assets; asset++) {
        const Cells *cells = &market->surfaces[asset].cells;
        g_autofree Bundle *nodes = g_new0(Bundle, cells->chain.nodes);

        for (guint i = 0; i < cells->coefficients->len; i++) {
            Bundle *node = &nodes[g_array_index(cells->coefficients, Traced, i).node];

            for (size_t k = 0; k < count; k++)
                node->of[k] += each[k].cell_sums[first + i];
        }
        chain_pull(&cells->chain, nodes);
        for (size_t k = 0; k < count; k++)
            take_surface_adjoints(market, asset, &nodes[1], k, each[k].gradient);
        first += cells->coefficients->len;
    }
}

static void discount(const Market *market, const Launch *launch, const KernelSums *range)
{
    const Setup *setup = market->model->setup;
    const double *sums = range->sums + launch->slots.tangents;
    double *greeks = range->figures + basket_figure_count(setup, launch->sweeps, false);

    for (uint m = 0; m < setup->instruments; m++) {
        range->figures[m] = market->discounts[m] * range->sums[m];
        for (uint asset = 0; launch->tangents && asset < setup->assets; asset++) {
            const uint pair = (m * setup->assets + asset) * TANGENTS;

            greeks[pair + TANGENT_DELTA] =
                market->discounts[m] * sums[pair + TANGENT_DELTA] / market->pure_spots[asset];
            greeks[pair + TANGENT_VEGA] = market->discounts[m] * sums[pair + TANGENT_VEGA];
        }
    }
}

void basket_make_figures(const Simulation *simulation, const Launch *launch, const KernelSums *ranges,
                         size_t count)
{
    const Market *market = simulation->market;
    const Setup *setup = market->model->setup;

    for (size_t k = 0; k < count; k++)
        discount(market, launch, &ranges[k]);

    for (uint sweep = 0; sweep < launch->sweeps; sweep++) {
        Adjoints each[BUNDLE];

        for (size_t k = 0; k < count; k++) {
            each[k] = adjoints_of(setup, &launch->slots, &ranges[k], sweep);
            pull_assets(market, &launch->slots, &each[k]);
            pull_instruments(market, &launch->slots, &each[k]);
            pull_drifts(market, &launch->slots, &each[k]);
            pull_scripts(simulation->scripts->heaps.partials, &each[k]);
            if (basket_discounts_on_device(setup))
                pull_discounts(market, &launch->slots, &each[k]);
            if (setup->kinds[INPUT_CORRELATION].count > 0)
                pull_correlations(market, &launch->slots, &each[k]);
        }
        if (setup->powers)
            pull_surfaces(market, each, count);
    }
}
