/* The spec's settings, as far as they can be read without the market. */
#include "base/json.h"
#include "jobs/basket/input/draft.h"

static void check_needs_price_adjoint(const Setup *setup, const char *pointer, Error *err)
{
    if (setup->strategy == ADJOINT_NONE)
        refuse(err, pointer, "needs an adjoint other than \"none\"");
    else if (setup->objective != OBJECTIVE_PRICE)
        refuse(err, pointer, "needs the objective \"price\"");
}

static void read_strategy(const json_t *params, Setup *setup, Error *err)
{
    static const char *const objectives[] = {"price", "square", "least_squares", NULL};
    const int strategy = basket_choice(json_get_text(params, "adjoint"), basket_strategy_names);

    setup->objective = (Objective)basket_choice(json_get_text(params, "objective"), objectives);
    if (strategy >= 0)
        setup->strategy = (Strategy)strategy;
    else
        setup->strategy = setup->objective == OBJECTIVE_PRICE ? ADJOINT_EARLY : ADJOINT_PATHWISE;

    if (setup->strategy == ADJOINT_EARLY && setup->objective != OBJECTIVE_PRICE)
        refuse(err, "/params/adjoint",
               "\"early\" sweeps back before the prices are known, so it needs the objective \"price\"; use "
               "\"pathwise\"");
}

void draft_read_settings(Draft *draft)
{
    const json_t *params = draft->spec->params;
    Setup *setup = draft->setup;

    setup->seed = draft->spec->seed;
    setup->single = draft->spec->single;
    setup->target_stderr = json_get_number(params, "target_stderr");
    setup->sobol = json_text_is(params, "sampler", "sobol");
    setup->antithetic = json_get_flag(params, "antithetic");
    setup->instrument_greeks = json_get_flag(params, "instrument_greeks");
    setup->sticky_moneyness = json_text_is(params, "sticky", "moneyness");
    read_strategy(params, setup, draft->err);
    if (json_get_flag(params, "gamma"))
        check_needs_price_adjoint(setup, "/params/gamma", draft->err);
    if (setup->instrument_greeks)
        check_needs_price_adjoint(setup, "/params/instrument_greeks", draft->err);
}

static bool is_bumped(const json_t *bump, InputKind kind)
{
    for (size_t i = 0; i < json_array_size(bump); i++) {
        if (basket_choice(json_string_value(json_array_get(bump, i)), basket_input_names) == (int)kind)
            return true;
    }
    return json_is_string(bump);
}

void draft_read_bumps(Draft *draft)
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
