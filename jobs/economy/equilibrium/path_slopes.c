#include "jobs/economy/equilibrium/path_slopes.h"

#include "jobs/economy/jacobian/responses.h"

static const double NUDGE = 1e-6; /* of an unknown */

unsigned path_variables(const Model *model, unsigned periods)
{
    return periods - model->market->has_capital;
}

unsigned path_unknowns(const Model *model, unsigned periods)
{
    return path_variables(model, periods) + (model->has_labor ? periods : 0);
}

/* The equilibrium's own prices, moved as the market's are by a nudge to its variable or to labour. */
static Nudge nudge_prices(const Stationary *around, bool of_labor)
{
    const Model *model = stationary_model(around);
    Conditions conditions = around->conditions;
    const Prices before = model->market->prices(model, &conditions);

    *(of_labor ? &conditions.labor : &conditions.variable) *= 1 + NUDGE;

    Prices after = model->market->prices(model, &conditions);
    after.transfer += around->population->prices.transfer - before.transfer;
    return (Nudge){after, NUDGE};
}

/* Fills in how period t's gaps move with the variable's unknowns, or with labour's. */
static void add_period(double *matrix, const Stationary *around, size_t periods, size_t t, bool of_labor,
                       const double *responses)
{
    const Model *model = stationary_model(around);
    const size_t variables = path_variables(model, (unsigned)periods);
    const size_t inputs = model->has_labor ? 2 : 1;
    const size_t first = of_labor ? 0 : periods - variables;

    for (size_t s = first; s < periods; s++) {
        const size_t unknown = of_labor ? variables + s : s - first;
        double *column = matrix + unknown * path_unknowns(model, (unsigned)periods);

        if (t < variables)
            column[t] = responses[(OUTCOME_SAVINGS * periods + s) * inputs + of_labor] / model->scale;
        if (model->has_labor)
            column[variables + t] =
                responses[(OUTCOME_LABOR * periods + s) * inputs + of_labor] / around->conditions.labor;
    }
}

/* An unknown is also one side of its own gap: the labour assumed, or the capital to be saved. */
static void add_own_sides(double *matrix, const Stationary *around, unsigned periods)
{
    const Model *model = stationary_model(around);
    const size_t size = path_unknowns(model, periods);

    for (size_t unknown = 0; unknown < size; unknown++) {
        if (unknown >= path_variables(model, periods))
            matrix[unknown * (size + 1)] -= 1;
        else if (model->market->has_capital)
            matrix[unknown * (size + 1)] -= around->conditions.variable / model->scale;
    }
}

Slopes *path_slopes_find(const Stationary *around, unsigned periods, Error *err)
{
    const Model *model = stationary_model(around);
    const size_t size = path_unknowns(model, periods);
    const unsigned markets = model->has_labor ? 2 : 1;
    const Nudge nudges[] = {nudge_prices(around, false), nudge_prices(around, true)};
    g_autoptr(Responses) responses =
        responses_new(around->population, periods, markets, nudges, markets, err);
    g_autofree double *matrix = g_new0(double, size *size);

    for (size_t t = 0; t < periods; t++) {
        const double *next = responses ? responses_next(responses, err) : NULL;

        if (!next)
            return NULL;
        for (size_t input = 0; input < markets; input++)
            add_period(matrix, around, periods, t, input == 1, next);
    }
    add_own_sides(matrix, around, periods);
    return slopes_new(g_steal_pointer(&matrix), size);
}
