#include "jobs/basket/device/tables.h"

#include <math.h>

#include "jobs/basket/device/sobol.h"

enum {
    TABLE_ALIGNMENT = 64
};

typedef struct Packer {
    const Market *market;
    const Model *model;
    const Setup *setup;
    Launch *launch;
    GByteArray *bytes;
} Packer;

static void begin_table(const Packer *packer, uint table)
{
    static const guint8 padding[TABLE_ALIGNMENT];

    g_byte_array_append(packer->bytes, padding, -packer->bytes->len % TABLE_ALIGNMENT);
    packer->launch->tables[table] = packer->bytes->len;
}

static void put_integers(const Packer *packer, const void *integers, size_t size)
{
    g_byte_array_append(packer->bytes, integers, (guint)size);
}

static void put_reals(const Packer *packer, const void *doubles, size_t size)
{
    const size_t start = packer->bytes->len;

    if (!packer->setup->single) {
        g_byte_array_append(packer->bytes, doubles, (guint)size);
        return;
    }
    g_byte_array_set_size(packer->bytes, (guint)(start + size / 2));
    for (size_t i = 0; i < size / sizeof(double); i++)
        ((float *)(packer->bytes->data + start))[i] = (float)((const double *)doubles)[i];
}

static void put_real(const Packer *packer, double value)
{
    put_reals(packer, &value, sizeof value);
}

static void pack_steps(const Packer *packer)
{
    const Setup *setup = packer->setup;
    const double *times = packer->model->times;
    double carries[MAX_ASSETS] = {0};

    begin_table(packer, TABLE_STEPS);
    put_integers(packer, packer->model->steps, setup->steps * sizeof(Step));

    begin_table(packer, TABLE_LENGTHS);
    for (uint step = 0; step < setup->steps; step++) {
        const double years = times[step + 1] - times[step];
        put_reals(packer, &(StepLength){years, sqrt(years)}, sizeof(StepLength));
    }

    begin_table(packer, TABLE_MOVES);
    for (uint step = 0; step < setup->steps; step++) {
        for (uint asset = 0; asset < setup->assets; asset++) {
            const double carry = basket_carry(&packer->market->curves, asset, times[step + 1]);
            const Cells *cells = &packer->market->surfaces[asset].cells;
            Move move = cells->moves[step];

            move.drift = carry - carries[asset];
            move.stretch = step == 0 ? 0 : move.scale;
            move.known_slope = step == 0 ? cells->opening_slope : 0;
            carries[asset] = carry;
            put_reals(packer, &move, sizeof move);
        }
    }
}

static void pack_assets(const Packer *packer)
{
    const Market *market = packer->market;
    const uint n = packer->setup->assets;

    begin_table(packer, TABLE_STARTS);
    for (uint asset = 0; asset < n; asset++) {
        const Asset *shape = &packer->model->assets[asset];
        const Start start = {market->pure_spots[asset], market->inputs[shape->nodes.first],
                             shape->form == VOLATILITY_IMPLIED || packer->setup->sticky_moneyness};

        put_reals(packer, &start, sizeof start);
    }
    begin_table(packer, TABLE_FACTOR);
    put_reals(packer, market->factor, sizeof(double) * n * n);
}

static void pack_patches(const Packer *packer)
{
    const Surface *surfaces = packer->market->surfaces;

    begin_table(packer, TABLE_PATCHES);
    for (uint step = 0; step < packer->setup->steps; step++) {
        uint cells = 0;
        uint knots = 0;

        for (uint asset = 0; asset < packer->setup->assets; asset++) {
            Patch patch = surfaces[asset].cells.patches[step];

            patch.first_cell += cells;
            if (patch.first_knot != EVEN_GRID)
                patch.first_knot += knots;
            put_integers(packer, &patch, sizeof patch);
            cells += surfaces[asset].cells.count;
            knots += surfaces[asset].cells.knot_count;
        }
    }
}

static void pack_cells(const Packer *packer)
{
    const Surface *first = packer->market->surfaces;
    const Surface *end = first + packer->setup->assets;

    begin_table(packer, TABLE_KNOTS);
    for (const Surface *surface = first; surface < end; surface++)
        put_reals(packer, surface->cells.knots, surface->cells.knot_count * sizeof(double));

    begin_table(packer, TABLE_CELLS);
    for (const Surface *surface = first; surface < end; surface++) {
        for (guint i = 0; i < surface->cells.coefficients->len; i++)
            put_real(packer, g_array_index(surface->cells.coefficients, Traced, i).value);
    }
}

