#include "jobs/economy/model.h"

#include <math.h>
#include <string.h>

Economy economy_of(const Arrays *plan)
{
    return (Economy){
        .model = ARRAYS_GET(plan, "model", Model),
        .income_moves = ARRAYS_GET(plan, "income_moves", double),
        .path = ARRAYS_GET(plan, "path", uint8_t),
        .shocks = ARRAYS_GET(plan, "shocks", double),
    };
}

Shape model_shape(const Model *model, unsigned points)
{
    /* An odd multiple, so that the rows of a column do not compete for one set of a cache. */
    const unsigned stride = ((points / ROW_ALIGNMENT + 1) | 1) * ROW_ALIGNMENT;

    return (Shape){
        .macro_states = model->macro_states,
        .nodes = model->nodes,
        .incomes = model->incomes,
        .points = points,
        .stride = stride,
        .cells = model->incomes * stride,
        .discount_factor = model->discount_factor,
        .risk_aversion = model->risk_aversion,
    };
}

double *model_grid(const Model *model, unsigned points)
{
    const Shape shape = model_shape(model, points);
    double *grid = g_new(double, shape.stride);

    for (unsigned j = 0; j < shape.stride; j++) {
        const double along = (double)MIN(j, shape.points - 1) / (shape.points - 1);
        grid[j] = (model->max_assets + model->borrowing_limit) * pow(along, model->curvature) -
                  model->borrowing_limit;
    }
    return grid;
}

static void average_income_state(const Economy *economy, unsigned e, Model *average, double *moves)
{
    const Model *model = economy->model;
    const unsigned states = model->macro_states;
    const unsigned incomes = model->incomes;
    double share = 0;

    for (unsigned z = 0; z < states; z++)
        share += model->macro_shares[z] * model->income_shares[z * incomes + e];
    average->income_shares[e] = share;
    average->levels[e] = 0;
    memset(moves, 0, incomes * sizeof *moves);

    for (unsigned z = 0; z < states; z++) {
        const double given = model->macro_shares[z] * model->income_shares[z * incomes + e] / share;

        average->levels[e] += given * model->levels[z * incomes + e];
        for (unsigned step = z * states; step < (z + 1) * states; step++) {
            for (unsigned f = 0; f < incomes; f++)
                moves[f] += given * model->macro_moves[step] *
                            economy->income_moves[(step * incomes + e) * incomes + f];
        }
    }
}

void model_average(const Economy *economy, Model *average, double *moves)
{
    const Model *model = economy->model;

    *average = *model;
    average->macro_states = 1;
    average->nodes = 1;
    average->macro_moves[0] = 1;
    average->macro_shares[0] = 1;
    average->productivity[0] = 0;
    average->labor[0] = 0;
    for (unsigned z = 0; z < model->macro_states; z++) {
        average->productivity[0] += model->macro_shares[z] * model->productivity[z];
        average->labor[0] += model->macro_shares[z] * model->labor[z];
    }
    for (unsigned e = 0; e < model->incomes; e++)
        average_income_state(economy, e, average, moves + e * model->incomes);
}

double model_output(const Model *model, unsigned state, double shock, double unknown)
{
    const double labor = model->labor[state];
    const double endowment = shock * model->productivity[state] * labor;

    return model->has_capital ? endowment * pow(unknown / labor, model->capital_share) : endowment;
}

Budget model_budget(const Model *model, const Government *government, unsigned state, double shock,
                    double unknown)
{
    const double output = model_output(model, state, shock, unknown);
    const double wages = model->has_capital ? (1 - model->capital_share) * output : output;
    Budget budget = {
        .price = 1,
        .price_root = 1,
        .gross_return = 1,
        .wage = (1 - government->labor_tax) * wages / model->labor[state],
        .transfer = government->labor_tax * wages - government->spending,
    };

    if (model->has_capital) {
        const double net_return = model->capital_share * output / unknown - model->depreciation;

        budget.gross_return += (1 - government->capital_tax) * net_return;
        budget.transfer += government->capital_tax * net_return * unknown;
    } else {
        budget.price = unknown;
        budget.price_root = pow(unknown, 1 / model->risk_aversion);
    }
    budget.transfer -= (budget.gross_return - budget.price) * government->debt;
    return budget;
}

double model_capital_at(const Model *model, const Government *government, double price)
{
    const double rent = (1 / price - 1) / (1 - government->capital_tax) + model->depreciation;

    return model->labor[0] *
           pow(model->capital_share * model->productivity[0] / rent, 1 / (1 - model->capital_share));
}

double budget_income(const Budget *budget, double level)
{
    return budget->wage * level + budget->transfer;
}

double budget_price(const Budget *budget)
{
    return budget->price / budget->gross_return;
}

double row_at(const double *row, double place)
{
    const size_t cell = (size_t)place;

    return row[cell] + (place - (double)cell) * (row[cell + 1] - row[cell]);
}
