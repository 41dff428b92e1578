#include "jobs/basket/prepare.h"

#include "jobs/basket/choices/choices.h"
#include "jobs/basket/device/footprint.h"
#include "jobs/basket/estimate/shards.h"

static void read_spec(Draft *draft)
{
    draft_read_settings(draft);
    draft_read_names(draft, &draft->asset_list, "asset");
    draft_read_names(draft, &draft->instrument_list, "instrument");
    draft_read_market(draft);
    draft_read_dividends(draft);
    draft_read_instruments(draft);
    draft_read_volatilities(draft);
    draft_add_dividends(draft);
    draft_read_scripts(draft);
    draft_read_bumps(draft);
}

/* The model has no steps yet. */
static void open_model(Draft *draft)
{
    Arrays *plan = draft->plan;

    arrays_copy(plan, "inputs", draft->inputs->data, sizeof(double), draft->inputs->len);
    arrays_copy(plan, "labels", draft->labels->data, sizeof(Label), draft->labels->len);
    arrays_copy(plan, "dates", draft->dates->data, sizeof(BarrierDate), draft->dates->len);
    arrays_add_texts(plan, "names", (const char *const *)draft->names->pdata, draft->names->len);
    ARRAYS_ADD(plan, "times", double, 1);
    ARRAYS_ADD(plan, "steps", Step, 0);
    draft->model = basket_model(plan);
}

static void open_market(Draft *draft)
{
    draft->market = basket_market_new(&draft->model, draft->model.inputs);
}

static void count_cells(Draft *draft)
{
    g_autoptr(Market) market = basket_market_new(&draft->model, draft->model.inputs);

    draft->setup->cells = market->cells;
}

/* 0 leaves the whole job to one device: that is for a job of one shard in all. */
static uint64_t first_pass_shards(const Model *model)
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
    static void (*const steps[])(Draft *) = {
        read_spec,         draft_check_units,  draft_settle_known, draft_check_far_levels, draft_list_events,
        open_model,        draft_fit_quotes,   open_market,        draft_lay_steps,        draft_size_jumps,
        draft_try_scripts, draft_choose_sizes, draft_choose_paths, draft_check_roughness,  count_cells,
    };
    g_auto(Draft) draft = draft_new(spec, plan, err);

    for (size_t i = 0; i < G_N_ELEMENTS(steps) && error_count(err) == 0; i++)
        steps[i](&draft);
    list_locate_faults(&draft.asset_list, err);
    list_locate_faults(&draft.instrument_list, err);
    if (error_count(err) > 0)
        return false;
    *estimate = basket_estimate(draft.setup);
    estimate->shards = first_pass_shards(&draft.model);
    return true;
}
