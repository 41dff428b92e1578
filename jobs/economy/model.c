#include "jobs/economy/model.h"

#include <math.h>

Model *model_new(void)
{
    return g_rc_box_new0(Model);
}

const Model *model_ref(const Model *model)
{
    return g_rc_box_acquire((Model *)model);
}

static void model_clear(void *data)
{
    Model *model = data;

    g_free(model->income_moves);
    g_free(model->path);
    g_free(model->shocks);
}

void model_unref(const Model *model)
{
    if (model)
        g_rc_box_release_full((Model *)model, model_clear);
}

static void average_income_state(const Model *model, unsigned e, Model *average)
{
    const unsigned states = model->macro_states;
    const unsigned incomes = model->incomes;
    double *moves = average->income_moves + e * incomes;
    double share = 0;

    for (unsigned z = 0; z < states; z++)
        share += model->macro_shares[z] * model->income_shares[z * incomes + e];
    average->income_shares[e] = share;
    average->levels[e] = 0;

    for (unsigned z = 0; z < states; z++) {
        const double given = model->macro_shares[z] * model->income_shares[z * incomes + e] / share;

        average->levels[e] += given * model->levels[z * incomes + e];
        for (unsigned step = z * states; step < (z + 1) * states; step++) {
            for (unsigned f = 0; f < incomes; f++)
                moves[f] += given * model->macro_moves[step] *
                            model->income_moves[(step * incomes + e) * incomes + f];
        }
    }
}

const Model *model_average(const Model *model)
{
    if (model->macro_states == 1)
        return model_ref(model);

    Model *average = g_rc_box_dup(sizeof *model, (Model *)model);
    average->income_moves = g_new0(double, model->incomes * model->incomes);
    average->path = NULL;
    average->shocks = NULL;
    average->agents = 0;
    average->macro_states = 1;
    average->macro_moves[0] = 1;
    average->macro_shares[0] = 1;
    average->productivity[0] = 0;
    average->labor[0] = 0;
    for (unsigned z = 0; z < model->macro_states; z++) {
        average->productivity[0] += model->macro_shares[z] * model->productivity[z];
        average->labor[0] += model->macro_shares[z] * model->labor[z];
    }
    for (unsigned e = 0; e < model->incomes; e++)
        average_income_state(model, e, average);
    return average;
}

unsigned model_ages(const Model *model)
{
    return MAX(model->life.ages, 1);
}

double model_age_mass(const Model *model, unsigned age)
{
    return model->life.ages ? model->life.mass[age] : 1;
}

double model_highest_discount_factor(const Model *model)
{
    double highest = 0;

    for (unsigned type = 0; type < model->type_count; type++)
        highest = fmax(highest, model->types[type].discount_factor);
    return highest;
}

double model_mean_skill(const Model *model)
{
    double level = 0;
    double productivity = 0;

    for (unsigned e = 0; e < model->incomes; e++)
        level += model->income_shares[e] * model->levels[e];
    for (unsigned type = 0; type < model->type_count; type++)
        productivity += model->types[type].share * model->types[type].productivity;
    return level * productivity;
}

double model_cells_per_point(const Model *model, unsigned capital_points)
{
    return (double)model->macro_states * capital_points * model->type_count * model_ages(model) *
           model->incomes;
}

double model_history_per_point(const Model *model, unsigned transition_periods)
{
    return model_cells_per_point(model, 1) * MAX(transition_periods, model->jacobian_periods);
}

unsigned model_max_transition_periods(const Model *model)
{
    return MAX_TRANSITION_UNKNOWNS / (model->has_labor ? 2 : 1);
}

double prices_discount(const Prices *prices)
{
    return prices->price / prices->gross_return;
}

double model_yearly_rate(const Model *model, double discount)
{
    return pow(discount, -1 / model->period_years) - 1;
}

double round_up_to_two_digits(double value)
{
    const double exponent = floor(log10(value)) - 1;
    const double digits = ceil(value / pow(10, exponent) - 1e-9);

    return exponent < 0 ? digits / pow(10, -exponent) : digits * pow(10, exponent);
}