/* A fit knows how its coefficients move. A local surface's nodes all move with vega, and none with the spot.
 */
static void put_cell_tangents(const Packer *packer, uint asset, uint tangent)
{
    const Surface *surface = &packer->market->surfaces[asset];
    const Asset *shape = &packer->model->assets[asset];
    g_autofree double *tangents = g_new0(double, surface->cells.chain.nodes);

    for (uint i = 0; i < shape->coefficients.count; i++)
        tangents[1 + i] = surface->fitted.tangents[tangent * shape->coefficients.count + i];
    for (uint i = 0; shape->form != VOLATILITY_IMPLIED && i < shape->nodes.count; i++)
        tangents[1 + i] = tangent == TANGENT_VEGA;
    chain_push(&surface->cells.chain, tangents);
    for (guint i = 0; i < surface->cells.coefficients->len; i++)
        put_real(packer, tangents[g_array_index(surface->cells.coefficients, Traced, i).node]);
}

static void pack_cell_tangents(const Packer *packer)
{
    begin_table(packer, TABLE_CELL_TANGENTS);
    for (uint tangent = 0; tangent < TANGENTS; tangent++) {
        for (uint asset = 0; asset < packer->setup->assets; asset++)
            put_cell_tangents(packer, asset, tangent);
    }
}

static void watch_continuously(const Packer *packer, uint instrument, Terms *terms)
{
    const uint asset = packer->model->contracts[instrument].asset;
    const double weight = packer->market->inputs[packer->model->trades[instrument].weights + asset];

    terms->spot_level = terms->level / weight;
    terms->x_level = log(fmax(terms->spot_level / packer->market->pure_spots[asset], LEAST_GROWTH));
    terms->x_side = weight < 0 ? -terms->safe_side : terms->safe_side;
}

static Terms terms_of(const Packer *packer, uint instrument)
{
    const Trade *trade = &packer->model->trades[instrument];
    const Contract *contract = &packer->model->contracts[instrument];
    const double *inputs = packer->market->inputs;
    const double count = trade->past_count + contract->fixings;
    const double rebate = trade->rebate / (contract->knocks_in ? 1 : packer->market->discounts[instrument]);
    Terms terms = {
        .share = 1 / count,
        .offset = trade->past_sum / count - inputs[trade->strike],
        .side = trade->side,
        .steepness = trade->width > 0 ? 1 / trade->width : 0,
        .decided = trade->decided,
        .level = trade->safe_side != 0 ? inputs[trade->level] : 0,
        .safe_side = trade->safe_side,
        .alive = !trade->hit,
        .rebate = rebate,
        .due = trade->is_hit_today && !contract->knocks_in ? rebate : 0,
    };

    if (contract->is_continuous)
        watch_continuously(packer, instrument, &terms);
    return terms;
}

/* A bump may give a second asset a weight. A continuous barrier still watches only its own. */
static Contract contract_of(const Packer *packer, uint instrument)
{
    const uint first = packer->model->trades[instrument].weights;
    Contract contract = packer->model->contracts[instrument];

    for (uint i = 0; contract.script == NO_SCRIPT && i < packer->setup->assets; i++) {
        if (i != contract.asset && packer->market->inputs[first + i] != 0)
            contract.is_single = false;
    }
    return contract;
}

static void pack_instruments(const Packer *packer)
{
    const Setup *setup = packer->setup;
    static const double no_weights[MAX_ASSETS];

    begin_table(packer, TABLE_CONTRACTS);
    for (uint m = 0; m < setup->instruments; m++) {
        const Contract contract = contract_of(packer, m);

        put_integers(packer, &contract, sizeof contract);
    }
    begin_table(packer, TABLE_OBSERVATIONS);
    put_integers(packer, packer->model->observations, setup->observations * sizeof(uint));
    begin_table(packer, TABLE_DATES);
    put_reals(packer, packer->model->dates, setup->observations * sizeof(BarrierDate));
    begin_table(packer, TABLE_WEIGHTS);
    for (uint m = 0; m < setup->instruments; m++)
        put_reals(packer,
                  basket_is_script(packer->model, m)
                      ? no_weights
                      : packer->market->inputs + packer->model->trades[m].weights,
                  setup->assets * sizeof(double));

    begin_table(packer, TABLE_TERMS);
    for (uint instrument = 0; instrument < setup->instruments; instrument++) {
        const Terms terms = terms_of(packer, instrument);
        put_reals(packer, &terms, sizeof terms);
    }
}

