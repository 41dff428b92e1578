#include "jobs/basket/model.h"

const char *const basket_input_names[] = {"spot",          "rate",    "dividend", "correlation",
                                          "strike",        "barrier", "weight",   "volatility",
                                          "cash_dividend", "script",  NULL};
const char *const basket_strategy_names[] = {"none", "early", "pathwise", "checkpoint", "plain", NULL};

Model basket_model(const Arrays *plan)
{
    return (Model){
        .plan = plan,
        .setup = ARRAYS_GET(plan, "setup", Setup),
        .inputs = ARRAYS_GET(plan, "inputs", double),
        .labels = ARRAYS_GET(plan, "labels", Label),
        .assets = ARRAYS_GET(plan, "assets", Asset),
        .trades = ARRAYS_GET(plan, "trades", Trade),
        .contracts = ARRAYS_GET(plan, "contracts", Contract),
        .observations = ARRAYS_GET(plan, "observations", uint),
        .dates = ARRAYS_GET(plan, "dates", BarrierDate),
        .times = ARRAYS_GET(plan, "times", double),
        .steps = ARRAYS_GET(plan, "steps", Step),
        .factor = ARRAYS_GET(plan, "factor", double),
        .bumped = ARRAYS_GET(plan, "bumped", uint),
        .bumps = arrays_count(plan, "bumped"),
    };
}

int basket_choice(const char *text, const char *const *names)
{
    for (int i = 0; names[i]; i++) {
        if (g_strcmp0(text, names[i]) == 0)
            return i;
    }
    return -1;
}

uint basket_sweeps(const Setup *setup)
{
    if (setup->strategy == ADJOINT_NONE)
        return 0;
    return setup->objective == OBJECTIVE_LEAST_SQUARES ? 2 : 1;
}

bool basket_has_two_passes(const Setup *setup)
{
    return setup->strategy != ADJOINT_NONE && setup->strategy != ADJOINT_EARLY;
}

size_t basket_figure_count(const Setup *setup, uint sweeps, bool tangents)
{
    const size_t pairs = tangents ? (size_t)setup->instruments * setup->assets : 0;

    return setup->instruments + (size_t)sweeps * (setup->inputs + setup->coefficients) + pairs * TANGENTS;
}

bool basket_is_member(const Contract *contract, uint asset)
{
    return contract->members[asset / 32] >> (asset % 32) & 1;
}

bool basket_discounts_on_device(const Setup *setup)
{
    return setup->has_rebates || setup->has_scripts;
}

bool basket_is_script(const Model *model, uint instrument)
{
    return model->contracts[instrument].script != NO_SCRIPT;
}

const double *basket_weights(const Model *model, uint instrument)
{
    return model->inputs + model->trades[instrument].weights;
}
