#include "jobs/economy/equilibrium/path_slopes.h"

#include "jobs/economy/distribution/jacobian.h"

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
static Prices nudge_prices(const Stationary *around, bool of_labor)
{
    const Model *model = stationary_model(around);
    Conditions conditions = around->conditions;
    const Prices before = model->market->prices(model, &conditions);

    *(of_labor ? &conditions.labor : &conditions.variable) *= 1 + NUDGE;

    Prices after = model->market->prices(model, &conditions);
    after.transfer += around->population->prices.transfer - before.transfer;
    return after;
}

/* Fills the columns of the variable's unknowns, or of labour's. */
static bool add_columns(double *matrix, const Stationary *around, const Responses *responses, size_t periods,
                        bool of_labor, Error *err)
{
    const Model *model = stationary_model(around);
    const size_t variables = path_variables(model, (unsigned)periods);
    const size_t first = of_labor ? 0 : periods - variables;
    const Prices nudged = nudge_prices(around, of_labor);
    g_autofree double *jacobians = responses_to(responses, &nudged, NUDGE, err);

    for (size_t s = first; jacobians && s < periods; s++) {
        const size_t unknown = of_labor ? variables + s : s - first;
        double *column = matrix + unknown * path_unknowns(model, (unsigned)periods);

        for (size_t t = 0; t < variables; t++)
            column[t] = jacobians[(OUTCOME_SAVINGS * periods + t) * periods + s] / model->scale;
        for (size_t t = 0; model->has_labor && t < periods; t++)
            column[variables + t] =
                jacobians[(OUTCOME_LABOR * periods + t) * periods + s] / around->conditions.labor;

        /* An unknown is also one side of its own gap: the labour assumed, or the capital to be saved. */
        if (of_labor)
            column[unknown] -= 1;
        else if (model->market->has_capital)
            column[unknown] -= around->conditions.variable / model->scale;
    }
    return jacobians != NULL;
}

Slopes *path_slopes_find(const Stationary *around, unsigned periods, Error *err)
{
    const Model *model = stationary_model(around);
    const size_t size = path_unknowns(model, periods);
    g_autoptr(Responses) responses =
        responses_new(around->population, periods, model->has_labor ? 2 : 1, err);
    g_autofree double *matrix = g_new(double, size *size);

    if (!responses || !add_columns(matrix, around, responses, periods, false, err) ||
        (model->has_labor && !add_columns(matrix, around, responses, periods, true, err)))
        return NULL;
    return slopes_new(g_steal_pointer(&matrix), size);
}