static void pack_cash(const Packer *packer)
{
    const size_t count = (size_t)(packer->setup->steps + 1) * packer->setup->assets;
    g_autofree Cash *cash = g_new0(Cash, count);

    for (uint asset = 0; asset < packer->setup->assets; asset++)
        basket_lay_cash(packer->model, &packer->market->curves, asset, cash);
    begin_table(packer, TABLE_CASH);
    put_reals(packer, cash, count * sizeof *cash);
}

static void pack_discounts(const Packer *packer)
{
    const uint steps = packer->setup->steps;

    begin_table(packer, TABLE_EVENT_ENDS);
    for (uint end = 0; end <= steps; end++) {
        if (end == 0 || packer->model->steps[end - 1].event != NO_EVENT)
            put_integers(packer, &end, sizeof end);
    }
    begin_table(packer, TABLE_TIMES);
    put_reals(packer, packer->model->times, (steps + 1) * sizeof(double));
    begin_table(packer, TABLE_DISCOUNTS);
    for (uint end = 0; end <= steps; end++)
        put_real(packer, basket_discount(packer->market, packer->model->times[end]));
}

static void pack_scripts(const Packer *packer, const Scripts *scripts)
{
    const Array *steepness = arrays_find(packer->model->plan, "steepness");

    begin_table(packer, TABLE_SCRIPTS);
    put_integers(packer, scripts->terms, packer->setup->instruments * sizeof(ScriptTerms));
    begin_table(packer, TABLE_HEAPS);
    put_integers(packer, scripts->heaps.cells->data, scripts->heaps.cells->len * sizeof(Value));
    begin_table(packer, TABLE_ORIGINS);
    put_integers(packer, scripts->heaps.origins->data, scripts->heaps.origins->len * sizeof(int));
    begin_table(packer, TABLE_STEEPNESS);
    put_reals(packer, steepness->data, array_bytes(steepness));
}

static void pack_sobol(const Packer *packer)
{
    const uint steps = packer->setup->steps;
    const uint dimensions = MIN(steps * packer->setup->assets, SOBOL_DIMENSIONS);
    g_autofree BridgePoint *points = g_new(BridgePoint, steps);
    g_autofree BridgeBlend *blends = g_new(BridgeBlend, steps);
    g_autofree uint *directions = g_new(uint, dimensions * SOBOL_BITS);
    g_autofree uint *shifts = g_new(uint, dimensions * BATCHES);

    sobol_bridge(packer->model->times, steps, points, blends);
    sobol_directions(dimensions, directions);
    sobol_shifts(packer->setup->seed, dimensions, shifts);

    begin_table(packer, TABLE_BRIDGE);
    put_integers(packer, points, steps * sizeof *points);
    begin_table(packer, TABLE_BRIDGE_BLENDS);
    put_reals(packer, blends, steps * sizeof *blends);
    begin_table(packer, TABLE_DIRECTIONS);
    put_integers(packer, directions, sizeof *directions * dimensions * SOBOL_BITS);
    begin_table(packer, TABLE_SHIFTS);
    put_integers(packer, shifts, sizeof *shifts * dimensions * BATCHES);
}

static void pack_seeds(const Packer *packer, const double *seeds)
{
    const uint count = packer->setup->instruments;

    begin_table(packer, TABLE_SEEDS);
    for (uint i = 0; i < BATCHES * packer->launch->sweeps * count; i++)
        put_real(packer, seeds[i] * packer->market->discounts[i % count]);
}

GByteArray *basket_pack_tables(const Simulation *simulation, Launch *launch)
{
    const Market *market = simulation->market;
    const Packer packer = {market, market->model, market->model->setup, launch, g_byte_array_new()};

    pack_steps(&packer);
    pack_assets(&packer);
    pack_instruments(&packer);
    pack_seeds(&packer, simulation->seeds);
    if (packer.setup->has_cash)
        pack_cash(&packer);
    if (basket_discounts_on_device(packer.setup))
        pack_discounts(&packer);
    if (packer.setup->has_scripts)
        pack_scripts(&packer, simulation->scripts);
    if (packer.setup->powers) {
        pack_patches(&packer);
        pack_cells(&packer);
    }
    if (launch->tangents)
        pack_cell_tangents(&packer);
    if (packer.setup->sobol && packer.setup->steps > 0)
        pack_sobol(&packer);
    return packer.bytes;
}
