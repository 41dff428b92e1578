#include "jobs/basket/device/partials.h"

#include <math.h>

#include "jobs/basket/device/engine.h"

/* A bump is not checked against any range, but a spot must have a logarithm and a correlation a factor. */
static Market *market_if_sound(const Model *model, const double *inputs)
{
    g_auto(Curves) curves = basket_curves(model->setup, model->assets, inputs, model->labels);

    for (uint asset = 0; asset < model->setup->assets; asset++) {
        if (inputs[asset] <= basket_escrow(&curves, asset, 0))
            return NULL;
    }

    g_autoptr(Market) market = basket_market_new(model, inputs);
    return market->has_factor ? g_steal_pointer(&market) : NULL;
}

/* The leading shards that can share launches, which are those of one variant. What is kept between passes
 * is found again by its launch, so a shard that keeps anything is launched alone. */
static Range shards_together(const Setup *setup, const Pass *pass, Range shards)
{
    const uint64_t each = basket_shard_count(setup, pass) / pass->variants;
    const uint64_t most = basket_stage_mode(setup, pass->stage).keep ? 1 : each - shards.first % each;

    return (Range){shards.first, MIN(shards.count, most)};
}

static void add_partial(GPtrArray *partials, const double *figures, size_t count, Cost cost)
{
    Arrays *partial = arrays_new();

    ARRAYS_COPY(partial, "figures", figures, count);
    *ARRAYS_ADD(partial, "cost", Cost, 1) = cost;
    g_ptr_array_add(partials, partial);
}

/* The first shard bears the cost of them all. */
static bool run_together(const Model *model, const Arrays *arguments, Range shards, Device *device,
                         GPtrArray *partials, Sink *out, Error *err)
{
    const Setup *setup = model->setup;
    const Pass *pass = ARRAYS_GET(arguments, "pass", Pass);
    const uint variant = basket_shard_variant(setup, pass, shards.first);
    g_autofree double *inputs = basket_variant_inputs(model, pass->stage, variant);
    g_auto(Error) refused_bump = {0};
    g_autoptr(Scripts) scripts = scripts_new(model, inputs, basket_stage_mode(setup, pass->stage).sweeps > 0,
                                             pass->stage == STAGE_BUMP ? &refused_bump : err);
    g_autoptr(Market) market = scripts ? market_if_sound(model, inputs) : NULL;
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(PathRange));
    g_autofree size_t *starts = g_new0(size_t, shards.count + 1);
    const size_t width = basket_stage_width(setup, pass->stage);

    if (error_count(err) > 0)
        return false;
    for (uint64_t i = 0; i < shards.count; i++) {
        basket_shard_paths(setup, pass, shards.first + i, ranges);
        starts[i + 1] = ranges->len * width;
    }

    const Simulation simulation = {market,
                                   scripts,
                                   basket_stage_mode(setup, pass->stage),
                                   ARRAYS_GET(arguments, "seeds", double),
                                   (PathRange *)ranges->data,
                                   ranges->len,
                                   width};
    g_autofree double *figures = g_new(double, starts[shards.count]);
    Cost cost = {0};

    for (size_t i = 0; !market && i < starts[shards.count]; i++)
        figures[i] = NAN;
    if (market && !basket_simulate(&simulation, device, out, figures, &cost, err))
        return false;
    for (uint64_t i = 0; i < shards.count; i++)
        add_partial(partials, figures + starts[i], starts[i + 1] - starts[i], i == 0 ? cost : (Cost){0});
    return true;
}

GPtrArray *basket_make_partials(const Model *model, const Arrays *arguments, Range shards, Device *device,
                                Sink *out, Error *err)
{
    const Pass *pass = ARRAYS_GET(arguments, "pass", Pass);
    g_autoptr(GPtrArray) partials = g_ptr_array_new_with_free_func((GDestroyNotify)arrays_free);

    while (partials->len < shards.count) {
        const Range left = {shards.first + partials->len, shards.count - partials->len};

        if (!run_together(model, arguments, shards_together(model->setup, pass, left), device, partials, out,
                          err))
            return NULL;
    }
    return g_steal_pointer(&partials);
}
