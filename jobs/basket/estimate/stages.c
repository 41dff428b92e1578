#include "jobs/basket/estimate/stages.h"

#include <math.h>

/* An input nearer to 0 than this is bumped as if it were this. */
#define LEAST_BUMP_SCALE 0.1

uint basket_variant_count(const Model *model, Stage stage)
{
    if (stage == STAGE_ADJOINT)
        return basket_has_two_passes(model->setup);
    if (stage == STAGE_GAMMA)
        return model->setup->gamma_size > 0 ? 2 * model->setup->assets : 0;
    return stage == STAGE_BUMP ? (uint)(2 * model->bumps) : 1;
}

Stage basket_stage_after(const Model *model, Stage stage)
{
    do
        stage++;
    while (basket_variant_count(model, stage) == 0);
    return stage;
}

Mode basket_full_mode(const Setup *setup)
{
    Mode mode = {basket_sweeps(setup), setup->instrument_greeks, KEEP_NOTHING};

    if (setup->strategy == ADJOINT_CHECKPOINT)
        mode.keep = KEEP_RECORDS;
    if (setup->strategy == ADJOINT_PLAIN)
        mode.keep = KEEP_TAPES;
    return mode;
}

Mode basket_stage_mode(const Setup *setup, Stage stage)
{
    const Mode full = basket_full_mode(setup);

    if (stage == STAGE_GAMMA || stage == STAGE_BUMP)
        return (Mode){.sweeps = stage == STAGE_GAMMA};
    return stage == STAGE_SIMULATE && basket_has_two_passes(setup) ? (Mode){.keep = full.keep} : full;
}

size_t basket_stage_width(const Setup *setup, Stage stage)
{
    const Mode mode = basket_stage_mode(setup, stage);

    /* The spots are the first inputs. */
    if (stage == STAGE_GAMMA)
        return setup->instruments + setup->assets;
    return basket_figure_count(setup, mode.sweeps, mode.tangents);
}

uint basket_moved_input(const Model *model, Stage stage, uint variant)
{
    return stage == STAGE_GAMMA ? variant / 2 : model->bumped[variant / 2];
}

double basket_move_size(const Model *model, Stage stage, uint variant)
{
    const double value = model->inputs[basket_moved_input(model, stage, variant)];

    if (stage == STAGE_GAMMA)
        return model->setup->gamma_size * value;
    return model->setup->bump_size * fmax(fabs(value), LEAST_BUMP_SCALE);
}

double *basket_variant_inputs(const Model *model, Stage stage, uint variant)
{
    double *inputs = g_memdup2(model->inputs, model->setup->inputs * sizeof *inputs);

    if (stage == STAGE_GAMMA || stage == STAGE_BUMP)
        inputs[basket_moved_input(model, stage, variant)] +=
            (variant % 2 ? -1 : 1) * basket_move_size(model, stage, variant);
    return inputs;
}
