#include "jobs/basket/input/prepare.h"

#include "base/json.h"
#include "jobs/basket/device/footprint.h"
#include "jobs/basket/estimate/shards.h"
#include "jobs/basket/input/draft.h"
#include "jobs/basket/volatility/arbitrage.h"

#define MAX_KEPT_BYTES 0x1p30

static void read_setup(Spec *spec, Setup *setup)
{
    static const char *const objectives[] = {"price", "square", "least_squares", NULL};
    json_t *params = spec->params;
    const int strategy = basket_choice(json_get_text(params, "adjoint"), basket_strategy_names);

    setup->seed = spec->seed;
    setup->single = spec->single;
    setup->assets = (uint)json_array_size(json_object_get(params, "assets"));
    setup->instruments = (uint)json_array_size(json_object_get(params, "instruments"));
    setup->batch_paths = (uint)((json_get_integer(params, "paths") + 2 * BATCHES - 1) / (2 * BATCHES) * 2);
    setup->target_stderr = json_get_number(params, "target_stderr");
    setup->sobol = json_text_is(params, "sampler", "sobol");
    setup->antithetic = json_get_flag(params, "antithetic");
    setup->instrument_greeks = json_get_flag(params, "instrument_greeks");
    setup->gamma_size = json_get_flag(params, "gamma") ? json_get_number(params, "gamma_size") : 0;
    json_set_default(params, "bump_size", json_real(spec->single ? 1e-3 : 1e-6));
    setup->bump_size = json_get_number(params, "bump_size");

    setup->objective = (Objective)basket_choice(json_get_text(params, "objective"), objectives);
    if (strategy >= 0)
        setup->strategy = (Strategy)strategy;
    else
        setup->strategy = setup->objective == OBJECTIVE_PRICE ? ADJOINT_EARLY : ADJOINT_PATHWISE;
}

static bool is_bumped(const json_t *bump, InputKind kind)
{
    for (size_t i = 0; i < json_array_size(bump); i++) {
        if (basket_choice(json_string_value(json_array_get(bump, i)), basket_input_names) == (int)kind)
            return true;
    }
    return json_is_string(bump);
}

static void list_bumps(Draft *draft)
{
    const json_t *bump = json_object_get(draft->spec->params, "bump");
    g_autofree uint *bumped = g_new(uint, draft->setup->inputs);
    size_t count = 0;

    for (uint i = 0; i < draft->setup->inputs; i++) {
        if (is_bumped(bump, g_array_index(draft->labels, Label, i).kind))
            bumped[count++] = i;
    }
    ARRAYS_COPY(draft->plan, "bumped", bumped, count);
    draft->setup->wants_bumps = json_is_string(bump) || json_array_size(bump) > 0;
    if (draft->setup->wants_bumps && draft->setup->strategy == ADJOINT_NONE)
        refuse(draft->err, "/params/bump",
               "checks the adjoint's Greeks, so it needs an adjoint other than \"none\"");
}

static void check_needs_price_adjoint(const Setup *setup, const char *pointer, Error *err)
{
    if (setup->strategy == ADJOINT_NONE)
        refuse(err, pointer, "needs an adjoint other than \"none\"");
    else if (setup->objective != OBJECTIVE_PRICE)
        refuse(err, pointer, "needs the objective \"price\"");
}

static void check_setup(const Setup *setup, Error *err)
{
    if (setup->strategy == ADJOINT_EARLY && setup->objective != OBJECTIVE_PRICE)
        refuse(err, "/params/adjoint",
               "\"early\" sweeps back before the prices are known, so it needs the objective \"price\"; use "
               "\"pathwise\"");
    if (setup->gamma_size > 0)
        check_needs_price_adjoint(setup, "/params/gamma", err);
    if (setup->instrument_greeks)
        check_needs_price_adjoint(setup, "/params/instrument_greeks", err);
}

static void check_kept(const Setup *setup, Error *err)
{
    const double bytes = (double)basket_kept_bytes(setup, (uint64_t)setup->batch_paths * BATCHES);

    if (bytes > MAX_KEPT_BYTES)
        refuse(
            err, "/params/adjoint",
            "\"%s\" would keep %.2f GiB between its passes, and the most is 1 GiB; use \"pathwise\", whose "
            "memory does not grow with the paths",
            basket_strategy_names[setup->strategy], bytes / MAX_KEPT_BYTES);
}

static void read_spec(Draft *draft)
{
    read_setup(draft->spec, draft->setup);
    check_setup(draft->setup, draft->err);
    draft->assets = ARRAYS_ADD(draft->plan, "assets", Asset, draft->setup->assets);
    draft_read_names(draft, "assets", "asset");
    draft_read_names(draft, "instruments", "instrument");
    draft_read_market(draft);
    draft_read_instruments(draft);
    draft_read_volatilities(draft);
    list_bumps(draft);
}

static bool write_plan(Spec *spec, Arrays *plan, Error *err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) labels = g_array_new(FALSE, TRUE, sizeof(Label));
    g_autoptr(GArray) observed = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GString) pointer = g_string_new(NULL);
    Draft draft = {spec,   err,      plan,   ARRAYS_ADD(plan, "setup", Setup, 1), NULL, names, inputs,
                   labels, observed, pointer};

    read_spec(&draft);
    if (error_count(err) > 0)
        return false;

    draft_lay_steps(&draft);
    check_kept(draft.setup, err);
    arrays_copy(plan, "inputs", inputs->data, sizeof(double), inputs->len);
    arrays_copy(plan, "labels", labels->data, sizeof(Label), labels->len);
    arrays_add_texts(plan, "names", (const char *const *)names->pdata, names->len);
    return error_count(err) == 0;
}

/* 0 leaves the whole job to one device: that is for a job of one shard in all. */
static uint64_t first_round_shards(const Model *model)
{
    const Setup *setup = model->setup;
    const Pass first = basket_first_pass(setup);
    const uint64_t shards = basket_shard_count(setup, &first);
    const bool has_more_passes = first.end_round < basket_round_count(setup) ||
                                 basket_stage_after(model, STAGE_SIMULATE) != STAGE_DONE;

    return shards == 1 && !has_more_passes ? 0 : shards;
}

bool basket_prepare(Spec *spec, Arrays *plan, Estimate *estimate, Error *err)
{
    if (!write_plan(spec, plan, err))
        return false;

    const Model model = basket_model(plan);
    g_autoptr(Market) market = basket_market_new(&model, model.inputs);
    if (!basket_check_quotes(market, err))
        return false;

    ARRAYS_GET(plan, "setup", Setup)->cells = market->cells;
    *estimate = basket_estimate(model.setup);
    estimate->shards = first_round_shards(&model);
    return true;
}
