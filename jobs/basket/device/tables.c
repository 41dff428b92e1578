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
            Move move = packer->market->surfaces[asset].cells.moves[step];

            move.drift = carry - carries[asset];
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
        const Start start = {market->inputs[asset], market->inputs[shape->nodes.first],
                             market->surfaces[asset].cells.opening_slope,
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

static Terms terms_of(const Packer *packer, uint instrument)
{
    const Trade *trade = &packer->model->trades[instrument];
    const Contract *contract = &packer->model->contracts[instrument];
    const double *inputs = packer->market->inputs;
    const double count = trade->past_count + contract->fixings;

    return (Terms){
        .share = 1 / count,
        .offset = trade->past_sum / count - inputs[packer->setup->kinds[INPUT_STRIKE].first + instrument],
        .side = trade->side,
        .steepness = trade->width > 0 ? 1 / trade->width : 0,
        .decided = trade->decided,
        .level = contract->dates ? inputs[trade->level] : 0,
        .safe_side = trade->safe_side,
        .alive = !trade->hit,
    };
}

static void pack_instruments(const Packer *packer)
{
    const Setup *setup = packer->setup;
    const Span weights = setup->kinds[INPUT_WEIGHT];

    begin_table(packer, TABLE_CONTRACTS);
    put_integers(packer, packer->model->contracts, setup->instruments * sizeof(Contract));
    begin_table(packer, TABLE_OBSERVATIONS);
    put_integers(packer, packer->model->observations, setup->observations * sizeof(uint));
    begin_table(packer, TABLE_DATES);
    put_reals(packer, packer->model->dates, setup->observations * sizeof(BarrierDate));
    begin_table(packer, TABLE_WEIGHTS);
    put_reals(packer, packer->market->inputs + weights.first, weights.count * sizeof(double));

    begin_table(packer, TABLE_TERMS);
    for (uint instrument = 0; instrument < setup->instruments; instrument++) {
        const Terms terms = terms_of(packer, instrument);
        put_reals(packer, &terms, sizeof terms);
    }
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

GByteArray *basket_pack_tables(const Market *market, const double *seeds, Launch *launch)
{
    const Packer packer = {market, market->model, market->model->setup, launch, g_byte_array_new()};

    pack_steps(&packer);
    pack_assets(&packer);
    pack_instruments(&packer);
    pack_seeds(&packer, seeds);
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
